"""Improve a candidate average by single edits until none helps.

All of this runs compiled for scorers that are kernels, and as Python for the others.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.scorers.generic import score
from stringsom.averages.scorers.mutations import growth, mutated
from stringsom.runtime.arrays import Array
from stringsom.runtime.generics import jitable
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.distinct import mix

TOLERANCE = 1e-10  # Relative. Smaller gains are rounding errors.

_FIRST_SPACING = 2
_SIDEWAYS_SPACING = 6
_STUCK = -1  # A spacing: no edit is left to try.
_ANY = 2**30


class Effort(NamedTuple):
    """How far a descent goes."""

    max_sweeps: int
    sideways_moves: int  # Edits that change nothing in the cost, to get off a plateau.


class Bounds(NamedTuple):
    """The lengths that a candidate may have."""

    shortest: int
    longest: int


class Scored(NamedTuple):
    """A candidate, with the table of totals of its edits."""

    codes: Array
    cost: float
    totals: Array


class _Wanted(NamedTuple):
    """Edits with totals under `ceiling`, so many at most of each kind, and so far apart."""

    quotas: tuple[int, int, int]  # Of those that shorten, keep the length, and lengthen.
    ceiling: float
    spacing: int
    salt: int  # If not 0, the edits are drawn at random and not by their totals.


@jitable
def descend(problem: Any, start: Array, bounds: Bounds, effort: Effort) -> Scored:
    """The local optimum that is reached from `start`, or NaN for a cost if the scorer gave that.

    Each sweep makes all the best edits that lie far enough apart. If they spoil one another, it
    tries again with fewer, down to the single best, whose total is exact.
    """
    best = now = _brought_within(problem, _scored(problem, start), bounds)
    spacing, sideways_left, sweeps = _FIRST_SPACING, effort.sideways_moves, 0
    may_exchange = has_one_length = bounds.shortest == bounds.longest
    while sweeps < effort.max_sweeps:
        margin = TOLERANCE * abs(now.cost)
        quotas = (len(now.codes) - bounds.shortest, _ANY, bounds.longest - len(now.codes))
        wanted = _Wanted(quotas, now.cost - margin, spacing, 0)
        edited, edit_count = _edit(now, wanted)
        if not edit_count and may_exchange:
            edited, edit_count = _exchange(problem, now, wanted.ceiling)
            may_exchange = False
        if not edit_count:
            if now.cost < best.cost - margin:
                best, sideways_left = now, effort.sideways_moves
            salt = (sweeps << 8) + sideways_left
            spacing = _SIDEWAYS_SPACING if sideways_left else _STUCK
            wanted = _Wanted(quotas, now.cost + margin, spacing, salt)
            edited, edit_count = _edit(now, wanted)
            if not edit_count:
                return best
            spacing, sideways_left = _STUCK, sideways_left - 1
        trial = _scored(problem, edited)
        if trial.cost < wanted.ceiling:
            now = trial
            spacing = max(spacing // 2, _FIRST_SPACING)
            sweeps += 1
            may_exchange = has_one_length
        else:
            spacing = 4 * spacing if edit_count > 1 and spacing > 0 else _STUCK
    return now


@jitable
def _scored(problem: Any, codes: Array) -> Scored:
    cost, totals = score(problem, codes)
    return Scored(codes, cost, totals)


@jitable
def _brought_within(problem: Any, now: Scored, bounds: Bounds) -> Scored:
    """Make the cheapest deletions or insertions until the candidate has an allowed length."""
    while np.isfinite(now.cost) and not bounds.shortest <= len(now.codes) <= bounds.longest:
        # Half of the way at a time, since each total holds only while the others are not made.
        surplus, lack = len(now.codes) - bounds.longest, bounds.shortest - len(now.codes)
        quotas = (max((surplus + 1) // 2, 0), 0, max((lack + 1) // 2, 0))
        edited, edit_count = _edit(now, _Wanted(quotas, np.inf, _FIRST_SPACING, 0))
        if not edit_count:
            break
        now = _scored(problem, edited)
    return now


@jitable
def _exchange(problem: Any, now: Scored, ceiling: float) -> tuple[Array, int]:
    """The best deletion and then the best insertion, or the reverse, if the two together help."""
    for deletes in range(2):
        there, back = (deletes, 0, 1 - deletes), (1 - deletes, 0, deletes)
        edited, edit_count = _edit(now, _Wanted(there, np.inf, 0, 0))
        if edit_count:
            edited, edit_count = _edit(_scored(problem, edited), _Wanted(back, ceiling, 0, 0))
        if edit_count:
            return edited, edit_count
    return now.codes, 0


@kernel
def sharpness(optimum: Scored) -> float:
    """What the mildest edit would add to the cost, as a share of what the worst would."""
    least, most = np.inf, 0.0
    for row in optimum.totals:
        for total in row:
            if total < np.inf:
                least = min(least, total - optimum.cost)
                most = max(most, total - optimum.cost)
    return least / most if most else 1.0


@kernel
def _edit(now: Scored, wanted: _Wanted) -> tuple[Array, int]:
    """Make each wanted edit that is the best within the spacing, and count them."""
    symbol_count = now.totals.shape[1] // 2 - 1
    spacing = wanted.spacing
    if spacing == _STUCK:
        return now.codes, 0
    ranks, columns = _best_at_each_position(now.totals, wanted)
    counts = np.zeros(3, np.int64)
    for position in range(len(ranks)):
        for other in range(max(0, position - spacing), min(len(ranks), position + spacing + 1)):
            if columns[position] < 0:
                break
            if (ranks[other], other) < (ranks[position], position):
                columns[position] = -1
        if columns[position] >= 0:
            counts[1 + growth(columns[position], symbol_count)] += 1
    for kind in range(3):
        if counts[kind] > wanted.quotas[kind]:
            _keep_best(ranks, columns, symbol_count, kind - 1, wanted.quotas[kind])
            counts[kind] = wanted.quotas[kind]
    return mutated(now.codes, columns, symbol_count), counts[0] + counts[1] + counts[2]


@inline
def _best_at_each_position(totals: Array, wanted: _Wanted) -> tuple[Array, Array]:
    symbol_count = totals.shape[1] // 2 - 1
    ranks, columns = np.empty(len(totals)), np.empty(len(totals), np.int64)
    for position in range(len(totals)):
        ranks[position], columns[position] = np.inf, -1
        for column, rank in enumerate(totals[position]):
            if rank < wanted.ceiling and wanted.quotas[1 + growth(column, symbol_count)]:
                if wanted.salt:
                    place = position * totals.shape[1] + column
                    rank = float(mix(np.uint64((wanted.salt << 40) + place)))
                if rank < ranks[position]:
                    ranks[position], columns[position] = rank, column
    return ranks, columns


@inline
def _keep_best(ranks: Array, columns: Array, symbol_count: int, change: int, quota: int) -> None:
    """Of the edits that make this change in the length, leave only so many."""
    is_kept = np.zeros(len(ranks), np.bool_)
    for _ in range(quota):
        best = -1
        for position, column in enumerate(columns):
            is_rival = column >= 0 and growth(column, symbol_count) == change
            if is_rival and not is_kept[position] and (best < 0 or ranks[position] < ranks[best]):
                best = position
        is_kept[best] = True
    for position, column in enumerate(columns):
        if growth(column, symbol_count) == change and not is_kept[position]:
            columns[position] = -1
