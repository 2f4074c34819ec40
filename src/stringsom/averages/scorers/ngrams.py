"""The totals of all edits under the feature distance, by hash addressing.

An edit takes up to n n-grams from the candidate and gives it up to n others, and each of those
moves the distances of only the strings that hold it.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.scorers.members import Loss, Members, loss_of
from stringsom.averages.scorers.mutations import DELETE, blank_totals
from stringsom.metrics.hash_addressing import ABSENT, Bags, Rarities, Runs, bag_grams, holders_of
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import hash_span, look_up
from stringsom.runtime.jit import inline, kernel, leaf


class GramCosts(NamedTuple):
    """The feature distance."""

    n: int
    even: Rarities


class GramProblem(NamedTuple):
    """The strings' n-grams, and who holds each."""

    bags: Bags
    holders: Runs
    weights: Array
    loss: Loss
    symbol_count: int


class _Shares(NamedTuple):
    """What the strings have in common with a candidate, as it is edited."""

    tally: Array  # (n-grams,): how often the candidate has each
    shared: Array  # (strings,)
    grams: Array  # Scratch space for the n-grams that an edit adds.


@kernel
def lay_out(costs: GramCosts, members: Members) -> GramProblem:
    """Prepare for `score`."""
    bags = bag_grams(members.codes, members.offsets, costs.n, costs.even)
    return GramProblem(bags, holders_of(bags), members.weights, members.loss, len(members.symbols))


@kernel
def score(problem: GramProblem, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost, and the totals of its edits."""
    length = len(candidate)
    tally = np.zeros(len(problem.bags.hashes), np.int32)
    shares = _Shares(
        tally, np.zeros(len(problem.weights), np.int32), np.empty(length + 1, np.int64)
    )
    totals = blank_totals(candidate, problem.symbol_count)
    edited = np.empty(length + 1, np.int32)
    _count_span(problem, shares, candidate, 0, length, 1)
    for i in range(length + 1):
        for inserts in range(i == length, 2):
            _add_edits(problem, shares, candidate, i, inserts, edited, totals[i])
    return _cost(problem, shares, length), totals


@leaf
def _add_edits(
    problem: GramProblem,
    shares: _Shares,
    candidate: Array,
    i: int,
    inserts: int,
    scratch: Array,
    totals: Array,
) -> None:
    """Score the insertions at i, or else the substitutions and the deletion."""
    n, resume = problem.bags.n, i + 1 - inserts
    first = max(i - n + 1, 0)
    stop = min(resume + n - 1, len(candidate))
    _count_span(problem, shares, candidate, first, stop, -1)
    for gap in range(inserts, 2):  # The number of new symbols.
        piece = scratch[: stop - resume + gap + i - first]
        for place in range(first, i):
            piece[place - first] = candidate[place]
        for place in range(resume, stop):
            piece[place - resume + gap + i - first] = candidate[place]
        length = len(candidate) - (resume - i) + gap
        bare = _cost(problem, shares, length)
        if not gap:
            totals[DELETE] += bare + _trial(problem, shares, piece, length)
        for symbol in range(problem.symbol_count * gap):
            piece[i - first] = symbol
            total = bare + _trial(problem, shares, piece, length)
            totals[inserts * problem.symbol_count + symbol] += total
    _count_span(problem, shares, candidate, first, stop, 1)


@inline
def _loss(problem: GramProblem, string: Any, shared: int, length: int) -> float:
    size = max(problem.bags.totals[string], length - problem.bags.n + 1)
    return float(problem.weights[string] * loss_of(problem.loss, size - shared, size))


@inline
def _cost(problem: GramProblem, shares: _Shares, length: int) -> float:
    cost = 0.0
    for string in range(len(shares.shared)):
        cost += _loss(problem, string, shares.shared[string], length)
    return cost


@inline
def _gram_at(problem: GramProblem, codes: Array, place: int) -> int:
    return int(look_up(problem.bags.table, hash_span(codes, place, place + problem.bags.n)))


@inline
def _count(problem: GramProblem, shares: _Shares, gram: int, step: int, length: int) -> float:
    """Give the candidate an n-gram or take one; return the change in the cost at `length`."""
    starts, holders, repeats = problem.holders
    repeat, change = shares.tally[gram] + (step > 0), 0.0
    shares.tally[gram] += step
    for entry in range(np.uint64(starts[gram]), np.uint64(starts[gram + 1])):
        if repeats[entry] >= repeat:
            string = np.uint32(holders[entry])
            change -= _loss(problem, string, shares.shared[string], length)
            shares.shared[string] += step
            change += _loss(problem, string, shares.shared[string], length)
    return change


@leaf
def _count_span(
    problem: GramProblem, shares: _Shares, codes: Array, start: int, stop: int, step: int
) -> None:
    for place in range(start, stop - problem.bags.n + 1):
        gram = _gram_at(problem, codes, place)
        if gram != ABSENT:
            _count(problem, shares, gram, step, 0)


@inline
def _trial(problem: GramProblem, shares: _Shares, piece: Array, length: int) -> float:
    """What the n-grams of `piece` would change in the cost of a candidate of this length."""
    count, change = 0, 0.0
    for place in range(len(piece) - problem.bags.n + 1):
        gram = _gram_at(problem, piece, place)
        if gram != ABSENT:
            change += _count(problem, shares, gram, 1, length)
            shares.grams[count] = gram
            count += 1
    for gram in shares.grams[:count]:
        _count(problem, shares, gram, -1, 0)
    return change
