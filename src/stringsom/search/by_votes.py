"""Exact search under the feature distance, by redundant hash addressing.

The references are in the order of their lengths, so each list of holders is too. The query's
n-grams vote among the references of one length at a time, its own first. Lengths that differ from
it by more than the k-th distance so far are never visited. Within a length every reference is
judged, as one without a vote can still be the nearest.
"""

import numpy as np

from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.votes import GramTable, Postings, _slot_of, build_postings
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import GAVE_UP, Found, keep_least, key_of, most_candidates, split_keys
from stringsom.storage.model_file import State, checked_array, checked_offsets
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import MAX_STRING_LENGTH

_REFERENCES_A_VOTE = 8192  # Their distances stay in the first-level cache.
_STRIDE = 64
ABSENT = -1


class FeatureSearch(Search[FeatureDistance]):
    """The search under the feature distance."""

    has_filter = True

    def __init__(
        self, references: Packed, metric: FeatureDistance, saved: State | None = None
    ) -> None:
        super().__init__(references, metric)
        n = min(int(metric.n), MAX_STRING_LENGTH + 1)
        if saved is None:
            self.order = references.lengths.argsort(kind="stable")
            ordered = references[self.order]
            self.postings = build_postings(ordered.codes, ordered.offsets, n, len(ordered.alphabet))
        else:
            count = len(references)
            self.order = checked_array(saved["order"], np.int64, [count], 0, count - 1)
            self.postings = _checked_postings(saved, n, references)
        self.first_place = offsets_of(np.bincount(np.maximum(references.lengths - n + 1, 0)))

    def state(self) -> State:
        lists = self.postings._asdict()
        grams = lists.pop("grams")
        return {"order": self.order, "grams": [grams.codes, grams.slots, grams.places], **lists}

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        radius = int(min(wanted.max_distance, MAX_STRING_LENGTH))
        index = self.postings, self.order, self.first_place
        return Found(*_search(*index, queries.codes, queries.offsets, wanted.k, radius))


def _checked_postings(saved: State, n: int, references: Packed) -> Postings:
    codes, slots, places = saved["grams"]
    count, gram_total = len(references), len(places)
    grams = GramTable(
        n,
        checked_array(codes, np.int32, [len(references.codes)]),
        checked_array(slots, np.int32, [None], ABSENT, gram_total - 1),
        checked_array(places, np.int64, [None], 0, len(codes) - n),
    )
    if len(slots).bit_count() != 1 or ABSENT not in slots:
        raise ValueError("the table of n-grams has no room or an impossible size")
    holders = checked_array(saved["holders"], np.int32, [None], 0, count - 1)
    common = checked_array(saved["common"], np.int32, [None, count])
    return Postings(
        grams,
        checked_array(saved["gram_counts"], np.int32, [count]),
        checked_offsets(saved["starts"], len(holders), gram_total),
        holders,
        checked_array(saved["repeats"], np.int32, [len(holders)]),
        checked_array(saved["common_rows"], np.int32, [gram_total], ABSENT, len(common) - 1),
        common,
    )


@kernel
def _search(
    postings: Postings,
    order: Array,
    first_place: Array,
    queries: Array,
    bounds: Array,
    k: int,
    radius: int,
) -> tuple[Array, Array, Array]:
    keys = np.empty(most_candidates(len(order)), np.int64)
    counts, total = np.empty(len(bounds) - 1, np.int64), 0
    found = np.empty(len(counts) * min(k, len(keys)), np.int64)
    tally = np.zeros(len(postings.grams.places), np.int32)
    grams = np.empty((len(queries), 2), np.int32)
    distances = np.empty(_REFERENCES_A_VOTE, np.int32)
    for row in range(len(counts)):
        query = queries[bounds[row] : bounds[row + 1]]
        own, kinds = tally_grams(postings.grams, query, tally, grams)
        count, bound, turn = 0, key_of(radius + 1, 0), 0
        while count != GAVE_UP and (turn + 1) // 2 <= min(bound >> 32, own + len(first_place)):
            size = own + (turn + 1) // 2 * (1 - turn % 2 * 2)  # own, own - 1, own + 1, ...
            turn += 1
            if 0 <= size < len(first_place) - 1:
                for first in range(first_place[size], first_place[size + 1], len(distances)):
                    some = distances[: first_place[size + 1] - first]
                    vote_among(postings, own, grams[:kinds], first, some)
                    count, bound = _gather(some, order[first:], keys, count, bound, k)
                    if count == GAVE_UP:
                        break
        counts[row] = count if count == GAVE_UP else keep_least(keys[:count], k)
        for place in range(counts[row]):
            found[total] = keys[place]
            total += 1
    indices, found_distances = split_keys(found[:total])
    return counts, indices, found_distances


@leaf
def _gather(
    distances: Array, indices: Array, keys: Array, count: int, bound: int, k: int
) -> tuple[int, int]:
    """Add the keys below `bound` to the `count` there are. Return the new count and bound."""
    for start in range(0, len(distances), _STRIDE):
        some = distances[start : start + _STRIDE]
        if _least(some) > bound >> 32:
            continue
        for place, distance in enumerate(some):
            key = key_of(distance, indices[start + place])
            if key < bound:
                if count == len(keys):
                    return GAVE_UP, bound
                keys[count] = key
                count += 1
                if count >= 2 * k:
                    count = keep_least(keys[:count], k)
                    bound = keys[count - 1]
    return count, bound


@leaf
def _least(values: Array) -> int:
    least = values[0]
    for place in range(len(values)):
        least = min(least, values[place])
    return least  # type: ignore[no-any-return]


@leaf
def tally_grams(table: GramTable, query: Array, tally: Array, grams: Array) -> tuple[int, int]:
    """Write a row (number, repeats) into `grams` for each n-gram of `query` that `table` has.

    Returns how many n-grams the query has, and how many rows. `tally` is zero before and after.
    """
    own_count, kinds = max(0, len(query) - table.n + 1), 0
    for place in range(own_count):
        gram = table.slots[_slot_of(table, query[place : place + table.n])]
        if gram != ABSENT:
            if not tally[gram]:
                grams[kinds, 0] = gram
                kinds += 1
            tally[gram] += 1
    for row in range(kinds):
        grams[row, 1], tally[grams[row, 0]] = tally[grams[row, 0]], 0
    return own_count, kinds


@leaf
def vote_among(postings: Postings, own_count: int, grams: Array, first: int, out: Array) -> None:
    """Write one tallied query's distances to the ``len(out)`` references from `first` on."""
    _, gram_counts, starts, holders, repeats, common_rows, common = postings
    sizes = gram_counts[first:]
    for reference in range(len(out)):
        out[reference] = max(np.int32(own_count), sizes[reference])
    for row in range(len(grams)):
        gram, own_repeats = grams[row, 0], grams[row, 1]
        if common_rows[gram] != ABSENT:
            counts = common[common_rows[gram], first:]
            for reference in range(len(out)):
                out[reference] -= min(own_repeats, counts[reference])
        start, stop = starts[gram], starts[gram + 1]
        while first and start < stop:
            middle = (start + stop) // 2
            start, stop = (middle + 1, stop) if holders[middle] < first else (start, middle)
        for entry in range(np.uint64(start), np.uint64(starts[gram + 1])):
            place = np.uint64(holders[entry] - first)
            if place >= np.uint64(len(out)):
                break
            out[place] -= min(own_repeats, repeats[entry])
