"""Choose the level at which to stop merging.

Variants of one name merge early, and different names late. The best level lies in the lull between
the two. A lull can be faint, so each level is scored on several signs.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from stringsom.clustering.names.settings import (
    HIGHEST_LEVELS,
    INFLECTED_SHARE,
    SHORT_LISTS,
    SIGN_WEIGHTS,
)
from stringsom.clustering.names.spaces import Space
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

LEVELS = np.arange(19) / 20  # As shares of the distance between strings with nothing in common.

_DIRT_LEVEL = 6  # The strings that have merged by this level show how dirty a list is.
_FEWEST_PAIRS, _MOST_PAIRS = 20, 1000
_DIGITS = re.compile(r"\d+")
_PRIOR = 5  # Added to counts, so that a short list says little and gets a middling level.


def best_level(
    space: Space, partitions: Sequence[Array], spellings: Packed, is_default_distance: bool
) -> int:
    """Which of `LEVELS` to stop at, given the points' roots at each."""
    if _are_inflected(spellings, space.points, partitions[_DIRT_LEVEL]):
        return 0
    found = signs(partitions, space.weights, len(spellings))
    column = 0 if is_default_distance else 1
    scores = np.sum([SIGN_WEIGHTS[name][column] * found[name] for name in found], axis=0)
    return int(scores[open_levels(space, is_default_distance)].argmax())


def open_levels(space: Space, is_default_distance: bool) -> Array:
    """Which levels may be chosen: the first so many."""
    highest = np.interp(len(space.weights), SHORT_LISTS, HIGHEST_LEVELS)
    return np.asarray((highest if is_default_distance else 1) >= LEVELS)


def _are_inflected(spellings: Packed, points: Array, roots: Array) -> bool:
    """Whether near strings mostly differ in an ending or a number, as words or serials do."""
    guests = np.flatnonzero(roots != np.arange(len(roots)))[:_MOST_PAIRS]
    if spellings.alphabet.form != "str" or len(guests) < _FEWEST_PAIRS:
        return False
    spelling_of = np.unique(points, return_index=True)[1]
    sides = (spellings[spelling_of[ends]].unpack() for ends in (guests, roots[guests]))
    return sum(map(_is_other_form, *sides)) >= INFLECTED_SHARE * len(guests)


def _is_other_form(first: str, second: str) -> bool:
    if _DIGITS.sub("", first) == _DIGITS.sub("", second):
        return True
    stem = sum(takewhile(bool, map(eq, first, second)))
    short, long = sorted((first[stem:], second[stem:]), key=len)
    return len(short) <= 2 and len(long) <= 5 and (short + long).isalnum()


def signs(partitions: Sequence[Array], weights: Array, spellings: int) -> dict[str, Array]:
    """The value of each sign at each of `LEVELS`, given the points' roots there.

    `spellings` counts the different strings as they were typed.
    """
    census, points = _census(partitions, weights), len(weights)
    clusters, places = census.clusters, np.arange(len(LEVELS))

    def after(values: Array, steps: int) -> Array:
        return np.asarray(values.take(places + steps, mode="clip"))

    dirt = (spellings - clusters[_DIRT_LEVEL] + 1) / (spellings + _PRIOR)
    merging = (after(clusters, -6) - after(clusters, 6) + 2) / (after(clusters, -6) + 4 * _PRIOR)
    log_pairs = np.log(census.pairs + _PRIOR)
    return {
        "level": LEVELS,
        "level, by length of the list": (LEVELS * np.log(points) / 8) ** 2,
        "level, by dirt": LEVELS**2 * np.log(dirt + 0.01),
        "level 0, by dirt": (LEVELS == 0) * dirt,
        "merging around": np.log(merging + 0.02),
        "leap in pairs": log_pairs - after(log_pairs, -1),
        "entropy lost behind": after(census.entropy, -2) - census.entropy,
        "entropy lost ahead": census.entropy - after(census.entropy, 2),
        "lone names": census.lone / (clusters + _PRIOR),
        "slips taken in": census.slips.cumsum() / (points + _PRIOR),
        "groups that collided": census.collisions.cumsum() / (points - clusters + _PRIOR),
    }


class _Census(NamedTuple):
    """What there is at each level, and what merged since the one before."""

    clusters: Array
    lone: Array  # Clusters of one row.
    pairs: Array  # Of rows within a cluster.
    entropy: Array  # Of a row's cluster.
    slips: Array  # Clusters without a repeated spelling that joined one with.
    collisions: Array  # Clusters of several rows that joined another such.


def _census(partitions: Sequence[Array], weights: Array) -> _Census:
    counts = []
    sizes = weights
    repeated = np.flatnonzero(weights > 1)
    has_repeat = weights > 1
    for roots in partitions:
        grown = np.bincount(roots, weights, len(weights))
        guests = np.flatnonzero((grown == 0) & (sizes > 0))
        slips = ~has_repeat[guests] & has_repeat[roots[guests]]
        collisions = (sizes[guests] > 1) & (sizes[roots[guests]] > 1)
        sizes, has_repeat[roots[repeated]] = grown, True
        held = sizes[sizes > 0]
        shares, pairs = held / held.sum(), (held * (held - 1)).sum() / 2
        entropy = -(shares * np.log(shares)).sum()
        counts.append((len(held), (held == 1).sum(), pairs, entropy, slips.sum(), collisions.sum()))
    return _Census(*np.array(counts).T)
