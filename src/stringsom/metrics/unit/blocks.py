"""Myers's method with one pair of strings in each SIMD lane.

A lane is used once, so a table of each symbol's rows would not repay its making. Each column's
symbol is compared with a whole stripe of rows instead, as bytes where the alphabet allows.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.unit.bit_parallel import WORD_BITS, band_of, net_rise, step
from stringsom.metrics.unit.stripes import keep_choices
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes

LANES = lanes.VECTOR_BYTES // 8

_TILE = 128  # The matches of so many columns stay in the first-level cache.


class Pairs(NamedTuple):
    """Pairs of strings, whose rows are the source's symbols and whose columns are the target's."""

    sources: Array
    targets: Array
    bounds: Array  # (pairs, 4): where the source starts and ends, and where the target does
    swaps: bool
    are_bytes: bool


class Block(NamedTuple):
    """Scratch space for `fill_block`, and its results."""

    bounds: Array  # (4, lanes)
    equal: Array  # (a tile of columns, lanes): the rows that match
    carries: Array  # (columns, lanes)
    distances: Array
    choices: Array  # (stripes, columns, 2, lanes), flat, from `keep_choices`; or empty
    origins: Array  # Where each stripe starts in that.


@kernel
def new_block(longest: int, keeps_choices: bool) -> Block:
    """Room for strings of up to this length."""
    origins = np.empty(keeps_choices * -(-longest // WORD_BITS), np.int64)
    size = 2 * LANES * longest
    for stripe in range(len(origins)):
        origins[stripe] = stripe * size
    tile = min(longest, _TILE)
    words = aligned_zeros((tile + longest, LANES), np.uint64)
    bounds, distances = np.empty((4, LANES), np.int64), np.empty(LANES, np.int32)
    choices = np.empty(len(origins) * size, np.uint64)
    return Block(bounds, words[:tile], words[tile:], distances, choices, origins)


@leaf
def fill_block(pairs: Pairs, members: Array, block: Block, limit: int) -> None:
    """Find the distances of up to `LANES` pairs, or ``limit + 1`` for those past it."""
    for lane in range(LANES):  # Spare lanes repeat the last pair.
        pair = np.uint64(members[min(lane, len(members) - 1)])
        for end in range(4):
            block.bounds[end, lane] = pairs.bounds[pair, end]
    heights = lanes.load(block.bounds, LANES) - lanes.load(block.bounds, 0)
    widths = lanes.load(block.bounds, 3 * LANES) - lanes.load(block.bounds, 2 * LANES)
    height, width = lanes.largest(heights), lanes.largest(widths)
    surplus = lanes.smallest(widths - heights), lanes.largest(widths - heights)
    before, after = band_of(surplus, min(limit, max(height, width)))
    ones = ~lanes.splat(0, block.carries)
    distances = lanes.convert(widths, np.int32)
    for j in range(width):
        lanes.store(block.carries, j * LANES, ~ones)
    for top in range(0, height, WORD_BITS):
        column = (ones, ~ones, ~ones, ~ones)
        stop = min(top + WORD_BITS + after, width)
        for start in range(max(top - before, 0), stop, _TILE):
            _compare(pairs, block, top, start, min(stop - start, _TILE))
            for j in range(start, min(start + _TILE, stop)):
                equal = lanes.load(block.equal, (j - start) * LANES)
                column = _advance(block, equal, column, top, j, widths, pairs.swaps)
        spare = lanes.minimum(lanes.maximum(top + WORD_BITS - heights, 0), WORD_BITS - 1)
        used = lanes.where(heights > top, ones >> lanes.convert(spare, np.uint64), 0)
        distances += net_rise(column, used)
    lanes.store(block.distances, 0, lanes.minimum(distances, limit + 1))


@inline
def _advance(
    block: Block,
    equal: Lanes,
    column: tuple[Lanes, ...],
    top: int,
    j: int,
    widths: Lanes,
    swaps: bool,
) -> tuple[Lanes, ...]:
    """Move on to column `j` in the lanes that have one."""
    new, carry = step(equal, column, lanes.load(block.carries, j * LANES), swaps)
    lanes.store(block.carries, j * LANES, carry)
    if len(block.choices):
        place = block.origins[top // WORD_BITS] + 2 * LANES * j
        keep_choices(column, new, block.choices, place, LANES)
    rises = lanes.where(widths > j, new[0], column[0])
    return rises, lanes.where(widths > j, new[1], column[1]), new[2], new[3]


@leaf
def _compare(pairs: Pairs, block: Block, top: int, start: int, count: int) -> None:
    """Find the rows from `top` that match the columns from `start`. Past the ends, any may."""
    for lane in range(LANES):
        rows = lanes.load_first(pairs.sources[np.uint64(block.bounds[0, lane] + top) :], WORD_BITS)
        columns = pairs.targets[np.uint64(block.bounds[2, lane] + start) :][:count]
        if pairs.are_bytes:
            for j in range(len(columns)):
                block.equal[j, lane] = lanes.bits(lanes.convert(rows, np.uint8) == columns[j])
        else:
            for j in range(len(columns)):
                block.equal[j, lane] = lanes.bits(rows == columns[j])
