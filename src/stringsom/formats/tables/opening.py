"""Open a table of any supported format."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from stringsom.errors import FormatError, InputError
from stringsom.formats import kinds
from stringsom.formats.tables.delimited import read_delimited
from stringsom.formats.tables.fasta import read_fasta, read_fastq
from stringsom.formats.tables.jsonl import read_json_lines
from stringsom.formats.tables.recordings import is_recording, read_recordings
from stringsom.formats.tables.rows import Table
from stringsom.formats.text import WORKBOOK, InputFile, Source, open_input

_DELIMITED = "TSV or CSV"
_SUFFIXES = {
    **dict.fromkeys([".tsv", ".tab", ".csv"], _DELIMITED),
    **dict.fromkeys([".jsonl", ".ndjson"], kinds.JSON_LINES),
    **dict.fromkeys([".fasta", ".fa", ".fna", ".faa"], kinds.FASTA),
    **dict.fromkeys([".fastq", ".fq"], kinds.FASTQ),
}
_READERS = {kinds.JSON_LINES: read_json_lines, kinds.FASTA: read_fasta, kinds.FASTQ: read_fastq}


@contextmanager
def open_table(
    sources: Sequence[Source],
    wanted: Collection[str] = (),
    *,
    has_header: bool = False,
    encoding: str | None = None,
    n_jobs: int = -1,
) -> Iterator[Table]:
    """Open one table, or any number of recordings and folders of them.

    The `wanted` column names help to find the header, the delimiter and the sheet. With
    `has_header`, text is never taken for one string a line.
    """
    if sources and all(Path(item).is_dir() or is_recording(os.fspath(item)) for item in sources):
        yield read_recordings(sources, n_jobs)
    elif len(sources) == 1:
        with open_input(sources[0], encoding) as file:
            yield read_table(file, wanted, has_header)
    else:
        raise InputError("give one file of strings, or any number of recordings")


def read_table(file: InputFile, wanted: Collection[str], has_header: bool) -> Table:
    """Read an open file in the format that its content, or else its name, points to."""
    if file.binary_kind == WORKBOOK:
        from stringsom.formats.tables.workbook import read_workbook

        return read_workbook(file, wanted)
    if has_header and not file.head:
        raise FormatError("the file is empty", file.name)
    named = _SUFFIXES.get(_plain_suffix(file.name))
    kind = file.binary_kind or kinds.text_kind(file.head) or named
    if named == _DELIMITED and kind in (kinds.FASTA, kinds.FASTQ):
        kind = named  # The name of a column may start with '>' or '@'.
    if kind in _READERS:
        return _READERS[kind](file)
    if kind not in (None, _DELIMITED):
        raise kinds.wrong_kind(file, "a table, JSON Lines, FASTA, FASTQ or one string a line")
    return read_delimited(file, wanted, has_header or kind == _DELIMITED)


def _plain_suffix(name: str) -> str:
    """The suffix of a file's name, in lower case and without that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
