"""A log-linear model: weighted scores of any scorer, applied to texts, lists and lattices."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Generic, Self, TypeVar

import numpy as np

from stringsom.decoding.beam_search import expand
from stringsom.decoding.caution import Caution
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored, joined_scores
from stringsom.decoding.scorer import Prepared, Scorer
from stringsom.decoding.windows import windows_of
from stringsom.decoding.word_errors import reference_of, word_errors
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

S = TypeVar("S", bound=Scorer)

# The score of whole sentences is costly, and seldom sets two hypotheses further apart than this.
# A hypothesis that would need more to catch up with the best is skipped.
_LARGEST_USUAL_LEAD = 9.0


@dataclass(frozen=True, eq=False)
class Decoder(Generic[S]):
    """A scorer with a weight for each of its names, beside 1 for the recognizer's score.

    `sharpness` turns differences in the weighted sum into log odds. `extra_weights` are for the
    `extra` scores that lists bring with them.
    """

    scorer: S
    weights: Array
    sharpness: float = 1.0
    extra_weights: Mapping[str, float] = field(default_factory=dict)

    def caution(self, lists: Iterable[NBest]) -> Caution | None:
        """How far the weights are to be trusted on these lists; None if wholly."""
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
        sentences = tokenize(chain.from_iterable(item.texts for item in lists))
        heard, offsets = joined_scores(lists)
        starts, counts = offsets[:-1], np.diff(offsets)
        chosen = starts + [item.scores.argmax() for item in lists] if caution else starts[:0]
        for name, weight in self.extra_weights.items():
            heard += weight * _required(lists, name)

        def totals(gains: Array) -> Array:
            kept = caution.restrain(gains, sentences.lengths, chosen, counts) if caution else gains
            return np.asarray(heard + kept)

        gains, costly = self.gains(sentences)
        scores = totals(gains)
        if costly:
            reach = _LARGEST_USUAL_LEAD * abs(self.weights[-1]) * (caution.trust if caution else 1)
            is_hopeful = scores >= (np.maximum.reduceat(scores, starts) - reach).repeat(counts)
            is_hopeful[chosen] = True
            last = np.full(len(scores), np.inf)
            last[is_hopeful] = self.weights[-1] * costly(sentences[np.flatnonzero(is_hopeful)])
            lowest = np.minimum.reduceat(last, starts).repeat(counts)
            scores = totals(gains + np.where(is_hopeful, last, lowest))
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
        texts, counts = [text for item in lists for text in item.texts], list(map(len, lists))
        errors, _ = word_errors(list(map(reference_of, lists)), texts, counts)
        (heard, offsets), extra = joined_scores(lists), _complete_extra(lists)
        scores = np.column_stack([heard, scores, *extra.values()])
        fitted = fit_weights(scores, errors, offsets, np.r_[1, start, np.zeros(len(extra))])
        own, others = np.split(fitted[1:] / fitted[0], [len(start)])
        extra_weights = dict(zip(extra, others.tolist(), strict=True))
        return replace(self, weights=own, sharpness=float(fitted[0]), extra_weights=extra_weights)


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
