"""Lists in which a space parts each word from its count, as it parts "iPhone" from "15"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stringsom.errors import FormatError
from stringsom.formats.tables.delimited import find_delimiter
from stringsom.formats.tables.header import NUMBER, WantedColumns, count_column_names
from stringsom.formats.tables.rows import Record, Table, compose, gather_rows
from stringsom.formats.text import InputFile

_WORD = r"(?P<word>\S*[^\s,]|,+)"
_COUNT = rf"(?P<count>{NUMBER.pattern})"
_PATTERNS = [
    re.compile(rf"(?:\d+\.?\s+)?{_WORD},?\s+{_COUNT}(?P<tag>\s.*)?"),  # A rank may come first.
    re.compile(rf"(?P<word>.*\S)\s+{_COUNT}"),
    re.compile(rf"{_COUNT}\s+(?P<word>\S+)"),  # As uniq -c writes them.
]
_SAMPLE_LINES, _SAMPLE_LINE_CHARS = 1000, 200
_MORE_THAN_A_POSTCODE = 100_000


def read_counts(
    file: InputFile, is_certain: bool, queries: Sequence[str], option: str
) -> Table | None:
    """The words and counts of a file, or None if it is no such list."""
    sample = map(str.strip, file.first_block.split("\n")[:_SAMPLE_LINES])
    lines = [line[:_SAMPLE_LINE_CHARS] for line in sample if line and not line.startswith("# ")]
    names = lines[0].split() if lines else []
    header = lines.pop(0) if count_column_names(names) == len(names) > 1 else None
    found = max((list(filter(None, map(each.fullmatch, lines))) for each in _PATTERNS), key=len)
    if len(found) <= 0.9 * len(lines) or all("\t" in line for line in lines):
        return None
    delimiter, heading = find_delimiter(file, WantedColumns())
    if delimiter not in ("", "\t") or (heading and heading.is_header):
        return None
    pattern = found[0].re
    are_counts = is_certain or bool(header) or _are_counts(found, queries)
    if are_counts is None:
        raise FormatError(
            f"is the number in {found[0][0]!r} a count, or part of the entry? For counts, "
            f"give --{option} column_1; to keep the numbers, --{option} whole_line",
            file.name,
        )

    def records() -> Iterator[Record]:
        lines = (
            line.strip() for block in file.blocks() for line in compose(block).split("\n")[:-1]
        )
        for number, line in enumerate(lines, 1):
            if match := pattern.fullmatch(line):
                yield number, [match["word"], match["count"]]
            elif line and line != header and not line.startswith("# "):
                yield number, [line, ""]

    chunks = gather_rows(records(), 2, file.name)
    return (
        Table(file.name, ["word", "count"], chunks, format="words and counts")
        if are_counts
        else None
    )


def _are_counts(lines: list[re.Match[str]], queries: Sequence[str]) -> bool | None:
    """Whether the numbers are counts, or None where neither the list nor its queries show it."""
    words, numbers = [line["word"] for line in lines], [line["count"] for line in lines]
    if (
        4 * sum(map(bool, map(lines[0].re.fullmatch, queries))) > len(queries)
        or 4 * len(set(words)) < 3 * len(words)
        or any(re.match(r"0\d", number) for number in numbers)
    ):
        return False
    with suppress(ValueError):
        values = list(map(float, numbers))
        # Three numbers may descend by chance, so they need queries that have none.
        is_ranked = len(set(values)) > (2 if queries else 5) and values == sorted(
            values, reverse=True
        )
        if is_ranked or not 1 <= max(values) < _MORE_THAN_A_POSTCODE:
            return True
    # Counted words are mostly single and in lower case, and names are mostly neither.
    are_lower = 2 * sum(word == word.lower() for word in words) > len(words)
    are_single = 2 * sum(
        " " not in line["word"] and line.lastgroup != "tag" for line in lines
    ) > len(lines)
    return are_lower if are_lower == are_single else None
