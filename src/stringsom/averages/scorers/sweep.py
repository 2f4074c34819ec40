"""A forward and a backward edit table of one block, of which few rows are held at a time.

Row k of both is the cut before column k of the candidate. The forward rows are a ring. The backward
table keeps the first rows of each segment, and makes the others again when the sweep comes to them.
Only a band is filled, which gaps could not leave without costing more than any path that counts.
"""

from typing import NamedTuple

import numpy as np

from stringsom.averages.scorers.columns import (
    END,
    ONE,
    ZERO,
    Column,
    EditWeights,
    Observed,
    cheapest_gap,
    column_at,
    distances_of,
    is_within_slack,
    leeway,
    step_backward,
    step_forward,
    times,
)
from stringsom.averages.scorers.members import Block, lanes_at, set_lanes
from stringsom.averages.scorers.swaps import swap_backward, swap_forward
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.runtime.permutes import LANES

# An edit at i changes the contexts of columns up to i + 2, so it is scored at the cut after those.
LAG = 3

_RING = 8
_SEGMENT = 128
_SPARE_ROWS = 4
_BORDER = 8  # Cleared cells on each side of the band. An edit reads rows fewer cuts apart.
_FIRST_DETOUR, _LONGEST_WITHOUT_A_BAND = 64, 256


class Sweep(NamedTuple):
    """The candidate's columns, and the tables."""

    weights: EditWeights
    length: int
    symbols: Array  # The candidate, with LAG times END before it and more after it.
    contexts: Array  # (length + 1,)
    prefixes: Array  # (_RING, 2, cells, LANES): before a column's insertions, and after them
    suffixes: Array
    corridors: Array  # (_RING, 2): the first and last cell of a cut that an edit could use
    spare: Array  # Rows for whoever scores the edits.
    band: Array  # (2,): the lowest and highest diagonal, cell j less cut k


@kernel
def new_sweep(weights: EditWeights, candidate: Array, longest: int) -> Sweep:
    """Make room for strings of up to `longest` symbols."""
    length = len(candidate)
    dtype = weights.semiring.identities.dtype
    symbols = np.full(length + 3 * LAG, END, np.int32)
    contexts = np.empty(length + 1, np.int64)
    for k, symbol in enumerate(candidate):
        symbols[LAG + k] = symbol
    for k in range(length + 1):
        contexts[k] = column_at(weights, symbols, LAG + k).context
    kept = _kept_rows(length) + min(length + 2, _SEGMENT)
    return Sweep(
        weights,
        length,
        symbols,
        contexts,
        aligned_zeros((_RING, 2, longest + 1, LANES), dtype),
        aligned_zeros((kept, longest + 1, LANES), dtype),
        np.zeros((_RING, 2), np.int64),
        aligned_zeros((_SPARE_ROWS, longest + 1, LANES), dtype),
        np.zeros(2, np.int64),
    )


