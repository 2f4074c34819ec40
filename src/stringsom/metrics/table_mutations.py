"""The total of every mutation of a candidate at any costs, from two edit tables a string."""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.costs import EditCosts
from stringsom.metrics.edit_table import full_table, is_swap
from stringsom.metrics.mutations import DELETE, MutationScorer, blank_totals
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.symbols.packed import Packed


def scorer_by_tables(
    strings: Packed, weights: Array, power: int, costs: EditCosts
) -> MutationScorer:
    """Score all mutations from a forward and a backward table. The costs must have no rules."""
    return lambda candidate: _score_mutations(
        candidate, strings.codes, strings.offsets, weights, power, costs
    )


class _Tables(NamedTuple):
    """One string against the candidate: the costs of their prefixes and of their suffixes."""

    string: Array
    candidate: Array
    forward: Array
    reversed_backward: Array


@inline
def _suffix_cost(tables: _Tables, i: int, j: int) -> float:
    return float(tables.reversed_backward[len(tables.candidate) - i, len(tables.string) - j])


@kernel
def _score_mutations(
    candidate: Array, codes: Array, offsets: Array, weights: Array, power: int, costs: EditCosts
) -> tuple[float, Array]:
    symbol_count, length = len(costs.classes), len(candidate)
    totals = blank_totals(candidate, symbol_count)
    class_totals = np.zeros((length + 1, 2, len(costs.match)))
    by_class, by_symbol = np.empty(len(costs.match)), np.full(symbol_count, np.inf)
    reversed_candidate, cost = candidate[::-1].copy(), 0.0
    for index, weight in enumerate(weights):
        string = codes[offsets[index] : offsets[index + 1]]
        backward = full_table(string[::-1].copy(), reversed_candidate, costs, False)
        tables = _Tables(string, candidate, full_table(string, candidate, costs, False), backward)
        cost += weight * _raised(tables.forward[-1, -1], power)
        _add_string(tables, costs, weight, power, (totals, class_totals, by_class, by_symbol))
    for i in range(length + 1):
        for column in range(2 * symbol_count):
            inserts, symbol = divmod(column, symbol_count)
            totals[i, column] += class_totals[i, inserts, costs.classes[symbol]]
    return cost, totals


@leaf
def _add_string(
    tables: _Tables,
    costs: EditCosts,
    weight: float,
    power: int,
    sums: tuple[Array, Array, Array, Array],
) -> None:
    """Add one string's distances to the totals. The last two of `sums` are scratch space."""
    totals, class_totals, by_class, by_symbol = sums
    string, length, symbol_count = tables.string, len(tables.candidate), len(by_symbol)
    for i in range(length + 1):
        for inserts in range(i == length, 2):
            _bridge(tables, i, i + 1 - inserts, costs, by_class, by_symbol)
            for kind, distance in enumerate(by_class):
                class_totals[i, inserts, kind] += weight * _raised(distance, power)
            for symbol in string:  # Only a symbol that the string has can beat its class.
                usual = by_class[costs.classes[symbol]]
                saving = _raised(usual, power) - _raised(min(usual, by_symbol[symbol]), power)
                totals[i, inserts * symbol_count + symbol] -= weight * saving
                by_symbol[symbol] = np.inf
        if i < length:
            totals[i, DELETE] += weight * _raised(_without(tables, i, costs), power)


@inline
def _raised(distance: float, power: int) -> float:
    return distance if power == 1 else distance * distance


@inline
def _bridge(
    tables: _Tables, i: int, resume: int, costs: EditCosts, by_class: Array, by_symbol: Array
) -> None:
    """The distances to candidate[:i] + one symbol + candidate[resume:], for every symbol."""
    string, candidate, forward, _ = tables
    unpaired = np.inf
    for j in range(len(string) + 1):
        unpaired = min(unpaired, forward[i, j] + _suffix_cost(tables, resume, j))
    worst = 0.0
    for kind in range(len(by_class)):
        by_class[kind] = unpaired + costs.insertion[kind]
        worst = max(worst, by_class[kind])
    for j, symbol in enumerate(string):
        around = forward[i, j] + _suffix_cost(tables, resume, j + 1)
        if around < worst:
            own = costs.classes[symbol]
            by_symbol[symbol] = min(by_symbol[symbol], around + costs.match[own])
            for kind in range(len(by_class)):
                by_class[kind] = min(by_class[kind], around + costs.substitution[own, kind])
        if costs.transposition < np.inf:
            around = np.inf
            if i and is_swap(string, j, candidate[i - 1], symbol):
                around = forward[i - 1, j] + _suffix_cost(tables, resume, j + 2)
            if resume < len(candidate) and is_swap(string, j - 1, symbol, candidate[resume]):
                around = min(around, forward[i, j - 1] + _suffix_cost(tables, resume + 1, j + 1))
            by_symbol[symbol] = min(by_symbol[symbol], around + costs.transposition)


@inline
def _without(tables: _Tables, i: int, costs: EditCosts) -> float:
    """The distance to the candidate without its symbol i."""
    string, candidate, forward, _ = tables
    may_swap = costs.transposition < np.inf and 0 < i < len(candidate) - 1
    best = np.inf
    for j in range(len(string) + 1):
        best = min(best, forward[i, j] + _suffix_cost(tables, i + 1, j))
        if may_swap and is_swap(string, j, candidate[i - 1], candidate[i + 1]):
            around = forward[i - 1, j] + _suffix_cost(tables, i + 2, j + 2)
            best = min(best, around + costs.transposition)
    return best
