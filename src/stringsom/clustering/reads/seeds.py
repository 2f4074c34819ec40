"""An index of the k-mers that strings share, whichever strand they are of."""

from typing import NamedTuple

import numpy as np

from stringsom.clustering.reads.settings import SEEDS_A_HIT, Search
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, extend, intern, new_table
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.nucleotides import bases_of, list_kmers
from stringsom.symbols.packed import Packed, offsets_of

_SHORTEST_KMER, _LONGEST_KMER = 4, 16
_LOW_HALF = 2**32 - 1


class Seeds(NamedTuple):
    """A *reading* is a string on one strand: twice its number, plus 1 if it is turned round."""

    keys: Array  # Sorted: a seed's hash in the high half, and a reading that has it in the low.
    # The seeds of string s are ``shared[offsets[s]:ends[s]]``, but for those that no earlier one
    # has. Each is where its keys start, in the high half, and twice their number plus the strand.
    shared: Array
    offsets: Array
    ends: Array


def index_seeds(strings: Packed, search: Search) -> Seeds:
    """Take as seeds the k-mers with the least hashes, so that similar strings take the same."""
    unique = int(np.ceil(np.log(len(strings.codes) + 1) / np.log(4))) + search.extra_bases
    fitting = min(unique, np.median(strings.lengths) // 3)
    k = int(np.clip(fitting, _SHORTEST_KMER, _LONGEST_KMER))
    source = strings.codes, strings.offsets, strings.longest
    keys, counts = _list_seeds(source, bases_of(strings.alphabet), k, float(search.seeds))
    keys.sort()
    offsets = offsets_of(counts)
    shared = np.empty(len(keys), np.int64)
    ends = offsets[:-1].copy()
    _share_out(keys, shared, ends)
    return Seeds(keys, shared, offsets, ends)


@kernel
def _list_seeds(
    strings: tuple[Array, Array, int], bases: Array, k: int, density: float
) -> tuple[Array, Array]:
    """The keys, unsorted, and how many each string has."""
    codes, offsets, longest = strings
    # Room for every k-mer costs nothing until it is written to.
    keys, counts = np.empty(len(codes) + 1, np.int64), np.empty(len(offsets) - 1, np.int64)
    kmers, used = np.empty((longest, 2), np.uint32), 0
    for number in range(len(counts)):
        read = codes[offsets[number] : offsets[number + 1]]
        before = used
        highest = _LOW_HALF * density / np.sqrt(max(len(read), 1))
        for place in range(list_kmers(bases, read, k, kmers)):
            forward, backward = kmers[place, 0], kmers[place, 1]
            hashed = _scrambled(min(forward, backward))
            keys[np.uint64(used)] = hashed << 32 | 2 * number + (backward < forward)
            used += hashed <= highest
        counts[number] = used - before
    return keys[:used], counts


@inline
def _scrambled(kmer: int) -> int:
    """A hash of 32 bits that is different for each k-mer."""
    mixed = (np.int64(kmer) + 1) * 0x2C1B3C6D & _LOW_HALF
    return int((mixed ^ mixed >> 15) * 0x297A2D39 & _LOW_HALF)


@kernel
def _share_out(keys: Array, shared: Array, ends: Array) -> None:
    start = 0
    for stop in range(1, len(keys) + 1):
        if stop == len(keys) or keys[stop] >> 32 != keys[start] >> 32:
            for key in keys[start + 1 : stop]:
                number = (key & _LOW_HALF) >> 1
                shared[ends[number]] = start << 32 | 2 * (stop - start) + (key & 1)
                ends[number] += 1
            start = stop


@kernel
def candidates(seeds: Seeds, number: int, most_holders: int) -> tuple[Array, Array]:
    """The earlier readings that share seeds with a string, and a score for each.

    A seed scores by its rarity, so those of primers count for little.
    """
    own = seeds.shared[seeds.offsets[number] : seeds.ends[number]]
    most, count = most_holders * len(own), 0
    table, readings = new_table(most), np.empty(most, np.int64)
    scores, hits = np.zeros(most), np.zeros(most, np.int64)
    for seed in own:
        start, holders = seed >> 32, (seed & _LOW_HALF) >> 1
        rarity = np.log(1 + len(seeds.ends) / holders)
        for key in seeds.keys[start : start + min(holders, most_holders)]:
            reading = (key & _LOW_HALF) ^ (seed & 1)
            if reading >= 2 * number:
                break
            place = intern(table, extend(EMPTY, reading), count)
            readings[place], count = reading, count + (place == count)
            scores[place] += rarity
            hits[place] += 1
    fewest = 1 + (seeds.offsets[number + 1] - seeds.offsets[number]) // SEEDS_A_HIT
    for place in range(count):
        scores[place] *= hits[place] >= fewest
    return readings[:count], scores[:count]
