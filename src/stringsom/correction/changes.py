"""From the decoder's probabilities to each text's changes."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from stringsom.correction import settings
from stringsom.correction.lattices import Lattices
from stringsom.correction.results import Change, Correction, Source
from stringsom.correction.text.transcripts import Utterances
from stringsom.correction.text.words import SPACE, Words
from stringsom.correction.text.writing import as_term, rewritten
from stringsom.runtime.arrays import Array

_RIVALS = 4


class Verdicts(NamedTuple):
    """For each proposal: P that it is right and that the heard words are; its text; its source."""

    probabilities: Array
    texts: list[str]
    sources: list[Source]


def corrections(
    utterances: Utterances,
    lattices: Lattices,
    verdicts: Verdicts,
    least: float,
    language: str | None,
) -> list[Correction]:
    """Make the changes that are expected to gain the most, of those with the `least` confidence."""
    words, proposals = lattices.words, lattices.proposals
    right, heard_right = verdicts.probabilities.T
    sizes = proposals.stops - proposals.starts
    gains = np.where(right < least, -1, (right - heard_right - settings.LEAST_GAIN) * sizes**0.5)
    path = lattices.best(np.r_[np.zeros(len(words)), gains])
    spans = list(zip(proposals.starts.tolist(), proposals.stops.tolist(), strict=True))
    rivals = defaultdict(list)
    spellings = cache(utterances.spellings)
    for row in np.argsort(-right, kind="stable").tolist():
        rivals[spans[row]].append(row)

    def reading(row: int) -> str:
        if verdicts.sources[row] == "vocabulary":
            return as_term(words, spans[row], verdicts.texts[row])
        known = spellings(int(words.owners[spans[row][0]]))
        return rewritten(words, spans[row], verdicts.texts[row], language, known)

    changes: list[list[Change]] = [[] for _ in words.texts]
    for row in (path[path >= len(words)] - len(words)).tolist():
        start, stop = spans[row]
        heard = words.written(*spans[row])
        written = reading(row)
        if written != heard:
            others = {reading(rival): right[rival] for rival in rivals[start, stop][_RIVALS::-1]}
            others[heard] = heard_right[row]
            others.pop(written, None)
            made = changes[words.owners[start]]
            confidence = float(right[row])
            before, after = ("", "") if written else _spaces(words, start, stop, made)
            low = int(words.starts[start]) - len(before)
            high = int(words.stops[stop - 1])
            others = {before + text + after: share for text, share in others.items()}
            heard = before + heard + after
            alternatives = _sharing(others, 1 - confidence)
            source = verdicts.sources[row]
            made.append(
                Change(low, high + len(after), heard, written, confidence, alternatives, source)
            )
    return list(map(Correction.of, words.texts, changes))


def _sharing(readings: dict[str, float], most: float) -> tuple[tuple[str, float], ...]:
    """The readings, likeliest first, scaled down if their probabilities add up to more."""
    scale = min(1, most / (sum(readings.values()) + 1e-12))
    ranked = sorted(readings, key=readings.__getitem__, reverse=True)
    return tuple((text, float(scale * readings[text])) for text in ranked)


def _spaces(words: Words, start: int, stop: int, earlier: list[Change]) -> tuple[str, str]:
    """The space that goes with words that are removed: that before them, or else that after."""
    text, low, high = words.texts[words.owners[start]], words.starts[start], words.stops[stop - 1]
    is_followed = text[high : high + 1] == " "
    is_preceded = low > (earlier[-1].stop if earlier else 0) and text[low - 1] == " "
    if is_preceded and (words.gaps[start] == SPACE or not is_followed):
        return " ", ""
    return "", " " * is_followed
