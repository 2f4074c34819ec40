"""A language model's components as one scorer, and that scorer with its weights as it is saved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Self

import numpy as np

from stringsom.decoding.caution import Caution
from stringsom.decoding.decoder import Decoder
from stringsom.decoding.nbest import NBest, joined_scores
from stringsom.decoding.scorer import Prepared, ScoreWindows
from stringsom.decoding.windows import narrowed
from stringsom.decoding.words import tokenize
from stringsom.lm.component import Component, LocalComponent, WordTypes
from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.morphology.lexicon import ClassLexicon
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.scorers import WordScorer
from stringsom.lm.ngram.vocabulary import UNKNOWN
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type

_LISTS_THAT_SHOW_COVERAGE = 256
_STANDING_IN = 2  # Alone, the word n-gram also speaks for the other scores, which mostly agree.


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A `Scorer` of components that share one analysis of the words."""

    lexicon: ClassLexicon | None
    local: Sequence[LocalComponent]
    chart: ChartScorer | None

    @property
    def components(self) -> list[Component]:
        """The local ones, then any chart."""
        return [*self.local, *([self.chart] if self.chart else [])]

    @property
    def ngram(self) -> NGram:
        """The word n-gram."""
        ngram: NGram = checked_type(self.local[0], WordScorer).ngram
        return ngram

    @cached_property
    def names(self) -> list[str]:
        return [name for component in self.components for name in component.names]

    @cached_property
    def width(self) -> int:
        return max(component.width for component in self.local)

    def prepare(self, words: Sequence[str]) -> Prepared:
        types = WordTypes(words, self.lexicon)
        local = [component.prepare(types) for component in self.local]
        chart = partial(self.chart.score, analysis=types.analysis) if self.chart else None
        return Prepared(partial(self._score_windows, local), chart)

    def _score_windows(self, local: list[ScoreWindows], rows: Array) -> list[Array]:
        """Most components see less than the widest does, so fewer windows differ for them."""
        narrower = cache(partial(narrowed, rows))
        columns: list[Array] = []
        for component, score in zip(self.local, local, strict=True):
            if 1 < component.width < self.width:
                distinct, places = narrower(component.width)
                columns += [column.take(places) for column in score(distinct)]
            else:
                columns += score(rows)
        return columns


class EnsembleDecoder(Decoder[Ensemble], Saveable):
    """The decoder of a language model."""

    def caution(self, lists: Iterable[NBest]) -> Caution | None:
        if self.sharpness != 1:  # Only tuning changes it.
            return None
        lists = list(lists)
        sample = lists[:: 1 + len(lists) // _LISTS_THAT_SHOW_COVERAGE]
        chosen = tokenize([item.texts[item.scores.argmax()] for item in sample])
        is_known = (self.scorer.ngram.number(chosen.alphabet.symbols) != UNKNOWN)[chosen.codes]
        return Caution.of(*joined_scores(lists), is_known.mean() if len(is_known) else 1.0)

    def screen(self) -> Decoder[Ensemble] | None:
        if self.reach == np.inf:
            return None
        words = Ensemble(None, self.scorer.local[:1], None)
        return Decoder(words, _STANDING_IN * self.weights[: len(words.names)])

    def _state(self) -> State:
        parts = {name: getattr(self.scorer, name) for name in ("lexicon", "local", "chart")}
        own = "weights", "sharpness", "extra_weights", "reach", "least_length"
        return parts | {name: getattr(self, name) for name in own}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        local = [checked_type(component, LocalComponent) for component in state["local"]]
        chart = None if state["chart"] is None else checked_type(state["chart"], ChartScorer)
        ensemble = Ensemble(state["lexicon"], local, chart)
        has_classes = len(ensemble.components) > 1 or ensemble.lexicon is not None
        classes = len(checked_type(ensemble.lexicon, ClassLexicon).classes) if has_classes else None
        if any(component.class_count not in (None, classes) for component in ensemble.components):
            raise ValueError("a scorer does not fit the word classes")
        weights = checked_array(state["weights"], np.float64, [len(ensemble.names)], -1e20, 1e20)
        if not 0 < checked_type(state["sharpness"], float) < np.inf:
            raise ValueError("the sharpness is out of range")
        extra = state.get("extra_weights", {})  # Format 1 has none.
        if not all(type(name) is str and abs(weight) < np.inf for name, weight in extra.items()):
            raise ValueError("the weight of an extra score is out of range")
        reach, least = state.get("reach", np.inf), state.get("least_length", 0.0)  # Of format 3.
        if not (reach > 0 and 0 <= least <= 1):
            raise ValueError("a bound on the rivals is out of range")
        return cls(ensemble, weights, state["sharpness"], extra, reach, least)
