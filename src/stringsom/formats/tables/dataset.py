"""Strings, with their labels, weights and groups, from any table: whole, or chunk by chunk."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from stringsom.errors import FormatError, check_limit
from stringsom.formats.tables.delimited import PLAIN_COLUMN
from stringsom.formats.tables.layout import (
    Layout,
    check_symbols,
    detect_symbols,
    missing_column,
    sample_cells,
)
from stringsom.formats.tables.opening import open_table
from stringsom.formats.tables.recordings import is_recording, with_phones
from stringsom.formats.tables.rows import MissingCell, Rows, Symbols, Table, TokenCell
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.text import Source
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packing import MAX_STRING_LENGTH

MAX_ROWS_IN_MEMORY = 30_000_000


@dataclass(frozen=True)
class Dataset:
    """A table's strings (`str`, or tuples of tokens) and such other columns as were asked for.

    `layout` holds the names that the table gives those columns, and the symbols that were taken.
    """

    strings: list[Any]
    labels: list[str] | None = None
    weights: list[float] | None = None
    groups: list[str] | None = None
    references: list[Any] | None = None
    layout: Layout = Layout()  # noqa: RUF009

    def by_group(self) -> "dict[str, Dataset]":
        """The strings and weights of each group, in the order in which the groups first occur."""
        members: dict[str, list[int]] = {}
        for row, group in enumerate(self.groups or repeat("", len(self.strings))):
            members.setdefault(group, []).append(row)
        return {
            group: Dataset(
                [self.strings[row] for row in rows],
                weights=self.weights and [self.weights[row] for row in rows],
            )
            for group, rows in members.items()
        }


@dataclass(frozen=True)
class DatasetReader:
    """An open table in which the columns of a layout have been found. It can be read once."""

    table: Table
    places: dict[str, int]
    symbols: Symbols

    @property
    def layout(self) -> Layout:
        """The layout as it turned out to be, less a column of strings that the format implies."""
        names = {role: self.table.header[place] for role, place in self.places.items()}
        if names["strings"] == self.table.strings:
            del names["strings"]
        return Layout(symbols=self.symbols).override(None, **names)

    def describe(self) -> str:
        """Say where the strings come from and how they are split."""
        column = self.table.header[self.places["strings"]]
        is_plain = self.table.strings == PLAIN_COLUMN
        strings = "one string a line" if is_plain else f"the column {column!r}"
        symbols = "characters" if self.symbols == "chars" else "tokens"
        return f"Reading {self.table.name}: {strings}, as {symbols}."

    def require(self, role: str, name: str | None = None) -> None:
        """Refuse the table unless a column was found for `role`; `name` is the one looked for."""
        if role not in self.places:
            raise missing_column(self.table, role, name)

    def chunks(self) -> Iterator[Rows]:
        """Yield some thousands of rows at a time, once their strings have been checked."""
        for rows in self.table.chunks:
            cells = rows.columns[self.places["strings"]]
            if not all(cells) and MissingCell in (types := list(map(type, cells))):
                line = rows.lines[types.index(MissingCell)]
                raise FormatError("the string is missing", self.table.name, line)
            if max(map(len, cells)) > MAX_STRING_LENGTH:
                for string, line in zip(split_cells(cells, self.symbols), rows.lines, strict=True):
                    what = f"{self.table.name}, line {line}: the length of the string"
                    check_limit(len(string), MAX_STRING_LENGTH, what)
            yield rows

    def read(self) -> Dataset:
        """Read all the rows."""
        name = self.table.name
        strings: list[Any] = []
        others: dict[str, list[Any]] = {role: [] for role in self.places if role != "strings"}
        lines: list[int] = []
        for rows in self.chunks():
            strings += _split_sharing(rows.columns[self.places["strings"]], self.symbols)
            for role, column in others.items():
                column += self._filled_cells(rows, role)
            if "weights" in others:
                lines += rows.lines
            check_limit(len(strings), MAX_ROWS_IN_MEMORY, f"{name}: the number of rows")
        if not strings:
            raise FormatError("there are no strings in it", name)
        if "weights" in others:
            others["weights"] = parse_weights(others["weights"], lines, name)
        if "references" in others:
            others["references"] = split_cells(others["references"], self.symbols)
        return Dataset(strings, **others, layout=self.layout)

    def _filled_cells(self, rows: Rows, role: str) -> Iterator[str]:
        cells = rows.columns[self.places[role]]
        if "" in cells:
            row = cells.index("")
            problem = (
                f"the {role[:-1]} (column {self.table.header[self.places[role]]!r}) is missing"
            )
            if not rows.lines[row]:
                problem = f"{rows.columns[0][row]} is not in a subfolder that names its word"
            raise FormatError(problem, self.table.name, rows.lines[row])
        return map(sys.intern, map(str, cells))


def read_dataset(
    source: Source | Sequence[Source], layout: Layout | None = None, encoding: str | None = None
) -> Dataset:
    r"""Read strings from a table, JSON Lines, FASTA, FASTQ, plain text or recordings.

    Time and memory are linear in the size of the file.

    Parameters
    ----------
    source : path, "-" for standard input, or a list of recordings
    layout : Layout, optional
        The columns to read. It may be left out where only one column can hold the strings.
    encoding : str, optional
        For text that is neither UTF-8 nor has a byte-order mark.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "heard.csv"
    >>> _ = path.write_text("Word;Phones\nup;AH P\ngo;G OW\n")
    >>> data = read_dataset(path, Layout(strings="phones", labels="word"))
    >>> data.strings, data.labels
    ([('AH', 'P'), ('G', 'OW')], ['up', 'go'])
    """
    with open_dataset(source, layout or Layout(), encoding) as reader:
        return reader.read()


@contextmanager
def open_dataset(
    source: Source | Sequence[Source],
    layout: Layout,
    encoding: str | None = None,
    *,
    alphabet: Alphabet | None = None,
    n_jobs: int = -1,
) -> Iterator[DatasetReader]:
    """Open what `read_dataset` reads, to go through it in chunks with flat memory.

    Strings that are plainly of another kind than those of `alphabet` are refused. `n_jobs`
    processes transcribe recordings.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    names = layout.columns
    has_header = not layout.optional.issuperset(names)
    with open_table(
        sources, names.values(), has_header=has_header, encoding=encoding, n_jobs=n_jobs
    ) as table:
        yield dataset_reader(table, layout, alphabet, n_jobs)


