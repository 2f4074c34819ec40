"""The edit table of two strings at any costs, for distances, alignments and spans.

Row i and column j are the cost of turning ``source[:j]`` into ``target[:i]``. Only the last few
rows are kept, in a ring. Long strings are first tried in a band around the diagonal, which is
enough if the gaps that it takes to leave the band would cost more than the best path inside it.
"""

from typing import TypeAlias

import numpy as np

from stringsom.metrics.costs import SOURCE, TARGET, EditCosts, has_piece
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.symbols.packed import Packed, string_at

# How a cell is reached. A rule's number is added to FIRST_RULE.
START, PAIRING, DELETION, INSERTION, FIRST_RULE = range(5)

Band: TypeAlias = tuple[int, int]  # The columns before and after the main diagonal.

_FIRST_SLACK = 16
_NO_CHOICES = np.empty((0, 0), np.uint8)


def paired_costs(
    sources: Packed, targets: Packed, rows: Array, columns: Array, costs: EditCosts
) -> Array:
    """`Metric.paired` in float64."""
    sides = (sources.codes, sources.offsets), (targets.codes, targets.offsets)
    return _paired(*sides, rows, columns, costs, new_ring(sources.longest, costs), _NO_CHOICES)


def last_rows(sources: Array, target: Array, costs: EditCosts, free_start: bool) -> Array:
    """The cost of turning each prefix of each row, or its best suffix, into `target`."""
    width, stop = sources.shape[1], len(target) + 1
    ring = new_ring(width, costs)
    totals = np.empty((len(sources), width + 1), np.float32)
    for source, out in zip(sources, totals, strict=True):
        fill_rows(source, target, costs, free_start, (stop, width), 0, stop, ring, _NO_CHOICES)
        out[:] = ring[len(target) % len(ring)]
    return totals


def new_ring(longest_source: int, costs: EditCosts) -> Array:
    """Room for as many rows as an edit can span."""
    return np.empty((1 + max(1, costs.rules.pieces.shape[2]), longest_source + 1))


def sufficient_band(source: Array, target: Array, costs: EditCosts) -> Band:
    """A band that holds every cheapest path."""
    return _widen(source, target, costs, new_ring(len(source), costs), _NO_CHOICES)[0]


@inline
def pairing_cost(costs: EditCosts, source: int, target: int) -> float:
    """The cost of a match or a substitution."""
    if source == target:
        return float(costs.match[costs.classes[source]])
    return float(costs.substitution[costs.classes[source], costs.classes[target]])


@inline
def deletion_cost(costs: EditCosts, source: int, place: int) -> float:
    """The cost of deleting a symbol before a `place` in the target."""
    return float(costs.deletion[np.uint64(place * costs.deletion_stride + costs.classes[source])])


@leaf
def fill_rows(
    source: Array,
    target: Array,
    costs: EditCosts,
    free_start: bool,
    band: Band,
    top: int,
    stop: int,
    ring: Array,
    choices: Array,
) -> None:
    """Fill the band of the rows from `top` until `stop`. With `free_start`, row 0 costs nothing.

    Unless it is empty, `choices` gets a row for each, which starts at the band's first column.
    Of equally cheap steps a pairing comes first, then a rule, a deletion and an insertion.
    """
    here = (top - 1) % len(ring)
    for i in range(top, stop):
        here = here + 1 if here + 1 < len(ring) else 0
        row, above = ring[here], ring[here - 1]
        low = max(i - band[0], 0)
        high = min(i + band[1], len(source))
        best = np.inf
        insertion = costs.insertion[costs.classes[target[i - 1]]] if i else np.inf
        may_rewrite = len(costs.rules.costs) > 0 and _has_rules_for(costs, target, i)
        for j in range(max(low - len(ring), 0), low):
            row[j] = np.inf
        for j in range(low, high + 1):
            symbol = source[np.uint64(j - 1)] if j else 0
            deleted = best + deletion_cost(costs, symbol, i) if j else np.inf
            if i and j:
                best = above[np.uint64(j - 1)] + pairing_cost(costs, symbol, target[i - 1])
            else:
                best = 0.0 if not i and (free_start or not j) else np.inf
            choice = PAIRING if i else START
            if may_rewrite and (not j or costs.rules.may_end[symbol]):
                rewritten, rule = _by_rules(source, target, costs, ring, i, j)
                if rewritten < best:
                    best, choice = rewritten, FIRST_RULE + rule
            inserted = above[np.uint64(j)] + insertion if i else np.inf
            if len(choices):
                choice = DELETION if deleted < best else choice
                choices[i - top, j - low] = INSERTION if inserted < min(best, deleted) else choice
            best = row[np.uint64(j)] = min(deleted, min(best, inserted))
        for j in range(high + 1, min(high + len(ring), len(source)) + 1):
            row[j] = np.inf


