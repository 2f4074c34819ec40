"""Spreadsheets (xlsx)."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from stringsom.errors import FormatError, check_limit
from stringsom.formats.tables.header import SAMPLE_ROWS, WantedColumns, find_heading
from stringsom.formats.tables.rows import Record, Table, data_rows, gather_rows
from stringsom.formats.text import MAX_DECOMPRESSED_BYTES, InputFile

_ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


def read_workbook(file: InputFile, wanted: WantedColumns) -> Table:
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
        sheets = {
            sheet.name: _records(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
        samples = {name: list(islice(records, SAMPLE_ROWS)) for name, records in sheets.items()}
    except CalamineError as error:
        raise FormatError(f"this is not a readable spreadsheet ({error})", file.name) from None
    headings = {
        name: heading for name in sheets if (heading := find_heading(samples[name], wanted))
    }
    if not headings:
        raise FormatError("there is no header: the spreadsheet is empty", file.name)
    name = max(headings, key=lambda name: (headings[name].matches, bool(headings[name].is_header)))
    names, taken = headings[name].settle(file.name, wanted)
    above = headings[name].line if headings[name].is_header else 0
    below = chain((record for record in samples[name] if record[0] > above), sheets[name])
    chunks = data_rows(gather_rows(below, len(names), file.name), names)
    return Table(file.name, names, chunks, format=f"the sheet {name!r} {taken}")


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    if sheet.start is not None:
        rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
        yield from enumerate((list(map(_as_text, row)) for row in rows), sheet.start[0] + 1)


def _as_text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # All the digits that a spreadsheet shows; 7.0 is "7".
        case CellError():
            return value.value
    return str(value)
