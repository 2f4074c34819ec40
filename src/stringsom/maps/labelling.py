"""Give each unit of a map the label of the strings that it wins."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stringsom.maps.grid import Grid
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.search.scan import scan_nearest
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.columns import check_labels
from stringsom.symbols.packed import Packed


@dataclass(frozen=True, eq=False)
class Votes(Saveable):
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
        from scipy.sparse import csr_array

        shape = unit_count, len(self.classes)
        return csr_array((self.weights, (self.units, self.class_indices)), shape=shape)

    def merged(self) -> "Votes":
        """The same with one entry for each pair of unit and class, in their order."""
        cells, places = np.unique(self._cells(self.units), return_inverse=True)
        units, indices = np.divmod(cells, len(self.classes))
        return Votes(self.classes, units, indices, np.bincount(places, self.weights))

    def majorities(self, prototypes: Packed, metric: Metric, grid: Grid) -> Array:
        """Each unit's commonest class, as an index; its neighbours' votes break ties.

        A unit that won nothing takes the class of the nearest prototype that did.
        """
        votes = self.merged()
        order = np.lexsort((-votes._of_neighbours(grid), -votes.weights, votes.units))
        order = order[votes.weights[order] > 0]
        voted, firsts = np.unique(votes.units[order], return_index=True)
        majorities = np.full(len(grid), -1)
        majorities[voted] = votes.class_indices[order[firsts]]
        silent = np.flatnonzero(majorities < 0)
        nearest, _ = scan_nearest(prototypes[silent], prototypes[voted], metric, n_jobs=1)
        majorities[silent] = majorities[voted[nearest[:, 0]]]
        return majorities

    def _cells(self, units: Array) -> Array:
        """A number for each entry's class at these units. It is negative at NO_UNIT."""
        return np.asarray(units * len(self.classes) + self.class_indices)

    def _of_neighbours(self, grid: Grid) -> Array:
        """For each of the merged entries, the weight of its class at the units around it."""
        cells, around = self._cells(self.units), self._cells(grid.neighbours[self.units].T)
        places = cells.searchsorted(around).clip(max=len(cells) - 1)
        return np.asarray((self.weights[places] * (cells[places] == around)).sum(axis=0))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        classes = checked_type(state["classes"], np.ndarray)
        units = checked_array(state["units"], np.int64, [None], 0)
        indices = checked_array(state["class_indices"], np.int64, units.shape, 0, len(classes) - 1)
        return cls(classes, units, indices, checked_array(state["weights"], float, units.shape, 0))
