"""The distances and alignments of a few `str`, without the microseconds that packing takes."""

from typing import Any

import numpy as np

from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.paths import new_workspace, trace
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.objects import contents, list_size, new_bytes, on_objects
from stringsom.symbols.packed import string_at
from stringsom.symbols.points import FIRST_COMBINING, SPARE, copy_points, points_of


@on_objects
def text_distance(a: str, b: str, swaps: bool) -> int:
    """The Levenshtein distance, or with `swaps` the OSA distance."""
    first, second = _points(a, b)
    return bounded_distance(first, second, UNBOUNDED, swaps)


@on_objects
def text_marks(a: str, b: str, swaps: bool) -> Any:
    """The marks of their alignment, as `bytes`."""
    first, second = _points(a, b)
    reach, marks = new_workspace(len(first), len(second))
    return new_bytes(marks[trace(first, second, swaps, reach, marks) :])


@on_objects
def text_table(queries: list[Any], references: list[Any], swaps: bool, most_points: int) -> Array:
    """All distances; or no rows, unless each list is of Latin `str` that have `most_points`."""
    rows, columns = list_size(queries), list_size(references)
    codes, offsets, highest = points_of(queries, 0, rows, most_points, True)
    others, ends, other = points_of(references, 0, columns, most_points, True)
    is_read = len(offsets) > rows and len(ends) > columns and max(highest, other) < FIRST_COMBINING
    is_short = max(len(codes), len(others)) <= most_points
    table = np.empty((rows if is_read and is_short else 0, columns), np.int32)
    _fill_table((codes, offsets), (others, ends), swaps, table)
    return table


@leaf
def _fill_table(
    queries: tuple[Array, Array], references: tuple[Array, Array], swaps: bool, table: Array
) -> None:
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            query, reference = string_at(queries, row), string_at(references, column)
            table[row, column] = bounded_distance(query, reference, UNBOUNDED, swaps)


@kernel
def _points(a: str, b: str) -> tuple[Array, Array]:
    first, second = contents(a, True), contents(b, True)
    middle, end = first[1], first[1] + second[1]
    points = np.empty(end + SPARE, np.int32)
    copy_points(first[0], first[1], first[2], points)
    copy_points(second[0], second[1], second[2], points[middle:])
    return points[:middle], points[middle:end]
