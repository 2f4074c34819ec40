"""Exchange the prototypes of neighbours where that orders a map. Its fit stays as it is.

A very common string holds on to its unit, so no edit could move it to where it belongs.
"""

import numpy as np
from scipy.sparse import csr_array

from stringsom.maps import settings
from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import offsets_of


def best_swaps(units: Array, distances: Array, weights: Array, grid: Grid) -> Array:
    """For each unit, the one that it changes places with, or itself.

    `units` and `distances` are those of each string's nearest units, nearest first.
    """
    partners = np.arange(len(grid))
    least_gain = settings.LEAST_SWAP * weights.sum() / len(grid)
    if len(grid) < 3 or weights.max() <= least_gain:
        return partners
    rivalry = _rivalry(units, distances, weights, len(grid))
    # Entry [u, v] is how much of u's rivalry would be with touching units, were u in v's place.
    order = rivalry @ _touching(grid)
    first, second = grid.edges.T
    gains = order[first, second] + order[second, first] + 2 * rivalry[first, second]
    gains -= order.diagonal()[first] + order.diagonal()[second]
    worthwhile = np.flatnonzero(gains > least_gain)
    is_disturbed = np.zeros(len(grid) + 1, bool)  # The last stands for NO_UNIT.
    for pair in grid.edges[worthwhile[np.argsort(-gains[worthwhile], kind="stable")]]:
        if not is_disturbed[pair].any():
            partners[pair], is_disturbed[grid.touching[pair]] = pair[::-1], True
    return partners


def _rivalry(units: Array, distances: Array, weights: Array, count: int) -> csr_array:
    """The weight of the strings whose two nearest are each pair of units, with ties shared."""
    is_first, is_second = (distances == distances[:, [place]] for place in (0, 1))
    firsts, seconds = is_first.sum(1), is_second.sum(1)
    shares = weights / (firsts * (seconds - (firsts > 1)))
    shape = len(units), count
    ahead = csr_array((shares.repeat(firsts), units[is_first], offsets_of(firsts)), shape)
    behind = csr_array((np.ones(seconds.sum()), units[is_second], offsets_of(seconds)), shape)
    pairs = ahead.T @ behind
    pairs.setdiag(0)
    return csr_array(pairs + pairs.T)


def _touching(grid: Grid) -> csr_array:
    unit, side = np.nonzero(grid.touching != NO_UNIT)
    return csr_array((np.ones(len(unit)), (unit, grid.touching[unit, side])), (len(grid),) * 2)
