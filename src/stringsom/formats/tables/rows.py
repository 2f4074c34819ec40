"""What every table format is read into: a header, then chunks of rows held column by column."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import Literal, NamedTuple, TypeAlias

from stringsom.errors import FormatError, check_limit

Symbols: TypeAlias = Literal["chars", "tokens"]
Record: TypeAlias = tuple[int, list[str]]
"""A row's line number and its cells."""

HEADER_SEARCH_ROWS = 30
MAX_COLUMNS = 1 << 14
_CHUNK_ROWS = 1 << 13
_CHUNK_CHARS = 1 << 22
_ROWS_A_SIZE_CHECK = 32


class MissingCell(str):
    """An empty cell that the file marks as having no value at all, such as JSON's null."""


class TokenCell(str):
    """A cell that came as a list of tokens. They may hold spaces, so it keeps them as they came."""

    tokens: tuple[str, ...]


class Rows(NamedTuple):
    """Consecutive rows: the cells of each column, trimmed and in NFC, and each row's line."""

    columns: list[list[str]]
    lines: Sequence[int]


@dataclass(frozen=True)
class Table:
    """An open table, whose chunks can be read once.

    `strings`, `labels` and `symbols` are set where the format itself says what they are.
    """

    name: str
    header: list[str]
    chunks: Iterator[Rows]
    strings: str | None = None
    labels: str | None = None
    symbols: Symbols | None = None


class Header(NamedTuple):
    """A table's column names, their line, and the evidence that this is the header."""

    names: list[str]
    line: int
    matches: int
    agreement: float


def name_key(name: str) -> str:
    """What is left of a column name when letter case and spacing are set aside."""
    return " ".join(compose(name).casefold().split())


def compose(text: str) -> str:
    """`text` with its accents composed (NFC)."""
    return unicodedata.normalize("NFC", text)


def join_headers(given: list[str], added: Sequence[str]) -> list[str]:
    """The names of a table's columns followed by added ones, to which equal names give way."""
    return [f"input_{name}" if name in added else name for name in given] + list(added)


def find_header(records: Sequence[Record], wanted: Collection[str]) -> Header | None:
    """Find the header among a table's first records, below any title.

    It is the record with the most `wanted` names or, without any, the first of full width.
    """
    filled = [(line, cells) for line, cells in records if _extent(cells)]
    if not filled:
        return None
    keys = set(map(name_key, wanted))
    extents = Counter(_extent(cells) for _, cells in filled)
    full_width = max(extents, key=lambda extent: (extents[extent], extent))

    def merit(record: Record) -> tuple[int, bool]:
        return len(keys.intersection(map(name_key, record[1]))), _extent(record[1]) >= full_width

    line, names = best = max(filled, key=merit)
    below = [cells for number, cells in filled if number > line]
    agreement = sum(len(cells) == len(names) for cells in below) / len(below) if below else 1.0
    width = min(len(names), max(map(_extent, [names, *below])))
    return Header([name.strip() for name in names[:width]], line, merit(best)[0], agreement)


def gather_rows(records: Iterable[Record], width: int, name: str) -> Iterator[Rows]:
    """Put records into chunks of `width` columns. Editors trim empty cells, so those are added."""
    check_limit(width, MAX_COLUMNS, f"{name}: the number of columns")
    lines: list[int] = []
    cells: list[str] = []
    records = iter(records)
    size = 0
    while True:
        start = len(cells)
        for line, record in islice(records, _ROWS_A_SIZE_CHECK):
            if len(record) != width:
                record = _fit(record, width, name, line)
            lines.append(line)
            cells += record
        size += len("\t".join(cells[start:]))
        is_last = start == len(cells)
        if lines and (is_last or len(lines) >= _CHUNK_ROWS or size >= _CHUNK_CHARS):
            yield Rows([cells[column::width] for column in range(width)], lines)
            lines, cells, size = [], [], 0
        if is_last:
            return


def tidy_rows(chunks: Iterable[Rows], header: list[str]) -> Iterator[Rows]:
    """Trim cells, and drop empty rows and repeats of the header, as joined files have them.

    A table of one column keeps every row, since there an empty row is an empty string.
    """
    for columns, lines in chunks:
        columns = [list(map(str.strip, column)) for column in columns]
        if len(header) > 1 and (not all(columns[0]) or header[0] in columns[0]):
            not_data = {tuple(header), ("",) * len(header)}
            is_data = [row not in not_data for row in zip(*columns, strict=True)]
            columns = [list(compress(column, is_data)) for column in columns]
            lines = list(compress(lines, is_data))
        if lines:
            yield Rows(columns, lines)


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last one that holds anything."""
    return max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _fit(cells: list[str], width: int, name: str, line: int) -> list[str]:
    if len(cells) > width and _extent(cells) > width:
        message = f"this row has {_extent(cells)} cells, but the header has {width}"
        raise FormatError(message, name, line)
    return cells[:width] + [""] * (width - len(cells))
