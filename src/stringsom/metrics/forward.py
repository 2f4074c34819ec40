"""Sums over all alignments of observed strings to profiles, and the expected use of each edit.

A profile gives a weight to every edit at every column of a reference. There is a column for each
of its symbols and one for its end. With R kinds of observed symbol, a column has 2R + 1 weights:

================  ================================================================
rows 0 to R - 1   this symbol is observed in the column's place
rows R to 2R - 1  this symbol is inserted before the column
the last row      the column is deleted; at the end column, the observation stops
================  ================================================================

Profiles lie side by side in blocks of `LANES`, so one pass over a string serves a whole block.
The kernels multiply plain numbers, which is fast, and repeat in logarithms whatever comes near
the ends of the floating-point range.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from stringsom.metrics import lanes
from stringsom.metrics.lanes import Lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed, offsets_of

LANES = 16

# None stands for plain numbers. Numba then compiles the other case only for those who need it.
_InLogs: TypeAlias = Literal[True] | None

_LOG_OF_ZERO = -1e30
_HEADROOM = 1e7


@dataclass(frozen=True)
class Layout:
    """Where the columns of references lie. Reference r is lane r % LANES of block r // LANES.

    Columns are numbered through all the references. A block is as wide as its longest reference;
    the slots that are left over are padding, where deletion weighs 1 and all else 0.
    """

    starts: Array  # (blocks + 1,): the first slot of each block
    slots: Array  # (columns,): the slot of each column
    owners: Array  # (columns,): the reference that it belongs to
    symbols: Array  # (columns,): the reference's code there, or -1 at its end

    @classmethod
    def of(cls, references: Packed) -> Self:
        """Lay out at least one reference, in the given order."""
        widths = references.lengths + 1
        starts = offsets_of(LANES * np.maximum.reduceat(widths, np.arange(0, len(widths), LANES)))
        owners = np.repeat(np.arange(len(widths)), widths)
        positions = np.arange(len(owners)) - offsets_of(widths)[owners]
        slots = starts[owners // LANES] + positions * LANES + owners % LANES
        return cls(starts, slots, owners, np.insert(references.codes, references.offsets[1:], -1))

    @property
    def size(self) -> int:
        """The number of references."""
        return int(self.owners[-1]) + 1

    def spread(self, values: Array, padding: float | Array) -> Array:
        """Move values from (..., columns) to (..., slots)."""
        spread = np.empty((*values.shape[:-1], self.starts[-1]), values.dtype)
        spread[...] = padding
        spread[..., self.slots] = values
        return spread

    def profiles(self, weights: Array) -> "Profiles":
        """Profiles from weights of shape (2R + 1, columns)."""
        is_deletion = np.arange(len(weights)) == len(weights) - 1
        return Profiles(self.spread(weights, is_deletion[:, None]), self.starts, self.size)


class Profiles(NamedTuple):
    """The weights of `size` profiles, in the slots of a `Layout`."""

    weights: Array  # (2R + 1, slots), float32 or float64
    starts: Array
    size: int


class Meetings(NamedTuple):
    """Which observed strings meet which blocks of profiles. The codes are below R."""

    codes: Array
    offsets: Array
    strings: Array  # (meetings,)
    blocks: Array  # (meetings,)

    def where(self, chosen: Array) -> "Meetings":
        """Some of the meetings."""
        return self._replace(strings=self.strings[chosen], blocks=self.blocks[chosen])


def log_totals(profiles: Profiles, meetings: Meetings) -> Array:
    """The log of the summed weight of all alignments, as float32 of shape (meetings, LANES)."""
    floor = _floor(profiles)
    totals = _totals(profiles, meetings, floor, None)
    totals[meetings.blocks == profiles.size // LANES, profiles.size % LANES :] = 1  # Idle lanes.
    lowest, highest = floor * _HEADROOM, 1 / floor
    logs: Array = np.log(totals).astype(np.float32, copy=False)
    if totals.size and not lowest < totals.min() <= totals.max() < highest:
        is_unsafe = ~((lowest < totals) & (totals < highest))
        again = np.flatnonzero(is_unsafe.any(axis=1))
        exact = _totals(_in_logs(profiles), meetings.where(again), _LOG_OF_ZERO, True)
        logs[is_unsafe] = exact[is_unsafe[again]]
    return logs


def log_total_table(profiles: Profiles, codes: Array, offsets: Array) -> Array:
    """`log_totals` of every string with every profile, of shape (blocks, strings, LANES)."""
    shape = (len(profiles.starts) - 1, len(offsets) - 1)
    blocks, strings = np.indices(shape).reshape(2, -1)
    return log_totals(profiles, Meetings(codes, offsets, strings, blocks)).reshape(*shape, LANES)


def expected_counts(profiles: Profiles, meetings: Meetings, shares: Array) -> Array:
    """How often each weight is used, over all alignments, in the shape of the weights.

    `shares` (meetings, LANES) says how much each meeting counts, and may be negative. The result
    is also the gradient of ``(shares * log_totals).sum()`` in the logs of the weights. A meeting
    takes 128 bytes for each cell of its edit table.
    """
    counts = np.zeros_like(profiles.weights)
    shares = np.ascontiguousarray(shares, counts.dtype)
    again = np.flatnonzero(_count(profiles, meetings, shares, counts, _floor(profiles), None))
    if len(again):
        rest, shares = np.zeros(counts.shape, np.float32), shares[again].astype(np.float32)
        _count(_in_logs(profiles), meetings.where(again), shares, rest, _LOG_OF_ZERO, True)
        counts += rest
    return counts


def _floor(profiles: Profiles) -> float:
    """What stands for zero: it keeps the slow subnormal numbers out of the tables."""
    return float(np.finfo(profiles.weights.dtype).tiny) * _HEADROOM


def _in_logs(profiles: Profiles) -> Profiles:
    logs = np.full(profiles.weights.shape, _LOG_OF_ZERO, np.float32)
    np.log(profiles.weights, out=logs, where=profiles.weights > 0)
    return profiles._replace(weights=logs)


@inline
def _exp(exponent: Lanes) -> Lanes:
    """The exponential of float32 lanes up to about 0, to six digits."""
    twos = lanes.maximum(exponent, -80.0) * 1.4426950409
    whole = lanes.convert(twos - 0.5, np.int32)
    rest = (twos - lanes.convert(whole, np.float32)) * 0.6931471806
    series = lanes.multiply_add(lanes.multiply_add(rest, 1 / 120, 1 / 24), rest, 1 / 6)
    series = lanes.multiply_add(lanes.multiply_add(series, rest, 0.5), rest * rest, rest + 1.0)
    return series * lanes.reinterpret((whole + 127) << 23, np.float32)


@inline
def _log_sum(left: Lanes, right: Lanes) -> Lanes:
    """The log of the sum of two exponentials, by the series of atanh."""
    larger = lanes.maximum(left, right)
    ratio = _exp(lanes.minimum(left, right) - larger)
    odd = ratio / (ratio + 2.0)
    square = odd * odd
    series = lanes.multiply_add(lanes.multiply_add(square, 2 / 9, 2 / 7), square, 2 / 5)
    series = lanes.multiply_add(lanes.multiply_add(series, square, 2 / 3), square, 2.0)
    return lanes.multiply_add(series, odd, larger)


@kernel
def _extend(path: Lanes, weight: Lanes, others: Lanes, in_logs: _InLogs) -> Lanes:
    """``path * weight + others``."""
    if in_logs is not None:
        return _log_sum(path + weight, others)
    return lanes.multiply_add(path, weight, others)


@kernel
def _use(before: Lanes, weight: Lanes, after: Lanes, total: Lanes, in_logs: _InLogs) -> Lanes:
    """The share of the total that goes through an edit, given the inverse of the total."""
    if in_logs is not None:
        return _exp((before + after + total) + weight)
    return (before * after) * (weight * total)


@inline
def _load(array: Array, start: int) -> Lanes:
    return lanes.load_n(array, start, LANES)


@inline
def _add(array: Array, start: int, values: Lanes) -> None:
    lanes.store(array, start, _load(array, start) + values)


@inline
def _forward(
    weights: Array,
    block: range,
    string: Array,
    table: Array,
    step: int,
    zero: Lanes,
    in_logs: _InLogs,
) -> Lanes:
    """Fill the table of the weights of all prefixes, its rows `step` apart; return the total."""
    height, stride = weights.shape
    insertions, deletions = height // 2 * stride, (height - 1) * stride
    one = lanes.splat(in_logs is None, zero)
    cell = deletion = one
    for slot in range(block.start, block.stop, LANES):
        cell = _extend(cell, deletion, zero, in_logs)
        lanes.store(table, slot - block.start, cell)
        deletion = _load(weights, deletions + slot)
    for row in range(len(string)):
        own, above_start = string[row] * stride, row * step - block.start
        cell, diagonal, deletion = zero, zero, one
        for slot in range(block.start, block.stop, LANES):
            above = _load(table, above_start + slot)
            consumed = _extend(above, _load(weights, insertions + own + slot), diagonal, in_logs)
            cell = _extend(cell, deletion, consumed, in_logs)
            lanes.store(table, above_start + step + slot, cell)
            diagonal = _extend(above, _load(weights, own + slot), zero, in_logs)
            deletion = _load(weights, deletions + slot)
    return _extend(cell, deletion, zero, in_logs)


@kernel
def _totals(profiles: Profiles, meetings: Meetings, floor: float, in_logs: _InLogs) -> Array:
    weights, starts, _ = profiles
    codes, offsets, strings, blocks = meetings
    totals = np.empty((len(strings), LANES), weights.dtype)
    row = np.empty(_widest(starts), weights.dtype)
    zero = lanes.splat(floor, _load(weights, 0))
    for meeting in range(len(strings)):
        string = codes[offsets[strings[meeting]] : offsets[strings[meeting] + 1]]
        block = range(starts[blocks[meeting]], starts[blocks[meeting] + 1])
        total = _forward(weights, block, string, row, 0, zero, in_logs)
        lanes.store(totals, meeting * LANES, total)
    return totals


@inline
def _widest(starts: Array) -> int:
    widest = 0
    for index in range(len(starts) - 1):
        widest = max(widest, starts[index + 1] - starts[index])
    return widest


@kernel
def _count(
    profiles: Profiles,
    meetings: Meetings,
    shares: Array,
    counts: Array,
    floor: float,
    in_logs: _InLogs,
) -> Array:
    """Add to `counts`, and mark the meetings that were left out for being out of range."""
    weights, starts, _ = profiles
    codes, offsets, strings, blocks = meetings
    insertions, deletions = len(weights) // 2 * starts[-1], (len(weights) - 1) * starts[-1]
    table = np.empty(0, weights.dtype)
    suffixes = np.empty(_widest(starts), weights.dtype)
    is_left_out = np.zeros(len(strings), np.bool_)
    zero = lanes.splat(floor, _load(weights, 0))
    for meeting in range(len(strings)):
        string = codes[offsets[strings[meeting]] : offsets[strings[meeting] + 1]]
        first, stop = starts[blocks[meeting]], starts[blocks[meeting] + 1]
        width, share = stop - first, _load(shares, meeting * LANES)
        if len(table) < (len(string) + 1) * width:
            table = np.empty((len(string) + 1) * width, weights.dtype)
        total = _forward(weights, range(first, stop), string, table, width, zero, in_logs)
        inverse = 0.0 - total
        if in_logs is None:
            is_safe = (total < 1 / floor) & ((total > floor * _HEADROOM) | (share == 0.0))
            if lanes.bits(~is_safe):
                is_left_out[meeting] = True
                continue
            inverse = 1.0 / total
        for row in range(len(string), -1, -1):
            right = lanes.splat(in_logs is None, zero) if row == len(string) else zero
            diagonal, own = zero, string[row] * starts[-1] if row < len(string) else 0
            for slot in range(stop - LANES, first - 1, -LANES):
                before, after = _load(table, row * width + slot - first), zero
                if row < len(string):
                    below, weight = _load(suffixes, slot - first), _load(weights, own + slot)
                    _add(
                        counts, own + slot, share * _use(before, weight, diagonal, inverse, in_logs)
                    )
                    after = _extend(diagonal, weight, zero, in_logs)
                    weight = _load(weights, insertions + own + slot)
                    used = _use(before, weight, below, inverse, in_logs)
                    _add(counts, insertions + own + slot, share * used)
                    after, diagonal = _extend(below, weight, after, in_logs), below
                weight = _load(weights, deletions + slot)
                _add(
                    counts, deletions + slot, share * _use(before, weight, right, inverse, in_logs)
                )
                right = _extend(right, weight, after, in_logs)
                lanes.store(suffixes, slot - first, right)
    return is_left_out
