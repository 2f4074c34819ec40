"""The totals of all edits under any metric, by making each edit and measuring the result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stringsom.averages.scorers.members import Members
from stringsom.averages.scorers.mutations import apply_edits, blank_totals
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed

_CELLS_A_TRIAL = 2**20


class TrialCosts(NamedTuple):
    """A metric's `table`, for strings over `alphabet`. This scorer is for Python only."""

    table: Callable[[Packed, Packed], Array]
    alphabet: Alphabet


class TrialProblem(NamedTuple):
    """The strings, over the alphabet of the candidate."""

    costs: TrialCosts
    members: Members
    strings: Packed


def lay_out(costs: TrialCosts, members: Members) -> TrialProblem:
    """Prepare for `score`."""
    codes = members.symbols[members.codes]
    return TrialProblem(costs, members, Packed(codes, members.offsets, costs.alphabet))


def score(problem: TrialProblem, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost, and the totals of its edits."""
    symbol_count = len(problem.members.symbols)
    totals = blank_totals(candidate, symbol_count)
    positions, columns = map(np.ascontiguousarray, np.isfinite(totals).nonzero())
    for part in slices(len(columns), 1 + _CELLS_A_TRIAL // (len(problem.strings) + len(candidate))):
        edited = _edited(candidate, positions[part], columns[part], symbol_count)
        totals[positions[part], columns[part]] = _costs(problem, *edited)
    return float(_costs(problem, candidate, np.array([0, len(candidate)]))[0]), totals


def _costs(problem: TrialProblem, codes: Array, offsets: Array) -> Array:
    (table, alphabet), members, strings = problem
    distances = table(strings, Packed(members.symbols[codes], offsets, alphabet))
    losses = distances.astype(np.float64) ** members.loss.power
    # Not a matrix product, whose rounding could depend on BLAS's threads.
    costs: Array = np.einsum("s,sc->c", members.weights, losses)
    return costs


@kernel
def _edited(
    candidate: Array, positions: Array, columns: Array, symbol_count: int
) -> tuple[Array, Array]:
    codes = np.empty(len(positions) * (len(candidate) + 1), np.int32)
    offsets = np.zeros(len(positions) + 1, np.int64)
    chosen = np.full(len(candidate) + 1, -1)
    for edit in range(len(positions)):
        chosen[positions[edit]] = columns[edit]
        length = apply_edits(candidate, chosen, symbol_count, codes[offsets[edit] :])
        offsets[edit + 1] = offsets[edit] + length
        chosen[positions[edit]] = -1
    return codes[: offsets[-1]], offsets
