"""Scores from the words themselves: n-grams of forms, stems and endings, and how usual each is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.decoding.scorer import ScoreWindows
from stringsom.decoding.words import BOUNDARIES, END, words_of
from stringsom.lm.component import LocalComponent, WordTypes
from stringsom.lm.ngram.letters import letter_log_probabilities, train_letters
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.vocabulary import UNKNOWN
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_STEM_LETTERS, _ENDING_LETTERS = 5, 2
_LETTER_ORDER = 4
_UNSEEN_COUNT = 0.03  # Added to a word's count, where that divides the weight of its lemmas.

_VIEWS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "stems": lambda words: [word[:_STEM_LETTERS] for word in words],
    "endings": lambda words: [w if len(w) <= 3 else "0" + w[-_ENDING_LETTERS:] for w in words],
}


@dataclass(frozen=True, eq=False)
class WordScorer(LocalComponent):
    """The word n-gram's log probability, and counts: of words, unknown ones and one-letter ones.

    Recognizers insert the shortest words most readily, so those get a penalty of their own.
    """

    ngram: NGram

    names = "words", "length", "unknown", "one-letter"

    @property
    def width(self) -> int:
        return self.ngram.order

    def prepare(self, types: WordTypes) -> ScoreWindows:
        numbers = self.ngram.number(types.words)
        lengths = np.fromiter(map(len, types.words), np.int32, len(numbers))
        counted = np.array([np.arange(len(numbers)) != END, numbers == UNKNOWN, lengths == 1])
        return lambda windows: [
            self.ngram.log_probabilities(numbers, windows),
            *counted.take(windows[:, -1], axis=1),
        ]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(checked_type(state["ngram"], NGram))


@dataclass(frozen=True, eq=False)
class PieceScorer(LocalComponent):
    """How much likelier the stems, or the endings, are in their context than on their own."""

    view: str
    ngram: NGram

    @classmethod
    def train(cls, view: str, sentences: Packed, n_jobs: int | None) -> Self:
        """Learn from the result of `tokenize`."""
        pieces = number(_VIEWS[view](words_of(sentences)))
        return cls(view, NGram.train(sentences, n_jobs=n_jobs, pieces=pieces))

    @property
    def names(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def width(self) -> int:
        return self.ngram.order

    def prepare(self, types: WordTypes) -> ScoreWindows:
        pieces = _VIEWS[self.view](types.words[len(BOUNDARIES) :])
        numbers = self.ngram.number([*BOUNDARIES, *pieces])
        alone = self.ngram.values[numbers, 0]
        return lambda windows: [
            self.ngram.log_probabilities(numbers, windows) - alone[windows[:, -1]]
        ]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if state["view"] not in _VIEWS:
            raise ValueError(f"unknown view {state['view']!r}")
        return cls(state["view"], checked_type(state["ngram"], NGram))


@dataclass(frozen=True, eq=False)
class FamiliarityScorer(LocalComponent):
    """How usual each word is: its count, the weight of its possible lemmas, and its spelling."""

    letters: NGram

    names = "frequency", "lemmas", "spelling"
    width = 1

    @classmethod
    def train(cls, sentences: Packed) -> Self:
        """Learn the spelling of the distinct words in the result of `tokenize`."""
        return cls(train_letters(words_of(sentences), _LETTER_ORDER))

    def prepare(self, types: WordTypes) -> ScoreWindows:
        seen, derived = types.analysis.seen, types.analysis.derived
        unseen = np.flatnonzero(seen == 0)
        words = [types.words[index] for index in unseen.tolist()]
        letters, offsets = letter_log_probabilities(self.letters, words)
        scores = np.zeros((3, len(seen)), np.float32)
        scores[0] = np.log1p(seen)
        scores[1] = np.log1p(derived / (seen + _UNSEEN_COUNT))
        scores[2, unseen] = np.add.reduceat(letters, offsets[:-1], dtype=np.float64)
        scores[:, : len(BOUNDARIES)] = 0
        return lambda windows: list(scores.take(windows[:, -1], axis=1))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(checked_type(state["letters"], NGram))
