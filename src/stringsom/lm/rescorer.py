"""A trained language model: it scores sentences, and rescores a recognizer's hypotheses."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Self

import numpy as np

from stringsom.decoding.beam_search import BEAM
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.utterances import HYPOTHESES_A_CHUNK, rescore_lattices, rescore_utterances
from stringsom.decoding.word_errors import Evaluation
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError
from stringsom.lm.ensemble import Ensemble, EnsembleDecoder
from stringsom.lm.grammar.cky import Tree
from stringsom.lm.grammar.grammar_map import GrammarMap, checked_maps
from stringsom.lm.ngram.model import NGram
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.storage.model_file import State, checked_type
from stringsom.storage.trained import Trained
from stringsom.symbols.columns import as_list

SENTENCES_FROM_A_LATTICE = 50


class Rescorer(Trained):
    """All that a `LanguageModel` does once it is trained."""

    architecture: str
    decoder_: EnsembleDecoder
    _word_maps: dict[str, GrammarMap]

    def rescore(
        self,
        utterances: Iterable[NBest | Lattice],
        beam: float = BEAM,
        nbest: int = SENTENCES_FROM_A_LATTICE,
    ) -> list[Rescored]:
        """Rescore n-best lists and lattices, on threads or on the active Dask cluster.

        The local scorers search a lattice within `beam` (infinity is exact), and the chart then
        rescores its `nbest` best distinct sentences. Until it is tuned, the model judges from the
        utterances, taken together, how far it may overrule their recognizer.
        """
        return list(self.rescore_stream(utterances, beam, nbest))

    def rescore_stream(
        self,
        utterances: Iterable[NBest | Lattice],
        beam: float = BEAM,
        nbest: int = SENTENCES_FROM_A_LATTICE,
    ) -> Iterator[Rescored]:
        """Like `rescore`, but hold only a few thousand hypotheses at a time."""
        return rescore_utterances(self._decoder, utterances, beam, nbest, self.n_jobs)

    def rescore_lattices(
        self, lattices: Iterable[NBest | Lattice], beam: float = BEAM
    ) -> Iterator[Lattice]:
        """Lattices of the same sentences whose links also carry the scores, except the chart's."""
        return rescore_lattices(self._decoder, lattices, beam, self.n_jobs)

    def evaluate(self, utterances: Iterable[NBest | Lattice], median: bool = False) -> Evaluation:
        """The word error rate before rescoring, after it and at best."""
        return Evaluation.of(self.rescore_stream(utterances), median)

    def score(self, texts: Iterable[str]) -> Array:
        """The weighted sum of each text's scores, which a tuned model adds to the recognizer's."""
        return self.combine(self.measure(texts))

    def combine(self, parts: dict[str, Array]) -> Array:
        """The weighted sum of the results of `measure`."""
        return np.asarray(sum(weight * parts[name] for name, weight in self._own_weights.items()))

    def measure(self, texts: Iterable[str]) -> dict[str, Array]:
        """The scores before weighting. "words" is the n-gram's natural-log probability."""
        return dict(zip(self._own_weights, self._measure(as_list(texts, "texts")).T, strict=True))

    def parse(self, text: str) -> Tree:
        """The best tree that the chart finds for a sentence."""
        chart, lexicon = self._ensemble.chart, self._ensemble.lexicon
        if not chart or not lexicon:
            raise InputError(f"a {self.architecture!r} model has no chart; 'cky' and 'default' do")
        sentence = tokenize([text])
        heads, classes = chart.parse(sentence, lexicon.analyse(sentence.alphabet.symbols))
        return Tree(sentence.string(0), list(map(lexicon.classes.name, classes)), heads.tolist())

    def describe(self) -> dict[str, str | int | float]:
        """The main facts about the model."""
        lexicon = self._ensemble.lexicon
        return {
            "architecture": self.architecture,
            "word n-gram": f"order {self.ngram_.order}, {self.ngram_.size:,} n-grams",
            "words": self.ngram_.vocabulary.size,
            "word classes": len(lexicon.classes) if lexicon else 0,
            "attributes": ", ".join(lexicon.classes.features if lexicon else []) or "none",
            "maps": ", ".join(self.maps_) or "none",
            **{f"weight of {name}": round(weight, 4) for name, weight in self.weights_.items()},
        }

    @property
    def weights_(self) -> dict[str, float]:
        """The weight of each score, beside a weight of 1 for the recognizer's.

        The `extra` scores of the lists that it was tuned on come last. One that has the name of
        one of the model's own is called "extra NAME".
        """
        own = self._own_weights
        extra = self._decoder.extra_weights.items()
        return own | {f"extra {name}" if name in own else name: weight for name, weight in extra}

    @property
    def maps_(self) -> dict[str, GrammarMap]:
        """The maps by name, the main one first. Their `top_rules` are what they learned."""
        maps = (component.maps.items() for component in self._ensemble.components)
        return self._word_maps | dict(chain.from_iterable(maps))

    @property
    def ngram_(self) -> NGram:
        """The word n-gram, which `write_arpa` can write."""
        return self._ensemble.ngram

    @property
    def _decoder(self) -> EnsembleDecoder:
        self._check_fitted()
        return self.decoder_

    @property
    def _ensemble(self) -> Ensemble:
        return self._decoder.scorer

    @property
    def _own_weights(self) -> dict[str, float]:
        return dict(zip(self._ensemble.names, self._decoder.weights.tolist(), strict=True))

    def _measure(self, texts: list[str]) -> Array:
        chunks = [texts[part] for part in slices(len(texts), HYPOTHESES_A_CHUNK)] or [[]]
        parts = map_chunks(
            lambda chunk: self._decoder.measure(tokenize(chunk)),
            chunks,
            n_jobs=self.n_jobs,
            description="Scoring",
        )
        return np.vstack(parts)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls._with_params(state["params"])
        model.architecture = checked_type(state["params"]["architecture"], str)
        model.decoder_ = checked_type(state["rescorer"], EnsembleDecoder)
        model._word_maps = state["maps"]
        checked_maps(model.maps_)
        checked_type(model.ngram_, NGram)
        return model
