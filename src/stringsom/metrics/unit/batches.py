"""The distances and the alignments of many pairs.

Pairs of like lengths share a block, with one in each SIMD lane. Long ones are taken one at a time.
"""

import numpy as np

from stringsom.metrics.alignment import MATCH
from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.blocks import LANES, Block, Pairs, fill_block, new_block
from stringsom.metrics.unit.paths import finish_path, trace, walk_back
from stringsom.metrics.unit.wavefronts import common_prefix, common_suffix, triangle_size
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.symbols.packed import Packed

_LONGEST_IN_LANES = 1024
_LONGEST_IN_IDLE_LANES = 128  # With too few pairs to fill half the lanes.
_LENGTHS_A_CLASS = 16


def pair_distances(
    sources: Packed, targets: Packed, rows: Array, columns: Array, limit: int, swaps: bool
) -> Array:
    """`Metric.paired` at unit costs."""
    pairs = _pairs(sources, targets, rows, columns, swaps)
    _trim(pairs)
    short, long, longest = _by_length(pairs.bounds)
    distances = np.empty(len(rows), np.int32)
    if len(short):
        _measure_blocks(pairs, short, new_block(longest, False), limit, distances)
    if len(long):
        _measure_each(pairs, long, limit, distances)
    return distances


def pair_marks(sources: Packed, targets: Packed, swaps: bool) -> tuple[Array, Array, Array]:
    """The marks that align each source to the target beside it, and where each pair's lie."""
    rows = np.arange(len(sources))
    stops = sources.offsets[1:] + targets.offsets[1:]
    pairs = _pairs(sources, targets, rows, rows, swaps)
    marks = np.full(len(sources.codes) + len(targets.codes), MATCH, np.uint8)
    short, long, longest = _by_length(pairs.bounds)
    starts = stops.copy()
    if len(short):
        _trace_blocks(pairs, short, new_block(longest, True), marks, starts)
    if len(long):
        _trace_each(pairs, long, marks, starts)
    return marks, starts, stops


def _pairs(sources: Packed, targets: Packed, rows: Array, columns: Array, swaps: bool) -> Pairs:
    bounds = _bounds(sources.offsets, targets.offsets, rows, columns)
    are_bytes = len(sources.alphabet) <= 256 >= len(targets.alphabet)
    return Pairs(sources.codes, targets.codes, bounds, swaps, are_bytes)


@kernel
def _bounds(source_offsets: Array, target_offsets: Array, rows: Array, columns: Array) -> Array:
    bounds = np.empty((len(rows), 4), np.int64)
    for pair in range(len(rows)):
        for end in range(2):
            bounds[pair, end] = source_offsets[np.uint64(rows[pair] + end)]
            bounds[pair, 2 + end] = target_offsets[np.uint64(columns[pair] + end)]
    return bounds


@inline
def _strings(pairs: Pairs, pair: int) -> tuple[Array, Array]:
    bounds = pairs.bounds[np.uint64(pair)]
    source = pairs.sources[np.uint64(bounds[0]) : np.uint64(bounds[1])]
    return source, pairs.targets[np.uint64(bounds[2]) : np.uint64(bounds[3])]


@leaf
def _trim(pairs: Pairs) -> None:
    """Leave out the ends that two strings share, which need no edits. Short ones gain nothing."""
    for pair, bounds in enumerate(pairs.bounds):
        most = min(bounds[1] - bounds[0], bounds[3] - bounds[2])
        if most > WORD_BITS // 2:
            head = common_prefix(pairs.sources, pairs.targets, bounds[0], bounds[2], most)
            tail = common_suffix(pairs.sources, pairs.targets, bounds[1], bounds[3], most - head)
            for side in (0, 2):
                pairs.bounds[pair, side] += head
                pairs.bounds[pair, side + 1] -= tail


@kernel
def _by_length(bounds: Array) -> tuple[Array, Array, int]:
    """The pairs for lanes, with like lengths together; the others; and the longest of the first."""
    most = _LONGEST_IN_LANES if 2 * len(bounds) >= LANES else _LONGEST_IN_IDLE_LANES
    classes_a_stripe, longest = most // _LENGTHS_A_CLASS + 1, 0
    too_long = (most // WORD_BITS + 1) * classes_a_stripe
    classes = np.empty(len(bounds), np.uint32)
    places = np.zeros(too_long + 2, np.int64)
    for pair in range(len(bounds)):
        height, width = bounds[pair, 1] - bounds[pair, 0], bounds[pair, 3] - bounds[pair, 2]
        own = too_long
        if max(height, width) <= most:
            own = -(-height // WORD_BITS) * classes_a_stripe - (-width // _LENGTHS_A_CLASS)
            longest = max(longest, height, width)
        classes[pair] = own
        places[np.uint64(own + 1)] += 1
    for own in range(too_long):
        places[own + 1] += places[own]
    short = places[too_long]
    order = np.empty(len(bounds), np.int64)
    for pair in range(len(bounds)):
        order[np.uint64(places[classes[pair]])] = pair
        places[classes[pair]] += 1
    return order[:short], order[short:], longest


@leaf
def _measure_blocks(pairs: Pairs, order: Array, block: Block, limit: int, out: Array) -> None:
    for first in range(0, len(order), LANES):
        members = order[first : first + LANES]
        fill_block(pairs, members, block, limit)
        for lane in range(len(members)):
            out[np.uint64(members[lane])] = block.distances[lane]


@leaf
def _measure_each(pairs: Pairs, order: Array, limit: int, out: Array) -> None:
    for pair in order:
        source, target = _strings(pairs, pair)
        out[pair] = bounded_distance(source, target, limit, pairs.swaps)


@leaf
def _trace_blocks(pairs: Pairs, order: Array, block: Block, marks: Array, starts: Array) -> None:
    """Write each pair's marks before its place in `starts`, and move that back to the first."""
    for first in range(0, len(order), LANES):
        members = order[first : first + LANES]
        fill_block(pairs, members, block, UNBOUNDED)
        for lane, pair in enumerate(members):
            source, target = _strings(pairs, pair)
            choices = block.choices[lane:], block.origins
            i, j, place, _ = walk_back(source, target, 0, choices, LANES, marks[: starts[pair]])
            starts[pair] = finish_path(i, j, marks[:place])


@kernel
def _trace_each(pairs: Pairs, order: Array, marks: Array, starts: Array) -> None:
    for pair in order:
        source, target = _strings(pairs, pair)
        first = starts[pair] - len(source) - len(target)
        reach = np.empty(triangle_size(len(target)), np.int32)
        starts[pair] = first + trace(
            source, target, pairs.swaps, reach, marks[first : starts[pair]]
        )
