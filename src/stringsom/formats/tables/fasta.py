"""FASTA and FASTQ as a table of names, descriptions and sequences."""

from collections.abc import Iterable, Iterator

from stringsom.errors import FormatError
from stringsom.formats.kinds import FASTA, FASTQ
from stringsom.formats.tables.rows import Record, Table, gather_rows
from stringsom.formats.text import InputFile

_HEADER = ["id", "description", "sequence"]


def read_fasta(file: InputFile) -> Table:
    """Read FASTA, with sequences on one line or wrapped."""
    return _as_table(_fasta_records(file), file.name, FASTA)


def read_fastq(file: InputFile) -> Table:
    """Read FASTQ, wrapped or not. Qualities are checked for their length and then dropped."""
    return _as_table(_fastq_records(file), file.name, FASTQ)


def _as_table(records: Iterable[Record], name: str, format: str) -> Table:
    chunks = gather_rows(records, len(_HEADER), name)
    return Table(name, list(_HEADER), chunks, strings="sequence", symbols="chars", format=format)


def _cells(title: str, pieces: list[str]) -> list[str]:
    name, description, *_ = *title[1:].split(maxsplit=1), "", ""
    # Lower case marks a masked or unsure stretch, not other residues.
    return [name, description, "".join("".join(pieces).split()).upper()]


def _fasta_records(file: InputFile) -> Iterator[Record]:
    start, title = 0, ""
    pieces: list[str] = []
    for number, line in enumerate(map(str.strip, file), 1):
        if line.startswith(">"):
            if title:
                yield start, _cells(title, pieces)
            start, title, pieces = number, line, []
        elif line and not line.startswith((";", "#")):
            if not title:
                raise FormatError("a FASTA record starts with '>'", file.name, number)
            pieces.append(line)
    if title:
        yield start, _cells(title, pieces)


def _fastq_records(file: InputFile) -> Iterator[Record]:
    lines = enumerate(map(str.strip, file), 1)
    for start, title in lines:
        if not title:
            continue
        if not title.startswith("@"):
            raise FormatError("a FASTQ record starts with '@'", file.name, start)
        pieces = []
        for _, line in lines:
            if line.startswith("+"):
                break
            pieces.append(line)
        else:
            raise FormatError("this record has no '+' line: is it cut short?", file.name, start)
        cells = _cells(title, pieces)
        # A line of qualities may start with '@', so only their number tells where they end.
        lacking = len(cells[-1])
        while lacking > 0 and (qualities := next(lines, None)):
            lacking -= len(qualities[1])
        if lacking:
            raise FormatError("the sequence and its qualities differ in length", file.name, start)
        yield start, cells
