"""Improve prototypes one by one, for the fit and the order of the map together.

A median serves only the strings that its unit wins. Here a unit also sees those that it could win,
and those for which it is, or could be, the runner-up.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stringsom.maps import settings
from stringsom.maps.batch import Assignment, Neighbourhood
from stringsom.maps.grid import NO_UNIT, TOUCHING_DISTANCE, Grid
from stringsom.maps.sammon import dissimilarities, own_distances
from stringsom.maps.training.rivalry import (
    FAR,
    RIVALS,
    Prices,
    Rivals,
    adopt_cheapest,
)
from stringsom.maps.training.string_samples import StringSamples
from stringsom.maps.training.swaps import best_swaps
from stringsom.maps.training.trials import Proposer, roughness
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices, stream_chunks
from stringsom.search.scan import scan_nearest
from stringsom.symbols.packed import Packed

_UNITS_A_GROUP = 64
_STRINGS_TO_GAUGE = 32


@dataclass
class Refinement(StringSamples):
    """Rounds in which each unit in turn takes the candidate that costs the whole map least.

    `order` is the price of a topographic error, as a share of the usual distance between strings.
    """

    order: float = 0.0
    _nearest: tuple[Array, Array] = field(init=False)  # Units and distances, (strings, RIVALS).

    def assign(self, prototypes: Packed, grid: Grid) -> Assignment:
        metric = self.objective.metric
        self._nearest = scan_nearest(self.pool.counted, prototypes, metric, RIVALS, self.n_jobs)
        winners, distances = (table[:, 0] for table in self._nearest)
        return Assignment(winners, float(np.average(distances, weights=self.pool.weights)))

    def average(self, prototypes: Packed, winners: Array, neighbourhood: Neighbourhood) -> Packed:
        grid = neighbourhood.grid
        random = self.generator(prototypes)
        units, distances = self._nearest
        if self.order:
            partners = best_swaps(units, distances, self.pool.weights, grid)
            prototypes, units = prototypes[partners], partners[units]
        others = self._other_starts(prototypes, units[:, 0].copy(), distances[:, 0], grid, random)
        proposer = Proposer(
            Packed.concatenate([self.pool.counted, prototypes]),
            Packed.concatenate([prototypes, others]),
            Rivals.of(units, distances, grid),
            self._prices(grid),
            self.objective._replace(power=1),
            self._edit_size,
            self._are_states,
            grid,
        )
        return self._adopt(proposer, random.permutation(len(grid)))

    def _adopt(self, proposer: Proposer, units: Array) -> Packed:
        """Trials are prepared ahead on other threads, so only their outcomes see earlier ones."""
        rivals, chosen = Rivals(*map(np.copy, proposer.rivals)), {}
        groups = [units[run] for run in slices(len(units), _UNITS_A_GROUP)]
        places = proposer.grid.positions
        for trials in stream_chunks(
            Proposer.trials, groups, proposer, n_jobs=self.n_jobs, distribute=True
        ):
            for unit, candidates, rows, distances in trials:
                best = adopt_cheapest(rivals, proposer.prices, places[unit], rows, distances)
                chosen[unit] = candidates.row(best)
        return Packed.from_rows([chosen[unit] for unit in sorted(chosen)], proposer.starts.alphabet)

    def _other_starts(
        self,
        prototypes: Packed,
        winners: Array,
        distances: Array,
        grid: Grid,
        random: np.random.Generator,
    ) -> Packed:
        """For each unit, the prototype of a random neighbour, or a random string that it wins."""
        around = np.column_stack([grid.neighbours, np.arange(len(grid))])
        draws = random.random(around.shape) * (around != NO_UNIT)
        donors = around[np.arange(len(grid)), draws.argmax(1)]
        lots = self.pool.weights * (distances > 0) / random.exponential(size=len(winners))
        luckiest_last = lots.argsort()
        members = np.full(len(grid), -1)
        members[winners[luckiest_last]] = luckiest_last
        rows = np.where(random.random(len(grid)) < settings.STRING_STARTS, members[donors], -1)
        return self.reseeded(self.replaced(prototypes[donors], rows), winners, distances, grid)

    def _prices(self, grid: Grid) -> Prices:
        """Where a map is far from ordered, order would cost too much of its fit."""
        weights, power = self.pool.weights, self.objective.power
        order = self.order / max(self._disorder(grid) / settings.WITHIN_REACH, 1)
        tension = settings.TENSION * order * weights.sum() / grid.neighbours.size
        weights = np.r_[weights, np.full(len(grid), tension)]
        return Prices(weights, power, order * self._usual_distance**power)

    def _disorder(self, grid: Grid) -> float:
        """About the topographic error of the last assignment."""
        units, distances = self._nearest
        if len(grid) < 3:
            return 0.0
        rows, places = np.nonzero(distances[:, 1:] == distances[:, 1:2])
        gaps = grid.positions[units[rows, 0]] - grid.positions[units[rows, places + 1]]
        errors = np.bincount(rows, np.hypot(*gaps.T) > TOUCHING_DISTANCE) / np.bincount(rows)
        return float(np.average(errors, weights=self.pool.weights))

    @cached_property
    def _are_states(self) -> bool:
        strings = self.pool.counted
        return bool(len(strings.codes) > settings.LONG_SPELL * roughness(strings).sum())

    @cached_property
    def _usual_distance(self) -> float:
        some = self.pool.counted[:_STRINGS_TO_GAUGE]
        metric = self.objective.metric
        return _typical(dissimilarities(some, some, own_distances(some, metric), metric))

    @cached_property
    def _edit_size(self) -> float:
        """How much one substitution usually adds to a distance."""
        some = self.pool.counted[:_STRINGS_TO_GAUGE]
        metric = self.objective.metric
        middles = (some.offsets[:-1] + some.lengths // 2)[some.lengths > 0]
        edited = Packed(some.codes.copy(), some.offsets, some.alphabet)
        edited.codes[middles] = (edited.codes[middles] + 1) % len(some.alphabet)
        return _typical(metric.table(edited, some).diagonal() - own_distances(some, metric))


def _typical(distances: Array) -> float:
    usable = distances[(distances > 0) & (distances < FAR)]
    return float(np.median(usable)) if len(usable) else 1.0
