"""The set mean, set median, mean and median of strings."""

from functools import partial
from typing import Any

import numpy as np

from stringsom.averages.descent import TOLERANCE, Effort
from stringsom.averages.few_words import central_word
from stringsom.averages.lengths import Length, average_length
from stringsom.averages.lists import TO_THE_OPTIMUM, Lists, Objective, check_size, descend_lists
from stringsom.averages.scorers.choice import is_by_trial
from stringsom.errors import InputError
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.feature import FeatureDistance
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


def median(
    strings: Strings, weights: Any = None, metric: MetricLike = "levenshtein", length: Length = None
) -> Any:
    """A string with the least weighted sum of distances from `strings`; it need not be one of them.

    Finding the very best is NP-hard. The result is a local optimum, which no single edit over the
    symbols of `strings` improves, and it does not depend on their order. The time is linear in the
    number of strings.

    Strings that are equally long by design, such as sequences of states, give a median of that
    length. `length` sets another, or with "any" leaves it free.

    >>> median(["HELSSINI", "ZULSINKI", "HEHTLSINKI", "HLSINKI", "HELSNKI"])
    'HELSINKI'
    >>> median(["HELSSINI", "ZULSINKI", "HEHTLSINKI", "HLSINKI", "HELSNKI"], length=7)
    'HLSINKI'
    """
    return _generalized(strings, weights, metric, 1, length)


def mean(
    strings: Strings, weights: Any = None, metric: MetricLike = "levenshtein", length: Length = None
) -> Any:
    """Like `median`, for the sum of squared distances: far strings pull harder.

    >>> mean(["a", "a", "a", "aaaaaaaaa"]), median(["a", "a", "a", "aaaaaaaaa"])
    ('aaa', 'a')
    """
    return _generalized(strings, weights, metric, 2, length)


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
    return _best_member(strings, weights, metric, 1, n_jobs)


def set_mean(
    strings: Strings,
    weights: Any = None,
    metric: MetricLike = "levenshtein",
    n_jobs: int | None = -1,
) -> Any:
    """Like `set_median`, for the sum of squared distances."""
    return _best_member(strings, weights, metric, 2, n_jobs)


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
        packed = packed[counted]
        weights = weights[counted] / weights.max()
    return distinct(packed, weights)[:2]


def _best_member(
    given: Any, weights: Any, metric: MetricLike, power: int, n_jobs: int | None
) -> Any:
    is_plain = weights is None and metric == "levenshtein" and n_jobs in (-1, 1)
    if is_plain and (index := central_word()(given, power)) >= 0:
        return given[index]
    strings, weights = _prepare(given, weights)
    scan = Scan(strings, resolve_metric(metric))
    costs = np.zeros(len(strings))
    runs = scan.chunks(strings, len(scan.panels))
    shared = (scan, weights, power)
    parts = stream_chunks(_partial_costs, runs, *shared, n_jobs=n_jobs)
    for part in track(parts, "Comparing", len(runs)):
        costs += part
    tied = np.flatnonzero(costs <= costs.min() + TOLERANCE * abs(costs.min())).tolist()
    return strings.string(min(tied, key=lambda i: (strings.lengths[i], strings.row(i).tolist())))


def _generalized(
    given: Strings, weights: Any, metric: MetricLike, power: int, length: Length
) -> Any:
    strings, weights = _prepare(given, weights)
    check_size(strings)
    objective = Objective(resolve_metric(metric), power, average_length(strings, length))
    return _best_optimum(strings, weights, objective).string(0)


def _best_optimum(strings: Packed, weights: Array, objective: Objective) -> Packed:
    """Descend from the best of the heaviest members, and from more while the result is in doubt."""
    # The paper's one descent is for its feature distance, and where a sweep is dear.
    metric = objective.metric
    is_thorough = not (isinstance(metric, FeatureDistance) or is_by_trial(metric, strings.alphabet))
    effort = Effort(TO_THE_OPTIMUM, _SIDEWAYS_MOVES if is_thorough else 0)
    everything = Lists(np.arange(len(strings)), weights, np.array([0, len(strings)]))
    descend_from = partial(descend_lists, strings, objective, effort, lists=everything)
    starts = strings
    if len(strings) > _CANDIDATE_STARTS:
        starts = strings[np.argsort(-weights, kind="stable")[:_CANDIDATE_STARTS]]
    ranking = _totals(strings, weights, starts, objective).argsort(kind="stable")
    best, best_cost = starts, np.inf
    for start in ranking[: _MOST_STARTS if is_thorough else 1].tolist():
        optimum, scores = descend_from(starts[start : start + 1])
        cost, sharpness = scores[0].tolist()
        is_found_again = abs(cost - best_cost) <= TOLERANCE * abs(cost)
        if cost < best_cost and not is_found_again:
            best, best_cost = optimum, cost
        if sharpness > _SHARP or is_found_again:
            break
    if starts is not strings and not (is_thorough and sharpness > _SHARP):
        member, cost = _likely_best_member(strings, weights, objective, is_thorough)
        if cost < best_cost * (1 - TOLERANCE):
            optimum, scores = descend_from(member)
            best = optimum if scores[0, 0] < best_cost else best
    return best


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
