"""Fragments: reads that start late or end early. They have a say only where they reach."""

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, read_of
from stringsom.averages.consensus.settings import (
    LEAST_OVERLAP_SCORE,
    LENGTH_NOISE,
    OVERLAP_PENALTY,
    SHORTEST_OVERHANG,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf

_END_LENGTH = 100


@leaf
def place_fragments(cluster: Cluster, full: int) -> None:
    """Set each read's span to what it covers, and cut off what it has beyond the draft."""
    bounds, spans = cluster.bounds, cluster.spans
    for row in range(len(bounds)):
        read, origin = read_of(cluster, row), bounds[row, 0]
        spans[row, 0], spans[row, 1] = 0, len(cluster.draft)
        if not is_near(len(read), full):
            start, stop, spans[row, 0], spans[row, 1] = _overlap(read, cluster.draft)
            bounds[row, 0], bounds[row, 1] = origin + start, origin + stop


@leaf
def is_near(length: int, full: int) -> bool:
    """Whether errors alone explain the difference in length."""
    return abs(length - full) < max(SHORTEST_OVERHANG, LENGTH_NOISE * full)


@kernel
def full_length(cluster: Cluster, given: int) -> int:
    """The given length if a read bears it out, else that of most reads, else the longest's."""
    lengths = np.array([stop - start for start, stop in cluster.bounds])
    for length in lengths:
        if given >= 0 and is_near(length, given):
            return given
    order = np.argsort(lengths, kind="mergesort")
    half = len(lengths) / 2
    middle, shorter, near = order[0], 0.0, 0.0
    for row in order:
        if shorter < half:
            middle, shorter = row, shorter + cluster.weights[row]
    for row, weight in enumerate(cluster.weights):
        near += weight * is_near(lengths[row], lengths[middle])
    if near <= half:
        for row in order[::-1]:
            if row == middle:
                break
            start, stop, _, _ = _overlap(read_of(cluster, row), read_of(cluster, middle))
            if not is_near(stop - start, lengths[row]):
                return int(lengths[row])
    return int(lengths[middle])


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
    unit = 1 << 32
    height = len(first)
    width = len(second)
    cells = np.arange(height, height + width + 1)
    best = 0
    best_i = 0
    best_j = 0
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
