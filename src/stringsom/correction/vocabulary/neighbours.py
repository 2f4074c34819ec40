"""Pairs of short strings that are a few edits apart, in many groups at once.

A string's *signature* has a bit for each of its symbols; a repeat takes the next free bit in a
fixed order. An edit clears at most one bit and sets at most one. So counting the bits in which two
signatures differ rules out most pairs, several in one vector operation.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import kernel
from stringsom.runtime.lanes import bits, load_n, maximum, popcount
from stringsom.symbols.packed import Packed

_LANES = 8
_BITS = 64
_STRIDE = 19  # From a symbol's bit to that of its repeat: more than there are classes of sounds.
_PAIRS_A_PASS = 1 << 22


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Strings in groups. The `keys` and `signatures` are in the `order` of group and length."""

    strings: Packed
    order: Array
    keys: Array
    signatures: Array

    @classmethod
    def of(cls, strings: Packed, groups: Array) -> Self:
        """From strings and the number of each one's group."""
        keys = _keys(groups, strings.lengths)
        order = keys.argsort()
        signatures = _signatures(strings.codes, strings.offsets)[order]
        return cls(strings, order, keys[order], np.r_[signatures, np.zeros(_LANES, np.uint64)])

    def within(self, queries: Packed, groups: Array, radii: Array) -> tuple[Array, Array, Array]:
        """The query, the string and the edits of each pair in one group and within the radius.

        The queries' alphabet must extend the strings'. The pairs are in no order.
        """
        starts = self.keys.searchsorted(_keys(groups, (queries.lengths - radii).clip(0)))
        stops = self.keys.searchsorted(_keys(groups, queries.lengths + radii), "right")
        own, found = _signatures(queries.codes, queries.offsets), [np.zeros((3, 0), np.int64)]
        for run in slices_by_cost(stops - starts, _PAIRS_A_PASS):
            rows, places = _alike(own[run], radii[run], self.signatures, starts[run], stops[run])
            rows, columns = rows + run.start, self.order[places]
            edits = Levenshtein().paired(queries, self.strings, rows, columns)
            found.append(np.array([rows, columns, edits])[:, edits <= radii[rows]])
        rows, columns, edits = np.hstack(found)
        return rows, columns, edits


def _keys(groups: Array, lengths: Array) -> Array:
    return np.asarray(groups << 32 | lengths)


@kernel
def _signatures(codes: Array, offsets: Array) -> Array:
    signatures = np.empty(len(offsets) - 1, np.uint64)
    for string in range(len(signatures)):
        signature = np.uint64(0)
        for position in range(offsets[string], min(offsets[string + 1], offsets[string] + _BITS)):
            bit = np.uint64(1) << np.uint64(codes[np.uint64(position)] % _BITS)
            while signature & bit:
                bit = bit << np.uint64(_STRIDE) | bit >> np.uint64(_BITS - _STRIDE)
            signature |= bit
        signatures[string] = signature
    return signatures


@kernel
def _alike(
    own: Array, radii: Array, signatures: Array, starts: Array, stops: Array
) -> tuple[Array, Array]:
    """Each query with the places, from its start to its stop, that signatures cannot rule out."""
    room, count = (stops - starts).sum() + 1, 0
    rows, places = np.empty(room, np.int64), np.empty(room, np.int64)
    for row, signature in enumerate(own):
        for first in range(starts[row], stops[row], _LANES):
            others = load_n(signatures, first, _LANES)
            edits = maximum(popcount(others & ~signature), popcount(~others & signature))
            passed = bits(edits <= radii[row])
            while passed:
                rows[count], places[count] = row, first + np.int64(trailing_zeros(passed))
                count += places[count] < stops[row]
                passed &= passed - np.uint64(1)
    return rows[:count], places[:count]
