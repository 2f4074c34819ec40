"""The loops over many lists, each with a candidate of its own. They run compiled or as Python."""

from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.descent import Bounds, Effort, descend, sharpness
from stringsom.averages.scorers.generic import lay_out, score
from stringsom.averages.scorers.members import Loss, Members
from stringsom.averages.scorers.mutations import growth, mutated
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import string_at

FREE = -1  # A length.


class Batch(NamedTuple):
    """Lists of packed strings, a packed start for each, and what their averages are to be."""

    strings: tuple[Array, Array]
    starts: tuple[Array, Array]
    lists: tuple[Array, Array, Array]  # A `Lists`.
    symbol_count: int
    loss: Loss
    length: int
    longest: int  # Of any string that is averaged.


def descend_all(costs: Any, batch: Batch, effort: Effort) -> tuple[Array, Array, Array]:
    """The codes and offsets of each list's local optimum, and its cost and `sharpness`."""
    count = len(batch.starts[1]) - 1
    unused = np.full(batch.symbol_count, -1, np.int32)
    codes = np.empty(0, np.int32)
    offsets = np.zeros(count + 1, np.int64)
    scores = np.zeros((count, 2))
    for index in range(count):
        members, best, bounds = _localize(batch, index, unused)
        if len(members.weights):
            optimum = descend(lay_out(costs, members), best, bounds, effort)
            best = optimum.codes
            scores[index, 0], scores[index, 1] = optimum.cost, sharpness(optimum)
        codes = _appended(codes, offsets, index, best, members.symbols)
    return codes[: offsets[-1]], offsets, scores


def edit_all(costs: Any, batch: Batch, edit_count: int) -> tuple[Array, Array, Array]:
    """The codes and offsets of the best few edits of each start, and the starts' own costs."""
    count = len(batch.starts[1]) - 1
    unused = np.full(batch.symbol_count, -1, np.int32)
    codes = np.empty(0, np.int32)
    offsets = np.zeros(count * edit_count + 1, np.int64)
    scores = np.zeros((count, 2))
    for index in range(count):
        members, start, bounds = _localize(batch, index, unused)
        totals = np.empty((0, 2))
        if len(members.weights):
            scores[index, 0], totals = score(lay_out(costs, members), start)
        for place, edit in enumerate(_lowest(start, totals, bounds, edit_count)):
            edited = _with_edit(start, edit, len(members.symbols))
            codes = _appended(codes, offsets, index * edit_count + place, edited, members.symbols)
    return codes[: offsets[-1]], offsets, scores


COMPILED = {loop: kernel(loop) for loop in (descend_all, edit_all)}


@kernel
def _localize(batch: Batch, index: int, local: Array) -> tuple[Members, Array, Bounds]:
    """One list and its start, over their own symbols. `local` is -1 for each, before and after."""
    (_, ends), (all_members, weights, list_offsets) = batch.strings, batch.lists
    entries = slice(list_offsets[index], list_offsets[index + 1])
    members = all_members[entries]
    start = string_at(batch.starts, index)
    offsets = np.zeros(len(members) + 1, np.int64)
    longest = len(start)
    for place, member in enumerate(members):
        length = ends[member + 1] - ends[member]
        offsets[place + 1], longest = offsets[place] + length, max(longest, length)
    codes = np.empty(offsets[-1] + len(start), np.int32)
    for place, member in enumerate(members):
        for position, symbol in enumerate(string_at(batch.strings, member)):
            codes[np.uint64(offsets[place] + position)] = symbol
    for position, symbol in enumerate(start):
        codes[offsets[-1] + position] = symbol
    symbols, end = _renumber(codes, local), offsets[-1]
    bounds = Bounds(batch.length, batch.length)
    if batch.length == FREE:
        bounds = Bounds(0, 2 * min(longest, batch.longest))
    own = Members(symbols, codes[:end], offsets, weights[entries], batch.loss)
    return own, codes[end:], bounds


@inline
def _renumber(codes: Array, local: Array) -> Array:
    """Number the symbols in place in the order that they come, and return their old codes."""
    symbols = np.empty(max(min(len(codes), len(local)), 1), np.int32)
    count = 0
    for position in range(len(codes)):
        symbol = np.uint32(codes[position])
        if local[symbol] < 0:
            local[symbol], symbols[count] = count, symbol
            count += 1
        codes[position] = local[symbol]
    for symbol in symbols[:count]:
        local[symbol] = -1
    if not count and len(local):  # Empty strings still need a symbol, to be brought to a length.
        symbols[0], count = 0, 1
    return symbols[:count]


@kernel
def _appended(codes: Array, offsets: Array, index: int, string: Array, symbols: Array) -> Array:
    """`codes`, or a larger copy, with a localized `string` as number `index`."""
    offsets[index + 1] = offsets[index] + len(string)
    if offsets[index + 1] > len(codes):
        codes, kept = np.empty(2 * offsets[index + 1], np.int32), codes
        for position in range(offsets[index]):
            codes[position] = kept[position]
    for position, symbol in enumerate(string):
        codes[offsets[index] + position] = symbols[symbol]
    return codes


@kernel
def _lowest(start: Array, totals: Array, bounds: Bounds, count: int) -> Array:
    """The flat places of the lowest totals, lowest first, and -1 where there are no more."""
    places, lowest = np.full(count, -1), np.full(count, np.inf)
    symbol_count = totals.shape[1] // 2 - 1
    for position in range(len(totals)):
        for column, total in enumerate(totals[position]):
            if not total < lowest[-1]:
                continue
            change = growth(column, symbol_count)
            if change and not bounds.shortest <= len(start) + change <= bounds.longest:
                continue
            symbol = column - symbol_count if change > 0 else start[position]
            if change and position and symbol == start[position - 1]:
                continue  # The same edit at the start of this run gives the same string.
            rank = count - 1
            while rank and total < lowest[rank - 1]:
                places[rank], lowest[rank] = places[rank - 1], lowest[rank - 1]
                rank -= 1
            places[rank], lowest[rank] = position * totals.shape[1] + column, total
    return places


@kernel
def _with_edit(start: Array, place: int, symbol_count: int) -> Array:
    columns = np.full(len(start) + 1, -1)
    if place >= 0:
        position, column = divmod(place, 2 * symbol_count + 2)
        columns[position] = column
    return mutated(start, columns, symbol_count)
