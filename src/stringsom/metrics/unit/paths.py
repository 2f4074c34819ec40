"""The alignment of one pair at unit costs, in memory linear in their lengths.

A path is traced back from the last cell: through the waves of very similar strings, and otherwise
through one block of rows at a time. The band on the row above a block is found by filling from the
nearest saved row, and saving the row half-way each time. The further the path has come, the fewer
edits are left, and the narrower is the band.

A path is written as one mark for each step, from the end of an array that is full of `MATCH`. Of
equally cheap steps, pairing two symbols comes first, then a deletion, then an insertion.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.alignment import DELETE, INSERT, MATCH, SUBSTITUTE, TRANSPOSE
from stringsom.metrics.unit.band import (
    FEW_ROWS,
    by_widening,
    descend,
    first_edge,
    narrowed,
    stripe_height,
)
from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.wavefronts import common_suffix, slot, spread_waves, triangle_size
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf

_BLOCK_WORDS = 8
_BLOCK_ROWS = _BLOCK_WORDS * WORD_BITS


class Workspace(NamedTuple):
    """Scratch space for one alignment after another."""

    reach: Array  # The triangle of `spread_waves`.
    marks: Array


class _Stack(NamedTuple):
    """Saved rows of the table, each lower than the one before, and the block being traced."""

    edges: Array
    bands: Array  # The row of each edge, and its first and last column.
    choices: Array  # For the band of each stripe of the block, as `keep_choices` writes them.
    origins: Array  # Where each stripe's choices would start, if its band did in column 0.


@inline
def new_workspace(rows: int, columns: int) -> Workspace:
    """Room to align a first and a second string of up to these lengths."""
    return Workspace(np.empty(triangle_size(columns), np.int32), np.empty(rows + columns, np.uint8))


@kernel
def path_marks(first: Array, second: Array, swaps: bool) -> Array:
    """The marks of the steps from `first` to `second`."""
    reach, marks = new_workspace(len(first), len(second))
    return marks[trace(first, second, swaps, reach, marks) :]


@kernel
def trace_path(first: Array, second: Array, path: Array) -> int:
    """The distance. Symbol i of `second` aligns with ``first[path[i]:path[i + 1]]``.

    That is what is inserted before it, and then its partner. The end counts as a symbol, so `path`
    needs ``len(second) + 2`` places.
    """
    return trace_path_in(new_workspace(len(first), len(second)), first, second, path)


@inline
def trace_path_in(work: Workspace, first: Array, second: Array, path: Array) -> int:
    """`trace_path`, with no allocation if the strings are similar."""
    marks = work.marks[: len(first) + len(second)]
    start = trace(first, second, False, work.reach, marks)
    path[0] = i = j = edits = 0
    for mark in marks[start:]:
        i, edits = i + (mark != INSERT), edits + (mark != MATCH)
        if mark != DELETE:
            j += 1
            path[j] = i
    path[len(second) + 1] = len(first)
    return edits


@leaf
def trace(first: Array, second: Array, swaps: bool, reach: Array, marks: Array) -> int:
    """End `marks` with the steps from `first` to `second`, and say where those start."""
    for place in range(len(marks)):
        marks[place] = MATCH
    edits = max(len(first), len(second))
    is_found, guess = spread_waves(first, second, edits, swaps, reach)
    if is_found:
        i, j, place = _through_waves(first, second, guess, reach, marks)
    else:
        if len(first) > FEW_ROWS:
            edits = by_widening(first, second, edits, swaps, guess, reach)
        i, j, place = _through_blocks(first, second, edits, swaps, marks)
    return finish_path(i, j, marks[:place])


@leaf
def finish_path(i: int, j: int, marks: Array) -> int:
    """End `marks` with the steps along the table's side to cell (i, j); say where they start."""
    for place in range(len(marks) - i - j, len(marks)):
        marks[place] = DELETE if i else INSERT
    return len(marks) - i - j


@leaf
def _through_waves(
    first: Array, second: Array, edits: int, reach: Array, marks: Array
) -> tuple[int, int, int]:
    """Trace back until one string is used up: what is left of each, and where the marks start."""
    i, j, place = len(first), len(second), len(marks)
    while True:
        run = common_suffix(first, second, i, j, min(i, j))
        i, j, place = i - run, j - run, place - run
        if not i or not j:
            return i, j, place
        edits, place = edits - 1, place - 1
        if reach[slot(edits, i - j)] >= j - 1:
            marks[place], i, j = SUBSTITUTE, i - 1, j - 1
        elif reach[slot(edits, i - j - 1)] >= j:
            marks[place], i = DELETE, i - 1
        elif reach[slot(edits, i - j + 1)] >= j - 1:
            marks[place], j = INSERT, j - 1
        else:
            marks[place], i, j = TRANSPOSE, i - 2, j - 2


