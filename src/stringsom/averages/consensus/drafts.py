"""A first guess at each original, and the part of it that each read covers.

Reads that start late or end early are fragments. They have a say only where they reach, and the
draft is made without them.
"""

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.pileup import Cluster, read_of
from stringsom.averages.consensus.settings import (
    CONTENDERS,
    LEAST_OVERLAP_SCORE,
    LENGTH_NOISE,
    OVERLAP_PENALTY,
    SHORTEST_OVERHANG,
)
from stringsom.averages.descent import Effort
from stringsom.averages.lists import MAX_MUTATIONS, TO_THE_OPTIMUM, Lists, Objective, descend_lists
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed, offsets_of

_LONGEST_MEDIAN = 400  # A median's time is quadratic in the length, and polishing's about linear.
_END_LENGTH = 100
_MEDIAN = Objective(Levenshtein(), 1)


def draft(clusters: Clusters) -> list[Cluster]:
    """Each draft is the majority's string, or else the median of the reads that are whole."""
    reads, offsets = clusters.reads, clusters.offsets.tolist()
    bounds = np.column_stack([reads.offsets[:-1], reads.offsets[1:]])
    spans, is_whole = np.zeros_like(bounds), np.ones(len(reads), bool)
    drafted, central_reads, nothing = [], [], reads.codes[:0]
    for number, length in enumerate(clusters.lengths.tolist()):
        rows = slice(offsets[number], offsets[number + 1])
        cluster = Cluster(reads.codes, bounds[rows], clusters.weights[rows], nothing, spans[rows])
        drafted.append(cluster)
        central_reads.append(
            _central_read(cluster, length, clusters.in_majority[rows], is_whole[rows])
        )
    starts = _medians(clusters, Packed.from_rows(central_reads, reads.alphabet), is_whole)
    spans[:, 1] = starts.lengths[clusters.owners]
    for row in np.flatnonzero(~is_whole).tolist():
        _place(reads.row(row), starts.row(clusters.owners[row]), bounds[row], spans[row])
    return [cluster._replace(draft=starts.row(number)) for number, cluster in enumerate(drafted)]


def _medians(clusters: Clusters, starts: Packed, is_whole: Array) -> Packed:
    """Take the starts on to the medians of the whole reads, where that is the quicker way up."""
    reads = clusters.reads
    if reads.longest > _LONGEST_MEDIAN or 2 * reads.longest * len(reads.alphabet) > MAX_MUTATIONS:
        return starts
    members = np.flatnonzero(is_whole & ~clusters.has_majority[clusters.owners])
    offsets = offsets_of(np.bincount(clusters.owners[members], minlength=len(clusters)))
    lists = Lists(members, clusters.weights[members], offsets)
    return descend_lists(reads, _MEDIAN, Effort(TO_THE_OPTIMUM, 0), starts, lists)[0]


@kernel
def _central_read(cluster: Cluster, length: int, in_majority: Array, is_whole: Array) -> Array:
    """Mark the whole reads, and choose the set median of the first few: it is no outlier."""
    if not len(is_whole):
        return cluster.draft
    lengths = cluster.bounds[:, 1] - cluster.bounds[:, 0]
    majority = int(in_majority.argmax())
    full = lengths[majority] if in_majority[majority] else _full_length(cluster, lengths, length)
    for row in range(len(lengths)):
        is_whole[row] = _is_near(lengths[row], full)
    if in_majority[majority]:
        return read_of(cluster, majority)
    rows = np.flatnonzero(is_whole)[:CONTENDERS]
    costs = np.zeros(len(rows))
    for first in range(len(rows)):
        for second in range(first):
            one, other = read_of(cluster, rows[first]), read_of(cluster, rows[second])
            edits = bounded_distance(one, other, UNBOUNDED, False)
            costs[first] += edits * cluster.weights[rows[second]]
            costs[second] += edits * cluster.weights[rows[first]]
    return read_of(cluster, rows[costs.argmin()])


@inline
def _is_near(length: int, full: int) -> bool:
    return abs(length - full) < max(SHORTEST_OVERHANG, LENGTH_NOISE * full)


@kernel
def _full_length(cluster: Cluster, lengths: Array, given: int) -> int:
    """The given length if a read bears it out, else that of most reads, else the longest's."""
    for length in lengths:
        if given >= 0 and _is_near(length, given):
            return given
    order, half = np.argsort(lengths, kind="mergesort"), len(lengths) / 2
    middle = order[np.searchsorted(np.cumsum(cluster.weights[order]), half)]
    near = 0.0
    for row, weight in enumerate(cluster.weights):
        near += weight * _is_near(lengths[row], lengths[middle])
    if near <= half:
        for row in order[::-1]:
            if row == middle:
                break
            start, stop, _, _ = _overlap(read_of(cluster, row), read_of(cluster, middle))
            if not _is_near(stop - start, lengths[row]):
                return int(lengths[row])
    return int(lengths[middle])


def _place(read: Array, draft: Array, bounds: Array, span: Array) -> None:
    """Cut off what a read has beyond the draft, and narrow its span to what it covers."""
    start, stop, span[0], span[1] = _overlap(read, draft)
    bounds[:] = bounds[0] + start, bounds[0] + stop


@kernel
def _overlap(first: Array, second: Array) -> tuple[int, int, int, int]:
    """Where each string starts and stops in their best overlap: all of both, if there is none.

    Of long strings only the ends are aligned, which keeps the time linear.
    """
    height, width = len(first), len(second)
    if min(height, width) <= 4 * _END_LENGTH:
        return _aligned_overlap(first, second)
    start = _aligned_overlap(first[:_END_LENGTH], second)[2]
    stop = _aligned_overlap(first[-_END_LENGTH:], second)[3]
    own_start = 0 if start else _aligned_overlap(first, second[:_END_LENGTH])[0]
    own_stop = height if stop < width else _aligned_overlap(first, second[-_END_LENGTH:])[1]
    if start >= stop or own_start >= own_stop:  # An end has matched a repeat.
        return 0, height, 0, width
    return own_start, own_stop, start, stop


@kernel
def _aligned_overlap(first: Array, second: Array) -> tuple[int, int, int, int]:
    """The best alignment from the start of either string to the end of either."""
    # A cell is a score and, in its low bits, the diagonal on which its alignment started.
    unit, height, width = 1 << 32, len(first), len(second)
    cells, best, best_i, best_j = np.arange(height, height + width + 1), 0, 0, 0
    for i in range(1, height + 1):
        diagonal, cells[0] = cells[0], height - i
        for j in range(1, width + 1):
            paired = diagonal + (unit if first[i - 1] == second[j - 1] else -OVERLAP_PENALTY * unit)
            diagonal = cells[j]
            cells[j] = max(paired, max(diagonal, cells[j - 1]) - OVERLAP_PENALTY * unit)
        for j in range(0 if i == height else width, width + 1):
            if cells[j] > best:
                best, best_i, best_j = cells[j], i, j
    if best // unit <= LEAST_OVERLAP_SCORE * min(height, width):
        return 0, height, 0, width
    shift = best % unit - height
    if abs(shift) < SHORTEST_OVERHANG:
        shift = 0
    if height - best_i + width - best_j < SHORTEST_OVERHANG:
        best_i, best_j = height, width
    return max(-shift, 0), best_i, max(shift, 0), best_j
