"""A language model's components as one scorer, and that scorer with its weights as it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from stringsom.decoding.decoder import Decoder
from stringsom.decoding.scorer import Prepared
from stringsom.lm.component import Component, LocalComponent, WordTypes
from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.morphology.lexicon import Lexicon
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A `Scorer` of components that share one analysis of the words."""

    lexicon: Lexicon | None
    local: Sequence[LocalComponent]
    chart: ChartScorer | None

    @property
    def components(self) -> list[Component]:
        """The local ones, then any chart."""
        return [*self.local, *([self.chart] if self.chart else [])]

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
        return Prepared(lambda rows: [column for score in local for column in score(rows)], chart)


class EnsembleDecoder(Decoder[Ensemble], Saveable, saved_as="lm.Rescorer"):
    """The decoder of a language model."""

    def _state(self) -> State:
        parts = {name: getattr(self.scorer, name) for name in ("lexicon", "local", "chart")}
        return parts | {"weights": self.weights, "sharpness": self.sharpness}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        local = [checked_type(component, LocalComponent) for component in state["local"]]
        chart = None if state["chart"] is None else checked_type(state["chart"], ChartScorer)
        ensemble = Ensemble(state["lexicon"], local, chart)
        has_classes = len(ensemble.components) > 1 or ensemble.lexicon is not None
        classes = len(checked_type(ensemble.lexicon, Lexicon).classes) if has_classes else None
        if any(component.class_count not in (None, classes) for component in ensemble.components):
            raise ValueError("a scorer does not fit the word classes")
        weights = checked_array(state["weights"], np.float64, [len(ensemble.names)], -1e20, 1e20)
        if not 0 < checked_type(state["sharpness"], float) < np.inf:
            raise ValueError("the sharpness is out of range")
        return cls(ensemble, weights, state["sharpness"])
