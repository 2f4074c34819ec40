"""The batch map of vectors. They are held sparse, so one-hot codes cost only their ones."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from stringsom.errors import InputError
from stringsom.maps.batch import Assignment, Neighbourhood, batch_map
from stringsom.maps.grid import Grid
from stringsom.maps.settings import VECTOR_LAST_RADIUS, VECTOR_ROUNDS
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices_by_cost
from stringsom.runtime.jit import kernel
from stringsom.runtime.lanes import VECTOR_BYTES, load, multiply_add, smallest, splat, where
from stringsom.runtime.progress import track
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.columns import Seed, check_weights, random_generator

UNITS_A_BLOCK = VECTOR_BYTES // 4

_PRODUCTS_A_CHUNK = 2e8


@dataclass(frozen=True, eq=False)
class VectorMap(Saveable):
    """A trained map: float32 `weights` of shape (units, dimensions), and each unit's `hits`.

    >>> points = np.array([[0.0, 0.0], [0.0, 0.1], [5.0, 5.0], [5.0, 5.1]])
    >>> VectorMap.train(points, Grid(2, 1)).hits
    array([2., 2.])
    """

    grid: Grid
    weights: Array
    hits: Array

    @classmethod
    def train(
        cls,
        vectors: Any,
        grid: Grid,
        sample_weight: Any = None,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> Self:
        """Fit a map to the rows of a dense or sparse matrix, in time units × non-zero values."""
        rows = sparse_rows(vectors)
        if not rows.shape[0]:
            raise InputError("a map needs at least one vector")
        samples = VectorSamples(rows, check_weights(sample_weight, rows.shape[0]), n_jobs)
        shares = samples.weights / samples.weights.sum()
        starts = random_generator(random_state).choice(len(shares), len(grid), p=shares)
        first_radius = max(max(grid.shape) / 4, VECTOR_LAST_RADIUS)
        radii = np.geomspace(first_radius, VECTOR_LAST_RADIUS, VECTOR_ROUNDS)
        rounds = batch_map(samples, rows[starts].toarray(), grid, radii)
        (last,) = deque(track(rounds, "Training a map", VECTOR_ROUNDS), maxlen=1)
        hits = np.bincount(last.assignment.winners, samples.weights, len(grid))
        return cls(grid, last.prototypes, hits)

    def match(self, vectors: Any, n_jobs: int | None = -1) -> tuple[Array, Array]:
        """The nearest unit to each row, and the squared distance to it."""
        rows = sparse_rows(vectors)
        if rows.shape[1] != self.weights.shape[1]:
            raise InputError(f"the map has {self.weights.shape[1]} dimensions, not {rows.shape[1]}")
        return nearest_vectors(self.weights, rows, n_jobs)

    def distances(self, first: Array, second: Array) -> Array:
        """The Euclidean distance between the prototypes of each pair of units."""
        return np.asarray(np.linalg.norm(self.weights[first] - self.weights[second], axis=-1))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        units = len(checked_type(state["grid"], Grid))
        checked_array(state["weights"], np.float32, [units, None])
        checked_array(state["hits"], np.float64, [units], 0)
        return cls(**state)


def in_blocks(by_unit: Array, filler: float = 0) -> Array:
    """Rearrange (units, columns) as float32 (blocks, columns, UNITS_A_BLOCK), for vector loads."""
    spare = -len(by_unit) % UNITS_A_BLOCK
    padded = np.pad(by_unit.astype(np.float32), [(0, spare), (0, 0)], constant_values=filler)
    return np.ascontiguousarray(padded.reshape(-1, UNITS_A_BLOCK, padded.shape[1]).swapaxes(1, 2))


@dataclass(frozen=True)
class VectorSamples:
    """Weighted vectors, as the samples of the batch map."""

    rows: csr_array
    weights: Array
    n_jobs: int | None

    def assign(self, prototypes: Array, grid: Grid) -> Assignment:
        winners, squares = nearest_vectors(prototypes, self.rows, self.n_jobs)
        return Assignment(winners, float(np.average(np.sqrt(squares), weights=self.weights)))

    def average(self, prototypes: Array, winners: Array, neighbourhood: Neighbourhood) -> Array:
        sums = np.zeros((len(prototypes), prototypes.shape[1] + 1))
        _add_up(self.rows.indptr, self.rows.indices, self.rows.data, self.weights, winners, sums)
        sums = neighbourhood.smooth(sums.astype(np.float32))
        mass = sums[:, -1:]
        return np.asarray(np.divide(sums[:, :-1], mass, out=prototypes.copy(), where=mass > 0))

    def fingerprint(self, prototypes: Array) -> int:
        return xxh3_64_intdigest(prototypes.tobytes())


def sparse_rows(vectors: Any) -> csr_array:
    """Dense or sparse vectors as the kernels take them."""
    rows = csr_array(vectors, dtype=np.float32)
    if rows.ndim != 2 or not np.isfinite(rows.data).all():
        raise InputError("vectors must be the rows of a matrix of finite numbers")
    rows.indptr = rows.indptr.astype(np.int64, copy=False)
    rows.indices = rows.indices.astype(np.int64, copy=False)
    return rows


def nearest_vectors(prototypes: Array, rows: csr_array, n_jobs: int | None) -> tuple[Array, Array]:
    """The nearest of `prototypes` to each of the `sparse_rows`, and the squared distance."""
    # |x - w|² = |x|² + |w|² - 2 x·w, in which only the non-zero values of x take part.
    slopes = in_blocks(-2 * prototypes)
    intercepts = in_blocks(np.square(prototypes).sum(1, keepdims=True), np.inf)
    winners, squares = np.empty(rows.shape[0], np.int64), np.empty(rows.shape[0])

    def match_chunk(chunk: slice) -> None:
        starts = rows.indptr[chunk.start : chunk.stop + 1]
        _nearest(
            starts, rows.indices, rows.data, slopes, intercepts, winners[chunk], squares[chunk]
        )

    chunks = slices_by_cost(np.diff(rows.indptr) * len(prototypes), _PRODUCTS_A_CHUNK)
    map_chunks(match_chunk, chunks, n_jobs=n_jobs)
    return winners, squares


@kernel
def _nearest(
    starts: Array,
    columns: Array,
    values: Array,
    slopes: Array,
    intercepts: Array,
    winners: Array,
    squares: Array,
) -> None:
    lane_numbers = load(np.arange(UNITS_A_BLOCK).astype(np.float32), 0)
    for row in range(len(winners)):
        least, units = splat(np.inf, lane_numbers), lane_numbers
        for block in range(len(slopes)):
            sums = load(intercepts, block * UNITS_A_BLOCK)
            for entry in range(starts[row], starts[row + 1]):
                slope = load(slopes, (block * slopes.shape[1] + columns[entry]) * UNITS_A_BLOCK)
                sums = multiply_add(slope, values[entry], sums)
            units = where(sums < least, lane_numbers + block * UNITS_A_BLOCK, units)
            least = where(sums < least, sums, least)
        square = smallest(least)
        winners[row] = smallest(where(least > square, np.inf, units))
        for entry in range(starts[row], starts[row + 1]):
            square += values[entry] * values[entry]
        squares[row] = max(square, 0)


@kernel
def _add_up(
    starts: Array, columns: Array, values: Array, weights: Array, winners: Array, sums: Array
) -> None:
    """Add each weighted row to its winner's sums, and its weight to their last column."""
    for row in range(len(winners)):
        sums[winners[row], -1] += weights[row]
        for entry in range(starts[row], starts[row + 1]):
            sums[winners[row], columns[entry]] += weights[row] * values[entry]
