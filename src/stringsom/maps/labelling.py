"""Give each unit of a map the label of the strings that it wins."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from stringsom.maps.grid import Grid
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.search.scan import scan_nearest
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.columns import check_labels
from stringsom.symbols.packed import Packed

_TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Votes(Saveable, saved_as="maps.Votes"):
    """The weight of each class at each unit, as (unit, class, weight) in three arrays."""

    classes: Array
    units: Array
    class_indices: Array
    weights: Array

    def __add__(self, other: "Votes") -> "Votes":
        both = [*self.classes.tolist(), *other.classes.tolist()]
        classes, places = check_labels(both, len(both))
        indices = np.concatenate([self.class_indices, other.class_indices + len(self.classes)])
        units, weights = np.r_[self.units, other.units], np.r_[self.weights, other.weights]
        return Votes(classes, units, places[indices], weights)

    def table(self, unit_count: int) -> Any:
        """The summed weights as a sparse array of shape (units, classes)."""
        shape = unit_count, len(self.classes)
        return csr_array((self.weights, (self.units, self.class_indices)), shape=shape)

    def merged(self, unit_count: int) -> "Votes":
        """The same with one entry for each pair of unit and class."""
        table = self.table(unit_count).tocoo()
        return Votes(
            self.classes, table.row.astype(np.int64), table.col.astype(np.int64), table.data
        )

    def majorities(self, prototypes: Packed, metric: Metric, grid: Grid) -> Array:
        """Each unit's commonest class, as an index; its neighbours' votes break ties.

        A unit that won nothing takes the class of the nearest prototype that did.
        """
        table = self.table(len(grid))
        scores = table + _TIE_BREAK * (grid.adjacency() @ table).multiply(table > 0)
        majorities = np.asarray(scores.argmax(axis=1), np.int64).ravel()
        has_votes = table.sum(axis=1) > 0
        voted, silent = np.flatnonzero(has_votes), np.flatnonzero(~has_votes)
        nearest, _ = scan_nearest(prototypes[silent], prototypes[voted], metric, n_jobs=1)
        majorities[silent] = majorities[voted[nearest[:, 0]]]
        return majorities

    @classmethod
    def _from_state(cls, state: State) -> Self:
        classes = checked_type(state["classes"], np.ndarray)
        units = checked_array(state["units"], np.int64, [None], 0)
        indices = checked_array(state["class_indices"], np.int64, units.shape, 0, len(classes) - 1)
        return cls(classes, units, indices, checked_array(state["weights"], float, units.shape, 0))
