"""The self-organizing map of strings, as a scikit-learn estimator."""

from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from stringsom.averages.generalized import POWERS
from stringsom.averages.lists import Objective, check_size
from stringsom.errors import InputError, check_choice, check_limit
from stringsom.maps.estimator import StringEstimator, one_column, table_width
from stringsom.maps.grid import Grid
from stringsom.maps.labelling import Votes
from stringsom.maps.matching import BestMatches, Matcher
from stringsom.maps.string_map import RoundRecord, StringMap, weighted_mean
from stringsom.maps.string_samples import Pool
from stringsom.maps.training import Checkpoint, plan_stages, train
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.search.scan import cdist
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.columns import Seed, check_labels, check_weights, random_generator
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

MAX_RADIUS = 5


class StringSOM(
    TransformerMixin,  # type: ignore[misc]
    StringEstimator,
    StringMap,
):
    """Kohonen and Somervuo's map: a grid of prototype strings in which neighbours are alike.

    A round of training takes time in proportion to distinct strings × units; memory is linear.

    Parameters
    ----------
    shape : (columns, rows)
    average : "median" or "mean"
        What each prototype is of the strings in its neighbourhood.
    metric : a name, a metric object or a function
    topology : "hexagonal" or "rectangular"
    radius : float
        The width of the neighbourhood at the end, in units. At 0 each prototype ends as the average
        of its own strings, which fits them best; 0.5 to 1 gives a smoother map.
    warm_start : bool
        Make `fit` go on from the trained map, as `partial_fit` does.
    checkpoint : path or None
        A file that is written after every round and removed at the end. If `fit` finds it, it goes
        on from there, to the same result.
    random_state, n_jobs
        The same seed gives the same map on any number of threads.

    Attributes
    ----------
    prototypes_ : list of strings, one for each unit, row by row
    positions_ : (units, 2), with neighbours 1 apart
    labels_ : (strings,), the winning unit of each training string
    hits_ : (units,), the weight of the training strings that each unit won
    u_matrix_ : (units,), the mean distance to the neighbours' prototypes
    edge_distances_ : (edges,), the distance along each of ``grid_.edges``
    quantization_error_, topographic_error_ : float, of the training strings
    classes_, unit_labels_ : (classes,) and (units,); None without labels
    class_hits_ : sparse (units, classes); None without labels
    history_ : a `RoundRecord` for each round

    Examples
    --------
    >>> from stringsom import garble
    >>> strings = garble("HELSINKI", 50, 0.2) + garble("TAMPERE", 50, 0.2)
    >>> som = StringSOM(shape=(2, 1)).fit(strings)
    >>> [som.prototypes_[unit] for unit in som.predict(["HELSNKI", "TAMPRE"])]
    ['HELSINKI', 'TAMPERE']
    """

    def __init__(
        self,
        shape: tuple[int, int] = (13, 9),
        average: str = "median",
        metric: MetricLike = "levenshtein",
        *,
        topology: str = "hexagonal",
        radius: float = 0.0,
        warm_start: bool = False,
        checkpoint: PathLike | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.shape = shape
        self.average = average
        self.metric = metric
        self.topology = topology
        self.radius = radius
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Strings, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the strings `X`. Labels `y` play no part in that; they label the units."""
        return self._fit(X, y, sample_weight, self.warm_start and hasattr(self, "grid_"))

    def partial_fit(self, X: Strings, y: Any = None, sample_weight: Any = None) -> Self:
        """Go on training with new strings.

        The earlier ones still count: each prototype stands in for them, with the weight of its
        hits. Hits and labels add up.
        """
        return self._fit(X, y, sample_weight, hasattr(self, "grid_"))

    def fit_predict(self, X: Strings, y: Any = None, sample_weight: Any = None) -> Array:
        """Train, and return the winning unit of each string."""
        return self.fit(X, y, sample_weight).labels_

    def transform(self, X: Strings) -> Array:
        """The distance from each string to every unit, of shape (strings, units)."""
        self._check_fitted()
        return cdist(X, self._prototypes, self.metric_, n_jobs=self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of `transform`."""
        self._check_fitted()
        return np.array([f"unit{unit}" for unit in range(len(self.grid_))], object)

    def score(self, X: Strings, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the quantization error, so that higher is better."""
        return -self.quantization_error(X, sample_weight)

    def _fit(self, X: Strings, y: Any, sample_weight: Any, goes_on: bool) -> Self:
        grid, objective = self._settings()
        if goes_on and grid != self.grid_:
            raise InputError(f"a trained map keeps its grid, which is {self.grid_}")
        strings = pack(X, self.alphabet_ if goes_on else None)
        if not len(strings):
            raise InputError("there are no strings to train on")
        check_size(strings)
        weights = check_weights(sample_weight, len(strings), "sample_weight")
        if not (goes_on or weights.all()):  # Strings without weight must not renumber the symbols.
            strings = pack(strings, pack(strings[np.flatnonzero(weights)].unpack()).alphabet)
        # A pipeline hands its target to every step, and one of several columns is not labels.
        is_unlabelled = y is None or table_width(y) > 1
        labels = None if is_unlabelled else check_labels(one_column(y), len(strings))
        old_hits, votes = (self.hits_, self._votes) if goes_on else (np.zeros(len(grid)), None)
        if goes_on:
            start = pack(self._prototypes, strings.alphabet)
            data = distinct(Packed.concatenate([strings, start]), np.r_[weights, old_hits])
        else:
            start, data = None, distinct(strings, weights)

        prototypes, history, matches = self._train(data.strings, data.weights, start)
        winners, distances, disorder = (field[data.inverse[: len(strings)]] for field in matches)
        if labels:
            new_votes = Votes(labels[0], winners, labels[1], weights)
            votes = (votes + new_votes if votes else new_votes).merged()
        self._set_map(grid, objective.metric, prototypes, votes)
        self.labels_ = winners
        self.hits_ = old_hits + np.bincount(winners, weights, len(grid))
        self.quantization_error_ = weighted_mean(distances, weights)
        self.topographic_error_ = weighted_mean(disorder, weights)
        self.history_ = history
        return self

    def _settings(self) -> tuple[Grid, Objective]:
        if np.shape(self.shape) != (2,):
            raise InputError(f"shape must be (columns, rows), not {self.shape!r}")
        if not isinstance(self.radius, Real) or not self.radius >= 0:
            raise InputError(f"radius must be a number from 0 up, not {self.radius!r}")
        check_limit(self.radius, MAX_RADIUS, "the radius")
        check_choice(self.average, tuple(POWERS), "average")
        objective = Objective(resolve_metric(self.metric), POWERS[self.average])
        return Grid(*self.shape, self.topology), objective

    def _train(
        self, strings: Packed, weights: Array, start: Packed | None
    ) -> tuple[Packed, list[RoundRecord], BestMatches]:
        grid, objective = self._settings()
        stages = plan_stages(grid, float(self.radius), len(strings), start is not None)
        reached = Checkpoint("", int(random_generator(self.random_state).integers(2**62)), start)
        if self.checkpoint is not None:
            seed = self.random_state if isinstance(self.random_state, int) else None
            job = (strings, weights, start, stages, objective, seed)
            reached = reached.resumed(self.checkpoint, job)
        pool, places = Pool.draw(strings, weights, reached.seed)
        rounds = train(pool, objective, stages, reached, self.n_jobs)
        for reached in track(rounds, "Training the map"):
            if self.checkpoint is not None:
                reached.save(self.checkpoint)
        if self.checkpoint is not None:
            Path(self.checkpoint).unlink(missing_ok=True)
        prototypes = checked_type(reached.prototypes, Packed)
        matcher = Matcher(prototypes, objective.metric, grid)
        matches = matcher.match(pool.strings, len(strings), self.n_jobs)
        return prototypes, list(reached.history), BestMatches(*(field[places] for field in matches))

    def _state(self) -> State:
        return {
            "params": {**self._params_state(), "checkpoint": None},
            "grid": self.grid_,
            "metric": self.metric_,
            "prototypes": self._prototypes,
            "votes": self._votes,
            "winners": self.labels_.astype(np.int32),
            "hits": self.hits_,
            "errors": [self.quantization_error_, self.topographic_error_],
            "history": self.history_,
        }
