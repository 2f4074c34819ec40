"""Unit-cost edit distances by Myers's bit-vector method, with one reference in each SIMD lane.

A column of the edit table is two words: the rows where it rises by one, and those where it falls.
Lanes are 8, 16, 32 or 64 bits wide, whichever holds the reference. Longer references are cut into
stripes of 64 rows, and what leaves the bottom of one stripe is kept for the top of the next.
Transpositions are Hyyrö's extension. In the kernels, `transposes` is True or None, never False:
Numba then compiles the two cases apart.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unicode import _get_code_point

from stringsom.metrics import lanes
from stringsom.metrics.lanes import VECTOR_BYTES, Lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed

WORD_BITS = 64

_LANE_TYPES = (np.uint8, np.uint16, np.uint32, np.uint64)
_STRIPED = len(_LANE_TYPES)  # The width class of references that need two words; three is 5, ...
_LONG_LANES = 8 * VECTOR_BYTES // WORD_BITS
_SYMBOLS_A_PASS = 2048  # The carries of this many query symbols stay in the second-level cache.
_SCATTERS_A_STEP = 12  # Writing this many results out of order takes as long as one vector step.


class _Group(NamedTuple):
    width_class: int
    members: Array


class LaneScanner:
    """References grouped by the width of lane that they need."""

    def __init__(self, references: Packed, transposes: bool) -> None:
        self._references = references
        self._transposes = transposes or None
        order, bounds = _plan(references.offsets)
        self._groups = [
            _Group(_STRIPED - rank, order[start:stop])
            for rank, (start, stop) in enumerate(zip(bounds[:-1], bounds[1:], strict=True))
            if start < stop
        ]

    def __call__(self, queries: Packed, out: Array, first_column: int) -> None:
        references = self._references
        for width_class, members in self._groups:
            lane_type = _LANE_TYPES[min(width_class, _STRIPED - 1)]
            # A row for each symbol, one for unknown symbols, and one that marks the rows in use.
            masks = np.zeros((len(references.alphabet) + 2, VECTOR_BYTES), np.uint8).view(lane_type)
            (_scan_stripes if width_class == _STRIPED else _scan_words)(
                (queries.codes, queries.offsets),
                (references.codes, references.offsets),
                members,
                masks,
                self._transposes,
                out,
                first_column,
            )


@inline
def advance(
    equal: Lanes, rises: Lanes, falls: Lanes, drop_in: Lanes, no_climb_in: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Move one column on, for vectors or for uint64.

    Along a row the table *climbs* or *drops*; the last two arguments say so for the row above the
    first, in bit 0. Returns the new rises and falls, the rows where the diagonal stays level, and
    the rows that do not climb. The carries of the addition are exactly the drops, a row lower.
    """
    matched_rises = equal & rises
    drops_above = (matched_rises + rises + drop_in) ^ (rises ^ matched_rises)
    level = equal | falls | drops_above
    no_climb = (level | rises) ^ falls
    no_climb_above = no_climb + no_climb + no_climb_in
    return drops_above | (no_climb_above & ~level), level & ~no_climb_above, level, no_climb


@kernel
def short_text_distance(first: str, second: str) -> int:
    """The Levenshtein distance of two `str`, of which the first fits in one word."""
    zero, one = np.uint64(0), np.uint64(1)
    rises, falls = ~zero, zero
    for j in range(len(second)):
        symbol, equal = _get_code_point(second, j), zero
        for i in range(len(first) - 1, -1, -1):
            equal = equal + equal + np.uint64(_get_code_point(first, i) == symbol)
        rises, falls, _, _ = advance(equal, rises, falls, zero, zero)
    distance = len(second)
    for i in range(len(first)):
        distance += int(rises >> np.uint64(i) & one) - int(falls >> np.uint64(i) & one)
    return distance


@inline
def _width_class(length: int) -> int:
    if length > WORD_BITS:
        return _STRIPED - 1 + (length - 1) // WORD_BITS
    return (length > 8) + (length > 16) + (length > 32)


@kernel
def _plan(offsets: Array) -> tuple[Array, Array]:
    """An order of the references, widest first, and where each kernel's share of it starts.

    Narrow references fill the spare lanes of wider ones. Where sorting would save less than it
    costs to write the results out of order, the references stay as they are.
    """
    count, widest = len(offsets) - 1, 0
    for index in range(count):
        widest = max(widest, _width_class(offsets[index + 1] - offsets[index]))
    ends = np.zeros(widest + 2, np.int64)
    for index in range(count):
        ends[widest + 1 - _width_class(offsets[index + 1] - offsets[index])] += 1
    for rank in range(widest + 1):
        ends[rank + 1] += ends[rank]
    order = np.empty(count, np.int64)
    for index in range(count):
        rank = widest - _width_class(offsets[index + 1] - offsets[index])
        order[ends[rank]] = index
        ends[rank] += 1

    bounds, blocks = np.zeros(_STRIPED + 2, np.int64), 0
    for rank in range(_STRIPED + 1):
        width_class = _STRIPED - rank
        lane_count = VECTOR_BYTES >> min(width_class, _STRIPED - 1)
        waiting = ends[widest - width_class] - bounds[rank] if width_class <= widest else 0
        needed = (max(waiting, 0) + lane_count - 1) // lane_count
        bounds[rank + 1] = min(count, bounds[rank] + needed * lane_count)
        blocks += needed
    if widest < _STRIPED:
        blocks_saved = ((count << widest) + VECTOR_BYTES - 1) // VECTOR_BYTES - blocks
        if blocks_saved * offsets[-1] * _SCATTERS_A_STEP <= count * count:
            for index in range(count):
                order[index] = index
            for rank in range(_STRIPED - widest + 1, _STRIPED + 2):
                bounds[rank] = count
    return order, bounds


