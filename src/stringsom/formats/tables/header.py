"""The one decision about a table: which row, if any, is its header."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stringsom.errors import FormatError
from stringsom.formats.tables.rows import Record, extent, name_key, tidy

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
    re.VERBOSE,
)
# That every other row has a digit, or a capital, could be chance in a shorter column.
_ROWS_THAT_SET_A_STYLE = 8


class Wanted(NamedTuple):
    """Column names to look for, whether they must be there, and the option that gives one."""

    names: frozenset[str] = frozenset()
    are_required: bool = False
    option: str = "strings"


class Heading(NamedTuple):
    """The row that heads a table, and what speaks for it.

    `is_header` is False if the row is data, and None if that does not show. `agreement` is the
    share of the rows below that have as many cells.
    """

    line: int
    cells: list[str]
    width: int
    matches: int
    agreement: float
    is_header: bool | None

    def settle(self, name: str, wanted: Wanted) -> tuple[list[str], str]:
        """The column names, and where they come from in words."""
        if self.is_header is None:
            shown = [cell.strip()[:40] for cell in self.cells[: min(self.width, 10)]]
            raise FormatError(
                f"is this row a header, or data: {', '.join(map(repr, shown))}? "
                f"For a header, name the column: --{wanted.option} {shown[-1]!r}. "
                f"For data, give --{wanted.option} column_{len(shown)} (or any other number), "
                f"or --{wanted.option} whole_line to leave lines of text unsplit",
                name,
                self.line,
            )
        if not self.is_header:
            return [f"column_{place + 1}" for place in range(self.width)], "with no header"
        names = tidy(self.cells[: self.width])
        return names, f"with a header on line {self.line}"


def find_heading(records: Sequence[Record], wanted: Wanted) -> Heading | None:
    """Find the row that heads a table's first records, below any title.

    It has the most wanted names, or else it is the first of full width.
    """
    filled = [(line, cells) for line, cells in records if extent(cells)]
    if not filled:
        return None
    keys = set(map(name_key, wanted.names))
    extents = Counter(extent(cells) for _, cells in filled)
    usual_extent = max(extents, key=lambda width: (extents[width], width))
    first_full = next(line for line, cells in filled if extent(cells) >= usual_extent)
    # Unless it is required, a name further down is data: only a title or a gap precedes a header.
    below_a_gap = {line + 1 for line, cells in records if not extent(cells) and usual_extent > 1}
    candidates = [row for row in filled if row[0] <= first_full or row[0] in below_a_gap]

    def merit(record: Record) -> tuple[int, bool, bool]:
        names = set(map(name_key, record[1]))
        return len(keys & names), extent(record[1]) >= usual_extent, are_column_names(record[1])

    line, cells = best = max(filled if wanted.are_required else candidates, key=merit)
    below = [row for number, row in filled if number > line]
    matches, is_header = merit(best)[0], _differs_from(cells, below)
    if matches or are_column_names(cells):
        is_header = None if is_header is False else True
    if not matches and any(map(UNNAMED.fullmatch, keys)):
        is_header = bool(is_header) and not wanted.are_required
    elif wanted.are_required:
        is_header = True
    width = max(map(extent, [cells, *below]))
    agreement = sum(len(row) == len(cells) for row in below) / len(below) if below else 1.0
    width = min(width, len(cells)) if is_header else width
    return Heading(line, cells, width, matches, agreement, is_header)


def are_column_names(cells: Sequence[str]) -> bool:
    """Whether at least half of these cells are what people call columns, such as "First name"."""
    names = [re.findall(r"[A-Z]?[a-z]+|[^\W_\d]+", cell) for cell in cells if cell.strip()]
    usual = [
        words
        for words in names
        if words and all(map(_HEADER_WORD.fullmatch, map(str.lower, words)))
    ]
    return 2 * len(usual) >= len(names) > 0


def _differs_from(cells: list[str], below: list[list[str]]) -> bool | None:
    """True if a row stands out from those below, False if it has a number as they do, or None."""
    is_like = False
    for place, cell in enumerate(map(str.strip, cells)):
        column = [row[place].strip() for row in below if row[place:] and row[place].strip()]
        if NUMBER.fullmatch(cell):
            is_like |= all(map(NUMBER.fullmatch, column))
        elif column and (cell or not place) and all(map(NUMBER.fullmatch, column)):
            return True
        elif cell and len(cells) == 1 and len(column) >= _ROWS_THAT_SET_A_STYLE:
            for is_mark in (str.isdigit, str.isupper):
                if not any(map(is_mark, cell)) and all(any(map(is_mark, text)) for text in column):
                    return True
    return False if is_like else None
