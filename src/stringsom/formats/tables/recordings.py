"""Recordings as a table: single files, a folder of them, or a column of paths."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from stringsom.audio.phones import transcribe
from stringsom.errors import FileError, FormatError
from stringsom.formats.tables.layout import Layout
from stringsom.formats.tables.rows import PLAIN, RECORDINGS, Rows, Table, compose, join_headers
from stringsom.formats.tables.splitting import sample_cells
from stringsom.formats.text import Source
from stringsom.symbols.alphabet import Alphabet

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


def list_recordings(sources: Sequence[Source]) -> Table:
    """Files and folders as a table of paths. The subfolder that one lies in names its word."""
    paths, words = [], []
    for source in map(Path, sources):
        if source.is_dir():
            for path in find_recordings(source):
                *folders, _ = path.relative_to(source).parts
                paths.append(str(path))
                words.append(compose(folders[0]) if folders else "")
        else:
            paths.append(str(source))
            words.append("")
    columns = {PATH_COLUMN: paths} | ({WORD_COLUMN: words} if any(words) else {})
    chunks = iter([Rows(list(columns.values()), [0] * len(paths))])
    name = os.fspath(sources[0]) if len(sources) == 1 else "the recordings"
    labels = WORD_COLUMN if any(words) else None
    return Table(name, list(columns), chunks, PATH_COLUMN, labels, format=RECORDINGS)


def column_of_recordings(
    table: Table, places: dict[str, int], layout: Layout, alphabet: Alphabet | None
) -> int | None:
    """The column whose cells are recordings to listen to, and not just names of files."""
    if table.format == RECORDINGS:
        return 0
    is_required = layout.recordings == "require"
    takes_names = layout.symbols == "chars" and (alphabet is None or "." in alphabet.codes)
    if not is_required and (table.symbols or takes_names):
        return None
    is_chosen = "strings" in places and (layout.strings is not None or not is_required)
    candidates = [places["strings"]] if is_chosen else range(len(table.header))
    samples = {place: sample_cells(table.sample[place]) for place in candidates}
    named = [
        place for place, cells in samples.items() if 2 * sum(map(is_recording, cells)) > len(cells)
    ]
    if len(named) != 1:
        return None
    if is_required or layout.symbols == "tokens" or (layout.symbols is None and "labels" in places):
        return named[0]
    if not any(map(Locator.of(table).find, samples[named[0]])):
        return None
    if table.format == PLAIN and layout.symbols is None:
        raise FormatError(
            "are the strings these names, or what is said in the recordings? For the names, give "
            "--symbols chars; to transcribe the recordings, --symbols tokens",
            table.name,
        )
    return named[0]


@dataclass(frozen=True)
class Locator:
    """Turns cells into the files that they name, from their table's folder or else this one."""

    table: str | None

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(None if table.format == RECORDINGS else table.name)

    def __call__(self, cells: list[str]) -> list[Any]:
        if self.table is None:
            return list(map(Path, cells))
        paths = list(map(self.find, cells))
        if None in paths:
            raise FileError(
                f"{self.table}: there is no recording {cells[paths.index(None)]!r}. "
                "If the names are the strings, give --symbols chars"
            )
        return list(filter(None, paths))

    def find(self, cell: str) -> Path | None:
        """The file, if there is one."""
        # Tables made on Windows have backslashes.
        for path in (Path(cell), Path(cell.replace("\\", "/"))):
            for candidate in (Path(self.table or "").parent / path, path):
                if os.path.isfile(candidate):  # noqa: PTH113  Unlike is_file, it allows any length.
                    return candidate
        return None


def with_phones(table: Table, column: int, n_jobs: int) -> Table:
    """Add the phones of the recordings that a column names."""

    def transcribed() -> Iterator[Rows]:
        for columns, lines in table.chunks:
            heard = transcribe(Locator.of(table)(columns[column]), n_jobs)
            yield Rows([*columns, list(map(" ".join, heard))], lines)

    header = join_headers(table.header, [PHONES_COLUMN])
    return replace(
        table, header=header, chunks=transcribed(), strings=PHONES_COLUMN, symbols="tokens"
    )
