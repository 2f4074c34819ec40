"""Exact search where edits have costs of their own: guess, bound, shortlist, verify."""

from typing import ClassVar

import numpy as np

from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.search.budget import ScanTime
from stringsom.search.filtered import ANY_RADIUS, M, Search, Wanted, scan_for
from stringsom.search.filters.by_edits import UnitCostSearch
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.scan import Scan
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed, offsets_of

_UNIT_SHARE = 0.2  # Of the budget, for a search at unit costs, whose answer may prove useless.
_CANDIDATES_A_GROUP = 256
_SCANNED_FOR_ONE_VERIFIED = 64
_ROUNDING = 1e-4  # Relative; more than float32 loses in adding up the costs of a radius of edits.


class BoundedSearch(Search[M]):
    """The references nearest at unit costs bound the k-th distance; subclasses find all within."""

    has_filter = True
    overheads = (100_000, 2000)
    nanoseconds_a_cell: ClassVar[float] = 0.1
    extra_guesses: ClassVar[int] = 3

    def __init__(self, references: Packed, metric: M, saved: State | None = None) -> None:
        super().__init__(references, metric)
        self.unit = UnitCostSearch(references, Levenshtein(), saved)

    def state(self) -> State:
        return self.unit.state()

    def scan_time(self, max_distance: float) -> ScanTime:
        symbols = len(self.references.codes) + len(self.references)
        return ScanTime(5.0 * symbols, 0.0, self.nanoseconds_a_cell * symbols)

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        bounds = np.full(len(queries), np.inf)
        if wanted.k + self.extra_guesses <= self._most_verified:
            radii = np.full(len(queries), ANY_RADIUS)
            time = wanted.time.scaled(_UNIT_SHARE)
            guesses = self.unit.within(radii, wanted.k, queries, time, self.extra_guesses)
            best = self._verify(Wanted(wanted.k, np.inf), queries, guesses.counts, guesses.indices)
            bounds[best.counts != GAVE_UP] = best.distances[wanted.k - 1 :: wanted.k]
        shortlists = self.shortlists(np.minimum(bounds, wanted.max_distance), queries, wanted.time)
        return self._verify(wanted, queries, *shortlists)

    def shortlists(self, bounds: Array, queries: Packed, time: ScanTime) -> tuple[Array, Array]:
        """Candidates that include all references within each query's bound, which may be infinite.

        Returns their number or GAVE_UP for each query, and all of them in a row.
        """
        raise NotImplementedError

    @property
    def _most_verified(self) -> int:
        return len(self.references) // _SCANNED_FOR_ONE_VERIFIED

    def _verify(self, wanted: Wanted, queries: Packed, counts: Array, candidates: Array) -> Found:
        """The best of each query's run of `candidates`, which must include its true results.

        A few queries at a time are compared with all of their candidates together. That fills the
        vector lanes, and it gives the very distances that a full scan gives.
        """
        is_long = counts > self._most_verified
        candidates = candidates[~is_long.repeat(counts.clip(0))]
        counts = np.where(is_long, GAVE_UP, counts)
        rows = np.flatnonzero(counts != GAVE_UP)
        offsets, parts = offsets_of(counts[rows]), []
        for group in slices_by_cost(counts[rows] + 8, _CANDIDATES_A_GROUP):
            indices = np.unique(candidates[offsets[group.start] : offsets[group.stop]])
            some = queries[rows[group]]
            part = scan_for(Scan(self.references[indices], self.metric), wanted, some)
            parts.append(part._replace(indices=indices[part.indices]))
        found = Found.concatenate([self.nothing(0), *parts])
        counts[rows] = found.counts
        return found._replace(counts=counts)


class WeightedSearch(BoundedSearch[WeightedLevenshtein]):
    """The search at a user's costs. A distance of d allows d / (the cheapest edit) edits."""

    def shortlists(self, bounds: Array, queries: Packed, time: ScanTime) -> tuple[Array, Array]:
        cheapest = self._cheapest_edits(queries)
        is_bounded = bounds < cheapest * ANY_RADIUS  # Free edits bound nothing.
        radii = np.full(len(queries), GAVE_UP)
        radii[is_bounded] = bounds[is_bounded] * (1 + _ROUNDING) / cheapest[is_bounded]
        counts, candidates, _ = self.unit.within(
            radii, len(self.references), queries, time.scaled(_UNIT_SHARE)
        )
        return counts, candidates

    def _cheapest_edits(self, queries: Packed) -> Array:
        """The least that any one edit of each query can cost."""
        costs = self.metric.costs(queries.alphabet)
        by_class = np.minimum(costs.substitution.min(axis=1), costs.deletion)
        cheapest = np.full(len(queries), min(costs.insertion.min(), costs.rules.cheapest))
        rows = np.repeat(np.arange(len(queries)), queries.lengths)
        np.minimum.at(cheapest, rows, by_class[costs.classes[queries.codes]])
        return cheapest
