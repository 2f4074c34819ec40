"""Forward and backward sums of one read under a channel, in a band around its unit-cost alignment.

Row i of a table stands between the candidate's symbols i - 1 and i, and cell j there for the first
j symbols of the read. A cell has two states, after a pairing and after a deletion; insertions
happen within the step from one row to the next. Rows are scaled so that the product of the forward
and the backward table along any row is 1. Unsigned indices spare Numba's test for negative ones.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import uint64

from stringsom.hmm.channel import DELETE, INSERT, LONGEST_HISTORY, PAIR, Parameters
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, leaf

_END = -1
_HALF_WIDTH = 3
_LEAST_PROBABILITY = 1e-150  # Of one row. Below it the tables could overflow: the read is junk.
_LEAST_UNSCALED = 1e-30
_STEPS = 9  # Kinds of step by states.
_PAIRED, _DELETED = 0, 1

_ByKind: TypeAlias = tuple[float, float, float]


class Band(NamedTuple):
    """The tables of one read at a time."""

    rows: Array  # (n + 2, 3): a row's first cell, the end of its cells, and where its cell 0 lies
    sites: Array  # (m + 1, 2): each cell's next symbol of the read, and where its probabilities lie
    scales: Array  # (n + 1,)
    forward: Array  # (cells, 2)
    backward: Array  # (cells, 2)
    inserting: Array  # (m + 1,): the third state, for the row last stepped from
    trial: Array  # (m + 2, 2): the row after a proposed symbol


@inline
def new_band(size: int, longest_read: int) -> Band:
    """Room for a candidate of `size` symbols."""
    cells = (size + 2) * (2 * _HALF_WIDTH + 2) + 2 * longest_read
    return Band(
        np.empty((size + 2, 3), np.int64),
        np.empty((longest_read + 1, 2), np.int64),
        np.empty(size + 1),
        np.empty((cells, 2)),
        np.empty((cells, 2)),
        np.empty(longest_read + 1),
        np.empty((longest_read + 2, 2)),
    )


@inline_leaf
def lay_out(parameters: Parameters, before: Array, read: Array, path: Array, band: Band) -> None:
    """Prepare `band` for a read. A row has room for all that the row before it leads to."""
    _find_sites(parameters, before, read, band.sites)
    used = 0
    for i in range(len(path)):
        band.rows[i, 0] = max(path[i] - _HALF_WIDTH, 0)
        band.rows[i, 1] = min(path[min(i + 1, len(path) - 1)] + _HALF_WIDTH, len(read)) + 1
        first = band.rows[max(i - 1, 0), 0]
        band.rows[i, 2] = used - first
        used += band.rows[i, 1] + 1 - first
    for cell in range(used):
        band.forward[cell, _PAIRED] = band.forward[cell, _DELETED] = 0
        band.backward[cell, _PAIRED] = band.backward[cell, _DELETED] = 0


@inline_leaf
def _find_sites(parameters: Parameters, before: Array, read: Array, sites: Array) -> None:
    """The history of the read's first symbols is taken from the symbols `before` it."""
    classes = parameters.classes[_END]
    shorter = parameters.shorter_histories
    history, newest = 0, len(shorter) // classes
    for symbol in before[-LONGEST_HISTORY:]:
        history = shorter[history] + parameters.classes[symbol] * newest
    for j in range(len(read) + 1):
        kind = parameters.classes[read[j] if j < len(read) else _END]
        sites[j, 0] = read[j] if j < len(read) else _END - 1  # The two ends make no pair.
        sites[j, 1] = (history * (classes + 1) + kind) * (classes + 2) * _STEPS
        history = shorter[uint64(history)] + kind * newest


@inline_leaf
def fill_forward(parameters: Parameters, candidate: Array, band: Band) -> float:
    """The log of the read's probability given `candidate`."""
    size, log_probability = len(candidate), 0.0
    band.forward[0, _PAIRED] = 1
    for i in range(size + 1):
        origin, stop = band.rows[i + 1, 2], band.rows[i, 1]
        total = step(parameters, candidate[i] if i < size else _END, i, band, band.forward, origin)
        if i == size:  # The end of the candidate is deleted at the end of the read.
            total = band.forward[origin + stop - 1, _DELETED]
        if not total > _LEAST_PROBABILITY:
            return -np.inf
        band.scales[i] = 1
        if total < _LEAST_UNSCALED or i == size:
            scale = band.scales[i] = 1 / total
            for cell in range(uint64(origin + band.rows[i, 0]), uint64(origin + stop + 1)):
                band.forward[cell, _PAIRED] *= scale
                band.forward[cell, _DELETED] *= scale
            log_probability += np.log(total)
    return log_probability


@inline_leaf
def step(parameters: Parameters, symbol: int, i: int, band: Band, out: Array, origin: int) -> float:
    """Take forward row `i` over `symbol` into `out`, whose cell 0 is at `origin`, and sum it."""
    start, stop, here = _row(band, i)
    probabilities = parameters.probabilities
    column = parameters.classes[symbol]
    same = parameters.classes[_END] + 1
    inserting = total = 0.0
    out[origin + start, _PAIRED] = out[origin + stop, _DELETED] = 0
    for j in range(start, stop):
        at = _probabilities_at(band, j, symbol, column, same)
        cell = uint64(here + j)
        reached = band.forward[cell, _PAIRED], inserting, band.forward[cell, _DELETED]
        band.inserting[uint64(j)] = inserting
        paired = out[uint64(origin + j + 1), _PAIRED] = _dot(
            probabilities, at + 3 * PAIR, 1, reached
        )
        deleted = out[uint64(origin + j), _DELETED] = _dot(
            probabilities, at + 3 * DELETE, 1, reached
        )
        inserting = _dot(probabilities, at + 3 * INSERT, 1, reached)
        total += paired + deleted
    return total


