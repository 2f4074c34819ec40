"""The forward and forward-backward algorithms of profile hidden Markov models.

Forward sums over all alignments of a string to a profile; forward-backward gives the expected use
of each edit. What is observed may be whole strings or all their substrings (`log_end_totals`). A
frame with a posterior over the symbols is a symbol of its own, whose row is that mixture of rows.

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

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.exponentials import exp, log, log_sum
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.symbols.packed import Packed, offsets_of

LANES = 16

# None stands for plain numbers. Numba then compiles the other case only for those who need it.
_InLogs: TypeAlias = Literal[True] | None

_LOG_OF_ZERO = -1e30
_HEADROOM = 1e7


@dataclass(frozen=True)
class ProfileLayout:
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
        spread = aligned_zeros((*values.shape[:-1], self.starts[-1]), values.dtype)
        spread[...] = padding
        spread[..., self.slots] = values
        return spread

    def profiles(self, weights: Array) -> "Profiles":
        """Profiles from weights of shape (2R + 1, columns)."""
        is_deletion = np.arange(len(weights)) == len(weights) - 1
        return Profiles(self.spread(weights, is_deletion[:, None]), self.starts, self.size)


class Profiles(NamedTuple):
    """The weights of `size` profiles, in the slots of a `ProfileLayout`."""

    weights: Array  # (2R + 1, slots), float32 or float64
    starts: Array
    size: int


class Comparisons(NamedTuple):
    """Which observed strings are compared with which blocks of profiles. The codes are below R."""

    codes: Array
    offsets: Array
    strings: Array  # (comparisons,)
    blocks: Array  # (comparisons,)

    def where(self, chosen: Array) -> "Comparisons":
        """Some of the comparisons."""
        return self._replace(strings=self.strings[chosen], blocks=self.blocks[chosen])


class _Tables(NamedTuple):
    prefixes: Array  # The whole edit table of one comparison.
    suffixes: Array  # One row of it.
    counts: Array


# For each lane: its zero, the inverse of its total, and its share.
_Ends: TypeAlias = tuple[Lanes, Lanes, Lanes]


def log_totals(profiles: Profiles, comparisons: Comparisons) -> Array:
    """The log of the summed weight of all alignments, as float32 of shape (comparisons, LANES)."""
    return _log_totals(profiles, comparisons, None)


def log_end_totals(profiles: Profiles, string: Array, free_start: bool = True) -> Array:
    """Forward with a free start and end, as float32 of shape (len(string) + 1, profiles).

    Row t is the log of the summed totals of all substrings that end at t, the empty one included.
    Without `free_start` it is the log total of the prefix that ends there.
    """
    blocks = np.arange(len(profiles.starts) - 1)
    everything = Comparisons(string, np.array([0, len(string)]), np.zeros_like(blocks), blocks)
    logs = _log_totals(profiles, everything, free_start).reshape(len(blocks), -1, LANES)
    return logs.swapaxes(0, 1).reshape(len(string) + 1, -1)[:, : profiles.size]


def log_total_table(profiles: Profiles, codes: Array, offsets: Array) -> Array:
    """`log_totals` of every string with every profile, of shape (blocks, strings, LANES)."""
    shape = (len(profiles.starts) - 1, len(offsets) - 1)
    blocks, strings = np.indices(shape).reshape(2, -1)
    return log_totals(profiles, Comparisons(codes, offsets, strings, blocks)).reshape(*shape, LANES)


def expected_counts(profiles: Profiles, comparisons: Comparisons, shares: Array) -> Array:
    """How often each weight is used, over all alignments, in the shape of the weights.

    `shares` (comparisons, LANES) says how much each counts, and may be negative. The result is
    also the gradient of ``(shares * log_totals).sum()`` in the logs of the weights. A comparison
    takes 128 bytes for each cell of its edit table.
    """
    counts, left = _counts(profiles, comparisons, shares, None)
    if not np.isfinite(counts.sum()):  # A suffix can overflow although its total does not.
        counts[:], left = 0, shares
    if left.any():
        again = np.flatnonzero(left.any(axis=1))
        counts += _counts(_in_logs(profiles), comparisons.where(again), left[again], True)[0]
    return counts


def _log_totals(profiles: Profiles, comparisons: Comparisons, free_start: bool | None) -> Array:
    logs = _all_totals(profiles, comparisons, free_start, None)
    lowest, highest = math.log(_floor(profiles) * _HEADROOM), -math.log(_floor(profiles))
    if logs.dtype == np.float32:
        _take_logs(logs)
    else:
        logs = np.log(logs).astype(np.float32)
    if logs.size and not lowest < logs.min() <= logs.max() < highest:
        is_unsafe = ~((lowest < logs) & (logs < highest))
        again = np.flatnonzero(is_unsafe.any(axis=1))
        exact = _all_totals(_in_logs(profiles), comparisons.where(again), free_start, True)
        logs[is_unsafe] = exact[is_unsafe[again]]
    return logs


def _all_totals(
    profiles: Profiles, comparisons: Comparisons, free_start: bool | None, in_logs: _InLogs
) -> Array:
    """For each comparison, the lanes of its total or, if `free_start` is a bool, of each end's."""
    dtype = profiles.weights.dtype
    floor = _LOG_OF_ZERO if in_logs else _floor(profiles)
    row = aligned_zeros((np.diff(profiles.starts).max(),), dtype)
    ends = 1 if free_start is None else len(comparisons.codes) + 1
    totals = np.empty((len(comparisons.strings), ends * LANES), dtype)
    _totals(profiles, comparisons, row, totals, floor, free_start, in_logs)
    return totals


