"""Rounds in which a map learns its edit costs: first by likelihood, then for order and accuracy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from xxhash import xxh3_64_hexdigest

from stringsom.hmm.edit_learning import Ascent, EditEstimator, as_repetitions, count_edits
from stringsom.hmm.edit_model import EditModel
from stringsom.hmm.pair import PairHMM
from stringsom.maps import settings
from stringsom.maps.batch import Assignment, Neighbourhood
from stringsom.maps.grid import Grid
from stringsom.maps.training.string_samples import StringSamples
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices, stream_chunks
from stringsom.runtime.probabilities import softmax
from stringsom.symbols.packed import Packed

MAX_LEARNED_LENGTH = 1000  # Counting the edits of one pair takes 128 bytes a cell.

_PAIRS_A_CHUNK, _FEWEST_STRINGS_A_CHUNK = 2**17, 256


@dataclass
class CostLearning(StringSamples):
    """Rounds of expectation-maximisation, after each of which `objective` holds the new costs.

    A string counts as a copy of its winner's prototype and, less, of those around it. With
    `unit_classes`, its winner is the nearest unit of its own class. An edit may depend on `context`
    symbols beside it.
    """

    unit_classes: Array | None = None
    context: int = 0

    def assign(self, prototypes: Packed, grid: Grid) -> Assignment:
        def nearest(rows: Array) -> tuple[Array, Array]:
            distances = self.objective.metric.table(self.pool.counted[rows], prototypes)
            return np.where(self._may_win(rows), distances, np.inf).argmin(1), distances.min(1)

        chunks = _chunks(np.arange(len(self.pool)), prototypes)
        parts = map_chunks(nearest, chunks, n_jobs=self.n_jobs)
        winners, distances = map(np.concatenate, zip(*parts, strict=True))
        return Assignment(winners, float(np.average(distances, weights=self.pool.weights)))

    def average(self, prototypes: Packed, winners: Array, neighbourhood: Neighbourhood) -> Packed:
        shares = partial(self._shares, winners, neighbourhood)

        def reestimated(model: PairHMM) -> PairHMM:
            counts = self._count(model, prototypes, np.arange(len(winners)), shares)
            return self._estimator.estimate(model.contexts, counts)

        model = self.objective.metric
        if not isinstance(model, EditModel) or (self.context and not model.contexts.levels):
            guess = self._estimator.first_guess(prototypes[winners], self.context)
            model = EditModel.of(reestimated(guess))
        self._use(reestimated(model))
        return prototypes

    def fingerprint(self, prototypes: Packed) -> str:
        metric = self.objective.metric
        costs = metric.probabilities.tobytes() if isinstance(metric, EditModel) else b""
        return xxh3_64_hexdigest(super().fingerprint(prototypes).encode() + costs)

    def _shares(self, winners: Array, neighbourhood: Neighbourhood, rows: Array) -> Array:
        """How much each of some strings counts at each unit."""
        units, strengths = neighbourhood.table
        shares = _spread(units[winners[rows]], strengths, len(units))
        shares *= np.where(self._may_win(rows), 1, settings.OTHER_CLASSES)
        return np.asarray(shares * self._repetitions[rows, None])

    def _count(
        self, model: PairHMM, prototypes: Packed, rows: Array, shares: Callable[[Array], Array]
    ) -> Array:
        """`count_edits` for some of the pool; `shares` gives those of any rows."""

        def count(some: Array) -> Array:
            return count_edits(model, self.pool.counted[some], prototypes, shares(some))

        parts = stream_chunks(count, _chunks(rows, prototypes), n_jobs=self.n_jobs)
        return np.asarray(sum(parts))

    def _may_win(self, rows: Array) -> Array:
        """The units of each string's class, or all if its class has none: (strings, units)."""
        if self.unit_classes is None or self.pool.classes is None:
            return np.ones((1, 1), bool)
        is_own = self.pool.classes[rows, None] == self.unit_classes
        return np.asarray(is_own | ~is_own.any(1, keepdims=True))

    def _use(self, model: PairHMM) -> None:
        self.objective = self.objective._replace(metric=EditModel.of(model))

    @cached_property
    def _estimator(self) -> EditEstimator:
        return EditEstimator.of(self.pool.strings.value)

    @cached_property
    def _repetitions(self) -> Array:
        return as_repetitions(self.pool.weights)