def dataset_reader(
    table: Table, layout: Layout, alphabet: Alphabet | None = None, n_jobs: int = -1
) -> DatasetReader:
    """Find a layout's columns in an open table, and settle how its strings are split."""
    places = layout.locate(table)
    table, first = _peek(table)
    if table.symbols is None:
        candidates = [places["strings"]] if "strings" in places else range(len(first))
        recorded = [place for place in candidates if _holds_recordings(first[place])]
        if len(recorded) == 1 and layout.symbols != "chars":
            table, first = _peek(with_phones(table, recorded[0], n_jobs))
            places["strings"] = len(first) - 1
    if "strings" not in places:
        raise missing_column(table, "strings", layout.strings)
    cells = first[places["strings"]]
    if alphabet is not None:
        check_symbols(cells, alphabet, table.name)
    return DatasetReader(table, places, layout.symbols or table.symbols or detect_symbols(cells))


def split_cells(cells: list[str], symbols: Symbols) -> list[Any]:
    """The strings that cells spell: the cells themselves, or tuples of their tokens."""
    if symbols == "chars":
        return cells
    if TokenCell in set(map(type, cells)):
        return [cell.tokens if isinstance(cell, TokenCell) else (*cell.split(),) for cell in cells]
    return list(map(tuple, map(str.split, cells)))


def as_cell(string: Any) -> str:
    """The cell that spells a string."""
    return string if isinstance(string, str) else " ".join(map(str, string))


def _split_sharing(cells: list[str], symbols: Symbols) -> list[Any]:
    """Split cells so that equal tokens are one object."""
    strings = split_cells(cells, symbols)
    return strings if symbols == "chars" else [(*map(sys.intern, tokens),) for tokens in strings]


def _peek(table: Table) -> tuple[Table, list[list[str]]]:
    """The table, still to be read, and the columns of its first chunk."""
    first = next(table.chunks, None)
    if first is None:
        return table, [[] for _ in table.header]
    return replace(table, chunks=chain([first], table.chunks)), first.columns


def _holds_recordings(cells: list[str]) -> bool:
    sample = sample_cells(cells)
    return 2 * sum(map(is_recording, sample)) > len(sample)
