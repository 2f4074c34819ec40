"""The protocol that every distance follows."""

from collections.abc import Callable
from typing import ClassVar, Protocol, TypeAlias

import numpy as np

from stringsom.errors import InputError
from stringsom.metrics.alignment import AlignedRun, Alignment
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.storage.model_file import Saveable
from stringsom.symbols.packed import Packed

# scanner(queries, out, first_column) writes the distance from query q to reference r into
# out[q, first_column + r], where `out` is C-contiguous and passes `can_write`. The queries'
# alphabet is the references' or an extension of it. Several threads may call a scanner at once.
Scanner: TypeAlias = Callable[[Packed, Array, int], None]

# `paired` reads the diagonals of small tables, whose other entries fill lanes that would be idle.
_PAIRS_A_RUN, _CELLS_A_RUN = 32, 2**13


class BoundedScanner(Protocol):
    """A scanner that may write any value above `limit` for a distance above it."""

    def __call__(
        self, queries: Packed, out: Array, first_column: int, limit: float = np.inf, /
    ) -> None: ...


class Metric(Saveable):
    """A distance from an observed string to a reference string. Only `scanner` is required."""

    dtype: ClassVar[type[np.int32] | type[np.float32]] = np.float32
    is_symmetric: ClassVar[bool] = False
    # About how long one cell of the edit table takes. It only sets the size of chunks.
    nanoseconds_a_cell: ClassVar[float] = 0.2

    def scanner(self, references: Packed) -> Scanner:
        """Lay out `references`, a few thousand at most, for comparison with many queries."""
        raise NotImplementedError

    def bounded_scanner(self, references: Packed) -> BoundedScanner:
        """A scanner that takes a limit. This one saves no time by it."""
        scanner = self.scanner(references)
        return lambda queries, out, first_column, _=np.inf: scanner(queries, out, first_column)

    def can_write(self, dtype: np.dtype[np.generic], longest: int) -> bool:
        """Whether scanners can fill an array of `dtype`, for strings up to this long."""
        return dtype == self.dtype

    def table(self, queries: Packed, references: Packed) -> Array:
        """All distances between two small collections, on the calling thread."""
        distances = np.empty((len(queries), len(references)), self.dtype)
        if distances.size:
            self.scanner(references)(queries, distances, 0)
        return distances

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        """The distance from each ``sources[rows[p]]`` to ``targets[columns[p]]``, on this thread.

        The indices are int64, and the sources' alphabet is the targets' or extends it. A distance
        above `limit` may come as any value above it.
        """
        distances = np.empty(len(rows), self.dtype)
        order = np.lexsort((columns, targets.lengths[columns]))
        cells = (sources.lengths[rows] * targets.lengths[columns])[order]
        for run in slices_by_cost(np.maximum(cells, _CELLS_A_RUN // _PAIRS_A_RUN), _CELLS_A_RUN):
            pairs = order[run]
            references, places = np.unique(columns[pairs], return_inverse=True)
            table = self.table(sources[rows[pairs]], targets[references])
            distances[pairs] = table[np.arange(len(pairs)), places]
        return distances

    def align(self, pair: Packed) -> Alignment:
        """The cheapest edits that turn the first string of `pair` into the second."""
        raise InputError(f"{self!r} is not made of edits, so it cannot align strings")

    def alignments(self, sources: Packed, targets: Packed) -> AlignedRun:
        """`align` for each source and the target beside it."""
        return [
            self.align(Packed.from_rows([sources.row(row), targets.row(row)], sources.alphabet))
            for row in range(len(sources))
        ]

    def span_costs(self, pattern: Packed, windows: Array, backwards: bool) -> Array:
        """The distances to one string, `pattern`, from spans of each row of `windows`: float32.

        Entry [w, t] is that of the nearest span that ends at t, or a lower bound on it. If the
        windows are written `backwards`, it is exactly that of the span made of their first t codes.
        """
        raise InputError(f"{self!r} is not made of edits, so it cannot find spans")

    def longest_span(self, length: int) -> float:
        """The length past which no span is the nearest to a pattern of `length`."""
        return np.inf
