"""Strings as the samples of a batch map."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from xxhash import xxh3_64_hexdigest

from stringsom.averages.lists import TO_THE_OPTIMUM, Lists, Objective, improve
from stringsom.maps import settings
from stringsom.maps.batch import Assignment, Neighbourhood
from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.maps.matching import BestMatches, Matcher
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import Shared
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed, offsets_of


@dataclass(frozen=True)
class Pool:
    """Distinct strings in falling order of priority, a weight divided by a uniform random number.

    Then the first strings of any subset are a fair sample of it, if each counts for its weight or
    for the priority of the first one left out, whichever is more (Duffield, Lund and Thorup).
    """

    strings: Shared[Packed]
    weights: Array
    priorities: Array
    classes: Array | None = None  # Where training uses labels. A string then recurs for each.

    @classmethod
    def draw(
        cls, strings: Packed, weights: Array, seed: int, classes: Array | None = None
    ) -> tuple["Pool", Array]:
        """The pool, and each string's place in it. Those with no weight lie past its end."""
        counted, priorities = weights > 0, weights.copy()
        priorities[counted] /= 1 - np.random.default_rng(seed).random(counted.sum())
        order = np.argsort(-priorities)
        head, places = order[: counted.sum()], np.empty_like(order)
        places[order] = np.arange(len(order))
        classes = None if classes is None else classes[head]
        return cls(Shared(strings[order]), weights[head], priorities[head], classes), places

    def __len__(self) -> int:
        return len(self.weights)

    def sample(self, size: int) -> "Pool":
        """A fair sample of at most `size` strings."""
        if size >= len(self):
            return self
        weights = np.maximum(self.weights[:size], self.priorities[size])
        classes = None if self.classes is None else self.classes[:size]
        return Pool(self.strings, weights, self.priorities[:size], classes)

    @cached_property
    def counted(self) -> Packed:
        """The strings that the weights are of."""
        return self.strings.value[: len(self)]


@dataclass
class StringSamples:
    """The two steps of the batch map, for strings."""

    pool: Pool
    objective: Objective
    final_radius: float
    n_jobs: int | None
    _matched: tuple[Packed, BestMatches] | None = field(default=None, init=False)
    _averaged: tuple[Packed, Array, Neighbourhood] | None = field(default=None, init=False)

    def match(self, prototypes: Packed, grid: Grid) -> BestMatches:
        """The winner of each string and its distance. Only those that may differ are found anew."""
        matcher = Matcher(prototypes, self.objective.metric, grid)
        strings = self.pool.strings
        if self._matched is None or len(self._matched[0]) != len(prototypes):
            found = matcher.winners(strings, len(self.pool), self.n_jobs)
        else:
            found = matcher.rematch(strings, *self._matched, self.n_jobs)
        self._matched = prototypes, found
        return found

    def assign(self, prototypes: Packed, grid: Grid) -> Assignment:
        winners, distances, _ = self.match(prototypes, grid)
        return Assignment(winners, float(np.average(distances, weights=self.pool.weights)))

    def average(self, prototypes: Packed, winners: Array, neighbourhood: Neighbourhood) -> Packed:
        sources, strengths = neighbourhood.table
        if neighbourhood.radius > self.final_radius:
            return self.blend(prototypes, winners, sources, strengths)
        strengths = strengths * self._is_outdated(winners, neighbourhood)[:, None]
        averages = self.blend(prototypes, winners, sources, strengths, TO_THE_OPTIMUM)
        self._averaged = averages, winners, neighbourhood
        if neighbourhood.radius:
            return averages
        grid = neighbourhood.grid
        return self.reseeded(averages, winners, self.match(prototypes, grid).distances, grid)

    def blend(
        self,
        starts: Packed,
        winners: Array,
        sources: Array,
        strengths: Array,
        max_sweeps: int = settings.ROUGH_SWEEPS,
    ) -> Packed:
        """Average for each start the lists of its `sources`, weighted by their `strengths`."""
        hits = np.bincount(winners, self.pool.weights, sources.max() + 1)
        by_unit = _members_by_unit(winners, len(hits))
        shares = np.where(sources == NO_UNIT, 0, strengths * hits[sources])
        shares /= np.maximum(shares.sum(1, keepdims=True), np.finfo(float).tiny)
        budget = settings.WIDE_LIST if sources.shape[1] > 1 else settings.OWN_LIST
        available = np.diff(by_unit[1])[sources] * (shares > 0)
        is_small = available.sum(1, keepdims=True) <= budget
        quotas = np.where(is_small, available, np.minimum(available, np.ceil(shares * budget)))
        quotas = quotas.astype(np.int64)
        lists = Lists(
            np.empty(quotas.sum(), np.int64), np.empty(quotas.sum()), offsets_of(quotas.sum(1))
        )
        _fill_lists(
            by_unit, (self.pool.weights, self.pool.priorities), sources, shares, quotas, lists
        )
        return improve(starts, self.pool.strings, lists, self.objective, max_sweeps, self.n_jobs)

    def fingerprint(self, prototypes: Packed) -> str:
        return xxh3_64_hexdigest(prototypes.codes.tobytes() + prototypes.offsets.tobytes())

    def generator(self, prototypes: Packed) -> np.random.Generator:
        """Random numbers for a round. They are the same if it is resumed from a checkpoint."""
        return np.random.default_rng(int(self.fingerprint(prototypes), 16))

    def _is_outdated(self, winners: Array, neighbourhood: Neighbourhood) -> Array:
        """Which units have another list than the one that their prototype is the average of."""
        if self._averaged is None or self._averaged[2] is not neighbourhood:
            return np.ones(len(neighbourhood.grid), bool)
        old_winners = self._averaged[1]
        moved = old_winners != winners
        has_changed = np.zeros(len(neighbourhood.grid) + 1, bool)  # The last stands for NO_UNIT.
        has_changed[old_winners[moved]] = has_changed[winners[moved]] = True
        return np.asarray(has_changed[neighbourhood.table[0]].any(1))

    def reseeded(self, prototypes: Packed, winners: Array, distances: Array, grid: Grid) -> Packed:
        """Give each unit that wins nothing a common string close to a nearby prototype.

        A far one would lower the quantization error no more, and would tear the map.
        """
        by_unit = _members_by_unit(winners, len(grid))
        if np.diff(by_unit[1]).all():
            return prototypes
        merits = self.pool.weights / np.where(distances > 0, distances, np.inf) ** 2
        losses = np.bincount(winners, self.pool.weights * distances, len(grid))
        return self.replaced(prototypes, _choose_seeds(by_unit, merits, losses, grid.positions))

    def replaced(self, prototypes: Packed, rows: Array) -> Packed:
        """The pool's strings at `rows`, but where a row is -1, the prototype in that place."""
        changed = np.flatnonzero(rows >= 0)
        picks = np.arange(len(rows))
        picks[changed] = len(rows) + np.arange(len(changed))
        strings = self.at_length(self.pool.strings.value[rows[changed]])
        return Packed.concatenate([prototypes, strings])[picks]

    def at_length(self, strings: Packed) -> Packed:
        """The nearest strings of the length that prototypes must have, if there is one."""
        if self.objective.length is None or (strings.lengths == self.objective.length).all():
            return strings
        count = len(strings)
        alone = Lists(np.arange(count), np.ones(count), np.arange(count + 1))
        return improve(strings, strings, alone, self.objective, 1, self.n_jobs)


