import numpy as np
import pytest

import stringsom as ss
from stringsom.maps.batch import Assignment, batch_map
from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.maps.training.growth import growing_grids


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("shape", [(7, 4), (3, 8), (1, 5), (5, 1), (1, 1)])
@pytest.mark.parametrize("radius", [1, 2.7])
def test_the_units_within_a_radius_are_those_of_the_positions(topology, shape, radius):
    grid = Grid(*shape, topology)
    gaps = np.linalg.norm(grid.positions[:, None] - grid.positions, axis=2)
    units, distances = grid.within(radius)
    for unit, near in enumerate(units):
        inside = near != NO_UNIT
        assert sorted(near[inside]) == np.flatnonzero(gaps[unit] < radius + 1e-9).tolist()
        np.testing.assert_allclose(gaps[unit, near[inside]], distances[inside])
    assert len(grid.edges) == np.isclose(gaps, 1).sum() / 2


def test_an_inner_unit_of_a_non_square_hexagonal_map_has_six_neighbours():
    assert (Grid(7, 4).neighbours.reshape(4, 7, 6)[1:-1, 1:-1] != NO_UNIT).all()


def test_growth_reaches_any_shape():
    assert [grid.shape for grid in growing_grids(Grid(1, 20))] == [(1, 4), (1, 6), (1, 11), (1, 20)]


@pytest.mark.parametrize("shape", [(0, 3), (2.5, 2), (2000, 2000)])
def test_impossible_shapes_are_refused(shape):
    with pytest.raises(ss.InputError):
        Grid(*shape)


class Counting:
    """Samples whose one prototype is a number that goes round in a cycle of three."""

    def assign(self, prototypes, grid):
        return Assignment(np.zeros(1, int), 0.0)

    def average(self, prototypes, winners, neighbourhood):
        return (prototypes + 1) % 3

    def fingerprint(self, prototypes):
        return prototypes


def test_a_cycle_ends_a_radius_and_any_round_can_be_resumed():
    radii = [1.0] * 9 + [0.5] * 2
    rounds = list(batch_map(Counting(), 0, Grid(1, 1), radii))
    course = [(done.radius, done.prototypes) for done in rounds]
    assert course == [(1, 1), (1, 2), (1, 0), (0.5, 1), (0.5, 2)]
    for index, done in enumerate(rounds):
        rest = batch_map(Counting(), done.prototypes, Grid(1, 1), radii, done.bookmark)
        assert [(later.radius, later.prototypes) for later in rest] == course[index + 1 :]
