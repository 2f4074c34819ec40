"""The edit table of two strings at any costs, for alignments, paired distances and spans."""

import numpy as np

from stringsom.errors import check_limit
from stringsom.metrics.alignment import Alignment, Path
from stringsom.metrics.costs import SOURCE, TARGET, EditCosts, has_piece
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.symbols.packed import Packed, string_at

MAX_ALIGNMENT_CELLS = 200_000_000


def cheapest_alignment(pair: Packed, costs: EditCosts) -> Alignment:
    """Align the first string of `pair` to the second."""
    return Alignment.along(cheapest_path(pair.row(0), pair.row(1), costs), *pair.unpack())


def cheapest_path(source: Array, target: Array, costs: EditCosts, free_start: bool = False) -> Path:
    """The cheapest way to turn `source` or, with `free_start`, any suffix of it into `target`."""
    check_limit(len(source) * len(target), MAX_ALIGNMENT_CELLS, "the product of the two lengths")
    return _traceback(source, target, costs, free_start)


def paired_costs(
    sources: Packed, targets: Packed, rows: Array, columns: Array, costs: EditCosts
) -> Array:
    """`Metric.paired` in float64, in memory linear in the strings' lengths."""
    table = np.empty((_rows_needed(costs), sources.longest + 1))
    sides = (sources.codes, sources.offsets), (targets.codes, targets.offsets)
    return _paired(*sides, rows, columns, costs, table)


def last_rows(sources: Array, target: Array, costs: EditCosts, free_start: bool) -> Array:
    """The cost of turning each prefix of each row, or its best suffix, into `target`."""
    rows = np.empty((_rows_needed(costs), sources.shape[1] + 1))
    totals = np.empty((len(sources), sources.shape[1] + 1), np.float32)
    for source, out in zip(sources, totals, strict=True):
        out[:] = rows[_fill_table(source, target, costs, free_start, rows)]
    return totals


def _rows_needed(costs: EditCosts) -> int:
    return 1 + max(2, costs.rules.pieces.shape[2])


@inline
def _pairing_cost(costs: EditCosts, source: int, target: int) -> float:
    if source == target:
        return float(costs.match[costs.classes[source]])
    return float(costs.substitution[costs.classes[source], costs.classes[target]])


@inline
def is_swap(source: Array, j: int, first: int, second: int) -> bool:
    """Whether the source has, at j, the two target symbols in the other order."""
    return bool(0 <= j < len(source) - 1 and source[j] == second and source[j + 1] == first)


@inline
def _deletion_cost(costs: EditCosts, source: int, place: int) -> float:
    return float(costs.deletion[np.uint64(place * costs.deletion_stride + costs.classes[source])])


@inline
def full_table(source: Array, target: Array, costs: EditCosts, free_start: bool) -> Array:
    """Entry [i, j] is the cost of turning source[:j] into target[:i]."""
    table = np.empty((len(target) + 1, len(source) + 1))
    _fill_table(source, target, costs, free_start, table)
    return table


@leaf
def _fill_table(
    source: Array, target: Array, costs: EditCosts, free_start: bool, table: Array
) -> int:
    """Return the place of the last row. A table with too few rows uses them in turn."""
    has_rules, transposes = len(costs.rules.costs) > 0, costs.transposition < np.inf
    row = above = table[0]
    best = row[0] = 0.0
    last = 0
    for j in range(len(source)):
        best = min(0.0 if free_start else np.inf, best + _deletion_cost(costs, source[j], 0))
        if has_rules and costs.rules.starts[1]:
            best = min(best, _by_rules(source, target, costs, table, 0, j + 1)[0])
        row[j + 1] = best
    for i in range(len(target)):
        last = last + 1 if last + 1 < len(table) else 0
        row, above, two_above = table[last], row, above
        insertion = costs.insertion[costs.classes[target[i]]]
        may_rewrite = has_rules and _has_rules_for(costs, target[i])
        best = above[0] + insertion
        if may_rewrite:
            best = min(best, _by_rules(source, target, costs, table, i + 1, 0)[0])
        row[0] = best
        for j in range(len(source)):
            paired = above[j] + _pairing_cost(costs, source[j], target[i])
            if transposes and i and is_swap(source, j - 1, target[i - 1], target[i]):
                paired = min(paired, two_above[j - 1] + costs.transposition)
            if may_rewrite and costs.rules.may_end[source[j]]:
                paired = min(paired, _by_rules(source, target, costs, table, i + 1, j + 1)[0])
            deleted = best + _deletion_cost(costs, source[j], i + 1)
            best = row[j + 1] = min(deleted, min(paired, above[j + 1] + insertion))
    return last


