"""Myers's method for a pattern in a long text, with one window of the text in each SIMD lane."""

import numpy as np

from stringsom.metrics.unit.bit_parallel import WORD_BITS, step
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.lanes import Lanes

LANES = lanes.VECTOR_BYTES // 8

_TILE = 64  # All stripes pass over so many positions while those are in the first-level cache.
_NO_BITS, _ALL_BITS = np.uint64(0), np.uint64(2**64 - 1)
_NO_CLIMB = np.uint64(2**63)


@kernel
def unit_span_costs(
    pattern: Array, windows: Array, backwards: bool, transposes: bool | None
) -> Array:
    """`Metric.span_costs` at unit costs.

    The pattern ends with the last stripe, whose carries are then the changes of the distance.
    The spare rows above it pass the top row down: they match everything if a span may start
    anywhere, and otherwise nothing.
    """
    count, width = windows.shape
    spare = -len(pattern) % WORD_BITS
    masks = np.zeros(((spare + len(pattern)) // WORD_BITS, pattern.max() + 2), np.uint64)
    used = _ALL_BITS << np.uint64(spare)
    masks[0].fill(_NO_BITS if backwards else ~used)
    for row, symbol in enumerate(pattern[:: -1 if backwards else 1], spare):
        masks[row // WORD_BITS, symbol] |= np.uint64(1) << np.uint64(row % WORD_BITS)
    costs = np.empty((width + 1, count + -count % LANES), np.float32)
    costs[0].fill(len(pattern))
    codes = np.zeros((_TILE, LANES), np.uint32)
    equal, carries = np.empty(codes.size, np.uint64), np.empty(codes.size, np.uint64)
    for first in range(0, count, LANES):
        columns = np.zeros((len(masks), 4, LANES), np.uint64)
        for stripe in range(len(masks)):
            columns[stripe, 0].fill(_ALL_BITS if stripe else used)
        for start in range(0, width, _TILE):
            size = min(_TILE, width - start) * LANES
            _transpose(windows[first : first + LANES], start, masks.shape[1] - 1, codes)
            carries.fill(_NO_BITS if backwards else _NO_CLIMB)
            for stripe in range(len(masks)):
                _look_up(masks[stripe], codes.ravel(), equal[:size])
                _run_stripe(equal[:size], columns[stripe], transposes, carries)
            _add_up(carries[:size], start * costs.shape[1] + first, costs)
    return costs.T[:count]


@leaf
def _transpose(windows: Array, start: int, unknown: int, codes: Array) -> None:
    for lane in range(len(windows)):
        tile = windows[lane][start : start + _TILE]
        for position in range(len(tile)):
            codes[position, lane] = min(tile[position], unknown)


@leaf
def _look_up(masks: Array, codes: Array, equal: Array) -> None:
    for slot in range(len(equal)):
        equal[slot] = masks[codes[slot]]


@leaf
def _run_stripe(equal: Array, kept: Array, transposes: bool | None, carries: Array) -> None:
    """Take the column that is `kept` from the tile before through this one."""
    column: tuple[Lanes, ...] = (
        lanes.load(kept, 0),
        lanes.load(kept, LANES),
        lanes.load(kept, 2 * LANES),
        lanes.load(kept, 3 * LANES),
    )
    for slot in range(0, len(equal), LANES):
        column, carry = step(lanes.load(equal, slot), column, lanes.load(carries, slot), transposes)
        lanes.store(carries, slot, carry)
    for part in range(len(column)):
        lanes.store(kept, part * LANES, column[part])


@leaf
def _add_up(carries: Array, place: int, costs: Array) -> None:
    cost = lanes.convert(lanes.load_n(costs, place, LANES), np.uint64)
    for slot in range(0, len(carries), LANES):
        carry = lanes.load(carries, slot)
        place += costs.shape[1]
        cost += (~carry >> WORD_BITS - 1) - (carry & 1)
        lanes.store(costs, place, lanes.convert(cost, np.int32))
