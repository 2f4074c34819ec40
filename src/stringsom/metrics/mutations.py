"""The mutations of a candidate average, that is its single edits, and a table of their totals.

For a candidate of m symbols and an alphabet of A, the table has m + 1 rows, one for each position:

====================  ==========================================
columns 0 to A - 1    put that symbol in place of this one
columns A to 2A - 1   insert that symbol before this one
column `DELETE`       delete this symbol
column `TRANSPOSE`    swap this symbol and the next
====================  ==========================================

A total is the cost that the edited candidate would have: the weighted sum of the strings' distances
to it, each raised to the power. An edit that does not exist, or changes nothing, has the total inf.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed

# From a candidate's codes to its own cost and its table of totals.
MutationScorer: TypeAlias = Callable[[Array], tuple[float, Array]]
# `Metric.table`: all distances from some strings to some others.
Table: TypeAlias = Callable[[Packed, Packed], Array]

DELETE = -2
TRANSPOSE = -1

_CELLS_A_TRIAL = 2**20


@kernel
def blank_totals(candidate: Array, symbol_count: int) -> Array:
    """A table with 0 for each substitution, insertion and deletion, and inf elsewhere."""
    totals = np.zeros((len(candidate) + 1, 2 * symbol_count + 2))
    for position in range(len(candidate)):
        totals[position, candidate[position]] = totals[position, TRANSPOSE] = np.inf
    for symbol in range(symbol_count):
        totals[-1, symbol] = np.inf
    totals[-1, DELETE] = totals[-1, TRANSPOSE] = np.inf
    return totals


@kernel
def mutated(candidate: Array, columns: Array, symbol_count: int) -> Array:
    """The candidate with the edit `columns[i]` (-1: none) at each position."""
    codes = np.empty(2 * len(candidate) + 1, np.int32)
    return codes[: _apply(candidate, columns, symbol_count, codes)]


@inline
def _apply(candidate: Array, columns: Array, symbol_count: int, out: Array) -> int:
    length = position = 0
    while position <= len(candidate):
        column = columns[position]
        if column == 2 * symbol_count + 1:
            out[length], out[length + 1] = candidate[position + 1], candidate[position]
            length += 2
            position += 1
        elif column != 2 * symbol_count:
            if column >= 0:
                out[length] = column % symbol_count
                length += 1
            if position < len(candidate) and not 0 <= column < symbol_count:
                out[length] = candidate[position]
                length += 1
        position += 1
    return length


def scorer_by_trial(table: Table, strings: Packed, weights: Array, power: int) -> MutationScorer:
    """Score mutations by making each one and measuring the result."""

    def score(candidate: Array) -> tuple[float, Array]:
        totals = blank_totals(candidate, len(strings.alphabet))
        totals[totals == 0] = try_edits(table, strings, weights, power, candidate, totals == 0)
        unchanged = Packed.from_rows([candidate], strings.alphabet)
        return float(_summed(table(strings, unchanged), weights, power)[0]), totals

    return score


def try_edits(
    table: Table, strings: Packed, weights: Array, power: int, candidate: Array, wanted: Array
) -> Array:
    """The totals of the edits that the boolean array `wanted` marks."""
    positions, columns = map(np.ascontiguousarray, wanted.nonzero())
    totals = np.empty(len(positions))
    for part in slices(len(totals), 1 + _CELLS_A_TRIAL // (len(strings) + len(candidate))):
        edited = _edited(candidate, positions[part], columns[part], len(strings.alphabet))
        totals[part] = _summed(table(strings, Packed(*edited, strings.alphabet)), weights, power)
    return totals


def _summed(distances: Array, weights: Array, power: int) -> Array:
    # Not a matrix product, whose rounding could depend on BLAS's threads.
    totals: Array = np.einsum("s,sc->c", weights, distances.astype(np.float64) ** power)
    return totals


@kernel
def _edited(
    candidate: Array, positions: Array, columns: Array, symbol_count: int
) -> tuple[Array, Array]:
    codes = np.empty(len(positions) * (len(candidate) + 1), np.int32)
    offsets = np.zeros(len(positions) + 1, np.int64)
    chosen = np.full(len(candidate) + 1, -1)
    for edit in range(len(positions)):
        chosen[positions[edit]] = columns[edit]
        length = _apply(candidate, chosen, symbol_count, codes[offsets[edit] :])
        offsets[edit + 1] = offsets[edit] + length
        chosen[positions[edit]] = -1
    return codes[: offsets[-1]], offsets
