"""Compare every query with every reference, one cache-sized tile at a time."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from stringsom.errors import InputError, InputTypeError, LimitError
from stringsom.metrics.base import BoundedScanner, Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.pairs import small_table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices, slices_by_cost, thread_count
from stringsom.runtime.jit import kernel, leaf
from stringsom.search.limit import checked_limit
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack, pack_together

_REFERENCES_A_PANEL = 2048
_QUERIES_A_TILE = 256
_NANOSECONDS_A_CHUNK = 5e6
_FEWEST_LANES = 16
_FEW_SYMBOLS = 512
_BYTES_ALWAYS_FREE = 2**26


class Panel(NamedTuple):
    """A run of references, laid out by their metric."""

    columns: slice
    scanner: BoundedScanner


class Scan:
    """References prepared for comparison with any number of queries."""

    def __init__(
        self, references: Packed, metric: Metric, width: int = _REFERENCES_A_PANEL
    ) -> None:
        self.references, self.metric, self._width = references, metric, width
        self.panels = [
            Panel(columns, metric.bounded_scanner(references[columns]))
            for columns in slices(len(references), width)
        ]

    def __reduce__(self) -> tuple[type, tuple[Packed, Metric, int]]:
        return Scan, (self.references, self.metric, self._width)

    def chunks(self, queries: Packed, panel_count: int = 1, limit: float = np.inf) -> list[slice]:
        """Runs of queries that each take some milliseconds against this many panels."""
        symbols = (len(self.references.codes) + 4 * len(self.references)) / max(1, len(self.panels))
        cells = _NANOSECONDS_A_CHUNK / self.metric.nanoseconds_a_cell
        budget = cells / max(symbols, 1024)
        # Against many panels a chunk takes longer, up to a point: each has a fixed cost a chunk.
        budget /= max(1, min(panel_count, 4), panel_count / 20)
        if self.metric.dtype is np.int32 and queries:  # A narrow limit saves most of the cells.
            budget *= min(max(len(queries.codes) / len(queries) / (limit + 1), 1), 16)
        if len(queries.codes) + 4 * len(queries) <= budget:
            return [slice(0, len(queries))]
        return slices_by_cost(queries.lengths + 4, budget)

    def tiles(self, queries: Packed, limit: float = np.inf) -> Iterator[tuple[slice, slice, Array]]:
        """Yield rows, columns and the distances between them; each tile overwrites the last.

        A distance above `limit` may come as any value above it.
        """
        width = min(len(self.references), self._width)
        height = _QUERIES_A_TILE * _REFERENCES_A_PANEL // max(width, 1)
        buffer = np.empty(min(len(queries), height) * width, self.metric.dtype)
        for rows in slices(len(queries), height):
            some = queries[rows]
            for columns, scanner in self.panels:
                tile = buffer[: len(some) * (columns.stop - columns.start)].reshape(len(some), -1)
                scanner(some, tile, 0, limit)
                yield rows, columns, tile

    def nearest(self, queries: Packed, k: int, limit: float = np.inf) -> tuple[Array, Array]:
        """The int64 indices and the distances of each query's `k` nearest, on this thread.

        Both have the shape (queries, min(k, references)). Of equals, the lower index is first.
        Those past `limit` are any that are past it, with any distance past it.
        """
        shape = (len(queries), min(k, len(self.references)))
        indices, distances = np.empty(shape, np.int64), np.empty(shape, self.metric.dtype)
        for rows, columns, tile in self.tiles(queries, limit):
            _keep_nearest(tile, columns.start, indices[rows], distances[rows])
        return indices, distances


def cdist(
    queries: Strings,
    references: Strings,
    metric: MetricLike = "levenshtein",
    dtype: DTypeLike | None = None,
    n_jobs: int | None = -1,
    max_distance: float | None = None,
) -> Array:
    """The distance from every query to every reference, of shape (queries, references).

    The dtype is int32 at unit costs and float32 otherwise, unless `dtype` says so. A distance that
    `dtype` cannot hold is an error; it never wraps around. Anything further than `max_distance`
    gets the next whole number above that, which at unit costs saves most of the work.

    >>> cdist(["MEAN", "MAN"], ["MEAN", "EN", ""])
    array([[0, 2, 4],
           [1, 2, 3]], dtype=int32)
    >>> cdist(["MEAN", "MAN"], ["MEAN", "EN", ""], max_distance=1)
    array([[0, 2, 2],
           [1, 2, 2]], dtype=int32)
    """
    if dtype is None and (small := small_table(queries, references, metric)) is not None:
        thread_count(n_jobs)
        if max_distance is not None:
            cut_off(small, checked_limit(max_distance, resolve_metric(metric)))
        return small
    queries, references = pack_together(queries, references)
    metric = resolve_metric(metric, references)
    limit = checked_limit(max_distance, metric)
    out = _allocate(len(queries), len(references), metric.dtype if dtype is None else dtype)
    if metric.is_symmetric and 0 < 2 * len(references) <= _FEWEST_LANES <= len(queries):
        turned = pack(references, queries.alphabet), queries
        out[:] = cdist(*turned, metric, dtype, n_jobs, max_distance).T
    elif out.size:
        # For few queries a panel's fixed cost counts, and its staying in the cache does not.
        is_brief = len(queries.codes) + 4 * len(queries) < _FEW_SYMBOLS and metric.dtype is np.int32
        scan = Scan(references, metric, _REFERENCES_A_PANEL * (8 if is_brief else 1))
        tasks = [(rows, panel) for rows in scan.chunks(queries, 1, limit) for panel in scan.panels]
        is_direct = metric.can_write(out.dtype, max(queries.longest, references.longest))
        shared = queries, out, limit, None if is_direct else metric.dtype
        map_chunks(_fill, tasks, *shared, n_jobs=n_jobs, description="Comparing")
    return out


def cut_off(distances: Array, limit: float, columns: slice = slice(None)) -> None:
    """Give those of a table's `distances` that are above `limit` the next whole number above it."""
    if limit == np.inf:
        return
    number = distances.dtype.type
    start, stop, _ = columns.indices(distances.shape[1])
    if distances.dtype.kind == "f":
        beyond = max(number(limit // 1 + 1), np.nextafter(number(limit), np.inf))
        _replace_above(distances, start, stop, number(limit), beyond)
    elif limit < np.iinfo(number).max:
        _replace_above(distances, start, stop, number(limit), number(limit + 1))


def scan_nearest(
    queries: Packed, references: Packed, metric: Metric, k: int = 1, n_jobs: int | None = -1
) -> tuple[Array, Array]:
    """`Scan.nearest` on all cores. The queries' alphabet must extend the references'."""
    scan = Scan(references, metric)
    chunks = [queries[rows] for rows in scan.chunks(queries, len(scan.panels))]
    parts = map_chunks(partial(scan.nearest, k=k), chunks, n_jobs=n_jobs, description="Searching")
    indices, distances = map(np.concatenate, zip(*parts, strict=True))
    return indices, distances


def _allocate(rows: int, columns: int, dtype: DTypeLike) -> Array:
    try:
        numbers = np.dtype(dtype)
    except TypeError as error:
        raise InputTypeError(f"dtype must be a NumPy number type: {error}") from error
    if numbers.kind not in "iuf":
        raise InputTypeError(f"dtype must be an integer or float type, not {numbers}")
    size = rows * columns * numbers.itemsize
    with suppress(MemoryError):
        if size <= _BYTES_ALWAYS_FREE or size <= _free_bytes():
            return np.empty((rows, columns), numbers)
    raise LimitError(
        f"{rows:,} × {columns:,} distances take {size / 1e9:,.1f} GB, more than is free. "
        "To find the nearest references without the whole table, use stringsom.Index"
    )


def _free_bytes() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def _fill(
    queries: Packed, out: Array, limit: float, by_way_of: type | None, task: tuple[slice, Panel]
) -> None:
    rows, (columns, scanner) = task
    if by_way_of is None:
        scanner(queries[rows], out[rows], columns.start, limit)
        cut_off(out[rows], limit, columns)
        return
    queries, target = queries[rows], out[rows, columns]
    for part in slices(len(queries), _QUERIES_A_TILE):
        tile: Array = np.empty(target[part].shape, by_way_of)
        scanner(queries[part], tile, 0, limit)
        cut_off(tile, limit)
        _check_fit(tile, out.dtype)
        target[part] = tile


def _check_fit(tile: Array, dtype: np.dtype[np.generic]) -> None:
    if dtype.kind != "f" and tile.dtype.kind == "f" and (tile != np.abs(np.floor(tile))).any():
        raise InputError(f"these distances are not whole numbers, so {dtype} cannot hold them")
    if dtype.kind != "f" or dtype.itemsize < tile.itemsize:
        limits = np.finfo(dtype.str) if dtype.kind == "f" else np.iinfo(dtype.str)
        if (highest := tile.max().item()) > float(limits.max):
            raise InputError(f"a distance of {highest} does not fit in {dtype}: use a wider dtype")


@leaf
def _replace_above(table: Array, start: int, stop: int, limit: float, beyond: float) -> None:
    for row in range(len(table)):
        own = table[row][start:stop]
        for column in range(len(own)):
            own[column] = beyond if own[column] > limit else own[column]


@kernel
def _keep_nearest(tile: Array, first_column: int, indices: Array, distances: Array) -> None:
    """Merge a tile into each row's sorted list of the nearest references so far."""
    k = indices.shape[1]
    for query in range(len(tile)):
        row, kept = tile[query], min(first_column, k)
        least = row[0]
        for column in range(len(row)):
            least = min(least, row[column])
        if kept == k and least >= distances[query, k - 1]:
            continue
        for column, distance in enumerate(row):
            if kept < k or distance < distances[query, k - 1]:
                kept = min(kept + 1, k)
                place = kept - 1
                while place and distance < distances[query, place - 1]:
                    indices[query, place] = indices[query, place - 1]
                    distances[query, place] = distances[query, place - 1]
                    place -= 1
                indices[query, place], distances[query, place] = first_column + column, distance
                if kept == k and distances[query, k - 1] <= least:
                    break
