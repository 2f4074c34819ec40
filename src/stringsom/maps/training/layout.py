"""Lay strings out on the grid before any unit has a prototype, as a relational SOM does.

A median changes by whole edits, so a map of medians sticks in whatever order it first finds. Means
of vectors move freely. So the strings become vectors whose squared distances are their distances,
and the batch map orders those.
"""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stringsom.maps import settings
from stringsom.maps.batch import Neighbourhood, batch_map
from stringsom.maps.grid import Grid
from stringsom.maps.sammon import dissimilarities, own_distances
from stringsom.maps.scaling import Scaling
from stringsom.maps.training.growth import growing_grids, surrounding_units
from stringsom.maps.training.string_samples import Pool, StringSamples
from stringsom.maps.vectors import VectorSamples, nearest_vectors, sparse_rows
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.runtime.progress import track
from stringsom.symbols.packed import Packed

_STRINGS_A_CHUNK = 1024
_MOST_PAIRED_CLASSES = 2000


class Layout(NamedTuple):
    """A prototype for each unit and, if the strings have classes, a class."""

    prototypes: Packed
    classes: Array | None


class _ClassMeans(NamedTuple):
    vectors: Array
    shares: Array  # Of the weight of all strings.


def lay_out(samples: StringSamples, grid: Grid) -> Layout:
    """Order the strings' vectors, and give each unit the average of the strings at and near it."""
    pool, n_jobs = samples.pool, samples.n_jobs
    vectors = _vectors(pool.counted, samples.objective.metric, n_jobs)
    if pool.classes is not None:
        vectors = _drawn_together(vectors, pool.classes, pool.weights)
    means, winners = _ordered(vectors, pool, grid, n_jobs)
    centres, _ = nearest_vectors(vectors, sparse_rows(means), n_jobs)
    around = Neighbourhood(grid, settings.SPELLING_RADIUS).table
    prototypes = samples.blend(pool.counted[centres], winners, *around)
    if pool.classes is None:
        return Layout(prototypes, None)
    classes = pool.classes[centres]  # Classes lie apart, so that is each unit's commonest.
    units, owners = _a_unit_for_each(_class_means(vectors, pool.classes, pool.weights), means)
    classes[units] = owners
    return Layout(prototypes, classes)


def _ordered(vectors: Array, pool: Pool, final: Grid, n_jobs: int | None) -> tuple[Array, Array]:
    """The units' means and the vectors' winners, in a map that grows to the `final` grid."""
    rows, grids = sparse_rows(vectors), growing_grids(final)
    means = _along_main_axes(vectors, grids[0])
    for old, new in track(pairwise([grids[0], *grids]), "Ordering the map", len(grids)):
        sources, strengths = surrounding_units(old, new)
        means = np.einsum("us,usd->ud", strengths, means[sources]).astype(np.float32)
        sample = pool if new == final else pool.sample(settings.VECTORS_A_UNIT * len(new))
        samples = VectorSamples(rows[: len(sample)], sample.weights, n_jobs)
        (last,) = deque(batch_map(samples, means, new, settings.LAYOUT_RADII), maxlen=1)
        means = last.prototypes
    return means, last.assignment.winners


def _vectors(strings: Packed, metric: Metric, n_jobs: int | None) -> Array:
    """Single precision hides the last bits, which can depend on BLAS's threads."""
    landmarks = strings[: settings.LANDMARKS]
    own = own_distances(landmarks, metric)
    scaling = Scaling.of(dissimilarities(landmarks, landmarks, own, metric), settings.DIMENSIONS)

    def place(run: slice) -> Array:
        distances = dissimilarities(strings[run], landmarks, own, metric)
        return scaling.place(distances).astype(np.float32)

    return np.concatenate(map_chunks(place, slices(len(strings), _STRINGS_A_CHUNK), n_jobs=n_jobs))


def _drawn_together(vectors: Array, classes: Array, weights: Array) -> Array:
    """Add its class's mean to each vector, and a code that sets even like classes apart."""
    means = _class_means(vectors, classes, weights).vectors
    codes = np.random.default_rng(0).choice([-1, 1], (len(means), settings.DIMENSIONS))
    length = settings.CLASS_CODE * np.sqrt(np.square(vectors).sum(1).mean() / settings.DIMENSIONS)
    return np.hstack([vectors + means[classes], length * codes[classes]], dtype=np.float32)


def _class_means(vectors: Array, classes: Array, weights: Array) -> _ClassMeans:
    sums = np.zeros((classes.max() + 1, vectors.shape[1]))
    totals = np.bincount(classes, weights)
    np.add.at(sums, classes, weights[:, None] * vectors)
    return _ClassMeans(sums / np.where(totals, totals, 1)[:, None], totals / totals.sum())


def _a_unit_for_each(classes: _ClassMeans, units: Array) -> tuple[Array, Array]:
    """Units and classes, paired by nearness, so that no class of some size is left out."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    largest = np.argsort(-classes.shares, kind="stable")[: min(len(units), _MOST_PAIRED_CLASSES)]
    largest = largest[classes.shares[largest] * len(units) >= settings.SMALLEST_CLASS]
    rows, columns = linear_sum_assignment(cdist(classes.vectors[largest], units, "sqeuclidean"))
    return columns, largest[rows]


def _along_main_axes(vectors: Array, grid: Grid) -> Array:
    """Units' vectors that span the first two coordinates, the first along the longer side."""
    places = (grid.positions + 0.5) / (grid.positions.max(0) + 1)
    means = np.tile(vectors.mean(0), (len(grid), 1))
    sides = (1, 0) if grid.rows > grid.columns else (0, 1)
    for axis, side in enumerate(sides[: vectors.shape[1]]):
        means[:, axis] = np.quantile(vectors[:, axis], places[:, side])
    return means
