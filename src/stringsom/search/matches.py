"""What an index answers: arrays that become strings or a data frame when asked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.search.found import Found
from stringsom.search.frames import Arrow, Frames, Pandas, Polars
from stringsom.symbols.packed import Packed, offsets_of


class Match(NamedTuple):
    """A reference, its distance from the query, and its place among the references."""

    string: Any
    distance: float
    index: int  # type: ignore[assignment]


class MatchRow(NamedTuple):
    """A row of `Matches` as a table. For a query without a match, the last four are None."""

    query_index: int
    query: Any
    rank: int | None
    match_index: int | None
    match: Any
    distance: float | None


@dataclass(frozen=True, eq=False)
class Matches:
    """References' int64 indices and their distances, nearest first along the last axis.

    A place that no reference fills has the index -1 and the greatest distance of its dtype:
    2,147,483,647 or infinity.

    As a data frame it has a row for each match, and one with missing values for a query that has
    none. `query_index` and `match_index` are positions, and `rank` is 1 for the nearest.

    >>> from stringsom import Index
    >>> Index(["left", "lift"]).query(["loft", "up"], k=2, max_distance=1).to_pandas()
       query_index query  rank  match_index match  distance
    0            0  loft     1            0  left         1
    1            0  loft     2            1  lift         1
    2            1    up  <NA>         <NA>   NaN      <NA>
    """

    indices: Array
    distances: Array
    _references_at: Callable[[Array], list[Any]] = field(repr=False)
    _queries: Packed = field(repr=False)
    _first_query: int = field(default=0, repr=False)

    @cached_property
    def strings(self) -> list[Any]:
        """The references themselves, nested like `indices` but without the empty places."""
        counts, indices, _ = self._found
        strings = self._references_at(indices)
        if self.indices.ndim == 1:
            return strings
        return [strings[start:stop] for start, stop in pairwise(offsets_of(counts).tolist())]

    def to_pandas(self) -> Any:
        """The matches as a pandas DataFrame."""
        return self._table(Pandas())

    def to_polars(self) -> Any:
        """The matches as a Polars DataFrame."""
        return self._table(Polars())

    def to_arrow(self) -> Any:
        """The matches as a PyArrow table."""
        return self._table(Arrow())

    def to_dict(self) -> dict[str, list[Any]]:
        """The same columns as lists, with None for a missing value."""
        columns: dict[str, list[Any]] = self._table(Frames())
        return columns

    def __iter__(self) -> Iterator[MatchRow]:
        return map(MatchRow, *self.to_dict().values())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    @property
    def _found(self) -> Found:
        is_filled = self.indices >= 0
        counts = np.atleast_2d(is_filled).sum(axis=1)
        return Found(counts, self.indices[is_filled], self.distances[is_filled])

    def _table(self, frames: Frames) -> Any:
        found = self._found
        rows, matches = found.joined("left")
        positions = self._first_query + np.arange(len(found.counts))
        columns = {
            "query_index": frames.take(positions, rows),
            "query": frames.take(self._queries[positions].unpack(), rows),
            "rank": frames.take(found.ranks + 1, matches),
            "match_index": frames.take(found.indices, matches),
            "match": frames.take(self._references_at(found.indices), matches),
            "distance": frames.take(found.distances, matches),
        }
        return frames.table(columns)
