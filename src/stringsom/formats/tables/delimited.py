"""TSV, CSV and plain text with one string a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from typing import Any

from stringsom.errors import FormatError
from stringsom.formats.tables.header import SAMPLE_ROWS, Heading, Wanted, find_heading
from stringsom.formats.tables.rows import (
    PLAIN,
    PLAIN_COLUMN,
    Record,
    Rows,
    Table,
    data_rows,
    gather_rows,
)
from stringsom.formats.text import InputFile

SUFFIXES = (".csv", ".tsv", ".tab")

# Of those that fit equally well, the first is the least likely to be text.
_FORMATS = {"\t": "TSV", ";": "CSV of semicolons", ",": "CSV", "|": "CSV of bars"}
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+(?:\t|$)')


def read_delimited(file: InputFile, wanted: Wanted) -> Table:
    """Read a table or, if neither its name nor its rows make it one, a string a line."""
    delimiter, heading = find_delimiter(file, wanted)
    if heading is None and wanted.are_required:
        raise FormatError("there is no header: the file is empty", file.name)
    is_table = delimiter or wanted.are_required or file.suffix in SUFFIXES
    if heading is None or not (is_table or heading.matches):
        return read_lines(file)
    names, taken = heading.settle(file.name, wanted)
    lines_done = heading.line + "".join(heading.cells).count("\n") if heading.is_header else 0
    chunks = _table_rows(file, delimiter or "\t", len(names), lines_done)
    format = _FORMATS.get(delimiter, "one column")
    return Table(file.name, names, data_rows(chunks, names), format=f"{format} {taken}")


def find_delimiter(file: InputFile, wanted: Wanted) -> tuple[str, Heading | None]:
    """The delimiter that makes the best grid of a file's first rows, if any, and their heading."""
    lines = file.first_block.split("\n")[:-1]
    grids = [
        (delimiter, heading)
        for delimiter in _FORMATS
        if (heading := find_heading(_sample(lines, delimiter), wanted))
        and _is_grid(heading, delimiter, lines[heading.line - 1], file.suffix)
    ]
    best = max(grids, key=lambda grid: (grid[1].matches, grid[1].agreement), default=None)
    whole = find_heading(
        [*enumerate(([_unquote(line)] for line in lines[:SAMPLE_ROWS]), 1)], wanted
    )
    return best if best and (not whole or best[1].matches >= whole.matches) else ("", whole)


def read_lines(file: InputFile) -> Table:
    """Read each line as a string."""

    def chunks() -> Iterator[Rows]:
        line = 1
        for block in _trim_end(file.blocks()):
            if cells := block.split("\n")[:-1]:
                yield Rows([cells], range(line, line + len(cells)))
            line += len(cells)

    header = [PLAIN_COLUMN]
    return Table(file.name, header, chunks(), PLAIN_COLUMN, format=PLAIN)


def _is_grid(heading: Heading, delimiter: str, line: str, suffix: str) -> bool:
    """Whether a delimiter parts cells, and is not punctuation as in "Smith, John" or "1,5"."""
    if len(heading.cells) < 2 or (heading.width < 2 and suffix not in SUFFIXES):
        return False
    if heading.matches:
        return True
    is_punctuation = re.search(rf"[{delimiter}] |\d,\d", line)
    signs = (suffix == ".csv") + (heading.is_header is not None) + (not is_punctuation)
    return heading.agreement >= 0.5 and (delimiter == "\t" or signs >= 2)


def _sample(lines: list[str], delimiter: str) -> list[Record]:
    records: list[Record] = []
    with suppress(FormatError):  # Under a wrong delimiter, quotes stand in wrong places.
        records.extend(islice(_records(iter(lines), 1, delimiter, None, ""), SAMPLE_ROWS))
    return records


