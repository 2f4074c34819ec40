"""Unit-cost alignments of reads to a candidate. They place the bands and propose new symbols."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.settings import CONTENDERS, LEAST_SUPPORT, PROPOSALS
from stringsom.metrics.diagonals import near_distance, trace_path
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf


class Cluster(NamedTuple):
    """Read `r` is ``codes[offsets[r]:offsets[r + 1]]``. The weights fall, and have a mean of 1."""

    codes: Array
    offsets: Array
    weights: Array


@inline
def read_of(cluster: Cluster, row: int) -> Array:
    """The codes of one read."""
    return cluster.codes[cluster.offsets[row] : cluster.offsets[row + 1]]


@kernel
def central_read(cluster: Cluster) -> int:
    """The set median of the first few reads: a start that is unlikely to be an outlier."""
    costs = np.zeros(min(len(cluster.weights), CONTENDERS))
    for first in range(len(costs)):
        for second in range(first):
            edits, _ = near_distance(read_of(cluster, first), read_of(cluster, second))
            costs[first] += edits * cluster.weights[second]
            costs[second] += edits * cluster.weights[first]
    return int(costs.argmin())


@kernel
def pile_up(cluster: Cluster, candidate: Array) -> tuple[Array, Array]:
    """Align each read to a candidate of n symbols.

    Returns paths (reads, n + 2), how much of a read the first i symbols of the candidate account
    for, and proposals (n + 1, PROPOSALS), the symbols that reads have in the place of symbol i or
    before it, with -1 in the unused places.
    """
    size = len(candidate)
    paths = np.empty((len(cluster.weights), size + 2), np.int32)
    proposals, support = np.empty((size + 1, PROPOSALS), np.int32), np.zeros((size + 1, PROPOSALS))
    proposals.fill(-1)
    for row, weight in enumerate(cluster.weights):
        read = read_of(cluster, row)
        trace_path(read, candidate, paths[row])
        _vote(read, candidate, paths[row], (weight, proposals, support))
    for position in range(size + 1):
        for place in range(PROPOSALS):
            # An empty candidate keeps them all, as it has no symbol of its own to grow by.
            if size and support[position, place] < LEAST_SUPPORT * len(cluster.weights):
                proposals[position, place] = -1
    return paths, proposals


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
