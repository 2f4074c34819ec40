"""The totals of all edits under the Hamming distance, from running counts of matches."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.scorers.members import Members, loss_of
from stringsom.averages.scorers.mutations import DELETE, add_to_all_symbols, blank_totals
from stringsom.metrics.hamming import count_matches
from stringsom.runtime.arrays import Array
from stringsom.runtime.generics import jitable
from stringsom.runtime.jit import inline, kernel, leaf


class PositionCosts(NamedTuple):
    """The Hamming distance."""


@jitable
def lay_out(_: PositionCosts, members: Members) -> Members:
    """The strings need no other layout."""
    return members


@kernel
def score(members: Members, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost, and the totals of its edits."""
    cost = 0.0
    totals = blank_totals(candidate, len(members.symbols))
    usual = np.zeros((len(candidate) + 1, 2))
    for index, weight in enumerate(members.weights):
        string = members.codes[members.offsets[index] : members.offsets[index + 1]]
        matches = count_matches(string, candidate)
        cost += weight * _loss(members, string, matches, len(candidate))
        _add_substitutions(members, string, weight, candidate, matches, totals, usual)
        _add_shifts(members, string, weight, candidate, matches, totals, usual)
    add_to_all_symbols(totals, usual)
    return cost, totals


@inline
def _has(string: Array, j: int, symbol: int) -> bool:
    return bool(0 <= j < len(string) and string[np.uint64(j)] == symbol)


@inline
def _loss(members: Members, string: Array, matches: int, length: int) -> float:
    size = max(len(string), length)
    return loss_of(members.loss, size - matches, size)


@leaf
def _add_substitutions(
    members: Members,
    string: Array,
    weight: float,
    candidate: Array,
    matches: int,
    totals: Array,
    usual: Array,
) -> None:
    own = weight * _loss(members, string, matches, len(candidate))
    lost = weight * _loss(members, string, matches - 1, len(candidate))
    gain = own - weight * _loss(members, string, matches + 1, len(candidate))
    for i, symbol in enumerate(candidate):
        usual[i, 0] += lost if _has(string, i, symbol) else own
        if i < len(string):  # The total for the candidate's own symbol stays inf.
            totals[i, np.uint32(string[i])] -= gain


@leaf
def _add_shifts(
    members: Members,
    string: Array,
    weight: float,
    candidate: Array,
    matches: int,
    totals: Array,
    usual: Array,
) -> None:
    """From the end back, with the matches of the candidate's rest if it moves left or right."""
    length = len(candidate)
    moved_left = 0
    moved_right = 0
    for i in range(length, -1, -1):
        if i < length:
            matches -= _has(string, i, candidate[i])
            moved_right += _has(string, i + 1, candidate[i])
            totals[i, DELETE] += weight * _loss(members, string, matches + moved_left, length - 1)
            moved_left += _has(string, i - 1, candidate[i])
        inserted = weight * _loss(members, string, matches + moved_right, length + 1)
        usual[i, 1] += inserted
        if i < len(string):
            matched = weight * _loss(members, string, matches + moved_right + 1, length + 1)
            totals[i, len(members.symbols) + string[i]] += matched - inserted