def _trim_end(blocks: Iterable[str]) -> Iterator[str]:
    """Drop the blank lines that editors leave at the end, unless blank lines are data elsewhere."""
    has_blanks, last = False, ""
    for block in filter(None, blocks):
        if last:
            has_blanks = has_blanks or "\n\n" in f"\n{last}"
            yield last
        last = block
    filled = last[: last.find("\n", len(last.rstrip())) + 1] if last.strip() else ""
    yield last if has_blanks or "\n\n" in f"\n{filled}" else filled


def _table_rows(file: InputFile, delimiter: str, width: int, lines_done: int) -> Iterator[Rows]:
    """Cut whole blocks at once while they are regular, and go row by row from where one is not."""
    text = file.blocks()
    blocks = _trim_end(chain([next(text).split("\n", lines_done)[-1]], text))
    is_tsv = width > 1 or file.suffix != ".csv"
    for block in blocks:
        columns = _split_regular(block, delimiter, width, delimiter == "\t" and is_tsv)
        if columns is None:
            lines = chain.from_iterable(text.split("\n")[:-1] for text in chain([block], blocks))
            records = _records(
                lines, lines_done + 1, delimiter, width if is_tsv else None, file.name
            )
            yield from gather_rows(records, width, file.name)
            return
        yield Rows(columns, range(lines_done + 1, lines_done + 1 + len(columns[0])))
        lines_done += len(columns[0])


def _split_regular(block: str, delimiter: str, width: int, is_tsv: bool) -> list[list[str]] | None:
    """The columns of a block in which each line is a row of `width` cells, or else None."""
    has_quotes = '"' in block
    if has_quotes and (not is_tsv or _OPEN_QUOTE.search(block, block.rfind("\n", 0, -1) + 1)):
        return None  # In TSV, only the last row could go on unseen, in the next block.
    # Each line end becomes a cell of its own, and these must then stand at equal steps.
    spaced = block.replace("\n", f"{delimiter}\n{delimiter}")
    cells, rows, step = spaced.split(delimiter), (len(spaced) - len(block)) // 2, width + 1
    cells.pop()
    if len(cells) != rows * step or cells[width::step].count("\n") != rows:
        return None
    columns = [cells[column::step] for column in range(width)]
    return [list(map(_unquote, column)) for column in columns] if has_quotes else columns


def _records(
    lines: Iterator[str], start: int, delimiter: str, width: int | None, name: str
) -> Iterator[Record]:
    """Parse rows, the first of which is on line `start`."""
    if delimiter == "\t":
        while (line := next(lines, None)) is not None:
            cells, more = line.split("\t"), 0
            if '"' in line:
                lines, ahead = tee(lines)
                cells = _quoted_row(line, ahead, width)
                del ahead  # It would keep every later line in memory.
                more = len(list(islice(lines, "".join(cells).count("\n"))))
            yield start, cells
            start += 1 + more
        return
    reader, line_number = _csv_reader(lines, delimiter), start
    try:
        for cells in reader:
            yield line_number, cells
            line_number = start + reader.line_num
    except csv.Error as error:
        message = f"a quote is not closed where its cell ends, or the cell is too long ({error})"
        raise FormatError(message, name, line_number) from None


def _quoted_row(line: str, ahead: Iterator[str], width: int | None) -> list[str]:
    """TSV has no rule for quotes: spreadsheets put them around cells, and in X-SAMPA they are text.

    So a quote holds tabs or line ends together only where the rows are uneven without that.
    """
    if _OPEN_QUOTE.search(line):
        with suppress(csv.Error):
            cells: list[str] = next(_csv_reader(chain([line], ahead), "\t"))
            widths = {text.count("\t") + 1 for text in "\t".join(cells).split("\n")}
            if width is None or (len(cells) == width and widths != {width}):
                return cells
    return list(map(_unquote, line.split("\t")))


def _csv_reader(lines: Iterable[str], delimiter: str) -> Any:
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)


def _unquote(cell: str) -> str:
    quoted = '"' in cell and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
