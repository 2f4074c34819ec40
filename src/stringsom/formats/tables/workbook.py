"""Spreadsheets (xlsx)."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from stringsom.errors import FormatError, check_limit
from stringsom.formats.tables.rows import (
    HEADER_SEARCH_ROWS,
    Table,
    compose,
    find_header,
    gather_rows,
    tidy_rows,
)
from stringsom.formats.text import MAX_DECOMPRESSED_BYTES, InputFile

_ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


def read_workbook(file: InputFile, wanted: Collection[str]) -> Table:
    """Read the first visible sheet that has the most of the `wanted` column names."""
    content = io.BytesIO(file.read_bytes())
    try:
        with zipfile.ZipFile(content) as archive:
            size = sum(member.file_size for member in archive.infolist())
            # Only its checksum shows that a part is no larger than it says.
            if size <= MAX_DECOMPRESSED_BYTES and (part := archive.testzip()):
                raise zipfile.BadZipFile(part)
    except _ZIP_ERRORS as error:
        raise FormatError(f"the spreadsheet is damaged ({error})", file.name) from None
    check_limit(size, MAX_DECOMPRESSED_BYTES, f"{file.name}: its unpacked size in bytes")
    content.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        sheets = (
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        )
        tables = (found for sheet in sheets for found in _read_sheet(sheet, wanted, file.name))
        _, table = max(tables, key=lambda found: found[0], default=(0, None))
    except CalamineError as error:
        raise FormatError(f"this is not a readable spreadsheet ({error})", file.name) from None
    if table is None:
        raise FormatError("there is no header: the spreadsheet is empty", file.name)
    return table


def _read_sheet(
    sheet: CalamineSheet, wanted: Collection[str], name: str
) -> Iterator[tuple[int, Table]]:
    """Yield the sheet's table, if it has one, with the number of wanted names in its header."""
    if sheet.start is None:
        return
    values: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    records = enumerate((list(map(_as_text, row)) for row in values), sheet.start[0] + 1)
    sample = list(islice(records, HEADER_SEARCH_ROWS))
    if header := find_header(sample, wanted):
        below = chain((record for record in sample if record[0] > header.line), records)
        chunks = gather_rows(below, len(header.names), name)
        yield header.matches, Table(name, header.names, tidy_rows(chunks, header.names))


def _as_text(value: object) -> str:
    match value:
        case str():
            return compose(value)
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # All the digits that a spreadsheet shows; 7.0 is "7".
        case CellError():
            return value.value
    return str(value)
