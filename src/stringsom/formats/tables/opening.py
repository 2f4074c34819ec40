"""Open a table of any supported format."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from stringsom.errors import InputError
from stringsom.formats import kinds
from stringsom.formats.tables import delimited
from stringsom.formats.tables.fasta import read_fasta, read_fastq
from stringsom.formats.tables.header import WantedColumns
from stringsom.formats.tables.jsonl import read_json_lines
from stringsom.formats.tables.layout import WHOLE_LINE, Layout
from stringsom.formats.tables.recordings import is_recording, list_recordings
from stringsom.formats.tables.rows import Rows, Table, tidy
from stringsom.formats.tables.wide import names_in
from stringsom.formats.text import WORKBOOK, InputFile, Source, open_input

_SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson"], kinds.JSON_LINES),
    **dict.fromkeys([".fasta", ".fa", ".fna", ".faa"], kinds.FASTA),
    **dict.fromkeys([".fastq", ".fq"], kinds.FASTQ),
}
_READERS = {kinds.JSON_LINES: read_json_lines, kinds.FASTA: read_fasta, kinds.FASTQ: read_fastq}


@contextmanager
def open_table(
    sources: Sequence[Source], layout: Layout, encoding: str | None = None
) -> Iterator[Table]:
    """Open one table, or any number of recordings and folders of them."""
    if not sources:
        raise InputError("name the DATA to read, or - for standard input")
    if all(Path(item).is_dir() or is_recording(os.fspath(item)) for item in sources):
        yield list_recordings(sources)
    elif len(sources) == 1:
        with open_input(sources[0], encoding) as file:
            yield read_table(file, layout)
    else:
        raise InputError("give one file of strings, or any number of recordings")


def is_table(file: InputFile) -> bool:
    """Whether an open file is surely a table or JSON Lines, and not running text."""
    if file.binary_kind or file.suffix in (*delimited.SUFFIXES, *_SUFFIXES):
        return True
    delimiter, heading = delimited.find_delimiter(file, WantedColumns())
    has_header = delimiter and heading and heading.is_header
    return bool(has_header) or kinds.text_kind(file.head) == kinds.JSON_LINES


def read_table(
    file: InputFile, layout: Layout, option: str = "strings", exact: bool = False
) -> Table:
    """Read an open file in the format that its content, or else its name, points to.

    The layout's names help to find the header, the delimiter and the sheet. A refusal names
    `option` as the way to choose the strings. Plain text is not consumed until its chunks are.
    Unless `exact`, cells are trimmed and in NFC, and a wide table gets a column of its sequences.
    """
    table = _read_cells(file, layout, option)
    if exact:
        return table
    table.chunks = (Rows(list(map(tidy, columns)), lines) for columns, lines in table.chunks)
    return table if table.strings else layout.widen(table, may_guess=option == "strings")


def _read_cells(file: InputFile, layout: Layout, option: str) -> Table:
    if layout.strings == WHOLE_LINE:
        return delimited.read_lines(file)
    names = [*layout.columns.values(), *names_in(layout.strings or "")]
    wanted = WantedColumns(frozenset(names), bool(layout.required), option)
    if file.binary_kind == WORKBOOK:
        from stringsom.formats.tables.workbook import read_workbook

        return read_workbook(file, wanted)
    kind = file.binary_kind or kinds.text_kind(file.head) or _SUFFIXES.get(file.suffix)
    # The name of a column may start with '>' or '@'.
    if kind is None or (file.suffix in delimited.SUFFIXES and kind in (kinds.FASTA, kinds.FASTQ)):
        return delimited.read_delimited(file, wanted)
    if kind not in _READERS:
        raise kinds.wrong_kind(file, "a table, JSON Lines, FASTA, FASTQ or one string a line")
    return _READERS[kind](file)
