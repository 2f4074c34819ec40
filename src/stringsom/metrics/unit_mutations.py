"""The total of every mutation of a candidate at unit costs, with one string in each SIMD lane.

Let F[i, j] be the distance between the first i symbols of the candidate and the first j of a
string, and B[i, j] that between the rest of each. With a new symbol put between candidate[:i] and
candidate[k:], the distance is the same for all symbols but a few: those that the string has at a j
where F[i, j] + B[k, j + 1] is at its lowest, and which save exactly 1. So a row of the two tables
score the whole alphabet. One edit moves a distance by 1 at most, so only the band of diagonals
that holds the paths within 1 of the best is needed.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.mutations import DELETE, blank_totals
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, kernel
from stringsom.runtime.lanes import Lanes
from stringsom.symbols.packed import longest_first

# With candidates up to twice as long, every sum of two table entries fits in an int16.
MAX_AVERAGED_LENGTH = 5_000

_FAR = 11_000
_LANES = 32
_FIRST_GUESS = 16  # Of the distances, for the first band.


class LaneStrings(NamedTuple):
    """Strings in blocks of similar length. Spare lanes repeat the last string, with no weight."""

    symbols: Array  # (rows, lanes)
    first_rows: Array  # (blocks + 1,)
    lengths: Array  # (blocks, lanes)
    weights: Array  # (blocks, lanes)
    distances: Array  # (blocks, lanes): to the last candidate, as a guess for the next
    symbol_count: int
    power: int


class _Band(NamedTuple):
    """The diagonals j - i from `low` to `high` of a table with columns 0 to `last_column`."""

    low: int
    high: int
    last_column: int


def lane_like(symbol_count: int) -> Array:
    """An empty array of the narrowest lanes that hold these symbols and one more."""
    return np.empty(0, np.uint16 if symbol_count < 2**16 else np.uint32)


@kernel
def lay_out(
    codes: Array, offsets: Array, weights: Array, symbol_count: int, power: int, like: Array
) -> LaneStrings:
    """Arrange packed strings for `score_mutations`. `like` comes from `lane_like`."""
    order, count = longest_first(offsets), len(weights)
    blocks = (count + _LANES - 1) // _LANES
    first_rows = np.zeros(blocks + 1, np.int64)
    for block in range(blocks):
        index = order[block * _LANES]
        first_rows[block + 1] = first_rows[block] + offsets[index + 1] - offsets[index] + 1
    symbols = np.zeros((first_rows[-1], _LANES), like.dtype)
    lengths, lane_weights = np.empty((blocks, _LANES), np.int16), np.zeros((blocks, _LANES))
    for place in range(blocks * _LANES):
        block, lane, index = place // _LANES, place % _LANES, order[min(place, count - 1)]
        lengths[block, lane] = offsets[index + 1] - offsets[index]
        lane_weights[block, lane] = weights[index] if place < count else 0.0
        for row in range(offsets[index + 1] - offsets[index]):
            symbols[first_rows[block] + row, lane] = codes[np.uint64(offsets[index] + row)]
    guesses = np.empty((blocks, _LANES), np.int16)
    guesses.fill(_FIRST_GUESS)
    return LaneStrings(symbols, first_rows, lengths, lane_weights, guesses, symbol_count, power)


@kernel
def score_mutations(strings: LaneStrings, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost, and the table of totals that `mutations` describes."""
    count = strings.symbol_count
    totals = blank_totals(candidate, count)
    usual_totals = np.zeros((len(candidate) + 1, 2))
    last_saving = np.zeros((2 * count, _LANES), np.int32)
    cost = 0.0
    for block in range(len(strings.lengths)):
        symbols = strings.symbols[strings.first_rows[block] : strings.first_rows[block + 1]]
        band = _band_for(strings, block, len(candidate), 2)
        while True:  # A band that was too narrow overstates the distances, so twice is enough.
            forward = _forward(symbols, candidate, band)
            for lane, length in enumerate(strings.lengths[block]):
                column = length - _first_column(band, len(candidate))
                strings.distances[block, lane] = forward[-1, column, lane]
            needed = _band_for(strings, block, len(candidate), 0)
            if needed.low >= band.low and needed.high <= band.high:
                break
            band = needed
        cost += _weighted_sum(strings, block, _lanes_at(strings.distances, block))
        _backward(strings, block, candidate, band, forward, (totals, usual_totals, last_saving))
    for i in range(len(totals)):
        for symbol in range(count):
            totals[i, symbol] += usual_totals[i, 0]
            totals[i, count + symbol] += usual_totals[i, 1]
    return cost, totals


@inline
def _lanes_at(array: Array, row: int) -> Lanes:
    return lanes.load_n(array, row * _LANES, _LANES)


@inline
def _weighted_sum(strings: LaneStrings, block: int, distances: Lanes) -> float:
    raised = lanes.convert(distances, np.float64)
    if strings.power == 2:
        raised *= raised
    return float(lanes.total(raised * _lanes_at(strings.weights, block)))


