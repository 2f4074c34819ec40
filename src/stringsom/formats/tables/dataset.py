"""Strings, with their labels, weights and groups, from any table: whole, or chunk by chunk."""

import os
import sys
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

from stringsom.errors import FormatError, check_limit
from stringsom.formats.tables.layout import Layout, find_column, missing_column
from stringsom.formats.tables.opening import open_table
from stringsom.formats.tables.recordings import Locator, column_of_recordings, with_phones
from stringsom.formats.tables.rows import PLAIN, RECORDINGS, MissingCell, Rows, Symbols, Table
from stringsom.formats.tables.splitting import (
    HEARD_VOWELS,
    Splitter,
    detect_symbols,
    match_alphabet,
    unmasking,
)
from stringsom.formats.tables.totals import CAPTION, find_totals
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.text import Source
from stringsom.runtime.chunks import slices
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packing import MAX_STRING_LENGTH

MAX_ROWS_IN_MEMORY = 30_000_000

_CELLS_A_SPLIT = 1 << 13


@dataclass(frozen=True)
class Dataset:
    """A table's strings (`str`, tuples of tokens, or paths) and any other columns asked for.

    `layout` holds the names that the table gives those columns, and the symbols that were taken.
    `description` says in words how the file was read. `others` holds any further columns.
    """

    strings: list[Any]
    labels: list[str] | None = None
    weights: list[float] | None = None
    groups: list[str] | None = None
    references: list[Any] | None = None
    layout: Layout = Layout()  # noqa: RUF009
    sources: list[str] | None = None
    description: str = field(default="", compare=False)
    others: dict[str, list[str]] = field(default_factory=dict)

    def by_group(self) -> "dict[str, Dataset]":
        """The strings, weights and sources of each group, in the order of their first rows."""
        members: dict[str, list[int]] = {}
        for row, group in enumerate(self.groups or repeat("", len(self.strings))):
            members.setdefault(group, []).append(row)
        return {
            group: Dataset(
                [self.strings[row] for row in rows],
                weights=self.weights and [self.weights[row] for row in rows],
                sources=self.sources and [self.sources[row] for row in rows],
            )
            for group, rows in members.items()
        }


