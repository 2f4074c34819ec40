import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import stringsom as ss
from stringsom.maps.clusters import cluster_units, cluster_vectors, embed
from stringsom.maps.grid import TOPOLOGIES, Grid

GRIDS = st.builds(Grid, st.integers(1, 4), st.integers(1, 4), st.sampled_from(TOPOLOGIES))


def naive_ward(grid, vectors, weights, count):
    def scatter(units):
        own = list(units)
        centre = np.average(vectors[own], axis=0, weights=weights[own])
        return weights[own] @ ((vectors[own] - centre) ** 2).sum(1)

    def touch(first, second):
        return any(other in second for unit in first for other in grid.neighbours[unit])

    clusters = {frozenset([unit]) for unit in range(len(grid))}
    while len(clusters) > count:
        pairs = [pair for pair in itertools.combinations(clusters, 2) if touch(*pair)]
        a, b = min(pairs, key=lambda p: scatter(p[0] | p[1]) - scatter(p[0]) - scatter(p[1]))
        clusters = clusters - {a, b} | {a | b}
    return clusters


@given(GRIDS, st.integers(1, 5), st.integers(0, 1000))
def test_joins_the_neighbours_that_add_least_scatter(grid, count, seed):
    generator, count = np.random.default_rng(seed), min(count, len(grid))
    vectors, hits = generator.normal(size=(len(grid), 3)), generator.uniform(1, 9, len(grid))
    found = cluster_vectors(grid, vectors, hits, count)
    groups = {frozenset(np.flatnonzero(found == cluster).tolist()) for cluster in range(count)}
    assert groups == naive_ward(grid, vectors, hits, count)
    assert (np.diff(np.bincount(found, hits)) <= 0).all()


def test_finds_one_connected_cluster_for_each_original(som, towns):
    clusters = cluster_units(som)
    assert sorted(clusters[som.predict(towns.names)]) == [0, 1, 2, 3]
    inner = som.grid_.edges[np.equal(*clusters[som.grid_.edges.T])]
    links = csr_array((np.ones(len(inner)), tuple(inner.T)), shape=(20, 20))
    assert connected_components(links, directed=False)[0] == 4


def test_equal_prototypes_are_one_cluster():
    assert not cluster_units(ss.StringSOM(shape=(3, 3)).fit(["same"] * 4)).any()


def test_strings_on_a_line_are_embedded_exactly():
    strings = ["a" * length for length in (0, 1, 4, 9)]
    vectors = embed(strings, "levenshtein")
    assert cdist(vectors, vectors) == pytest.approx(ss.cdist(strings, strings), abs=1e-6)


@pytest.mark.parametrize("count", [0, 21, 2.5])
def test_refuses_an_impossible_count(som, count):
    with pytest.raises(ss.StringSOMError, match="clusters"):
        cluster_units(som, count)
