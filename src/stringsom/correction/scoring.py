"""Count the errors that corrections removed and added."""

from collections.abc import Sequence

import numpy as np

from stringsom.correction.results import Correction
from stringsom.correction.text.words import Words
from stringsom.decoding.word_errors import word_errors
from stringsom.errors import InputError
from stringsom.metrics.unit.paths import trace_path
from stringsom.symbols.numbering import number


def count_errors(corrections: Sequence[Correction], meant: Sequence[str]) -> tuple[int, ...]:
    """The fields of a `CorrectionReport`."""
    if len(corrections) != len(meant):
        raise InputError(f"there are {len(corrections)} corrections but {len(meant)} references")
    said = Words.of(meant).phrases()
    heard = Words.of([correction.original for correction in corrections]).phrases()
    written = Words.of([correction.text for correction in corrections]).phrases()
    (after, words), (before, _) = (word_errors(said, t, [1] * len(said)) for t in (written, heard))
    fixed = broken = 0
    for texts in zip(said, heard, written, strict=True):
        if texts[1] != texts[2]:
            gains = _errors_by_word(texts[0], texts[1]) - _errors_by_word(texts[0], texts[2])
            fixed, broken = fixed + gains.clip(0).sum(), broken - gains.clip(max=0).sum()
    changes = sum(len(correction.changes) for correction in corrections)
    return *map(int, (after.sum(), before.sum(), fixed, broken, changes, words.sum())), len(said)


def _errors_by_word(said: str, written: str) -> np.ndarray:
    """For each word that was said, and for the end: the errors at it and just before it."""
    codes = number([*said.split(), *written.split(), "</s>"])[1]
    meant, heard = np.split(codes[:-1], [len(said.split())])
    path = np.empty(len(meant) + 2, np.int32)
    trace_path(heard, meant, path)
    taken = np.diff(path)
    is_right = (taken[:-1] > 0) & (np.append(heard, -1)[path[1:-1] - 1] == meant)
    return np.append(np.maximum(taken[:-1], 1) - is_right, taken[-1])
