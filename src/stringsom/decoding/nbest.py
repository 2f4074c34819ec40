"""A recognizer's hypotheses for one utterance, before and after rescoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stringsom.decoding.words import normalise, tokenize
from stringsom.errors import InputError, InputTypeError
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import as_list
from stringsom.symbols.packed import offsets_of

MAX_SCORE = 1e30

_NEGLIGIBLE_POSTERIOR = 1e-6
_LEAST_VOTE = 1e-3  # In the median, beside the likeliest hypothesis.


@dataclass(frozen=True, eq=False, init=False)
class NBest:
    """Texts, in any order, with the recognizer's natural-log scores: higher is better.

    A text that repeats is kept once, with its best score. `reference` is what was really said.
    `extra` has further scores by name, such as a neural model's, to which tuning gives weights.

    >>> NBest("u1", ["ala ma kot", "ala ma kota", "ala ma kot"], [-3, -2, -1]).scores
    array([-1., -2.])
    """

    id: str
    texts: list[str]
    scores: Array
    reference: str | None
    extra: dict[str, Array]

    def __init__(
        self,
        id: str,
        texts: Sequence[str],
        scores: Any,
        reference: str | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        texts = as_list(texts, "texts")
        if not set(map(type, texts)) <= {str, np.str_} or not isinstance(reference, str | None):
            raise InputTypeError(f"the hypotheses and the reference of {id} must be text")
        if extra is not None and not isinstance(extra, Mapping):
            raise InputTypeError(f"the extra scores of {id} must be a dict, from names to scores")
        scores = _numbers(scores, id)
        if scores.shape != (len(texts),) or not abs(scores).max(initial=0) <= MAX_SCORE:
            raise InputError(f"{id} needs one finite score for each of its {len(texts)} texts")
        extra = {str(name): _numbers(values, id) for name, values in extra.items()} if extra else {}
        for name, values in extra.items():
            if values.shape != scores.shape:
                raise InputError(f"{id} needs one {name!r} for each of its {len(texts)} texts")
        if len(set(texts)) < len(texts):
            worst_first = np.argsort(-scores, kind="stable")[::-1].tolist()
            best = dict.fromkeys(texts, 0) | {texts[index]: index for index in worst_first}
            texts, kept = list(best), list(best.values())
            scores = scores[kept]
            extra = {name: values[kept] for name, values in extra.items()}
        if not texts:  # The recognizer heard nothing.
            texts, scores, extra = [""], np.zeros(1), {}
        vars(self).update(id=id, texts=texts, scores=scores, reference=reference, extra=extra)

    def __len__(self) -> int:
        return len(self.texts)

    def extra_scores(self, name: str) -> Array | None:
        """The `extra` scores of that name, or None unless each rival has a finite one."""
        scores = self.extra.get(name)
        if scores is not None and abs(scores).max() <= MAX_SCORE:
            return scores
        return np.zeros(1) if len(self) == 1 else None


def joined_scores(lists: Sequence[NBest]) -> tuple[Array, Array]:
    """The recognizer's scores of all the hypotheses, and the offsets of the lists among them."""
    counts = np.array([len(item.texts) for item in lists])
    return np.concatenate([item.scores for item in lists]), offsets_of(counts)


def _numbers(values: Any, id: str) -> Array:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputTypeError(f"the scores of {id} must be numbers") from None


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
        return " ".join(self.nbest.texts[self.scores.argmax()].split())

    @cached_property
    def posteriors(self) -> Array:
        """The probability of each hypothesis, given that one of them is right."""
        odds = np.exp(self.sharpness * (self.scores - self.scores.max()))
        return np.asarray(odds / odds.sum())

    @property
    def confidence(self) -> float:
        """The posterior of the best words, however the hypotheses spell and punctuate them."""
        _, words, posteriors = self._likely
        return float(posteriors[[other == words[0] for other in words]].sum())

    def word_confidences(self) -> list[tuple[str, float]]:
        """Each normalised word of the best hypothesis, with the posterior of those that have it."""
        _, words, posteriors = self._likely
        confidences = np.zeros(len(words[0]))
        for other, posterior in zip(words, posteriors, strict=True):
            confidences[_shared_positions(words[0], other)] += posterior
        return list(zip(words[0], confidences.tolist(), strict=True))

    def median(self) -> str:
        """The text with the fewest expected word errors: the minimum-Bayes-risk choice.

        It is the median of the hypotheses, weighted by their posteriors, and may be a new text.
        """
        from stringsom.averages.generalized import median

        texts, words, posteriors = self._likely
        voters = int((posteriors[1:] >= _LEAST_VOTE * posteriors.max()).sum()) + 1
        is_sure = posteriors[0] >= 0.5
        chosen = words[0] if is_sure else median(words[:voters], posteriors[:voters])
        if chosen in words:
            return " ".join(texts[words.index(chosen)].split())
        spellings = {normalise(token): token for text in texts[::-1] for token in text.split()}
        return " ".join(spellings.get(word, word) for word in chosen)

    @cached_property
    def ranking(self) -> list[int]:
        """The positions of the hypotheses, best first."""
        return list(np.argsort(-self.scores, kind="stable").tolist())

    @cached_property
    def _distribution(self) -> dict[str, float]:
        return dict(zip(self.nbest.texts, self.posteriors.tolist(), strict=True))

    @cached_property
    def _likely(self) -> tuple[list[str], list[list[str]], Array]:
        """The texts, words and posteriors of the best hypothesis and of the others that matter."""
        best = self.nbest.texts[self.scores.argmax()]
        shares = self._distribution
        others = [text for text in shares if text != best and shares[text] >= _NEGLIGIBLE_POSTERIOR]
        texts = [best, *sorted(others, key=shares.__getitem__, reverse=True)]
        return texts, tokenize(texts).unpack(), np.array([shares.get(text, 0.0) for text in texts])


def _shared_positions(words: list[str], other: list[str]) -> list[int]:
    """The positions of the words that a best alignment with `other` leaves as they are."""
    from stringsom.metrics.pairs import align

    same = [
        place for place, pair in enumerate(zip(words, other, strict=False)) if pair[0] == pair[1]
    ]
    if len(same) + 2 >= len(words) == len(other):  # No shift can beat two substitutions.
        return same
    return [step.source_position for step in align(words, other).steps if step.operation == "match"]