@kernel
def _through_blocks(
    first: Array, second: Array, edits: int, swaps: bool, marks: Array
) -> tuple[int, int, int]:
    """Like `_through_waves`, for a distance of at most `edits`."""
    i = len(first)
    j = len(second)
    place = len(marks)
    depth = 0
    stack = _new_stack(i, j, edits)
    _set_band(stack.bands[0], 0, 0, first_edge(stack.edges[0], j - i, edits))
    while i and j:
        top = stack.bands[depth, 0]
        if i <= top:
            depth -= 1
            continue
        blocks = (i - top - 1) // _BLOCK_ROWS + 1
        stop = top + blocks // 2 * _BLOCK_ROWS if blocks > 1 else i
        _fill(first[:i], second[:j], swaps, edits, stack, depth, stop)
        if stop < i:
            depth += 1
        else:
            choices = stack.choices, stack.origins
            i, j, place, made = walk_back(first[:i], second[:j], top, choices, 1, marks[:place])
            edits -= made
    return i, j, place


@inline
def _new_stack(rows: int, columns: int, edits: int) -> _Stack:
    depth = 2
    stripes = min(rows // WORD_BITS + 1, _BLOCK_WORDS)
    while _BLOCK_ROWS << depth - 2 < rows:
        depth += 1
    widest = min(columns, edits + WORD_BITS + 3)  # A stripe's band, with its spare columns.
    return _Stack(
        np.empty((depth, columns + 1), np.int32),
        np.empty((depth, 3), np.int64),
        np.empty(stripes * 2 * widest, np.uint64),
        np.empty(stripes, np.int64),
    )


@leaf
def _set_band(band: Array, row: int, low: int, high: int) -> None:
    band[0], band[1], band[2] = row, low, high


@leaf
def _fill(
    first: Array, second: Array, swaps: bool, edits: int, stack: _Stack, depth: int, stop: int
) -> None:
    """Take a copy of the edge at `depth` down to row `stop`. If that is the last, keep choices."""
    saved = stack.edges[depth]
    edge = stack.edges[depth + 1]
    row = stack.bands[depth, 0]
    kept = 0
    low = stack.bands[depth, 1]
    high = min(stack.bands[depth, 2], len(second))
    low, high = narrowed(saved, low, high, len(second) - (len(first) - row), edits)
    for j in range(np.uint64(low), np.uint64(high + 1)):
        edge[j] = saved[j]
    while row < stop:
        height = stripe_height(stop - row, high - low)
        choices = stack.choices[:0]
        if stop == len(first):
            height = min(height, WORD_BITS)
            choices = stack.choices[kept:]
            stack.origins[row % _BLOCK_ROWS // WORD_BITS] = kept - 2 * low
            kept += 2 * (min(high + height, len(second)) - low)
        low, high = descend(first[row:], second, height, (edge, low, high), edits, swaps, choices)
        row += height
    _set_band(stack.bands[depth + 1], stop, low, high)


@leaf
def walk_back(
    first: Array, second: Array, top: int, choices: tuple[Array, Array], stride: int, marks: Array
) -> tuple[int, int, int, int]:
    """Trace from the last cell up to row `top`: the cell reached, the marks' start, the edits.

    `choices` are the words that `keep_choices` wrote at this `stride`, and each stripe's origin.
    """
    words, origins = choices
    i = len(first)
    j = len(second)
    place = len(marks)
    edits = 0
    while True:
        run = common_suffix(first, second, i, j, min(i - top, j))
        i, j, place = i - run, j - run, place - run
        if i <= top or not j:
            return i, j, place, edits
        word = origins[np.uint64(i - 1 - top) // np.uint64(WORD_BITS)] + 2 * stride * (j - 1)
        up = int(np.int64(words[np.uint64(word)])) >> (i - 1) % WORD_BITS & 1
        left = int(np.int64(words[np.uint64(word + stride)])) >> (i - 1) % WORD_BITS & 1
        edits, place, both = edits + 1, place - 1, 2 * (up + left == 0)
        marks[np.uint64(place)] = (TRANSPOSE, DELETE, INSERT, SUBSTITUTE)[up + 2 * left]
        i, j = i - up - both, j - left - both
