"""The nearest entries of a dictionary, as columns for a table of queries."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stringsom.formats.tables.splitting import as_cell
from stringsom.pipelines.inference import Predictions, cell_array, distance_cells, ranked
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index, Matches

_USUALLY_WITHIN_REACH = 1000


@dataclass(frozen=True)
class NearestEntries:
    """The `k` nearest entries side by side or, with ``k=None``, a row for each within reach.

    `words` names the entries, if they are pronunciations.
    """

    index: Index
    k: int | None = 1
    max_distance: float | None = None
    words: list[str] | None = None
    n_jobs: int = -1

    @property
    def width(self) -> int:
        return min(self.k or _USUALLY_WITHIN_REACH, len(self.index))

    def __call__(self, strings: list[Any]) -> Predictions:
        k = self.k and min(self.k, len(self.index))
        matches = self.index.query(strings, k, self.max_distance, self.n_jobs)
        if k:
            ranks = (self._columns(matches, np.s_[:, rank], rank) for rank in range(k))
            return Predictions(
                {name: cells for columns in ranks for name, cells in columns.items()}
            )
        if not matches.indices.shape[1]:
            nothing = np.full((len(strings), 1), -1)
            matches = replace(matches, indices=nothing, distances=nothing)
        is_shown = matches.indices >= 0
        is_shown[:, 0] = True  # A string with no match keeps its row.
        return Predictions(self._columns(matches, is_shown, 0), is_shown.sum(axis=1))

    def _columns(self, matches: Matches, chosen: Any, rank: int) -> dict[str, Array]:
        is_found = matches.indices[chosen] >= 0
        found, distances = matches.indices[chosen][is_found], matches.distances[chosen][is_found]
        entries = replace(matches, indices=found, distances=distances).strings
        columns = {
            "match": cell_array(map(as_cell, entries)),
            "distance": distance_cells(distances),
        }
        if self.words:
            columns["word"] = cell_array(map(self.words.__getitem__, found.tolist()))
        return {ranked(name, rank): _spread(cells, is_found) for name, cells in columns.items()}


def _spread(cells: Array, is_filled: Array) -> Array:
    """Put cells in the places that are filled, and leave the others empty."""
    spread = np.full(len(is_filled), "", object)
    spread[is_filled] = cells
    return spread
