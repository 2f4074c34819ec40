"""TSV, CSV and plain text with one string a line."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from stringsom.errors import FormatError
from stringsom.formats.tables.header import SAMPLE_ROWS, Heading, WantedColumns, find_heading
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


def read_delimited(file: InputFile, wanted: WantedColumns) -> Table:
    """Read a table or, if neither its name nor its rows make it one, a string a line."""
    delimiter, heading = find_delimiter(file, wanted)
    if heading is None:
        return read_lines(file)
    names, taken = heading.settle(file.name, wanted)
    is_csv = delimiter != "\t" if delimiter else file.suffix == ".csv"
    parser = _Parser(file.name, delimiter or "\t", is_csv, len(names))
    above = (
        heading.line + "".join(heading.cells).count("\n") if heading.is_header else heading.preamble
    )
    chunks = data_rows(parser.chunks(_blocks(file, above), above + 1), names)
    return Table(
        file.name, names, chunks, format=f"{_FORMATS.get(delimiter, 'one column')} {taken}"
    )


def read_lines(file: InputFile) -> Table:
    """Read each line as a string."""

    def chunks() -> Iterator[Rows]:
        line = 1
        for block in _blocks(file):
            cells = block.split("\n")[:-1]
            yield Rows([cells], range(line, line + len(cells)))
            line += len(cells)

    return Table(file.name, [PLAIN_COLUMN], chunks(), PLAIN_COLUMN, format=PLAIN)


def find_delimiter(file: InputFile, wanted: WantedColumns) -> tuple[str, Heading | None]:
    """A file's delimiter, which is "" for one column, and its heading, which plain text lacks."""
    lines, headings = file.first_block.split("\n")[:-1], {}
    for delimiter in _FORMATS:
        sample: list[Record] = []
        with suppress(FormatError):  # Under a wrong delimiter, quotes stand in wrong places.
            parser = _Parser(file.name, delimiter, is_csv=delimiter != "\t")
            sample.extend(islice(parser.records(iter(lines), 1), SAMPLE_ROWS))
        heading = find_heading(sample, wanted)
        if heading and _parts_cells(delimiter, heading, lines[heading.line - 1], file.suffix):
            headings[delimiter] = heading
    is_table = wanted.are_required or file.suffix in SUFFIXES
    column = [*enumerate(([_unquote(line)] for line in lines[:SAMPLE_ROWS]), 1)]
    heading = find_heading(column, wanted)
    if heading and (is_table or (heading.matches and not any(lines[: heading.line - 1]))):
        headings[""] = heading._replace(agreement=-1)
    best = max(
        headings, key=lambda key: (headings[key].matches, headings[key].agreement), default=""
    )
    return best, headings.get(best)


def _parts_cells(delimiter: str, heading: Heading, line: str, suffix: str) -> bool:
    """Whether a delimiter is one, and not punctuation as in "Smith, John" or "1,5"."""
    if (len(heading.cells) if suffix in SUFFIXES else heading.width) < 2:
        return False
    if heading.matches or (delimiter == "\t" and heading.agreement >= 0.5):
        return True
    is_bare = not re.search(rf"[{delimiter}] |\d,\d", line)
    is_settled = heading.is_header is not None
    is_likely = (is_bare or is_settled) if suffix == ".csv" else (is_bare and is_settled)
    return is_likely and heading.agreement >= 0.5


def _blocks(file: InputFile, lines_above: int = 0) -> Iterator[str]:
    """The text, less the blank lines that editors leave at the end unless there are others too."""
    blocks = file.blocks()
    has_blanks = False
    last = next(blocks, "").split("\n", lines_above)[-1]
    for block in blocks:
        if last:
            has_blanks = has_blanks or "\n\n" in f"\n{last}"
            yield last
        last = block
    filled = last[: last.find("\n", len(last.rstrip())) + 1] if last.strip() else ""
    if rest := last if has_blanks or "\n\n" in f"\n{filled}" else filled:
        yield rest


@dataclass(frozen=True)
class _Parser:
    """Rows as the csv module reads them.

    TSV has no rule for quotes: spreadsheets put them around cells, and in X-SAMPA they are text.
    So there a quote holds tabs or line ends together only where the rows are uneven without that.
    """

    name: str
    delimiter: str
    is_csv: bool
    width: int | None = None

    def chunks(self, blocks: Iterator[str], line: int) -> Iterator[Rows]:
        """Cut blocks at once while they have no quotes and even rows, which is twice as quick."""
        assert self.width
        step = self.width + 1
        for block in blocks:
            # Each line end becomes a cell of its own, and these must then stand at equal steps.
            cells = block.replace("\n", f"{self.delimiter}\n{self.delimiter}").split(self.delimiter)
            rows = block.count("\n")
            if (
                '"' in block
                or cells[self.width :: step] != ["\n"] * rows
                or len(cells) != rows * step + 1
            ):
                lines = (text for rest in chain([block], blocks) for text in rest.split("\n")[:-1])
                yield from gather_rows(self.records(lines, line), self.width, self.name)
                return
            yield Rows(
                [cells[place:-1:step] for place in range(self.width)], range(line, line + rows)
            )
            line += rows

    def records(self, lines: Iterator[str], line: int) -> Iterator[Record]:
        """Parse rows, of which the first is on that `line`."""
        taken: list[str] = []
        returned: list[str] = []

        def feed() -> Iterator[str]:
            while (text := returned.pop() if returned else next(lines, None)) is not None:
                taken.append(text)
                yield text + "\n"

        while True:
            try:
                for cells in csv.reader(
                    feed(), delimiter=self.delimiter, skipinitialspace=True, strict=True
                ):
                    if not (self.is_csv or self._fits(cells, taken)):
                        break
                    yield line, cells
                    line += len(taken)
                    taken.clear()
                else:
                    return
            except csv.Error as error:
                if self.is_csv:
                    message = f"a quote is not closed, or its cell is too long ({error})"
                    raise FormatError(message, self.name, line) from None
            yield line, list(map(_unquote, taken[0].split("\t")))
            line += 1
            returned += taken[:0:-1]
            taken.clear()

    def _fits(self, cells: list[str], lines: list[str]) -> bool:
        if len(cells) != self.width:
            return self.width is None
        return len(lines) == 1 or any(line.count("\t") + 1 != self.width for line in lines)


def _unquote(cell: str) -> str:
    quoted = '"' in cell and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
