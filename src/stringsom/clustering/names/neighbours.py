"""Pairs of strings that may belong together, found in time linear in their number.

Each string gets a sketch: for each of 64 random races, which of its n-grams wins, the rare ones
being quicker (weighted MinHash). Two strings agree on a race about as often as they share weight.
Sorting by a few races brings like strings side by side, and each keeps the best that it meets.
"""

import numpy as np

from stringsom.metrics.hash_addressing import Bags
from stringsom.metrics.tfidf import rarity
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import load_n, splat, total, where
from stringsom.runtime.progress import track

_RACES = 64
_SORTS = 32
_KEPT = 8
# The strings of a large group keep only one another. Ties to whoever is next link it to the rest.
_SORTS_THAT_LINK = 2
_NARROWEST_WINDOW, _PAIRS_A_SORT = 12, 2**17

_LOW = 2**32 - 1


def likely_pairs(bags: Bags) -> Array:
    """About ten pairs for each string, as sorted `pair_keys`."""
    count = len(bags.totals)
    holders = np.bincount(bags.grams.members)
    paces = np.where(holders > 1, rarity(holders, count) ** -2, np.inf)
    sketches = _sketch(bags, paces.astype(np.float32))
    kept, links = np.zeros((count, _KEPT), np.int64), []
    window = max(_NARROWEST_WINDOW, _PAIRS_A_SORT // count)
    for sort in track(range(_SORTS), "Finding neighbours", _SORTS):
        order = _sorted_by(sketches, sort * _RACES // _SORTS)
        _meet(sketches.take(order, axis=0), order, window, kept)
        if sort < _SORTS_THAT_LINK:
            links.append(pair_keys(order[:-1], order[1:]))
    best = pair_keys(np.arange(count)[:, None], kept & _LOW)[kept > 0]
    return sorted_once(np.concatenate([best, *links]))


def pair_keys(firsts: Array, seconds: Array) -> Array:
    """An int64 for each pair of indices, the same in either order."""
    return np.asarray(
        np.minimum(firsts, seconds).astype(np.int64) << 32 | np.maximum(firsts, seconds)
    )


def ends_of(keys: Array) -> tuple[Array, Array]:
    """The lower and the higher index of each of `pair_keys`."""
    return keys >> 32, keys & _LOW


def sorted_once(keys: Array) -> Array:
    """`np.unique`, which takes many times as long. It sorts `keys` in place."""
    keys.sort()
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])


def _sorted_by(sketches: Array, race: int) -> Array:
    """The order of the strings by their winners from `race` on."""
    winners = sketches.take(np.arange(race, race + 8), axis=1, mode="wrap")
    mask = 2 ** len(sketches).bit_length() - 1
    keys = winners.view("<i8").ravel() & ~mask | np.arange(len(sketches))
    return np.asarray(np.sort(keys) & mask)


@kernel
def _sketch(bags: Bags, paces: Array) -> Array:
    """A byte for the winner of each race. An n-gram that no other string holds never wins."""
    starts, grams, _ = bags.grams
    sketches, best = np.empty((len(bags.totals), _RACES), np.uint8), np.empty(_RACES, np.float32)
    for string in range(len(sketches)):
        best[:] = np.inf
        for gram in grams[starts[string] : starts[string + 1]]:
            seed, pace = np.uint32(bags.hashes[gram]), paces[gram]
            for race in range(_RACES):
                best[race] = min(best[race], _draw(seed, race) * pace)
        sketches[string] = best.view(np.uint32) % 251
    return sketches


@inline
def _draw(seed: np.uint32, race: int) -> np.float32:
    state = np.uint32(np.uint32(seed ^ np.uint32(race * 0x9E3779B9)) * np.uint32(0x85EBCA6B))
    return np.float32(np.uint32(np.uint32(state ^ state >> np.uint32(15)) * np.uint32(0xC2B2AE35)))


@kernel
def _meet(sketches: Array, order: Array, window: int, kept: Array) -> None:
    """Compare each string with the next `window` in `order`, which `sketches` are in.

    A row of `kept` has a string's best so far, worst first: the races agreed on, then the index.
    """
    bars = np.empty(len(order), np.int64)
    for place, string in enumerate(order):
        bars[place] = kept[string, 0] >> 32
    for place, string in enumerate(order):
        for later in range(place + 1, min(place + 1 + window, len(order))):
            agreed = _agreement(sketches, place, later)
            if agreed > bars[place]:
                bars[place] = _keep(kept, string, agreed << 32 | order[later])
            if agreed > bars[later]:
                bars[later] = _keep(kept, order[later], agreed << 32 | string)


@inline
def _agreement(sketches: Array, first: int, second: int) -> int:
    own, other = load_n(sketches, first * _RACES, _RACES), load_n(sketches, second * _RACES, _RACES)
    return int(total(where(own == other, splat(1, own), 0)))


@leaf
def _keep(kept: Array, string: int, entry: int) -> int:
    """Put a new `entry` in place of a string's worst, and return the agreement to beat."""
    place = 0
    for rank in range(1, _KEPT):
        place += kept[string, rank] <= entry
    if kept[string, place] != entry:
        for rank in range(place):
            kept[string, rank] = kept[string, rank + 1]
        kept[string, place] = entry
    return int(kept[string, 0] >> 32)
