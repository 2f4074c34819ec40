"""JSON Lines as a table: one object a line, or one string or list of tokens a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from stringsom.errors import FormatError
from stringsom.formats.delimited import PLAIN_COLUMN
from stringsom.formats.rows import MissingCell, Table, TokenCell, compose, gather_rows
from stringsom.formats.text import InputFile

KEY_SEARCH_ROWS = 1000


# Numbers stay as the file spells them, and NaN is a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json_lines(file: InputFile) -> Table:
    """Read a table whose columns are the keys that occur in its first rows."""
    objects = _objects(file)
    first = list(islice(objects, KEY_SEARCH_ROWS))
    keys = list(dict.fromkeys(key for _, row in first for key in row)) or [PLAIN_COLUMN]
    records = (
        (line, [_as_cell(row.get(key)) for key in keys]) for line, row in chain(first, objects)
    )
    return Table(file.name, list(map(compose, keys)), gather_rows(records, len(keys), file.name))


def _objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            value = _DECODER.decode(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(value, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise FormatError(f"this is not valid JSON ({reason})", file.name, number) from None
        yield number, value if isinstance(value, dict) else {PLAIN_COLUMN: value}


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return compose(value.strip())
    if value is None:
        return MissingCell()
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        tokens = tuple(map(compose, value))
        text = " ".join(tokens)
        is_faithful = tuple(text.split()) == tokens
        cell = TokenCell(text if is_faithful else json.dumps(tokens, ensure_ascii=False))
        cell.tokens = tokens
        return cell
    return json.dumps(value, ensure_ascii=False)
