"""Write a table: as TSV or CSV for programs, or as a spreadsheet."""

import math
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory
from typing import BinaryIO, TypeAlias

from stringsom.errors import InputError, LimitError, check_limit
from stringsom.formats.tables.rows import MAX_COLUMNS
from stringsom.formats.text import open_output, plain_suffix
from stringsom.storage.atomic import PathLike

Columns: TypeAlias = Sequence[Sequence[str]]

MAX_SHEET_ROWS = 1 << 20
MAX_SHEET_CELL_LENGTH = 32_767

_OTHER_FORMATS = (".xls", ".xlsm", ".ods", ".json", ".jsonl", ".parquet", ".fasta", ".fa")
_ADVICE = "Write TSV or CSV instead."


def write_table(
    header: Sequence[str],
    chunks: Iterable[Columns],
    path: PathLike | None = None,
    numbers: Collection[str] = (),
) -> None:
    r"""Write a table a chunk at a time. An earlier file stays whole if the writing fails.

    Parameters
    ----------
    header : sequence of str
    chunks : iterable
        Each is a list of equally long columns of `str`.
    path : path, optional
        A name in .xlsx gives a spreadsheet, one in .csv gives CSV, and any other TSV; .gz, .bz2 or
        .xz compresses it. By default TSV goes to standard output.
    numbers : collection of str
        The columns that a spreadsheet holds as numbers. All other cells are text, even ``=1+1``.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "towns.csv"
    >>> write_table(["town", "n"], [[["Oulu", "Turku, Åbo"], ["1", "2"]]], path)
    >>> path.read_text("utf-8")
    'town,n\nOulu,1\n"Turku, Åbo",2\n'
    """
    with open_table_output(path, header, numbers) as write:
        for columns in chunks:
            write(columns)


@contextmanager
def open_table_output(
    path: PathLike | None, header: Sequence[str], numbers: Collection[str] = ()
) -> Iterator[Callable[[Columns], object]]:
    """Give a function that writes a chunk of the table that `write_table` would."""
    suffix = plain_suffix(path or "")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"cannot write {path}: a table is written as .tsv, .csv or .xlsx")
    if path is None or str(path) == "-":
        yield from _text_writer(sys.stdout.write, header, "\t")
        return
    with open_output(path) as stream:
        if suffix == ".xlsx":
            yield from _sheet_writer(stream, header, numbers)
        else:
            delimiter = "," if suffix == ".csv" else "\t"
            yield from _text_writer(lambda text: stream.write(text.encode()), header, delimiter)


def is_table_name(path: PathLike) -> bool:
    """Whether a file's name says that it is to hold a table."""
    return plain_suffix(path) in (".xlsx", ".csv", ".tsv")


def format_tsv(columns: Columns, delimiter: str = "\t") -> str:
    r"""Return the rows of equally long columns, quoted as the csv module, pandas and Polars expect.

    >>> format_tsv([["a", 'say "b"!'], ["c", "d\te"]])
    'a\tc\n"say ""b""!"\t"d\te"\n'
    """
    if not columns:
        return ""
    text = _join(columns, delimiter)
    separators = text.count("\n") + text.count(delimiter)
    is_plain = separators == len(columns[0]) * len(columns) and '"' not in text and "\r" not in text
    if is_plain and len(columns) > 1:
        return text
    # Readers pass over a blank line, which is all that an empty cell of a lone column would be.
    needs_quotes = re.compile(
        f'[{delimiter}\n\r"]' + (r"|^\s*$" if len(columns) == 1 else "")
    ).search
    quoted = [
        ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in column]
        for column in columns
    ]
    return _join(quoted, delimiter)


def _join(columns: Columns, delimiter: str) -> str:
    """One join of cells and separators, which is several times as quick as `csv.writer`."""
    step = 2 * len(columns)
    pieces = ([delimiter] * (step - 1) + ["\n"]) * len(columns[0])
    for place, column in enumerate(columns):
        pieces[2 * place :: step] = column
    return "".join(pieces)


def _text_writer(
    write: Callable[[str], object], header: Sequence[str], delimiter: str
) -> Iterator[Callable[[Columns], object]]:
    # The header waits for the first chunk, so that an error in making that leaves no output.
    unwritten = iter([format_tsv([[name] for name in header], delimiter)])
    yield lambda columns: write(next(unwritten, "") + format_tsv(columns, delimiter))
    write(next(unwritten, ""))


def _sheet_writer(
    stream: BinaryIO, header: Sequence[str], numbers: Collection[str]
) -> Iterator[Callable[[Columns], object]]:
    import xlsxwriter

    check_limit(len(header), MAX_COLUMNS, "a spreadsheet's number of columns", _ADVICE)
    are_numbers = [name in numbers for name in header]
    rows = count()

    def write(columns: Columns) -> None:
        for cells, row in zip(zip(*columns, strict=True), rows, strict=False):
            if row == MAX_SHEET_ROWS:
                raise LimitError(f"a spreadsheet holds at most {MAX_SHEET_ROWS:,} rows. {_ADVICE}")
            for place, cell in enumerate(cells):
                if cell and row and are_numbers[place] and math.isfinite(float(cell)):
                    sheet.write_number(row, place, float(cell))
                elif cell and sheet.write_string(row, place, cell):
                    raise LimitError(
                        f"row {row + 1} has a cell of more than {MAX_SHEET_CELL_LENGTH:,} "
                        f"characters, which a spreadsheet cannot hold. {_ADVICE}"
                    )

    with TemporaryDirectory() as folder:
        settings = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(stream, settings) as workbook:
            sheet = workbook.add_worksheet()
            sheet.freeze_panes(1, 0)
            write([[name] for name in header])
            yield write
