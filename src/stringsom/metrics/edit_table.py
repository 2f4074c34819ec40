"""The full edit table of two strings at any costs: it gives alignments and scores mutations."""

from typing import NamedTuple

import numpy as np

from stringsom.errors import check_limit
from stringsom.metrics.alignment import Alignment, Path
from stringsom.metrics.mutations import DELETE, MutationScorer, blank_totals
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.symbols.packed import Packed

MAX_ALIGNMENT_CELLS = 200_000_000


class EditCosts(NamedTuple):
    """The float64 costs of turning a source into a target, by classes of like symbols."""

    classes: Array  # (symbols,) int32: the class of each code
    substitution: Array  # (classes, classes), from source to target, for unequal symbols
    match: Array  # (classes,)
    deletion: Array  # (classes,)
    insertion: Array  # (classes,)
    transposition: float = np.inf
    # If not 0, `deletion` has a row of this length for each place in the target, as in a profile.
    deletion_stride: int = 0

    @classmethod
    def unit(cls, symbol_count: int, transposition: float) -> "EditCosts":
        """Every substitution, insertion and deletion costs 1."""
        classes, one = np.zeros(symbol_count, np.int32), np.ones(1)
        return cls(classes, np.ones((1, 1)), np.zeros(1), one, one, transposition)


def cheapest_alignment(pair: Packed, costs: EditCosts) -> Alignment:
    """Align the first string of `pair` to the second."""
    return Alignment.along(cheapest_path(pair.row(0), pair.row(1), costs), *pair.unpack())


def cheapest_path(source: Array, target: Array, costs: EditCosts, free_start: bool = False) -> Path:
    """The cheapest way to turn `source` or, with `free_start`, any suffix of it into `target`."""
    check_limit(len(source) * len(target), MAX_ALIGNMENT_CELLS, "the product of the two lengths")
    return _traceback(source, target, costs, free_start)


def scorer_by_tables(
    strings: Packed, weights: Array, power: int, costs: EditCosts
) -> MutationScorer:
    """Score all mutations from one forward and one backward table for each string."""
    return lambda candidate: _score_mutations(
        candidate, strings.codes, strings.offsets, weights, power, costs
    )


@inline
def _pairing_cost(costs: EditCosts, source: int, target: int) -> float:
    if source == target:
        return float(costs.match[costs.classes[source]])
    return float(costs.substitution[costs.classes[source], costs.classes[target]])


@inline
def _is_swap(source: Array, j: int, first: int, second: int) -> bool:
    """Whether the source has, at j, the two target symbols in the other order."""
    return bool(0 <= j < len(source) - 1 and source[j] == second and source[j + 1] == first)


@inline
def _deletion_cost(costs: EditCosts, source: int, place: int) -> float:
    return float(costs.deletion[place * costs.deletion_stride + costs.classes[source]])


@inline
def _edit_table(source: Array, target: Array, costs: EditCosts, free_start: bool) -> Array:
    """Entry [i, j] is the cost of turning source[:j] into target[:i]."""
    table = np.empty((len(target) + 1, len(source) + 1))
    _fill_table(source, target, costs, 0.0 if free_start else np.inf, table)
    return table


@leaf
def _fill_table(source: Array, target: Array, costs: EditCosts, entry: float, table: Array) -> None:
    """`entry` is the cost of starting after the source's first symbol."""
    table[0, 0] = 0.0
    for j in range(len(source)):
        table[0, j + 1] = min(entry, table[0, j] + _deletion_cost(costs, source[j], 0))
    transposes = costs.transposition < np.inf
    for i in range(len(target)):
        insertion = costs.insertion[costs.classes[target[i]]]
        best = table[i + 1, 0] = table[i, 0] + insertion
        for j in range(len(source)):
            paired = table[i, j] + _pairing_cost(costs, source[j], target[i])
            if transposes and i and _is_swap(source, j - 1, target[i - 1], target[i]):
                paired = min(paired, table[i - 1, j - 1] + costs.transposition)
            deleted = best + _deletion_cost(costs, source[j], i + 1)
            best = table[i + 1, j + 1] = min(deleted, min(paired, table[i, j + 1] + insertion))


@kernel
def _traceback(source: Array, target: Array, costs: EditCosts, free_start: bool) -> Path:
    table = _edit_table(source, target, costs, free_start)
    i, j = len(target), len(source)
    step = i + j
    path = Path(np.full(step + 1, j), np.full(step + 1, i), np.empty(step))
    while i or (j and not (free_start and table[0, j] == 0)):
        # The sums repeat those that filled the table, so comparing for equality is exact.
        pairing = _pairing_cost(costs, source[j - 1], target[i - 1]) if i and j else np.inf
        deletion = _deletion_cost(costs, source[j - 1], i) if j else np.inf
        insertion = costs.insertion[costs.classes[target[i - 1]]] if i else np.inf
        if i and j and table[i, j] == table[i - 1, j - 1] + pairing:
            cost, i, j = pairing, i - 1, j - 1
        elif not i or (j and table[i, j] == table[i, j - 1] + deletion):
            cost, j = deletion, j - 1
        elif min(i, j) < 2 or table[i, j] == table[i - 1, j] + insertion:
            cost, i = insertion, i - 1
        else:
            cost, i, j = costs.transposition, i - 2, j - 2
        step -= 1
        path.source_positions[step], path.target_positions[step], path.costs[step] = j, i, cost
    return Path(path.source_positions[step:], path.target_positions[step:], path.costs[step:])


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
        backward = _edit_table(string[::-1].copy(), reversed_candidate, costs, False)
        tables = _Tables(string, candidate, _edit_table(string, candidate, costs, False), backward)
        cost += weight * _raised(tables.forward[-1, -1], power)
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
    for i in range(length + 1):
        for column in range(2 * symbol_count):
            inserts, symbol = divmod(column, symbol_count)
            totals[i, column] += class_totals[i, inserts, costs.classes[symbol]]
    return cost, totals


@inline
def _raised(distance: float, power: int) -> float:
    return distance if power == 1 else distance * distance


@leaf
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
            if i and _is_swap(string, j, candidate[i - 1], symbol):
                around = forward[i - 1, j] + _suffix_cost(tables, resume, j + 2)
            if resume < len(candidate) and _is_swap(string, j - 1, symbol, candidate[resume]):
                around = min(around, forward[i, j - 1] + _suffix_cost(tables, resume + 1, j + 1))
            by_symbol[symbol] = min(by_symbol[symbol], around + costs.transposition)


@leaf
def _without(tables: _Tables, i: int, costs: EditCosts) -> float:
    """The distance to the candidate without its symbol i."""
    string, candidate, forward, _ = tables
    may_swap = costs.transposition < np.inf and 0 < i < len(candidate) - 1
    best = np.inf
    for j in range(len(string) + 1):
        best = min(best, forward[i, j] + _suffix_cost(tables, i + 1, j))
        if may_swap and _is_swap(string, j, candidate[i - 1], candidate[i + 1]):
            around = forward[i - 1, j] + _suffix_cost(tables, i + 2, j + 2)
            best = min(best, around + costs.transposition)
    return best
