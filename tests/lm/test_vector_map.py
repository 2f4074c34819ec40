import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from stringsom import InputError
from stringsom.maps.grid import Grid
from stringsom.maps.vectors import VectorMap


@pytest.mark.kernels
@given(st.sampled_from([1, 31, 32, 33, 70]), st.integers(1, 6), st.integers(0, 99))
def test_the_winner_is_the_first_of_the_nearest_units(units, dimensions, seed):
    rng = np.random.default_rng(seed)
    weights, vectors = (
        rng.integers(-2, 3, (units, dimensions)),
        rng.integers(-2, 3, (9, dimensions)),
    )
    found = VectorMap(Grid(units, 1), weights.astype(np.float32), np.ones(units))
    winners, squares = found.match(vectors)
    expected = cdist(vectors, weights, "sqeuclidean")
    assert (winners.tolist(), squares.tolist()) == (
        expected.argmin(1).tolist(),
        expected.min(1).tolist(),
    )


def test_a_chain_of_units_orders_itself_along_a_line():
    found = VectorMap.train(np.linspace(1, 2, 500)[:, None], Grid(8, 1))
    assert len(set(np.sign(np.diff(found.weights[:, 0])))) == 1
    assert found.hits.min() > 40


def test_a_single_unit_is_the_weighted_mean():
    found = VectorMap.train(np.array([[0.0], [4.0]]), Grid(1, 1), [3, 1])
    assert (found.weights.tolist(), found.hits.tolist()) == ([[1]], [4])


def test_vectors_must_be_finite_and_fit_the_map():
    with pytest.raises(InputError, match="finite"):
        VectorMap.train(np.array([[np.nan]]), Grid(1, 1))
    with pytest.raises(InputError, match="dimensions"):
        VectorMap.train(np.ones((2, 2)), Grid(1, 1)).match(np.ones((1, 3)))
