"""Kohonen's feature distance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.errors import check_count
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.hash_addressing import (
    EVEN,
    Bags,
    bag_grams,
    build_postings,
    share_beside,
    vote,
)
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH


@dataclass(frozen=True)
class FeatureDistance(Metric):
    """The n-grams of the longer string, less those that the two share, repeats counted.

    The ends are not padded, so a string shorter than `n` has no n-grams, and all such strings are
    at distance 0 from one another. ``metric="feature"`` is this with bigrams.

    >>> from stringsom import distance
    >>> distance("MEAN", "MEHTAN", "feature"), distance("MEAN", "MEHTAN", FeatureDistance(3))
    (3, 4)
    """

    n: int = 2

    dtype = np.int32
    is_symmetric = True
    nanoseconds_a_cell = 0.01

    def __post_init__(self) -> None:
        check_count(self.n, "the n-gram length")

    def scanner(self, references: Packed) -> Scanner:
        bags = self._bags(references)
        postings = build_postings(bags)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            vote(bags, postings, (queries.codes, queries.offsets), out, first_column, None)

        return scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        bags, queries = self._bags(targets[columns]), sources[rows]
        shared, totals = share_beside(bags, queries.codes, queries.offsets)
        return np.asarray(np.maximum(totals, bags.totals) - shared)

    def _bags(self, strings: Packed) -> Bags:
        n = min(int(self.n), MAX_STRING_LENGTH + 1)
        return bag_grams(strings.codes, strings.offsets, n, EVEN)

    def _state(self) -> State:
        return {"n": self.n}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(state["n"])
