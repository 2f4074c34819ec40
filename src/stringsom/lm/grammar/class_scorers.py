"""One-level models of word classes: pairs, a wider window, and the class 3-gram.

Each scores log P(class | context) / P(class), averaged over the classes that the words may have.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stringsom.decoding.scorer import ScoreWindows
from stringsom.lm.component import LocalComponent, WordTypes
from stringsom.lm.grammar.class_maps import Coding, MapTraining, Wording
from stringsom.lm.grammar.discounting import discount
from stringsom.lm.grammar.grammar_map import GrammarMap, checked_maps
from stringsom.lm.grammar.pair_tables import LEAST_RATIO, MOST_RATIO, as_ratios, learn_pairs
from stringsom.lm.grammar.triples import TripleTables, score_triples
from stringsom.lm.morphology.classes import BOUNDARY
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.lexicon import Analysis
from stringsom.lm.ngram.model import MAX_ORDER
from stringsom.maps.vectors import UNITS_A_BLOCK, in_blocks
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import load, multiply_add, splat, total
from stringsom.storage.model_file import State, checked_array, checked_type

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_ORDER_FREE_GAPS = (1, 2, 3)
_TRIGRAM_DISCOUNT = 0.85

_SAVED_TRIGRAM = ("name", "coarse", "pairs", "triples", "kept", "spared")  # Its fields, in files.


@dataclass(frozen=True, eq=False)
class PairScorer(LocalComponent):
    """One table of pairs, moved along the sentence, for words that are any of `gaps` apart."""

    name: str
    gaps: Sequence[int]
    ratios: Array
    trained: dict[str, GrammarMap]

    @classmethod
    def train(cls, corpus: ClassCorpus, settings: MapTraining, gap: int = 1) -> Self:
        """SimpleSOM for a gap of 1; otherwise pairs at that distance."""
        name = "pairs" if gap == 1 else f"pairs-{gap}-apart"
        wording = Wording(corpus.commonest_words)
        if gap > 1:
            wording = wording._replace(link=f"and, {gap} words on,", gap=" … ")
        table, trained = learn_pairs(corpus.pair_counts(gap), corpus.classes, settings, wording)
        return cls(name, [gap], as_ratios(table, corpus.prior), {name: trained} if trained else {})

    @classmethod
    def train_order_free(cls, corpus: ClassCorpus, settings: MapTraining) -> Self:
        """Pairs of nearby words, whichever comes first."""
        counts = np.sum([corpus.pair_counts(gap) / gap for gap in _ORDER_FREE_GAPS], axis=0)
        counts += counts.T.copy()
        counts[BOUNDARY] = counts[:, BOUNDARY] = 0
        wording = Wording(corpus.commonest_words, "near", " … ")
        table, trained = learn_pairs(counts, corpus.classes, settings, wording)
        ratios = as_ratios(table, (counts.sum(0) + 1) / (counts.sum() + len(counts)))
        ratios = np.sqrt(ratios * ratios.T)
        ratios[BOUNDARY] = ratios[:, BOUNDARY] = 1
        maps = {"order-free": trained} if trained else {}
        return cls("order-free", list(_ORDER_FREE_GAPS), ratios, maps)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def width(self) -> int:
        return max(self.gaps) + 1

    @property
    def class_count(self) -> int:
        return len(self.ratios)

    @property
    def maps(self) -> dict[str, GrammarMap]:
        return self.trained

    def prepare(self, types: WordTypes) -> ScoreWindows:
        analysis = types.analysis
        tables = [(self.ratios, gap) for gap in self.gaps]
        return lambda windows: [
            np.add.reduce([_scored(_score_pairs, t, analysis, windows) for t in tables])
            / len(tables)
        ]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if not state["gaps"] or not all(
            0 < checked_type(g, int) < MAX_ORDER for g in state["gaps"]
        ):
            raise ValueError("a pair's words are an impossible distance apart")
        checked_array(
            state["ratios"], np.float32, [len(state["ratios"])] * 2, LEAST_RATIO / 2, MOST_RATIO
        )
        checked_maps(state["trained"])
        return cls(**state)


@dataclass(frozen=True, eq=False)
class WindowScorer(LocalComponent):
    """A map of three words in a row, read as a mixture.

    `ratios` is P(class | unit) / P(class) in each place, `in_blocks` of units; the first place
    is also multiplied by the unit's share.
    """

    ratios: Array
    trained: GrammarMap

    names = ("window",)
    width = 3

    @classmethod
    def train(cls, corpus: ClassCorpus, settings: MapTraining) -> Self:
        """Train the map."""
        coding = Coding(corpus.classes, 3)
        windows, counts = corpus.windows(coding.width)
        trained = coding.train(windows, counts, settings)
        background, frequencies = coding.frequencies(trained)
        logarithms = np.log(background * frequencies).reshape(len(frequencies), coding.width, -1)
        densities = np.exp(sum(logarithms[:, :, column] for column in corpus.classes.codes.T))
        shares = trained.hits / trained.hits.sum()
        ratios = densities / np.einsum("u,upc->pc", shares, densities)
        ratios[:, 0] *= shares[:, None]
        described = coding.describe(trained, windows, counts, Wording(corpus.commonest_words))
        return cls(in_blocks(np.maximum(ratios, 1e-10).reshape(len(shares), -1)), described)

    @property
    def class_count(self) -> int:
        return int(self.ratios.shape[1]) // self.width

    @property
    def maps(self) -> dict[str, GrammarMap]:
        return {"window": self.trained}

    def prepare(self, types: WordTypes) -> ScoreWindows:
        analysis = types.analysis
        return lambda windows: [_scored(_score_windows, self.ratios, analysis, windows)]

    @classmethod
    def _from_state(cls, state: State) -> Self:
        ratios = checked_array(state["ratios"], np.float32, [None, None, UNITS_A_BLOCK], 0, 1e15)
        return cls(ratios, checked_type(state["trained"], GrammarMap))


@dataclass(frozen=True, eq=False)
class TrigramScorer(LocalComponent):
    """Counted triples of classes, backing off to a table of pairs.

    `coarse` says which of these classes each of the lexicon's falls in. `discounted` is the ratio
    that each of `triples` has from its count, and `backoffs` the weight of `pairs` after two
    classes.
    """

    name: str
    coarse: Array
    pairs: PairScorer
    triples: Array
    discounted: Array
    backoffs: Array

    width = 3

    @classmethod
    def train(
        cls,
        name: str,
        corpus: ClassCorpus,
        settings: MapTraining,
        features: Sequence[int] | None = None,
    ) -> Self:
        """Count classes with all their features, or with only those at these positions."""
        coarse = np.arange(len(corpus.classes), dtype=np.int32)
        if features is not None:
            corpus, coarse = corpus.keeping(features)
        triples, counts = corpus.windows(3)
        size = len(corpus.classes)
        discounts = np.full(len(counts), _TRIGRAM_DISCOUNT)
        contexts = triples[:, 0] * size + triples[:, 1]
        discounted, backoffs = discount(contexts, counts, discounts, size * size)
        ratios = (discounted / corpus.prior[triples[:, 2]]).astype(np.float32)
        backoffs = backoffs.reshape(size, size).astype(np.float32)
        return cls(name, coarse, PairScorer.train(corpus, settings), triples, ratios, backoffs)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def class_count(self) -> int:
        return len(self.coarse)

    @property
    def maps(self) -> dict[str, GrammarMap]:
        return {self.name.replace("triples", "pairs"): found for found in self.pairs.maps.values()}

    def prepare(self, types: WordTypes) -> ScoreWindows:
        is_coarser = self.pairs.class_count < self.class_count
        analysis = types.analysis.coarsened(self.coarse) if is_coarser else types.analysis
        return lambda windows: [_scored(score_triples, self._tables, analysis, windows)]

    @cached_property
    def _tables(self) -> TripleTables:
        return TripleTables.of(self.pairs.ratios, self.backoffs, self.triples, self.discounted)

    def _state(self) -> State:
        return dict(zip(_SAVED_TRIGRAM, super()._state().values(), strict=True))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        size = checked_type(state["pairs"], PairScorer).class_count
        checked_type(state["name"], str)
        checked_array(state["coarse"], np.int32, [None], 0, size - 1)
        count = len(checked_array(state["triples"], np.int32, [None, 3], 0, size - 1))
        checked_array(state["kept"], np.float32, [count], 0, 1e12)
        checked_array(state["spared"], np.float32, [size, size], 1e-12, 1)
        return cls(*map(state.__getitem__, _SAVED_TRIGRAM))


def _scored(
    score: Callable[..., None], tables: object, analysis: Analysis, windows: Array
) -> Array:
    """The logarithms of the ratios that a kernel gives."""
    ratios = np.empty(len(windows), np.float32)
    score(tables, analysis, windows, ratios)
    return np.asarray(np.log(ratios.clip(LEAST_RATIO, MOST_RATIO)))


@inline
def _ratio_after(ratios: Array, first: Any, analysis: Analysis, word: int) -> Any:
    ratio = np.float32(0)
    for rank in range(np.uint64(analysis.sizes[np.uint32(word)])):
        index = np.uint32(analysis.classes[np.uint32(word), rank])
        ratio += analysis.shares[np.uint32(word), rank] * ratios[np.uint32(first), index]
    return ratio


@leaf
def _score_pairs(tables: tuple[Array, int], analysis: Analysis, windows: Array, out: Array) -> None:
    ratios, gap = tables
    for row in range(len(windows)):
        first, word = windows[row, -1 - gap], windows[row, -1]
        ratio = np.float32(0)
        for rank in range(analysis.sizes[first]):
            after = _ratio_after(ratios, analysis.classes[first, rank], analysis, word)
            ratio += analysis.shares[first, rank] * after
        out[row] = ratio


@leaf
def _score_windows(ratios: Array, analysis: Analysis, windows: Array, out: Array) -> None:
    class_count = ratios.shape[1] // 3
    for row in range(len(windows)):
        with_word = without_word = splat(0, ratios)
        for block in range(len(ratios)):
            product = splat(1, ratios)
            for place in range(3):
                word = windows[row, place - 3]
                mixed = splat(0, ratios)
                first_row = block * ratios.shape[1] + place * class_count
                for rank in range(analysis.sizes[word]):
                    start = (first_row + analysis.classes[word, rank]) * UNITS_A_BLOCK
                    mixed = multiply_add(load(ratios, start), analysis.shares[word, rank], mixed)
                if place == 2:
                    without_word += product
                product *= mixed
            with_word += product
        out[row] = total(with_word) / (total(without_word) + 1e-37)
