"""The self-organizing map of strings, as a scikit-learn estimator."""

from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from stringsom.averages.generalized import POWERS
from stringsom.averages.lengths import Length, average_length
from stringsom.averages.lists import Objective, check_size
from stringsom.errors import InputError, check_choice, check_limit
from stringsom.maps.estimator import StringEstimator, one_column, table_width
from stringsom.maps.grid import Grid
from stringsom.maps.labelling import Votes
from stringsom.maps.matching import Matcher
from stringsom.maps.string_map import StringMap, weighted_mean
from stringsom.maps.training.learning import MAX_LEARNED_LENGTH
from stringsom.maps.training.plan import METHODS, Recipe
from stringsom.maps.training.run import Checkpoint, train
from stringsom.maps.training.string_samples import Pool
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.search.scan import cdist
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.columns import Seed, check_labels, check_weights, random_generator
from stringsom.symbols.distinct import Distinct, distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack
from stringsom.symbols.states import step_names

MAX_RADIUS, MAX_ORDER = 5, 10
LEARNED = "learned"


class StringSOM(
    TransformerMixin,  # type: ignore[misc]
    StringEstimator,
    StringMap,
):
    """A self-organizing map: a grid of prototype strings in which neighbours are alike.

    Training takes time in proportion to distinct strings × units at most; memory is linear.

    Parameters
    ----------
    shape : (columns, rows)
    average : "median" or "mean"
        Whether prototypes lower the sum of their strings' distances, or of the squares.
    metric : a name, a metric object or a function
        With "learned", the map learns edit costs as it trains, and uses labels if it gets any.
    method : "ordered" or "paper"
        "ordered" lays the strings out as a relational SOM does, and then refines each prototype for
        fit and order together. "paper" is Kohonen and Somervuo's growing batch map.
    order : float
        What a topographic error costs the method "ordered", as a share of the usual distance
        between two strings. 0 gives the best fit.
    length : int, "any" or None
        The length of the prototypes. By default, equally long sequences keep theirs.
    topology : "hexagonal" or "rectangular"
    radius : float
        Above 0, each prototype ends as the average of a neighbourhood this wide, in units, and is
        not refined. 0.5 to 1 gives a smooth map, in which prototypes repeat.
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
    metric_ : the metric object; for "learned", an `EditModel`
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
        method: str = "ordered",
        order: float = 0.8,
        length: Length = None,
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
        self.method = method
        self.order = order
        self.length = length
        self.topology = topology
        self.radius = radius
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Strings, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the strings `X`. Labels `y` label the units; only learned costs use them."""
        return self._fit(X, y, sample_weight, self.warm_start and hasattr(self, "grid_"))

    def partial_fit(self, X: Strings, y: Any = None, sample_weight: Any = None) -> Self:
        """Go on training with new strings.

        The earlier ones still count: each prototype stands in for them, with the weight of its
        hits. Hits and labels add up. Learned costs stay as they are.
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
        strings, weights = _weighted(X, sample_weight, self.alphabet_ if goes_on else None)
        # A pipeline hands its target to every step, and one of several columns is not labels.
        is_unlabelled = y is None or table_width(y) > 1
        labels = None if is_unlabelled else check_labels(one_column(y), len(strings))
        old_hits, votes = (self.hits_, self._votes) if goes_on else (np.zeros(1), None)
        if goes_on:
            start = pack(self._prototypes, strings.alphabet)
            data = distinct(Packed.concatenate([strings, start]), np.r_[weights, old_hits])
        else:
            start, data = None, distinct(strings, weights)
        recipe = self._recipe(data.strings[data.weights.nonzero()[0]], goes_on)
        classes = None
        if labels and recipe.learns_costs:
            data, classes = _by_class(data, labels[1], weights)

        reached, pool, places = self._train(recipe, data, classes, start)
        prototypes = checked_type(reached.prototypes, Packed)
        costs = self.metric_ if goes_on and self.metric == LEARNED else reached.costs
        matcher = Matcher(prototypes, costs or recipe.objective.metric, recipe.grid)
        matches = matcher.match(pool.strings, len(places), self.n_jobs)
        rows = places[data.inverse]
        winners, distances, disorder = (field[rows[: len(strings)]] for field in matches)
        if labels:
            new_votes = Votes(labels[0], winners, labels[1], weights)
            votes = (votes + new_votes if votes else new_votes).merged()
        self._set_map(recipe.grid, matcher.metric, prototypes, votes)
        self.labels_ = winners
        self.history_ = list(reached.history)
        self.hits_ = old_hits + np.bincount(winners, weights, len(recipe.grid))
        self.quantization_error_ = weighted_mean(distances, weights)
        self.topographic_error_ = weighted_mean(disorder, weights)
        if steps := step_names(X):
            self.metadata["steps"] = steps
        return self

    def _recipe(self, strings: Packed, goes_on: bool) -> Recipe:
        if np.shape(self.shape) != (2,):
            raise InputError(f"shape must be (columns, rows), not {self.shape!r}")
        for name, most in (("radius", MAX_RADIUS), ("order", MAX_ORDER)):
            value = getattr(self, name)
            if not isinstance(value, Real) or not float(value) >= 0:
                raise InputError(f"{name} must be a number from 0 up, not {value!r}")
            check_limit(float(value), most, f"the {name}")
        check_choice(self.average, tuple(POWERS), "average")
        check_choice(self.method, METHODS, "method")
        grid = Grid(*self.shape, self.topology)
        is_learned = self.metric == LEARNED
        if is_learned and self.method == "paper":
            raise InputError("the paper's method does not learn costs: choose one or the other")
        if is_learned:
            check_limit(strings.longest, MAX_LEARNED_LENGTH, "the length of a string to learn from")
        if goes_on and grid != self.grid_:
            raise InputError(f"a trained map keeps its grid, which is {self.grid_}")
        length = average_length(strings, self.length)
        objective = Objective(self._first_metric(strings, goes_on), POWERS[self.average], length)
        # Learned costs are tuned to their prototypes, which plain medians disturb least.
        method = "paper" if is_learned and goes_on else self.method
        settings = method, float(self.radius), float(self.order)
        return Recipe(grid, objective, *settings, is_learned and not goes_on, goes_on)

    def _first_metric(self, strings: Packed, goes_on: bool) -> Metric:
        """The metric that training starts with. A map that goes on keeps its rarities."""
        if goes_on and isinstance(self.metric_, TfIdf):
            return self.metric_
        return resolve_metric("levenshtein" if self.metric == LEARNED else self.metric, strings)

    def _train(
        self, recipe: Recipe, data: Distinct, classes: Array | None, start: Packed | None
    ) -> tuple[Checkpoint, Pool, Array]:
        """The state after the last round, the pool, and the place of each of `data` in it."""
        reached = Checkpoint("", int(random_generator(self.random_state).integers(2**62)), start)
        if self.checkpoint is not None:
            seed = self.random_state if isinstance(self.random_state, int) else None
            job = (data.strings, data.weights, classes, start, recipe, seed)
            reached = reached.resumed(self.checkpoint, job)
        pool, places = Pool.draw(data.strings, data.weights, reached.seed, classes)
        rounds = train(pool, recipe, reached, self.n_jobs)
        for reached in track(rounds, "Training the map"):
            if self.checkpoint is not None:
                reached.save(self.checkpoint)
        if self.checkpoint is not None:
            Path(self.checkpoint).unlink(missing_ok=True)
        return reached, pool, places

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


def _weighted(X: Strings, sample_weight: Any, alphabet: Alphabet | None) -> tuple[Packed, Array]:
    strings = pack(X, alphabet)
    if not len(strings):
        raise InputError("there are no strings to train on")
    check_size(strings)
    weights = check_weights(sample_weight, len(strings), "sample_weight")
    if alphabet is None and not weights.all():  # Strings without weight must not renumber symbols.
        strings = pack(strings, pack(strings[np.flatnonzero(weights)].unpack()).alphabet)
    return strings, weights


def _by_class(data: Distinct, classes: Array, weights: Array) -> tuple[Distinct, Array]:
    """Part each distinct string by the classes of its copies, and give the class of each part."""
    count = classes.max() + 1
    pairs, inverse = np.unique(data.inverse * count + classes, return_inverse=True)
    parts = Distinct(data.strings[pairs // count], np.bincount(inverse, weights), inverse)
    return parts, pairs % count
