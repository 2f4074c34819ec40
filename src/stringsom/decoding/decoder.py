"""A log-linear model: weighted scores of any scorer, applied to texts, lists and lattices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Generic, Self, TypeVar

import numpy as np

from stringsom.decoding.beam_search import expand
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.scorer import Prepared, Scorer
from stringsom.decoding.windows import windows_of
from stringsom.decoding.word_errors import reference_of, word_errors
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed, offsets_of

S = TypeVar("S", bound=Scorer)

# The score of whole sentences is costly, and seldom sets two hypotheses further apart than this.
# A hypothesis that would need more to catch up with the best is skipped.
_LARGEST_USUAL_LEAD = 9.0


@dataclass(frozen=True, eq=False)
class Decoder(Generic[S]):
    """A scorer with a weight for each of its names, beside 1 for the recognizer's score.

    `sharpness` turns differences in the weighted sum into log odds.
    """

    scorer: S
    weights: Array
    sharpness: float = 1.0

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

    def rescore(self, lists: Sequence[NBest]) -> list[Rescored]:
        """Add the weighted scores to the recognizer's."""
        sentences, prepared = self._read(list(chain.from_iterable(item.texts for item in lists)))
        windows = windows_of(sentences, self.scorer.width)
        scores = np.concatenate([item.scores for item in lists])
        scores += windows.totals(self.local_scores(prepared)(windows.rows)[:, None])[:, 0]
        offsets = offsets_of(np.array([len(item.texts) for item in lists]))
        if prepared.sentences:
            scores += self._sentence_scores(prepared.sentences, sentences, scores, offsets)
        spans = zip(lists, pairwise(offsets.tolist()), strict=True)
        return [Rescored(item, scores[start:stop], self.sharpness) for item, (start, stop) in spans]

    def expand(self, lattice: Lattice, beam: float) -> Lattice:
        """An equivalent lattice with the local scores on its links."""
        words, prepared = self._read(lattice.words)
        return expand(lattice, words, self.local_scores(prepared), self.scorer.width, beam)

    def candidates(self, lattice: Lattice, beam: float, count: int) -> NBest:
        """The best sentences under the local scores, and the recognizer's own choice."""
        best, first = self.expand(lattice, beam).nbest(count), lattice.nbest(1)
        scores = np.r_[best.scores, first.scores]
        return NBest(lattice.id, best.texts + first.texts, scores, lattice.reference)

    def tuned(self, lists: Sequence[NBest], scores: Array, start: Array) -> Self:
        """With the weights, from `start`, that make the fewest errors on lists with references.

        `scores` is the `measure` of all their hypotheses.
        """
        from stringsom.decoding.tuning import fit_weights

        if not lists:
            raise InputError("there are no lists to tune on")
        texts, counts = [text for item in lists for text in item.texts], list(map(len, lists))
        errors, _ = word_errors(list(map(reference_of, lists)), texts, counts)
        scores = np.column_stack([np.concatenate([item.scores for item in lists]), scores])
        weights = fit_weights(scores, errors, offsets_of(np.array(counts)), np.r_[1, start])
        return replace(self, weights=weights[1:] / weights[0], sharpness=float(weights[0]))

    def _read(self, texts: Sequence[str]) -> tuple[Packed, Prepared]:
        sentences = tokenize(texts)
        return sentences, self.scorer.prepare(sentences.alphabet.symbols)

    def _sentence_scores(
        self, score: Callable[[Packed], Array], sentences: Packed, so_far: Array, offsets: Array
    ) -> Array:
        """The weighted last scores. A hopeless hypothesis gets the lowest of those in its list."""
        starts, lengths = offsets[:-1], np.diff(offsets)
        behind = np.maximum.reduceat(so_far, starts).repeat(lengths) - so_far
        hopeful = np.flatnonzero(behind <= _LARGEST_USUAL_LEAD * abs(self.weights[-1]))
        scores = np.full(len(so_far), np.inf)
        scores[hopeful] = self.weights[-1] * score(sentences[hopeful])
        lowest = np.minimum.reduceat(scores, starts).repeat(lengths)
        return np.where(scores < np.inf, scores, lowest)
