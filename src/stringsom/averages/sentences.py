"""Average sentences word by word, whatever their case and punctuation."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from stringsom.errors import InputTypeError
from stringsom.metrics.unit.paths import trace_path
from stringsom.symbols.folding import fold

_FEWEST_WORDS = 3
_LEAST_RECURRING = 1 / 3
_CLUSTERS_TO_JUDGE_BY = 200
_CORE = re.compile(r"\w(?:.*\w)?")


def are_sentences(clusters: Sequence[Sequence[Any]]) -> bool:
    """Whether the copies are texts of several words, which often come through whole.

    Names, and texts with an error in nearly every word, are better averaged letter by letter.
    """
    sample = clusters[:: 1 + len(clusters) // _CLUSTERS_TO_JUDGE_BY]
    if not any(sample) or not all(isinstance(text, str) for texts in sample for text in texts):
        return False
    split = [list(map(words_of, texts)) for texts in sample]
    if statistics.median(len(words) for copies in split for words in copies) < _FEWEST_WORDS:
        return False
    holders = [
        count
        for copies in split
        if len(copies) > 1
        for count in Counter(word for words in copies for word in set(words)).values()
    ]
    return sum(count for count in holders if count > 1) >= _LEAST_RECURRING * sum(holders)


@lru_cache(maxsize=2**16)
def _core(word: str) -> str:
    word = fold(word)
    return core[0] if (core := _CORE.search(word)) else word


def words_of(text: str) -> tuple[str, ...]:
    """The words as they are compared: in lower case, and without the punctuation around them."""
    if not isinstance(text, str):
        raise InputTypeError(f"to be averaged as words, a copy must be a str, not {text!r}")
    return tuple(map(_core, text.split()))


def written(words: Sequence[str], texts: Sequence[str], weights: Any = None) -> str:
    """The average `words` of `texts`, each with the case and punctuation that most give it."""
    numbers = {word: number for number, word in enumerate(words)}
    average = np.array([numbers[word] for word in words], np.int32)
    path = np.empty(len(words) + 2, np.int32)
    votes: list[dict[str, float]] = [{} for _ in words]
    anywhere: dict[str, str] = {}
    for text, weight in sorted(
        zip(texts, [1] * len(texts) if weights is None else weights, strict=True)
    ):
        forms, folded = text.split(), words_of(text)
        anywhere.update(zip(folded, forms, strict=True))
        trace_path(np.array([numbers.get(word, -1) for word in folded], np.int32), average, path)
        ends = path.tolist()
        for word, tally, start, stop in zip(words, votes, ends, ends[1:], strict=False):
            if start < stop and folded[stop - 1] == word:
                tally[forms[stop - 1]] = tally.get(forms[stop - 1], 0) + weight
    chosen = [
        max(tally, key=tally.__getitem__, default=anywhere[word])
        for word, tally in zip(words, votes, strict=True)
    ]
    spacings = Counter(sorted(text for text in texts if text.split() == chosen))
    return max(spacings, key=spacings.__getitem__, default=" ".join(chosen))
