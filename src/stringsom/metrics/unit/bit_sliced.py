"""The Levenshtein distance with one reference in each *bit* of a vector.

Each cell of the edit table is then 8 logical operations for 256 references, against 12 for Myers's
method, and no bit is spent on rounding a length up to a lane. It needs a few hundred references of
similar length and a small alphabet. References end together at the last row; above a shorter one
are rows that start level and match nothing, and so pass the top row down unchanged. The terms are
those of `bit_parallel`.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from stringsom.metrics.unit.band import UNBOUNDED
from stringsom.metrics.unit.bit_parallel import band_of
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros, trailing_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes

SLICE_BITS = 256

_WORDS, _BYTES = SLICE_BITS // 64, SLICE_BITS // 8
_ROWS = 4  # Of a stripe: their state and the work on them just fit in 16 registers.
_SYMBOLS_A_PASS = 256  # The carries of this many query symbols stay in the first-level cache.
_COLUMNS_A_NIBBLE, _COLUMNS_A_BYTE = 7, 126  # A column adds at most 2.
_FIRST_LOOK = 4  # With half as many again as the limit, the symbols after which to look first.
_FEW = 6  # With half the limit, so many pairs take less time than the rest of a block.
_LOW_BITS, _LOW_PAIRS, _LOW_NIBBLES = (np.uint64(int(byte * 8, 16)) for byte in ("55", "33", "0F"))


_Triple: TypeAlias = tuple[Lanes, Lanes, Lanes]


class Slices(NamedTuple):
    """Up to 256 references, longest first. Reference r is bit r // 32 of byte r % 32."""

    members: Array
    lengths: Array  # (256,) int32; spare bits have the last reference's
    # (stripes, symbols + 2, rows, words): a symbol's rows; none, for unknown ones; the rows in use.
    masks: Array


