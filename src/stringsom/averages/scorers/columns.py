"""The rows of edit tables at any weights, with a string in each SIMD lane.

The candidate is a profile, as in `hmm.forward`: it has a column for each symbol and one for its
end. The same recurrences give the cheapest alignment's cost and the probability of all alignments,
in the *semiring* that says how weights combine along a path and between paths.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from stringsom.averages.scorers.members import lanes_at, set_lanes
from stringsom.hmm.contexts import context_of
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.exponentials import log, log_sum
from stringsom.runtime.jit import inline, inline_leaf, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.runtime.permutes import look_up

END = -1  # The symbol of the end column, and of those outside the candidate.
ZERO, ONE = 0, 1  # Places in `Semiring.identities`.
IMPOSSIBLE = 1e30  # A cost, of which thousands can still be added.

_ROUNDING = 1e-4
_NEGLIGIBLE = 100.0  # A path so many nats less likely than the total stays so after an edit.


class Semiring(NamedTuple):
    """None stands for False in the flags: Numba then compiles each semiring on its own."""

    identities: Array  # In the dtype of the tables: the weight of no path, and of an empty one.
    multiplies: Literal[True] | None
    softens: Literal[True] | None


CHEAPEST = Semiring(np.array([IMPOSSIBLE, 0], np.float32), None, None)
# Its zero keeps subnormal numbers out of the tables.
PROBABILITIES = Semiring(np.array([1e-298, 1]), True, None)
NEGATIVE_LOGS = CHEAPEST._replace(softens=True)


class EditWeights(NamedTuple):
    """The weight of each event in each context, both numbered as in `hmm`."""

    semiring: Semiring
    table: Array  # Flat float32, with spare values for `look_up`.
    classes: Array  # Of each code and, last, of END.
    class_count: int  # Without that of END.
    children: Array  # `Contexts.children`
    depth: int  # The most neighbours in a context.
    slack: float  # A path that is worse than the total by this weight counts after no edit.
    swaps: bool = False  # At unit costs only.
    is_rough: bool = False  # Whether only the likely best edits of each position get totals.


class Column(NamedTuple):
    """A symbol of a candidate, and its context."""

    symbol: Any
    context: Any


class Observed(NamedTuple):
    """A block's codes and their classes, and the cells j of a row that are to be computed."""

    codes: Array
    classes: Array
    first: int
    last: int


@inline
def column_of(weights: EditWeights, symbol: int, neighbours: tuple[int, int, int]) -> Column:
    """The column of a symbol with these `hmm.contexts.NEIGHBOURS`."""
    classes, kinds = weights.classes, weights.class_count + 1
    around = classes[neighbours[0]], classes[neighbours[1]], classes[neighbours[2]]
    context = context_of(classes[symbol], around, weights.children, kinds, weights.depth)
    return Column(np.int64(symbol), context)


@inline_leaf
def column_at(weights: EditWeights, symbols: Array, place: int) -> Column:
    """The column of ``symbols[place]``, which must have two symbols before it and one after."""
    neighbours = symbols[place - 1], symbols[place + 1], symbols[place - 2]
    return column_of(weights, symbols[place], neighbours)


@leaf
def _times(left: Lanes, right: Lanes, multiplies: Literal[True] | None) -> Lanes:
    if multiplies is not None:
        return left * right
    return left + right


@leaf
def _plus(
    left: Lanes, right: Lanes, multiplies: Literal[True] | None, softens: Literal[True] | None
) -> Lanes:
    if multiplies is not None:
        return left + right
    if softens is not None:
        return 0.0 - log_sum(0.0 - left, 0.0 - right)
    return lanes.minimum(left, right)


@leaf
def _distances(total: Lanes, multiplies: Literal[True] | None) -> Lanes:
    if multiplies is not None:  # Too small for a float32, so the exponent is taken apart.
        bits = lanes.reinterpret(total, np.int64)
        mantissa = lanes.reinterpret((bits & (2**52 - 1)) | (1023 << 52), np.float64)
        twos = lanes.convert(lanes.convert(1023 - (bits >> 52), np.int32), np.float64)
        return twos * np.log(2) - lanes.convert(
            log(lanes.convert(mantissa, np.float32)), np.float64
        )
    return lanes.convert(total, np.float64)


@leaf
def _rough_distances(total: Lanes, multiplies: Literal[True] | None) -> Lanes:
    if multiplies is not None:  # A float's bits are its logarithm, give or take 0.03.
        high_bits = lanes.convert(lanes.reinterpret(total, np.int64) >> 32, np.int32)
        return lanes.convert((1023 << 20) - high_bits, np.float64) * (np.log(2) / 2**20)
    return lanes.convert(total, np.float64)


@leaf
def _is_within(weight: Lanes, best: Lanes, slack: float, multiplies: Literal[True] | None) -> Lanes:
    if multiplies is not None:
        return weight >= best * slack
    return weight <= best * (1 + _ROUNDING) + slack


@inline
def is_cheapest(semiring: Semiring) -> bool:
    """Whether only the cheapest alignment counts, rather than the probability of all."""
    return semiring.multiplies is None and semiring.softens is None


@inline
def times(semiring: Semiring, left: Lanes, right: Lanes) -> Lanes:
    """The weight of one path followed by another."""
    return _times(left, right, semiring.multiplies)


