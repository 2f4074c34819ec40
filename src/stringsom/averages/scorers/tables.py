"""The totals of all edits at any costs or probabilities, from forward and backward tables.

A *bridge* is one new column between a forward row and a backward row. At plain costs that is the
edited candidate's distance. Under an `EditModel` it is an estimate, as the edit also changes its
neighbours' contexts. There, and for swaps, a *window* of all the changed columns is exact.
"""

from typing import NamedTuple

import numpy as np

from stringsom.averages.scorers import sweep as rows
from stringsom.averages.scorers.columns import (
    ZERO,
    EditWeights,
    Observed,
    column_at,
    column_of,
    deleted,
    distances_of,
    extend,
    is_cheapest,
    join,
    kept,
    plus,
    replaced,
    rough_distances_of,
    step_forward,
    times,
)
from stringsom.averages.scorers.members import (
    Block,
    Blocks,
    Members,
    block_at,
    block_cost,
    in_blocks,
    lanes_at,
    set_lanes,
)
from stringsom.averages.scorers.mutations import DELETE, TRANSPOSE, apply_edits, blank_totals
from stringsom.averages.scorers.swaps import swap_forward, swap_new_symbol
from stringsom.averages.scorers.sweep import LAG, Sweep, symbol_at
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.runtime.lanes import Lanes

_FURTHEST_PROBABLE = 640.0  # Past this distance, the semiring of probabilities is near its zero.
_PIECE = 2 * LAG + 1


class TableProblem(NamedTuple):
    """The strings, and weights with the classes of their own symbols."""

    weights: EditWeights
    blocks: Blocks
    classes: Array  # Like `blocks.codes`.


class _Plan(NamedTuple):
    """How a pass over the strings scores the edits."""

    contexts: Array  # Of the bridges; empty for none.
    first_window: int  # The column of the totals from which they get windows.
    scratch: tuple[Array, Array]


class _Window(NamedTuple):
    """The old columns from `first` to before `resume` give way to `width` new ones."""

    first: int
    resume: int
    width: int
    piece: Array  # The edited candidate from two symbols before the new columns.


@kernel
def lay_out(weights: EditWeights, members: Members) -> TableProblem:
    """Prepare for `score`."""
    own = np.empty(len(members.symbols) + 1, np.int32)
    for place, symbol in enumerate(members.symbols):
        own[place] = weights.classes[symbol]
    own[-1], blocks = weights.classes[-1], in_blocks(members)
    classes = np.empty_like(blocks.codes)
    for row in range(len(classes)):
        for lane, code in enumerate(blocks.codes[row]):
            classes[row, lane] = own[code] if code >= 0 else 0
    semiring, table, _, count, children, depth, slack, swaps, is_rough = weights
    weights = EditWeights(semiring, table, own, count, children, depth, slack, swaps, is_rough)
    return TableProblem(weights, blocks, classes)


