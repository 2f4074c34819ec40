"""Sammon's projection: points in the plane whose distances follow those of the strings.

No step calls BLAS, whose rounding can depend on its number of threads.
"""

import numpy as np

from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.runtime.jit import kernel
from stringsom.symbols.columns import Seed, random_generator
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

_LANDMARKS = 1000
_STRINGS_A_CHUNK = 128
_POWER_STEPS = 20
_LANDMARK_STEPS, _OTHER_STEPS = 100, 15
_TINY = 1e-9


def sammon(
    strings: Strings,
    metric: MetricLike = "levenshtein",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Array:
    """An (x, y) for each string, of shape (strings, 2), that keeps small distances best.

    Up to 1,000 distinct strings are projected together. Any others are placed against those, so
    that time and memory are linear in their number.

    >>> points = sammon(["a", "aa", "aaaa"])
    >>> round(float(np.hypot(*(points[0] - points[2]))))
    3
    """
    unique, _, inverse = distinct(pack(strings))
    metric = resolve_metric(metric, unique)
    generator = random_generator(random_state)
    if not len(unique):
        return np.empty((0, 2))
    landmarks, others = unique[:_LANDMARKS], unique[_LANDMARKS:]
    anchors = project(landmarks, metric, generator, _LANDMARK_STEPS)
    chunks = [others[run] for run in slices(len(others), _STRINGS_A_CHUNK)]
    shared = landmarks, own_distances(landmarks, metric), anchors, metric
    placed = map_chunks(_place, chunks, *shared, n_jobs=n_jobs, description="Projecting")
    return np.concatenate([anchors, *placed])[inverse]


def project(strings: Packed, metric: Metric, generator: np.random.Generator, steps: int) -> Array:
    """Project a few strings together, starting from classical scaling: x is the longer axis."""
    distances = dissimilarities(strings, strings, own_distances(strings, metric), metric)
    points = _classical_scaling(distances, generator)
    _relax(points, points, distances, steps)
    return points


def own_distances(strings: Packed, metric: Metric) -> Array:
    """Each string's distance to itself, which under a likelihood is not 0."""
    if metric.is_symmetric:
        return np.zeros(len(strings))
    runs = [strings[run] for run in slices(len(strings), 16)]
    return np.concatenate([metric.table(run, run).diagonal() for run in runs])


def dissimilarities(strings: Packed, landmarks: Packed, own: Array, metric: Metric) -> Array:
    """Distances made symmetric, and 0 between equals. `own` is the landmarks' `own_distances`."""
    distances = metric.table(strings, landmarks).astype(np.float64)
    if not metric.is_symmetric:
        distances += metric.table(landmarks, strings).T - own
        distances = (distances - own_distances(strings, metric)[:, None]) / 2
    return np.asarray(np.nan_to_num(distances.clip(0), posinf=0))


def _classical_scaling(distances: Array, generator: np.random.Generator) -> Array:
    products = -0.5 * distances**2
    products -= products.mean(0)
    products -= products.mean(1, keepdims=True)
    points = generator.standard_normal((2, len(distances)))
    for point in points:
        axis = point
        for _ in range(_POWER_STEPS):
            axis = np.einsum("ij,j->i", products, axis / (np.sqrt(np.sum(axis**2)) + _TINY))
        # A little of the random start stays, as points on one line could never leave it.
        point[:] = (
            axis / np.sqrt(np.sqrt(np.sum(axis**2)) + _TINY) + 1e-3 * distances.mean() * point
        )
        products -= np.outer(point, point)
    return np.ascontiguousarray(points.T)


def _place(landmarks: Packed, own: Array, anchors: Array, metric: Metric, strings: Packed) -> Array:
    distances = dissimilarities(strings, landmarks, own, metric)
    points: Array = anchors[distances.argmin(1)]
    _relax(points, anchors, distances, _OTHER_STEPS)
    return points


@kernel
def _relax(points: Array, anchors: Array, distances: Array, steps: int) -> None:
    """Move each point in turn to the minimum of a bound on its stress, which never raises it."""
    for _ in range(steps):
        for i in range(len(points)):
            x, y, weight = 0.0, 0.0, 0.0
            for j in range(len(anchors)):
                if distances[i, j] > 0:
                    dx, dy = points[i, 0] - anchors[j, 0], points[i, 1] - anchors[j, 1]
                    pull, push = 1 / distances[i, j], 1 / (np.sqrt(dx * dx + dy * dy) + _TINY)
                    x += pull * anchors[j, 0] + push * dx
                    y += pull * anchors[j, 1] + push * dy
                    weight += pull
            if weight:
                points[i, 0], points[i, 1] = x / weight, y / weight
