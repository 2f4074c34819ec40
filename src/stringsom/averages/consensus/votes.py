"""What the reads say of each symbol of a draft, by their alignments at unit costs."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, new_pileup, pile_up, read_of
from stringsom.averages.consensus.settings import OUTLIER_LEAD
from stringsom.hmm.channel import DELETE, INSERT, PAIR
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf

# The first three columns of votes are for the kinds of edit. The next are for any edit there, for
# any there or next to it, and for all the reads. The last two are the leads of the leading symbols.
DISSENT, NEARBY, DEPTH, _LEADS = 3, 4, 5, 6


class Poll(NamedTuple):
    """A cluster's reads against its draft of n symbols."""

    cluster: Cluster
    paths: Array  # (reads, n + 2): each read's `trace_path` through its span
    edits: Array  # (reads,)
    belongs: Array  # (reads,): false for outliers, which have no vote
    votes: Array  # (n + 1, 8): weights of reads, in the columns above
    symbols: Array  # (n + 1, 2): the leading symbol to replace each by, and to insert before it


@kernel
def poll(cluster: Cluster, draft: Array, chance: float) -> Poll:
    """Align the reads to a new draft. Unrelated ones would have `chance` edits a symbol or more."""
    codes, bounds, weights, old_draft, _, before = cluster
    size, count = len(draft), len(weights)
    pileup = new_pileup(count, _longest(bounds), max(size, len(old_draft)))
    pile_up(cluster, draft, pileup)
    renewed = Cluster(codes, bounds, weights, draft, pileup.spans, before)
    tables = np.empty(count, np.bool_), np.zeros((size + 1, 8)), np.zeros((size + 1, 2), np.int32)
    polled = Poll(renewed, pileup.paths, pileup.edits, *tables)
    _mark_outliers(polled, chance, np.empty(count))
    _count_votes(polled)
    return polled


@leaf
def _longest(bounds: Array) -> int:
    longest = 0
    for row in range(len(bounds)):
        longest = max(longest, bounds[row, 1] - bounds[row, 0])
    return longest


@inline
def _part(cluster: Cluster, row: int) -> Array:
    return cluster.draft[cluster.spans[row, 0] : cluster.spans[row, 1]]


@leaf
def _mark_outliers(polled: Poll, chance: float, rates: Array) -> None:
    """An outlier is no nearer than by chance, and far further than most reads."""
    cluster, half = polled.cluster, 0.0
    for row, edits in enumerate(polled.edits):
        rates[row] = edits / max(len(read_of(cluster, row)), len(_part(cluster, row)), 1)
        half += cluster.weights[row] / 2
    for row, rate in enumerate(rates):
        is_far = rate > chance and _weight_below(rate / OUTLIER_LEAD, rates, cluster) >= half
        polled.belongs[row] = not is_far


@leaf
def _weight_below(rate: float, rates: Array, cluster: Cluster) -> float:
    weight = 0.0
    for row in range(len(rates)):
        weight += cluster.weights[row] * (rates[row] < rate)
    return weight


@inline_leaf
def _count_votes(polled: Poll) -> None:
    cluster, votes = polled.cluster, polled.votes
    for row, weight in enumerate(cluster.weights):
        if polled.belongs[row]:
            _vote(polled, row)
            votes[cluster.spans[row, 0], DEPTH] += weight
            if cluster.spans[row, 1] < len(cluster.draft):
                votes[cluster.spans[row, 1], DEPTH] -= weight
    for i in range(1, len(votes)):
        votes[i, DEPTH] += votes[i - 1, DEPTH]


@inline_leaf
def _vote(polled: Poll, row: int) -> None:
    cluster = polled.cluster
    votes = polled.votes
    path = polled.paths[row]
    read = read_of(cluster, row)
    part = _part(cluster, row)
    weight = cluster.weights[row]
    start, unmarked = cluster.spans[row, 0], 0
    for i in range(len(part) + (cluster.spans[row, 1] == len(cluster.draft))):
        first, stop = path[np.uint64(i)], path[np.uint64(i + 1)]
        inserted = stop - first - (i < len(part))
        is_replaced = inserted >= 0 and i < len(part) and read[np.uint64(stop - 1)] != part[i]
        if not inserted and not is_replaced:
            continue
        here = start + i
        if is_replaced:
            _back(polled, here, PAIR, read[stop - 1], weight)
        if inserted > 0:
            _back(polled, here, INSERT, read[first], weight)
        votes[here, DELETE] += weight * (inserted < 0)
        votes[here, DISSENT] += weight
        for near in range(max(here - 1, unmarked), min(here + 2, len(votes))):
            votes[near, NEARBY] += weight
        unmarked = here + 2


@inline_leaf
def _back(polled: Poll, i: int, kind: int, symbol: int, weight: float) -> None:
    """Boyer and Moore's vote, which ends on the symbol that has a majority if one has."""
    polled.votes[i, kind] += weight
    lead = polled.votes[i, _LEADS + kind] + (
        weight if polled.symbols[i, kind] == symbol else -weight
    )
    if lead < 0:
        polled.symbols[i, kind] = symbol
    polled.votes[i, _LEADS + kind] = abs(lead)


@kernel
def elected(polled: Poll) -> tuple[Array, int]:
    """The draft with the edits that have more votes than it has, and the number of those."""
    codes = np.empty(2 * len(polled.votes), np.int32)
    size, changes = _elect(polled, codes)
    return codes[:size], changes


@leaf
def _elect(polled: Poll, codes: Array) -> tuple[int, int]:
    draft, votes, size, changes = polled.cluster.draft, polled.votes, 0, 0
    for i in range(len(votes)):
        if 2 * votes[i, INSERT] > votes[i, DEPTH]:
            codes[size] = polled.symbols[i, INSERT]
            size, changes = size + 1, changes + 1
        if i == len(draft):
            break
        keeping = votes[i, DEPTH] - votes[i, PAIR] - votes[i, DELETE]
        replacing = (votes[i, PAIR] + votes[i, _LEADS + PAIR]) / 2
        codes[size] = polled.symbols[i, PAIR] if replacing > keeping else draft[i]
        is_deleted = 2 * votes[i, DELETE] > votes[i, DEPTH]
        size, changes = size + (not is_deleted), changes + (is_deleted or replacing > keeping)
    return size, changes
