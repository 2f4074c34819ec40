"""From the decoder's probabilities to each text's changes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from stringsom.correction import settings
from stringsom.correction.lattices import Lattices
from stringsom.correction.results import Change, Correction, Source
from stringsom.correction.words import SPACE, Words
from stringsom.correction.writing import rewritten
from stringsom.runtime.arrays import Array

_MOST_ALTERNATIVES = 5


class Verdicts(NamedTuple):
    """For each proposal: that it is right, that the heard words are, and its text and source."""

    right: Array
    heard_right: Array
    texts: list[str]
    sources: list[Source]


def corrections(
    lattices: Lattices, verdicts: Verdicts, min_confidence: float, language: str | None
) -> list[Correction]:
    """Make the changes, among those that are sure enough, that are expected to gain the most."""
    words, proposals = lattices.words, lattices.proposals
    gains = (verdicts.right - verdicts.heard_right - settings.LEAST_GAIN) * np.sqrt(
        proposals.stops - proposals.starts
    )
    gains[verdicts.right < min_confidence] = -1
    path = lattices.best(np.r_[np.zeros(len(words)), gains])
    spans = list(zip(proposals.starts.tolist(), proposals.stops.tolist(), strict=True))
    rivals = defaultdict(list)
    for row in np.argsort(-verdicts.right, kind="stable").tolist():
        rivals[spans[row]].append(row)
    changes: list[list[Change]] = [[] for _ in words.texts]
    for row in (path[path >= len(words)] - len(words)).tolist():
        (start, stop), heard = spans[row], words.written(*spans[row])
        readings = {heard: float(verdicts.heard_right[row])}
        if (
            written := rewritten(
                words,
                start,
                stop,
                verdicts.texts[row],
                language,
                verdicts.sources[row] == "vocabulary",
            )
        ) == heard:
            continue
        for rival in rivals[start, stop][:_MOST_ALTERNATIVES]:
            reading = rewritten(
                words,
                start,
                stop,
                verdicts.texts[rival],
                language,
                verdicts.sources[rival] == "vocabulary",
            )
            readings.setdefault(reading, float(verdicts.right[rival]))
        readings.pop(written, None)
        made = changes[words.owners[start]]
        before, after = (
            ("", "") if written else _spaces(words, start, stop, made[-1].stop if made else 0)
        )
        confidence = float(verdicts.right[row])
        scale = min(1, (1 - confidence) / (sum(readings.values()) + 1e-12))
        others = sorted(readings.items(), key=lambda reading: -reading[1])
        made.append(
            Change(
                int(words.starts[start]) - len(before),
                int(words.stops[stop - 1]) + len(after),
                before + heard + after,
                written,
                confidence,
                tuple((before + reading + after, scale * share) for reading, share in others),
                verdicts.sources[row],
            )
        )
    return list(map(Correction.of, words.texts, changes))


def _spaces(words: Words, start: int, stop: int, done: int) -> tuple[str, str]:
    """The space that goes with words that are removed: that before them, or else that after."""
    text, low, high = words.texts[words.owners[start]], words.starts[start], words.stops[stop - 1]
    is_followed = text[high : high + 1] == " "
    if low > done and text[low - 1] == " " and (words.gaps[start] == SPACE or not is_followed):
        return " ", ""
    return "", " " * is_followed
