"""Many strings in one integer array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from stringsom.runtime.arrays import Array, Ints
from stringsom.runtime.jit import inline, kernel
from stringsom.storage.model_file import (
    Saveable,
    State,
    checked_array,
    checked_offsets,
    checked_type,
)
from stringsom.symbols.alphabet import Alphabet


@dataclass(frozen=True, eq=False)
class Packed(Saveable):
    """String `i` is ``codes[offsets[i]:offsets[i + 1]]``: int32 codes and int64 offsets from 0."""

    codes: Array
    offsets: Array
    alphabet: Alphabet

    @classmethod
    def from_rows(cls, rows: Sequence[Ints], alphabet: Alphabet) -> Self:
        """Pack one array of codes for each string."""
        codes = np.concatenate([np.empty(0, np.int32), *rows], dtype=np.int32)
        return cls(codes, offsets_of(np.fromiter(map(len, rows), np.int64, len(rows))), alphabet)

    @classmethod
    def concatenate(cls, parts: Sequence["Packed"]) -> Self:
        """Join collections whose alphabets are the same, or extensions of one another."""
        codes = np.concatenate([part.codes for part in parts])
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        return cls(codes, offsets, max((part.alphabet for part in parts), key=len))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, which: slice | Ints | Sequence[int]) -> "Packed":
        """Some of the strings: a view for a plain slice, a copy for indices."""
        if isinstance(which, slice):
            start, stop, step = which.indices(len(self))
            if step == 1:
                if stop - start == len(self):
                    return self
                offsets = self.offsets[start : max(start, stop) + 1]
                codes = self.codes[offsets[0] : offsets[-1]]
                return Packed(codes, offsets - offsets[0], self.alphabet)
            which = range(start, stop, step)
        indices = np.ascontiguousarray(which, np.int64)
        return Packed(*gather(self.codes, self.offsets, indices), self.alphabet)

    @cached_property
    def lengths(self) -> Array:
        """The length of each string, as int64."""
        lengths: Array = self.offsets[1:] - self.offsets[:-1]
        return lengths

    @cached_property
    def longest(self) -> int:
        """The length of the longest string."""
        return _longest(self.offsets)

    def row(self, index: int) -> Array:
        """The codes of one string."""
        return self.codes[self.offsets[index] : self.offsets[index + 1]]

    def string(self, index: int) -> Any:
        """One string, in the form that it was given in."""
        return self.alphabet.spell(self.row(index).tolist())

    def unpack(self) -> list[Any]:
        """All the strings, in the form that they were given in."""
        joined = self.alphabet.spell(self.codes.tolist())
        return [joined[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def _state(self) -> State:
        return {"codes": self.codes, "offsets": self.offsets, "alphabet": self.alphabet}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        alphabet = checked_type(state["alphabet"], Alphabet)
        codes = checked_array(state["codes"], np.int32, [None], 0, len(alphabet) - 1)
        return cls(codes, checked_offsets(state["offsets"], len(codes)), alphabet)


def offsets_of(lengths: Ints) -> Array:
    """The int64 offsets of consecutive runs of these lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


@inline
def string_at(strings: tuple[Array, Array], index: int) -> Array:
    """`Packed.row` for kernels, which take the codes and the offsets."""
    codes, offsets = strings
    return codes[np.uint64(offsets[index]) : np.uint64(offsets[index + 1])]


@kernel
def _longest(offsets: Array) -> int:
    longest = 0
    for index in range(len(offsets) - 1):
        longest = max(longest, offsets[index + 1] - offsets[index])
    return longest


@kernel
def longest_first(offsets: Array) -> Array:
    """The indices of packed strings by falling length; equal lengths keep their order."""
    count, longest = len(offsets) - 1, _longest(offsets)
    places = np.zeros(longest + 2, np.int64)
    order = np.empty(count, np.int64)
    for index in range(count):
        places[longest + 1 - (offsets[index + 1] - offsets[index])] += 1
    for rank in range(longest + 1):
        places[rank + 1] += places[rank]
    for index in range(count):
        rank = longest - (offsets[index + 1] - offsets[index])
        order[places[rank]] = index
        places[rank] += 1
    return order


@kernel
def gather(codes: Array, offsets: Array, indices: Array) -> tuple[Array, Array]:
    """The codes and offsets of some packed strings. Negative indices count from the end."""
    count = len(offsets) - 1
    ends = np.zeros(len(indices) + 1, np.int64)
    for place, index in enumerate(indices):
        if not -count <= index < count:
            raise IndexError("there is no string with that index")
        index += count * (index < 0)
        ends[place + 1] = ends[place] + offsets[index + 1] - offsets[index]
    taken = np.empty(ends[-1], np.int32)
    for place, index in enumerate(indices):
        start = offsets[index + count * (index < 0)]
        for position in range(ends[place + 1] - ends[place]):
            taken[np.uint64(ends[place] + position)] = codes[np.uint64(start + position)]
    return taken, ends
