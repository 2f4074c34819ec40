"""The distances and alignments of a few `str` or `bytes`, without the time that packing takes."""

from typing import Any

import numpy as np

from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.paths import path_marks
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf
from stringsom.runtime.objects import new_bytes, on_objects, size_of
from stringsom.symbols.packed import string_at
from stringsom.symbols.points import FIRST_COMBINING, points_of, two_points


@on_objects
def text_distance(a: Any, b: Any, is_text: bool, swaps: bool) -> int:
    """The Levenshtein distance, or with `swaps` the OSA distance."""
    first, second = two_points(a, b, is_text)
    return bounded_distance(first, second, UNBOUNDED, swaps)


@on_objects
def text_marks(a: Any, b: Any, is_text: bool, swaps: bool) -> Any:
    """The marks of their alignment, as `bytes`."""
    first, second = two_points(a, b, is_text)
    return new_bytes(path_marks(first, second, swaps))


@on_objects
def text_table(queries: list[Any], references: list[Any], swaps: bool, most_points: int) -> Array:
    """All distances; or no rows, unless each list is of Latin `str` that have `most_points`."""
    rows, columns = size_of(queries), size_of(references)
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
