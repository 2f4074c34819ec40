"""How many edits apart reads of one original may be, judged from the reads themselves.

A threshold is an array with the most edits for each length that is compared.
"""

import numpy as np

from stringsom.clustering.reads.links import Links
from stringsom.clustering.reads.settings import (
    FEWEST_RELATIVES,
    FEWEST_UNRELATED,
    LEAST_UNRELATED,
    RANDOM_DISTANCE,
    ROOTS_ABOVE_USUAL,
    ROOTS_BELOW_CHANCE,
    SHARE_OF_CHANCE,
)
from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.paths import trace_path
from stringsom.runtime.arrays import Array
from stringsom.symbols.nucleotides import turned
from stringsom.symbols.packed import Packed

_FEWEST_PAIRS, _MOST_PAIRS, _SYMBOLS_IN_PAIRS = 15, 60, 30_000
_ROUNDING = 1e-9


def given_threshold(max_distance: float, longest: int) -> Array:
    """From a share of the length, if it is below 1, or else from a number of edits."""
    lengths = np.arange(longest + 1)
    edits = max_distance * lengths + _ROUNDING if max_distance < 1 else max_distance
    most: Array = np.minimum(edits, lengths).astype(np.int64)
    return most


def below_chance(reads: Packed, longest: int) -> Array:
    """Clearly fewer edits than unrelated reads have. Neighbours are taken as random pairs."""
    edits = _distance_by_chance(reads) * np.arange(longest + 1)
    most = np.minimum(SHARE_OF_CHANCE * edits, edits - ROOTS_BELOW_CHANCE * np.sqrt(edits))
    return np.asarray(most.clip(0), np.int64)


def near_usual(links: Links, duplicates: int, loose: Array) -> Array:
    """About as many edits as most reads have from their nearest."""
    shares = np.append(links.shares[links.exist], np.zeros(duplicates))
    edits = (np.median(shares) if len(shares) else 0) * np.arange(len(loose))
    return np.minimum(loose, (edits + ROOTS_ABOVE_USUAL * np.sqrt(edits + 1)).astype(np.int64))


def short_of_relatives(links: Links, is_solid: Array, close: Array, loose: Array) -> Array:
    """`loose`, or less where many originals are that near each other, as those of one gene are."""
    has_relative = is_solid & links.exist & ~links.within(close)
    if has_relative.sum() <= FEWEST_RELATIVES * is_solid.sum():
        return loose
    share = SHARE_OF_CHANCE * np.quantile(links.shares[has_relative], 0.25)
    return np.clip(given_threshold(share, len(loose) - 1), close, loose)


def _distance_by_chance(reads: Packed) -> float:
    """The edits a base between reads of different originals, which shared primers make fewer."""
    wanted = np.clip(_SYMBOLS_IN_PAIRS // max(reads.longest, 1), _FEWEST_PAIRS, _MOST_PAIRS)
    sample = reads[: wanted + 1]
    others = turned(sample, np.ones(len(sample), bool))
    found = [
        min(_distances(sample.row(row - 1), strand.row(row)) for strand in (sample, others))
        for row in range(1, len(sample))
    ]
    unrelated = [whole for whole, middle in found if middle >= LEAST_UNRELATED]
    if len(unrelated) <= FEWEST_UNRELATED * len(found):
        return RANDOM_DISTANCE
    return min(float(np.median(unrelated)), RANDOM_DISTANCE)


def _distances(first: Array, second: Array) -> tuple[float, float]:
    """The edits a base in all of a pair, and in its middle third. The longer loses its middle."""
    length = min(len(first), len(second))
    first, second = (
        np.concatenate([read[: length // 2], read[len(read) - (length + 1) // 2 :]])
        for read in (first, second)
    )
    path, third = np.empty(length + 2, np.int32), length // 3
    whole = trace_path(first, second, path)
    middles = first[path[third] : path[2 * third]], second[third : 2 * third]
    return whole / max(length, 1), bounded_distance(*middles, UNBOUNDED, False) / max(third, 1)
