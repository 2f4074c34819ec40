"""What all exact searches share: a filter answers the queries it can, and a scan the others."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from stringsom.errors import check_limit
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost, stream_chunks
from stringsom.runtime.jit import kernel
from stringsom.runtime.progress import track
from stringsom.search.budget import STAKE, ScanTime
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.scan import Scan
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

M = TypeVar("M", bound=Metric)

MAX_MATCHES = 200_000_000
ANY_RADIUS = 2**20

_NONE = np.empty(0, np.int64)
_LONGEST_SORTED_LIST = 256  # A scan keeps its k nearest by insertion, which is slow for a large k.


class Wanted(NamedTuple):
    """The `k` nearest references that are no further than `max_distance`, `room` in all.

    `time` is what a scan would take, from which a filter has its budget.
    """

    k: int
    max_distance: float
    room: int = MAX_MATCHES
    time: ScanTime = ScanTime(0.0, 0.0, 0.0)

    def radii(self, queries: int) -> Array:
        """`max_distance` as a whole number, for each of so many queries."""
        return np.array([int(min(self.max_distance, ANY_RADIUS))]).repeat(queries)


class Search(Generic[M]):
    """An exact search of some references. This class only scans; subclasses add filters."""

    has_filter = False
    # The nanoseconds that `filter` takes outside its budget: for a call, and for each query.
    overheads: ClassVar[tuple[float, float]] = (0, 0)
    symbols_a_chunk: ClassVar[int] = 10_000  # Of queries.

    def __init__(self, references: Packed, metric: M, saved: State | None = None) -> None:
        """Build the filter, or check and adopt the `saved` one."""
        self.references, self.metric = references, metric

    def state(self) -> State:
        """The arrays of the filter, for saving."""
        return {}

    def scan_time(self, max_distance: float) -> ScanTime:
        """What the filter is there to save."""
        return ScanTime(0.0, 0.0, len(self.references.codes) * self.metric.nanoseconds_a_cell)

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        """The results of the queries that the filter can answer, on the calling thread."""
        return self.nothing(len(queries))

    def nothing(self, queries: int) -> Found:
        """The results of so many queries that were all given up."""
        distances = np.empty(0, self.metric.dtype)
        return Found(np.full(queries, GAVE_UP), np.empty(0, np.int64), distances)

    def find(self, wanted: Wanted, queries: Packed, n_jobs: int | None) -> Found:
        """The results of all `queries`, whose alphabet must extend the references'."""
        if not self._is_worth_filtering(wanted.time, queries):
            return self._scanned(wanted, queries, n_jobs)
        if len(queries) == 1:
            found = self.filter(wanted, queries)
            return self._scanned(wanted, queries, n_jobs) if found.counts[0] == GAVE_UP else found
        runs = slices_by_cost(queries.lengths + 4, self.symbols_a_chunk)
        found = _in_chunks(self.filter, wanted, queries, runs, n_jobs)
        (given_up,) = (found.counts == GAVE_UP).nonzero()
        if not len(given_up):
            return found
        if len(given_up) == len(queries):
            return self._scanned(wanted, queries, n_jobs)
        return found.completed(self._scanned(wanted, queries[given_up], n_jobs))

    @cached_property
    def scan(self) -> Scan:
        """All the references, laid out for scanning when that is first needed."""
        return Scan(self.references, self.metric)

    def _is_worth_filtering(self, time: ScanTime, queries: Packed) -> bool:
        """Whether a scan would take so long that merely calling the filter risks little."""
        count = len(queries)
        symbols = len(queries.codes)
        a_call, a_query = self.overheads
        overhead = a_call * (1 + symbols // self.symbols_a_chunk) + a_query * count + symbols
        return self.has_filter and count > 0 and overhead <= STAKE * time.total(count, symbols)

    def _scanned(self, wanted: Wanted, queries: Packed, n_jobs: int | None) -> Found:
        if len(queries) <= 1:
            return scan_for(self.scan, wanted, queries)
        runs = self.scan.chunks(queries, len(self.scan.panels), wanted.max_distance)
        return _in_chunks(partial(scan_for, self.scan), wanted, queries, runs, n_jobs)


def check_matches(count: int, room: int = MAX_MATCHES) -> None:
    """Refuse a result of `count` matches if it is too large to hold."""
    advice = "Lower k or max_distance, or pass fewer queries at a time"
    check_limit(count, room, "the number of matches", advice)


def _in_chunks(
    search: Callable[[Wanted, Packed], Found],
    wanted: Wanted,
    queries: Packed,
    runs: Sequence[slice],
    n_jobs: int | None,
) -> Found:
    parts = []
    matches = 0
    chunks = [queries[run] for run in runs]
    results = stream_chunks(search, chunks, wanted, n_jobs=n_jobs)
    for part in track(results, "Searching", len(chunks)):
        parts.append(part)
        matches += len(part.indices)
        check_matches(matches, wanted.room)
    return Found.concatenate(parts)


def scan_for(scan: Scan, wanted: Wanted, queries: Packed) -> Found:
    """The results of comparing `queries` with every reference of `scan`."""
    if min(wanted.k, len(scan.references)) > _LONGEST_SORTED_LIST:
        return _scan_for_many(scan, wanted, queries)
    indices, distances = scan.nearest(queries, wanted.k, wanted.max_distance)
    width = indices.shape[1]
    if wanted.max_distance == np.inf:
        return Found(np.full(len(queries), width), indices.ravel(), distances.ravel())
    near = np.flatnonzero(distances <= wanted.max_distance)
    counts = np.bincount(near // width, minlength=len(queries))
    return Found(counts, indices.take(near), distances.take(near))


def _scan_for_many(scan: Scan, wanted: Wanted, queries: Packed) -> Found:
    """Gather all within each query's bound. Whenever that is too much, sort, cut and tighten."""
    bounds = np.full(len(queries), wanted.max_distance)
    pieces = [(_NONE, _NONE, np.empty(0, scan.metric.dtype))]
    held = 0
    for rows, columns, tile in scan.tiles(queries, wanted.max_distance):
        places = _places_within(tile, bounds[rows])
        row, column = np.divmod(places, tile.shape[1])
        pieces.append((row + rows.start, column + columns.start, tile.ravel()[places]))
        held += len(places)
        if held > min(2 * wanted.k * len(queries), 2 * wanted.room):
            found = _nearest_of(pieces, len(queries), wanted)
            pieces = [(found.rows, found.indices, found.distances)]
            held = len(found.indices)
            bounds[found.counts == wanted.k] = found.distances[found.ranks == wanted.k - 1]
    return _nearest_of(pieces, len(queries), wanted)


def _nearest_of(pieces: Sequence[tuple[Array, ...]], queries: int, wanted: Wanted) -> Found:
    """The best of some (rows, indices, distances), in which each row's equals come by index."""
    rows, indices, distances = map(np.concatenate, zip(*pieces, strict=True))
    counts = np.bincount(rows, minlength=queries)
    check_matches(np.minimum(counts, wanted.k).sum(), wanted.room)
    order = np.lexsort((_narrowed(distances), _narrowed(rows)))
    found = Found(counts, indices[order], distances[order])
    return found.where(found.ranks < wanted.k) if counts.max(initial=0) > wanted.k else found


def _narrowed(keys: Array) -> Array:
    """Keys of 16 bits are sorted by radix, several times as fast."""
    is_small = keys.dtype.kind == "i" and keys.max(initial=0) < 2**16
    return keys.astype(np.uint16) if is_small else keys


@kernel
def _places_within(tile: Array, bounds: Array) -> Array:
    """The flat places of the distances that are within their row's bound."""
    places, count = np.empty(tile.size + 1, np.int64), 0
    for row in range(len(tile)):
        distances, is_any = tile[row], False
        for column in range(len(distances)):
            is_any |= distances[column] <= bounds[row]
        for column in range(len(distances) if is_any else 0):
            places[count] = row * len(distances) + column
            count += distances[column] <= bounds[row]
    return places[:count]