@inline
def _has_rules_for(costs: EditCosts, target: Array, i: int) -> bool:
    """Whether some rule's target is empty, or ends as ``target[:i]`` does."""
    starts = costs.rules.starts
    return bool(starts[1] > 0 or (i > 0 and starts[target[i - 1] + 2] > starts[target[i - 1] + 1]))


@inline_leaf
def _by_rules(
    source: Array, target: Array, costs: EditCosts, ring: Array, i: int, j: int
) -> tuple[float, int]:
    """The least cost of reaching cell [i, j] by a rule, and that rule."""
    rules, best, chosen = costs.rules, np.inf, -1
    for key in (0, target[i - 1] + 1 if i else 0):
        for rule in range(rules.starts[key], rules.starts[key + 1]):
            if has_piece(rules, rule, SOURCE, source, j) and has_piece(
                rules, rule, TARGET, target, i
            ):
                before = (
                    (i - rules.lengths[rule, TARGET]) % len(ring),
                    j - rules.lengths[rule, SOURCE],
                )
                if ring[before] + rules.costs[rule] < best:
                    best, chosen = ring[before] + rules.costs[rule], rule
    return best, chosen


@leaf
def _widen(
    source: Array, target: Array, costs: EditCosts, ring: Array, no_choices: Array
) -> tuple[Band, float]:
    """The first of ever wider bands that holds every cheapest path, and their cost."""
    surplus = len(source) - len(target)
    shorter = min(len(source), len(target))
    gap = _cheapest_gap(costs) if shorter > 8 * _FIRST_SLACK else 0.0
    slack = _FIRST_SLACK if gap > 0 else shorter
    while True:
        band = slack + max(-surplus, 0), slack + max(surplus, 0)
        fill_rows(source, target, costs, False, band, 0, len(target) + 1, ring, no_choices)
        cost = ring[len(target) % len(ring), len(source)]
        if slack >= shorter or cost < gap * (abs(surplus) + 2 * slack + 1):
            return band, cost
        enough = int(min((cost / gap - abs(surplus)) / 2 + 1, shorter))
        slack = max(enough, slack + 1) if enough <= 8 * slack else 4 * slack


@leaf
def _cheapest_gap(costs: EditCosts) -> float:
    """The least that a step off the diagonal costs; or 0 if any edit pays, as odds can."""
    gap, rules = np.inf, costs.rules
    for row in range(len(costs.substitution)):
        for cost in costs.substitution[row]:
            gap = 0.0 if cost < 0 else gap
    for table in (costs.deletion, costs.insertion):
        for cost in table:
            gap = min(gap, cost)
    for rule, cost in enumerate(rules.costs):
        steps = abs(rules.lengths[rule, SOURCE] - rules.lengths[rule, TARGET])
        gap = min(gap, cost / steps) if steps else gap
    return gap


@kernel
def _paired(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    rows: Array,
    columns: Array,
    costs: EditCosts,
    ring: Array,
    no_choices: Array,
) -> Array:
    totals = np.empty(len(rows))
    for pair in range(len(totals)):
        source, target = string_at(sources, rows[pair]), string_at(targets, columns[pair])
        totals[pair] = _widen(source, target, costs, ring, no_choices)[1]
    return totals
