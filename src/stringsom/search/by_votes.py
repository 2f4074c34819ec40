"""Exact search under the feature distance, by redundant hash addressing.

Each n-gram is hashed to an address, the plane that marks the references which hold it, and the
query's n-grams vote. Within a radius, a reference of a given length can do without only so many
votes. That may be all of them, as an entry without a vote can still be the nearest.

An n-gram whose address its string has taken already goes to the next free one. Which addresses a
string takes does not depend on the order of its n-grams, and more n-grams only add to them. So
repeats are counted, and a clash can add a vote but never lose one.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.feature import FeatureDistance
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.lanes import bits, load_n, splat, store
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.planes import (
    BLOCK,
    WORDS,
    Planes,
    Shape,
    blank_planes,
    mark,
    planes_from_state,
    planes_state,
    summarize,
)
from stringsom.search.sieve import Sieve, descend, first_word, new_sieve, search_all, widen
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH

# Saved indexes depend on these, and on the hash.
_ADDRESS_BITS = 9
_ADDRESSES = 2**_ADDRESS_BITS
_MOST_GRAMS = 128  # More would crowd the addresses. A scan finds such strings.

_WIDEST_RADIUS = 16


class _Ballot(NamedTuple):
    """The references, and the memory that a search among them writes to."""

    references: tuple[Array, Array]
    sieve: Sieve
    n: int
    addresses: Array  # Of the query's n-grams.
    is_taken: Array  # (_ADDRESSES,), all False between uses
    lacking: Array  # (radius + 1, WORDS): the strings that lack at most 0, 1, ... votes


class _Round(NamedTuple):
    """The vote among the references of one length."""

    side: int
    length: int
    votes: int
    spare_votes: int


class FeatureSearch(Search[FeatureDistance]):
    """The search under the feature distance."""

    has_filter = True

    def __init__(
        self, references: Packed, metric: FeatureDistance, saved: State | None = None
    ) -> None:
        super().__init__(references, metric)
        self.n, shape = min(int(metric.n), MAX_STRING_LENGTH + 1), Shape(1, 1, _ADDRESSES)
        if saved is None:
            ranks = np.arange(len(references.alphabet), dtype=np.int32)
            self.planes = blank_planes(references, shape, ranks)
            _mark_grams(references.codes, references.offsets, self.n, self.planes)
            summarize(self.planes)
        else:
            self.planes = planes_from_state(saved, references, shape)
        self._arrays = (*self.planes, references.codes, references.offsets)

    def state(self) -> State:
        return planes_state(self.planes)

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        radii = wanted.radii(len(queries))
        return Found(
            *_search(self._arrays, self.n, queries.codes, queries.offsets, radii, wanted.k)
        )


@leaf
def _gram_count(length: int, n: int) -> int:
    return max(length - n + 1, 0)


@leaf
def _address(string: Array, n: int, addresses: Array, is_taken: Array) -> None:
    """Write a different address for each n-gram of `string`."""
    count = _gram_count(len(string), n)
    for place in range(count):
        state = np.uint64(0)
        for symbol in string[place : place + n]:
            state = (state ^ state >> np.uint64(29)) + np.uint64(symbol + 1)
            state *= np.uint64(0x9E3779B97F4A7C15)
        address = np.int64(state >> np.uint64(64 - _ADDRESS_BITS))
        while is_taken[address]:
            address = (address + 1) % _ADDRESSES
        addresses[place], is_taken[address] = address, True
    for address in addresses[:count]:
        is_taken[address] = False


@kernel
def _mark_grams(codes: Array, offsets: Array, n: int, planes: Planes) -> None:
    addresses, is_taken = np.empty(_MOST_GRAMS, np.int64), np.zeros(_ADDRESSES, np.bool_)
    words = planes.words[0]
    for place, index in enumerate(planes.order[0]):
        count = _gram_count(offsets[index + 1] - offsets[index], n)
        if count <= _MOST_GRAMS:
            _address(codes[offsets[index] : offsets[index + 1]], n, addresses, is_taken)
            for gram in range(count):
                mark(words, place // BLOCK, addresses[gram], place % BLOCK)


@kernel
def _search(
    arrays: tuple[Array, ...], n: int, codes: Array, bounds: Array, radii: Array, k: int
) -> tuple[Array, Array, Array]:
    addresses, is_taken = np.empty(_MOST_GRAMS, np.int64), np.zeros(_ADDRESSES, np.bool_)
    lacking = np.empty((_WIDEST_RADIUS + 1, WORDS), np.uint64)
    ballot = _Ballot((arrays[5], arrays[6]), new_sieve(arrays), n, addresses, is_taken, lacking)
    return search_all(_nearest, ballot, len(arrays[6]), (codes, bounds), radii, k)


@leaf
def _nearest(ballot: _Ballot, query: Array, k: int, radius: int, keys: Array) -> int:
    widest = min(_WIDEST_RADIUS, _MOST_GRAMS - _gram_count(len(query), ballot.n))
    if widest >= 0:
        _address(query, ballot.n, ballot.addresses, ballot.is_taken)
    return widen(_collect, _measure, ballot, query, (k, radius, widest), keys)


@leaf
def _collect(ballot: _Ballot, query: Array, radius: int, candidates: Array) -> int:
    votes, count = _gram_count(len(query), ballot.n), 0
    longest = min(votes + radius + ballot.n - 1, len(ballot.sieve.planes.first_place) - 2)
    for length in range(len(query) - radius if votes > radius else 0, longest + 1):
        surplus = max(_gram_count(length, ballot.n) - votes, 0)
        found = descend(
            _vote, ballot, _Round(0, length, votes, radius - surplus), candidates[count:]
        )
        if found == GAVE_UP:
            return GAVE_UP
        count += found
    return count


@leaf
def _vote(ballot: _Ballot, plan: _Round, level: int, blocks: Array) -> int:
    (planes, _, survivors, accepted), lacking, kept = ballot.sieve, ballot.lacking, 0
    nothing = splat(0, load_n(lacking, 0, WORDS))
    for member, block in enumerate(blocks):
        row = first_word(planes, plan.side, level, block)
        for missed in range(plan.spare_votes + 1):
            store(lacking, missed * WORDS, ~nothing)
        for gram in range(plan.votes):
            holders = load_n(planes.words, row + ballot.addresses[gram] * WORDS, WORDS)
            one_fewer = nothing
            for missed in range(plan.spare_votes + 1):
                before = load_n(lacking, missed * WORDS, WORDS)
                store(lacking, missed * WORDS, before & holders | one_fewer)
                one_fewer = before
        elected = load_n(lacking, plan.spare_votes * WORDS, WORDS)
        store(accepted, member * WORDS, elected)
        survivors[kept] = member
        kept += bits(elected != 0) != 0
    return kept


@leaf
def _measure(ballot: _Ballot, query: Array, reference: Array, _: int) -> int:
    """Pair each n-gram of the query with an equal one of the reference that is still free."""
    n, is_taken, shared = ballot.n, ballot.is_taken, 0
    own, others = _gram_count(len(query), n), min(_gram_count(len(reference), n), _MOST_GRAMS)
    for first in range(own):
        for second in range(others):
            matched = 0
            while matched < n and query[first + matched] == reference[second + matched]:
                matched += 1
            if matched == n and not is_taken[second]:
                is_taken[second], shared = True, shared + 1
                break
    is_taken[:others] = False
    return max(own, others) - shared
