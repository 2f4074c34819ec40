"""The scorer for each metric."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.scorers.columns import (
    CHEAPEST,
    IMPOSSIBLE,
    NEGATIVE_LOGS,
    PROBABILITIES,
    EditWeights,
)
from stringsom.averages.scorers.generic import Costs
from stringsom.averages.scorers.ngrams import GramCosts
from stringsom.averages.scorers.positions import PositionCosts
from stringsom.averages.scorers.trial import TrialCosts
from stringsom.averages.scorers.unit import UnitCosts
from stringsom.hmm.edit_model import EditModel
from stringsom.metrics.base import Metric
from stringsom.metrics.costs import EditCosts
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.hamming import Hamming
from stringsom.metrics.hash_addressing import EVEN
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.metrics.tfidf import TfIdf
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.permutes import LANES
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packing import MAX_STRING_LENGTH

# A rough scorer leaves out the alignments with less of the probability than this. An exact one
# cannot: a new symbol may make a run of any length cheap to insert.
_UNLIKELY = 1e-7
_NO_CONTEXTS = np.empty(0, np.int32)


class Job(NamedTuple):
    """What a scorer may need to know beside its metric."""

    alphabet: Alphabet
    is_rough: bool = False  # Whether the totals of a few good edits at each position are enough.
    only_ranks: bool = False  # Whether those of a similar metric are.


def costs_for(metric: Metric, job: Job) -> tuple[Costs, bool]:
    """The costs for the metric's scorer, and whether that is to make its distances relative."""
    if job.only_ranks and isinstance(metric, TfIdf):
        metric = Relative(FeatureDistance(metric.n or 2))
    whole = metric.metric if type(metric) is Relative else metric
    # By exact type: a subclass may measure something else.
    if type(whole) in _COSTS and (costs := _COSTS[type(whole)](whole, job)) is not None:
        return costs, whole is not metric
    return TrialCosts(metric.table, job.alphabet), False


def is_by_trial(metric: Metric, alphabet: Alphabet) -> bool:
    """Whether each edit has to be made and measured."""
    return isinstance(costs_for(metric, Job(alphabet))[0], TrialCosts)


def in_logs(weights: EditWeights) -> EditWeights:
    """The same probabilities for strings that are too far apart to multiply them."""
    with np.errstate(divide="ignore"):
        table = np.minimum(-np.log(weights.table), IMPOSSIBLE)
        slack = float(-np.log(weights.slack))
    return weights._replace(semiring=NEGATIVE_LOGS, table=table, slack=slack)


def _unit(metric: Levenshtein, job: Job) -> Costs:
    if not metric.transpositions:
        return UnitCosts()
    return _cheapest(metric.costs(job.alphabet))._replace(swaps=True)


def _weighted(metric: WeightedLevenshtein, job: Job) -> Costs | None:
    costs = metric.costs(job.alphabet)
    return None if len(costs.rules.costs) and not job.only_ranks else _cheapest(costs)


def _cheapest(costs: EditCosts) -> EditWeights:
    """A model's events lead from the candidate to a string: the reverse of a distance's edits."""
    count = len(costs.match)
    table = np.full((count + 1, 2 * count + 2), IMPOSSIBLE)
    table[:-1, :count], table[:, count:-2] = costs.substitution.T, costs.deletion
    table[:-1, -2], table[:-1, -1], table[-1, -2] = costs.insertion, costs.match, 0
    classes = np.append(costs.classes, np.int32(count))
    # An edit changes a path's cost by an insertion and a deletion at most, and the best one's too.
    slack = 2 * float(costs.insertion.max() + costs.deletion.max())
    return EditWeights(CHEAPEST, _with_spares(table), classes, count, _NO_CONTEXTS, 0, slack)


def _learned(model: EditModel, job: Job) -> Costs:
    return EditWeights(
        PROBABILITIES,
        _with_spares(model.weights),
        model.events.classes(job.alphabet).astype(np.int32),
        model.events.kinds - 1,
        model.contexts.children,
        len(model.contexts.levels),
        _UNLIKELY if job.is_rough else 0.0,
        is_rough=job.is_rough,
    )


def _with_spares(table: Array) -> Array:
    return np.concatenate([table.ravel(), np.zeros(LANES)], dtype=np.float32)


_COSTS: dict[type[Metric], Callable[[Any, Job], Costs | None]] = {
    Levenshtein: _unit,
    WeightedLevenshtein: _weighted,
    EditModel: _learned,
    FeatureDistance: lambda metric, _: GramCosts(min(int(metric.n), MAX_STRING_LENGTH + 1), EVEN),
    Hamming: lambda *_: PositionCosts(),
}