class Respelling(CostLearning):
    """Rounds that learn costs, and then give each unit the average of its strings under them."""

    def average(self, prototypes: Packed, winners: Array, neighbourhood: Neighbourhood) -> Packed:
        super().average(prototypes, winners, neighbourhood)
        grid, rows = neighbourhood.grid, np.arange(len(winners))
        averages = self.blend(prototypes, winners, *Neighbourhood(grid, self.final_radius).table)
        if self.final_radius:
            return averages
        edits = Levenshtein().paired(self.pool.counted, averages, rows, winners)
        return self.reseeded(averages, winners, edits, grid)


@dataclass
class CostTuning(CostLearning):
    """Rounds of gradient ascent on the costs, with steps in proportion to the round's radius.

    They raise the odds that a string's winner is of its class, the odds that its runner-up touches
    the winner (by `order`), and, to keep the costs true, its likelihood.
    """

    order: float = 0.0
    scale: float = 1.0  # Of batches and steps. The longer a string, the more a step moves it.

    def average(self, prototypes: Packed, winners: Array, neighbourhood: Neighbourhood) -> Packed:
        grid = neighbourhood.grid
        weights = self.pool.weights
        random = self.generator(prototypes)
        assert isinstance(self.objective.metric, EditModel)
        ascent = Ascent(self.objective.metric)
        size = round(settings.TUNING_BATCH * self.scale)
        for _ in range(settings.TUNING_STEPS):
            times = random.multinomial(size, weights / weights.sum())
            shares = partial(self._gradient, ascent.model, prototypes, times, grid)
            counts = self._count(ascent.model, prototypes, np.flatnonzero(times), shares)
            ascent.step(counts, settings.TUNING_RATE * self.scale * neighbourhood.radius)
        self._use(ascent.model)
        return prototypes

    def _gradient(
        self, model: PairHMM, prototypes: Packed, times: Array, grid: Grid, rows: Array
    ) -> Array:
        """In the log likelihood at each unit, for strings that were drawn so many `times`."""
        distances = EditModel.of(model).table(self.pool.counted[rows], prototypes)
        scores = -distances / settings.TEMPERATURE
        in_class = softmax(np.where(self._may_win(rows), scores, -np.inf), 1)
        slopes = (1 + settings.LIKELIHOOD_WEIGHT) * in_class - softmax(scores, 1)
        if len(grid) > 1:
            winners = scores.argmax(1)
            is_beside = _spread(grid.touching[winners], 1.0, len(grid))
            scores[np.arange(len(rows)), winners] = -np.inf
            beside = softmax(np.where(is_beside, scores, -np.inf), 1)
            anywhere = softmax(scores - settings.ORDER_MARGIN * is_beside, 1)
            slopes += settings.ORDER_WEIGHT * self.order * (beside - anywhere)
        return np.asarray(slopes * times[rows, None])


def _chunks(rows: Array, prototypes: Packed) -> list[Array]:
    size = max(_PAIRS_A_CHUNK // len(prototypes), _FEWEST_STRINGS_A_CHUNK)
    return [rows[run] for run in slices(len(rows), size)]


def _spread(units: Array, values: Array | float, unit_count: int) -> Array:
    """A table (rows, `unit_count`) with `values` at each row's `units`, and 0 elsewhere."""
    table = np.zeros((len(units), unit_count + 1))  # The last column stands for NO_UNIT.
    np.put_along_axis(table, units, values, 1)
    return table[:, :-1]
