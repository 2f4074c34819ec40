"""The set mean, set median, mean and median of strings."""

from functools import partial
from typing import Any

import numpy as np

from stringsom.averages.descent import TOLERANCE, Effort
from stringsom.averages.lists import TO_THE_OPTIMUM, Lists, Objective, check_size, descend_lists
from stringsom.errors import InputError
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices, stream_chunks
from stringsom.runtime.jit import kernel
from stringsom.runtime.progress import track
from stringsom.search.scan import Scan
from stringsom.symbols.columns import check_weights
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

POWERS = {"median": 1, "mean": 2}

_CANDIDATE_STARTS = 32
_MOST_STARTS = 4
_SIDEWAYS_MOVES = 3
_SHARP = 0.15
_KEPT_ONE_IN = 3

_NANOSECONDS_A_ROUND = 2e7
_DISTANCES_A_TABLE = 2**20


def median(strings: Strings, weights: Any = None, metric: MetricLike = "levenshtein") -> Any:
    """A string with the least weighted sum of distances from `strings`; it need not be one of them.

    Finding the very best is NP-hard. The result is a local optimum, which no single edit over the
    symbols of `strings` improves, and it does not depend on their order. The time is linear in the
    number of strings.

    >>> median(["HELSSINI", "ZULSINKI", "HEHTLSINKI", "HLSINKI", "HELSNKI"])
    'HELSINKI'
    """
    return _generalized(*_prepare(strings, weights), Objective(resolve_metric(metric), 1))


def mean(strings: Strings, weights: Any = None, metric: MetricLike = "levenshtein") -> Any:
    """Like `median`, for the sum of squared distances: far strings pull harder.

    >>> mean(["a", "a", "a", "aaaaaaaaa"]), median(["a", "a", "a", "aaaaaaaaa"])
    ('aaa', 'a')
    """
    return _generalized(*_prepare(strings, weights), Objective(resolve_metric(metric), 2))


def set_median(
    strings: Strings,
    weights: Any = None,
    metric: MetricLike = "levenshtein",
    n_jobs: int | None = -1,
) -> Any:
    """The member of `strings` with the least weighted sum of distances from them.

    Of equals it is the shortest, then the first in sorted order. A string with no weight is not a
    member. The time is quadratic in the number of distinct strings, the memory linear.

    >>> set_median(["MAN", "MEAN", "TMEAN", "EN"])
    'MEAN'
    """
    return _best_member(*_prepare(strings, weights), Objective(resolve_metric(metric), 1), n_jobs)


def set_mean(
    strings: Strings,
    weights: Any = None,
    metric: MetricLike = "levenshtein",
    n_jobs: int | None = -1,
) -> Any:
    """Like `set_median`, for the sum of squared distances."""
    return _best_member(*_prepare(strings, weights), Objective(resolve_metric(metric), 2), n_jobs)


def _partial_costs(scan: Scan, weights: Array, power: int, run: slice) -> Array:
    costs = np.zeros(len(scan.references))
    for rows, columns, tile in scan.tiles(scan.references[run]):
        _add_costs(tile, weights[run][rows], power, costs[columns])
    return costs


@kernel
def _add_costs(tile: Array, weights: Array, power: int, costs: Array) -> None:
    for row, weight in enumerate(weights):
        for column in range(len(costs)):
            distance = np.float64(tile[row, column])
            costs[column] += weight * (distance if power == 1 else distance * distance)


def _prepare(strings: Strings, weights: Any) -> tuple[Packed, Array]:
    packed = pack(strings)
    if not len(packed):
        raise InputError("there are no strings to average")
    if weights is not None:
        weights = check_weights(weights, len(packed))
        counted = weights.nonzero()[0]
        packed, weights = packed[counted], weights[counted] / weights.max()
    return distinct(packed, weights)[:2]


def _best_member(strings: Packed, weights: Array, objective: Objective, n_jobs: int | None) -> Any:
    scan, costs = Scan(strings, objective.metric), np.zeros(len(strings))
    runs, shared = scan.chunks(strings, len(scan.panels)), (scan, weights, objective.power)
    parts = stream_chunks(_partial_costs, runs, *shared, n_jobs=n_jobs)
    for part in track(parts, "Comparing", len(runs)):
        costs += part
    tied = np.flatnonzero(costs <= costs.min() + TOLERANCE * abs(costs.min())).tolist()
    return strings.string(min(tied, key=lambda i: (strings.lengths[i], strings.row(i).tolist())))


def _generalized(strings: Packed, weights: Array, objective: Objective) -> Any:
    """Descend from the best of the heaviest members, and from more while the result is in doubt."""
    check_size(strings)
    # Without edit tables a sweep is dear, so those metrics get the paper's one descent.
    has_tables = type(objective.metric).mutation_scorer is not Metric.mutation_scorer
    effort = Effort(TO_THE_OPTIMUM, _SIDEWAYS_MOVES if has_tables else 0)
    everything = Lists(np.arange(len(strings)), weights, np.array([0, len(strings)]))
    descend_from = partial(descend_lists, strings, objective, effort, lists=everything)
    starts = strings
    if len(strings) > _CANDIDATE_STARTS:
        starts = strings[np.argsort(-weights, kind="stable")[:_CANDIDATE_STARTS]]
    ranking = _totals(strings, weights, starts, objective).argsort(kind="stable")
    best, best_cost = starts, np.inf
    for start in ranking[: _MOST_STARTS if has_tables else 1].tolist():
        optimum, scores = descend_from(starts[start : start + 1])
        cost, sharpness = scores[0].tolist()
        is_found_again = abs(cost - best_cost) <= TOLERANCE * abs(cost)
        if cost < best_cost and not is_found_again:
            best, best_cost = optimum, cost
        if sharpness > _SHARP or is_found_again:
            break
    if starts is not strings and not (has_tables and sharpness > _SHARP):
        member, cost = _likely_best_member(strings, weights, objective, has_tables)
        if cost < best_cost * (1 - TOLERANCE):
            best, _ = descend_from(member)
    return best.string(0)


def _likely_best_member(
    strings: Packed, weights: Array, objective: Objective, is_hurried: bool
) -> tuple[Packed, float]:
    """A member and its total, by successive halving: the fewer rivals, the more judges they get.

    It is certainly the best if all pairs can be measured at once.
    """
    pair = objective.metric.nanoseconds_a_cell * (strings.lengths.mean() + 1) ** 2
    pairs = max(_CANDIDATE_STARTS * len(strings), 0 if is_hurried else _NANOSECONDS_A_ROUND / pair)
    rivals, ends = strings, weights.cumsum()
    while (count := int(pairs // len(rivals))) < len(strings):
        drawn = ends.searchsorted((np.arange(count) + 0.5) * (ends[-1] / count))
        ranking = _totals(strings[drawn], np.ones(count), rivals, objective).argsort(kind="stable")
        rivals = rivals[ranking[: max(len(rivals) // _KEPT_ONE_IN, _CANDIDATE_STARTS)]]
    totals = _totals(strings, weights, rivals, objective)
    return rivals[[int(totals.argmin())]], float(totals.min())


def _totals(strings: Packed, weights: Array, candidates: Packed, objective: Objective) -> Array:
    """The weighted sum of each candidate's distances from `strings`, raised to the power."""
    totals = np.zeros(len(candidates))
    for run in slices(len(strings), 1 + _DISTANCES_A_TABLE // len(candidates)):
        table = objective.metric.table(strings[run], candidates)
        _add_costs(table, weights[run], objective.power, totals)
    return totals