@kernel
def slice_references(codes: Array, offsets: Array, members: Array, symbol_count: int) -> Slices:
    """Lay out `members`, of which the first is the longest."""
    stripes = (offsets[members[0] + 1] - offsets[members[0]] + _ROWS - 1) // _ROWS
    masks = aligned_zeros((stripes, symbol_count + 2, _ROWS, _WORDS), np.uint64)
    lengths = np.zeros(SLICE_BITS, np.int32)
    for lane, member in enumerate(members):
        lengths[lane] = offsets[member + 1] - offsets[member]
        word, bit = lane % _BYTES // 8, np.uint64(1) << np.uint64(lane % 8 * 8 + lane // _BYTES)
        first = stripes * _ROWS - lengths[lane]
        for place in range(lengths[lane]):
            row = np.uint64(first + place)
            symbol = np.uint64(codes[np.uint64(offsets[member] + place)])
            masks[row // np.uint64(_ROWS), symbol, row % np.uint64(_ROWS), np.uint64(word)] |= bit
        if lengths[lane]:
            masks[first // _ROWS, -1, first % _ROWS, word] |= bit
    for below in range(1, stripes * _ROWS):  # So far only each reference's first row is in use.
        for word in range(_WORDS):
            above = masks[(below - 1) // _ROWS, -1, (below - 1) % _ROWS, word]
            masks[below // _ROWS, -1, below % _ROWS, word] |= above
    for lane in range(len(members), SLICE_BITS):
        lengths[lane] = lengths[lane - 1]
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
        stop = start + 1
        while stop < len(offsets) - 1 and offsets[stop + 1] - offsets[start] <= _SYMBOLS_A_PASS:
            stop += 1
        carries = _new_carries(offsets[stop] - offsets[start], transposes)
        some = codes, offsets[start : stop + 1]
        _run_stripes(some, block, 0, len(block.masks), UNBOUNDED, transposes, carries)
        for query in range(start, stop):
            own = carries[offsets[query] - offsets[start] : offsets[query + 1] - offsets[start]]
            _read_off(block, own, 0, distances)
            row = out[query, first_column:]
            for lane in range(len(block.members)):
                row[np.uint64(block.members[lane])] = distances[lane]
        start = stop


@kernel
def scan_slices_within(
    queries: tuple[Array, Array],
    block: Slices,
    transposes: bool | None,
    out: Array,
    first_column: int,
    limit: int,
    is_exact: bool,
) -> tuple[Array, Array]:
    """Write the distances within `limit`, and return the rows and columns of undecided pairs.

    A query's last few candidates are left undecided. So are all of them if the codes give only
    lower bounds, not `is_exact` ones. Pairs past the limit are neither written nor returned.
    """
    (codes, offsets), count = queries, 0
    distances = np.empty(SLICE_BITS, np.int32)
    room = _new_carries(block.lengths[0] + limit, transposes)
    few = _FEW + limit // 2
    pairs = np.empty((2, (len(offsets) - 1) * (few if is_exact else SLICE_BITS)), np.int64)
    for query in range(len(offsets) - 1):
        length = offsets[query + 1] - offsets[query]
        one = (codes, offsets[query : query + 2])
        if not block.lengths[-1] - limit <= length <= block.lengths[0] + limit:
            continue
        is_done = _narrow_down(one, block, limit, few, transposes, room[:length], distances)
        for first in range(0, len(block.members), _BYTES):
            near = np.int64(lanes.bits(lanes.load_n(distances, first, _BYTES) <= limit))
            while near:
                lane, near = first + trailing_zeros(near), near & (near - 1)
                if is_done and is_exact:
                    out[query, first_column + block.members[lane]] = distances[lane]
                else:
                    pairs[0, count], pairs[1, count], count = query, block.members[lane], count + 1
    return pairs[0, :count].copy(), pairs[1, :count].copy()


@leaf
def _narrow_down(
    query: tuple[Array, Array],
    block: Slices,
    limit: int,
    few: int,
    transposes: bool | None,
    carries: Array,
    distances: Array,
) -> bool:
    """Raise lower bounds until only a `few` are within `limit`; say if they are the distances.

    Distances never fall along the diagonal that ends in the last cell, which all references share.
    They are read off at ever further places on it.
    """
    stripes = len(block.masks)
    length = len(carries)
    size = carries.shape[1] * _WORDS
    done = 0
    cleared = 0
    place = limit + limit // 2 + _FIRST_LOOK
    while True:
        stop = min(max(stripes - (length - place) // _ROWS, done + 1), stripes)
        rows_left = (stripes - stop) * _ROWS
        needed = min(max(length - rows_left + limit + 1, cleared), length)
        for slot in range(cleared * size, needed * size, _WORDS):
            lanes.store(carries, slot, lanes.splat(0, _slice_at(carries, 0)))
        _run_stripes(query, block, done, stop, limit, transposes, carries)
        _read_off(block, carries[: max(length - rows_left, 0)], rows_left, distances)
        for lane in range(np.uint64(len(block.members)), np.uint64(SLICE_BITS)):
            distances[lane] = limit + 1
        near = np.int32(0)
        for lane in range(SLICE_BITS):
            near = np.int32(near + (distances[lane] <= np.int32(limit)))
        if near <= few or not rows_left:
            return not rows_left
        done, cleared, place = stop, needed, 2 * place


@inline
def _new_carries(count: int, transposes: bool | None) -> Array:
    """For each symbol: where the bottom row drops, does not climb, and may swap with the next."""
    return aligned_zeros((count, _carry_count(transposes), _WORDS), np.uint64)


@leaf
def _read_off(block: Slices, carries: Array, rows_left: int, distances: Array) -> None:
    """Find the distances at the end of `carries`, so many rows above the last."""
    for first in range(0, SLICE_BITS, _BYTES):
        rows = lanes.maximum(lanes.load_n(block.lengths, first, _BYTES) - rows_left, 0)
        lanes.store(distances, first, rows + len(carries))
    _subtract_bits(carries, distances)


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
    queries: tuple[Array, Array],
    block: Slices,
    first_stripe: int,
    stop_stripe: int,
    limit: int,
    transposes: bool | None,
    carries: Array,
) -> None:
    """Take each query's band down through a range of stripes."""
    (codes, offsets), masks = queries, block.masks
    unknown = masks.shape[1] - 2
    carry_count = _carry_count(transposes)
    shortest, longest = block.lengths[-1], block.lengths[0]
    for stripe in range(first_stripe, stop_stripe):
        first_symbol, rows_left = stripe * masks.shape[1], (len(masks) - stripe) * _ROWS
        used = (first_symbol + unknown + 1) * _ROWS
        zero = lanes.splat(0, _slice_at(masks, used))
        for query in range(len(offsets) - 1):
            start, stop = offsets[query], offsets[query + 1]
            surplus = stop - start - longest, stop - start - shortest
            # The strings end together, so the band is that of their reverses.
            after, before = band_of(surplus, min(limit, max(stop - start, longest)))
            start = max(stop - rows_left - before, start)
            stop = min(stop - rows_left + _ROWS + after, stop)
            slot = (start - offsets[0]) * carry_count
            first = _slice_at(masks, used), zero, zero
            second = _slice_at(masks, used + 1), zero, zero
            third = _slice_at(masks, used + 2), zero, zero
            fourth = _slice_at(masks, used + 3), zero, zero
            now = (first_symbol + unknown) * _ROWS
            for position in range(start, stop):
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
