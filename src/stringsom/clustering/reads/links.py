"""Link each string to the nearest earlier one that is found, and follow the links to roots."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.settings import LENGTH_NOISE
from stringsom.clustering.reads.seeds import Seeds, candidates, index_seeds
from stringsom.clustering.reads.settings import Search
from stringsom.metrics.unit.band import bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices_by_cost
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.reductions import argmax
from stringsom.symbols.nucleotides import complements_of, reverse_complement
from stringsom.symbols.packed import Packed

_SYMBOLS_A_CHUNK = 300_000


class Links(NamedTuple):
    """The link of each string. One that has none is linked to itself."""

    readings: Array  # Twice the number of the other string, plus 1 if it is of the other strand.
    edits: Array
    lengths: Array  # Of the longer of the two, or of the part of it that a fragment covers.

    @property
    def exist(self) -> Array:
        """Whether each string is linked to another."""
        return np.not_equal(self.readings, 2 * np.arange(len(self.readings)))

    @property
    def shares(self) -> Array:
        """The edits a base."""
        return self.edits / np.maximum(self.lengths, 1)

    def within(self, threshold: Array) -> Array:
        """Whether each string has a link of at most the edits that its length allows."""
        return np.logical_and(self.exist, self.edits <= threshold.take(self.lengths, mode="clip"))

    def roots(self, is_kept: Array) -> Array:
        """The reading in which the kept links from each string end."""
        readings = np.where(is_kept, self.readings, 2 * np.arange(len(is_kept)))
        while ((further := readings[readings >> 1] ^ (readings & 1)) != readings).any():
            readings = further
        return readings


def link(strings: Packed, limits: Array, search: Search, n_jobs: int) -> Links:
    """A link has at most `limits[n]` edits, where n bases were compared."""
    limits = limits.take(np.arange(strings.longest + 1), mode="clip")  # A draft can outgrow it.
    source = strings.codes, strings.offsets, complements_of(strings.alphabet)[1]
    runs = [(run.start, run.stop) for run in slices_by_cost(strings.lengths, _SYMBOLS_A_CHUNK)]
    shared = source, index_seeds(strings, search), limits, search
    found = map_chunks(_link_run, runs, *shared, n_jobs=n_jobs, description="Linking reads")
    return Links(*np.concatenate(found).T)


@kernel
def _link_run(
    strings: tuple[Array, Array, Array],
    seeds: Seeds,
    limits: Array,
    search: Search,
    run: tuple[int, int],
) -> Array:
    codes, offsets, complements = strings
    found, scratch = np.empty((run[1] - run[0], 3), np.int64), np.empty(len(limits), np.int32)
    for place, number in enumerate(range(run[0], run[1])):
        read = codes[offsets[number] : offsets[number + 1]]
        reverse_complement(read, complements, scratch)
        readings, scores = candidates(seeds, number, search.holders)
        nearest = (2 * number, len(limits), len(read))
        least_score = 0.0
        for _ in range(min(search.tries, len(scores))):
            best = argmax(scores)
            if scores[best] <= least_score:
                break
            reading = readings[best]
            own = scratch[: len(read)] if reading & 1 else read
            other = codes[offsets[reading >> 1] : offsets[(reading >> 1) + 1]]
            is_part = search.takes_parts and len(own) < (1 - LENGTH_NOISE) * len(other)
            length = len(own) if is_part else max(len(own), len(other))
            limit = min(limits[length], nearest[1] - 1)
            edits = _distance(own, other, limit, is_part)
            if edits <= limit:
                nearest = (reading, edits, length)
                least_score = scores[best] / 2
            scores[best] = 0
        found[place, 0], found[place, 1], found[place, 2] = nearest
    return found


@leaf
def _distance(read: Array, other: Array, limit: int, is_part: bool) -> int:
    """A read that `is_part` may be the start of the other, or its end."""
    edits = bounded_distance(read, other, limit, False)
    if is_part:
        for start in (0, len(other) - len(read)):
            edits = min(edits, bounded_distance(read, other[start:][: len(read)], limit, False))
    return edits
