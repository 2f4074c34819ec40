"""The totals of all edits at unit costs, from bit vectors with a string in each SIMD lane.

Let F[i, j] be the distance between the first i symbols of the candidate and the first j of a
string, B[i, j] that between the rest of each, and d that between the two. A cell's *slack* is
F + B - d. One edit moves d by 1 at most, so its effect can be read off the cells with a slack of 0
or 1, and the differences between neighbouring values of F there.

Myers's algorithm gives those differences, a bit for each cell, within Ukkonen's band. The two sets
of cells then follow backwards, as bits too, and seldom span more than a few words of a row.

A new symbol gives the same distance whatever it is, unless the string has it at a cell where that
saves exactly 1. So one row scores the whole alphabet.
"""

from typing import NamedTuple

import numpy as np

from stringsom.averages.scorers.members import (
    Block,
    Blocks,
    Members,
    block_at,
    block_cost,
    in_blocks,
    lanes_at,
    losses,
    set_lanes,
)
from stringsom.averages.scorers.mutations import DELETE, add_to_all_symbols, blank_totals
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.runtime.permutes import LANES

_BITS = 32
_FEW_SYMBOLS = 8  # Up to so many, asking for each symbol is quicker than visiting each cell.
_FIRST_GUESS = 128  # Of the distances, for the first band.

# What is kept of each word of the table. Bit j compares F[i, j] with F[i, j - 1] in the first two,
# and with F[i - 1, j - 1] in the last. Column 0 has a bit too, for a symbol that matches none.
_RISES, _FALLS, _LEVEL = range(3)


class UnitCosts(NamedTuple):
    """The Levenshtein distance."""


class UnitProblem(NamedTuple):
    """The strings, and their distances to the last candidate as a guess for the next."""

    blocks: Blocks
    distances: Array  # (blocks, LANES)
    symbol_count: int


class _Band(NamedTuple):
    """The diagonals j - i from `low` to `high` of a table with columns 0 to `last_column`."""

    low: int
    high: int
    last_column: int


class _Table(NamedTuple):
    """The forward table of one block."""

    candidate: Array
    rows: Array  # (symbols,): the row of each in `matches`, or the last for those that need none
    matches: Array  # (rows, words, LANES): where the strings have a symbol
    band: _Band
    differences: Array  # (candidate + 1, words in the band, 3, LANES)


class _Sums(NamedTuple):
    """The totals, and scratch space for them."""

    totals: Array
    usual: Array  # (candidate + 1, 2): the totals of a new symbol that saves nothing
    slack: Array  # (words, 2, LANES): a row's cells with a slack of 0, and of at most 1
    gains: Array  # (2, words, 2, LANES): where to substitute or insert for d - 1, and at most d
    savings: Array  # (LANES,)
    places: Array  # (LANES,)
    stamps: Array  # (symbols, LANES): when each string last saved with each symbol


class _Row(NamedTuple):
    """The substitutions or the insertions at a position, and the words that have gains."""

    position: int
    inserts: int
    low: int
    high: int
    stamp: int


@kernel
def lay_out(_: UnitCosts, members: Members) -> UnitProblem:
    """Prepare for `score`."""
    blocks = in_blocks(members)
    guesses = np.full(blocks.lengths.shape, _FIRST_GUESS, np.int32)
    return UnitProblem(blocks, guesses, len(members.symbols))


