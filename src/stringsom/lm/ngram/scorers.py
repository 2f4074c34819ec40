"""Scores from the words themselves: n-grams of forms, stems and endings, and how usual each is."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np

from stringsom.decoding.windows import windows_of
from stringsom.decoding.words import BOUNDARIES, END, START
from stringsom.lm.ngram.model import UNKNOWN, NGram
from stringsom.lm.scorer import LocalScorer, ScoreWindows, Vocabulary
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

_VIEWS: dict[str, Callable[[str], str]] = {
    "stems": itemgetter(slice(5)),
    "endings": lambda word: word if len(word) <= 3 else "0" + word[-2:],
}
_UNHEARD_OF = 0.03


@dataclass(frozen=True, eq=False)
class WordScorer(LocalScorer, saved_as="lm.WordScorer"):
    """The word n-gram's log probability, and counts: of words, unknown ones and one-letter ones.

    Recognizers insert the shortest words most readily, so those get a penalty of their own.
    """

    ngram: NGram

    @property
    def names(self) -> tuple[str, ...]:
        return "words", "length", "unknown", "one-letter"

    @property
    def width(self) -> int:
        return self.ngram.order

    def prepare(self, vocabulary: Vocabulary) -> ScoreWindows:
        numbers = self.ngram.number(vocabulary.words)
        lengths = np.fromiter(map(len, vocabulary.words), np.int32, len(numbers))
        counted = np.array([np.arange(len(numbers)) != END, numbers == UNKNOWN, lengths == 1])
        return lambda windows: [
            self.ngram.log_probabilities(numbers, windows),
            *counted.take(windows[:, -1], axis=1),
        ]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(checked_type(state["ngram"], NGram))


@dataclass(frozen=True, eq=False)
class PieceScorer(LocalScorer, saved_as="lm.PieceScorer"):
    """How much likelier the stems, or the endings, are in their context than on their own."""

    view: str
    ngram: NGram

    @classmethod
    def train(cls, view: str, sentences: Packed) -> Self:
        """Learn from the result of `tokenize`."""
        words = sentences.alphabet.symbols[len(BOUNDARIES) :]
        numbers = {boundary: number for number, boundary in enumerate(BOUNDARIES)}
        pieces = [numbers.setdefault(piece, len(numbers)) for piece in map(_VIEWS[view], words)]
        codes = np.array([START, END, *pieces], np.int32)[sentences.codes]
        viewed = Packed(codes, sentences.offsets, Alphabet("list", tuple(numbers)))
        return cls(view, NGram.train(viewed))

    @property
    def names(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def width(self) -> int:
        return self.ngram.order

    def prepare(self, vocabulary: Vocabulary) -> ScoreWindows:
        pieces = map(_VIEWS[self.view], vocabulary.words[len(BOUNDARIES) :])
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
class FamiliarityScorer(LocalScorer, saved_as="lm.FamiliarityScorer"):
    """How usual each word is: its count, the weight of its possible lemmas, and its spelling."""

    letters: NGram

    @classmethod
    def train(cls, sentences: Packed) -> Self:
        """Learn the spelling of the distinct words in the result of `tokenize`."""
        spelled = pack(list(sentences.alphabet.symbols[len(BOUNDARIES) :]))
        alphabet = Alphabet("list", (*BOUNDARIES, *spelled.alphabet.symbols))
        codes = spelled.codes + np.int32(len(BOUNDARIES))
        return cls(NGram.train(Packed(codes, spelled.offsets, alphabet), 4))

    @property
    def names(self) -> tuple[str, ...]:
        return "frequency", "lemmas", "spelling"

    @property
    def width(self) -> int:
        return 1

    def prepare(self, vocabulary: Vocabulary) -> ScoreWindows:
        seen, derived = vocabulary.analysis.seen, vocabulary.analysis.derived
        is_unseen = seen == 0
        scores = np.zeros((3, len(seen)), np.float32)
        scores[0] = np.log1p(seen)
        scores[1] = np.log1p(derived / (seen + _UNHEARD_OF))
        scores[2, is_unseen] = self._spelling(
            [vocabulary.words[i] for i in np.flatnonzero(is_unseen).tolist()]
        )
        scores[:, : len(BOUNDARIES)] = 0
        return lambda windows: list(scores.take(windows[:, -1], axis=1))

    def _spelling(self, words: list[str]) -> Array:
        """The log probability of each word's letters."""
        spelled = pack(words)
        numbers = self.letters.number([*BOUNDARIES, *spelled.alphabet.symbols])
        codes = spelled.codes + np.int32(len(BOUNDARIES))
        windows = windows_of(Packed(codes, spelled.offsets, spelled.alphabet), self.letters.order)
        scores = self.letters.log_probabilities(numbers, windows.rows)
        return np.asarray(windows.totals(scores[:, None])[:, 0])

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(checked_type(state["letters"], NGram))