@kernel
def _members_by_unit(winners: Array, unit_count: int) -> tuple[Array, Array]:
    """The samples sorted by winner, keeping their order, and where each unit's begin."""
    starts = np.zeros(unit_count + 2, np.int64)
    members = np.empty(len(winners), np.int64)
    for winner in winners:
        starts[winner + 2] += 1
    for unit in range(unit_count):
        starts[unit + 2] += starts[unit + 1]
    for sample, winner in enumerate(winners):
        members[starts[winner + 1]] = sample
        starts[winner + 1] += 1
    return members, starts[:-1]


@kernel
def _fill_lists(
    by_unit: tuple[Array, Array],
    pool: tuple[Array, Array],
    sources: Array,
    shares: Array,
    quotas: Array,
    lists: Lists,
) -> None:
    """Take each source's quota of strings, with weights that add up to its share."""
    (members, starts), (weights, priorities), filled = by_unit, pool, 0
    for unit in range(len(sources)):
        for side, quota in enumerate(quotas[unit]):
            if not quota:
                continue
            own = members[starts[sources[unit, side]] : starts[sources[unit, side] + 1]]
            floor = priorities[own[quota]] if quota < len(own) else 0.0
            total = 0.0
            for member in own[:quota]:
                total += max(weights[member], floor)
            for member in own[:quota]:
                lists.members[filled] = member
                lists.weights[filled] = max(weights[member], floor) / total * shares[unit, side]
                filled += 1


@kernel
def _choose_seeds(
    by_unit: tuple[Array, Array], merits: Array, losses: Array, positions: Array
) -> Array:
    """For each unit with no members, the best string of the worst of the nearest; or -1."""
    members, starts = by_unit
    seeds, candidates = np.empty(len(positions), np.int64), np.empty(len(positions), np.int64)
    for unit in range(len(positions)):
        candidates[unit] = _greatest(members[starts[unit] : starts[unit + 1]], merits)
    for unit in range(len(positions)):
        seeds[unit], donor, least_gap = -1, 0, np.inf
        for other in range(len(positions) if starts[unit] == starts[unit + 1] else 0):
            if candidates[other] >= 0:
                dx = positions[unit, 0] - positions[other, 0]
                dy = positions[unit, 1] - positions[other, 1]
                gap = round(dx * dx + dy * dy)
                if gap < least_gap or (gap == least_gap and losses[other] > losses[donor]):
                    seeds[unit], donor, least_gap = candidates[other], other, gap
        if seeds[unit] >= 0:
            merits[seeds[unit]], losses[donor] = 0.0, losses[donor] / 2
            candidates[donor] = _greatest(members[starts[donor] : starts[donor + 1]], merits)
    return seeds


@inline
def _greatest(members: Array, merits: Array) -> int:
    best, greatest = -1, 0.0
    for member in members:
        if merits[member] > greatest:
            best, greatest = member, merits[member]
    return best
