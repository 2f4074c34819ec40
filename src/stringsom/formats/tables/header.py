"""Which row of a table, if any, is its header."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile, zip_longest
from statistics import median_high
from typing import NamedTuple

from stringsom.errors import FormatError
from stringsom.formats.tables.rows import Record, extent, name_key, tidy
from stringsom.symbols.states import runs_of_names

SAMPLE_ROWS = 30
NUMBER = re.compile(r"[-+]?(?:\d++(?:[.,'’\xa0\u202f]\d++)*+|[.,]\d++)(?:[eE][-+]?\d++)?")
UNNAMED = re.compile(r"column_[1-9]\d*")
"""What the columns of a table without a header are called."""

_HEADER_WORD = re.compile(
    r"""(?:
    string|sequence|seq|text|sentence|utterance|transcript|transcription|hypothesis|line|input
    |read|phone|phoneme|pronunciation|ipa|letter|token|typed|heard|observed|typo|misspelling|ocr
    |query|queries|word|term|entry|entries|phrase|keyword|lemma|form|spelling|vocabulary|command
    |name|surname|firstname|lastname|first|last|full|title|label|class|category|reference|value
    |customer|client|person|author|artist|company|companies|supplier|vendor|brand|product|item
    |town|city|cities|country|countries|place|location|street|address|email|description|species
    |id|key|code|sku|index|rank|count|frequency|freq|weight|group|cluster|speaker|path|file|filename
    )s?""",
    re.VERBOSE | re.IGNORECASE,
)
_REMARK = re.compile(r"sep=.?\s*|# [^\d\s].*:.*")  # Excel's hint, and "# Exported: today".
_MISSING = re.compile(r"(?i)|-|n/?a|nan|null|inf|#\S+[!?A]")
# That every other row has a digit, or a capital, could be chance in a shorter column.
_ROWS_THAT_SET_A_STYLE = 8
_FEWEST_OF_A_SERIES = 3


class WantedColumns(NamedTuple):
    """Column names to look for, whether they must be there, and the option that gives one."""

    names: frozenset[str] = frozenset()
    are_required: bool = False
    option: str = "strings"


class Heading(NamedTuple):
    """The row that heads a table, and what speaks for it.

    `is_header` is False if the row is data, and None if that does not show. `agreement` is the
    share of the rows below that have as many cells. The first `preamble` lines are remarks.
    """

    line: int
    cells: list[str]
    width: int
    matches: int
    agreement: float
    is_header: bool | None
    preamble: int

    def settle(self, name: str, wanted: WantedColumns) -> tuple[list[str], str]:
        """The column names, and where they come from in words."""
        if self.is_header is None:
            shown = [cell.strip()[:40] for cell in self.cells[: min(self.width, 10)]]
            raise FormatError(
                f"is this row a header, or data: {', '.join(map(repr, shown))}? "
                f"For a header, name the column, as in --{wanted.option} {shown[0]!r}. For data, "
                f"give --{wanted.option} column_1 (column_2...), or whole_line for unsplit lines",
                name,
                self.line,
            )
        if not self.is_header:
            return [f"column_{place + 1}" for place in range(self.width)], "with no header"
        names = tidy(self.cells[: self.width])
        return names, f"with a header on line {self.line}"


def find_heading(records: Sequence[Record], wanted: WantedColumns) -> Heading | None:
    """Find the row that heads a table's first records, below any title.

    It has the most wanted names, or else it is the first of full width.
    """
    preamble = len(list(takewhile(lambda row: _REMARK.fullmatch(" ".join(row[1])), records)))
    rows = {line: cells for line, cells in records[preamble:] if extent(cells)}
    if not rows:
        return None
    _name_row_names(rows)
    keys = set(map(name_key, wanted.names))
    sizes = {line: sum(map(bool, map(str.strip, cells))) for line, cells in rows.items()}
    usual_size = median_high(sizes.values())
    first_full = next(line for line in rows if sizes[line] >= usual_size)
    gaps = {line for line, cells in records if not extent(cells)}

    def merit(line: int) -> tuple[int, bool, int]:
        # Unless it is required, a name further down is data: a header follows a title or a gap.
        if not (wanted.are_required or line <= first_full or line - 1 in gaps):
            return -1, False, 0
        matches = len(keys.intersection(map(name_key, rows[line])))
        return (
            matches,
            sizes[line] >= usual_size - (not rows[line][0]),
            count_column_names(rows[line]),
        )

    line = max(rows, key=merit)
    cells = rows[line]
    below = [row for number, row in rows.items() if number > line]
    matches, _, names = merit(line)
    is_wide = _counts_time(cells, below)
    is_header = is_wide or (not _recur(cells, below) and _differs_from(cells, below))
    if matches or 2 * names >= sizes[line]:
        is_header = None if is_header is False else True
    if not matches and any(map(UNNAMED.fullmatch, keys)):
        is_header = bool(is_header) and not wanted.are_required
    elif wanted.are_required:
        is_header = bool(matches) or is_header is not False
    width = max(map(extent, [cells, *below]))
    # Sequences that end early may lack their last delimiters.
    agreeing = sum(len(row) == len(cells) or (is_wide and len(row) > 1) for row in below)
    agreement = agreeing / len(below) if below else 1.0
    width = min(width, len(cells)) if is_header else width
    return Heading(line, cells, width, matches, agreement, is_header, preamble)


def count_column_names(cells: Sequence[str]) -> int:
    """How many of these cells are what people call columns, such as "First name" or "townId"."""
    names = (re.findall(r"[A-Z]?[a-z]+|[^\W_\d]+", cell) for cell in cells)
    return sum(all(map(_HEADER_WORD.fullmatch, words)) for words in names if words)


def _name_row_names(rows: dict[int, list[str]]) -> None:
    """Give a header of time steps the first cell that R's write.table leaves out."""
    first, *below = rows.values()
    if set(map(len, below)) == {len(first) + 1} and _counts_time(["", *first], below):
        rows[min(rows)] = ["", *first]


