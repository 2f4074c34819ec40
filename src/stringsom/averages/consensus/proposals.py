"""The symbols that are worth trying at each place of a candidate: those that reads have there."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, Pileup, read_of
from stringsom.averages.consensus.settings import LEAST_SUPPORT, PROPOSALS
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf

_DEPTH = PROPOSALS


class Proposals(NamedTuple):
    """Row i is for the candidate's symbol i, and for the gap before it."""

    symbols: Array  # (n + 1, PROPOSALS)
    support: Array  # (n + 1, PROPOSALS + 1): the weight behind each, and that of all the reads
    counts: Array  # (n + 1,): how many of the symbols are in use


@inline
def new_proposals(size: int) -> Proposals:
    """Room for a candidate of `size` symbols."""
    symbols, support = np.empty((size + 1, PROPOSALS), np.int32), np.empty((size + 1, _DEPTH + 1))
    return Proposals(symbols, support, np.empty(size + 1, np.int64))


@inline_leaf
def propose(cluster: Cluster, candidate: Array, pileup: Pileup, proposals: Proposals) -> None:
    """Propose each symbol that the alignments do not match, if enough of the reads have it."""
    symbols, support, counts = proposals
    for i in range(len(candidate) + 1):
        counts[i] = support[i, _DEPTH] = 0
    for row, weight in enumerate(cluster.weights):
        read, path = read_of(cluster, row), pileup.paths[row]
        start, stop = pileup.spans[row, 0], pileup.spans[row, 1]
        for i in range(start, stop + 1):
            support[i, _DEPTH] += weight
            first, last = path[i - start], path[i - start + 1]
            is_matched = i < stop and last > first and read[last - 1] == candidate[i]
            for j in range(first, last - is_matched):
                _count(proposals, i, read[j], weight)
    # An empty candidate keeps them all, as it has no symbol of its own to grow by.
    for i in range(len(candidate) + (len(candidate) > 0)):
        kept = 0
        for place in range(counts[i]):
            symbols[i, kept] = symbols[i, place]
            kept += support[i, place] >= LEAST_SUPPORT * support[i, _DEPTH]
        counts[i] = kept


@inline_leaf
def _count(proposals: Proposals, i: int, symbol: int, weight: float) -> None:
    """If there is no room for `symbol`, it takes over the weakest and its votes.

    That is the space-saving count, which never loses a symbol with a good share of the votes.
    """
    symbols, support, counts = proposals
    weakest = 0
    for place in range(counts[i]):
        if symbols[i, place] == symbol:
            support[i, place] += weight
            return
        if support[i, place] < support[i, weakest]:
            weakest = place
    if counts[i] < PROPOSALS:
        weakest, support[i, counts[i]] = counts[i], 0
        counts[i] += 1
    symbols[i, weakest] = symbol
    support[i, weakest] += weight
