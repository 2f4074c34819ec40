"""Unit-cost edit distances by Myers's bit-vector method, with one reference in each SIMD lane.

A column of the edit table is two words: the rows where it rises by one, and those where it falls.
Lanes are 8, 16, 32 or 64 bits wide, whichever holds the reference. Longer references are cut into
stripes of 64 rows, and what leaves the bottom of one stripe is kept for the top of the next.
Transpositions are Hyyrö's extension. The scans take `transposes` as True or None, never False:
Numba then compiles the two cases apart.
"""

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import VECTOR_BYTES, Lanes

WORD_BITS = 64
STRIPE_LANES = 8  # With more, the carries would not fit in AVX2's registers.
STRIPES_AT_ONCE = 4  # Each waits on its own last column, so several keep the processor busy.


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
def band_of(surplus: tuple[int, int], limit: int) -> tuple[int, int]:
    """How many columns before and after the main diagonal a path within `limit` may need.

    `surplus` is the least and the most by which the columns outnumber the rows. A path that strays
    must come back, at a cost of 1 a column each way. One more column allows for transpositions.
    """
    return ((limit - max(surplus[0], -limit)) >> 1) + 1, ((limit + min(surplus[1], limit)) >> 1) + 1


@leaf
def _mark(references: tuple[Array, Array], block: Array, top: int, masks: Array) -> None:
    """Set the bits of where each symbol stands in a stripe of a block."""
    codes, offsets = references
    for lane, member in enumerate(block):
        start = offsets[member] + top
        bit = np.uint64(1)
        used = np.uint64(0)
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
def net_rise(column: tuple[Lanes, ...], used: Lanes) -> Lanes:
    """By how much a column rises over the rows that are `used`, in int32."""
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
    top = lanes.popcount(carry | ~carry) - 1
    matched = equal
    carry_out = carry ^ carry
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
            used = _halves_at(masks, unknown + 1)
            length = offsets[query + 1] - offsets[query]
            low_half = net_rise(low, used[0]) + length
            high_half = net_rise(high, used[1]) + length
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


@kernel
def scan_stripes(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    members: Array,
    masks: Array,
    transposes: bool | None,
    out: Array,
    first_column: int,
    limit: int,
) -> None:
    """Like `scan_words`, for references of any length, longest first, and exact up to `limit`.

    `masks` has `STRIPES_AT_ONCE` tables, each `STRIPE_LANES` words wide.
    """
    (codes, offsets), ends = queries, references[1]
    for first in range(0, len(members), STRIPE_LANES):
        block = members[first : first + STRIPE_LANES]
        lengths = ends[block[-1] + 1] - ends[block[-1]], ends[block[0] + 1] - ends[block[0]]
        carries = np.zeros((len(codes), STRIPE_LANES), np.int8)  # Their top bit is the sign.
        totals = np.zeros((len(offsets) - 1, STRIPE_LANES), np.int32)
        for top in range(0, lengths[1], STRIPES_AT_ONCE * WORD_BITS):
            for stripe in range(STRIPES_AT_ONCE):
                _mark(references, block, top + stripe * WORD_BITS, masks[stripe])
            _run_stripes(queries, masks, top, lengths, limit, transposes, carries, totals)
            for stripe in range(STRIPES_AT_ONCE):
                _clear(references, block, top + stripe * WORD_BITS, masks[stripe])
        for query in range(len(totals)):
            length = offsets[query + 1] - offsets[query]
            for lane, member in enumerate(block):
                out[query, first_column + member] = min(length + totals[query, lane], limit + 1)


@leaf
def _rows_of(masks: Array, stripe: int, symbol: int) -> Lanes:
    return lanes.load_n(masks, (stripe * masks.shape[1] + symbol) * STRIPE_LANES, STRIPE_LANES)


@leaf
def _run_stripes(
    queries: tuple[Array, Array],
    masks: Array,
    top: int,
    lengths: tuple[int, int],
    limit: int,
    transposes: bool | None,
    carries: Array,
    totals: Array,
) -> None:
    """Run over the band from row `top`, for references whose `lengths` are from and to these."""
    (codes, offsets), unknown = queries, masks.shape[1] - 2
    zero = lanes.splat(0, _rows_of(masks, 0, unknown))
    has_lower_half = lengths[1] - top > 2 * WORD_BITS
    for query in range(len(offsets) - 1):
        origin = offsets[query]
        width = offsets[query + 1] - offsets[query]
        surplus = width - lengths[1], width - lengths[0]
        before, after = band_of(surplus, min(limit, max(width, lengths[1])))
        first = second = third = fourth = ~zero, zero, zero, zero
        for j in range(max(top - before, 0), min(top + STRIPES_AT_ONCE * WORD_BITS + after, width)):
            symbol = min(codes[np.uint64(origin + j)], unknown)
            slot = (origin + j) * STRIPE_LANES
            carry = lanes.convert(lanes.load_n(carries, slot, STRIPE_LANES), np.uint64)
            first, carry = step(_rows_of(masks, 0, symbol), first, carry, transposes)
            second, carry = step(_rows_of(masks, 1, symbol), second, carry, transposes)
            if has_lower_half:
                third, carry = step(_rows_of(masks, 2, symbol), third, carry, transposes)
                fourth, carry = step(_rows_of(masks, 3, symbol), fourth, carry, transposes)
                lanes.store(carries, slot, carry | carry >> WORD_BITS - 8)
        total = lanes.load_n(totals, query * STRIPE_LANES, STRIPE_LANES)
        for stripe, column in enumerate((first, second, third, fourth)):
            total += net_rise(column, _rows_of(masks, stripe, unknown + 1))
        lanes.store(totals, query * STRIPE_LANES, total)
