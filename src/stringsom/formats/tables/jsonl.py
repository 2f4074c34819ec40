"""JSON Lines as a table: one object a line, or one string or list of tokens a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any, TypeAlias

from stringsom.errors import FormatError, check_limit
from stringsom.formats.kinds import JSON_LINES
from stringsom.formats.tables.rows import (
    MAX_COLUMNS,
    PLAIN_COLUMN,
    MissingCell,
    Rows,
    Table,
    TokenCell,
    compose,
)
from stringsom.formats.text import InputFile
from stringsom.runtime.chunks import slices

_Objects: TypeAlias = dict[int, dict[str, Any]]
"""Objects by their line numbers."""

# Numbers stay as the file spells them, and NaN is a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_CELLS_A_CHUNK = 1 << 20
_MISSING = MissingCell()


def read_json_lines(file: InputFile) -> Table:
    """Read a table whose columns are the keys that occur in its first block of lines."""
    blocks = filter(None, _parse_blocks(file))
    first = next(blocks, {})
    keys = list(dict.fromkeys(chain.from_iterable(first.values()))) or [PLAIN_COLUMN]
    check_limit(len(keys), MAX_COLUMNS, f"{file.name}: the number of keys")
    chunks = _chunks(chain([first], blocks), keys)
    return Table(file.name, list(map(compose, keys)), chunks, format=JSON_LINES)


def _chunks(blocks: Iterable[_Objects], keys: list[str]) -> Iterator[Rows]:
    for block in blocks:
        lines, objects = list(block), list(block.values())
        for part in slices(len(lines), _CELLS_A_CHUNK // len(keys)):
            yield Rows([_column(objects[part], key) for key in keys], lines[part])


def _parse_blocks(file: InputFile) -> Iterator[_Objects]:
    start = 1
    for block in file.blocks():
        lines = enumerate(map(str.strip, block.split("\n")), start)
        yield {number: _parse(line, file.name, number) for number, line in lines if line}
        start += block.count("\n")


def _parse(line: str, name: str, number: int) -> dict[str, Any]:
    try:
        value, end = _DECODER.raw_decode(line)
        if end < len(line):
            raise ValueError("there is more than one value on the line")
        if "\\ud" in line or "\\uD" in line:
            json.dumps(value, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else error
        raise FormatError(f"this is not valid JSON ({reason})", name, number) from None
    return value if isinstance(value, dict) else {PLAIN_COLUMN: value}


def _column(objects: Iterable[dict[str, Any]], key: str) -> list[str]:
    values: list[Any] = list(map(dict.get, objects, repeat(key)))
    return values if set(map(type, values)) == {str} else list(map(_as_cell, values))


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return _MISSING
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return TokenCell.of(list(map(compose, value)))
    return json.dumps(value, ensure_ascii=False)