@inline
def _kept_rows(length: int) -> int:
    return LAG * ((length + 2) // _SEGMENT + 1)


@inline
def symbol_at(sweep: Sweep, k: int) -> int:
    """The candidate's symbol k, or END."""
    return int(sweep.symbols[np.uint64(LAG + k)])


@inline
def old_column(sweep: Sweep, k: int) -> Column:
    """Column k of the unedited candidate."""
    return Column(symbol_at(sweep, k), sweep.contexts[np.uint64(k)])


@inline
def reaching(sweep: Sweep, k: int) -> Array:
    """The weights of all that comes before column k."""
    row: Array = sweep.prefixes[np.uint64(k % _RING), 0]
    return row


@inline
def after_insertions(sweep: Sweep, k: int) -> Array:
    """The same with that column's insertions."""
    row: Array = sweep.prefixes[np.uint64(k % _RING), 1]
    return row


@inline
def following(sweep: Sweep, k: int) -> Array:
    """The weights of all from column k on."""
    segment, place = k // _SEGMENT, k % _SEGMENT
    kept = LAG * segment if place < LAG else _kept_rows(sweep.length) - LAG
    row: Array = sweep.suffixes[np.uint64(kept + place)]
    return row


@inline
def between(sweep: Sweep, whole: Observed, first: int, last: int) -> Observed:
    """The cells that an edit could use from one cut to another."""
    margin = 2 * sweep.weights.swaps
    low, high = sweep.corridors[first % _RING, 0], sweep.corridors[last % _RING, 1]
    return Observed(
        whole.codes, whole.classes, max(low - margin, 0), min(high + margin, whole.last)
    )


@leaf
def begin(sweep: Sweep, block: Block, whole: Observed) -> Lanes:
    """Fill the backward table, and return the weights of the whole alignments."""
    semiring, everywhere = sweep.weights.semiring, min(sweep.length, block.longest)
    detour = _FIRST_DETOUR if everywhere > _LONGEST_WITHOUT_A_BAND else everywhere
    while True:  # A band that was too narrow overstates the distances, so twice is enough.
        sweep.band[0] = min(lanes.smallest(block.lengths) - sweep.length, 0) - detour
        sweep.band[1] = max(block.longest - sweep.length, 0) + detour
        _fill_backward(sweep, block, whole, sweep.length + 1, 0)
        total = lanes_at(following(sweep, 0), 0)
        needed = min(_longest_detour(sweep, total), everywhere) if detour < everywhere else 0.0
        if needed <= detour:
            break
        detour = int(np.ceil(needed))
    for j in range(whole.last + 1):
        set_lanes(
            reaching(sweep, 0),
            j,
            lanes.splat(semiring.identities[ZERO] if j else semiring.identities[ONE], total),
        )
    sweep.corridors[0, 0] = sweep.corridors[0, 1] = 0
    return total


@inline
def _longest_detour(sweep: Sweep, total: Lanes) -> float:
    """How far a path that counts could stray, there and back, by the cheapest gaps."""
    weights, gap = sweep.weights, np.inf
    for k, context in enumerate(sweep.contexts):
        gap = min(gap, cheapest_gap(weights, context, k < sweep.length))
    furthest = lanes.largest(distances_of(weights.semiring, total)) + leeway(weights)
    return float(furthest / gap / 2 + LAG) if gap > 0 else np.inf


@inline
def _in_band(sweep: Sweep, whole: Observed, first: int, last: int) -> Observed:
    """The cells of the band from one cut to another."""
    low = min(max(first + sweep.band[0], 0), whole.last)
    return Observed(whole.codes, whole.classes, low, min(last + sweep.band[1], whole.last))


@inline
def _clear_around(sweep: Sweep, cells: Observed, whole: Observed, row: Array) -> None:
    zero = lanes.splat(sweep.weights.semiring.identities[ZERO], lanes_at(row, 0))
    for j in range(max(cells.first - _BORDER, 0), cells.first):
        set_lanes(row, j, zero)
    for j in range(cells.last + 1, min(cells.last + _BORDER, whole.last) + 1):
        set_lanes(row, j, zero)


@leaf
def advance(sweep: Sweep, block: Block, whole: Observed, k: int, total: Lanes) -> None:
    """Go on to cut k. The backward rows from k - LAG to k are then at hand."""
    if k > _SEGMENT and k % _SEGMENT == LAG:
        _fill_backward(sweep, block, whole, min(k - LAG + _SEGMENT - 1, sweep.length + 1), k)
    column = old_column(sweep, k - 1)
    prefixes = reaching(sweep, k)
    rows = reaching(sweep, k - 1), after_insertions(sweep, k - 1), prefixes
    cells = _in_band(sweep, whole, k - 1, k)
    step_forward(sweep.weights, column, cells, rows)
    _clear_around(sweep, cells, whole, rows[1])
    _clear_around(sweep, cells, whole, prefixes)
    if sweep.weights.swaps:
        before = after_insertions(sweep, k - 2)
        swap_forward(cells, symbol_at(sweep, k - 2), column.symbol, before, prefixes)
    low, high = max(sweep.corridors[(k - 1) % _RING, 0], cells.first), cells.last
    while low < high and not _may_be_used(sweep, k, low, total):
        low += 1
    while low < high and not _may_be_used(sweep, k, high, total):
        high -= 1
    sweep.corridors[k % _RING, 0], sweep.corridors[k % _RING, 1] = low, high


@inline
def _may_be_used(sweep: Sweep, k: int, j: int, total: Lanes) -> bool:
    before, after = lanes_at(reaching(sweep, k), j), lanes_at(following(sweep, k), j)
    return is_within_slack(sweep.weights, times(sweep.weights.semiring, before, after), total)


@leaf
def _fill_backward(sweep: Sweep, block: Block, whole: Observed, last: int, first: int) -> None:
    semiring = sweep.weights.semiring
    for k in range(last, first - 1, -1):
        row = following(sweep, k)
        if k > sweep.length:
            zero = lanes.splat(semiring.identities[ZERO], lanes_at(row, 0))
            for j in range(whole.last + 1):
                set_lanes(row, j, lanes.where(block.lengths == j, semiring.identities[ONE], zero))
            continue
        column = old_column(sweep, k)
        cells = _in_band(sweep, whole, k, k + 1)
        step_backward(sweep.weights, column, cells, following(sweep, k + 1), row)
        _clear_around(sweep, cells, whole, row)
        if sweep.weights.swaps:
            after = following(sweep, k + 2)
            swap_backward(cells, column.symbol, symbol_at(sweep, k + 1), after, row)
