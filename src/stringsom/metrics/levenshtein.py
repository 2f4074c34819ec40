"""Edit distances at unit costs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.metrics.alignment import AlignedRun, Alignment
from stringsom.metrics.base import BoundedScanner, Metric, Scanner
from stringsom.metrics.costs import EditCosts
from stringsom.metrics.unit.band import whole_limit
from stringsom.metrics.unit.batches import pair_distances, pair_marks
from stringsom.metrics.unit.marks import MarkedAlignment, MarkedRun
from stringsom.metrics.unit.paths import path_marks
from stringsom.metrics.unit.scan import UnitScanner
from stringsom.metrics.unit.spans import unit_span_costs
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed


@dataclass(frozen=True)
class Levenshtein(Metric):
    """The fewest substitutions, insertions and deletions that turn one string into another.

    With `transpositions`, swapping two neighbours is one edit too, and no symbol is edited twice:
    that is the optimal string alignment distance, ``metric="osa"``.

    >>> from stringsom import distance
    >>> distance("form", "from"), distance("form", "from", Levenshtein(transpositions=True))
    (2, 1)
    """

    transpositions: bool = False

    dtype = np.int32
    is_symmetric = True
    nanoseconds_a_cell = 0.006

    def scanner(self, references: Packed) -> Scanner:
        return self.bounded_scanner(references)

    def bounded_scanner(self, references: Packed) -> BoundedScanner:
        return UnitScanner(references, bool(self.transpositions))

    def can_write(self, dtype: np.dtype[np.generic], longest: int) -> bool:
        return dtype.kind in "iu" and dtype.isnative and longest <= np.iinfo(dtype.str).max

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        return pair_distances(
            sources, targets, rows, columns, whole_limit(limit), bool(self.transpositions)
        )

    def align(self, pair: Packed) -> Alignment:
        marks = path_marks(pair.row(0), pair.row(1), bool(self.transpositions))
        return MarkedAlignment(pair.string(0), pair.string(1), marks.tobytes())

    def alignments(self, sources: Packed, targets: Packed) -> AlignedRun:
        return MarkedRun(sources, targets, *pair_marks(sources, targets, bool(self.transpositions)))

    def span_costs(self, pattern: Packed, windows: Array, backwards: bool) -> Array:
        return unit_span_costs(pattern.codes, windows, backwards, self.transpositions or None)

    def longest_span(self, length: int) -> float:
        return 2 * length

    def costs(self, alphabet: Alphabet) -> EditCosts:
        """The costs for the codes of `alphabet`, but for transpositions."""
        return EditCosts.unit(len(alphabet))

    def _state(self) -> State:
        return {"transpositions": self.transpositions}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(bool(state["transpositions"]))
