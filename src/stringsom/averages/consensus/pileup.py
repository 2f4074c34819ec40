"""Unit-cost alignments of reads to a candidate. They place the bands and propose new symbols."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.settings import LEAST_SUPPORT, PROPOSALS
from stringsom.metrics.unit.paths import trace_path
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf


class Cluster(NamedTuple):
    """The reads of one original. Their weights fall, and have a mean of 1."""

    codes: Array
    bounds: Array  # (reads, 2): where each read starts and stops in `codes`
    weights: Array
    draft: Array  # A first guess at the original.
    spans: Array  # (reads, 2): the part of the draft that each read is a copy of


class Pileup(NamedTuple):
    """The reads against a candidate of n symbols."""

    spans: Array  # (reads, 2): the part of the candidate that each read is a copy of
    paths: Array  # (reads, n + 2): each read's `trace_path` through its part
    edits: Array  # (reads,)
    proposals: Array  # (n + 1, PROPOSALS): what reads have for symbol i or before it; -1 if unused


@inline
def read_of(cluster: Cluster, row: int) -> Array:
    """The codes of one read."""
    return cluster.codes[cluster.bounds[row, 0] : cluster.bounds[row, 1]]


@kernel
def pile_up(cluster: Cluster, candidate: Array) -> Pileup:
    """Align each read to `candidate`."""
    size, count, spans = len(candidate), len(cluster.weights), _spans_in(cluster, candidate)
    paths, edits = np.empty((count, size + 2), np.int32), np.empty(count, np.int64)
    proposals = np.full((size + 1, PROPOSALS), -1, np.int32)
    support, depth = np.zeros((size + 1, PROPOSALS)), np.zeros(size + 1)
    for row, weight in enumerate(cluster.weights):
        read, (start, stop) = read_of(cluster, row), spans[row]
        edits[row] = trace_path(read, candidate[start:stop], paths[row])
        _vote(read, candidate[start:stop], paths[row], (weight, proposals[start:], support[start:]))
        for position in range(start, stop + 1):
            depth[np.uint64(position)] += weight
    for position in range(size + 1):
        for place in range(PROPOSALS):
            # An empty candidate keeps them all, as it has no symbol of its own to grow by.
            if size and support[position, place] < LEAST_SUPPORT * depth[position]:
                proposals[position, place] = -1
    return Pileup(spans, paths, edits, proposals)


@kernel
def _spans_in(cluster: Cluster, candidate: Array) -> Array:
    """Carry the spans over from the draft."""
    spans, places = np.empty_like(cluster.spans), np.empty(0, np.int32)
    for row, (start, stop) in enumerate(cluster.spans):
        is_open = start > 0, stop < len(cluster.draft)
        if (is_open[0] or is_open[1]) and not len(places):
            places = np.empty(len(cluster.draft) + 2, np.int32)
            trace_path(candidate, cluster.draft, places)
        spans[row, 0] = places[start] if is_open[0] else 0
        spans[row, 1] = places[stop] if is_open[1] else len(candidate)
    return spans


@leaf
def _vote(read: Array, candidate: Array, path: Array, ballot: tuple[float, Array, Array]) -> None:
    """Propose each symbol of the read that the alignment does not match."""
    for i in range(len(candidate), -1, -1):
        j = path[i + 1]
        if i < len(candidate) and j > path[i] and read[j - 1] == candidate[i]:
            j -= 1
        while j > path[i]:
            j -= 1
            _propose(read[j], i, ballot)


@leaf
def _propose(symbol: int, position: int, ballot: tuple[float, Array, Array]) -> None:
    """Vote for `symbol`. If there is no room, it takes over the weakest and its votes.

    That is the space-saving count, which never loses a symbol with a good share of the votes.
    """
    weight, proposals, support = ballot
    chosen = 0
    for place in range(PROPOSALS):
        if proposals[position, place] == symbol:
            chosen = place
            break
        if support[position, place] < support[position, chosen]:
            chosen = place
    proposals[position, chosen] = symbol
    support[position, chosen] += weight
