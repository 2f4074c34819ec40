"""Exact search under edit distances: ever wider radii of the automaton, until enough are found."""

import numpy as np

from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.search.automaton import MAX_RADIUS, find_candidates, new_workspace
from stringsom.search.diagonals import bounded_distance, new_triangle
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import GAVE_UP, Found, keep_least, key_of, most_candidates, split_keys
from stringsom.search.planes import Planes, build_planes, planes_from_state, planes_state
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

_ANY_RADIUS = 2**20
_ROUNDING = 1e-4  # Relative; more than float32 loses in adding up the costs of a radius of edits.
_SPARE_GUESSES = 3


class UnitCostSearch(Search[Levenshtein]):
    """The search under the Levenshtein and OSA distances."""

    has_filter = True

    def __init__(self, references: Packed, metric: Levenshtein, saved: State | None = None) -> None:
        super().__init__(references, metric)
        is_new = saved is None
        self.planes = build_planes(references) if is_new else planes_from_state(saved, references)
        # Numba finds the type of a plain tuple many times faster than that of a named one.
        self._arrays = (references.codes, references.offsets, *self.planes)

    def state(self) -> State:
        return planes_state(self.planes)

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        radii = np.array([int(min(wanted.max_distance, _ANY_RADIUS))] * len(queries))
        return self.within(radii, wanted.k, queries)

    def within(self, radii: Array, k: int, queries: Packed) -> Found:
        """The `k` nearest within each query's own radius. A negative one gives the query up."""
        swaps = bool(self.metric.transpositions)
        return Found(*_search(self._arrays, swaps, queries.codes, queries.offsets, radii, k))


class WeightedSearch(Search[WeightedLevenshtein]):
    """The search at a user's costs. A distance of d allows d / (the cheapest edit) edits."""

    has_filter = True

    def __init__(
        self, references: Packed, metric: WeightedLevenshtein, saved: State | None = None
    ) -> None:
        super().__init__(references, metric)
        self.unit = UnitCostSearch(references, Levenshtein(), saved)

    def state(self) -> State:
        return self.unit.state()

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        cheapest = self._cheapest_edits(queries)
        bounds = np.minimum(self._kth_distance_at_most(wanted, queries), wanted.max_distance)
        is_bounded = bounds < cheapest * _ANY_RADIUS  # Free edits bound nothing.
        radii = np.full(len(queries), GAVE_UP)
        radii[is_bounded] = bounds[is_bounded] * (1 + _ROUNDING) / cheapest[is_bounded]
        counts, candidates, _ = self.unit.within(radii, len(self.references), queries)
        return self.verify(wanted, queries, counts, candidates)

    def _kth_distance_at_most(self, wanted: Wanted, queries: Packed) -> Array:
        """A bound for each query, from the references that are nearest at unit costs."""
        bounds = np.full(len(queries), np.inf)
        if wanted.k < len(self.references):
            counts, guesses, _ = self.unit.filter(
                Wanted(wanted.k + _SPARE_GUESSES, np.inf), queries
            )
            best = self.verify(Wanted(wanted.k, np.inf), queries, counts, guesses)
            bounds[counts != GAVE_UP] = best.distances[wanted.k - 1 :: wanted.k]
        return bounds

    def _cheapest_edits(self, queries: Packed) -> Array:
        """The least that any one edit of each query can cost."""
        costs = self.metric.costs(queries.alphabet)
        by_class = np.minimum(costs.substitution.min(axis=1), costs.deletion)
        cheapest = np.full(len(queries), costs.insertion.min())
        rows = np.repeat(np.arange(len(queries)), queries.lengths)
        np.minimum.at(cheapest, rows, by_class[costs.classes[queries.codes]])
        return cheapest


@inline
def _widest_radius(length: int) -> int:
    """The radius past which the automaton, with its many states, is slower than a scan."""
    return min(4 + length // 6, MAX_RADIUS)


@kernel
def _search(
    arrays: tuple[Array, ...], swaps: bool, queries: Array, bounds: Array, radii: Array, k: int
) -> tuple[Array, Array, Array]:
    """The parts of a `Found`. `arrays` is the references' codes and offsets, then their planes."""
    codes, offsets = arrays[0], arrays[1]
    planes = Planes(arrays[2], arrays[3], arrays[4], arrays[5], arrays[6], arrays[7])
    keys = np.empty(most_candidates(len(offsets)), np.int64)
    counts, total = np.empty(len(radii), np.int64), 0
    found = np.empty(len(radii) * min(k, len(keys)), np.int64)
    room = _widest_radius(len(queries))
    reach, space = new_triangle(room), new_workspace(planes, room)
    for row in range(len(radii)):
        query, counts[row] = queries[bounds[row] : bounds[row + 1]], GAVE_UP
        widest = min(radii[row], _widest_radius(len(query)))
        radius = 0 if k < len(offsets) - 1 else max(radii[row], 0)
        while radius <= widest:
            candidates, count = find_candidates(planes, query, radius, swaps, space, keys), 0
            if candidates == GAVE_UP:
                break
            for place in range(candidates):
                index = keys[place]
                reference = codes[offsets[index] : offsets[index + 1]]
                distance = bounded_distance(query, reference, radius, swaps, reach)
                keys[count] = key_of(distance, index)
                count += distance <= radius
            count = keep_least(keys[:count], k)
            if count == k or radius == radii[row]:
                for place in range(count):
                    found[total + place] = keys[place]
                counts[row], total = count, total + count
                break
            radius = max(radius + 1, min(radius + radius // 3, widest))
    indices, distances = split_keys(found[:total])
    return counts, indices, distances
