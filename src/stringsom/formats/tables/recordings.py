"""Recordings as a table of phone strings: single files, a folder of them, or a column of paths."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from stringsom.audio.phones import transcribe
from stringsom.errors import FileError, FormatError
from stringsom.formats.tables.rows import Rows, Table, compose, join_headers
from stringsom.formats.text import Source

SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff")
PATH_COLUMN, WORD_COLUMN, PHONES_COLUMN = "path", "word", "phones"


def find_recordings(folder: Source) -> list[Path]:
    """The recordings at any depth in a folder, sorted. Hidden files and folders are passed over."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        ]
        found += [Path(parent, name) for name in files if is_recording(name) and name[0] != "."]
    if not found:
        raise FormatError(f"the folder holds no recordings ({', '.join(SUFFIXES)})", folder)
    return sorted(found)


def is_recording(path: str) -> bool:
    """Whether this is the name of an audio file."""
    return path.lower().endswith(SUFFIXES)


def read_recordings(sources: Sequence[Source], n_jobs: int = -1) -> Table:
    """Transcribe files and folders. The subfolder that a recording lies in names its word."""
    paths, words = [], []
    for source in map(Path, sources):
        if source.is_dir():
            for path in find_recordings(source):
                *folders, _ = path.relative_to(source).parts
                paths.append(path)
                words.append(compose(folders[0]) if folders else "")
        else:
            paths.append(source)
            words.append("")
    columns = {PATH_COLUMN: list(map(str, paths))}
    if any(words):
        columns[WORD_COLUMN] = words
    columns[PHONES_COLUMN] = _phones(paths, n_jobs)
    chunks = iter([Rows(list(columns.values()), [0] * len(paths))])
    name = os.fspath(sources[0]) if len(sources) == 1 else "the recordings"
    labels = WORD_COLUMN if any(words) else None
    return Table(name, list(columns), chunks, PHONES_COLUMN, labels, "tokens")


def with_phones(table: Table, column: int, n_jobs: int) -> Table:
    """Add the phones of the recordings that a column names, from the table's folder or this one."""

    def transcribed() -> Iterator[Rows]:
        for columns, lines in table.chunks:
            cells = zip(columns[column], lines, strict=True)
            paths = [_locate(cell, table.name, line) for cell, line in cells]
            yield Rows([*columns, _phones(paths, n_jobs)], lines)

    header = join_headers(table.header, [PHONES_COLUMN])
    return replace(
        table, header=header, chunks=transcribed(), strings=PHONES_COLUMN, symbols="tokens"
    )


def find_recording(cell: str, table_name: str) -> Path | None:
    """The file that a cell names, from the table's folder or this one."""
    # Tables made on Windows have backslashes.
    for path in (Path(cell), Path(cell.replace("\\", "/"))):
        for candidate in (Path(table_name).parent / path, path):
            if os.path.isfile(candidate):  # noqa: PTH113  Unlike is_file, it allows any length.
                return candidate
    return None


def _locate(cell: str, table_name: str, line: int) -> Path:
    if path := find_recording(cell, table_name):
        return path
    raise FileError(
        f"{table_name}, line {line}: there is no recording {cell!r}. "
        "If the names are the strings, give --symbols chars"
    )


def _phones(paths: list[Path], n_jobs: int) -> list[str]:
    return [" ".join(phones) for phones in transcribe(paths, n_jobs)]
