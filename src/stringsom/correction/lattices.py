"""The lattice of each sentence: its words as heard, and the proposals across them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.text.words import PAUSE, Words, phrases_of
from stringsom.decoding.beam_search import Trellis, beam_search
from stringsom.decoding.graph import Graph
from stringsom.lm.ngram.model import NGram
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed


@dataclass(frozen=True, eq=False)
class Lattices:
    """Choice i is to keep word i. After the words come the proposals, in their order."""

    words: Words
    proposals: Proposals

    @cached_property
    def starts(self) -> Array:
        """The first word of each choice."""
        return np.append(np.arange(len(self.words)), self.proposals.starts)

    @cached_property
    def stops(self) -> Array:
        """The word after each choice."""
        return np.append(np.arange(len(self.words)) + 1, self.proposals.stops)

    @cached_property
    def texts(self) -> list[str]:
        """The words that each choice gives."""
        return [*self.words.forms, *self.proposals.texts]

    @cached_property
    def phrases(self) -> Packed:
        """The `texts` as numbers."""
        return phrases_of(self.texts)

    @cached_property
    def sentences(self) -> Array:
        """The number of each word's sentence.

        A sentence ends at a full stop or, if it is very long, wherever it can; but never inside a
        proposal. The search takes a step for each word of the longest.
        """
        words, size = self.words, len(self.words) + 1
        opened = np.bincount(self.proposals.starts + 1, minlength=size)
        is_free = (opened - np.bincount(self.proposals.stops, minlength=size)).cumsum()[:-1] == 0
        is_first = is_free & words.opens_sentence
        merits = is_free * (1 + (words.gaps >= PAUSE))
        firsts = np.r_[np.flatnonzero(is_first), len(words)]
        for sentence in np.flatnonzero(np.diff(firsts) > settings.LONGEST_SENTENCE).tolist():
            start = firsts[sentence]
            half = settings.LONGEST_SENTENCE // 2
            while firsts[sentence + 1] - start > settings.LONGEST_SENTENCE:
                start += half + merits[start + half : start + 2 * half].argmax()
                is_first[start] = is_free[start]
        return np.asarray(is_first.cumsum() - 1)

    def search(self, odds: Array, ngram: NGram | None, weight: float) -> Trellis:
        """The paths within the beam, given the proposals' log odds.

        The gains are the n-gram's evidence from the context, log P(word | history) / P(word),
        times the `weight`. The trellis's own links are the choices in their `order`.
        """
        graph = self._graph(np.r_[np.zeros(len(self.words)), odds])
        if ngram is None:
            links = np.arange(len(graph.scores))
            return Trellis(graph, links, np.zeros(len(links)), links[:0], self._ends, len(links))
        numbers = ngram.number(self.phrases.alphabet.symbols)
        alone = ngram.values[numbers, 0]

        def evidence(windows: Array) -> Array:
            in_context = ngram.log_probabilities(numbers, windows)
            return np.asarray(weight * (in_context - alone[windows[:, -1]]))

        width, beam = ngram.order, settings.BEAM
        return beam_search(graph, self.phrases, evidence, width, beam, settings.HISTORIES)

    def posteriors(self, trellis: Trellis) -> Array:
        """The probability of each choice."""
        return np.bincount(self.order, trellis.posteriors())

    def best(self, scores: Array) -> Array:
        """The choices, in the order of the text, whose scores have the greatest sum."""
        return np.asarray(self.order[self._graph(scores).best_paths(self._ends)[0]])

    @cached_property
    def order(self) -> Array:
        """The choices by where they end, as a graph needs them."""
        return np.argsort(self.stops, kind="stable")

    @cached_property
    def _ends(self) -> Array:
        lengths = np.bincount(self.sentences)
        return np.asarray(lengths.cumsum() + np.arange(len(lengths)))

    def _graph(self, scores: Array) -> Graph:
        starts, stops = self.starts[self.order], self.stops[self.order]
        shifts = self.sentences[starts]
        return Graph(starts + shifts, stops + shifts, self.order, scores[self.order])
