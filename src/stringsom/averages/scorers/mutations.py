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

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel

DELETE = -2
TRANSPOSE = -1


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
    return codes[: apply_edits(candidate, columns, symbol_count, codes)]


@inline
def apply_edits(candidate: Array, columns: Array, symbol_count: int, out: Array) -> int:
    """Write `mutated` to `out`, and return its length."""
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


@inline
def growth(column: int, symbol_count: int) -> int:
    """What the edit in a column adds to the length."""
    return int(symbol_count <= column < 2 * symbol_count) - int(column == 2 * symbol_count)


@kernel
def add_to_all_symbols(totals: Array, shared: Array) -> None:
    """Add ``shared[i, 0]`` to each substitution at i, and ``shared[i, 1]`` to each insertion."""
    symbol_count = totals.shape[1] // 2 - 1
    for position in range(len(totals)):
        for symbol in range(symbol_count):
            totals[position, symbol] += shared[position, 0]
            totals[position, symbol_count + symbol] += shared[position, 1]
