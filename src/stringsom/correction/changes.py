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

_MOST_RIVALS = 5


class Verdicts(NamedTuple):
    """For each proposal: P that it is right and that the heard words are; its text; its source."""

    probabilities: Array
    texts: list[str]
    sources: list[Source]


def corrections(
    lattices: Lattices, verdicts: Verdicts, min_confidence: float, language: str | None
) -> list[Correction]:
    """Make the changes, among those that are sure enough, that are expected to gain the most."""
    words, proposals = lattices.words, lattices.proposals
    right, heard_right = verdicts.probabilities.T
    gains = (right - heard_right - settings.LEAST_GAIN) * np.sqrt(
        proposals.stops - proposals.starts
    )
    path = lattices.best(np.r_[np.zeros(len(words)), np.where(right < min_confidence, -1, gains)])
    spans = list(zip(proposals.starts.tolist(), proposals.stops.tolist(), strict=True))
    rivals = defaultdict(list)
    for row in np.argsort(-right, kind="stable").tolist():
        rivals[spans[row]].append(row)

    def reading(row: int) -> str:
        is_term = verdicts.sources[row] == "vocabulary"
        return rewritten(words, *spans[row], verdicts.texts[row], language, is_term)

    changes: list[list[Change]] = [[] for _ in words.texts]
    for row in (path[path >= len(words)] - len(words)).tolist():
        (start, stop), heard, written = spans[row], words.written(*spans[row]), reading(row)
        if written == heard:
            continue
        others = {
            reading(rival): right[rival] for rival in rivals[start, stop][:_MOST_RIVALS][::-1]
        }
        others[heard] = heard_right[row]
        others.pop(written, None)
        made = changes[words.owners[start]]
        before, after = ("", "") if written else _spaces(words, start, stop, made)
        scale = min(1, (1 - right[row]) / (sum(others.values()) + 1e-12))
        ranked = sorted(others, key=others.__getitem__, reverse=True)
        alternatives = tuple(
            (before + text + after, float(scale * others[text])) for text in ranked
        )
        place = int(words.starts[start]) - len(before), int(words.stops[stop - 1]) + len(after)
        verdict = float(right[row]), alternatives, verdicts.sources[row]
        made.append(Change(*place, before + heard + after, written, *verdict))
    return list(map(Correction.of, words.texts, changes))


def _spaces(words: Words, start: int, stop: int, earlier: list[Change]) -> tuple[str, str]:
    """The space that goes with words that are removed: that before them, or else that after."""
    text, low, high = words.texts[words.owners[start]], words.starts[start], words.stops[stop - 1]
    is_followed = text[high : high + 1] == " "
    is_preceded = low > (earlier[-1].stop if earlier else 0) and text[low - 1] == " "
    if is_preceded and (words.gaps[start] == SPACE or not is_followed):
        return " ", ""
    return "", " " * is_followed
