"""The distances and the alignments of many pairs of packed strings."""

import numpy as np

from stringsom.metrics.unit.band import bounded_distance
from stringsom.metrics.unit.paths import Workspace, new_workspace, trace
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.symbols.packed import string_at


@leaf
def _measure(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    rows: Array,
    columns: Array,
    limit: int,
    swaps: bool,
    out: Array,
) -> None:
    for pair in range(len(out)):
        source, target = string_at(sources, rows[pair]), string_at(targets, columns[pair])
        out[pair] = bounded_distance(source, target, limit, swaps)


def pair_distances(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    rows: Array,
    columns: Array,
    limit: int,
    swaps: bool,
) -> Array:
    """`Metric.paired` at unit costs."""
    distances = np.empty(len(rows), np.int32)
    _measure(sources, targets, rows, columns, limit, swaps, distances)
    return distances


@kernel
def pair_marks(
    sources: tuple[Array, Array], targets: tuple[Array, Array], swaps: bool
) -> tuple[Array, Array]:
    """The marks of the alignment of each source to the target beside it, and their offsets."""
    count, rows, columns = len(sources[1]) - 1, 0, 0
    for pair in range(count):
        rows = max(rows, sources[1][pair + 1] - sources[1][pair])
        columns = max(columns, targets[1][pair + 1] - targets[1][pair])
    marks = np.empty(len(sources[0]) + len(targets[0]), np.uint8)
    offsets = np.empty(count + 1, np.int64)
    _trace_all(sources, targets, swaps, new_workspace(rows, columns), marks, offsets)
    return marks, offsets


@leaf
def _trace_all(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    swaps: bool,
    work: Workspace,
    marks: Array,
    offsets: Array,
) -> None:
    """Paths are traced backwards, so the last pair comes first, and the start stays unused."""
    offsets[-1] = len(marks)
    for pair in range(len(offsets) - 2, -1, -1):
        source, target = string_at(sources, pair), string_at(targets, pair)
        stop = offsets[pair + 1]
        offsets[pair] = stop - trace(source, target, swaps, work, marks[:stop])