@dataclass(frozen=True)
class DatasetReader:
    """An open table in which the columns of a layout have been found. It can be read once."""

    table: Table
    places: dict[str, int]
    split: Splitter | Locator

    @property
    def symbols(self) -> Symbols | None:
        """Whether the strings are made of "chars" or "tokens"; None if they are recordings."""
        return self.split.symbols if isinstance(self.split, Splitter) else None

    @property
    def layout(self) -> Layout:
        """The layout as it turned out to be, less a column of strings that the format implies."""
        names = {role: self.table.header[place] for role, place in self.places.items()}
        if names["strings"] == self.table.strings and not self.table.steps:
            del names["strings"]
        return replace(Layout().override(self.symbols, **names), steps=self.table.steps)

    def describe(self) -> str:
        """Say what the file was taken for, which columns are read, and how cells are split."""
        names = {role: repr(self.table.header[place]) for role, place in self.places.items()}
        strings = names.pop("strings")
        column = "" if self.table.format == PLAIN else f"; the column {strings}"
        symbols = {"chars": "characters", "tokens": "tokens", None: "sound"}[self.symbols]
        if steps := self.table.steps:
            column = f"; the {len(steps):,} columns {steps[0]!r} to {steps[-1]!r}"
            symbols = "steps in time"
        others = "".join(f"; {role} from {name}" for role, name in names.items())
        return f"{self.table.name}: {self.table.format}{column}, as {symbols}{others}"

    def place(self, name: str) -> int:
        """The position of a further column of strings."""
        if (place := find_column(self.table, name)) is None:
            raise missing_column(self.table, "strings", name)
        return place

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
                for string, line in zip(self.split(cells), rows.lines, strict=True):
                    what = f"{self.table.name}, line {line}: the length of the string"
                    check_limit(len(string), MAX_STRING_LENGTH, what)
            yield rows

    def read(self, others: Mapping[str, int] | None = None) -> Dataset:
        """Read all the rows, less totals, with the further columns at the positions `others`."""
        others = others or {}
        name = self.table.name
        # A total has its caption in the first column, and its sum among the weights or else last.
        amounts = self.places.get("weights", len(self.table.header) - 1)
        used = {0, amounts, *self.places.values()}
        cells: dict[int, list[str]] = {place: [] for place in (*used, *others.values())}
        lines = array("q")
        for rows in self.chunks():
            for place, column in cells.items():
                column += rows.columns[place]
            lines.extend(rows.lines)
            check_limit(len(lines), MAX_ROWS_IN_MEMORY, f"{name}: the number of rows")
        if not lines:
            raise FormatError("there are no strings in it", name)
        weights = self._values("weights", cells, lines) if "weights" in self.places else None
        captions = [cells[place] for place in used - {amounts}]
        numbers = weights or []
        if not weights and any(CAPTION.fullmatch(column[-1]) for column in captions):
            with suppress(FormatError):
                numbers = parse_weights(cells[amounts], lines, name)
        totals = find_totals(numbers, captions, lines, name)
        left_out = ", ".join(str(lines[row]) for row in totals[:10])
        for row in reversed(totals):
            for values in (lines, numbers, *cells.values()):
                del values[row]
        columns = {
            role: self._values(role, cells, lines) for role in self.places if role != "weights"
        }
        description = self.describe() + (left_out and f"; without the total on line {left_out}")
        return Dataset(
            **columns,
            weights=weights,
            layout=self.layout,
            description=description,
            others={column: cells[place] for column, place in others.items()},
        )

    def _values(self, role: str, columns: dict[int, list[str]], lines: Sequence[int]) -> Any:
        cells = columns[self.places[role]]
        if role != "strings" and "" in cells:
            row = cells.index("")
            column = self.table.header[self.places[role]]
            problem = f"the {role[:-1]} (column {column!r}) is missing"
            if not lines[row]:
                problem = f"{columns[0][row]} is not in a subfolder that names its word"
            raise FormatError(problem, self.table.name, lines[row])
        if role == "weights":
            return parse_weights(cells, lines, self.table.name)
        if role not in ("strings", "references"):
            return list(map(sys.intern, map(str, cells)))
        if self.symbols != "tokens" or (self.table.steps and role == "strings"):
            return self.split(cells)
        # Equal tokens become one object.
        chunks = (self.split(cells[part]) for part in slices(len(cells), _CELLS_A_SPLIT))
        return [(*map(sys.intern, tokens),) for chunk in chunks for tokens in chunk]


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
    with open_table(sources, layout, encoding) as table:
        yield dataset_reader(table, layout, alphabet, n_jobs)


def dataset_reader(
    table: Table, layout: Layout, alphabet: Alphabet | None = None, n_jobs: int = -1
) -> DatasetReader:
    """Find a layout's columns in an open table, and settle how its strings are split."""
    places = layout.locate(table)
    paths = column_of_recordings(table, places, layout, alphabet)
    if paths is None and layout.recordings == "require":
        raise FormatError(
            "this model listens to recordings: give it files, a folder, or a table of their paths "
            "(with --strings, if several columns have some). For one that takes phones, train "
            "with --symbols tokens",
            table.name,
        )
    if paths is not None:
        is_table = table.format != RECORDINGS
        if layout.recordings == "require" or (layout.recordings == "keep" and not layout.symbols):
            return DatasetReader(table, places | {"strings": paths}, Locator.of(table))
        has_vowels = alphabet is None or any(
            str(symbol)[:2] in HEARD_VOWELS.split() for symbol in alphabet.symbols
        )
        if layout.symbols == "chars" or not has_vowels:
            raise FormatError(
                "these are recordings, which are heard as phones, but the strings that they are to "
                "be compared with are letters or other symbols. Give what your recognizer wrote"
                + (", or --symbols chars if the names are the strings" if is_table else ""),
                table.name,
            )
        column = f", with recordings in {table.header[paths]!r}" if is_table else ""
        table = replace(with_phones(table, paths, n_jobs), format=table.format + column)
        places["strings"] = len(table.header) - 1
    if "strings" not in places:
        raise missing_column(table, "strings", layout.strings)
    if table.steps:
        return DatasetReader(table, places, Splitter("tokens"))
    cells = table.sample[places["strings"]]
    if alphabet is None:
        respell = unmasking(cells)
    else:
        respell = match_alphabet(cells if paths is None else [HEARD_VOWELS], alphabet, table.name)
    symbols = layout.symbols or table.symbols or detect_symbols(cells)
    return DatasetReader(table, places, Splitter(symbols, respell))
