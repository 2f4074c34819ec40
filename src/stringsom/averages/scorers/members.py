"""One list of strings to average, and its layout with a string in each SIMD lane."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.runtime.permutes import LANES
from stringsom.symbols.packed import longest_first

PADDING = -2


class Loss(NamedTuple):
    """What a distance adds to the cost. A relative one is divided by the greater size first."""

    power: int
    is_relative: bool


class Members(NamedTuple):
    """Weighted strings, numbered over only the symbols that they and their candidate hold."""

    symbols: Array  # The code of each in the whole alphabet.
    codes: Array
    offsets: Array
    weights: Array
    loss: Loss


class Blocks(NamedTuple):
    """Strings in blocks of like length. Spare lanes repeat the last string, with no weight."""

    codes: Array  # (rows, LANES), with a row of PADDING before each block and after the last
    first_rows: Array  # (blocks + 1,)
    lengths: Array  # (blocks, LANES)
    weights: Array  # (blocks, LANES)
    loss: Loss


class Block(NamedTuple):
    """Row j of `codes` has the symbols that lead to column j of an edit table."""

    codes: Array
    longest: int
    lengths: Lanes
    weights: tuple[Lanes, Lanes, Lanes]  # For candidates one shorter, as long, and one longer.
    power: int


@kernel
def in_blocks(members: Members) -> Blocks:
    """Lay out strings for the kernels that score a block of them at once."""
    _, codes, offsets, weights, loss = members
    order, count = longest_first(offsets), len(weights)
    blocks = (count + LANES - 1) // LANES
    first_rows = np.zeros(blocks + 1, np.int64)
    for block in range(blocks):
        index = order[block * LANES]
        first_rows[block + 1] = first_rows[block] + offsets[index + 1] - offsets[index] + 1
    rows = np.full((first_rows[-1] + 1, LANES), PADDING, np.int32)
    lengths = np.empty((blocks, LANES), np.int32)
    lane_weights = np.zeros((blocks, LANES))
    for place in range(blocks * LANES):
        block = place // LANES
        lane = place % LANES
        index = order[min(place, count - 1)]
        lengths[block, lane] = offsets[index + 1] - offsets[index]
        lane_weights[block, lane] = weights[index] if place < count else 0.0
        for row in range(offsets[index + 1] - offsets[index]):
            rows[first_rows[block] + row + 1, lane] = codes[np.uint64(offsets[index] + row)]
    return Blocks(rows, first_rows, lengths, lane_weights, loss)


@inline
def block_at(blocks: Blocks, index: int, length: int) -> Block:
    """One of the blocks, for a candidate of this length."""
    first, stop = blocks.first_rows[index], blocks.first_rows[index + 1]
    lengths, weights = lanes_at(blocks.lengths, index), lanes_at(blocks.weights, index)
    by_change = (
        _over_sizes(weights, lengths, length - 1, blocks.loss),
        _over_sizes(weights, lengths, length, blocks.loss),
        _over_sizes(weights, lengths, length + 1, blocks.loss),
    )
    codes = blocks.codes[first : stop + 1]
    return Block(codes, stop - first - 1, lengths, by_change, blocks.loss.power)


@leaf
def _over_sizes(weights: Lanes, lengths: Lanes, length: int, loss: Loss) -> Lanes:
    sizes = lanes.convert(lanes.maximum(lengths, max(length, 1)), np.float64)
    for _ in range(loss.power if loss.is_relative else 0):
        weights /= sizes
    return weights


@inline
def lanes_at(array: Array, row: int) -> Lanes:
    """A row of an array whose last axis is the lanes."""
    return lanes.load_n(array, row * LANES, LANES)


@inline
def set_lanes(array: Array, row: int, values: Lanes) -> None:
    """Write a row of an array whose last axis is the lanes."""
    lanes.store(array, row * LANES, values)


@inline
def losses(block: Block, distances: Lanes, change: int) -> Lanes:
    """What each string adds to the cost, after an edit with this `change` in length: float64."""
    loss = lanes.convert(distances, np.float64)
    if block.power == 2:
        loss *= loss
    return loss * block.weights[change + 1]


@inline
def block_cost(block: Block, distances: Lanes, change: int) -> float:
    """The sum of the `losses`."""
    return float(lanes.total(losses(block, distances, change)))


@inline
def loss_of(loss: Loss, distance: int, size: int) -> float:
    """What one string of weight 1 adds to the cost. `size` is the greater of the two."""
    share = distance / max(size, 1) if loss.is_relative else float(distance)
    return share * share if loss.power == 2 else share
