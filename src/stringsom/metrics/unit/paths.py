"""The alignment of one pair at unit costs, in memory linear in their lengths.

A path is traced back from the last cell: through the waves of very similar strings, and otherwise
through one block of rows at a time. The band on the row above a block is found by filling from the
nearest saved row, and saving the row half-way each time.
The further the path has come, the fewer edits are left, and the narrower is the band.

Of equally cheap steps, pairing two symbols comes first, then a deletion, then an insertion.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.alignment import DELETE, INSERT, MATCH, SUBSTITUTE, TRANSPOSE
from stringsom.metrics.unit.band import (
    by_widening,
    descend,
    first_edge,
    narrowed,
    stripe_height,
)
from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.wavefronts import slot, spread_waves, triangle_size
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf

_BLOCK_WORDS = 8
_BLOCK_ROWS = _BLOCK_WORDS * WORD_BITS


class Workspace(NamedTuple):
    """Scratch space for `trace`, which can use it again and again."""

    reach: Array  # The triangle of `spread_waves`.
    edges: Array  # A stack of saved rows, and the one being filled.
    bands: Array  # The row of each, and its first and last column.
    choices: Array  # (stripes of a block, 2 * columns): see `cross_word`.
    starts: Array  # The first column of each of those stripes.


@kernel
def new_workspace(rows: int, columns: int) -> Workspace:
    """Room to align a first and a second string of up to these lengths."""
    depth, stripes = 2, min(rows // WORD_BITS + 1, _BLOCK_WORDS)
    while _BLOCK_ROWS << depth - 2 < rows:
        depth += 1
    numbers = np.empty(3 * depth + stripes, np.int64)
    return Workspace(
        np.empty(triangle_size(columns), np.int32),
        np.empty((depth, columns + 1), np.int32),
        numbers[stripes:].reshape(depth, 3),
        np.empty((stripes, 2 * columns), np.uint64),
        numbers[:stripes],
    )


@leaf
def trace(first: Array, second: Array, swaps: bool, work: Workspace, marks: Array) -> int:
    """Write the mark of each step from `first` to `second` at the end of `marks`; count them."""
    edits = max(len(first), len(second))
    is_found, guess = spread_waves(first, second, edits, swaps, work.reach)
    if is_found:
        i, j, place = _through_waves(first, second, guess, work.reach, marks)
    else:
        if len(first) > 2 * WORD_BITS:
            edits = by_widening(first, second, edits, swaps, guess, work.reach)
        i, j, place = _through_blocks(first, second, edits, swaps, work, marks)
    for rest in range(place - i - j, place):
        marks[rest] = DELETE if i else INSERT
    return len(marks) - (place - i - j)


@leaf
def _through_waves(
    first: Array, second: Array, edits: int, reach: Array, marks: Array
) -> tuple[int, int, int]:
    """Trace back until one string is used up: what is left of each, and where the marks start."""
    i, j, place = _past_matches(first, second, len(first), len(second), 0, marks, len(marks))
    while i and j:
        edits, place = edits - 1, place - 1
        if reach[slot(edits, i - j)] >= j - 1:
            marks[place], i, j = SUBSTITUTE, i - 1, j - 1
        elif reach[slot(edits, i - j - 1)] >= j:
            marks[place], i = DELETE, i - 1
        elif reach[slot(edits, i - j + 1)] >= j - 1:
            marks[place], j = INSERT, j - 1
        else:
            marks[place], i, j = TRANSPOSE, i - 2, j - 2
        i, j, place = _past_matches(first, second, i, j, 0, marks, place)
    return i, j, place


@leaf
def _past_matches(
    first: Array, second: Array, i: int, j: int, top: int, marks: Array, place: int
) -> tuple[int, int, int]:
    while i > top and j and first[np.uint64(i - 1)] == second[np.uint64(j - 1)]:
        i, j, place = i - 1, j - 1, place - 1
        marks[np.uint64(place)] = MATCH
    return i, j, place


@leaf
def _through_blocks(
    first: Array, second: Array, edits: int, swaps: bool, work: Workspace, marks: Array
) -> tuple[int, int, int]:
    """Like `_through_waves`, for a distance of at most `edits`."""
    i, j, place, depth = len(first), len(second), len(marks), 0
    _set_band(work.bands[0], 0, 0, first_edge(work.edges[0, : j + 1], j - i, edits))
    while i and j:
        top = work.bands[depth, 0]
        if i <= top:
            depth -= 1
        elif i - top > _BLOCK_ROWS:
            half = ((i - top - 1) // _BLOCK_ROWS + 1) // 2 * _BLOCK_ROWS
            _fill(first[:i], second[:j], swaps, edits, work, depth, top + half, False)
            depth += 1
        else:
            _fill(first[:i], second[:j], swaps, edits, work, depth, i, True)
            i, j, place, made = _walk_back(first[:i], second[:j], top, work, marks[:place])
            edits -= made
    return i, j, place


@leaf
def _set_band(band: Array, row: int, low: int, high: int) -> None:
    band[0], band[1], band[2] = row, low, high


@leaf
def _fill(
    first: Array,
    second: Array,
    swaps: bool,
    edits: int,
    work: Workspace,
    depth: int,
    stop: int,
    keeps_choices: bool,
) -> None:
    """Take a copy of the saved row at `depth` down to row `stop`, one place up the stack."""
    saved, edge, row = work.edges[depth], work.edges[depth + 1], work.bands[depth, 0]
    low, high = work.bands[depth, 1], min(work.bands[depth, 2], len(second))
    low, high = narrowed(saved, low, high, len(second) - (len(first) - row), edits)
    for j in range(np.uint64(low), np.uint64(high + 1)):
        edge[j] = saved[j]
    while row < stop:
        height, choices = stripe_height(stop - row, high - low), work.choices[0, :0]
        if keeps_choices:
            stripe = row % _BLOCK_ROWS // WORD_BITS
            height, choices, work.starts[stripe] = min(height, WORD_BITS), work.choices[stripe], low
        low, high = descend(first[row:], second, height, (edge, low, high), edits, swaps, choices)
        row += height
    _set_band(work.bands[depth + 1], stop, low, high)


@leaf
def _walk_back(
    first: Array, second: Array, top: int, work: Workspace, marks: Array
) -> tuple[int, int, int, int]:
    """Trace from the last cell up to row `top`: the cell reached, the marks' start, the edits."""
    i, j, place = _past_matches(first, second, len(first), len(second), top, marks, len(marks))
    edits = 0
    while i > top and j:
        edits, place = edits + 1, place - 1
        stripe, bit = (i - 1 - top) // WORD_BITS, np.uint64(1 << (i - 1) % WORD_BITS)
        column, up, left = j - 1 - work.starts[stripe], 1, 0
        if column >= 0:
            up = 1 if work.choices[stripe, 2 * column] & bit else 0
            left = 1 if work.choices[stripe, 2 * column + 1] & bit else 0
        marks[np.uint64(place)] = (TRANSPOSE, DELETE, INSERT, SUBSTITUTE)[up + 2 * left]
        both = 2 * (up + left == 0)
        i, j, place = _past_matches(
            first, second, i - up - both, j - left - both, top, marks, place
        )
    return i, j, place, edits


@kernel
def trace_path(first: Array, second: Array, path: Array) -> int:
    """The distance. Symbol i of `second` aligns with ``first[path[i]:path[i + 1]]``.

    That is what is inserted before it, and then its partner. The end counts as a symbol, so `path`
    needs ``len(second) + 2`` places.
    """
    marks = np.empty(len(first) + len(second), np.uint8)
    count = trace(first, second, False, new_workspace(len(first), len(second)), marks)
    path[0] = i = j = edits = 0
    for mark in marks[len(marks) - count :]:
        i, edits = i + (mark != INSERT), edits + (mark != MATCH)
        if mark != DELETE:
            j += 1
            path[j] = i
    path[len(second) + 1] = len(first)
    return edits