@kernel
def score(problem: TableProblem, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost and its edits' totals. The cost is NaN if probabilities underflow."""
    weights = problem.weights
    symbol_count = len(weights.classes) - 1
    sweep = rows.new_sweep(weights, candidate, problem.blocks.first_rows[1] - 1)
    totals = blank_totals(candidate, symbol_count)
    scratch = np.full(_PIECE + 1, -1), np.empty(_PIECE + 1, np.int32)
    every_column = totals.shape[1]
    if is_cheapest(weights.semiring):
        for i in range(len(candidate) - 1 if weights.swaps else 0):
            totals[i, TRANSPOSE] = 0.0 if candidate[i] != candidate[i + 1] else np.inf
        first_window = every_column + DELETE if weights.swaps else every_column
        plan = _Plan(_new_contexts(sweep, symbol_count), first_window, scratch)
        return _add_all(problem, sweep, plan, totals), totals
    if weights.is_rough:
        plan = _Plan(_new_contexts(sweep, symbol_count), every_column, scratch)
        _add_all(problem, sweep, plan, totals)
        _keep_the_best(totals)
    return _add_all(problem, sweep, _Plan(_new_contexts(sweep, 0), 0, scratch), totals), totals


@leaf
def _keep_the_best(totals: Array) -> None:
    """Leave open only the deletion, the best substitution and the best insertion of each row."""
    symbol_count = totals.shape[1] // 2 - 1
    for row in totals:
        for first, stop in ((0, symbol_count), (symbol_count, 2 * symbol_count)):
            best, least = first, np.inf
            for column in range(first, stop):
                if row[column] < least:
                    best, least = column, row[column]
                row[column] = np.inf
            row[best] = 0.0 if least < np.inf else np.inf
        row[DELETE] = 0.0 if row[DELETE] < np.inf else np.inf


@leaf
def _add_all(problem: TableProblem, sweep: Sweep, plan: _Plan, totals: Array) -> float:
    """Add to the finite totals, and return the cost."""
    cost, blocks, semiring = 0.0, problem.blocks, sweep.weights.semiring
    for index in range(len(blocks.lengths)):
        block = block_at(blocks, index, sweep.length)
        whole = Observed(block.codes, problem.classes[blocks.first_rows[index] :], 0, block.longest)
        total = rows.begin(sweep, block, whole)
        distances = distances_of(semiring, total)
        if semiring.multiplies and lanes.largest(distances) > _FURTHEST_PROBABLE:
            return np.nan
        cost += block_cost(block, distances, 0)
        for i in range(1 - LAG, sweep.length + 1):
            if i + LAG <= sweep.length + 1:
                rows.advance(sweep, block, whole, i + LAG, total)
            if i >= 0 and plan.contexts.size:
                _add_bridges(sweep, block, whole, i, plan.contexts[i], totals[i])
            if i >= 0 and plan.first_window < totals.shape[1]:
                _add_windows(sweep, block, whole, i, plan, totals[i])
    return cost


@kernel
def _new_contexts(sweep: Sweep, symbol_count: int) -> Array:
    """The context of the new symbol of each substitution and insertion."""
    contexts = np.empty((sweep.length + 1, 2 * symbol_count), np.int32)
    for i in range(sweep.length + 1):
        for inserts in range(2):
            after = symbol_at(sweep, i + 1 - inserts)
            neighbours = symbol_at(sweep, i - 1), after, symbol_at(sweep, i - 2)
            for symbol in range(symbol_count):
                column = column_of(sweep.weights, symbol, neighbours)
                contexts[i, inserts * symbol_count + symbol] = column.context
    return contexts


@leaf
def _add_bridges(
    sweep: Sweep, block: Block, whole: Observed, i: int, contexts: Array, totals: Array
) -> None:
    """Add a block's share to the totals of the substitutions, insertions and deletion at i."""
    weights = sweep.weights
    semiring = sweep.weights.semiring
    symbol_count = len(totals) // 2 - 1
    observed = rows.between(sweep, whole, i, i + 1)
    if i < sweep.length and not weights.swaps:
        total = join(semiring, observed, rows.reaching(sweep, i), rows.following(sweep, i + 1))
        totals[DELETE] += block_cost(block, rough_distances_of(semiring, total), -1)
    for inserts in range(i == sweep.length, 2):
        unmatched = unpaired = _around(sweep, observed, i, i + 1 - inserts)
        context = -1
        for symbol in range(symbol_count):
            column = np.uint64(inserts * symbol_count + symbol)
            if contexts[column] != context:
                context = contexts[column]
                unmatched = _unmatched(sweep, observed, context, unpaired)
            own = kept(weights, context, unmatched)
            total = extend(semiring, _matched(sweep, observed, symbol), own, unmatched)
            distances = rough_distances_of(semiring, total)
            totals[column] += block_cost(block, distances, inserts)


@inline_leaf
def _around(sweep: Sweep, observed: Observed, i: int, resume: int) -> Lanes:
    """The weight of all but a new column that is deleted. `spare` gets those for its pairings."""
    semiring = sweep.weights.semiring
    around = sweep.spare[0]
    matched = sweep.spare[1]
    before = rows.after_insertions(sweep, i)
    after = rows.following(sweep, resume)
    for j in range(observed.first + 1, observed.last + 1):
        set_lanes(around, j, times(semiring, lanes_at(before, j - 1), lanes_at(after, j)))
        set_lanes(matched, j, lanes_at(around, j))
    if sweep.weights.swaps:
        outer = rows.after_insertions(sweep, i - 1), after
        swap_new_symbol(observed, symbol_at(sweep, i - 1), False, outer, matched)
        outer = before, rows.following(sweep, resume + 1)
        swap_new_symbol(observed, symbol_at(sweep, resume), True, outer, matched)
    return join(semiring, observed, before, after)


@inline
def _unmatched(sweep: Sweep, observed: Observed, context: int, unpaired: Lanes) -> Lanes:
    """The weight of the alignments in which a new column is deleted or replaced."""
    weights, around = sweep.weights, sweep.spare[0]
    total = times(weights.semiring, unpaired, deleted(weights, context, unpaired))
    for j in range(observed.first + 1, observed.last + 1):
        weight = replaced(weights, context, observed, j)
        total = extend(weights.semiring, lanes_at(around, j), weight, total)
    return total


@inline
def _matched(sweep: Sweep, observed: Observed, symbol: int) -> Lanes:
    """The weight of all around the places where the strings have `symbol`."""
    semiring, matched = sweep.weights.semiring, sweep.spare[1]
    total = lanes.splat(semiring.identities[ZERO], lanes_at(matched, 0))
    for j in range(observed.first + 1, observed.last + 1):
        is_own = lanes_at(observed.codes, j) == symbol
        total = lanes.where(is_own, plus(semiring, lanes_at(matched, j), total), total)
    return total


@leaf
def _add_windows(
    sweep: Sweep, block: Block, whole: Observed, i: int, plan: _Plan, totals: Array
) -> None:
    """Add a block's share to the finite totals of the edits at i."""
    chosen, piece = plan.scratch
    for column in range(plan.first_window, len(totals)):
        if totals[column] < np.inf:
            chosen[LAG] = column
            size = apply_edits(sweep.symbols[i : i + _PIECE], chosen, len(totals) // 2 - 1, piece)
            total = _through(sweep, whole, _window(sweep, i, piece[:size]))
            distances = distances_of(sweep.weights.semiring, total)
            totals[column] += block_cost(block, distances, size - _PIECE)


@inline_leaf
def _window(sweep: Sweep, i: int, piece: Array) -> _Window:
    """The columns that change when the symbols from i - LAG to i + LAG become `piece`."""
    weights = sweep.weights
    growth = len(piece) - _PIECE
    shift = LAG - i
    first, resume = i, min(i + LAG, sweep.length + 1)
    if i and column_at(weights, piece, i - 1 + shift) != rows.old_column(sweep, i - 1):
        first -= 1
    while resume > i + max(-growth, 0) and (
        column_at(weights, piece, resume - 1 + growth + shift) == rows.old_column(sweep, resume - 1)
    ):
        resume -= 1
    resume += weights.swaps  # The next symbol may swap with the last of them.
    return _Window(first, resume, resume + growth - first, piece[first + shift - 2 :])


@inline_leaf
def _through(sweep: Sweep, whole: Observed, window: _Window) -> Lanes:
    """The weight of all alignments with the edited candidate."""
    weights, (first, resume, width, piece) = sweep.weights, window
    observed = rows.between(sweep, whole, first, max(resume, first + 1))
    reached = rows.reaching(sweep, first)
    inserted = rows.after_insertions(sweep, first - 1)
    earlier = reached
    for step in range(width):
        new_inserted, left = sweep.spare[step % 2], sweep.spare[2 + step % 2]
        column = column_at(weights, piece, step + 2)
        step_forward(weights, column, observed, (reached, new_inserted, left))
        if weights.swaps:
            swap_forward(observed, piece[step + 1], column.symbol, inserted, left)
        earlier, reached, inserted = reached, left, new_inserted
    total = join(weights.semiring, observed, reached, rows.following(sweep, resume))
    if weights.swaps:  # A swap may leap over either cut, but not over both.
        other = join(weights.semiring, observed, earlier, rows.following(sweep, resume - 1))
        total = lanes.minimum(total, other)
    return total