@inline
def _band_for(strings: LaneStrings, block: int, length: int, margin: int) -> _Band:
    """Ukkonen's band for the paths that cost up to 1 + `margin` more than `strings.distances`."""
    excess = _lanes_at(strings.lengths, block) - length
    spare = _lanes_at(strings.distances, block) + (1 + margin) - lanes.maximum(excess, 0 - excess)
    detour = lanes.maximum(spare, 0) >> 1
    low = max(-length, lanes.smallest(lanes.minimum(excess, 0) - detour))
    last_column = strings.first_rows[block + 1] - strings.first_rows[block] - 1
    high = min(last_column, lanes.largest(lanes.maximum(excess, 0) + detour))
    return _Band(low, high, last_column)


@inline
def _first_column(band: _Band, i: int) -> int:
    return max(0, i + band.low)


@kernel
def _forward(symbols: Array, candidate: Array, band: _Band) -> Array:
    """F within the band. Each row starts at its first column and ends with a far value."""
    width = min(band.last_column, band.high - band.low) + 2
    table = np.empty((len(candidate) + 1, width, _LANES), np.int16)
    far = lanes.splat(_FAR, _lanes_at(table, 0))
    for j in range(band.high + 1):
        lanes.store(table, j * _LANES, lanes.splat(j, far))
    lanes.store(table, (band.high + 1) * _LANES, far)
    for i in range(1, len(candidate) + 1):
        first, last = _first_column(band, i), min(band.last_column, i + band.high)
        here, above = i * width - first, (i - 1) * width - _first_column(band, i - 1)
        left, symbol = far, candidate[i - 1]
        if first == 0:
            left, first = lanes.splat(i, far), 1
            lanes.store(table, here * _LANES, left)
        diagonal = _lanes_at(table, above + first - 1)
        for j in range(first, last + 1):
            up = _lanes_at(table, above + j)
            diagonal -= lanes.convert(_lanes_at(symbols, j - 1) == symbol, np.int16)
            left = lanes.minimum(lanes.minimum(diagonal, up), left) + 1
            lanes.store(table, (here + j) * _LANES, left)
            diagonal = up
        lanes.store(table, (here + last + 1) * _LANES, far)
    return table


@kernel
def _backward(
    strings: LaneStrings,
    block: int,
    candidate: Array,
    band: _Band,
    forward: Array,
    sums: tuple[Array, Array, Array],
) -> None:
    """Compute B row by row, and add this block's share to the totals of each row."""
    totals, usual_totals, last_saving = sums
    symbols = strings.symbols[strings.first_rows[block] : strings.first_rows[block + 1]]
    distances, weights = _lanes_at(strings.distances, block), _lanes_at(strings.weights, block)
    far, has_weight = lanes.splat(_FAR, distances), lanes.bits(weights != 0)
    savings, through = np.empty(2 * _LANES), np.empty((band.last_column + 1, 2, _LANES), np.int16)
    # A row past the end, made so that the usual step gives the last row from it.
    backward = np.empty((band.last_column + 2, _LANES), np.int16)
    for j in range(len(backward)):
        lanes.store(
            backward, j * _LANES, lanes.where(_lanes_at(strings.lengths, block) == j, -1, far)
        )
    for i in range(len(candidate), -1, -1):
        symbol, mismatch = (candidate[i], 1) if i < len(candidate) else (strings.symbol_count, 2)
        first, last = _first_column(band, i), min(band.last_column, i + band.high)
        row_start = i * forward.shape[1] - first
        right, diagonal = far, _lanes_at(backward, last + 1)
        deleted, substituted, inserted = far, far, distances
        for j in range(last, first - 1, -1):
            before, below = _lanes_at(forward, row_start + j), _lanes_at(backward, j)
            lanes.store(through, 2 * j * _LANES, before + diagonal)
            lanes.store(through, (2 * j + 1) * _LANES, before + right)
            deleted = lanes.minimum(deleted, before + below)
            substituted = lanes.minimum(substituted, before + diagonal)
            inserted = lanes.minimum(inserted, before + right)
            paired = lanes.where(_lanes_at(symbols, j) == symbol, diagonal, diagonal + mismatch)
            right, diagonal = lanes.minimum(paired, lanes.minimum(below, right) + 1), below
            lanes.store(backward, j * _LANES, right)
        substituted = lanes.minimum(substituted, deleted)
        totals[i, DELETE] += _weighted_sum(strings, block, deleted)
        for inserts, lowest in enumerate((substituted, inserted)):
            usual_totals[i, inserts] += _weighted_sum(strings, block, lowest + 1)
            factor = lanes.convert(lowest * (2 * strings.power - 2) + 1, np.float64)
            lanes.store(savings, inserts * _LANES, weights * factor)

        stamp, row = block * (len(candidate) + 1) + i + 1, totals[i]
        can_substitute = has_weight if i < len(candidate) else np.uint64(0)
        for j in range(first, last + 1):
            is_new = _lanes_at(symbols, j) != symbol
            hits = lanes.bits((_lanes_at(through, 2 * j) == substituted) & is_new) & can_substitute
            inserting = lanes.bits(_lanes_at(through, 2 * j + 1) == inserted) & has_weight
            hits |= inserting << np.uint64(_LANES)
            while hits:
                bit = trailing_zeros(hits)
                hits &= hits - np.uint64(1)
                inserts, lane = bit // np.uint64(_LANES), bit % np.uint64(_LANES)
                column = inserts * np.uint64(strings.symbol_count) + symbols[j, lane]
                # A string that has the symbol at two such places still saves only once.
                row[column] -= savings[bit] * (last_saving[column, lane] != stamp)
                last_saving[column, lane] = stamp
