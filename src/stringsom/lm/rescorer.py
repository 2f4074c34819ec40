"""Combine scorers log-linearly, and apply them to sentences, n-best lists and lattices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Self

import numpy as np

from stringsom.decoding.beam_search import expand
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.windows import windows_of
from stringsom.decoding.words import tokenize
from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.morphology.lexicon import Lexicon
from stringsom.lm.scorer import LocalScorer, Scorer, Vocabulary
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import Packed, offsets_of

# The chart is costly, and seldom sets two hypotheses further apart than this. It skips one that
# would need more to catch up with the best.
_LARGEST_USUAL_LEAD = 9.0


@dataclass(frozen=True, eq=False)
class Rescorer(Saveable, saved_as="lm.Rescorer"):
    """Scorers with a weight for each of their `names`, beside 1 for the recognizer's score."""

    lexicon: Lexicon | None
    local: Sequence[LocalScorer]
    chart: ChartScorer | None
    weights: Array
    sharpness: float

    @property
    def scorers(self) -> list[Scorer]:
        """The local scorers, then any chart."""
        return [*self.local, *([self.chart] if self.chart else [])]

    @cached_property
    def names(self) -> list[str]:
        """The name of each score."""
        return [name for scorer in self.scorers for name in scorer.names]

    def measure(self, texts: Sequence[str]) -> Array:
        """All the scores of each text, before weighting: (texts, names)."""
        sentences, vocabulary = self.read(texts)
        windows = windows_of(sentences, self._width)
        scores = windows.totals(
            np.stack(self._prepare(vocabulary)(windows.rows), 1, dtype=np.float32)
        )
        if self.chart:
            return np.column_stack([scores, self.chart.score(sentences, vocabulary.analysis)])
        return scores

    def rescore(
        self, beam: float, count: int, utterances: Sequence[NBest | Lattice]
    ) -> list[Rescored]:
        """Rescore n-best lists, and lattices by way of their `count` best sentences."""
        lists = [u if isinstance(u, NBest) else self.candidates(u, beam, count) for u in utterances]
        sentences, vocabulary = self.read(list(chain.from_iterable(item.texts for item in lists)))
        windows = windows_of(sentences, self._width)
        scores = np.concatenate([item.scores for item in lists])
        scores += windows.totals(self._combined(vocabulary)(windows.rows)[:, None])[:, 0]
        offsets = offsets_of(np.array([len(item.texts) for item in lists]))
        if self.chart:
            scores += self._chart_scores(self.chart, sentences, vocabulary, scores, offsets)
        spans = zip(lists, pairwise(offsets.tolist()), strict=True)
        return [Rescored(item, scores[start:stop], self.sharpness) for item, (start, stop) in spans]

    def expand(self, lattice: Lattice, beam: float) -> Lattice:
        """The lattice with the local scores on its links."""
        words, vocabulary = self.read(lattice.words)
        return expand(lattice, words, self._combined(vocabulary), self._width, beam)

    def candidates(self, lattice: Lattice, beam: float, count: int) -> NBest:
        """The best sentences under the local scores, and the recognizer's own choice."""
        best, first = self.expand(lattice, beam).nbest(count), lattice.nbest(1)
        scores = np.r_[best.scores, first.scores]
        return NBest(lattice.id, best.texts + first.texts, scores, lattice.reference)

    def read(self, texts: Sequence[str]) -> tuple[Packed, Vocabulary]:
        """The words of some texts."""
        sentences = tokenize(texts)
        return sentences, Vocabulary(sentences.alphabet.symbols, self.lexicon)

    @cached_property
    def _width(self) -> int:
        return max(scorer.width for scorer in self.local)

    def _prepare(self, vocabulary: Vocabulary) -> Callable[[Array], list[Array]]:
        prepared = [scorer.prepare(vocabulary) for scorer in self.local]
        return lambda windows: [column for score in prepared for column in score(windows)]

    def _combined(self, vocabulary: Vocabulary) -> Callable[[Array], Array]:
        prepared, weights = self._prepare(vocabulary), self.weights.astype(np.float32)

        def score(windows: Array) -> Array:
            total = np.zeros(len(windows), np.float32)
            for column, weight in zip(prepared(windows), weights, strict=False):
                total += weight * column
            return total

        return score

    def _chart_scores(
        self,
        chart: ChartScorer,
        sentences: Packed,
        vocabulary: Vocabulary,
        scores: Array,
        offsets: Array,
    ) -> Array:
        """The weighted chart scores. A hopeless hypothesis gets the lowest of those in its list."""
        starts, lengths = offsets[:-1], np.diff(offsets)
        behind = np.maximum.reduceat(scores, starts).repeat(lengths) - scores
        hopeful = np.flatnonzero(behind <= _LARGEST_USUAL_LEAD * abs(self.weights[-1]))
        parsed = np.full(len(scores), np.inf)
        parsed[hopeful] = self.weights[-1] * chart.score(sentences[hopeful], vocabulary.analysis)
        return np.where(
            parsed < np.inf, parsed, np.minimum.reduceat(parsed, starts).repeat(lengths)
        )

    def _state(self) -> State:
        names = "lexicon", "local", "chart", "weights", "sharpness"
        return {name: getattr(self, name) for name in names}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state)
        for scorer in model.local:
            checked_type(scorer, LocalScorer)
        if model.chart is not None:
            checked_type(model.chart, ChartScorer)
        has_classes = len(model.scorers) > 1 or model.lexicon is not None
        classes = len(checked_type(model.lexicon, Lexicon).classes) if has_classes else None
        if any(scorer.class_count not in (None, classes) for scorer in model.scorers):
            raise ValueError("a scorer does not fit the word classes")
        checked_array(model.weights, np.float64, [len(model.names)], -1e20, 1e20)
        if not 0 < checked_type(model.sharpness, float) < np.inf:
            raise ValueError("the sharpness is out of range")
        return model
