"""Exact search under the feature distance, by redundant hash addressing.

Each n-gram is hashed to an address, the bitmap that marks the references which hold it, and the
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
from stringsom.runtime.jit import inline_leaf, kernel, leaf
from stringsom.runtime.lanes import bits, load_n, splat, store
from stringsom.search.budget import ScanTime, open_account, spend
from stringsom.search.filters.bitmaps import BLOCK, WORDS, Bitmaps, BitmapSearch, Shape, mark
from stringsom.search.filters.traversal import (
    Count,
    Traversal,
    descend,
    first_word,
    new_traversal,
    search_all,
    widen,
)
from stringsom.search.found import GAVE_UP, Found
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH

# Saved indexes depend on these, and on the hash.
_ADDRESS_BITS = 9
_ADDRESSES = 2**_ADDRESS_BITS
_MOST_GRAMS = 128  # More would crowd the addresses. A scan finds such strings.

_WIDEST_RADIUS = 16
# Nanoseconds: for a block's vote, each miss that it allows, and a pair of n-grams that is compared.
_A_VOTE, _A_MISS, _A_PAIR = 4.0, 0.8, 1.5
_STEPS_A_MATCH = 4  # Where n-grams begin alike, the processor often guesses wrong.


class _CountFilter(NamedTuple):
    """The references, and the memory that a search among them writes to."""

    references: tuple[Array, Array]
    traversal: Traversal
    n: int
    addresses: Array  # Of the query's n-grams.
    is_taken: Array  # (_ADDRESSES,), all False between uses
    lacking: Array  # (radius + 1, WORDS): the strings that lack at most 0, 1, ... votes


class _Pass(NamedTuple):
    """The vote among the references of one length."""

    side: int
    length: int
    votes: int
    allowed_misses: int


class FeatureSearch(BitmapSearch[FeatureDistance]):
    """The search under the feature distance."""

    def __init__(
        self, references: Packed, metric: FeatureDistance, saved: State | None = None
    ) -> None:
        super().__init__(references, metric)
        self.n = min(int(metric.n), MAX_STRING_LENGTH + 1)
        ranks = np.arange(len(references.alphabet), dtype=np.int32)
        self._index(Shape(1, 1, _ADDRESSES), ranks, saved)

    def _mark(self) -> None:
        _mark_grams(self.references.codes, self.references.offsets, self.n, self.bitmaps)

    def scan_time(self, max_distance: float) -> ScanTime:
        count = len(self.references)
        return ScanTime(20_000 + 5.0 * count, 0.22 * count, 0.015 * count)

    def within(
        self, radii: Array, k: int, queries: Packed, time: ScanTime, spare: int = 0
    ) -> Found:
        packed = queries.codes, queries.offsets
        return Found(*_search(self._arrays, self.n, packed, radii, (k, k + spare), tuple(time)))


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
def _mark_grams(codes: Array, offsets: Array, n: int, bitmaps: Bitmaps) -> None:
    addresses = np.empty(_MOST_GRAMS, np.int64)
    is_taken = np.zeros(_ADDRESSES, np.bool_)
    words = bitmaps.words[0]
    for place, index in enumerate(bitmaps.order[0]):
        count = _gram_count(offsets[index + 1] - offsets[index], n)
        if count <= _MOST_GRAMS:
            _address(codes[offsets[index] : offsets[index + 1]], n, addresses, is_taken)
            for gram in range(count):
                mark(words, place // BLOCK, addresses[gram], place % BLOCK)


@kernel
def _search(
    arrays: tuple[Array, ...],
    n: int,
    queries: tuple[Array, Array],
    radii: Array,
    k: Count,
    time: tuple[float, ...],
) -> tuple[Array, Array, Array]:
    addresses = np.empty(_MOST_GRAMS, np.int64)
    is_taken = np.zeros(_ADDRESSES, np.bool_)
    lacking = np.empty((_WIDEST_RADIUS + 1, WORDS), np.uint64)
    traversal = new_traversal(arrays, open_account(time, queries[1]))
    counter = _CountFilter((arrays[5], arrays[6]), traversal, n, addresses, is_taken, lacking)
    return search_all(_nearest, counter, time, queries, radii, k)


@leaf
def _nearest(counter: _CountFilter, query: Array, k: Count, radius: int, keys: Array) -> int:
    widest = min(_WIDEST_RADIUS, _MOST_GRAMS - _gram_count(len(query), counter.n))
    if widest >= 0 and spend(counter.traversal.account, len(query) * _A_VOTE):
        _address(query, counter.n, counter.addresses, counter.is_taken)
    return widen(_collect, _measure, counter, query, (k, radius, widest), keys)


@inline_leaf
def _collect(counter: _CountFilter, query: Array, radius: int, candidates: Array) -> int:
    votes, count = _gram_count(len(query), counter.n), 0
    longest = min(votes + radius + counter.n - 1, len(counter.traversal.bitmaps.first_place) - 2)
    for length in range(len(query) - radius if votes > radius else 0, longest + 1):
        surplus = max(_gram_count(length, counter.n) - votes, 0)
        found = descend(
            _vote, counter, _Pass(0, length, votes, radius - surplus), candidates[count:]
        )
        if found == GAVE_UP:
            return GAVE_UP
        count += found
    return count


@inline_leaf
def _vote(counter: _CountFilter, plan: _Pass, level: int, blocks: Array) -> int:
    bitmaps, _, survivors, accepted, account = counter.traversal
    lacking = counter.lacking
    kept = 0
    spend(account, len(blocks) * plan.votes * (_A_VOTE + _A_MISS * plan.allowed_misses))
    nothing = splat(0, load_n(lacking, 0, WORDS))
    for member, block in enumerate(blocks):
        row = first_word(bitmaps, plan.side, level, block)
        for missed in range(plan.allowed_misses + 1):
            store(lacking, missed * WORDS, ~nothing)
        for gram in range(plan.votes):
            holders = load_n(bitmaps.words, row + counter.addresses[gram] * WORDS, WORDS)
            one_fewer = nothing
            for missed in range(plan.allowed_misses + 1):
                before = load_n(lacking, missed * WORDS, WORDS)
                store(lacking, missed * WORDS, before & holders | one_fewer)
                one_fewer = before
        passed = load_n(lacking, plan.allowed_misses * WORDS, WORDS)
        store(accepted, member * WORDS, passed)
        survivors[kept] = member
        kept += bits(passed != 0) != 0
    return kept


@inline_leaf
def _measure(counter: _CountFilter, query: Array, reference: Array, _: int) -> int:
    """Pair each n-gram of the query with an equal one of the reference that is still free."""
    n, is_taken, shared = counter.n, counter.is_taken, 0
    steps = 0
    own = _gram_count(len(query), n)
    others = min(_gram_count(len(reference), n), _MOST_GRAMS)
    for first in range(own):
        for second in range(others):
            matched = 0
            while matched < n and query[first + matched] == reference[second + matched]:
                matched += 1
            steps += 1 + _STEPS_A_MATCH * (matched > 0)
            if matched == n and not is_taken[second]:
                is_taken[second], shared = True, shared + 1
                break
    is_taken[:others] = False
    spend(counter.traversal.account, steps * _A_PAIR)
    return max(own, others) - shared
