"""Join two data frames on strings that are only nearly equal."""

from collections.abc import Collection, Iterable, Sequence, Sized
from typing import Any

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_choice
from stringsom.metrics.choice import MetricLike
from stringsom.runtime.arrays import Array
from stringsom.search.found import JOINS, Join
from stringsom.search.frames import frames_of
from stringsom.search.index import Index
from stringsom.symbols.columns import as_list, is_missing

_ADDED = ("match", "distance")


def join(
    left: Any,
    right: Any,
    on: Any,
    right_on: Any = None,
    *,
    metric: MetricLike = "levenshtein",
    k: int | None = 1,
    max_distance: float | None = None,
    how: Join = "left",
    keep: Sequence[Any] | None = None,
    weights: Any = None,
    n_jobs: int | None = -1,
) -> Any:
    """Give each row of `left` the `k` nearest rows of `right`, each on a row of its own.

    The result is a table of the same kind as `left`: its columns, `match`, `distance`, and the
    other columns of `right`. Of those, a name that is taken gets ``match_`` before it. A key that
    is missing or empty matches nothing. Time and memory are those of an `Index` of `right`.

    Parameters
    ----------
    left, right : pandas or Polars DataFrame, Arrow table, or dict of columns
    on, right_on
        The columns of strings to compare. By default they have the same name.
    k, max_distance
        As for `Index.query`: ``k=None`` gives all rows within `max_distance`.
    how : "left", "inner" or "anti"
        Rows without a match are kept with missing values, are left out, or alone are given.
    keep : list of names, optional
        The columns of `right` to return; by default all but its key.
    weights : name, optional
        A column of `right` whose greater value breaks a tie. Otherwise the earlier row wins.

    Examples
    --------
    >>> orders = {"town": ["Tampre", "Oslo"]}
    >>> towns = {"town": ["Turku", "Tampere"], "code": ["853", "837"]}
    >>> join(orders, towns, on="town", max_distance=2)
    {'town': ['Tampre', 'Oslo'], 'match': ['Tampere', None], 'distance': [1, None], \
'code': ['837', None]}
    """
    check_choice(how, JOINS, "how")
    frames = frames_of(left, "left")
    right_on = on if right_on is None else right_on
    own, offered = _columns(left, "left"), _columns(right, "right")
    if keep is None:
        keep = [name for name in offered if name != right_on]
    keep = [keep] if isinstance(keep, str) else keep
    kept = {name: _column(offered, name, "right") for name in keep}

    entries, entry_rows = _keys(_column(offered, right_on, "right"))
    if weights is not None:
        weights = np.array(as_list(_column(offered, weights, "right"), "weights"))[entry_rows]
    queries, query_rows = _keys(keys := _column(own, on, "left"))
    found = Index(entries, metric, weights).graph(queries, k, max_distance, n_jobs)
    rows, matches = found.spread(query_rows, len(keys)).joined(how)

    if how == "anti":
        return frames.table({name: frames.take(column, rows) for name, column in own.items()})
    right_rows = np.append(entry_rows[found.indices], -1)[matches]
    names = [*free_names(own, _ADDED, "input_"), *_ADDED]
    columns = [
        *(frames.take(column, rows) for column in own.values()),
        frames.take(offered[right_on], right_rows),
        frames.take(found.distances, matches),
        *(frames.take(column, right_rows) for column in kept.values()),
    ]
    names += free_names(kept, names, "match_")
    return frames.table(dict(zip(names, columns, strict=True)))


def free_names(
    names: Iterable[Any], taken: Iterable[Any], prefix: str, ends: Collection[str] = ()
) -> list[Any]:
    """The names, with `prefix` before those that are taken, as they are or with one of `ends`.

    >>> free_names(["id", "size", "my_id"], ["id", "size_2"], "my_", ["_2"])
    ['my_my_id', 'my_size', 'my_id']
    """
    used, free = set(taken), list(names)
    for place in sorted(range(len(free)), key=lambda place: free[place] in used):
        while not used.isdisjoint(forms := [free[place], *(f"{free[place]}{end}" for end in ends)]):
            free[place] = f"{prefix}{free[place]}"
        used.update(forms)
    return free


def _columns(table: Any, side: str) -> dict[Any, Any]:
    names = frames_of(table, side).names(table)
    if len(set(names)) < len(names):
        raise InputError(f"two columns of {side} are named {max(names, key=names.count)!r}")
    columns = {name: table[name] for name in names}
    if len(set(map(len, columns.values()))) > 1:
        raise InputError(f"the columns of {side} differ in length")
    return columns


def _column(columns: dict[Any, Any], name: Any, side: str) -> Any:
    if name not in list(columns):
        raise InputError(f"{side} has no column {name!r}, only {', '.join(map(repr, columns))}")
    return columns[name]


def _keys(column: Any) -> tuple[list[Any], Array]:
    """The strings of a column that are neither missing nor empty, and their rows."""
    keys = as_list(column, "the key")
    for row, key in enumerate(keys):
        if not isinstance(key, Sized) and not is_missing(key):
            raise InputTypeError(f"the key in row {row} is {key!r}, which is not a string")
    rows = [row for row, key in enumerate(keys) if isinstance(key, Sized) and len(key)]
    return [keys[row] for row in rows], np.array(rows, np.int64)
