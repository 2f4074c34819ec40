"""Redundant hash addressing: each n-gram points to the references that hold it, and votes.

Votes have whole weights, so their sums are exact in whatever order they are added.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import hash_span, intern, look_up, new_table
from stringsom.runtime.jit import inline, kernel

ABSENT = -1
# An n-gram that one reference in this many holds gets a full row of counts, which SIMD adds faster.
_COMMON_SHARE = 12
_FIRST_ROOM = 1024


class Rarities(NamedTuple):
    """What the vote of each n-gram weighs."""

    table: Array  # From the hash of an n-gram to its place in `weights`.
    weights: Array  # int32. The last is for all n-grams that the table lacks.


EVEN = Rarities(np.zeros((1, 2), np.uint64), np.ones(1, np.int32))


class Runs(NamedTuple):
    """A sparse matrix of counts: the n-grams of each string, or the holders of each n-gram."""

    starts: Array
    members: Array
    repeats: Array


class Bags(NamedTuple):
    """The n-grams of some strings, numbered."""

    n: int
    rarities: Rarities
    table: Array  # From the hash of an n-gram to its number.
    hashes: Array  # (n-grams,)
    weights: Array  # (n-grams,)
    totals: Array  # (strings,): what all the n-grams of each weigh
    grams: Runs


class Postings(NamedTuple):
    """For each n-gram of some references, who holds it and how often."""

    holders: Runs
    common_rows: Array  # (n-grams,): the row in `common`, or ABSENT
    common: Array  # (common n-grams, references): repeats


@kernel
def bag_grams(codes: Array, offsets: Array, n: int, rarities: Rarities) -> Bags:
    """Count the n-grams of packed strings, in time linear in their symbols."""
    table, hashes, numbers = _number_grams(codes, offsets, n)
    weights = np.empty(len(hashes), np.int32)
    for gram in range(len(hashes)):
        weights[gram] = rarities.weights[look_up(rarities.table, hashes[gram])]
    count, filled = len(offsets) - 1, 0
    starts, totals = np.zeros(count + 1, np.int64), np.zeros(count, np.int32)
    repeats = np.empty(len(codes), np.int32)
    last_entry = np.full(len(hashes), ABSENT)
    for string in range(count):
        for place in range(offsets[string], offsets[string + 1] - n + 1):
            gram = numbers[place]
            if last_entry[gram] < starts[string]:
                last_entry[gram], numbers[filled], repeats[filled] = filled, gram, 0
                filled += 1
            repeats[last_entry[gram]] += 1
            totals[string] += weights[gram]
        starts[string + 1] = filled
    grams = Runs(starts, numbers[:filled], repeats[:filled])
    return Bags(n, rarities, table, hashes, weights, totals, grams)


@kernel
def _number_grams(codes: Array, offsets: Array, n: int) -> tuple[Array, Array, Array]:
    """A table of the n-grams, their hashes, and the number of the one that starts at each place."""
    hashes, numbers = np.empty(len(codes) + 1, np.uint64), np.empty(len(codes), np.int32)
    table, count = new_table(min(len(codes), _FIRST_ROOM)), 0
    for string in range(len(offsets) - 1):
        start, stop = offsets[string], offsets[string + 1] - n + 1
        if 2 * (count + stop - start) > len(table):
            table = new_table(4 * count + stop - start)
            for gram in range(count):
                intern(table, hashes[gram], gram)
        count = _number_run(codes, start, stop, n, table, hashes, count, numbers)
    return table, hashes[:count].copy(), numbers


@inline
def _number_run(
    codes: Array, start: int, stop: int, n: int, table: Array, hashes: Array, count: int, out: Array
) -> int:
    for place in range(start, stop):
        hashes[count] = hash_span(codes, place, place + n)
        out[place] = intern(table, hashes[count], count)
        count += out[place] == count
    return count


@kernel
def holders_of(bags: Bags) -> Runs:
    """The strings that hold each n-gram, in their order."""
    bounds, grams, counts = bags.grams
    starts = np.zeros(len(bags.hashes) + 2, np.int64)
    for gram in grams:
        starts[gram + 2] += 1
    for gram in range(len(bags.hashes)):
        starts[gram + 2] += starts[gram + 1]
    holders, repeats = np.empty(len(grams), np.int32), np.empty(len(grams), np.int32)
    for string in range(len(bounds) - 1):
        for entry in range(bounds[string], bounds[string + 1]):
            place = starts[grams[entry] + 1]
            holders[place], repeats[place] = string, counts[entry]
            starts[grams[entry] + 1] += 1
    return Runs(starts[:-1], holders, repeats)


@kernel
def build_postings(bags: Bags) -> Postings:
    """Lay out a few thousand references for `vote`."""
    holders = holders_of(bags)
    common_rows = np.full(len(bags.hashes), ABSENT, np.int32)
    rows = 0
    for gram in range(len(common_rows)):
        if (holders.starts[gram + 1] - holders.starts[gram]) * _COMMON_SHARE >= len(bags.totals):
            common_rows[gram] = rows
            rows += 1
    common = np.zeros((rows, len(bags.totals)), np.int32)
    for gram, row in enumerate(common_rows):
        if row != ABSENT:
            for entry in range(holders.starts[gram], holders.starts[gram + 1]):
                common[row, holders.members[entry]] = holders.repeats[entry]
    return Postings(holders, common_rows, common)


@kernel
def vote(
    bags: Bags,
    postings: Postings,
    queries: tuple[Array, Array],
    out: Array,
    first_column: int,
    is_cosine: bool | None,
) -> None:
    """Write the distances from packed queries to the references of `bags` and `postings`."""
    (codes, offsets), totals = queries, bags.totals
    (starts, holders, repeats), common_rows, common = postings
    tally = np.zeros(len(common_rows), np.int32)
    found = np.empty(len(common_rows), np.int32)
    shared = np.zeros(len(totals), np.int32)
    for query in range(len(offsets) - 1):
        count, own = tally_grams(bags, codes, offsets[query], offsets[query + 1], tally, found)
        for gram in found[:count]:
            own_repeats = tally[gram]
            weight = bags.weights[gram]
            tally[gram] = 0
            if common_rows[gram] != ABSENT:
                row = common[common_rows[gram]]
                for reference in range(len(shared)):
                    shared[reference] += weight * min(own_repeats, row[reference])
                continue
            for entry in range(np.uint64(starts[gram]), np.uint64(starts[gram + 1])):
                shared[np.uint32(holders[entry])] += weight * min(own_repeats, repeats[entry])
        distances = out[query, first_column : first_column + len(shared)]
        for reference in range(len(shared)):
            if is_cosine is None:
                distances[reference] = max(own, totals[reference]) - shared[reference]
            else:
                distances[reference] = cosine_distance(shared[reference], own, totals[reference])
            shared[reference] = 0


@kernel
def share_beside(bags: Bags, codes: Array, offsets: Array) -> tuple[Array, Array]:
    """The weight that each packed query shares with the string of `bags` beside it, and its own."""
    shared, totals = np.empty_like(bags.totals), np.empty_like(bags.totals)
    tally = np.zeros_like(bags.weights)
    found = np.empty_like(bags.weights)
    for pair in range(len(shared)):
        start, stop = offsets[pair], offsets[pair + 1]
        count, totals[pair] = tally_grams(bags, codes, start, stop, tally, found)
        shared[pair] = shared_weight(bags, pair, tally)
        for gram in found[:count]:
            tally[gram] = 0
    return shared, totals


@inline
def tally_grams(
    bags: Bags, codes: Array, start: int, stop: int, tally: Array, found: Array
) -> tuple[int, Any]:
    """Count the n-grams of ``codes[start:stop]`` in `tally`, and list in `found` those counted.

    Returns how many are listed, and what all weigh, with those that no string of `bags` holds.
    """
    count = total = 0
    for place in range(start, stop - bags.n + 1):
        state = hash_span(codes, place, place + bags.n)
        gram = look_up(bags.table, state)
        if gram == ABSENT:
            total += bags.rarities.weights[look_up(bags.rarities.table, state)]
            continue
        if not tally[gram]:
            found[count] = gram
            count += 1
        tally[gram] += 1
        total += bags.weights[gram]
    return count, np.int32(total)


@inline
def shared_weight(bags: Bags, string: int, tally: Array) -> int:
    """The weight that a string of `bags` shares with the n-grams counted in `tally`."""
    starts, grams, repeats = bags.grams
    shared = 0
    for entry in range(np.uint64(starts[string]), np.uint64(starts[string + 1])):
        gram = np.uint32(grams[entry])
        shared += bags.weights[gram] * min(tally[gram], repeats[entry])
    return shared


@inline
def cosine_distance(shared: int, first_total: int, second_total: int) -> Any:
    """One less the shared weight over the geometric mean of two totals, neither of them 0."""
    scale = np.sqrt(np.float32(first_total) * np.float32(second_total))
    return np.float32(1) - np.float32(shared) / scale
