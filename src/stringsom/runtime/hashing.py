"""The 64-bit hashes by which kernels know words and n-grams, and tables of them.

As in KenLM, equal hashes count as equal things. Saved lexicons hold the values of `hash_span`, so
that function never changes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel

EMPTY = np.uint64(1 << 40)  # The hash of no values.
SEPARATOR = 10  # A line feed.
SPARE_UNITS = 64  # So that vector loads stay inside the array.


def code_units(texts: Sequence[str]) -> Array:
    """The UTF-16 code units of the texts, with a SEPARATOR after each, and spaces to spare."""
    joined = "\n".join([*texts, " " * SPARE_UNITS])
    return np.frombuffer(joined.encode("utf-16-le", "surrogatepass"), np.uint16)


@inline
def extend(state: np.uint64, value: Any) -> np.uint64:
    """The hash of a sequence with one more value. Its high bits are the well-mixed ones."""
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(32))


@inline
def hash_span(units: Array, start: int, stop: int) -> np.uint64:
    """The hash of ``units[start:stop]``."""
    state = EMPTY
    for position in range(start, stop):
        state = extend(state, units[np.uint64(position)])
    return state


@inline
def slot_of(state: np.uint64, slots: int) -> Any:
    """Where a hash goes in a table of fewer than 2³² slots."""
    return np.int64(((state >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32))


@kernel
def hash_texts(units: Array, roles: Array) -> Array:
    """The `hash_span` of each text in the result of `code_units`, extended by its role."""
    hashes = np.empty(len(roles), np.uint64)
    start = 0
    for index in range(len(roles)):
        stop = end_of_text(units, start)
        hashes[index] = extend(hash_span(units, start, stop), roles[index])
        start = stop + 1
    return hashes


@kernel
def hash_rows(rows: Array) -> Array:
    """The `hash_span` of each row of a matrix, without its padding: the values below 0."""
    hashes = np.empty(len(rows), np.uint64)
    for row in range(len(rows)):
        state = EMPTY
        for column in range(rows.shape[1]):
            state = extend(state, rows[row, column]) if rows[row, column] >= 0 else state
        hashes[row] = state
    return hashes


@inline
def end_of_text(units: Array, start: int) -> int:
    """The position of the next SEPARATOR."""
    stop = start
    while units[stop] != SEPARATOR:
        stop += 1
    return stop


@inline
def new_table(most: int) -> Array:
    """An empty table with room for so many hashes."""
    return np.zeros((2 * most + 1, 2), np.uint64)


@kernel
def build_table(hashes: Array) -> Array:
    """A table in which `look_up` finds the position of each of `hashes`."""
    table = new_table(len(hashes))
    for position in range(len(hashes)):
        slot = _probe(table, hashes[position])
        table[slot, 0], table[slot, 1] = hashes[position], position + 1
    return table


@kernel
def number_hashes(hashes: Array) -> tuple[Array, Array]:
    """Where each distinct hash first occurs, and the place among those of each of `hashes`."""
    table, count = new_table(len(hashes)), 0
    firsts, places = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    for position in range(len(hashes)):
        firsts[count], places[position] = position, intern(table, hashes[position], count)
        count += places[position] == count
    return firsts[:count], places


@kernel
def look_up_all(table: Array, hashes: Array) -> Array:
    """The `look_up` of each of `hashes`."""
    positions = np.empty(len(hashes), np.int64)
    for index in range(len(hashes)):
        positions[index] = look_up(table, hashes[index])
    return positions


@inline
def intern(table: Array, state: np.uint64, number: int) -> Any:
    """The number of a hash in a table. One that is new there gets `number`."""
    slot = _probe(table, state)
    if not table[slot, 1]:
        table[slot, 0], table[slot, 1] = state, number + 1
    return np.int64(table[slot, 1]) - 1


@inline
def look_up(table: Array, state: np.uint64) -> Any:
    """The position of a hash among those that the table was built from, or -1."""
    return np.int64(table[_probe(table, state), 1]) - 1


@inline
def _probe(table: Array, state: np.uint64) -> Any:
    """The slot of a table that holds (hash, a number from 1), or else the empty one that would."""
    slot = np.uint64(slot_of(state, len(table)))
    while table[slot, 0] != state and table[slot, 1]:
        slot = slot + np.uint64(1) if slot < np.uint64(len(table) - 1) else np.uint64(0)
    return slot
