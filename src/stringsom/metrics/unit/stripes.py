"""Take the edit table of one pair down by a stripe of rows, with Myers's method.

An *edge* is a stretch of one row of the table. Entry j is twice the distance in column j, plus 1
if a transposition may cross the row there. The column left of a stripe is taken to rise in each
row, as it does in a whole table; elsewhere that can only overstate a distance.

Symbols may be any int32: nothing here grows with the alphabet.
"""

import numpy as np

from stringsom.metrics.unit.bit_parallel import WORD_BITS, net_rise, step
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes

TALL_WORDS = 8

_STAGES = 3  # Of the delay line, which has 2**_STAGES = TALL_WORDS taps.
_LAG = 2  # The columns by which a word trails the one above, so that it never waits for a carry.
_RING = 16  # Remembered columns: more than the longest delay of a stage.
_NO_CLIMB = np.uint64(2**63)


@inline
def _carry(left: int, here: int) -> np.uint64:
    """The carry, as `step` takes it, between two entries of an edge."""
    change = (here >> 1) - (left >> 1)
    return np.uint64((change - 1) >> 63 << 63 | (change < 0) | (here & 1) << 1)


@inline
def keep_choices(
    before: tuple[Lanes, ...], column: tuple[Lanes, ...], choices: Array, place: int, stride: int
) -> None:
    """Write, at `place` and a `stride` further, how each cell of unequal symbols is reached.

    Both bits mean by substitution, the first from above, the second from the left, and neither by
    transposition.
    """
    rises, _, level, _ = column
    lanes.store(choices, place, ~level | rises)
    lanes.store(choices, place + stride, ~level | (before[1] & ~rises))


@leaf
def word_distance(rows: Array, columns: Array, swaps: bool) -> int:
    """The distance between two strings, of which the first fits in a word and is not empty."""
    symbols = lanes.load_first(rows, WORD_BITS)
    zero = lanes.arange(np.uint64, 1)
    column = ~zero, zero, zero, zero
    for j in range(len(columns)):
        column, _ = step(zero | lanes.bits(symbols == columns[j]), column, zero, swaps)
    return len(columns) + int(lanes.total(net_rise(column, ~zero >> WORD_BITS - len(rows))))


@leaf
def cross_word(rows: Array, columns: Array, edge: Array, swaps: bool, choices: Array) -> None:
    """Move `edge` down by up to 64 `rows`. `choices`, if not empty, gets two words a column."""
    symbols = lanes.load_first(rows, WORD_BITS)
    zero = lanes.arange(np.uint64, 1)
    column = (~zero, zero, zero, zero)
    used = ~zero >> WORD_BITS - len(rows)
    left = edge[0]
    edge[0] = 2 * ((left >> 1) + len(rows))
    for j in range(len(columns)):
        above, before = edge[j + 1], column
        equal = zero | lanes.bits(symbols == columns[j])
        column, carry = step(equal, column, zero | _carry(left, above), swaps)
        may_swap = np.int64(lanes.total(carry >> 1 & 1))
        distance = (above >> 1) + lanes.total(net_rise(column, used))
        edge[j + 1], left = 2 * distance + may_swap, above
        if len(choices):
            keep_choices(before, column, choices, 2 * j, 1)


@kernel
def cross_words(rows: Array, columns: Array, edge: Array, swaps: bool) -> None:
    """Move `edge` down by up to `TALL_WORDS` whole words of `rows`, one in each lane of a vector.

    A word needs the carries of the one above, so the lanes run along a slanted front.
    """
    masks = _byte_masks(rows, columns)
    last = len(rows) // WORD_BITS - 1
    ring = aligned_zeros((_STAGES * _RING + 1, TALL_WORDS), np.uint64)
    zero = lanes.splat(0, lanes.arange(np.uint64, TALL_WORDS))
    column, left = (~zero, zero, zero, zero), edge[0]
    carries = older = zero | _NO_CLIMB  # With no matches, these leave a waiting lane as it is.
    distance = (left >> 1) + len(rows)
    edge[0] = 2 * distance
    for time in range(len(columns) + _LAG * last):
        j = np.uint64(min(time, len(columns) - 1))
        equal = _slanted(_matches(masks, columns[j]), ring, time)
        above = edge[j + np.uint64(1)]
        incoming = lanes.shift_in(older, _carry(left, above))
        older = carries
        left = above
        column, carries = step(equal, column, incoming, swaps)
        if time >= _LAG * last:
            lanes.store(ring, _STAGES * _RING * TALL_WORDS, carries)
            carry = np.int64(ring[_STAGES * _RING, np.uint64(last)])
            distance += (carry >= 0) - (carry & 1)
            edge[np.uint64(time - _LAG * last + 1)] = 2 * distance + (carry >> 1 & 1)


@inline
def _byte_masks(rows: Array, columns: Array) -> Array:
    """For each byte that the symbols use, and each value of it, the rows that have that value."""
    used = np.uint32(0)
    for i in range(len(rows)):
        used |= np.uint32(rows[i])
    for j in range(len(columns)):
        used |= np.uint32(columns[j])
    size = int(1 + (used >= 2**8) + (used >= 2**16) + (used >= 2**24))
    masks = aligned_zeros((size, 256, TALL_WORDS), np.uint64)
    for byte in range(size):
        for i in range(len(rows)):
            masks[byte, rows[i] >> 8 * byte & 255, i >> 6] |= np.uint64(1 << (i & 63))
    return masks


@inline
def _matches(masks: Array, symbol: int) -> Lanes:
    equal = lanes.load_n(masks, (symbol & 255) * TALL_WORDS, TALL_WORDS)
    for byte in range(1, len(masks)):
        value = symbol >> 8 * byte & 255
        equal &= lanes.load_n(masks, (256 * byte + value) * TALL_WORDS, TALL_WORDS)
    return equal


@inline
def _slanted(equal: Lanes, ring: Array, time: int) -> Lanes:
    """Delay lane n by n times `_LAG` calls: each stage adds the delay of one bit of n."""
    for stage in range(_STAGES):
        then, now = (time - (_LAG << stage)) & (_RING - 1), time & (_RING - 1)
        delayed = lanes.load_n(ring, (stage * _RING + then) * TALL_WORDS, TALL_WORDS)
        lanes.store(ring, (stage * _RING + now) * TALL_WORDS, equal)
        is_delayed = lanes.arange(np.uint64, TALL_WORDS) >> stage & 1 != 0
        equal = lanes.where(is_delayed, delayed, equal)
    return equal
