"""The lattice that a map's units lie on."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from stringsom.errors import InputError, check_choice, check_limit
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State

MAX_UNITS = 1_000_000
TOPOLOGIES = ("hexagonal", "rectangular")
NO_UNIT = -1
TOUCHING_DISTANCE = 1.5  # Takes in the corners of a square, but no further hexagon.

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Grid(Saveable):
    """Units in `rows` rows of `columns`, numbered row by row, with neighbours 1 apart.

    On a hexagonal grid the odd rows are shifted half a unit to the right.
    """

    columns: int
    rows: int
    topology: str = "hexagonal"

    def __post_init__(self) -> None:
        if not all(isinstance(side, Integral) and side >= 1 for side in self.shape):
            raise InputError(f"a map's shape is two whole numbers from 1 up, not {self.shape}")
        check_limit(int(self.columns) * int(self.rows), MAX_UNITS, "the number of units")
        check_choice(self.topology, TOPOLOGIES, "topology")

    def __len__(self) -> int:
        return int(self.columns * self.rows)

    def __reduce__(self) -> tuple[type, tuple[int, int, str]]:
        return Grid, (self.columns, self.rows, self.topology)

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows."""
        return self.columns, self.rows

    @cached_property
    def positions(self) -> Array:
        """The (x, y) of each unit, of shape (units, 2)."""
        row, column = np.divmod(np.arange(len(self)), self.columns)
        return np.column_stack(self._place(column, row))

    @cached_property
    def neighbours(self) -> Array:
        """The units at distance 1 from each: (units, 6 or 4), with NO_UNIT past the edges."""
        return np.ascontiguousarray(self.within(1)[0][:, 1:])

    @cached_property
    def touching(self) -> Array:
        """Like `neighbours`, but on a rectangular grid with those that share only a corner."""
        return np.ascontiguousarray(self.within(TOUCHING_DISTANCE)[0][:, 1:])

    @cached_property
    def edges(self) -> Array:
        """Each pair of neighbours once, the lower number first: (pairs, 2)."""
        unit, side = np.nonzero(self.neighbours > np.arange(len(self))[:, None])
        return np.column_stack([unit, self.neighbours[unit, side]])

    def adjacency(self, is_linked: Array | slice = slice(None)) -> Any:
        """A sparse (units, units) with ones, both ways, for all `edges` or the chosen ones."""
        from scipy.sparse import csr_array

        first, second = self.edges[is_linked].T
        ends = np.r_[first, second], np.r_[second, first]
        return csr_array((np.ones(2 * len(first)), ends), shape=(len(self),) * 2)

    def mean_around(self, edge_values: Array) -> Array:
        """For each unit, the mean of one value for each of its `edges`."""
        ends = self.edges.ravel()
        totals = np.bincount(ends, edge_values.repeat(2), len(self))
        return np.asarray(totals / np.bincount(ends, minlength=len(self)).clip(1))

    def within(self, radius: float) -> tuple[Array, Array]:
        """The units within `radius` of each unit, nearest first, and how far they are.

        The first array has the shape (units, k), starts with the unit itself and has NO_UNIT past
        the edges. The second has the shape (k,).
        """
        steps = np.arange(-int(radius * 1.5) - 1, int(radius * 1.5) + 2)
        right, down = (axis.ravel() for axis in np.meshgrid(steps, steps))
        lengths = np.hypot(*self._place(right, down))
        nearest = np.argsort(lengths.round(6), kind="stable")
        nearest = nearest[lengths[nearest] <= radius + _ROUNDING]
        right, down = right[nearest], down[nearest]
        row, column = np.divmod(np.arange(len(self))[:, None], self.columns)
        if self.topology == "hexagonal":
            column = column + (row & down & 1)
        row, column = row + down, column + right
        is_inside = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(is_inside, row * self.columns + column, NO_UNIT), lengths[nearest]

    def _place(self, column: Array, row: Array) -> tuple[Array, Array]:
        if self.topology == "hexagonal":
            return column + (row & 1) / 2, row * np.sqrt(0.75)
        return column.astype(float), row.astype(float)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(**state)