@inline
def plus(semiring: Semiring, left: Lanes, right: Lanes) -> Lanes:
    """The weight of one path or another."""
    return _plus(left, right, semiring.multiplies, semiring.softens)


@inline_leaf
def extend(semiring: Semiring, path: Lanes, weight: Lanes, others: Lanes) -> Lanes:
    """``path * weight + others``."""
    return plus(semiring, times(semiring, path, weight), others)


@inline
def distances_of(semiring: Semiring, total: Lanes) -> Lanes:
    """The distances that the weights of whole alignments stand for."""
    return _distances(total, semiring.multiplies)


@inline
def rough_distances_of(semiring: Semiring, total: Lanes) -> Lanes:
    """The same, with a quick logarithm where one is needed."""
    return _rough_distances(total, semiring.multiplies)


@inline
def is_within_slack(weights: EditWeights, path: Lanes, total: Lanes) -> bool:
    """Whether, in any lane, an edit could make this path count."""
    return bool(lanes.bits(_is_within(path, total, weights.slack, weights.semiring.multiplies)))


@inline
def leeway(weights: EditWeights) -> float:
    """By how much a path may exceed the distance, and yet count after an edit."""
    return weights.slack if is_cheapest(weights.semiring) else _NEGLIGIBLE


@inline
def cheapest_gap(weights: EditWeights, context: int, may_be_deleted: bool) -> float:
    """The least that an insertion before a column, or its deletion, adds to a distance."""
    first, least = _row_start(weights, context) + weights.class_count, np.inf
    for weight in weights.table[first : first + weights.class_count + may_be_deleted]:
        least = min(least, weight if weights.semiring.multiplies is None else -np.log(weight))
    return least


@inline_leaf
def _weights_at(weights: EditWeights, start: int, observed: Observed, j: int) -> Lanes:
    found = look_up(weights.table, start, weights.class_count, lanes_at(observed.classes, j))
    return lanes.convert(found, weights.semiring.identities.dtype.type)


@inline
def _row_start(weights: EditWeights, context: int) -> int:
    return context * (2 * weights.class_count + 2)


@inline
def replaced(weights: EditWeights, context: int, observed: Observed, j: int) -> Lanes:
    """The weight of observing the symbols of row j in the place of another."""
    return _weights_at(weights, _row_start(weights, context), observed, j)


@inline
def kept(weights: EditWeights, context: int, like: Lanes) -> Lanes:
    """The weight of observing a column's own symbol."""
    return lanes.splat(weights.table[np.uint64(_row_start(weights, context + 1) - 1)], like)


@inline
def deleted(weights: EditWeights, context: int, like: Lanes) -> Lanes:
    """The weight of a column's leaving no trace."""
    return lanes.splat(weights.table[np.uint64(_row_start(weights, context + 1) - 2)], like)


@inline
def _paired(weights: EditWeights, column: Column, observed: Observed, j: int, own: Lanes) -> Lanes:
    is_own = lanes_at(observed.codes, j) == column.symbol
    return lanes.where(is_own, own, replaced(weights, column.context, observed, j))


@inline
def _inserted(weights: EditWeights, column: Column, observed: Observed, j: int) -> Lanes:
    return _weights_at(
        weights, _row_start(weights, column.context) + weights.class_count, observed, j
    )


@inline_leaf
def step_forward(
    weights: EditWeights, column: Column, observed: Observed, rows: tuple[Array, Array, Array]
) -> None:
    """From the weights of reaching a column, those after its insertions and those of leaving it."""
    (reached, after_insertions, left), semiring = rows, weights.semiring
    before = zero = lanes.splat(semiring.identities[ZERO], lanes_at(reached, 0))
    own = kept(weights, column.context, zero)
    deletion = deleted(weights, column.context, zero)
    for j in range(observed.first, observed.last + 1):
        diagonal = extend(semiring, before, _paired(weights, column, observed, j, own), zero)
        insertion = _inserted(weights, column, observed, j)
        before = extend(semiring, before, insertion, lanes_at(reached, j))
        set_lanes(after_insertions, j, before)
        set_lanes(left, j, extend(semiring, before, deletion, diagonal))


@inline_leaf
def step_backward(
    weights: EditWeights, column: Column, observed: Observed, below: Array, row: Array
) -> None:
    """From the weights of all that follows a column, those that include it."""
    semiring = weights.semiring
    right = diagonal = zero = lanes.splat(semiring.identities[ZERO], lanes_at(below, 0))
    own = kept(weights, column.context, zero)
    deletion = deleted(weights, column.context, zero)
    for j in range(observed.last, observed.first - 1, -1):
        rest = extend(semiring, diagonal, _paired(weights, column, observed, j + 1, own), zero)
        diagonal = lanes_at(below, j)
        rest = extend(semiring, diagonal, deletion, rest)
        right = extend(semiring, right, _inserted(weights, column, observed, j + 1), rest)
        set_lanes(row, j, right)


@inline_leaf
def join(semiring: Semiring, observed: Observed, prefixes: Array, suffixes: Array) -> Lanes:
    """The weight of all alignments that cross from one row to the other."""
    total = lanes.splat(semiring.identities[ZERO], lanes_at(prefixes, 0))
    for j in range(observed.first, observed.last + 1):
        total = extend(semiring, lanes_at(prefixes, j), lanes_at(suffixes, j), total)
    return total
