"""The set median or mean of a few words at unit costs, without the time that packing takes."""

from typing import Any

import numpy as np

from stringsom.metrics.unit.bit_parallel import scan_words
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf
from stringsom.runtime.lanes import VECTOR_BYTES
from stringsom.runtime.objects import on_objects, size_of
from stringsom.symbols.packed import string_at
from stringsom.symbols.points import FIRST_COMBINING, points_of

_MOST_WORDS = 128
_LONGEST = 32


@on_objects
def central_word(words: Any, power: int) -> int:
    """Its index; or -1, unless `words` is a short list of short Latin `str`."""
    count = size_of(words)
    if not 0 < count <= _MOST_WORDS:
        return -1
    codes, offsets, highest = points_of(words, 0, count, _MOST_WORDS * _LONGEST, True)
    if len(offsets) <= count or highest >= FIRST_COMBINING:
        return -1
    order, table = np.empty(count, np.int64), np.empty((count, count), np.int32)
    for index in range(count):
        order[index] = index
        if offsets[index + 1] - offsets[index] > _LONGEST:
            return -1
    masks = np.zeros((highest + 3, VECTOR_BYTES // 4), np.uint32)
    scan_words((codes, offsets), (codes, offsets), order, masks, None, table, 0)
    return _least_row(table, power, (codes, offsets))


@leaf
def _least_row(table: Array, power: int, strings: tuple[Array, Array]) -> int:
    best, least = 0, np.inf
    for row in range(len(table)):
        cost = 0
        for distance in table[row]:
            cost += distance if power == 1 else distance * distance
        if cost < least or (cost == least and _precedes(strings, row, best)):
            best, least = row, cost
    return best


@leaf
def _precedes(strings: tuple[Array, Array], row: int, other: int) -> bool:
    """Whether one string is shorter than another, or else sorts before it."""
    first, second = string_at(strings, row), string_at(strings, other)
    for position in range(len(first) if len(first) == len(second) else 0):
        if first[position] != second[position]:
            return bool(first[position] < second[position])
    return len(first) < len(second)
