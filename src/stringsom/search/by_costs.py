"""Exact search where edits have costs of their own: guess, bound, shortlist, verify."""

from typing import ClassVar

import numpy as np

from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.search.by_edits import UnitCostSearch
from stringsom.search.filtered import ANY_RADIUS, M, Search, Wanted, scan_for
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.scan import Scan
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed, offsets_of

_CANDIDATES_A_GROUP = 256
_ROUNDING = 1e-4  # Relative; more than float32 loses in adding up the costs of a radius of edits.


class BoundedSearch(Search[M]):
    """The references nearest at unit costs bound the k-th distance; subclasses find all within."""

    has_filter = True
    extra_guesses: ClassVar[int] = 3

    def __init__(self, references: Packed, metric: M, saved: State | None = None) -> None:
        super().__init__(references, metric)
        self.unit = UnitCostSearch(references, Levenshtein(), saved)

    def state(self) -> State:
        return self.unit.state()

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        bounds = np.full(len(queries), np.inf)
        if wanted.k < len(self.references):
            guessed = Wanted(wanted.k + self.extra_guesses, np.inf)
            counts, guesses, _ = self.unit.filter(guessed, queries)
            best = self._verify(Wanted(wanted.k, np.inf), queries, counts, guesses)
            bounds[counts != GAVE_UP] = best.distances[wanted.k - 1 :: wanted.k]
        shortlists = self.shortlists(np.minimum(bounds, wanted.max_distance), queries)
        return self._verify(wanted, queries, *shortlists)

    def shortlists(self, bounds: Array, queries: Packed) -> tuple[Array, Array]:
        """Candidates that include all references within each query's bound, which may be infinite.

        Returns their number or GAVE_UP for each query, and all of them in a row.
        """
        raise NotImplementedError

    def _verify(self, wanted: Wanted, queries: Packed, counts: Array, candidates: Array) -> Found:
        """The best of each query's run of `candidates`, which must include its true results.

        A few queries at a time are compared with all of their candidates together. That fills the
        vector lanes, and it gives the very distances that a full scan gives.
        """
        rows = np.flatnonzero(counts != GAVE_UP)
        offsets, parts = offsets_of(counts[rows]), []
        for group in slices_by_cost(counts[rows] + 8, _CANDIDATES_A_GROUP):
            indices = np.unique(candidates[offsets[group.start] : offsets[group.stop]])
            some = queries[rows[group]]
            part = scan_for(Scan(self.references[indices], self.metric), wanted, some)
            parts.append(part._replace(indices=indices[part.indices]))
        found, counts = Found.concatenate([self.nothing(0), *parts]), counts.copy()
        counts[rows] = found.counts
        return found._replace(counts=counts)


class WeightedSearch(BoundedSearch[WeightedLevenshtein]):
    """The search at a user's costs. A distance of d allows d / (the cheapest edit) edits."""

    def shortlists(self, bounds: Array, queries: Packed) -> tuple[Array, Array]:
        cheapest = self._cheapest_edits(queries)
        is_bounded = bounds < cheapest * ANY_RADIUS  # Free edits bound nothing.
        radii = np.full(len(queries), GAVE_UP)
        radii[is_bounded] = bounds[is_bounded] * (1 + _ROUNDING) / cheapest[is_bounded]
        counts, candidates, _ = self.unit.within(radii, len(self.references), queries)
        return counts, candidates

    def _cheapest_edits(self, queries: Packed) -> Array:
        """The least that any one edit of each query can cost."""
        costs = self.metric.costs(queries.alphabet)
        by_class = np.minimum(costs.substitution.min(axis=1), costs.deletion)
        cheapest = np.full(len(queries), min(costs.insertion.min(), costs.rules.cheapest))
        rows = np.repeat(np.arange(len(queries)), queries.lengths)
        np.minimum.at(cheapest, rows, by_class[costs.classes[queries.codes]])
        return cheapest
