"""Keyword spotting: the places in a long string at which a recognizer's words are."""

from bisect import bisect
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from stringsom.recognition.results import Ranking
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.symbols.packed import Packed, offsets_of

# Spans are tried at so many lengths, from and to these times those of the prototypes.
_MOST_LENGTHS, _SHORTEST, _LONGEST = 16, 0.7, 1.4
_SYMBOLS_A_BATCH = 1 << 20


class Find(NamedTuple):
    """A word and where it is: in seconds in a recording, or as ``string[start:end]``."""

    start: float
    end: float
    prediction: Any
    confidence: float


def spot_in_string(
    recognize: Callable[[Packed], Ranking], prototypes: Packed, string: Packed
) -> list[Find]:
    """Recognize every span of about a word's length in the one string given."""
    own = np.maximum(prototypes.lengths, 1)
    tried = np.geomspace(_SHORTEST * own.min(), _LONGEST * own.max(), _MOST_LENGTHS)
    tried = np.unique(np.ceil(tried).astype(np.int64))
    finds: list[Find] = []
    for part in slices(len(string.codes), max(1, _SYMBOLS_A_BATCH // tried.sum())):
        ends = np.arange(part.start, part.stop)[:, None] + tried
        rows, columns = np.nonzero(ends <= len(string.codes))
        starts, lengths = part.start + rows, tried[columns]
        best = recognize(_spans(string, starts, lengths))
        cells = starts, starts + lengths, best.labels[:, 0], best.probabilities[:, 0]
        finds += map(Find, *(column[best.accepted].tolist() for column in cells))
    return without_overlaps(finds)


def without_overlaps(finds: Iterable[Find], tolerance: float = 0) -> list[Find]:
    """The most confident finds that share at most `tolerance` with one another, by their starts."""
    kept: list[Find] = []
    for find in sorted(finds, key=lambda find: (-find.confidence, find.start - find.end)):
        place = bisect(kept, find.start, key=lambda other: other.start)
        around = kept[max(place - 1, 0) : place + 1]
        if all(
            min(find.end, end) - max(find.start, start) <= tolerance for start, end, *_ in around
        ):
            kept.insert(place, find)
    return kept


def _spans(string: Packed, starts: Array, lengths: Array) -> Packed:
    offsets = offsets_of(lengths)
    places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return Packed(string.codes[places], offsets, string.alphabet)
