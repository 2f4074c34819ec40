"""Wide tables, which have a column for each time step: which columns, and their states."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain, islice

from stringsom.errors import FormatError
from stringsom.formats.tables.header import UNNAMED, count_column_names
from stringsom.formats.tables.rows import Rows, Table, TokenCell, name_key
from stringsom.symbols.states import join_steps, runs_of_names, runs_of_states, time_order

_SEPARATOR = re.compile(r":|\.\.+|(?<=.)-(?=.)")
_NO_STATE = {"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "%"}  # The last is TraMineR's.
_WHOLE_FLOAT = re.compile(r"(-?\d+)[.,]0")  # How pandas writes a column that has gaps.
_FEWEST_STEPS = 3
_MANY_STEPS = 10
_SAMPLE_ROWS = 500


def select_columns(header: Sequence[str], selection: str) -> list[int] | None:
    """The positions of a range of columns, a pattern or a list of those; None if one is lacking.

    >>> header = ["id", "t1", "t2", "t3"]
    >>> [select_columns(header, text) for text in ("t1:t3", "2:", "t*", "t3,t1", "t1:t4")]
    [[1, 2, 3], [1, 2, 3], [1, 2, 3], [3, 1], None]
    """
    keys = list(map(name_key, header))
    if places := _select_part(keys, name_key(selection)):
        return places
    parts = [_select_part(keys, name_key(part)) for part in selection.split(",")]
    return [place for part in parts for place in part] if all(parts) else None


def names_in(selection: str) -> list[str]:
    """The names of columns that a selection may mention."""
    return [name for name in re.split(r"[,:]|\.\.+", selection) if name and not name.isdigit()]


def find_steps(table: Table, taken: Collection[int]) -> list[int] | None:
    """The columns, other than those `taken`, that can only be the steps of sequences.

    Their names count time, they share their states, and no other column is a likely reading.
    """
    free = [place for place in range(len(table.header)) if place not in taken]
    if len(free) < _FEWEST_STEPS:
        return None
    named, alike = _runs(table, free)
    if UNNAMED.fullmatch(table.header[0]):  # Without a header, only an id may stand beside them.
        named = [run for run in alike if run in (free, free[1:])]
    runs = [run for run in named if _hold_states(table, run)]
    if len(runs) != 1:
        return None
    steps = runs[0]
    others = set(free).difference(steps)
    neighbours = others.intersection(chain(*(run for run in alike if set(run) & set(steps))))
    if any(name and not count_column_names([name]) for name in _names(table, neighbours)):
        return None
    if len(steps) < _MANY_STEPS and any(_holds_names(table.sample[place]) for place in others):
        return None
    return steps


def advice_on_steps(table: Table, option: str) -> str:
    """What to type if some of a table's columns may be the steps of sequences, or else ""."""
    if len(table.header) < _FEWEST_STEPS or table.steps:
        return ""
    named, alike = _runs(table, list(range(len(table.header))))
    runs = alike if alike and UNNAMED.fullmatch(table.header[0]) else named + alike
    longest = max(map(len, runs), default=0)
    ranges = dict.fromkeys(range_of(table.header, run) for run in runs if 2 * len(run) > longest)
    choices = " or ".join(f"--{option} {shlex.quote(text)}" for text in islice(ranges, 3))
    return choices and f"If each column is a step in time, give {choices}"


def range_of(header: Sequence[str], places: Sequence[int]) -> str:
    """How to name the columns from the first of these places to the last."""
    return f"{header[places[0]]}:{header[places[-1]]}"


def in_time_order(table: Table, places: list[int]) -> list[int]:
    """These columns in the order of their steps."""
    return [places[step] for step in time_order(_names(table, places))]


def places_of(header: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """The position of each name. One that recurs, as months do, takes its columns in turn."""
    columns = defaultdict(list)
    for place in reversed(range(len(header))):
        columns[name_key(header[place])].append(place)
    return [own.pop() if (own := columns[name_key(name)]) else None for name in names]


def with_sequences(table: Table, places: list[int], name: str) -> Table:
    """Add a column of that name, with the states that each row has in these places."""
    if len(places) < 2:
        raise FormatError(f"{name!r} is fewer than two columns: name the one itself", table.name)

    def joined() -> Iterator[Rows]:
        for columns, lines in table.chunks:
            states = join_steps([columns[place] for place in places], _state_of)
            yield Rows([*columns, list(map(TokenCell.of, states))], lines)

    steps = tuple(_names(table, places))
    header = [*table.header, name]
    return replace(
        table, header=header, chunks=joined(), strings=name, symbols="tokens", steps=steps
    )


def _select_part(keys: list[str], text: str) -> list[int]:
    if text in keys:
        return [keys.index(text)]
    # Names such as 04:30 and 1993-07 hold separators themselves.
    for separator in _SEPARATOR.finditer(text):
        first, last = text[: separator.start()].strip(), text[separator.end() :].strip()
        if places := _between(keys, first, last):
            return places
    return [place for place, key in enumerate(keys) if "*" in text and fnmatchcase(key, text)]


def _between(keys: list[str], first: str, last: str) -> list[int]:
    """The places from one column to another. The ends are names or, failing that, positions."""
    for names in (keys, [str(place + 1) for place in range(len(keys))]):
        if {first, last} <= {"", *names}:
            start = names.index(first) if first else 0
            stop = len(names) - 1 - (names[::-1].index(last) if last else 0)
            return list(range(start, stop + 1) if start <= stop else range(start, stop - 1, -1))
    return []


def _state_of(cell: str) -> str | None:
    if cell in _NO_STATE:
        return None
    number = _WHOLE_FLOAT.fullmatch(cell)
    return number[1] if number else cell


def _runs(table: Table, places: list[int]) -> tuple[list[list[int]], list[list[int]]]:
    """The long stretches of these columns whose names count time, and those that share states."""
    by_name = runs_of_names(_names(table, places))
    by_state = runs_of_states([table.sample[place] for place in places], _state_of)
    named, alike = (
        [places[run.start : run.stop] for run in runs if len(run) >= _FEWEST_STEPS]
        for runs in (by_name, by_state)
    )
    return named, alike


def _names(table: Table, places: Iterable[int]) -> list[str]:
    return [table.header[place] for place in places]


def _hold_states(table: Table, places: list[int]) -> bool:
    """Whether the cells recur, as measurements and texts do not."""
    cells = [cell for place in places for cell in table.sample[place][:_SAMPLE_ROWS] if cell]
    return 0 < 2 * len(set(cells)) <= len(cells)


def _holds_names(cells: list[str]) -> bool:
    """Whether a column may be the strings: its cells are varied, and no serial numbers."""
    words = {cell for cell in cells if not cell[-1:].isdigit()}
    return len(words) > max(2, len(cells) // 2)
