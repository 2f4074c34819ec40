"""The references that a search has found for a run of queries."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, leaf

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


@inline
def key_of(distance: int, index: int) -> int:
    """One integer that sorts by a whole-number distance and then by index."""
    return distance << 32 | index


@inline
def split_keys(keys: Array) -> tuple[Array, Array]:
    """The indices and the distances in `keys`."""
    indices, distances = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32)
    for place, key in enumerate(keys):
        indices[place], distances[place] = key & 0xFFFFFFFF, key >> 32
    return indices, distances


@leaf
def keep_least(keys: Array, k: int) -> int:
    """Move the `k` least distinct keys to the front, in order, and return their number."""
    # Shell's sort: most lists are a few keys long, and Numba's own sort takes seconds to compile.
    gap = len(keys)
    while gap > 1:
        gap = gap // 3 + 1
        for end in range(gap, len(keys)):
            key, place = keys[end], end
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
    count = 0
    for key in keys:
        if count < k and (not count or key != keys[count - 1]):
            keys[count] = key
            count += 1
    return count