@inline
def _has_rules_for(costs: EditCosts, symbol: int) -> bool:
    """Whether some rule's target is empty or ends in `symbol`."""
    starts = costs.rules.starts
    return bool(starts[1] > 0 or starts[symbol + 2] > starts[symbol + 1])


@leaf
def _by_rules(
    source: Array, target: Array, costs: EditCosts, table: Array, i: int, j: int
) -> tuple[float, int]:
    """The least cost of reaching cell [i, j] by a rule, and that rule."""
    rules, best, chosen = costs.rules, np.inf, -1
    for key in (0, target[i - 1] + 1 if i else 0):
        for rule in range(rules.starts[key], rules.starts[key + 1]):
            if has_piece(rules, rule, SOURCE, source, j) and has_piece(
                rules, rule, TARGET, target, i
            ):
                before = (
                    (i - rules.lengths[rule, TARGET]) % len(table),
                    j - rules.lengths[rule, SOURCE],
                )
                if table[before] + rules.costs[rule] < best:
                    best, chosen = table[before] + rules.costs[rule], rule
    return best, chosen


@kernel
def _paired(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    rows: Array,
    columns: Array,
    costs: EditCosts,
    table: Array,
) -> Array:
    totals = np.empty(len(rows))
    for pair in range(len(totals)):
        source, target = string_at(sources, rows[pair]), string_at(targets, columns[pair])
        totals[pair] = table[_fill_table(source, target, costs, False, table), len(source)]
    return totals


@kernel
def _traceback(source: Array, target: Array, costs: EditCosts, free_start: bool) -> Path:
    table = full_table(source, target, costs, free_start)
    i, j = len(target), len(source)
    step = i + j
    path = Path(np.full(step + 1, j), np.full(step + 1, i), np.empty(step))
    while i or (j and not (free_start and table[0, j] == 0)):
        # The sums repeat those that filled the table, so comparing for equality is exact.
        pairing = _pairing_cost(costs, source[j - 1], target[i - 1]) if i and j else np.inf
        deletion = _deletion_cost(costs, source[j - 1], i) if j else np.inf
        insertion = costs.insertion[costs.classes[target[i - 1]]] if i else np.inf
        rules = costs.rules
        by_rule, rule = (
            _by_rules(source, target, costs, table, i, j) if len(rules.costs) else (np.inf, -1)
        )
        if i and j and table[i, j] == table[i - 1, j - 1] + pairing:
            cost, i, j = pairing, i - 1, j - 1
        elif table[i, j] == by_rule:
            cost = rules.costs[rule]
            i, j = i - rules.lengths[rule, TARGET], j - rules.lengths[rule, SOURCE]
        elif not i or (j and table[i, j] == table[i, j - 1] + deletion):
            cost, j = deletion, j - 1
        elif min(i, j) < 2 or table[i, j] == table[i - 1, j] + insertion:
            cost, i = insertion, i - 1
        else:
            cost, i, j = costs.transposition, i - 2, j - 2
        step -= 1
        path.source_positions[step], path.target_positions[step], path.costs[step] = j, i, cost
    return Path(path.source_positions[step:], path.target_positions[step:], path.costs[step:])
