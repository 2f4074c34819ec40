"""Share out references among the unit-cost kernels, each to the one that is fastest for it."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from stringsom.metrics.unit.band import whole_limit
from stringsom.metrics.unit.batches import pair_distances
from stringsom.metrics.unit.bit_parallel import (
    STRIPE_LANES,
    STRIPES_AT_ONCE,
    WORD_BITS,
    scan_stripes,
    scan_words,
)
from stringsom.metrics.unit.bit_sliced import (
    SLICE_BITS,
    Slices,
    scan_slices,
    scan_slices_within,
    slice_references,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel
from stringsom.runtime.lanes import VECTOR_BYTES
from stringsom.symbols.packed import Packed, longest_first

# The lanes of Myers's method, widest first: for stripes, then for single words.
_LANE_TYPES = (np.uint64, np.uint64, np.uint32, np.uint16, np.uint8)
_LANE_COUNTS = (STRIPE_LANES, *(VECTOR_BYTES // size for size in (8, 4, 2, 1)))
_MOST_SLICED_SYMBOLS = 128  # Slices take a bit for each symbol of the alphabet at each position.
_FOLDED_SYMBOLS = 64
_LONGEST_UNSLICED = 16
# Under a narrow limit a longer reference gets a band of its own for each query. So it does against
# long queries, if there are too few like it to fill half the lanes.
_LONG, _LONG_QUERY = 2048, 256
_NARROW = 3  # A limit is narrow for references that are on average this many times as long.
_NARROW_SHARE = 0.1  # Of a slice's work, what is left under a narrow limit.
# The time that one query symbol takes, in vector operations on 256 bits.
_WORD_STEP, _STRIPE_STEP, _SLICE_ROW, _SLICE_COUNT = 12, 14, 9, 30
_SCATTER = 4  # Writing one result out of order takes as long as this many.


class _Layout(NamedTuple):
    alone: Array  # The references that are measured pair by pair.
    slices: list[Slices]
    members: Array  # Those for lanes.
    bounds: list[int]  # Where each of `_LANE_TYPES` starts among them.


class UnitScanner:
    """The bounded scanner of the Levenshtein distance, with or without transpositions."""

    def __init__(self, references: Packed, transposes: bool) -> None:
        self._references = references
        self._transposes = transposes or None
        self._is_folded = len(references.alphabet) > _MOST_SLICED_SYMBOLS
        self._lay_out = cache(partial(_lay_out, references))

    def __call__(
        self, queries: Packed, out: Array, first_column: int, limit: float = np.inf
    ) -> None:
        limit, references = whole_limit(limit), self._references
        if len(references.codes) > max(_NARROW * limit, _LONGEST_UNSLICED) * len(references):
            layout = self._lay_out(_NARROW_SHARE, len(references))
            if layout.slices:
                self._scan_within(queries, layout.slices, out, first_column, limit)
        else:
            are_long = len(queries.codes) > _LONG_QUERY * len(queries)
            layout = self._lay_out(np.inf if self._is_folded else 1.0, are_long * STRIPE_LANES // 2)
            packed = queries.codes, queries.offsets
            for block in layout.slices:
                scan_slices(packed, block, self._transposes, out, first_column)
        self._scan_lanes(queries, layout, out, first_column, limit)
        if len(layout.alone):
            rows, places = np.indices((len(queries), len(layout.alone))).reshape(2, -1)
            self._measure(queries, rows, layout.alone[places], out[:, first_column:], limit)

    def _scan_within(
        self, queries: Packed, slices: list[Slices], out: Array, first_column: int, limit: int
    ) -> None:
        """A large alphabet is folded onto a small one. That gives lower bounds, to be checked."""
        codes = queries.codes & _FOLDED_SYMBOLS - 1 if self._is_folded else queries.codes
        packed = (codes, queries.offsets)
        is_exact = not self._is_folded
        own = out[:, first_column : first_column + len(self._references)]
        own.fill(limit + 1)
        undecided = [
            scan_slices_within(packed, block, self._transposes, out, first_column, limit, is_exact)
            for block in slices
        ]
        rows, columns = map(np.concatenate, zip(*undecided, strict=True))
        if len(rows):
            self._measure(queries, rows, columns, own, limit)

    def _scan_lanes(
        self, queries: Packed, layout: _Layout, out: Array, first_column: int, limit: int
    ) -> None:
        references, bounds = self._references, layout.bounds
        sides = (queries.codes, queries.offsets), (references.codes, references.offsets)
        for rank, lane_type in enumerate(_LANE_TYPES):
            if bounds[rank] < bounds[rank + 1]:
                members = layout.members[bounds[rank] : bounds[rank + 1]]
                shape = len(references.alphabet) + 2, _LANE_COUNTS[rank]
                if rank:
                    masks = np.zeros(shape, lane_type)
                    scan_words(*sides, members, masks, self._transposes, out, first_column)
                else:
                    masks = aligned_zeros((STRIPES_AT_ONCE, *shape), lane_type)
                    scan_stripes(*sides, members, masks, self._transposes, out, first_column, limit)

    def _measure(
        self, queries: Packed, rows: Array, columns: Array, out: Array, limit: int
    ) -> None:
        swaps = bool(self._transposes)
        out[rows, columns] = pair_distances(queries, self._references, rows, columns, limit, swaps)


def _lay_out(references: Packed, slice_share: float, most_alone: int) -> _Layout:
    """Slices count for a share of their work, and long references go alone if they are few."""
    codes = references.codes
    offsets = references.offsets
    count = len(references.alphabet)
    alone, sliced, members, bounds = _plan(offsets, slice_share, most_alone)
    if count > _MOST_SLICED_SYMBOLS and len(sliced):
        codes, count = codes & _FOLDED_SYMBOLS - 1, _FOLDED_SYMBOLS
    slices = [
        slice_references(codes, offsets, sliced[first : first + SLICE_BITS], count)
        for first in range(0, len(sliced), SLICE_BITS)
    ]
    return _Layout(alone, slices, members, bounds.tolist())


@inline
def _rank(length: int) -> int:
    """The index of the narrowest of `_LANE_TYPES` that takes this length."""
    return (length <= WORD_BITS) + (length <= 32) + (length <= 16) + (length <= 8)


@kernel
def _lane_cost(length: int) -> float:
    if length > WORD_BITS:
        return _STRIPE_STEP * ((length + WORD_BITS - 1) // WORD_BITS) * WORD_BITS / SLICE_BITS
    return _WORD_STEP * 8 * VECTOR_BYTES / _LANE_COUNTS[_rank(length)] / SLICE_BITS


@kernel
def _plan(offsets: Array, slice_share: float, most_alone: int) -> tuple[Array, Array, Array, Array]:
    """The references to take alone, to slice and for lanes, and the `bounds` of the last."""
    order, long = longest_first(offsets), 0
    while long < len(order) and offsets[order[long] + 1] - offsets[order[long]] > _LONG:
        long += 1
    alone = order[: long if long <= most_alone else 0]
    order, count = order[len(alone) :], len(order) - len(alone)
    sliced, others = np.empty(count, np.int64), np.empty(count, np.int64)
    bounds = np.zeros(len(_LANE_TYPES) + 1, np.int64)
    sliced_count = 0
    done = 0
    cost = 0.0
    while done < count:
        longest = offsets[order[done] + 1] - offsets[order[done]]
        by_lanes = 0.0
        if slice_share < np.inf and longest > _LONGEST_UNSLICED:
            for member in order[done : done + SLICE_BITS]:
                by_lanes += _lane_cost(offsets[member + 1] - offsets[member])
        by_slices = slice_share * _SLICE_ROW * (longest + 2) + _SLICE_COUNT
        if by_slices < by_lanes:
            for member in order[done : done + SLICE_BITS]:
                sliced[sliced_count] = member
                sliced_count += 1
            cost += by_slices
        else:  # Shorter references fill the block's spare lanes.
            for member in order[done : done + _LANE_COUNTS[_rank(longest)]]:
                others[done - sliced_count] = member
                done += 1
            for rank in range(_rank(longest) + 1, len(bounds)):
                bounds[rank] = done - sliced_count
            cost += _lane_cost(longest) * _LANE_COUNTS[_rank(longest)]
        done = sliced_count + bounds[-1]

    longest = offsets[order[0] + 1] - offsets[order[0]] if count else 0
    lane_count = _LANE_COUNTS[_rank(longest)]
    unsorted_cost = (count + lane_count - 1) // lane_count * lane_count * _lane_cost(longest)
    may_stay = longest <= WORD_BITS and not len(alone)
    if may_stay and (unsorted_cost - cost) * offsets[-1] <= _SCATTER * count * count:
        for member in range(count):
            others[member] = member
        for rank in range(len(bounds)):
            bounds[rank] = count if rank > _rank(longest) else 0
        sliced_count = 0
    return alone, sliced[:sliced_count], others, bounds
