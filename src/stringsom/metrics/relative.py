"""Distances as a share of the strings' length."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.errors import InputError, InputTypeError
from stringsom.metrics.alignment import AlignedRun, Alignment
from stringsom.metrics.base import BoundedScanner, Metric, Scanner
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import kernel
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH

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
        return self._sizes(strings.lengths)

    def scanner(self, references: Packed) -> Scanner:
        return self.bounded_scanner(references)

    def bounded_scanner(self, references: Packed) -> BoundedScanner:
        scan_whole = self.metric.bounded_scanner(references)
        sizes = self.sizes(references)

        def scan(queries: Packed, out: Array, first_column: int, limit: float = np.inf) -> None:
            for rows in slices(len(queries), 1 + _CELLS_A_TILE // (len(sizes) + 1)):
                some = queries[rows]
                tile = np.empty((len(some), len(sizes)), self.metric.dtype)
                scan_whole(some, tile, 0, _whole(limit, max(some.longest, references.longest)))
                _divide(tile, self.sizes(some), sizes, out[rows], first_column)

        return scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        lengths = np.maximum(sources.lengths[rows], targets.lengths[columns])
        limit = _whole(limit, lengths.max(initial=0))
        distances = self.metric.paired(sources, targets, rows, columns, limit)
        return np.asarray(distances.astype(np.float32) / self._sizes(lengths))

    def align(self, pair: Packed) -> Alignment:
        return self.metric.align(pair)

    def alignments(self, sources: Packed, targets: Packed) -> AlignedRun:
        return self.metric.alignments(sources, targets)

    def _sizes(self, lengths: Array) -> Array:
        unused = int(self.metric.n) - 1 if isinstance(self.metric, FeatureDistance) else 0
        return np.asarray(np.maximum(lengths - min(unused, MAX_STRING_LENGTH), 1), np.float32)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(state["metric"])


def _whole(share: float, longest: int) -> float:
    """A distance past which strings up to this long are further than `share`, rounding and all."""
    return float(share * max(longest, 1) + 1)


@kernel
def _divide(tile: Array, row_sizes: Array, sizes: Array, out: Array, first_column: int) -> None:
    for row in range(len(tile)):
        shares = out[row, first_column : first_column + len(sizes)]
        for column in range(len(sizes)):
            shares[column] = np.float32(tile[row, column]) / max(row_sizes[row], sizes[column])
