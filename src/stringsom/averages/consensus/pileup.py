"""Reads, and their alignments at unit costs to a candidate original."""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.unit.paths import Workspace, new_workspace, trace_path_in
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel


class Cluster(NamedTuple):
    """The reads of one original, or their pieces in a window of it."""

    codes: Array
    bounds: Array  # (reads, 2): where each read starts and stops in `codes`
    weights: Array
    draft: Array  # A first guess at the original.
    spans: Array  # (reads, 2): the part of the draft that each read is a copy of
    before: Array  # The symbols before the draft, if it is a window of a longer one.


class Pileup(NamedTuple):
    """The reads against one candidate at a time."""

    spans: Array  # (reads, 2): the part of the candidate that each read is a copy of
    paths: Array  # (reads, symbols + 2): each read's `trace_path` through its part
    edits: Array  # (reads,)
    work: Workspace


@inline
def read_of(cluster: Cluster, row: int) -> Array:
    """The codes of one read."""
    return cluster.codes[cluster.bounds[row, 0] : cluster.bounds[row, 1]]


@kernel
def new_pileup(count: int, longest_read: int, size: int) -> Pileup:
    """Room for `count` reads, and for a draft and candidates of up to `size` symbols."""
    return Pileup(
        np.empty((count, 2), np.int64),
        np.empty((count, size + 2), np.int32),
        np.empty(count, np.int64),
        new_workspace(max(longest_read, size), size),
    )


@inline_leaf
def pile_up(cluster: Cluster, candidate: Array, pileup: Pileup) -> None:
    """Carry the spans over from the draft to `candidate`, and align each read to its own."""
    spans, paths, edits, work = pileup
    has_places = False
    for row in range(len(cluster.weights)):
        start, stop = cluster.spans[row, 0], cluster.spans[row, 1]
        is_open = start > 0, stop < len(cluster.draft)
        if (is_open[0] or is_open[1]) and not has_places:
            trace_path_in(work, candidate, cluster.draft, paths[0])
            has_places = True
        spans[row, 0] = paths[0, start] if is_open[0] else 0
        spans[row, 1] = paths[0, stop] if is_open[1] else len(candidate)
    for row in range(len(cluster.weights)):
        part = candidate[spans[row, 0] : spans[row, 1]]
        edits[row] = trace_path_in(work, read_of(cluster, row), part, paths[row])
