"""Cluster strings by average linkage, and choose a member to stand for each cluster."""

import numpy as np

from stringsom.clustering.names.linkage import PAIRS_A_CHUNK, link
from stringsom.clustering.names.spaces import Space, space_of_names, space_under
from stringsom.clustering.names.threshold import LEVELS, best_level
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.symbols.distinct import Distinct
from stringsom.symbols.packed import offsets_of

_ROUNDING = 1e-5
_JUDGES = 16  # The heaviest members of a cluster, to which a candidate's distances are added up.


def cluster_names(
    spellings: Distinct, metric: Metric | None, max_distance: float | None, n_jobs: int | None
) -> tuple[Array, float]:
    """For each row, the row that stands for its cluster; and the threshold."""
    space = space_under(metric, spellings, n_jobs) if metric else space_of_names(spellings, n_jobs)
    levels = np.array([float(f"{level:.3g}") for level in LEVELS * space.scale])
    if max_distance is None:
        partitions = partitions_at(space, levels, n_jobs)
        best = best_level(space, partitions, spellings.strings, metric is None)
        roots, max_distance = partitions[best], float(levels[best])
    else:
        levels = np.append(levels[levels < max_distance], max_distance)
        roots = partitions_at(space, levels, n_jobs)[-1]
    # Of the spellings of a point, the commonest stands for it, and then the first.
    first_rows = np.unique(spellings.inverse, return_index=True)[1]
    rows = first_rows[_first_of_each(space.points, np.lexsort((first_rows, -spellings.weights)))]
    leaders = rows[_leaders(space, roots, rows, n_jobs)]
    return leaders[space.points][spellings.inverse], max_distance


def partitions_at(space: Space, levels: Array, n_jobs: int | None) -> list[Array]:
    """The points' roots at each level."""
    lenient = levels * (1 + _ROUNDING) + _ROUNDING * space.scale
    return list(link(space.measure, space.weights, space.pairs, lenient, n_jobs))


def _leaders(space: Space, roots: Array, first_rows: Array, n_jobs: int | None) -> Array:
    """For each point, the heaviest of its cluster; of those, the most central, then the first."""
    clusters = np.unique(roots, return_inverse=True)[1]
    ranked = np.lexsort((-space.weights, clusters))
    sizes = np.bincount(clusters)
    starts = offsets_of(sizes)[:-1]
    is_heaviest = space.weights == space.weights[ranked[starts]][clusters]
    is_contested = (np.bincount(clusters, is_heaviest) > 1) & (sizes > 2)
    rivals = np.flatnonzero(is_heaviest & is_contested[clusters])

    def remoteness(part: slice) -> Array:
        own = clusters[rivals[part]]
        rows, ranks = np.nonzero(np.arange(_JUDGES) < sizes[own, None])
        candidates, judges = rivals[part][rows], ranked[starts[own[rows]] + ranks]
        says = space.weights[judges] * (candidates != judges)
        sums = np.bincount(rows, says * space.measure(candidates, judges))
        return np.asarray(sums / np.bincount(rows, says))

    costs = np.zeros(len(roots), np.float32)
    chunks = slices(len(rivals), PAIRS_A_CHUNK)
    costs[rivals] = np.concatenate([[], *map_chunks(remoteness, chunks, n_jobs=n_jobs)])
    return np.asarray(
        _first_of_each(clusters, np.lexsort((first_rows, costs, ~is_heaviest)))[clusters]
    )


def _first_of_each(groups: Array, order: Array) -> Array:
    """The item of each of the groups 0, 1, ... that comes first in `order`."""
    return np.asarray(order[np.unique(groups[order], return_index=True)[1]])
