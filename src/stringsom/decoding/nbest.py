"""A recognizer's hypotheses for one utterance, before and after rescoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stringsom.averages.generalized import median
from stringsom.decoding.words import normalise, tokenize
from stringsom.errors import InputError, InputTypeError
from stringsom.metrics.pairs import align
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import as_list

MAX_SCORE = 1e30

_NEGLIGIBLE_POSTERIOR = 1e-3


@dataclass(frozen=True, eq=False, init=False)
class NBest:
    """Texts, in any order, with the recognizer's natural-log scores: higher is better.

    A text that repeats is kept once, with its best score. `reference` is what was really said.

    >>> NBest("u1", ["ala ma kot", "ala ma kota", "ala ma kot"], [-3, -2, -1]).scores
    array([-1., -2.])
    """

    id: str
    texts: list[str]
    scores: Array
    reference: str | None

    def __init__(
        self, id: str, texts: Sequence[str], scores: Any, reference: str | None = None
    ) -> None:
        texts = as_list(texts, "texts")
        if not set(map(type, texts)) <= {str, np.str_} or not isinstance(reference, str | None):
            raise InputTypeError(f"the hypotheses and the reference of {id} must be text")
        try:
            scores = np.array(scores, np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputTypeError(f"the scores of {id} must be numbers") from None
        if scores.shape != (len(texts),) or not abs(scores).max(initial=0) <= MAX_SCORE:
            raise InputError(f"{id} needs one finite score for each of its {len(texts)} texts")
        if len(set(texts)) < len(texts):
            best = dict.fromkeys(texts, -np.inf)
            for text, score in zip(texts, scores.tolist(), strict=True):
                best[text] = max(best[text], score)
            texts, scores = list(best), np.array(list(best.values()))
        if not texts:  # The recognizer heard nothing.
            texts, scores = [""], np.zeros(1)
        vars(self).update(id=id, texts=texts, scores=scores, reference=reference)

    def __len__(self) -> int:
        return len(self.texts)


@dataclass(eq=False)
class Rescored:
    """An n-best list with new `scores`, in its own order and on the recognizer's scale.

    `sharpness` turns differences in score into log odds.
    """

    nbest: NBest
    scores: Array
    sharpness: float

    @property
    def id(self) -> str:
        """The utterance's name."""
        return self.nbest.id

    @property
    def text(self) -> str:
        """The best hypothesis, as the recognizer wrote it, on one line."""
        return " ".join(self._tokens(int(self.scores.argmax())))

    @cached_property
    def posteriors(self) -> Array:
        """The probability of each hypothesis, given that one of them is right."""
        odds = np.exp(self.sharpness * (self.scores - self.scores.max()))
        return np.asarray(odds / odds.sum())

    @property
    def confidence(self) -> float:
        """The posterior of the best words, however the hypotheses spell and punctuate them."""
        words, posteriors = self._likely
        return float(posteriors[[other == words[0] for other in words]].sum())

    def word_confidences(self) -> list[tuple[str, float]]:
        """Each normalised word of the best hypothesis, with the posterior of those that have it."""
        words, posteriors = self._likely
        confidences = np.zeros(len(words[0]))
        for other, posterior in zip(words, posteriors, strict=True):
            confidences[_shared_positions(words[0], other)] += posterior
        return list(zip(words[0], confidences.tolist(), strict=True))

    def median(self) -> str:
        """The text with the fewest expected word errors: the minimum-Bayes-risk choice.

        It is the median of the hypotheses, weighted by their posteriors, and may be a new text.
        """
        words, posteriors = self._likely
        chosen = median(words, posteriors) if posteriors[0] < 0.5 else words[0]
        if chosen in words:
            return " ".join(self._tokens(self.ranking[words.index(chosen)]))
        worst_first = self.ranking[: len(words)][::-1]
        spellings = {normalise(t): t for index in worst_first for t in self._tokens(index)}
        return " ".join(spellings.get(word, word) for word in chosen)

    @cached_property
    def ranking(self) -> list[int]:
        """The positions of the hypotheses, best first."""
        return list(np.argsort(-self.scores, kind="stable").tolist())

    @cached_property
    def _likely(self) -> tuple[list[list[str]], Array]:
        """The words and the posteriors of the hypotheses that matter, best first."""
        posteriors = self.posteriors[self.ranking]
        posteriors = posteriors[posteriors >= _NEGLIGIBLE_POSTERIOR * posteriors[0]]
        texts = [self.nbest.texts[index] for index in self.ranking[: len(posteriors)]]
        return tokenize(texts).unpack(), posteriors

    def _tokens(self, index: int) -> list[str]:
        return self.nbest.texts[index].split()


def _shared_positions(words: list[str], other: list[str]) -> list[int]:
    """The positions of the words that a best alignment with `other` leaves as they are."""
    same = [
        place for place, pair in enumerate(zip(words, other, strict=False)) if pair[0] == pair[1]
    ]
    if len(same) + 2 >= len(words) == len(other):  # No shift can beat two substitutions.
        return same
    return [step.source_position for step in align(words, other).steps if step.operation == "match"]
