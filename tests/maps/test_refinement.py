from itertools import permutations

import numpy as np
import pytest

from stringsom.maps.grid import Grid
from stringsom.maps.training.rivalry import CANDIDATES, Prices, Rivals, adopt_cheapest
from stringsom.maps.training.swaps import best_swaps

pytestmark = pytest.mark.kernels


def disorder(row, grid):
    """The topographic error of one string, over every way to break its ties."""
    best = sorted(row)[:2]
    pairs = [pair for pair in permutations(range(len(row)), 2) if row[list(pair)].tolist() == best]
    return np.mean([np.hypot(*(grid.positions[a] - grid.positions[b])) > 1.5 for a, b in pairs])


def nearest_first(table):
    units = table.argsort(1)
    return units, np.take_along_axis(table, units, 1)


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("power", [1, 2])
def test_the_adopted_candidate_is_the_cheapest_of_those_that_win_a_string(topology, power):
    grid, random, count = Grid(4, 3, topology), np.random.default_rng(power), 12
    table, weights = random.integers(1, 7, (count, len(grid))), random.random(count)
    for unit in range(len(grid)):
        offered = random.integers(1, 7, (count, CANDIDATES))
        offered[:, 0], costs = table[:, unit], []
        rivals = Rivals.of(*nearest_first(table), grid)
        rivals.seconds[:count] = 7  # No string is out of any candidate's reach.
        for distances in offered.T:
            table[:, unit] = distances
            cost = weights @ [row.min() ** power + 9 * disorder(row, grid) for row in table]
            costs.append((not (distances < np.delete(table, unit, 1).min(1)).any(), cost))
        trial = grid.positions[unit], np.arange(count), offered.astype(np.float32)
        best = adopt_cheapest(rivals, Prices(weights, power, 9.0), *trial)
        assert costs[best] == pytest.approx(min(costs))
        table[:, unit] = offered[:, best]
        assert np.array_equal(np.sort(rivals.distances[:count])[:, : len(grid)], np.sort(table))


def test_a_swap_brings_a_common_string_next_to_its_runner_up():
    grid, table = Grid(4, 1), np.array([[0, 5, 1, 5], [5, 1, 5, 0]])
    assert [disorder(row, grid) for row in table] == [1, 1]
    partners = best_swaps(*nearest_first(table), np.ones(2), grid)
    assert [disorder(row, grid) for row in table[:, partners]] == [0, 0]
