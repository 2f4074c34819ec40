"""What swaps of neighbours add to the rows of `columns`, at unit costs."""

from stringsom.averages.scorers.columns import Observed
from stringsom.averages.scorers.members import lanes_at, set_lanes
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf
from stringsom.runtime.lanes import Lanes


@inline
def _has_swapped(observed: Observed, j: int, first: int, second: int) -> Lanes:
    """Where the strings go from cell j to j + 2 by two symbols in the other order."""
    codes = observed.codes
    return (lanes_at(codes, j + 1) == second) & (lanes_at(codes, j + 2) == first)


@inline_leaf
def swap_forward(observed: Observed, first: int, second: int, before: Array, after: Array) -> None:
    """Lower the costs `after` two symbols, given those just `before` them."""
    for j in range(observed.first, observed.last - 1):
        usual = lanes_at(after, j + 2)
        swapped = lanes.minimum(usual, lanes_at(before, j) + 1)
        set_lanes(
            after, j + 2, lanes.where(_has_swapped(observed, j, first, second), swapped, usual)
        )


@inline_leaf
def swap_backward(observed: Observed, first: int, second: int, after: Array, row: Array) -> None:
    """Lower the costs of all from two symbols on, given those of all `after` them."""
    right = lanes_at(row, max(observed.last - 1, 0))
    for j in range(observed.last - 2, observed.first - 1, -1):
        swapped = lanes.minimum(right, lanes_at(after, j + 2))
        right = lanes.where(_has_swapped(observed, j, first, second), swapped, right)
        right = lanes.minimum(right + 1, lanes_at(row, j))
        set_lanes(row, j, right)


@inline_leaf
def swap_new_symbol(
    observed: Observed, neighbour: int, is_next: bool, rows: tuple[Array, Array], matched: Array
) -> None:
    """Lower the costs with a new symbol `matched` at each cell, by its swap with a neighbour.

    `rows` have the costs of all before the two, and of all after them.
    """
    for j in range(observed.first, observed.last - 1):
        own, other = (j + 2, j + 1) if is_next else (j + 1, j + 2)
        usual = lanes_at(matched, own)
        swapped = lanes.minimum(usual, lanes_at(rows[0], j) + lanes_at(rows[1], j + 2) + 1)
        is_swap = lanes_at(observed.codes, other) == neighbour
        set_lanes(matched, own, lanes.where(is_swap, swapped, usual))