def _counts(
    profiles: Profiles, comparisons: Comparisons, shares: Array, in_logs: _InLogs
) -> tuple[Array, Array]:
    """The counts, and the shares that are left because their totals were out of range."""
    weights = profiles.weights
    floor = _LOG_OF_ZERO if in_logs else _floor(profiles)
    widths = np.diff(profiles.starts)
    heights = np.diff(comparisons.offsets) + 1
    cells = (widths[comparisons.blocks] * heights[comparisons.strings]).max(initial=0)
    shapes = (cells,), (widths.max(),), weights.shape
    tables = _Tables(*(aligned_zeros(shape, weights.dtype) for shape in shapes))
    left = np.array(shares, weights.dtype, order="C")
    _count(profiles, comparisons, left, tables, floor, in_logs)
    return tables.counts, left


def _floor(profiles: Profiles) -> float:
    """What stands for zero: it keeps the slow subnormal numbers out of the tables."""
    return float(np.finfo(profiles.weights.dtype).tiny) * _HEADROOM


def _in_logs(profiles: Profiles) -> Profiles:
    logs = np.full(profiles.weights.shape, _LOG_OF_ZERO, np.float32)
    np.log(profiles.weights, out=logs, where=profiles.weights > 0)
    return profiles._replace(weights=logs)


@leaf
def _take_logs(totals: Array) -> None:
    """In place. NumPy's would take half as long as the alignments of short strings themselves."""
    for start in range(0, totals.size, LANES):
        lanes.store(totals, start, log(_load(totals, start)))


@leaf
def _extend(path: Lanes, weight: Lanes, others: Lanes, in_logs: _InLogs) -> Lanes:
    """``path * weight + others``."""
    if in_logs is not None:
        return log_sum(path + weight, others)
    return lanes.multiply_add(path, weight, others)


@leaf
def _use(before: Lanes, weight: Lanes, after: Lanes, total: Lanes, in_logs: _InLogs) -> Lanes:
    """The share of the total that goes through an edit, given the inverse of the total."""
    if in_logs is not None:
        return exp((before + after + total) + weight)
    return (before * after) * (weight * total)


@inline
def _load(array: Array, start: int) -> Lanes:
    return lanes.load_n(array, start, LANES)


@inline
def _add(array: Array, start: int, share: Lanes, uses: Lanes) -> None:
    lanes.store(array, start, lanes.multiply_add(share, uses, _load(array, start)))


@leaf
def _keep_end(ends: Array | None, row: int, total: Lanes) -> None:
    if ends is not None:
        lanes.store(ends, row * LANES, total)


@inline
def _forward(
    weights: Array,
    block: range,
    string: Array,
    rows: tuple[Array, int],
    zero: Lanes,
    ends: Array | None,
    free_start: bool,
    in_logs: _InLogs,
) -> Lanes:
    """Fill a table with the weights of all prefixes, its rows a step apart; return the total.

    With `free_start` an alignment may start in any row. Each row's total is kept in `ends`.
    """
    (table, step), (height, stride) = rows, weights.shape
    insertions, deletions = height // 2 * stride, (height - 1) * stride
    one = lanes.splat(in_logs is None, zero)
    cell = deletion = one
    for slot in range(block.start, block.stop, LANES):
        cell = _extend(cell, deletion, zero, in_logs)
        lanes.store(table, slot - block.start, cell)
        deletion = _load(weights, deletions + slot)
    for row in range(len(string)):
        _keep_end(ends, row, _extend(cell, deletion, zero, in_logs))
        own, above_start = string[row] * stride, row * step - block.start
        cell = zero
        diagonal = one if free_start else zero
        deletion = one
        for slot in range(block.start, block.stop, LANES):
            above = _load(table, above_start + slot)
            consumed = _extend(above, _load(weights, insertions + own + slot), diagonal, in_logs)
            cell = _extend(cell, deletion, consumed, in_logs)
            lanes.store(table, above_start + step + slot, cell)
            diagonal = _extend(above, _load(weights, own + slot), zero, in_logs)
            deletion = _load(weights, deletions + slot)
    return _extend(cell, deletion, zero, in_logs)


