"""Redundant hash addressing: each n-gram points to the references that hold it, and votes."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import hash_span, intern, look_up, new_table
from stringsom.runtime.jit import kernel

_ABSENT = -1
# An n-gram that one reference in this many holds gets a full row of counts, which SIMD adds faster.
_COMMON_SHARE = 12


class Postings(NamedTuple):
    """For each n-gram of some references, who holds it and how often."""

    n: int
    table: Array  # From the hash of an n-gram to its number.
    gram_counts: Array  # (references,): how many n-grams each has
    starts: Array  # (n-grams + 1,), into `holders` and `repeats`
    holders: Array
    repeats: Array
    common_rows: Array  # (n-grams,): the row in `common`, or _ABSENT
    common: Array  # (common n-grams, references): repeats


@kernel
def build_postings(codes: Array, offsets: Array, n: int, symbol_count: int) -> Postings:
    """Index the n-grams of packed references, in time linear in their symbols."""
    count, most = len(offsets) - 1, int(min(len(codes), float(symbol_count) ** n))
    table, numbers, gram_total = new_table(most), np.empty(len(codes), np.int32), 0
    gram_counts, starts = np.empty(count, np.int32), np.zeros(most + 1, np.int64)
    last_holder = np.full(most, _ABSENT, np.int32)
    for reference in range(count):
        gram_counts[reference] = max(0, offsets[reference + 1] - offsets[reference] - n + 1)
        for place in range(offsets[reference], offsets[reference] + gram_counts[reference]):
            gram = numbers[place] = intern(table, hash_span(codes, place, place + n), gram_total)
            gram_total += gram == gram_total
            starts[gram + 1] += last_holder[gram] != reference
            last_holder[gram] = reference
    starts = starts[: gram_total + 1]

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
    return Postings(n, table, gram_counts, starts, holders, repeats, common_rows, common)


@kernel
def vote(postings: Postings, codes: Array, offsets: Array, out: Array, first_column: int) -> None:
    """Write the feature distances from packed queries to the references of `postings`."""
    n, table, gram_counts, starts, holders, repeats, common_rows, common = postings
    tally, found = np.zeros(len(common_rows), np.int32), np.empty(len(common_rows), np.int32)
    for query in range(len(offsets) - 1):
        own_count = np.int32(max(0, offsets[query + 1] - offsets[query] - n + 1))
        found_total = 0
        for place in range(offsets[query], offsets[query] + own_count):
            gram = look_up(table, hash_span(codes, place, place + n))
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
