"""A trained map of strings: where strings fall on it, and how well they fit."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.errors import InputError
from stringsom.maps.grid import Grid
from stringsom.maps.labelling import Votes
from stringsom.maps.matching import BestMatches, Matcher, neighbour_distances
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import Shared
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.storage.trained import Trained
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.columns import check_weights
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack


class RoundRecord(NamedTuple):
    """One round of training. Before the last stage the error is that of a sample."""

    columns: int
    rows: int
    radius: float
    quantization_error: float


class StringMap(Trained):
    """All that a `StringSOM` does once it is trained."""

    labels_: Array
    hits_: Array
    quantization_error_: float
    topographic_error_: float
    history_: list[RoundRecord]

    def predict(self, X: Strings) -> Array:
        """The winning unit of each string, of shape (strings,)."""
        return self.match(X)[0]

    def match(self, X: Strings) -> tuple[Array, Array]:
        """The winning unit of each string, and the distance to its prototype."""
        return self._match(X, Matcher.winners)[:2]

    def predict_labels(self, X: Strings) -> Array:
        """The label of each string's winning unit."""
        winners = self.predict(X)
        if self.unit_labels_ is None:
            raise InputError("this map was trained without labels")
        return self.unit_labels_[winners]

    def hits(self, X: Strings, sample_weight: Any = None) -> Array:
        """The weight of the strings that each unit wins, of shape (units,)."""
        winners = self.predict(X)
        weights = check_weights(sample_weight, len(winners), "sample_weight")
        return np.bincount(winners, weights, len(self.grid_))

    def quantization_error(self, X: Strings, sample_weight: Any = None) -> float:
        """The mean distance from a string to its winner."""
        return weighted_mean(self.match(X)[1], sample_weight)

    def topographic_error(self, X: Strings, sample_weight: Any = None) -> float:
        """The share of strings whose second nearest unit does not touch the winner.

        Where units tie for second place, this is the mean over every choice among them.
        """
        return weighted_mean(self._match(X, Matcher.match).disorder, sample_weight)

    @property
    def alphabet_(self) -> Alphabet:
        """The symbols of the training strings."""
        self._check_fitted()
        return self._prototypes.alphabet

    @property
    def positions_(self) -> Array:
        self._check_fitted()
        return self.grid_.positions

    @property
    def class_hits_(self) -> Any:
        self._check_fitted()
        return self._votes and self._votes.table(len(self.grid_))

    @cached_property
    def edge_distances_(self) -> Array:
        self._check_fitted()
        return neighbour_distances(self._prototypes, self.metric_, self.grid_)

    @property
    def u_matrix_(self) -> Array:
        self._check_fitted()
        return self.grid_.mean_around(self.edge_distances_)

    def _match(self, X: Strings, how: Callable[..., BestMatches]) -> BestMatches:
        strings = pack(X, self.alphabet_)
        matcher = Matcher(self._prototypes, self.metric_, self.grid_)
        return how(matcher, Shared(strings), len(strings), self.n_jobs)

    def _set_map(self, grid: Grid, metric: Metric, prototypes: Packed, votes: Votes | None) -> None:
        self.grid_, self.metric_, self._prototypes, self._votes = grid, metric, prototypes, votes
        self.prototypes_ = prototypes.unpack()
        self.__dict__.pop("edge_distances_", None)
        self.classes_ = self.unit_labels_ = None
        if votes:
            self.classes_ = votes.classes
            self.unit_labels_ = votes.classes[votes.majorities(prototypes, metric, grid)]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        grid = checked_type(state["grid"], Grid)
        prototypes = checked_type(state["prototypes"], Packed)
        if len(prototypes) != len(grid):
            raise ValueError("the number of prototypes does not fit the grid")
        som = cls._with_params(state["params"])
        votes = state["votes"] and checked_type(state["votes"], Votes)
        som._set_map(grid, checked_type(state["metric"], Metric), prototypes, votes)
        winners = checked_array(state["winners"], np.int32, [None], 0, len(grid) - 1)
        som.labels_ = winners.astype(int)
        som.hits_ = checked_array(state["hits"], np.float64, [len(grid)], 0)
        som.quantization_error_, som.topographic_error_ = map(float, state["errors"])
        som.history_ = [RoundRecord(*record) for record in state["history"]]
        return som


def weighted_mean(values: Array, sample_weight: Any) -> float:
    """The mean of one value for each string."""
    if not len(values):
        raise InputError("there are no strings to measure")
    weights = check_weights(sample_weight, len(values), "sample_weight")
    return float(np.average(values, weights=weights))