@inline
def _backward(
    weights: Array, block: range, string: Array, tables: _Tables, ends: _Ends, in_logs: _InLogs
) -> None:
    """Go back through a filled table with the weights of all suffixes, counting each edit."""
    (prefixes, suffixes, counts), (zero, inverse, share) = tables, ends
    height, stride = weights.shape
    insertions, deletions = height // 2 * stride, (height - 1) * stride
    width, last = block.stop - block.start, block.stop - LANES
    right = lanes.splat(in_logs is None, zero)
    for slot in range(last, block.start - 1, -LANES):
        before = _load(prefixes, len(string) * width + slot - block.start)
        weight = _load(weights, deletions + slot)
        _add(counts, deletions + slot, share, _use(before, weight, right, inverse, in_logs))
        right = _extend(right, weight, zero, in_logs)
        lanes.store(suffixes, slot - block.start, right)
    for row in range(len(string) - 1, -1, -1):
        own = string[row] * stride
        right = zero
        diagonal = zero
        for slot in range(last, block.start - 1, -LANES):
            before = _load(prefixes, row * width + slot - block.start)
            below, after = _load(suffixes, slot - block.start), zero
            for start, rest in ((own, diagonal), (insertions + own, below), (deletions, right)):
                weight = _load(weights, start + slot)
                _add(counts, start + slot, share, _use(before, weight, rest, inverse, in_logs))
                after = _extend(rest, weight, after, in_logs)
            lanes.store(suffixes, slot - block.start, after)
            right, diagonal = after, below


@inline
def _compared(profiles: Profiles, comparisons: Comparisons, number: int) -> tuple[range, Array]:
    """The slots and the string of one comparison."""
    codes, offsets, strings, blocks = comparisons
    block = range(profiles.starts[blocks[number]], profiles.starts[blocks[number] + 1])
    return block, codes[offsets[strings[number]] : offsets[strings[number] + 1]]


@leaf
def _totals(
    profiles: Profiles,
    comparisons: Comparisons,
    row: Array,
    out: Array,
    floor: float,
    free_start: bool | None,
    in_logs: _InLogs,
) -> None:
    weights, width = profiles.weights, out.shape[1]
    zero = lanes.splat(floor, _load(weights, 0))
    for number in range(len(out)):
        block, string = _compared(profiles, comparisons, number)
        if free_start is None:
            total = _forward(weights, block, string, (row, 0), zero, None, False, in_logs)
        else:
            total = _forward(
                weights, block, string, (row, 0), zero, out[number], free_start, in_logs
            )
        lanes.store(out, (number + 1) * width - LANES, total)
        for idle_lane in range(profiles.size - comparisons.blocks[number] * LANES, LANES):
            out[number, idle_lane::LANES] = 1


@leaf
def _count(
    profiles: Profiles,
    comparisons: Comparisons,
    shares: Array,
    tables: _Tables,
    floor: float,
    in_logs: _InLogs,
) -> None:
    """Add to the counts, and clear the shares of each comparison that was within range."""
    weights = profiles.weights
    zero = lanes.splat(floor, _load(weights, 0))
    for number in range(len(shares)):
        block, string = _compared(profiles, comparisons, number)
        rows = (tables.prefixes, block.stop - block.start)
        share = _load(shares, number * LANES)
        total = _forward(weights, block, string, rows, zero, None, False, in_logs)
        inverse = 0.0 - total
        if in_logs is None:
            is_safe = (total < 1 / floor) & ((total > floor * _HEADROOM) | (share == 0.0))
            if lanes.bits(~is_safe):
                continue
            inverse = 1.0 / total
        _backward(weights, block, string, tables, (zero, inverse, share), in_logs)
        lanes.store(shares, number * LANES, lanes.splat(0, share))
