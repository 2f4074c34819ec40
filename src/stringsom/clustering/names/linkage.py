"""Average linkage on a sparse graph, a level of distance at a time.

Only clusters that a likely pair connects can merge. Their distance is the mean over a few pairs of
their members, which are drawn evenly by weight. It is measured again only when the level reaches
what it last was, so the many far pairs are measured once.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from stringsom.clustering.names.neighbours import ends_of, pair_keys, sorted_once
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.runtime.jit import kernel
from stringsom.runtime.progress import track

# From two int64 arrays of the strings' indices to the distance of each pair.
Measure: TypeAlias = Callable[[Array, Array], Array]

PAIRS_A_CHUNK = 2**14

_DRAWS = 8
_PARTNERS = np.array([0, 4, 2, 6, 1, 5, 3, 7])  # Who meets each draw, so that halves mix evenly.


def link(
    measure: Measure, weights: Array, pairs: Array, levels: Array, n_jobs: int | None
) -> Iterator[Array]:
    """For each of the rising `levels`, merge until no two clusters are that near.

    Yields each string's root: the string by which its cluster is known. `pairs` are `pair_keys`.
    """
    clusters = _Clusters(measure, weights, n_jobs)
    shelves = _Shelves(levels)
    shelves.put(pairs, clusters.distances(pairs))
    for level in track(levels, "Clustering", len(levels)):
        near = shelves.take_lowest()
        while len(pairs := clusters.between(near)):
            distances = clusters.distances(pairs)
            is_near = distances <= level
            shelves.put(pairs[~is_near], distances[~is_near])
            near = pairs[is_near][distances[is_near].argsort(kind="stable")]
            clusters.merge(near)
        yield clusters.flattened()


class _Shelves:
    """Pairs that wait for the first level at or above their distance. Further ones are dropped."""

    def __init__(self, levels: Array) -> None:
        self._levels = levels
        self._shelves = [[np.empty(0, np.int64)] for _ in levels]

    def put(self, pairs: Array, distances: Array) -> None:
        places = self._levels.searchsorted(distances).astype(np.uint8)
        ends = np.bincount(places, minlength=len(self._levels)).cumsum()
        parts = np.split(pairs[places.argsort(kind="stable")], ends)
        for shelf, part in zip(self._shelves, parts, strict=False):
            shelf.append(part.copy())

    def take_lowest(self) -> Array:
        self._levels = self._levels[1:]
        return np.concatenate(self._shelves.pop(0))


class _Clusters:
    """Clusters that grow, each with a chain of its members and a few drawn from them."""

    def __init__(self, measure: Measure, weights: Array, n_jobs: int | None) -> None:
        self._measure, self._n_jobs = measure, n_jobs
        self._weights, self._sizes = weights, weights.copy()
        self._roots = np.arange(len(weights), dtype=np.int32)
        self._chains = self._roots[:, None].repeat(2, axis=1)  # The next member, and the last.
        self._draws = self._roots[:, None].repeat(_DRAWS, axis=1)

    def flattened(self) -> Array:
        self._roots[:] = _find_roots(self._roots, np.arange(len(self._roots)))
        return self._roots.copy()

    def between(self, pairs: Array) -> Array:
        """The pairs of different clusters that pairs of strings connect."""
        firsts, seconds = (_find_roots(self._roots, ends) for ends in ends_of(pairs))
        return sorted_once(pair_keys(firsts, seconds)[firsts != seconds])

    def distances(self, pairs: Array) -> Array:
        chunks = [pairs[part] for part in slices(len(pairs), PAIRS_A_CHUNK)]
        parts = map_chunks(self._mean_distances, chunks, n_jobs=self._n_jobs)
        return np.concatenate([np.empty(0, np.float32), *parts])

    def _mean_distances(self, pairs: Array) -> Array:
        owners, firsts, seconds, counts = _drawn_pairs(self._draws, *ends_of(pairs))
        sums = np.bincount(owners, self._measure(firsts, seconds) * counts)
        return (sums / _DRAWS).astype(np.float32)

    def merge(self, nearest_first: Array) -> None:
        """Merge as many of these pairs as their distances are good for."""
        guests, hosts = _match(*ends_of(nearest_first), self._sizes)
        _absorb(guests, hosts, self._roots, self._sizes, self._chains)
        _draw_members(sorted_once(hosts), self._chains, self._weights, self._sizes, self._draws)


@kernel
def _find_roots(roots: Array, strings: Array) -> Array:
    found = strings.copy()
    for place in range(len(found)):
        while roots[found[place]] != found[place]:
            found[place] = roots[found[place]]
    return found


@kernel
def _drawn_pairs(draws: Array, firsts: Array, seconds: Array) -> tuple[Array, Array, Array, Array]:
    """Distinct pairs of members: their pair of clusters, the two, and how often they are drawn."""
    found = np.empty((4, _DRAWS * len(firsts)), np.int64)
    count = 0
    for pair in range(len(firsts)):
        start = count
        for draw in range(_DRAWS):
            first, second = draws[firsts[pair], draw], draws[seconds[pair], _PARTNERS[draw]]
            place = start
            while place < count and (found[1, place] != first or found[2, place] != second):
                place += 1
            if place == count:
                found[0, count], found[1, count], found[2, count] = pair, first, second
                found[3, count] = 0
                count += 1
            found[3, place] += 1
    return found[0, :count], found[1, :count], found[2, :count], found[3, :count]


@kernel
def _match(firsts: Array, seconds: Array, sizes: Array) -> tuple[Array, Array]:
    """The lighter and the heavier cluster of each pair that merges now.

    A cluster takes in guests until they weigh as much as itself. Then its distances are stale.
    """
    gained = np.zeros(len(sizes))
    taken = np.empty((2, len(firsts)), np.int64)
    count = 0
    for pair in range(len(firsts)):
        host, guest = firsts[pair], seconds[pair]
        if sizes[guest] > sizes[host]:
            host, guest = guest, host
        if gained[guest] == 0 and gained[host] < sizes[host]:
            gained[guest], gained[host] = np.inf, gained[host] + sizes[guest]
            taken[0, count], taken[1, count] = guest, host
            count += 1
    return taken[0, :count], taken[1, :count]


@kernel
def _absorb(guests: Array, hosts: Array, roots: Array, sizes: Array, chains: Array) -> None:
    for place, guest in enumerate(guests):
        host = roots[guest] = hosts[place]
        sizes[host] += sizes[guest]
        chains[chains[host, 1], 0], chains[host, 1] = guest, chains[guest, 1]


@kernel
def _draw_members(roots: Array, chains: Array, weights: Array, sizes: Array, draws: Array) -> None:
    """Draw each cluster's members at even steps of their summed weight."""
    for root in roots:
        member, passed = root, weights[root]
        for draw in range(_DRAWS):
            while passed < (draw + 0.5) / _DRAWS * sizes[root]:
                member = chains[member, 0]
                passed += weights[member]
            draws[root, draw] = member
