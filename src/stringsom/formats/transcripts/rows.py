"""Write a table a row at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from stringsom.formats.tables.writing import open_table_output
from stringsom.storage.atomic import PathLike

_ROWS_A_CHUNK = 256


@contextmanager
def open_row_output(
    path: PathLike, header: Sequence[str], numbers: Collection[str] = ()
) -> Iterator[Callable[[Sequence[str]], None]]:
    """Give a function that adds a row to the table that `open_table_output` writes."""
    rows: list[Sequence[str]] = []
    with open_table_output(path, header, numbers) as write:

        def add(row: Sequence[str]) -> None:
            rows.append(row)
            if len(rows) == _ROWS_A_CHUNK:
                write(list(zip(*rows, strict=True)))
                rows.clear()

        yield add
        write(list(zip(*rows, strict=True)))
