"""Kohonen's batch map, for anything that can be matched and averaged."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from operator import itemgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.runtime.arrays import Array

Prototypes = TypeVar("Prototypes")

_RADII_IN_REACH = 3.0  # Past this the Gaussian is below 1.2%.


@dataclass(frozen=True)
class Neighbourhood:
    """How much the samples of one unit count at another: a Gaussian of their distance."""

    grid: Grid
    radius: float

    @cached_property
    def table(self) -> tuple[Array, Array]:
        """The units in reach of each unit, as `Grid.within` gives them, and their strengths."""
        units, distances = self.grid.within(
            max(1, _RADII_IN_REACH * self.radius) * (self.radius > 0)
        )
        return units, np.exp(-0.5 * (distances / (self.radius or 1)) ** 2)

    def smooth(self, sums: Array) -> Array:
        """Spread per-unit `sums`, of shape (units, ...), over the units in reach."""
        from scipy.sparse import csr_array

        units, strengths = self.table
        row, column = np.nonzero(units != NO_UNIT)
        weights = strengths[column].astype(np.result_type(sums, np.float32))
        spread = csr_array((weights, (row, units[row, column])), shape=(len(units),) * 2)
        return np.asarray(spread @ sums.reshape(len(units), -1)).reshape(sums.shape)


class Assignment(NamedTuple):
    """The winning unit of each sample, and the mean distance to the winners."""

    winners: Array
    error: float


class TrainingData(Protocol[Prototypes]):
    """Training data, with the two steps that depend on what they are."""

    def assign(self, prototypes: Prototypes, grid: Grid) -> Assignment:
        """Find each sample's winner."""

    def average(
        self, prototypes: Prototypes, winners: Array, neighbourhood: Neighbourhood
    ) -> Prototypes:
        """Give each unit the average of the samples in its neighbourhood."""

    def fingerprint(self, prototypes: Prototypes) -> Hashable:
        """A small value that is equal only for equal prototypes."""


class Bookmark(NamedTuple):
    """Where training stands: the index of the next radius, and the fingerprints seen at it."""

    step: int = 0
    seen: tuple[Hashable, ...] = ()


class Round(NamedTuple, Generic[Prototypes]):
    """The map after one round, and the assignment of the samples to it."""

    radius: float
    prototypes: Prototypes
    assignment: Assignment
    bookmark: Bookmark


def batch_map(
    samples: TrainingData[Prototypes],
    prototypes: Prototypes,
    grid: Grid,
    radii: Iterable[float],
    bookmark: Bookmark | None = None,
) -> Iterator[Round[Prototypes]]:
    """Run one round of averaging and assigning for each radius, and yield it.

    Once the prototypes repeat at a radius, unchanged or in a cycle, its other rounds are skipped.
    Given a round's prototypes and bookmark, training goes on exactly as it would have.
    """
    first_step, seen = bookmark or Bookmark()
    assignment = samples.assign(prototypes, grid)
    for radius, run in groupby(islice(enumerate(radii), first_step, None), key=itemgetter(1)):
        steps = [step for step, _ in run]
        neighbourhood = Neighbourhood(grid, radius)
        seen = seen or (samples.fingerprint(prototypes),)
        for step in steps:
            prototypes = samples.average(prototypes, assignment.winners, neighbourhood)
            assignment = samples.assign(prototypes, grid)
            fingerprint = samples.fingerprint(prototypes)
            is_last = fingerprint in seen or step == steps[-1]
            seen = () if is_last else (*seen, fingerprint)
            next_step = (steps[-1] if is_last else step) + 1
            yield Round(radius, prototypes, assignment, Bookmark(next_step, seen))
            if is_last:
                break
