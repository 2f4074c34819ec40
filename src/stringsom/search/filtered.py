"""What all exact searches share: a filter answers the queries it can, and a scan the others."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from stringsom.errors import check_limit
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost, stream_chunks
from stringsom.runtime.jit import kernel
from stringsom.runtime.progress import track
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.scan import Scan
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

M = TypeVar("M", bound=Metric)

MAX_MATCHES = 200_000_000
ANY_RADIUS = 2**20

_LONGEST_SORTED_LIST = 256  # A scan keeps its k nearest by insertion, which is slow for a large k.


class Wanted(NamedTuple):
    """The `k` nearest references that are no further than `max_distance`, `room` in all."""

    k: int
    max_distance: float
    room: int = MAX_MATCHES

    def radii(self, queries: int) -> Array:
        """`max_distance` as a whole number, for each of so many queries."""
        return np.array([int(min(self.max_distance, ANY_RADIUS))] * queries)


class Search(Generic[M]):
    """An exact search of some references. This class only scans; subclasses add filters."""

    has_filter: ClassVar[bool] = False
    symbols_a_chunk: ClassVar[int] = 3000  # Of queries.

    def __init__(self, references: Packed, metric: M, saved: State | None = None) -> None:
        """Build the filter, or check and adopt the `saved` one."""
        self.references, self.metric = references, metric

    def state(self) -> State:
        """The arrays of the filter, for saving."""
        return {}

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        """The results of the queries that the filter can answer, on the calling thread."""
        return self.nothing(len(queries))

    def nothing(self, queries: int) -> Found:
        """The results of so many queries that were all given up."""
        distances = np.empty(0, self.metric.dtype)
        return Found(np.full(queries, GAVE_UP), np.empty(0, np.int64), distances)

    def find(self, wanted: Wanted, queries: Packed, n_jobs: int | None) -> Found:
        """The results of all `queries`, whose alphabet must extend the references'."""
        count = len(queries)
        if not self.has_filter or not count:
            found = self.nothing(count)
        elif count == 1:
            found = self.filter(wanted, queries)
            if found.counts[0] != GAVE_UP:
                return found
        else:
            runs = slices_by_cost(queries.lengths + 4, self.symbols_a_chunk)
            found = _in_chunks(self.filter, wanted, [queries[run] for run in runs], n_jobs)
        (given_up,) = (found.counts == GAVE_UP).nonzero()
        if not len(given_up):
            return found
        rest = queries[given_up]
        chunks = [rest[run] for run in self.scan.chunks(rest, len(self.scan.panels))]
        return found.completed(_in_chunks(self._scan_all, wanted, chunks, n_jobs))

    @cached_property
    def scan(self) -> Scan:
        """All the references, laid out for scanning when that is first needed."""
        return Scan(self.references, self.metric)

    def _scan_all(self, wanted: Wanted, queries: Packed) -> Found:
        return scan_for(self.scan, wanted, queries)


def check_matches(count: int, room: int = MAX_MATCHES) -> None:
    """Refuse a result of `count` matches if it is too large to hold."""
    advice = "Lower k or max_distance, or pass fewer queries at a time"
    check_limit(count, room, "the number of matches", advice)


def _in_chunks(
    search: Callable[[Wanted, Packed], Found],
    wanted: Wanted,
    chunks: Sequence[Packed],
    n_jobs: int | None,
) -> Found:
    parts, matches = [], 0
    results = stream_chunks(search, chunks, wanted, n_jobs=n_jobs)
    for part in track(results, "Searching", len(chunks)):
        parts.append(part)
        matches += len(part.indices)
        check_matches(matches, wanted.room)
    return Found.concatenate(parts)


def scan_for(scan: Scan, wanted: Wanted, queries: Packed) -> Found:
    """The results of comparing `queries` with every reference of `scan`."""
    if min(wanted.k, len(scan.references)) <= _LONGEST_SORTED_LIST:
        indices, distances = scan.nearest(queries, wanted.k)
        is_near = distances <= wanted.max_distance
        return Found(is_near.sum(axis=1), indices[is_near], distances[is_near])
    bounds = np.full(len(queries), wanted.max_distance)
    pieces, held = [], 0
    for rows, columns, tile in scan.tiles(queries):
        places = _places_within(tile, bounds[rows])
        row, column = np.divmod(places, tile.shape[1])
        pieces.append((row + rows.start, column + columns.start, tile.ravel()[places]))
        held += len(places)
        if held > min(2 * wanted.k * len(queries), 2 * wanted.room):
            found = _nearest_of(pieces, len(queries), wanted)
            pieces, held = [(found.rows, found.indices, found.distances)], len(found.indices)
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
    return (
        keys.astype(np.uint16) if keys.dtype.kind == "i" and keys.max(initial=0) < 2**16 else keys
    )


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
