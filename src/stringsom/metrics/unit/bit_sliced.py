"""The Levenshtein distance with one reference in each *bit* of a vector.

Each cell of the edit table is then 8 logical operations for 256 references, against 12 for Myers's
method, and no bit is spent on rounding a length up to a lane. It needs a few hundred references of
similar length and a small alphabet. References end together at the last row; above a shorter one
are rows that start level and match nothing, and so pass the top row down unchanged. The terms are
those of `bit_parallel`.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from stringsom.metrics.unit.bit_parallel import end_of_pass
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes

SLICE_BITS = 256

_WORDS, _BYTES = SLICE_BITS // 64, SLICE_BITS // 8
_ROWS = 4  # Of a stripe: their state and the work on them just fit in 16 registers.
_SYMBOLS_A_PASS = 256  # The carries of this many query symbols stay in the first-level cache.
_COLUMNS_A_NIBBLE, _COLUMNS_A_BYTE = 7, 126  # A column adds at most 2.
_LOW_BITS, _LOW_PAIRS, _LOW_NIBBLES = (np.uint64(int(byte * 8, 16)) for byte in ("55", "33", "0F"))


_Triple: TypeAlias = tuple[Lanes, Lanes, Lanes]


class Slices(NamedTuple):
    """Up to 256 references, longest first. Reference r is bit r // 32 of byte r % 32."""

    members: Array
    lengths: Array  # (256,) int32
    # (stripes, symbols + 2, rows, words): a symbol's rows; none, for unknown ones; the rows in use.
    masks: Array


@kernel
def slice_references(codes: Array, offsets: Array, members: Array, symbol_count: int) -> Slices:
    """Lay out `members`, of which the first is the longest."""
    stripes = (offsets[members[0] + 1] - offsets[members[0]] + _ROWS - 1) // _ROWS
    masks = np.zeros((stripes, symbol_count + 2, _ROWS, _WORDS), np.uint64)
    lengths = np.zeros(SLICE_BITS, np.int32)
    for lane, member in enumerate(members):
        lengths[lane] = offsets[member + 1] - offsets[member]
        word, bit = lane % _BYTES // 8, np.uint64(1) << np.uint64(lane % 8 * 8 + lane // _BYTES)
        for position in range(offsets[member], offsets[member + 1]):
            row = stripes * _ROWS - (offsets[member + 1] - position)
            masks[row // _ROWS, codes[position], row % _ROWS, word] |= bit
            masks[row // _ROWS, symbol_count + 1, row % _ROWS, word] |= bit
    return Slices(members, lengths, masks)


@kernel
def scan_slices(
    queries: tuple[Array, Array],
    block: Slices,
    transposes: bool | None,
    out: Array,
    first_column: int,
) -> None:
    """Write the distances from packed queries to the references of `block`."""
    codes, offsets = queries
    distances, start = np.empty(SLICE_BITS, np.int32), 0
    while start < len(offsets) - 1:
        stop = end_of_pass(offsets, start, _SYMBOLS_A_PASS)
        # For each symbol: where the bottom row drops, does not climb, and may swap with the next.
        carries = np.zeros(
            (offsets[stop] - offsets[start], _carry_count(transposes), _WORDS), np.uint64
        )
        _run_stripes(codes, offsets[start : stop + 1], block.masks, transposes, carries)
        for query in range(start, stop):
            own = carries[offsets[query] - offsets[start] : offsets[query + 1] - offsets[start]]
            for lane in range(SLICE_BITS):
                distances[lane] = block.lengths[lane] + len(own)
            _subtract_bits(own, distances)
            row = out[query, first_column:]
            for lane in range(len(block.members)):
                row[np.uint64(block.members[lane])] = distances[lane]
        start = stop


@inline
def _slice_at(array: Array, index: int) -> Lanes:
    return lanes.load_n(array, index * _WORDS, _WORDS)


@inline
def _carry_count(transposes: bool | None) -> int:
    return 2 if transposes is None else 3


@inline
def _cell(
    masks: Array, rows: tuple[int, int], down: _Triple, across: _Triple, transposes: bool | None
) -> tuple[_Triple, _Triple]:
    """`rows` are this row's masks for the query's symbol and for the one before it."""
    (rise, fall, was_level), (drop, no_climb, may_swap) = down, across
    equal = _slice_at(masks, rows[0])
    level = equal | fall | drop
    if transposes is not None:
        level |= may_swap & _slice_at(masks, rows[1])
    down = drop | (no_climb & ~level), level & ~no_climb, level
    return down, (rise & level, (level | rise) ^ fall, equal & ~was_level)


@leaf
def _run_stripes(
    codes: Array, offsets: Array, masks: Array, transposes: bool | None, carries: Array
) -> None:
    unknown, carry_count = masks.shape[1] - 2, _carry_count(transposes)
    for stripe in range(len(masks)):
        first_symbol, slot = stripe * masks.shape[1], 0
        used = (first_symbol + unknown + 1) * _ROWS
        zero = lanes.splat(0, _slice_at(masks, used))
        for query in range(len(offsets) - 1):
            first = _slice_at(masks, used), zero, zero
            second = _slice_at(masks, used + 1), zero, zero
            third = _slice_at(masks, used + 2), zero, zero
            fourth = _slice_at(masks, used + 3), zero, zero
            now = (first_symbol + unknown) * _ROWS
            for position in range(offsets[query], offsets[query + 1]):
                now, last = (first_symbol + min(codes[np.uint64(position)], unknown)) * _ROWS, now
                may_swap = _slice_at(carries, slot + carry_count - 1)
                across = _slice_at(carries, slot), _slice_at(carries, slot + 1), may_swap
                first, across = _cell(masks, (now, last), first, across, transposes)
                second, across = _cell(masks, (now + 1, last + 1), second, across, transposes)
                third, across = _cell(masks, (now + 2, last + 2), third, across, transposes)
                fourth, across = _cell(masks, (now + 3, last + 3), fourth, across, transposes)
                for carry in range(carry_count):
                    lanes.store(carries, (slot + carry) * _WORDS, across[carry])
                slot += carry_count


@leaf
def _subtract_bits(carries: Array, distances: Array) -> None:
    """Take off each reference's set bits, counted in pairs of bits, then in nibbles and bytes."""
    for start in range(0, len(carries), _COLUMNS_A_BYTE):
        stop = min(start + _COLUMNS_A_BYTE, len(carries))
        for bit in range(2):
            zero = lanes.splat(0, _slice_at(carries, start))
            sums = zero, zero, zero, zero
            for first in range(start, stop, _COLUMNS_A_NIBBLE):
                low = high = zero
                for column in range(first, min(first + _COLUMNS_A_NIBBLE, stop)):
                    pairs = _slice_at(carries, column * carries.shape[1]) >> bit & _LOW_BITS
                    pairs += _slice_at(carries, column * carries.shape[1] + 1) >> bit & _LOW_BITS
                    low, high = low + (pairs & _LOW_PAIRS), high + (pairs >> 2 & _LOW_PAIRS)
                sums = (
                    sums[0] + (low & _LOW_NIBBLES),
                    sums[1] + (high & _LOW_NIBBLES),
                    sums[2] + (low >> 4 & _LOW_NIBBLES),
                    sums[3] + (high >> 4 & _LOW_NIBBLES),
                )
            for pair, in_bytes in enumerate(sums):
                place = (2 * pair + bit) * _BYTES
                wide = lanes.convert(lanes.reinterpret(in_bytes, np.uint8), np.int32)
                lanes.store(distances, place, lanes.load_n(distances, place, _BYTES) - wide)
