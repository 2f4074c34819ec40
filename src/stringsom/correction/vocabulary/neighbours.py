"""Pairs of short strings that are a few edits apart, in many groups at once.

A string's *signature* has a bit for each of its symbols; a repeat takes the next free bit in a
fixed order. An edit clears at most one bit and sets at most one. So counting the bits in which two
signatures differ rules out most pairs, several in one vector operation.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.correction.vocabulary.hashed import tagged
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.runtime.hashing import number_hashes
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import kernel
from stringsom.runtime.lanes import bits, load_n, maximum, popcount
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import Packed, gather, offsets_of

_LANES = 8
_BITS = 64
_STRIDE = 19  # From a symbol's bit to that of its repeat: more than there are classes of sounds.
_PAIRS_A_PASS = 1 << 22


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The different `strings` of each group, by group and length, and the `copies` of each."""

    strings: Packed
    keys: Array
    signatures: Array
    copies: tuple[Array, Array]

    @classmethod
    def of(cls, strings: Packed, groups: Array) -> Self:
        """From strings and the number of each one's group."""
        firsts, numbers = _numbered(strings, groups)
        keys = _keys(groups[firsts], strings.lengths[firsts])
        order = keys.argsort()
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        strings, places = strings[firsts[order]], places[numbers]
        signatures = np.r_[_signatures(strings.codes, strings.offsets), np.zeros(_LANES, np.uint64)]
        copies = places.argsort().astype(np.int32), offsets_of(np.bincount(places))
        return cls(strings, keys[order], signatures, copies)

    def within(self, queries: Packed, groups: Array, radii: Array) -> tuple[Array, Array, Array]:
        """The query, the string and the edits of each pair in one group and within the radius.

        The queries' alphabet must extend the strings'. The pairs are in no order.
        """
        firsts, numbers = _numbered(queries, _keys(groups, radii))
        rows, places, edits = self._search(queries[firsts], groups[firsts], radii[firsts])
        by_query = offsets_of(np.bincount(rows, minlength=len(firsts)))
        pairs, by_query = gather(np.arange(len(rows), dtype=np.int32), by_query, numbers)
        columns, by_pair = gather(*self.copies, places[pairs])
        rows = np.arange(len(queries)).repeat(np.diff(by_pair[by_query]))
        return rows, columns.astype(np.int64), edits[pairs].repeat(np.diff(by_pair))

    def _search(self, queries: Packed, groups: Array, radii: Array) -> Array:
        """The same among the different strings, as (3, pairs), query by query."""
        starts = self.keys.searchsorted(_keys(groups, (queries.lengths - radii).clip(0)))
        stops = self.keys.searchsorted(_keys(groups, queries.lengths + radii), "right")
        own = _signatures(queries.codes, queries.offsets)
        found = [np.zeros((3, 0), np.int64)]
        for run in slices_by_cost(stops - starts, _PAIRS_A_PASS):
            rows, places = _alike(own[run], radii[run], self.signatures, starts[run], stops[run])
            rows += run.start
            edits = Levenshtein().paired(queries, self.strings, rows, places)
            near = np.flatnonzero(edits <= radii[rows])
            found.append(np.array([rows[near], places[near], edits[near]]))
        return np.hstack(found)


def _numbered(strings: Packed, tags: Array) -> tuple[Array, Array]:
    """Where each different string with its tag first occurs, and the number of each."""
    firsts, numbers = number_hashes(tagged(hash_strings(strings.codes, strings.offsets), tags))
    return firsts, numbers.astype(np.int64)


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
