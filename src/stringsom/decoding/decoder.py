"""A log-linear model: weighted scores of any scorer, applied to texts, lists and lattices."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, Self, TypeVar

import numpy as np

from stringsom.decoding.beam_search import expand
from stringsom.decoding.caution import Caution
from stringsom.decoding.contest import Contest, first_best
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import MAX_SCORE, NBest, Rescored, joined_scores
from stringsom.decoding.scorer import Prepared, Scorer
from stringsom.decoding.windows import windows_of
from stringsom.decoding.word_errors import reference_of, word_errors
from stringsom.decoding.words import tokenize, tokenize_groups, with_own_words
from stringsom.errors import InputError
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

S = TypeVar("S", bound=Scorer)

# The score of whole sentences is costly, and seldom sets two hypotheses further apart than this.
# A hypothesis that would need more to catch up with the best is skipped.
_LARGEST_USUAL_LEAD = 9.0
_LEAST_USUAL_LENGTH = 0.5  # Of a right hypothesis, beside the recognizer's choice.


@dataclass(frozen=True, eq=False)
class Decoder(Generic[S]):
    """A scorer with a weight for each of its names, beside 1 for the recognizer's score.

    `sharpness` turns differences in the weighted sum into log odds. `extra_weights` are for the
    `extra` scores that lists bring with them. A hypothesis that trails by more than `reach` under
    the `screen` is not scored further. `least_length` is as in a `Contest`.
    """

    scorer: S
    weights: Array
    sharpness: float = 1.0
    extra_weights: Mapping[str, float] = field(default_factory=dict)
    reach: float = np.inf
    least_length: float = 0.0

    def caution(self, lists: Iterable[NBest]) -> Caution | None:
        """How far the weights are to be trusted on these lists; None if wholly."""
        return None

    def screen(self) -> "Decoder[S] | None":
        """A decoder of the cheapest scores, if the rest are to be spent only within `reach`."""
        return None

    def measure(self, sentences: Packed) -> Array:
        """All the scores of the result of `tokenize`, before weighting: (sentences, names)."""
        prepared = self.scorer.prepare(sentences.alphabet.symbols)
        windows = windows_of(sentences, self.scorer.width)
        scores = windows.totals(np.stack(prepared.windows(windows.rows), 1, dtype=np.float32))
        if prepared.sentences:
            return np.column_stack([scores, prepared.sentences(sentences)])
        return scores

    def local_scores(self, prepared: Prepared) -> Callable[[Array], Array]:
        """From windows to the float32 weighted sum of their scores."""
        weights = self.weights.astype(np.float32)

        def score(windows: Array) -> Array:
            total = np.zeros(len(windows), np.float32)
            for column, weight in zip(prepared.windows(windows), weights, strict=False):
                total += weight * column
            return total

        return score

    def gains(self, sentences: Packed) -> tuple[Array, Callable[[Packed], Array] | None]:
        """The weighted sum of the local scores of each sentence, and any score still to come."""
        prepared = self.scorer.prepare(sentences.alphabet.symbols)
        windows = windows_of(sentences, self.scorer.width)
        gains = windows.totals(self.local_scores(prepared)(windows.rows)[:, None])[:, 0]
        return gains, prepared.sentences

    def rescore(self, lists: Sequence[NBest], caution: Caution | None = None) -> list[Rescored]:
        """Add the weighted scores to the recognizer's."""
        sentences = tokenize_groups(item.texts for item in lists)
        heard, offsets = joined_scores(lists)
        for name, weight in self.extra_weights.items():
            heard += weight * _required(lists, name)
        contest = Contest(heard, offsets, sentences.lengths, caution, self.least_length)
        if screen := self.screen():
            sentences = sentences[contest.narrow(MAX_SCORE)]  # Caution bars many from winning.
            contest.revise(screen.gains(sentences)[0])
            sentences = with_own_words(sentences[contest.narrow(self.reach)])
        gains, costly = self.gains(sentences)
        contest.revise(gains)
        if costly:
            kept = contest.narrow(_LARGEST_USUAL_LEAD * abs(self.weights[-1]))
            contest.revise(gains[kept] + self.weights[-1] * costly(sentences[kept]))
        scores = contest.scores
        spans = zip(lists, pairwise(offsets.tolist()), strict=True)
        return [Rescored(item, scores[start:stop], self.sharpness) for item, (start, stop) in spans]

    def expand(self, lattice: Lattice, beam: float, trust: float = 1.0) -> Lattice:
        """An equivalent lattice with the local scores, times `trust`, on its links."""
        if self.extra_weights:
            raise InputError(_lacking(f"the lattice {lattice.id}", min(self.extra_weights)))
        words = tokenize(lattice.words)
        score = self.local_scores(self.scorer.prepare(words.alphabet.symbols))
        return expand(lattice, words, lambda rows: trust * score(rows), self.scorer.width, beam)

    def tuned(self, lists: Sequence[NBest], scores: Array, start: Array) -> Self:
        """With the weights, from `start`, that make the fewest errors on lists with references.

        `scores` is the `measure` of all their hypotheses. Their `extra` scores start from 0.
        """
        from stringsom.decoding.tuning import fit_weights

        if not lists:
            raise InputError("there are no lists to tune on")
        texts = [text for item in lists for text in item.texts]
        counts = list(map(len, lists))
        errors, _ = word_errors(list(map(reference_of, lists)), texts, counts)
        heard, offsets = joined_scores(lists)
        extra = _complete_extra(lists)
        scores = np.column_stack([heard, scores, *extra.values()])
        fitted = fit_weights(scores, errors, offsets, np.r_[1, start, np.zeros(len(extra))])
        own, others = np.split(fitted[1:] / fitted[0], [len(start)])
        extra_weights = dict(zip(extra, others.tolist(), strict=True))
        least = _least_length(tokenize(texts).lengths, errors, heard, offsets)
        return type(self)(self.scorer, own, float(fitted[0]), extra_weights, least_length=least)


def _least_length(words: Array, errors: Array, heard: Array, offsets: Array) -> float:
    """Any language model likes a stub, so the weights count only for lengths that proved right."""
    chosen, best = first_best(heard, offsets), first_best(-errors, offsets)
    is_better = errors[best] < errors[chosen]
    shares = words[best[is_better]] / np.maximum(words[chosen[is_better]], 1)
    return float(shares.min(initial=_LEAST_USUAL_LENGTH))


def _complete_extra(lists: Sequence[NBest]) -> dict[str, Array]:
    """The extra scores that all hypotheses have."""
    extra = {}
    for name in dict.fromkeys(name for item in lists for name in item.extra):
        if lacking := next((item for item in lists if item.extra_scores(name) is None), None):
            warnings.warn(f"{name!r} gets no weight, as {lacking.id} lacks it", stacklevel=4)
        else:
            extra[name] = _required(lists, name)
    return extra


def _required(lists: Sequence[NBest], name: str) -> Array:
    columns = []
    for item in lists:
        if (scores := item.extra_scores(name)) is None:
            raise InputError(_lacking(f"a hypothesis of {item.id}", name))
        columns.append(scores)
    return np.concatenate(columns)


def _lacking(what: str, name: str) -> str:
    return (
        f"the model was tuned with the score {name!r}, which {what} lacks: "
        "add it, or use a model that was tuned without it"
    )
