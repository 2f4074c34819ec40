"""Improve a candidate average by single edits until none helps."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stringsom.metrics.mutations import mutated
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.distinct import mix

TOLERANCE = 1e-10  # Relative. Smaller gains are rounding errors.

_FIRST_SPACING = 2
_SIDEWAYS_SPACING = 6


class Effort(NamedTuple):
    """How far a descent goes."""

    max_sweeps: int
    sideways_moves: int  # Edits that change nothing in the cost, to get off a plateau.


class Optimum(NamedTuple):
    """A local optimum, with the table of totals of its edits."""

    codes: Array
    cost: float
    totals: Array


@inline
def descend(
    score: Callable[[Any, Array], tuple[float, Array]],
    problem: Any,
    start: Array,
    longest: int,
    effort: Effort,
) -> Optimum:
    """The local optimum that is reached from `start`.

    Each sweep makes all the best edits that lie far enough apart. If they spoil one another, it
    tries again with fewer, down to the single best, whose total is exact. This runs compiled for
    scorers that are kernels, and as Python for the others.
    """
    candidate, (cost, totals) = start, score(problem, start)
    best = Optimum(candidate, np.inf, totals)
    spacing, sideways_left, sweeps = _FIRST_SPACING, effort.sideways_moves, 0
    while True:
        margin = TOLERANCE * abs(cost)
        ceiling, salt = cost - margin, 0
        trial, edit_count = _edit(candidate, totals, ceiling, spacing, longest, salt)
        if not edit_count or not spacing or sweeps >= effort.max_sweeps:
            if cost < best.cost - margin:
                best, sideways_left = Optimum(candidate, cost, totals), effort.sideways_moves
            if not sideways_left:
                return best
            ceiling, spacing, salt = cost + margin, _SIDEWAYS_SPACING, (sweeps << 8) + sideways_left
            trial, edit_count = _edit(candidate, totals, ceiling, spacing, longest, salt)
            if not edit_count:
                return best
            spacing, sideways_left = 0, sideways_left - 1
        trial_cost, trial_totals = score(problem, trial)
        if trial_cost < ceiling:
            candidate, cost, totals = trial, trial_cost, trial_totals
            spacing, sweeps = max(spacing // 2, _FIRST_SPACING), sweeps + 1
        else:
            spacing = 4 * spacing if edit_count > 1 else 0  # 0: no edit is left to try.


@kernel
def sharpness(optimum: Optimum) -> float:
    """What the mildest edit would add to the cost, as a share of what the worst would."""
    least, most = np.inf, 0.0
    for row in optimum.totals:
        for total in row:
            if total < np.inf:
                least, most = min(least, total - optimum.cost), max(most, total - optimum.cost)
    return least / most if most else 1.0


@inline
def _inserts(column: int, symbol_count: int) -> bool:
    return symbol_count <= column < 2 * symbol_count


@kernel
def _edit(
    candidate: Array, totals: Array, ceiling: float, spacing: int, longest: int, salt: int
) -> tuple[Array, int]:
    """Make each edit under `ceiling` that is the best within `spacing`; count them.

    With a `salt`, the best is one drawn at random. Nothing is inserted past the length `longest`.
    """
    symbol_count = totals.shape[1] // 2 - 1
    ranks, columns = np.empty(len(totals)), np.empty(len(totals), np.int64)
    for position in range(len(totals)):
        ranks[position], columns[position] = np.inf, -1
        for column, rank in enumerate(totals[position]):
            if rank < ceiling and (len(candidate) < longest or not _inserts(column, symbol_count)):
                if salt:
                    rank = float(mix(np.uint64((salt << 40) + position * totals.shape[1] + column)))
                if rank < ranks[position]:
                    ranks[position], columns[position] = rank, column
    count, room = 0, longest - len(candidate)
    for position in range(len(totals)):
        for other in range(max(0, position - spacing), min(len(totals), position + spacing + 1)):
            if columns[position] < 0:
                break
            if (ranks[other], other) < (ranks[position], position):
                columns[position] = -1
        if _inserts(columns[position], symbol_count):
            room -= 1
            if room < 0:
                columns[position] = -1
        count += columns[position] >= 0
    return mutated(candidate, columns, symbol_count), count