def _counts_time(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is mostly names such as t1, t2, t3 or 2001, 2002, as those below are not."""
    run = max(runs_of_names(cells), key=len)

    def counts(row: list[str]) -> bool:
        names = [cell.strip() for cell in row[run.start : run.stop]]
        if all(map(NUMBER.fullmatch, names)):
            numbers = [int(name) for name in names if name.isdecimal() and len(name) < 10]
            strides = {second - first for first, second in pairwise(numbers)}
            return len(numbers) == len(run) > _FEWEST_OF_A_SERIES and len(strides) == 1
        return len(set(names)) == len(run) and len(runs_of_names(names)) == 1

    is_long = len(run) >= max(_FEWEST_OF_A_SERIES, len(cells) / 2)
    return is_long and counts(cells) and not any(map(counts, below))


def _recur(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is mostly states that other rows have too."""
    states = set().union(*(row for row in below if row != cells)) - {""}
    filled = list(filter(None, cells))
    recurring = sum(cell in states for cell in filled)
    return recurring >= _FEWEST_OF_A_SERIES and 2 * recurring > len(filled)


def _differs_from(cells: list[str], below: list[list[str]]) -> bool | None:
    """True if a row stands out from those below, False if it has a number as they do, or None."""
    is_like = False
    for place, (cell, *others) in enumerate(zip_longest(cells, *below, fillvalue="")):
        cell = cell.strip()
        column = [text for text in map(str.strip, others) if not _MISSING.fullmatch(text)]
        are_numbers = all(map(NUMBER.fullmatch, column))
        if NUMBER.fullmatch(cell):
            is_like |= are_numbers
        elif _MISSING.fullmatch(cell) and (cell or place):  # pandas leaves its index unnamed.
            continue
        elif column and are_numbers:
            return True
        elif len(cells) == 1 and len(column) >= _ROWS_THAT_SET_A_STYLE:
            for is_mark in (str.isdigit, str.isupper):
                if not any(map(is_mark, cell)) and all(any(map(is_mark, text)) for text in column):
                    return True
    return False if is_like else None
