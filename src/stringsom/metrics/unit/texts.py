"""The distance and the alignment of two `str`, without the microseconds that packing takes."""

from typing import Any

import numpy as np

from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.paths import new_workspace, trace
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.runtime.objects import contents, new_bytes, on_objects
from stringsom.symbols.points import SPARE, copy_points


@on_objects
def text_distance(a: str, b: str, swaps: bool) -> int:
    """The Levenshtein distance, or with `swaps` the OSA distance."""
    first, second = _points(a, b)
    return bounded_distance(first, second, UNBOUNDED, swaps)


@on_objects
def text_marks(a: str, b: str, swaps: bool) -> Any:
    """The marks of their alignment, as `bytes`."""
    first, second = _points(a, b)
    marks = np.empty(len(first) + len(second), np.uint8)
    count = trace(first, second, swaps, new_workspace(len(first), len(second)), marks)
    return new_bytes(marks[len(marks) - count :])


@kernel
def _points(a: str, b: str) -> tuple[Array, Array]:
    first, second = contents(a, True), contents(b, True)
    middle, end = first[1], first[1] + second[1]
    points = np.empty(end + SPARE, np.int32)
    copy_points(first[0], first[1], first[2], points)
    copy_points(second[0], second[1], second[2], points[middle:])
    return points[:middle], points[middle:end]
