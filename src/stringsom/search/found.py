"""The references that a search has found for a run of queries."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline
from stringsom.symbols.packed import offsets_of

# A join gives all queries, those that have a match, or those that have none.
Join: TypeAlias = Literal["left", "inner", "anti"]
JOINS = get_args(Join)

GAVE_UP = -1


class Found(NamedTuple):
    """Each query has a run of `indices` and `distances`, nearest first, then by index."""

    counts: Array  # (queries,), GAVE_UP where a filter has left the query to the scan
    indices: Array
    distances: Array

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join the results for consecutive runs of queries."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def rows(self) -> Array:
        """The query of each match."""
        return np.repeat(np.arange(len(self.counts)), np.maximum(self.counts, 0))

    @property
    def ranks(self) -> Array:
        """The place of each match among those of its query, from 0."""
        ranks: Array = np.arange(len(self.indices)) - offsets_of(self.counts.clip(0))[self.rows]
        return ranks

    def where(self, is_kept: Array) -> "Found":
        """Only some of the matches."""
        dropped = np.bincount(self.rows[~is_kept], minlength=len(self.counts))
        return Found(self.counts - dropped, self.indices[is_kept], self.distances[is_kept])

    def spread(self, rows: Array, count: int) -> "Found":
        """These results as those of the rising `rows` of `count` queries. The others have none."""
        counts = np.zeros(count, np.int64)
        counts[rows] = self.counts
        return self._replace(counts=counts)

    def joined(self, how: Join) -> tuple[Array, Array]:
        """For each row of a join: its query, and its place among the matches or -1 for none."""
        is_unmatched = self.counts == 0
        sizes = self.counts * (how != "anti") + is_unmatched * (how != "inner")
        rows = np.arange(len(sizes)).repeat(sizes)
        is_match = ~is_unmatched[rows]
        return rows, np.where(is_match, is_match.cumsum() - 1, -1)

    def completed(self, rest: "Found") -> "Found":
        """These results, with `rest` for the queries that were given up."""
        given_up = np.flatnonzero(self.counts == GAVE_UP)
        counts = self.counts.copy()
        counts[given_up] = rest.counts
        order = np.concatenate([self.rows, given_up[rest.rows]]).argsort(kind="stable")
        _, indices, distances = Found.concatenate([self, rest])
        return Found(counts, indices[order], distances[order])


@inline
def most_candidates(references: int) -> int:
    """The number of candidates past which a filter gives up, as a scan is quicker."""
    return 1024 + references // 32
