"""Unit-cost edit distances by Myers's bit-vector method, with one reference in each SIMD lane.

A column of the edit table is two words: the rows where it rises by one, and those where it falls.
Lanes are 8, 16, 32 or 64 bits wide, whichever holds the reference. Longer references are cut into
stripes of 64 rows, and what leaves the bottom of one stripe is kept for the top of the next.
Transpositions are Hyyrö's extension. In the kernels, `transposes` is True or None, never False:
Numba then compiles the two cases apart.
"""

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import VECTOR_BYTES, Lanes

WORD_BITS = 64
STRIPE_LANES = 8  # With more, the carries would not fit in AVX2's registers.

_SYMBOLS_A_PASS = 4096  # The carries of this many query symbols stay in the second-level cache.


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


@leaf
def _mark(references: tuple[Array, Array], block: Array, top: int, masks: Array) -> None:
    """Set the bits of where each symbol stands in a stripe of a block."""
    codes, offsets = references
    for lane, member in enumerate(block):
        start, bit, used = offsets[member] + top, np.uint64(1), np.uint64(0)
        for position in range(start, min(offsets[member + 1], start + 8 * masks.itemsize)):
            masks[np.uint32(codes[np.uint64(position)]), np.uint64(lane)] |= bit
            used, bit = used | bit, bit + bit
        masks[-1, lane] = used


@leaf
def _clear(references: tuple[Array, Array], block: Array, top: int, masks: Array) -> None:
    """Undo `_mark`, in a time that does not grow with the alphabet."""
    codes, offsets = references
    if len(masks) <= WORD_BITS:
        masks.fill(0)
        return
    for lane, member in enumerate(block):
        start = offsets[member] + top
        for symbol in codes[start : min(offsets[member + 1], start + 8 * masks.itemsize)]:
            masks[np.uint32(symbol), lane] = 0


