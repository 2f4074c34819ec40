"""Group the units of a map into connected regions of like prototypes."""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stringsom.errors import InputError, check_count
from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.maps.scaling import Scaling
from stringsom.maps.string_som import StringSOM
from stringsom.metrics.choice import MetricLike
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.search.scan import cdist
from stringsom.symbols.packing import pack

_LANDMARKS, _DIMENSIONS = 256, 48
_MOST_CLUSTERS = 40
_PRICE_OF_A_CLUSTER = 0.005  # So that chance jumps among many small clusters do not decide.
_TINY = 1e-6


def cluster_units(som: StringSOM, count: int | None = None) -> Array:
    """The cluster of each unit, of shape (units,), numbered from the one with the most hits.

    This is Ward's method, with the units weighted by their hits and only neighbours joined. Without
    `count`, joining stops at 40 clusters or fewer, where its cost jumps most. Time is a little more
    than linear in the units.

    >>> from stringsom import garble
    >>> som = StringSOM(shape=(4, 3)).fit(garble("HELSINKI", 60, 0.2) + garble("TAMPERE", 30, 0.2))
    >>> cluster_units(som, 2)[som.predict(["HELSINKI", "ELSINK", "TAMPRE"])]
    array([0, 0, 1])
    """
    som._check_fitted()
    return cluster_vectors(som.grid_, embed(som.prototypes_, som.metric_), som.hits_, count)


def cluster_vectors(grid: Grid, vectors: Array, hits: Array, count: int | None = None) -> Array:
    """Like `cluster_units`, for any grid with a vector for each unit."""
    if count is not None and check_count(count, "the number of clusters") > len(grid):
        raise InputError(f"a map of {len(grid)} units cannot have {count} clusters")
    merges, costs = _ward(grid, vectors, hits / (hits.mean() or 1) + _TINY)
    clusters = _cut(merges, count or _natural_count(costs, int(np.count_nonzero(hits))))
    return np.argsort(-np.bincount(clusters, hits), kind="stable").argsort()[clusters]


def embed(strings: Sequence[Any], metric: MetricLike) -> Array:
    """Vectors whose distances follow those of the strings: classical scaling on landmarks."""
    packed = pack(strings)
    chosen = np.random.default_rng(0).permutation(len(packed))[:_LANDMARKS]
    squares = np.nan_to_num(cdist(packed, packed[chosen], metric, np.float64), posinf=0) ** 2
    return Scaling.of(squares[chosen], _DIMENSIONS).place(squares)


def _ward(grid: Grid, vectors: Array, weights: Array) -> tuple[Array, Array]:
    """The pair that each step joins, and its cost. Step i makes the cluster ``units + i``."""
    units = len(grid)
    means = np.pad(vectors.astype(np.float64), ((0, units - 1), (0, 0)))
    weights = np.pad(weights, (0, units - 1))
    touching = {unit: set(row) - {NO_UNIT} for unit, row in enumerate(grid.neighbours.tolist())}

    def offers(firsts: Array, seconds: Array) -> Iterator[tuple[float, int, int]]:
        gaps = means[firsts] - means[seconds]
        costs = np.einsum("ij,ij->i", gaps, gaps) / (1 / weights[firsts] + 1 / weights[seconds])
        # Single precision lets equal costs tie, whatever order BLAS summed the vectors in.
        rounded = costs.round(12).astype(np.float32).tolist()
        return zip(rounded, firsts.tolist(), seconds.tolist(), strict=True)

    queue = list(offers(*grid.edges.T))
    heapq.heapify(queue)
    merges, costs = np.empty((units - 1, 2), np.int64), np.empty(units - 1)
    for step, joined in track(enumerate(range(units, 2 * units - 1)), "Clustering", units - 1):
        cost, first, second = heapq.heappop(queue)
        while first not in touching or second not in touching:
            cost, first, second = heapq.heappop(queue)
        merges[step], costs[step] = (first, second), cost
        weights[joined] = weights[first] + weights[second]
        means[joined] = weights[merges[step]] @ means[merges[step]] / weights[joined]
        touching[joined] = (touching.pop(first) | touching.pop(second)) - {first, second}
        for other in touching[joined]:
            touching[other].difference_update((first, second))
            touching[other].add(joined)
        others = np.fromiter(touching[joined], np.int64)
        for offer in offers(others, np.full_like(others, joined)):
            heapq.heappush(queue, offer)
    return merges, costs


def _natural_count(costs: Array, used_units: int) -> int:
    """The number of clusters at which one more merge costs most, beside the merge before it."""
    last_first = np.maximum.accumulate(costs)[::-1]
    if not len(costs) or last_first[0] < _TINY:
        return 1
    counts = np.arange(2, min(max(used_units // 2, 3), _MOST_CLUSTERS, len(costs)) + 1)
    levels = np.log(last_first + _TINY * last_first[0])
    # Where there are no clusters to find, a merge's cost falls about as 1 / count.
    jumps = levels[counts - 2] - levels[counts - 1] - np.log(counts / (counts - 1))
    return int(counts[(jumps - _PRICE_OF_A_CLUSTER * counts).argmax()]) if len(counts) else 2


def _cut(merges: Array, count: int) -> Array:
    """The clusters that stand before the last ``count - 1`` merges."""
    units = len(merges) + 1
    roots = np.arange(2 * units - 1)
    roots[merges[: units - count]] = np.arange(units, 2 * units - count)[:, None]
    for _ in range(units.bit_length()):
        roots = roots[roots]
    return np.unique(roots[:units], return_inverse=True)[1]
