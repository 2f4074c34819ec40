"""TSV, CSV and plain text with one string a line."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, tee
from typing import TextIO

from stringsom.errors import FormatError
from stringsom.formats.tables.rows import (
    HEADER_SEARCH_ROWS,
    Header,
    Record,
    Rows,
    Table,
    compose,
    find_header,
    gather_rows,
    tidy_rows,
)
from stringsom.formats.text import InputFile

PLAIN_COLUMN = "string"

_DELIMITERS = "\t;,|"  # Of those that fit equally well, the first is the least likely to be text.
_MAX_LINES_A_TSV_ROW = 100
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_SPECIAL = re.compile('[\t\n\r"]')
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+(?:\t|$)')


def read_delimited(file: InputFile, wanted: Collection[str], has_header: bool) -> Table:
    """Read a table whose header may hold the `wanted` names.

    Unless it `has_header` for certain, text that does not look like a table is one string a line.
    """
    blocks = map(compose, file.blocks())
    first = next(blocks, "")
    sample = first.split("\n", HEADER_SEARCH_ROWS)[:-1]
    delimiter, header = _find_delimiter(sample, wanted)
    if header is None and has_header:
        raise FormatError("there is no header: the file is empty", file.name)
    if header is None or not (has_header or _looks_like_a_table(sample, delimiter, header)):
        chunks = tidy_rows(_plain_rows(_trim_end(chain([first], blocks))), [PLAIN_COLUMN])
        return Table(file.name, [PLAIN_COLUMN], chunks, strings=PLAIN_COLUMN)
    body = _trim_end(chain([first.split("\n", header.line)[-1]], blocks))
    chunks = _table_rows(body, delimiter, header, file.name)
    return Table(file.name, header.names, tidy_rows(chunks, header.names))


def format_tsv(columns: Sequence[Sequence[str]]) -> str:
    r"""Return the rows of equally long columns as TSV.

    Only cells that would otherwise be misread are quoted, so a lone quote stays as it is.

    >>> format_tsv([["a", '"'], ["b", "c"]]), format_tsv([["a\tb"]])
    ('a\tb\n"\tc\n', '"a\tb"\n')
    """
    rows = len(columns[0])
    text = _join(columns)
    separators = text.count("\n") + text.count("\t")
    if separators != rows * len(columns) or "\r" in text:
        is_misread = _SPECIAL.search  # Among quoted line ends, even a lone quote would be.
    elif '"' in text:
        is_misread = _QUOTED.fullmatch
    else:
        return text
    return _join([[_quote(cell) if is_misread(cell) else cell for cell in c] for c in columns])


def write_tsv(stream: TextIO, columns: Sequence[Sequence[str]]) -> None:
    """Write the rows of equally long columns as TSV."""
    stream.write(format_tsv(columns))


def _join(columns: Sequence[Sequence[str]]) -> str:
    """One join of cells and separators, which is quicker than one for each row."""
    step = 2 * len(columns)
    pieces = (["\t"] * (step - 1) + ["\n"]) * len(columns[0])
    for place, column in enumerate(columns):
        pieces[2 * place :: step] = column
    return "".join(pieces)


def _quote(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _unquote(cell: str) -> str:
    quoted = '"' in cell and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _find_delimiter(sample: list[str], wanted: Collection[str]) -> tuple[str, Header | None]:
    """The delimiter under which the sample has the most convincing header, with that header."""
    headers = {
        delimiter: header
        for delimiter in _DELIMITERS
        if (header := find_header(list(_sample_records(sample, delimiter)), wanted))
    }

    def merit(delimiter: str) -> tuple[int, bool, float]:
        header = headers[delimiter]
        return header.matches, delimiter in sample[header.line - 1], header.agreement

    best = max(headers, key=merit, default="\t")
    return best, headers.get(best)


def _sample_records(sample: list[str], delimiter: str) -> Iterator[Record]:
    if delimiter == "\t":
        for number, line in enumerate(sample, 1):
            yield number, list(map(_unquote, line.split("\t")))
        return
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # A wrong delimiter can make a cell of any length.
        for cells in reader:
            yield reader.line_num, cells


def _looks_like_a_table(sample: list[str], delimiter: str, header: Header) -> bool:
    if len(header.names) > 1 and header.agreement >= 0.5:
        return header.matches > 0 or delimiter == "\t"
    return header.matches > 0 and not "".join(sample[: header.line - 1]).strip()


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


def _plain_rows(blocks: Iterable[str]) -> Iterator[Rows]:
    line = 1
    for block in blocks:
        cells = block.split("\n")[:-1]
        yield Rows([cells], range(line, line + len(cells)))
        line += len(cells)


def _table_rows(blocks: Iterator[str], delimiter: str, header: Header, name: str) -> Iterator[Rows]:
    """Cut whole blocks at once while they are regular, and go row by row from where one is not."""
    width, lines_done = len(header.names), header.line
    for block in blocks:
        columns = _split_regular(block, delimiter, width)
        if columns is None:
            lines = chain.from_iterable(text.split("\n")[:-1] for text in chain([block], blocks))
            if delimiter == "\t":
                records = _tsv_records(lines, lines_done, width)
            else:
                records = _csv_records(lines, lines_done, delimiter, name)
            yield from gather_rows(records, width, name)
            return
        yield Rows(columns, range(lines_done + 1, lines_done + 1 + len(columns[0])))
        lines_done += len(columns[0])


def _split_regular(block: str, delimiter: str, width: int) -> list[list[str]] | None:
    """The columns of a block in which each line is a row of `width` cells, or else None."""
    has_quotes = '"' in block
    if has_quotes and delimiter != "\t":
        return None
    # Each line end becomes a cell of its own, and these must then stand at equal steps.
    spaced = block.replace("\n", f"{delimiter}\n{delimiter}")
    cells, rows, step = spaced.split(delimiter), (len(spaced) - len(block)) // 2, width + 1
    cells.pop()
    if len(cells) != rows * step or cells[width::step].count("\n") != rows:
        return None
    if has_quotes and _OPEN_QUOTE.search(block, block.rfind("\n", 0, -1) + 1):
        return None  # The last row may go on in the next block.
    columns = [cells[column::step] for column in range(width)]
    return [list(map(_unquote, column)) for column in columns] if has_quotes else columns


def _csv_records(
    lines: Iterable[str], lines_done: int, delimiter: str, name: str
) -> Iterator[Record]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = lines_done + 1
    try:
        for cells in reader:
            yield start, cells
            start = lines_done + reader.line_num + 1
    except csv.Error as error:
        message = f"a quote is not closed where its cell ends, or the cell is too long ({error})"
        raise FormatError(message, name, start) from None


def _tsv_records(lines: Iterator[str], lines_done: int, width: int) -> Iterator[Record]:
    """TSV has no rule for quotes: spreadsheets put them around cells, and in X-SAMPA they are text.

    So a quote holds tabs or line ends together only where the rows are uneven without that.
    """
    number = lines_done
    while (line := next(lines, None)) is not None:
        number += 1
        cells = line.split("\t")
        if '"' in line:
            cells = list(map(_unquote, cells))
            if _OPEN_QUOTE.search(line):
                lines, ahead = tee(lines)
                joined, following = _quoted_row(chain([line], ahead), width)
                if joined:
                    yield number, joined
                    number += len(list(islice(lines, following)))
                    continue
        yield number, cells


def _quoted_row(lines: Iterator[str], width: int) -> tuple[list[str], int]:
    """The cells of a row with tabs or line ends inside quotes, and how many more lines it takes."""
    parsed, raw = tee(islice(lines, _MAX_LINES_A_TSV_ROW))
    reader = csv.reader((line + "\n" for line in parsed), delimiter="\t", strict=True)
    with suppress(csv.Error):
        cells = next(reader)
        spanned = list(islice(raw, reader.line_num))
        is_uneven = any(line.count("\t") + 1 != width for line in spanned if line)
        if len(cells) == width and is_uneven:
            return cells, len(spanned) - 1
    return [], 0