@inline
def _halves_at(masks: Array, row: int) -> tuple[Lanes, Lanes]:
    """Working on half a vector at a time keeps AVX2 from running out of registers."""
    pair: tuple[Lanes, Lanes] = lanes.halves(
        lanes.load(masks, row * (VECTOR_BYTES // masks.itemsize))
    )
    return pair


@inline
def _net_rise(column: tuple[Lanes, ...], used: Lanes) -> Lanes:
    shifted = lanes.popcount(column[0] & used) + WORD_BITS - lanes.popcount(column[1] & used)
    return lanes.convert(shifted, np.int32) - WORD_BITS


@inline
def step(
    equal: Lanes, column: tuple[Lanes, ...], carry: Lanes, transposes: bool | None
) -> tuple[tuple[Lanes, ...], Lanes]:
    """Advance (rises, falls, level, equal), with a carry from the stripe above to the one below.

    A carry has "no climb" in its top bit, "drop" in bit 0 and "may swap" in bit 1. The compiler
    removes all of that where there is only one stripe.
    """
    rises, falls, level, previous = column
    top, matched, carry_out = lanes.popcount(carry | ~carry) - 1, equal, carry ^ carry
    if transposes:
        may_swap = equal & ~level
        matched |= ((may_swap + may_swap) | (carry >> 1 & 1)) & previous
        carry_out = may_swap >> top << 1
    new_rises, falls, level, no_climb = advance(matched, rises, falls, carry & 1, carry >> top)
    carry_out |= (no_climb >> top << top) | ((rises & level) >> top)
    return (new_rises, falls, level, equal), carry_out


@kernel
def scan_words(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    members: Array,
    masks: Array,
    transposes: bool | None,
    out: Array,
    first_column: int,
) -> None:
    """Write the distances to those references that are `members`, which each fit in a lane.

    `masks` is zeroed scratch space, one vector wide, whose dtype is that of the lanes. It has a row
    for each symbol, one for unknown symbols, and one that marks the rows in use.
    """
    codes, offsets = queries
    lane_count, unknown = masks.shape[1], len(masks) - 2
    results = np.empty(lane_count, np.int32)
    zero, _ = lanes.halves(lanes.splat(0, masks))
    for first in range(0, len(members), lane_count):
        block = members[first : first + lane_count]
        is_in_order = len(block) == lane_count
        for lane in range(len(block)):
            is_in_order &= block[lane] == block[0] + lane
        _mark(references, block, 0, masks)
        for query in range(len(offsets) - 1):
            low = high = (~zero, zero, zero, zero)
            for position in range(offsets[query], offsets[query + 1]):
                equal = _halves_at(masks, min(codes[np.uint64(position)], unknown))
                low, _ = step(equal[0], low, zero, transposes)
                high, _ = step(equal[1], high, zero, transposes)
            used, length = _halves_at(masks, unknown + 1), offsets[query + 1] - offsets[query]
            low_half = _net_rise(low, used[0]) + length
            high_half = _net_rise(high, used[1]) + length
            if is_in_order:
                start = query * out.shape[1] + first_column + block[0]
                lanes.store(out, start, low_half)
                lanes.store(out, start + lane_count // 2, high_half)
            else:
                lanes.store(results, 0, low_half)
                lanes.store(results, lane_count // 2, high_half)
                for lane in range(len(block)):
                    out[query, np.uint64(first_column + block[lane])] = results[lane]
        _clear(references, block, 0, masks)


@inline
def end_of_pass(offsets: Array, start: int, symbols: int) -> int:
    """Where the run of queries from `start` ends that has at most so many symbols, or one query."""
    stop = start + 1
    while stop < len(offsets) - 1 and offsets[stop + 1] - offsets[start] <= symbols:
        stop += 1
    return stop


@kernel
def scan_stripes(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    members: Array,
    masks: Array,
    transposes: bool | None,
    out: Array,
    first_column: int,
) -> None:
    """Like `scan_words`, with `STRIPE_LANES` words, for references of any length, longest first."""
    codes, offsets = queries
    start = 0
    while start < len(offsets) - 1:
        stop = end_of_pass(offsets, start, _SYMBOLS_A_PASS)
        for first in range(0, len(members), STRIPE_LANES):
            block = members[first : first + STRIPE_LANES]
            carries = np.zeros((offsets[stop] - offsets[start], STRIPE_LANES), np.uint64)
            totals = np.zeros((stop - start, STRIPE_LANES), np.int32)
            for top in range(0, references[1][block[0] + 1] - references[1][block[0]], WORD_BITS):
                _mark(references, block, top, masks)
                _run_stripe(codes, offsets[start : stop + 1], masks, transposes, carries, totals)
                _clear(references, block, top, masks)
            for query in range(start, stop):
                length = offsets[query + 1] - offsets[query]
                for lane, member in enumerate(block):
                    out[query, first_column + member] = length + totals[query - start, lane]
        start = stop


@leaf
def _run_stripe(
    codes: Array,
    offsets: Array,
    masks: Array,
    transposes: bool | None,
    carries: Array,
    totals: Array,
) -> None:
    slot, unknown = 0, len(masks) - 2
    used = lanes.load_n(masks, (unknown + 1) * STRIPE_LANES, STRIPE_LANES)
    zero = lanes.splat(0, used)
    for query in range(len(offsets) - 1):
        column = ~zero, zero, zero, zero
        for position in range(offsets[query], offsets[query + 1]):
            row = min(codes[np.uint64(position)], unknown)
            equal = lanes.load_n(masks, row * STRIPE_LANES, STRIPE_LANES)
            column, carry = step(
                equal, column, lanes.load_n(carries, slot, STRIPE_LANES), transposes
            )
            lanes.store(carries, slot, carry)
            slot += STRIPE_LANES
        so_far = lanes.load_n(totals, query * STRIPE_LANES, STRIPE_LANES)
        lanes.store(totals, query * STRIPE_LANES, so_far + _net_rise(column, used))