@kernel
def score(problem: UnitProblem, candidate: Array) -> tuple[float, Array]:
    """The candidate's cost, and the totals of its edits."""
    blocks, distances, count = problem
    length = len(candidate)
    words = (blocks.first_rows[1] - 1) // _BITS + 1
    rows, row_count = _match_rows(candidate, count)
    matches = np.empty((row_count, words, LANES), np.uint32)
    differences = np.empty((0, 0, 3, LANES), np.uint32)
    sums, cost = _new_sums(candidate, count, words), 0.0
    for index in range(len(distances)):
        block = block_at(blocks, index, length)
        _find_matches(block, rows, matches)
        band = _band_for(block, lanes_at(distances, index), length, 4)
        while True:  # A band that was too narrow overstates the distances, so twice is enough.
            width = min(words, (band.high - band.low) // _BITS + 2)
            if width > differences.shape[1]:
                differences = np.empty((length + 1, width, 3, LANES), np.uint32)
            table = _Table(candidate, rows, matches, band, differences)
            found = _forward(block, table)
            needed = _band_for(block, found, length, 0)
            if needed.low >= band.low and needed.high <= band.high:
                break
            band = needed
        set_lanes(distances, index, found)
        cost += block_cost(block, found, 0)
        _backward(block, table, found, sums, 2 * index * (length + 1))
    add_to_all_symbols(sums.totals, sums.usual)
    return cost, sums.totals


@kernel
def _new_sums(candidate: Array, symbol_count: int, words: int) -> _Sums:
    return _Sums(
        blank_totals(candidate, symbol_count),
        np.zeros((len(candidate) + 1, 2)),
        np.empty((words, 2, LANES), np.uint32),
        np.empty((2, words, 2, LANES), np.uint32),
        np.empty(LANES),
        np.empty(LANES, np.uint32),
        np.full((symbol_count, LANES), -1),
    )


@kernel
def _match_rows(candidate: Array, symbol_count: int) -> tuple[Array, int]:
    """The rows for `_Table`, and how many there are. Two more entries are for PADDING."""
    rows, count = np.full(symbol_count + 2, -1), 0
    for symbol in range(symbol_count if symbol_count <= _FEW_SYMBOLS else 0):
        rows[symbol], count = symbol, count + 1
    for symbol in candidate:
        if rows[symbol] < 0:
            rows[symbol], count = count, count + 1
    for symbol in range(len(rows)):
        rows[symbol] = count if rows[symbol] < 0 else rows[symbol]
    return rows, count + 1


@leaf
def _find_matches(block: Block, rows: Array, matches: Array) -> None:
    words = matches.shape[1]
    nothing = lanes.splat(0, lanes_at(matches, 0))
    for row in range(len(matches)):
        for word in range(block.longest // _BITS + 1):
            set_lanes(matches, row * words + word, nothing)
    if len(rows) - 2 <= _FEW_SYMBOLS:
        for symbol in range(len(rows) - 2):
            for j in range(1, block.longest + 1):
                place = symbol * words + j // _BITS
                is_there = lanes_at(block.codes, j) == symbol
                found = lanes_at(matches, place)
                set_lanes(matches, place, lanes.where(is_there, found | 1 << (j % _BITS), found))
        return
    for j in range(1, block.longest + 1):
        for lane in range(LANES):
            matches[np.uint64(rows[block.codes[j, lane]]), j // _BITS, lane] |= 1 << (j % _BITS)


@inline
def _band_for(block: Block, distances: Lanes, length: int, margin: int) -> _Band:
    """Ukkonen's band for the paths that cost up to 1 + `margin` more than `distances`."""
    excess = block.lengths - length
    spare = distances + (1 + margin) - lanes.maximum(excess, 0 - excess)
    detour = lanes.maximum(spare, 0) >> 1
    # A path's cell is compared with its diagonal neighbour, which may lie one further out.
    low = max(-length, lanes.smallest(lanes.minimum(excess, 0) - detour) - 1)
    high = min(block.longest, lanes.largest(lanes.maximum(excess, 0) + detour) + 1)
    return _Band(low, high, block.longest)


@inline
def _words_of(table: _Table, i: int) -> tuple[int, int, int]:
    """The first and last word of row i in the band, and where in `differences` word 0 would be."""
    first = max(0, i + table.band.low) // _BITS
    last = min(table.band.last_column, i + table.band.high) // _BITS
    return first, last, 3 * (i * table.differences.shape[1] - first)


@inline
def _along(table: _Table, i: int, word: int) -> tuple[Lanes, Lanes]:
    """Where a word of row i rises and falls. Past the band it only rises."""
    _, last, start = _words_of(table, i)
    rises = lanes_at(table.differences, start + 3 * min(word, last) + _RISES)
    if word > last:
        return ~lanes.splat(0, rises), lanes.splat(0, rises)
    return rises, lanes_at(table.differences, start + 3 * word + _FALLS)


@inline
def _down(rises: Lanes, falls: Lanes, level: Lanes) -> tuple[Lanes, Lanes]:
    """Where F rises and falls from one row to the next, given the first's steps and `_LEVEL`."""
    return falls | ~(level | rises), rises & level


@inline
def _net_rise(table: _Table, i: int, word: int, columns: Lanes) -> Lanes:
    rises, falls = _along(table, i, word)
    return lanes.convert(
        lanes.popcount(rises & columns) - lanes.popcount(falls & columns), np.int32
    )


@inline
def _before(word: int, column: Lanes) -> Lanes:
    """The bits of a word that lie before each lane's column."""
    count = lanes.convert(lanes.maximum(column - word * _BITS, 0), np.uint32)
    return lanes.where(count >= _BITS, 2**_BITS - 1, (1 << (count & (_BITS - 1))) - 1)


@leaf
def _forward(block: Block, table: _Table) -> Lanes:
    """Fill the table by Myers's algorithm, and return the distances."""
    candidate, rows, matches, _, differences = table
    nothing = lanes.splat(0, lanes_at(matches, 0))
    first, last, _ = _words_of(table, 0)
    for word in range(last + 1):
        set_lanes(differences, 3 * word + _RISES, ~nothing ^ (word == 0))
        set_lanes(differences, 3 * word + _FALLS, nothing ^ (word == 0))
    distances = lanes.splat(len(candidate) + 1, block.lengths)
    for i in range(1, len(candidate) + 1):
        dropped, (first, last, start) = first, _words_of(table, i)
        if dropped < first:
            distances += _net_rise(table, i - 1, dropped, ~nothing)
        rise_in = nothing | 1
        fall_in = nothing
        own = rows[candidate[i - 1]] * matches.shape[1]
        for word in range(first, last + 1):
            rises, falls = _along(table, i - 1, word)
            equal = lanes_at(matches, own + word) | fall_in
            level = (((equal & rises) + rises) ^ rises) | equal | falls
            up, down = _down(rises, falls, level)
            up, rise_in = (up << 1) | rise_in, up >> (_BITS - 1)
            down, fall_in = (down << 1) | fall_in, down >> (_BITS - 1)
            set_lanes(differences, start + 3 * word + _RISES, down | ~(level | up))
            set_lanes(differences, start + 3 * word + _FALLS, up & level)
            set_lanes(differences, start + 3 * word + _LEVEL, level)
    for word in range(first, last + 1):
        distances += _net_rise(table, len(candidate), word, _before(word, block.lengths + 1))
    return distances


@leaf
def _backward(block: Block, table: _Table, distances: Lanes, sums: _Sums, stamp: int) -> None:
    """Follow the slack from the last row to the first, and add each row's edits to the totals."""
    length = len(table.candidate)
    low, high = lanes.smallest(block.lengths) // _BITS, block.longest // _BITS
    for word in range(low, high + 1):
        end = _before(word, block.lengths + 1) ^ _before(word, block.lengths)
        set_lanes(sums.slack, 2 * word, end)
        set_lanes(sums.slack, 2 * word + 1, end)
    for i in range(length, -1, -1):
        low, high, inserted = _spread_left(table, i, low, high, sums)
        row = _Row(i, 1, low, high, stamp + 2 * i + 1)
        _add_new_symbols(block, table, row, distances, inserted, sums)
        if i:
            deleted, substituted = _step_up(table, i, low, high, sums)
            sums.totals[i - 1, DELETE] += block_cost(block, distances + deleted, -1)
            row = _Row(i - 1, 0, low, high, stamp + 2 * i)
            _add_new_symbols(block, table, row, distances, substituted, sums)
            if low > 0:  # A diagonal step may have led into the word before.
                low -= 1


@inline
def _reach_left(cells: Lanes, open_steps: Lanes) -> Lanes:
    """`cells`, and those from which a run of open steps to the right leads to one (Kogge-Stone)."""
    for shift in (1, 2, 4, 8, 16):
        cells |= (cells & open_steps) >> shift
        open_steps &= open_steps << shift
    return cells


@inline
def _spread_left(table: _Table, i: int, low: int, high: int, sums: _Sums) -> tuple[int, int, Lanes]:
    """Complete the slack of row i and note its insertions' gains.

    Returns the words that the slack spans, and in which lanes an insertion can save 1.
    """
    first, last, _ = _words_of(table, i)
    nothing = lanes.splat(0, lanes_at(sums.slack, 0))
    tight_in = loose_in = saves = nothing
    word = min(high, last)
    used_low = -1
    used_high = -1
    while word >= first and (word >= low or lanes.bits(loose_in != 0)):
        rises, falls = _along(table, i, word)
        tight, loose = tight_in, loose_in
        if word >= low:
            tight |= lanes_at(sums.slack, 2 * word)
            loose |= lanes_at(sums.slack, 2 * word + 1)
        tight = _reach_left(tight, rises)
        loose = _reach_left(loose | tight | ((tight & ~falls) >> 1), rises)
        best, good = tight & rises, (tight & ~falls) | (loose & rises)
        tight_in, loose_in, saves = best << (_BITS - 1), good << (_BITS - 1), saves | best
        set_lanes(sums.slack, 2 * word, tight)
        set_lanes(sums.slack, 2 * word + 1, loose)
        set_lanes(sums.gains[1], 2 * word, best)
        set_lanes(sums.gains[1], 2 * word + 1, good)
        if first == last or lanes.bits(loose != 0):
            used_low, used_high = word, max(used_high, word)
        word -= 1
    return used_low, used_high, saves != 0


@inline
def _step_up(table: _Table, i: int, low: int, high: int, sums: _Sums) -> tuple[Lanes, Lanes]:
    """Carry the slack from row i to the one above, and note the gains of changing that symbol.

    Returns what its deletion adds to each distance, and where a substitution or that saves 1.
    """
    start = _words_of(table, i)[2]
    own = table.rows[table.candidate[i - 1]] * table.matches.shape[1]
    nothing = lanes.splat(0, lanes_at(sums.slack, 0))
    tight_in = loose_in = saves = deletion_saves = deletion_is_free = nothing
    for word in range(high, low - 1, -1):
        rises, falls = _along(table, i - 1, word)
        level = lanes_at(table.differences, start + 3 * word + _LEVEL)
        equal = lanes_at(table.matches, own + word)
        up, down = _down(rises, falls, level)
        tight, loose = lanes_at(sums.slack, 2 * word), lanes_at(sums.slack, 2 * word + 1)
        best, good = tight & ~level, tight | (loose & ~level)
        set_lanes(sums.gains[0], 2 * word, best)
        set_lanes(sums.gains[0], 2 * word + 1, good & ~equal)
        tight_above, loose_above = tight & up, (tight & ~down) | (loose & up)
        deletion_saves, saves = deletion_saves | tight_above, saves | best
        deletion_is_free |= loose_above
        tight, loose = best | (tight & equal), good | (loose & equal)
        set_lanes(sums.slack, 2 * word, tight_above | (tight >> 1) | tight_in)
        set_lanes(sums.slack, 2 * word + 1, loose_above | (loose >> 1) | loose_in)
        tight_in, loose_in = tight << (_BITS - 1), loose << (_BITS - 1)
    if low > 0:
        set_lanes(sums.slack, 2 * low - 2, tight_in)
        set_lanes(sums.slack, 2 * low - 1, loose_in)
    deleted = lanes.convert(deletion_is_free == 0, np.int32)
    return lanes.where(deletion_saves != 0, -1, deleted), (saves | deletion_saves) != 0


@inline_leaf
def _add_new_symbols(
    block: Block, table: _Table, row: _Row, distances: Lanes, saves: Lanes, sums: _Sums
) -> None:
    """Add the substitutions or insertions of a row, given where the best of them `saves` 1."""
    symbol_count = len(sums.stamps)
    lowest = lanes.where(saves, distances - 1, distances)
    usual = losses(block, lowest + 1, row.inserts)
    savings = usual - losses(block, lowest, row.inserts)
    sums.usual[row.position, row.inserts] += lanes.total(usual)
    gains, totals = sums.gains[row.inserts], sums.totals[row.position, row.inserts * symbol_count :]
    for word in range(row.low, row.high + 1):
        cells = lanes.where(saves, lanes_at(gains, 2 * word), lanes_at(gains, 2 * word + 1))
        set_lanes(gains, 2 * word, cells)
    if symbol_count <= _FEW_SYMBOLS:
        for symbol in range(symbol_count):
            found = lanes.splat(0, lanes_at(gains, 0))
            own = symbol * table.matches.shape[1]
            for word in range(row.low, row.high + 1):
                found |= lanes_at(gains, 2 * word) & lanes_at(table.matches, own + word)
            totals[symbol] -= lanes.total(lanes.where(found != 0, savings, 0.0))
        return
    set_lanes(sums.savings, 0, savings)
    for word in range(row.low, row.high + 1):
        cells = lanes.where(savings != 0, lanes_at(gains, 2 * word), 0)
        _save_at(block, cells & ~np.uint32(word == 0), word, row.stamp, totals, sums)


@inline
def _save_at(block: Block, cells: Lanes, word: int, stamp: int, totals: Array, sums: _Sums) -> None:
    """Take each lane's saving off the totals of the symbols that it has at `cells`."""
    while lanes.bits(cells != 0):
        pending = lanes.bits(cells != 0)
        set_lanes(sums.places, 0, lanes.popcount(~cells & (cells - 1)) + word * _BITS)
        cells &= cells - 1
        while pending:
            lane = trailing_zeros(pending)
            pending &= pending - np.uint64(1)
            symbol = np.uint32(block.codes[sums.places[lane], lane])
            # A string that has the symbol at two such cells still saves only once.
            totals[symbol] -= sums.savings[lane] * (sums.stamps[symbol, lane] != stamp)
            sums.stamps[symbol, lane] = stamp
