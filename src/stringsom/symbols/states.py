"""Sequences of states, which come as wide tables: a row a sequence, a column a time step."""

import re
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from stringsom.errors import InputTypeError
from stringsom.symbols.columns import as_list, is_missing

MISSING = "*"
"""The state of a step that has none although a later one has, as TraMineR writes it."""

_TIME = re.compile(
    r"\d+|(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
    r"|mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|fri|satur|sun)day)(?![a-z])"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LAST_DAY = 31
_SAMPLE_ROWS = 500


def as_strings(collection: Any) -> list[Any]:
    """The strings of a list or a column, or the rows of a data frame or a 2-D array.

    >>> as_strings(np.array([[1, np.nan, 2], [2, 2, np.nan]]))
    [[1, '*', 2], [2, 2]]
    """
    if type(collection) is list:
        return collection
    shape: tuple[int, ...] = getattr(collection, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return as_list(collection, "strings")
    if hasattr(collection, "columns"):
        names = _column_names(collection)
        columns = [as_list(collection[name], f"the column {name!r}") for name in names]
        _check_steps(names, columns)
        columns = [columns[place] for place in time_order(list(map(str, names)))]
    elif isinstance(collection, np.ndarray) and collection.dtype.kind not in "biu":
        columns = collection.T.tolist()
    else:
        return as_list(collection, "strings")
    return join_steps(columns, _state_of)


def step_names(collection: Any) -> list[str]:
    """The names of a wide frame's steps, in their order; none for any other collection."""
    names = list(map(str, _column_names(collection)))
    return [names[place] for place in time_order(names)] if len(names) > 1 else []


def join_steps(columns: Sequence[Sequence[Any]], state_of: Callable[[Any], Any]) -> list[list[Any]]:
    """Each row's states, up to its last one. `state_of` gives None for a cell that has none."""
    states = _States(state_of)
    try:
        steps = [list(map(states.__getitem__, column)) for column in columns]
    except TypeError as error:
        raise InputTypeError(f"each cell of a table must be one state: {error}") from error
    rows = list(map(list, zip(*steps, strict=True)))
    if None in states.values():
        for row in rows:
            while row and row[-1] is None:
                row.pop()
            if None in row:
                row[:] = [MISSING if state is None else state for state in row]
    return rows


def time_order(names: list[str]) -> list[int]:
    """The order of the steps: their own, unless a pivot has sorted their names as text.

    >>> time_order(["t1", "t10", "t2"]), time_order(["Apr.94", "Dec.93", "Jan.94"])
    ([0, 2, 1], [1, 2, 0])
    """
    times = list(map(_time_of, names))
    if names != sorted(names) or not all(times) or len(runs_of_names(names)) > 1:
        return list(range(len(names)))
    return sorted(range(len(names)), key=times.__getitem__)


def runs_of_names(names: Sequence[str]) -> list[range]:
    """The stretches of names that differ only in their numbers, months or days of the week.

    >>> runs_of_names(["id", "Nov.93", "Dec.93", "Jan.94"])
    [range(0, 1), range(1, 4)]
    """
    patterns = [_TIME.sub("#", name.lower()) for name in names]
    return _runs(
        [
            pattern == next_pattern and name != next_name
            for (name, pattern), (next_name, next_pattern) in pairwise(
                zip(names, patterns, strict=True)
            )
        ]
    )


def runs_of_states(columns: Sequence[Sequence[Any]], state_of: Callable[[Any], Any]) -> list[range]:
    """The stretches of columns that draw on the same states, as ids and covariates do not.

    >>> runs_of_states([["1", "2"], ["school", "work"], ["work", "work"], ["f", "m"]], str)
    [range(0, 1), range(1, 3), range(3, 4)]
    """
    states = [set(map(state_of, set(column[:_SAMPLE_ROWS]))) - {None} for column in columns]
    are_joined, seen = [], states[0]
    for own in states[1:]:
        # States come and go with time, so it is enough that a tenth of them are shared.
        are_joined.append(10 * len(own & seen) >= (max(len(own), len(seen)) if own else 0))
        seen = (own or seen) if are_joined[-1] else own
    return _runs(are_joined)


class _States(dict[Any, Any]):
    """The state of each cell, which is worked out when the cell is first met."""

    def __init__(self, state_of: Callable[[Any], Any]) -> None:
        self._state_of = state_of

    def __missing__(self, cell: Any) -> Any:
        return self.setdefault(cell, self._state_of(cell))


def _column_names(frame: Any) -> list[Any]:
    return list(getattr(frame, "column_names", getattr(frame, "columns", ())))


def _runs(are_joined: list[bool]) -> list[range]:
    """The stretches of items, given whether each but the first is joined to the one before it."""
    starts = [place for place, is_joined in enumerate(are_joined, 1) if not is_joined]
    return [range(*ends) for ends in pairwise([0, *starts, len(are_joined) + 1])]


def _time_of(name: str) -> list[int]:
    """A name's only number, or its year and month; nothing if it is not plainly either."""
    parts = _TIME.findall(name.lower())
    numbers = [int(part[:18]) for part in parts if part.isdecimal()]
    months = [_MONTHS.index(part[:3]) for part in parts if part[:3] in _MONTHS]
    if len(parts) == 1 or (len(numbers) == len(months) == 1 and numbers[0] > _LAST_DAY):
        return numbers + months
    return []


def _state_of(cell: Hashable) -> Hashable:
    if is_missing(cell) or cell == "":
        return None
    # A gap turns a column of whole numbers into floats.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _check_steps(names: list[Any], columns: list[list[Any]]) -> None:
    """Refuse a frame that holds more than the steps of sequences."""
    runs = runs_of_names(list(map(str, names)))
    if len(runs) == 1:
        return
    steps = max(runs, key=len)
    if 2 * len(steps) <= len(names):
        try:
            steps = max(runs_of_states(columns, _state_of), key=len)
        except TypeError:  # Its cells are lists.
            steps = range(1)
    if len(steps) == len(names) > 2:
        return
    advice = "select the column of the strings"
    if len(steps) > 2:
        first, last = names[steps[0]], names[steps[-1]]
        advice = f"select the columns {first!r} to {last!r}, which look like steps in time"
    raise InputTypeError(
        f"not all the columns of this table hold states of one kind: {advice}. "
        "If each column is a step all the same, give the table as an array"
    )
