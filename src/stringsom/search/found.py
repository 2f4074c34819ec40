"""The references that a search has found for a run of queries."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline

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

    def completed(self, rest: "Found") -> "Found":
        """These results, with `rest` for the queries that were given up."""
        given_up, counts = np.flatnonzero(self.counts == GAVE_UP), self.counts.copy()
        counts[given_up] = rest.counts
        order = np.concatenate([self.rows, given_up[rest.rows]]).argsort(kind="stable")
        _, indices, distances = Found.concatenate([self, rest])
        return Found(counts, indices[order], distances[order])


@inline
def most_candidates(references: int) -> int:
    """The number of candidates past which a filter gives up, as a scan is quicker."""
    return 1024 + references // 32