@kernel
def _mark(references: tuple[Array, Array], block: Array, top: int, masks: Array, on: bool) -> None:
    """Set, or clear again, the bits of where each symbol stands in a stripe of a block."""
    codes, offsets = references
    for lane, member in enumerate(block):
        start = offsets[member] + top
        bit, used = np.uint64(on), np.uint64(0)
        for position in range(start, min(offsets[member + 1], start + 8 * masks.itemsize)):
            symbol = np.uint32(codes[position])
            masks[symbol, lane] = masks[symbol, lane] | bit if on else np.uint64(0)
            used |= bit
            bit += bit
        masks[-1, lane] = used


@inline
def _equal_rows(masks: Array, symbol: int) -> Lanes:
    return lanes.load(masks, min(symbol, len(masks) - 2) * (VECTOR_BYTES // masks.itemsize))


@inline
def _net_rise(rises: Lanes, falls: Lanes, masks: Array) -> Lanes:
    used = lanes.load(masks, masks.size - masks.shape[1])
    shifted = lanes.popcount(rises & used) + WORD_BITS - lanes.popcount(falls & used)
    return lanes.convert(shifted, np.int32) - WORD_BITS


@kernel
def _scan_words(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    members: Array,
    masks: Array,
    transposes: bool | None,
    out: Array,
    first_column: int,
) -> None:
    codes, offsets = queries
    lane_count = masks.shape[1]
    results = np.empty(lane_count, np.int32)
    zero = lanes.splat(0, masks)
    for first in range(0, len(members), lane_count):
        block = members[first : first + lane_count]
        is_in_order = len(block) == lane_count
        for lane in range(len(block)):
            is_in_order &= block[lane] == block[0] + lane
        _mark(references, block, np.int64(0), masks, np.bool_(True))
        for query in range(len(offsets) - 1):
            rises, falls, level, previous = ~zero, zero, zero, zero
            for position in range(offsets[query], offsets[query + 1]):
                equal = _equal_rows(masks, codes[np.uint64(position)])
                if transposes is not None:
                    may_swap = equal & ~level
                    equal, previous = equal | ((may_swap + may_swap) & previous), equal
                rises, falls, level, _ = advance(equal, rises, falls, zero, zero)
            distances = _net_rise(rises, falls, masks) + (offsets[query + 1] - offsets[query])
            if is_in_order:
                lanes.store(out, query * out.shape[1] + first_column + block[0], distances)
            else:
                lanes.store(results, 0, distances)
                for lane in range(len(block)):
                    out[query, np.uint64(first_column + block[lane])] = results[lane]
        _mark(references, block, np.int64(0), masks, np.bool_(False))


@kernel
def _scan_stripes(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    members: Array,
    masks: Array,
    transposes: bool | None,
    out: Array,
    first_column: int,
) -> None:
    codes, offsets = queries
    lane_count, start = masks.shape[1], 0
    while start < len(offsets) - 1:
        stop = start + 1
        while stop < len(offsets) - 1 and offsets[stop + 1] - offsets[start] <= _SYMBOLS_A_PASS:
            stop += 1
        carries = np.empty((offsets[stop] - offsets[start], lane_count), np.uint64)
        totals = np.empty((stop - start, lane_count), np.int32)
        for first in range(0, len(members), lane_count):
            block = members[first : first + lane_count]
            carries.fill(0)
            totals.fill(0)
            for top in range(0, references[1][block[0] + 1] - references[1][block[0]], WORD_BITS):
                _mark(references, block, top, masks, np.bool_(True))
                _run_stripe(codes, offsets[start : stop + 1], masks, transposes, carries, totals)
                _mark(references, block, top, masks, np.bool_(False))
            for query in range(start, stop):
                length = offsets[query + 1] - offsets[query]
                for lane, member in enumerate(block):
                    out[query, first_column + member] = length + totals[query - start, lane]
        start = stop


@kernel
def _run_stripe(
    codes: Array,
    offsets: Array,
    masks: Array,
    transposes: bool | None,
    carries: Array,
    totals: Array,
) -> None:
    """Add one stripe to `totals`. A carry has "no climb" in bit 63, "drop" in 0, "swap" in 1."""
    zero, slot = lanes.splat(0, masks), 0
    for query in range(len(offsets) - 1):
        rises, falls, level, previous = ~zero, zero, zero, zero
        for position in range(offsets[query], offsets[query + 1]):
            equal = _equal_rows(masks, codes[np.uint64(position)])
            carry, carry_out = lanes.load(carries, slot), zero
            if transposes is not None:
                may_swap = equal & ~level
                swaps = ((may_swap + may_swap) | (carry >> 1 & 1)) & previous
                equal, previous, carry_out = equal | swaps, equal, may_swap >> 63 << 1
            old_rises = rises
            rises, falls, level, no_climb = advance(equal, rises, falls, carry & 1, carry >> 63)
            carry_out |= (no_climb >> 63 << 63) | ((old_rises & level) >> 63)
            lanes.store(carries, slot, carry_out)
            slot += _LONG_LANES
        so_far = lanes.load_n(totals, query * _LONG_LANES, _LONG_LANES)
        lanes.store(totals, query * _LONG_LANES, so_far + _net_rise(rises, falls, masks))
