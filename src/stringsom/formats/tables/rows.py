"""What every table format is read into: a header, then chunks of rows held column by column."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice
from typing import Literal, NamedTuple, Self, TypeAlias

from stringsom.errors import FormatError, check_limit

Symbols: TypeAlias = Literal["chars", "tokens"]
Record: TypeAlias = tuple[int, list[str]]
"""A row's line number and its cells."""

PLAIN, PLAIN_COLUMN = "one string a line", "string"
RECORDINGS = "recordings"

MAX_COLUMNS = 1 << 14
_CHUNK_ROWS = 1 << 13
_CHUNK_CHARS = 1 << 22
_ROWS_A_SIZE_CHECK = 32


class MissingCell(str):
    """An empty cell that the file marks as having no value at all, such as JSON's null."""


class TokenCell(str):
    """A cell that came as a list of tokens. They may hold spaces, so it keeps them as they came."""

    tokens: tuple[str, ...]

    @classmethod
    def of(cls, tokens: Sequence[str]) -> Self:
        cell = cls(spell_tokens(tokens))
        cell.tokens = tuple(tokens)
        return cell


class Rows(NamedTuple):
    """Consecutive rows: the cells of each column, and each row's line."""

    columns: list[list[str]]
    lines: Sequence[int]


@dataclass
class Table:
    """An open table, whose chunks can be read once.

    `strings`, `labels` and `symbols` are set where the format itself says what they are. `format`
    says what the file was taken for. If the table is wide, `steps` names the columns of its time
    steps, and the last column is not the file's own: it holds their states.
    """

    name: str
    header: list[str]
    chunks: Iterator[Rows]
    strings: str | None = None
    labels: str | None = None
    symbols: Symbols | None = None
    format: str = "a table"
    steps: tuple[str, ...] = ()

    @cached_property
    def sample(self) -> list[list[str]]:
        """The columns of the first chunk, which is still to be read."""
        if (first := next(self.chunks, None)) is None:
            return [[] for _ in self.header]
        self.chunks = chain([first], self.chunks)
        return first.columns


def name_key(name: str) -> str:
    """What is left of a column name when letter case and spacing are set aside."""
    return " ".join(compose(name).casefold().split())


def compose(text: str) -> str:
    """`text` with its accents composed (NFC)."""
    return unicodedata.normalize("NFC", text)


def spell_tokens(tokens: Sequence[str]) -> str:
    """The tokens between spaces or, if they could not be told apart so, as a JSON list."""
    is_faithful = all(token.split() == [token] for token in set(tokens))
    return " ".join(tokens) if is_faithful else json.dumps(tokens, ensure_ascii=False)


def join_headers(given: list[str], added: Sequence[str]) -> list[str]:
    """The names of a table's columns followed by added ones, to which equal names give way."""
    prefix = "input_"
    while any(prefix + name in given for name in added if name in given):
        prefix += "input_"
    return [prefix + name if name in added else name for name in given] + list(added)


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


def data_rows(chunks: Iterable[Rows], header: list[str]) -> Iterator[Rows]:
    """Drop empty rows, and repeats of the header as joined files have them.

    A table of one column keeps every row, since there an empty row is an empty string.
    """
    not_data = {tuple(header), ("",) * len(header)}
    for columns, lines in chunks:
        firsts = list(map(str.strip, columns[0])) if len(header) > 1 else []
        if not all(firsts) or header[0] in firsts:
            is_data = [row not in not_data for row in zip(*map(tidy, columns), strict=True)]
            columns = [list(compress(column, is_data)) for column in columns]
            lines = list(compress(lines, is_data))
        if lines:
            yield Rows(columns, lines)


def tidy(cells: list[str]) -> list[str]:
    """The cells in NFC, without spaces around them."""
    text = "\0".join(cells)
    if not unicodedata.is_normalized("NFC", text):
        cells = [compose(cell) if type(cell) is str else cell for cell in cells]
    if len(f".{text}.".split(maxsplit=1)) == 1:  # There is no space at all.
        return cells
    trimmed = list(map(str.strip, cells))
    if trimmed == cells:
        return cells
    return [new if type(old) is str else old for old, new in zip(cells, trimmed, strict=True)]


def extent(cells: list[str]) -> int:
    """The number of cells up to the last one that holds anything."""
    return max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _fit(cells: list[str], width: int, name: str, line: int) -> list[str]:
    if len(cells) > width and extent(cells) > width:
        message = f"this row has {extent(cells)} cells, but the header has {width}"
        raise FormatError(message, name, line)
    return cells[:width] + [""] * (width - len(cells))