@inline_leaf
def fill_backward(parameters: Parameters, candidate: Array, band: Band) -> None:
    """Fill the backward table, after the forward one."""
    size = len(candidate)
    probabilities = parameters.probabilities
    same = parameters.classes[_END] + 1
    band.backward[band.rows[size + 1, 2] + band.rows[size, 1] - 1, _DELETED] = 1
    for i in range(size, -1, -1):
        symbol = candidate[i] if i < size else _END
        start, stop, here = _row(band, i)
        column, below, scale = parameters.classes[symbol], band.rows[i + 1, 2], band.scales[i]
        by_insertion = 0.0
        for j in range(stop - 1, start - 1, -1):
            at = _probabilities_at(band, j, symbol, column, same)
            onward = _onward(band, below + j, scale, by_insertion)
            band.backward[uint64(here + j), _PAIRED] = _dot(probabilities, at + PAIR, 3, onward)
            band.backward[uint64(here + j), _DELETED] = _dot(probabilities, at + DELETE, 3, onward)
            by_insertion = _dot(probabilities, at + INSERT, 3, onward)


@inline_leaf
def add_steps(
    parameters: Parameters, candidate: Array, ends: bool, band: Band, share: float, counts: Array
) -> None:
    """From both tables, add `share` of the expected use of each probability to `counts`."""
    probabilities = parameters.probabilities
    same = parameters.classes[_END] + 1
    for i in range(len(candidate) + ends):
        symbol = candidate[i] if i < len(candidate) else _END
        start, stop, here = _row(band, i)
        step(parameters, symbol, i, band, band.trial, 0)
        by_insertion = 0.0
        for j in range(stop - 1, start - 1, -1):
            at = _probabilities_at(band, j, symbol, parameters.classes[symbol], same)
            cell = uint64(here + j)
            reached = band.forward[cell, _PAIRED], band.inserting[j], band.forward[cell, _DELETED]
            onward = _onward(band, band.rows[i + 1, 2] + j, band.scales[i], by_insertion)
            for kind in range(3):
                for state in range(3):
                    place = uint64(at + 3 * kind + state)
                    counts[place] += share * reached[state] * onward[kind] * probabilities[place]
            by_insertion = _dot(probabilities, at + INSERT, 3, onward)


@inline_leaf
def add_copy_steps(
    parameters: Parameters,
    before: Array,
    read: Array,
    ends: bool,
    band: Band,
    share: float,
    counts: Array,
) -> None:
    """`add_steps` for a read that equals its candidate. Only pairing its symbols is likely."""
    _find_sites(parameters, before, read, band.sites)
    end = parameters.classes[_END]
    for j in range(len(read)):
        counts[band.sites[j, 1] + _STEPS * (end + 1) + 3 * PAIR + PAIR] += share
    counts[band.sites[len(read), 1] + _STEPS * end + 3 * DELETE + PAIR] += share * ends


@inline_leaf
def join(forward: Array, origin: int, i: int, band: Band, backward_row: int) -> float:
    """The product of a backward row and a forward row that has its cell 0 at `origin`.

    It covers the cells of row `i` and those that a step from there reaches.
    """
    total = 0.0
    backward = band.backward
    other = band.rows[backward_row, 2]
    for j in range(band.rows[i, 0], band.rows[i, 1] + 1):
        left, right = uint64(origin + j), uint64(other + j)
        paired = forward[left, _PAIRED] * backward[right, _PAIRED]
        total += paired + forward[left, _DELETED] * backward[right, _DELETED]
    return total


@inline
def _row(band: Band, i: int) -> tuple[int, int, int]:
    return band.rows[i, 0], band.rows[i, 1], band.rows[i, 2]


@leaf
def _probabilities_at(band: Band, j: int, symbol: int, column: int, same: int) -> int:
    """Where the probabilities lie for cell `j` before `symbol`, whose class is `column`."""
    start: int = band.sites[uint64(j), 1]
    return start + _STEPS * (same if band.sites[uint64(j), 0] == symbol else column)


@leaf
def _onward(band: Band, below: int, scale: float, by_insertion: float) -> _ByKind:
    """The backward probability after each kind of step from the cell over `below`."""
    by_pairing = scale * band.backward[uint64(below + 1), _PAIRED]
    return by_pairing, by_insertion, scale * band.backward[uint64(below), _DELETED]


@leaf
def _dot(probabilities: Array, at: int, stride: int, values: _ByKind) -> float:
    """Insertion comes last: its value depends on the cell before, and the others need not wait."""
    total = values[PAIR] * probabilities[uint64(at + stride * PAIR)]
    total += values[DELETE] * probabilities[uint64(at + stride * DELETE)]
    return float(total + values[INSERT] * probabilities[uint64(at + stride * INSERT)])
