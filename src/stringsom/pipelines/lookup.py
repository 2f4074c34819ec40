"""A table of queries, joined to the nearest entries of a dictionary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from stringsom.errors import InputError, LimitError, check_choice, check_count
from stringsom.formats.lexicons.word_list import Keep, kept_columns
from stringsom.formats.tables.dataset import DatasetReader
from stringsom.formats.tables.splitting import as_cell
from stringsom.pipelines.inference import (
    PREDICTIONS_A_CHUNK,
    Predictions,
    TooManyRows,
    cell_array,
    distance_cells,
    ranked,
    write_predictions,
)
from stringsom.runtime.arrays import Array
from stringsom.search.filtered import MAX_MATCHES
from stringsom.search.found import JOINS, Found, Join
from stringsom.search.index import Index
from stringsom.search.join import free_names
from stringsom.storage.atomic import PathLike


def write_matches(
    reader: DatasetReader,
    index: Index,
    path: PathLike | None = None,
    k: int | None = 1,
    max_distance: float | None = None,
    how: Join = "left",
    keep: Keep = True,
    n_jobs: int = -1,
) -> None:
    """Write a table with the nearest entries for its strings, as `stringsom lookup` does.

    The `k` nearest stand side by side; with ``k=None``, each entry within `max_distance` has a row.
    Memory grows neither with the table nor with the number of matches.

    Parameters
    ----------
    how : "left", "inner" or "anti"
        Rows without a match are kept with empty cells, are left out, or alone are written.
    keep : list of names, or True for all
        Which to add of the columns that `index_entries` left in the index. A name that is taken
        gets ``match_`` before it.
    """
    check_choice(how, JOINS, "how")
    k = None if k is None else min(check_count(k, "k"), len(index))
    saved, words = index.metadata.get("columns", {}), index.metadata.get("words")
    if not saved and keep and keep is not True:
        raise InputError("this index has no other columns: only those kept as it was built")
    kept = {name: saved[name] for name in kept_columns(list(saved), keep, "the index")}
    own = ["match", "distance", "word"] if words else ["match", "distance"]
    ends = [ranked("", rank) for rank in range(k or 1)]
    taken = [*reader.table.header, *(name + end for name in own for end in ends)]
    columns = dict(zip(free_names(kept, taken, "match_", ends[1:]), kept.values(), strict=True))
    nearest = NearestEntries(index, k, max_distance, words, n_jobs, columns, how)
    write_predictions(reader, nearest, path)


@dataclass(frozen=True)
class NearestEntries:
    """The `k` nearest entries side by side or, with ``k=None``, a row for each within reach.

    `words` names the entries, if they are pronunciations. With further `columns` of the entries
    this is a join, in which an empty string is a missing key and matches nothing.
    """

    index: Index
    k: int | None = 1
    max_distance: float | None = None
    words: list[str] | None = None
    n_jobs: int = -1
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    how: Join = "left"

    @property
    def width(self) -> int:
        return self._side_by_side * (1 + len(self.columns))

    def __call__(self, strings: list[Any]) -> Predictions:
        found = self._search(strings)
        if self.how == "anti":
            return Predictions({}, (found.counts == 0).astype(np.int64))
        if self.k is None:
            rows, places = found.joined(self.how)
            places = places[:, None]
            counts = np.bincount(rows, minlength=len(strings))
        else:
            places = np.full((len(strings), self._side_by_side), -1)
            counts = None
            places[found.rows, found.ranks] = np.arange(len(found.indices))
            if self.how == "inner":
                places = places[found.counts > 0]
                counts = np.minimum(found.counts, 1)
        cells = {name: np.append(column, "") for name, column in self._cells(found).items()}
        columns = {
            ranked(name, rank): column[chosen]
            for rank, chosen in enumerate(places.T)
            for name, column in cells.items()
        }
        return Predictions(columns, counts, self._copied)

    @property
    def _side_by_side(self) -> int:
        return min(self.k or 1, len(self.index))

    @cached_property
    def _copied(self) -> set[str]:
        return {ranked(name, rank) for name in self.columns for rank in range(self._side_by_side)}

    def _search(self, strings: list[Any]) -> Found:
        rows = [row for row, string in enumerate(strings) if string or not self.columns]
        can_be_cut = self.k is None and len(strings) > 1
        room = PREDICTIONS_A_CHUNK if can_be_cut else MAX_MATCHES
        try:
            keys = [strings[row] for row in rows]
            found = self.index.graph(keys, self.k, self.max_distance, self.n_jobs, room)
        except LimitError:
            if can_be_cut:
                raise TooManyRows from None
            raise
        return found.spread(np.array(rows, np.int64), len(strings))

    def _cells(self, found: Found) -> dict[str, Array]:
        """A cell of each column for each match."""
        entries, inverse = np.unique(found.indices, return_inverse=True)
        cells = {
            "match": cell_array(map(as_cell, self.index.take(entries)))[inverse],
            "distance": distance_cells(found.distances),
        }
        words = {"word": self.words} if self.words else {}
        for name, column in {**words, **self.columns}.items():
            cells[name] = cell_array(map(column.__getitem__, entries.tolist()))[inverse]
        return cells
