"""Distances as a share of the strings' length."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.errors import InputError, InputTypeError
from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import kernel
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

_CELLS_A_TILE = 2**16


@dataclass(frozen=True)
class Relative(Metric):
    """A distance divided by the length of the longer string, or by its n-grams if it counts those.

    At unit costs that is from 0 to 1, so one cut-off suits short and long strings alike. The names
    "relative-levenshtein", "relative-osa" and "relative-feature" stand for the usual ones.

    >>> from stringsom import distance
    >>> distance("Oulu", "Oula", Relative()), distance("Helsinki", "Helsinky", Relative())
    (0.25, 0.125)
    """

    metric: Metric = Levenshtein()  # noqa: RUF009

    def __post_init__(self) -> None:
        if not isinstance(self.metric, Metric):
            raise InputTypeError(
                f"Relative takes a metric object, such as Levenshtein(), not {self.metric!r}"
            )
        if isinstance(self.metric, Relative | TfIdf):
            raise InputError(f"{self.metric!r} is relative to length already")
        vars(self).update(
            is_symmetric=self.metric.is_symmetric,
            nanoseconds_a_cell=self.metric.nanoseconds_a_cell,
        )

    def sizes(self, strings: Packed) -> Array:
        """What each string would divide a distance by: float32, and at least 1."""
        unused = int(self.metric.n) - 1 if isinstance(self.metric, FeatureDistance) else 0
        return np.asarray(np.maximum(strings.lengths - min(unused, strings.longest), 1), np.float32)

    def scanner(self, references: Packed) -> Scanner:
        scan_whole, sizes = self.metric.scanner(references), self.sizes(references)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            for rows in slices(len(queries), 1 + _CELLS_A_TILE // (len(sizes) + 1)):
                some = queries[rows]
                tile = np.empty((len(some), len(sizes)), self.metric.dtype)
                scan_whole(some, tile, 0)
                _divide(tile, self.sizes(some), sizes, out[rows], first_column)

        return scan

    def align(self, pair: Packed) -> Alignment:
        return self.metric.align(pair)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(state["metric"])


@kernel
def _divide(tile: Array, row_sizes: Array, sizes: Array, out: Array, first_column: int) -> None:
    for row in range(len(tile)):
        shares = out[row, first_column : first_column + len(sizes)]
        for column in range(len(sizes)):
            shares[column] = np.float32(tile[row, column]) / max(row_sizes[row], sizes[column])
