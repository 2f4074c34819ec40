"""Redundant hash addressing: each n-gram points to the references that hold it, and votes."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.distinct import mix, same_codes

_ABSENT = -1
# An n-gram that one reference in this many holds gets a full row of counts, which SIMD adds faster.
_COMMON_SHARE = 12


class GramTable(NamedTuple):
    """An open hash table of n-grams. Each is known by a place where it stands in `codes`."""

    n: int
    codes: Array
    slots: Array  # The number of an n-gram, or _ABSENT; a power of two long.
    places: Array  # By number.


class Postings(NamedTuple):
    """For each n-gram of some references, who holds it and how often."""

    grams: GramTable
    gram_counts: Array  # (references,): how many n-grams each has
    starts: Array  # (n-grams + 1,), into `holders` and `repeats`
    holders: Array
    repeats: Array
    common_rows: Array  # (n-grams,): the row in `common`, or _ABSENT
    common: Array  # (common n-grams, references): repeats


@inline
def _slot_of(table: GramTable, gram: Array) -> int:
    state = np.uint64(0)
    for symbol in gram:
        state = (state + np.uint64(symbol) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    slot = int(mix(state) >> np.uint64(1)) & (len(table.slots) - 1)
    while table.slots[slot] != _ABSENT:
        place = table.places[table.slots[slot]]
        if same_codes(gram, table.codes[place : place + table.n]):
            break
        slot = (slot + 1) & (len(table.slots) - 1)
    return slot


@kernel
def _number_grams(
    codes: Array, offsets: Array, n: int, symbol_count: int
) -> tuple[GramTable, Array]:
    """The table of all n-grams, and the number of the one that starts at each position."""
    most, size = int(min(len(codes), float(symbol_count) ** n)), 2
    while size < 2 * most:
        size *= 2
    table = GramTable(n, codes, np.full(size, _ABSENT, np.int32), np.empty(most, np.int64))
    numbers, count = np.empty(len(codes), np.int32), 0
    for reference in range(len(offsets) - 1):
        for place in range(offsets[reference], offsets[reference + 1] - n + 1):
            slot = _slot_of(table, codes[place : place + n])
            if table.slots[slot] == _ABSENT:
                table.slots[slot], table.places[count] = count, place
                count += 1
            numbers[place] = table.slots[slot]
    return GramTable(n, codes, table.slots, table.places[:count]), numbers


@kernel
def build_postings(codes: Array, offsets: Array, n: int, symbol_count: int) -> Postings:
    """Index the n-grams of packed references, in time linear in their symbols."""
    grams, numbers = _number_grams(codes, offsets, n, symbol_count)
    count, gram_total = len(offsets) - 1, len(grams.places)
    gram_counts, starts = np.empty(count, np.int32), np.zeros(gram_total + 1, np.int64)
    last_holder = np.full(gram_total, _ABSENT, np.int32)
    for reference in range(count):
        gram_counts[reference] = max(0, offsets[reference + 1] - offsets[reference] - n + 1)
        for gram in numbers[offsets[reference] : offsets[reference] + gram_counts[reference]]:
            starts[gram + 1] += last_holder[gram] != reference
            last_holder[gram] = reference

    common_rows, common_total = np.full(gram_total, _ABSENT, np.int32), 0
    for gram in range(gram_total):
        if starts[gram + 1] * _COMMON_SHARE >= count:
            common_rows[gram], starts[gram + 1] = common_total, 0
            common_total += 1
        starts[gram + 1] += starts[gram]

    common = np.zeros((common_total, count), np.int32)
    holders, repeats = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.int32)
    ends = starts.copy()
    for reference in range(count):
        for gram in numbers[offsets[reference] : offsets[reference] + gram_counts[reference]]:
            if common_rows[gram] != _ABSENT:
                common[common_rows[gram], reference] += 1
                continue
            if ends[gram] == starts[gram] or holders[ends[gram] - 1] != reference:
                holders[ends[gram]] = reference
                ends[gram] += 1
            repeats[ends[gram] - 1] += 1
    return Postings(grams, gram_counts, starts, holders, repeats, common_rows, common)


@kernel
def vote(postings: Postings, codes: Array, offsets: Array, out: Array, first_column: int) -> None:
    """Write the feature distances from packed queries to the references of `postings`."""
    grams, gram_counts, starts, holders, repeats, common_rows, common = postings
    tally, found = np.zeros(len(grams.places), np.int32), np.empty(len(grams.places), np.int32)
    for query in range(len(offsets) - 1):
        own_count = np.int32(max(0, offsets[query + 1] - offsets[query] - grams.n + 1))
        found_total = 0
        for place in range(offsets[query], offsets[query] + own_count):
            gram = grams.slots[_slot_of(grams, codes[place : place + grams.n])]
            if gram != _ABSENT:
                if not tally[gram]:
                    found[found_total] = gram
                    found_total += 1
                tally[gram] += 1
        distances = out[query, first_column : first_column + len(gram_counts)]
        for reference in range(len(distances)):
            distances[reference] = max(own_count, gram_counts[reference])
        for gram in found[:found_total]:
            own_repeats, tally[gram] = tally[gram], 0
            if common_rows[gram] != _ABSENT:
                row = common[common_rows[gram]]
                for reference in range(len(distances)):
                    distances[reference] -= min(own_repeats, row[reference])
            for entry in range(np.uint64(starts[gram]), np.uint64(starts[gram + 1])):
                distances[np.uint32(holders[entry])] -= min(own_repeats, repeats[entry])
