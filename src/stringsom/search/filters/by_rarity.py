"""Exact search under `TfIdf`, in which a query's n-grams vote from the rarest down.

A reference without a vote yet can share only the n-grams that are left. Once those weigh too little
to matter, the voting stops: the long lists of the common n-grams stay unread (MaxScore).
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.hash_addressing import (
    Bags,
    Runs,
    cosine_distance,
    holders_of,
    shared_weight,
    tally_grams,
)
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import GAVE_UP, Found
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

_FEWEST_REFERENCES = 4096  # With fewer, a scan is as quick.
_REFERENCES_A_VOTE = 6  # A scan passes so many references while the filter counts one vote.
_FIRST_VOTES = 256  # The leaders after so many votes set the distance to beat.
_OVERSHOOT = 0.6  # Voting on past the bound is cheaper than measuring those who would pass it.
_ROUNDING = 1e-6


class _Ballot(NamedTuple):
    """The references, and the memory that a search among them writes to."""

    bags: Bags
    holders: Runs
    tally: Array  # (n-grams,): the query's repeats, all 0 between queries
    votes: Array  # (references,): the weight shared so far, all 0 between queries
    voted: Array  # The references that have votes.


class RaritySearch(Search[TfIdf]):
    """The search under `TfIdf`. Its lists are built anew when an index is opened."""

    has_filter = True
    symbols_a_chunk = 30_000

    def __init__(self, references: Packed, metric: TfIdf, saved: State | None = None) -> None:
        super().__init__(references, metric)
        self.bags = metric.bags(references)
        self.holders = holders_of(self.bags)

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        if len(self.references) < _FEWEST_REFERENCES:
            return self.nothing(len(queries))
        limit = float(np.float32(wanted.max_distance))
        return Found(*_search(self.bags, self.holders, *self.metric.keys(queries), wanted.k, limit))


@kernel
def _search(
    bags: Bags, holders: Runs, codes: Array, offsets: Array, k: int, limit: float
) -> tuple[Array, Array, Array]:
    size = len(bags.totals)
    grams = np.empty(len(codes), np.int32)
    tally, votes = np.zeros(len(bags.hashes), np.int32), np.zeros(size, np.int32)
    ballot = _Ballot(bags, holders, tally, votes, np.empty(size + 1, np.int32))
    counts = np.empty(len(offsets) - 1, np.int64)
    keys = np.empty(1024, np.int64)
    filled = 0
    for query in range(len(counts)):
        held, own = tally_grams(bags, codes, offsets[query], offsets[query + 1], tally, grams)
        rarest_first = grams[:held][np.argsort(-bags.weights[grams[:held]])]
        is_complete, nearest = _nearest(ballot, rarest_first, own, k, limit)
        tally[rarest_first] = 0
        counts[query] = len(nearest) if is_complete else GAVE_UP
        if is_complete:
            if filled + len(nearest) > len(keys):
                keys = np.concatenate((keys, keys, nearest))
            keys[filled : filled + len(nearest)] = nearest
            filled += len(nearest)
    keys = keys[:filled]
    return counts, keys & 0xFFFFFFFF, (keys >> 32).astype(np.int32).view(np.float32)


@kernel
def _nearest(ballot: _Ballot, grams: Array, own: int, k: int, limit: float) -> tuple[bool, Array]:
    """Whether the search was finished, and its sorted keys: a distance's bits, then an index."""
    bags, _, tally, votes, voted = ballot
    left = (bags.weights[grams] * tally[grams]).sum()
    cast, count, left = _cast(ballot, grams, 0, left, 0.0, _FIRST_VOTES)
    if count >= k:
        lead = votes[voted[:count]] / np.sqrt(bags.totals[voted[:count]])
        leaders = voted[:count][lead >= np.partition(lead, count - k)[count - k]]
        limit = min(limit, np.sort(_measure(ballot, leaders, own))[k - 1])
    least = max(1.0 - limit - _ROUNDING, 0.0)  # The cosine to reach.
    budget = len(votes) // _REFERENCES_A_VOTE
    _, count, left = _cast(ballot, grams[cast:], count, left, _OVERSHOOT * least**2 * own, budget)
    is_complete = left < least**2 * own
    passed = voted[: _sift(ballot, count, left, least**2 * own if is_complete else np.inf)]
    distances = _measure(ballot, passed, own)
    keys = distances.view(np.int32).astype(np.int64) << 32 | passed
    return is_complete, np.sort(keys[distances <= limit])[:k]


@leaf
def _cast(
    ballot: _Ballot, grams: Array, count: int, left: int, enough: float, budget: int
) -> tuple[int, int, int]:
    """Let n-grams vote until those left weigh less than `enough`, or the budget runs out.

    Returns how many have voted, for how many references in all, and the weight that is left.
    """
    bags, (starts, holders, repeats), tally, votes, voted = ballot
    for cast, gram in enumerate(grams):
        budget -= starts[gram + 1] - starts[gram]
        if left < enough or budget < 0:
            return cast, count, left
        weight, own_repeats = bags.weights[gram], tally[gram]
        for entry in range(np.uint64(starts[gram]), np.uint64(starts[gram + 1])):
            holder = voted[np.uint64(count)] = np.uint32(holders[entry])
            count += votes[holder] == 0
            votes[holder] += weight * min(own_repeats, repeats[entry])
        left -= weight * own_repeats
    return len(grams), count, left


@leaf
def _sift(ballot: _Ballot, count: int, left: int, needed: float) -> int:
    """Clear the votes, and move to the front those references that `left` more could carry."""
    totals, votes, voted, kept = ballot.bags.totals, ballot.votes, ballot.voted, 0
    for reference in voted[:count]:
        most = float(min(votes[reference] + left, totals[reference]))
        votes[reference], voted[kept] = 0, reference
        kept += most * most >= needed * totals[reference]
    return kept


@inline
def _measure(ballot: _Ballot, references: Array, own: int) -> Array:
    bags = ballot.bags
    distances = np.empty(len(references), np.float32)
    for place, reference in enumerate(references):
        shared = shared_weight(bags, reference, ballot.tally)
        distances[place] = cosine_distance(shared, own, bags.totals[reference])
    return distances
