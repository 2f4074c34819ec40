"""Kohonen's feature distance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.errors import check_count
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.hash_addressing import EVEN, bag_grams, build_postings, vote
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
        n = min(int(self.n), MAX_STRING_LENGTH + 1)
        bags = bag_grams(references.codes, references.offsets, n, EVEN)
        postings = build_postings(bags)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            vote(bags, postings, (queries.codes, queries.offsets), out, first_column, None)

        return scan

    def _state(self) -> State:
        return {"n": self.n}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(state["n"])
