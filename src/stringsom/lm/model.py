"""The language model that users train, tune and rescore with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from stringsom.decoding.beam_search import BEAM
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.utterances import HYPOTHESES_A_CHUNK, rescore_lattices, rescore_utterances
from stringsom.decoding.word_errors import Evaluation
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError, InputTypeError, check_choice, check_limit
from stringsom.lm.architectures import ARCHITECTURES, WORD_WEIGHTS, TrainingText
from stringsom.lm.component import Component, LocalComponent
from stringsom.lm.ensemble import Ensemble, EnsembleDecoder
from stringsom.lm.grammar.cky import ChartScorer, Tree
from stringsom.lm.grammar.class_maps import READINGS, MapTraining
from stringsom.lm.grammar.grammar_map import GrammarMap, checked_maps
from stringsom.lm.grammar.word_map import induce_classes
from stringsom.lm.morphology.classes import TAGSETS
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.sentences import Sentence, Word, text_of
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.scorers import WordScorer
from stringsom.maps.estimator import StringEstimator
from stringsom.maps.grid import Grid
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.columns import Seed, as_list, random_generator
from stringsom.symbols.packed import Packed

MAX_MAP_UNITS = 10_000
SENTENCES_FROM_A_LATTICE, _SENTENCES_TO_TUNE_ON = 50, 200


@dataclass(eq=False, repr=False)
class LanguageModel(StringEstimator):
    """A word n-gram with maps of word classes, which rescores a recognizer's hypotheses.

    Parameters
    ----------
    architecture : str
        "default" is the most accurate. The others are "simple", "window", "distance",
        "order-free", "triples", "word-map", "cky" and "ngram".
    reading : str, optional
        How a map scores a pair: "mixture", "hits", "error" or "backoff"; "counts" uses no map.
    shape : (int, int)
        The columns and rows of each map.
    order : int
        The order of the word n-gram.
    tagset : str
        Where classes come from: "universal" (UPOS and FEATS) or "positional" (XPOS).
    use_trees : bool
        Whether the chart learns from the treebank's arcs, where it has them, or by itself.
    morfeusz : bool
        Whether to ask the Morfeusz analyser about Polish words. It needs the extra `polish`.

    Examples
    --------
    >>> model = LanguageModel().fit(["the cat sleeps", "the dog sleeps", "a dog barks"])
    >>> heard = NBest("u1", ["The cat slips.", "The cat sleeps."], [-1.0, -1.2])
    >>> model.rescore([heard])[0].text
    'The cat sleeps.'
    """

    architecture: str = "default"
    reading: str | None = None
    shape: tuple[int, int] = (28, 28)
    order: int = 3
    tagset: str = "universal"
    use_trees: bool = True
    morfeusz: bool = False
    random_state: Seed = 0
    n_jobs: int | None = -1

    def fit(self, sentences: Iterable[Sentence | str], *, ngram: NGram | None = None) -> Self:
        """Learn from tagged sentences, as `read_conllu` gives them, and from plain `str` ones.

        Plain sentences feed the word models. If there are no others, a word-level map finds the
        classes. `ngram`, as from `read_arpa`, takes the place of the built-in word n-gram.
        """
        settings = self._settings()
        architecture = ARCHITECTURES[self.architecture]
        text, tagged = self._read(sentences)
        if not isinstance(ngram, NGram | None):
            raise InputTypeError(f"ngram must be an NGram, as read_arpa gives, not {ngram!r}")
        scorers: list[Component] = [WordScorer(ngram or NGram.train(text, self.order))]
        lexicon, self._word_maps = None, {}
        if architecture.train:
            if tagged and self.architecture != "word-map":
                corpus = ClassCorpus.from_treebank(tagged, self.tagset, self.morfeusz)
            else:
                (corpus, self._word_maps["words"]), tagged = induce_classes(text, settings), []
            trees = tagged if self.use_trees else []
            scorers += architecture.train(TrainingText(text, corpus, trees, settings))
            lexicon = corpus.lexicon
        local = [scorer for scorer in scorers if isinstance(scorer, LocalComponent)]
        chart = next((scorer for scorer in scorers if isinstance(scorer, ChartScorer)), None)
        ensemble = Ensemble(lexicon, local, chart)
        self.decoder_ = EnsembleDecoder(ensemble, self._usual_weights(ensemble))
        return self

    def tune(self, utterances: Iterable[NBest | Lattice]) -> Self:
        """Fit the weights for the fewest word errors on lists or lattices that have references.

        Each `extra` score that all the hypotheses have gets a weight too.
        """
        finder = replace(self._decoder, extra_weights={})
        results = rescore_utterances(finder, utterances, BEAM, _SENTENCES_TO_TUNE_ON, self.n_jobs)
        lists = [result.nbest for result in results]
        scores = self._measure([text for item in lists for text in item.texts])
        self.decoder_ = self._decoder.tuned(lists, scores, self._usual_weights(self._ensemble))
        return self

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
            "word n-gram": f"order {self.ngram_.order}, {len(self.ngram_.grams):,} n-grams",
            "words": len(self.ngram_.words),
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
        own, extra = self._own_weights, self._decoder.extra_weights.items()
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

    def _settings(self) -> MapTraining:
        check_choice(self.architecture, tuple(ARCHITECTURES), "the architecture")
        check_choice(self.tagset, TAGSETS, "the tagset")
        reading = self.reading or ARCHITECTURES[self.architecture].reading
        check_choice(reading, READINGS, "the reading")
        if np.shape(self.shape) != (2,):
            raise InputError(f"a map's shape is (columns, rows), not {self.shape!r}")
        grid = Grid(*self.shape)
        check_limit(len(grid), MAX_MAP_UNITS, "the number of units in a language model's map")
        return MapTraining(grid, reading, random_generator(self.random_state), self.n_jobs)

    def _read(self, sentences: Iterable[Sentence | str]) -> tuple[Packed, list[Sentence]]:
        """The words of all the sentences, and those of the sentences that have tags."""
        sentences = as_list(sentences, "sentences")
        annotated = [sentence for sentence in sentences if not isinstance(sentence, str)]
        if not all(isinstance(s, Sequence) and set(map(type, s)) <= {Word} for s in annotated):
            raise InputTypeError("a sentence must be a str, or a list of Word as read_conllu gives")
        text = tokenize(list(map(text_of, sentences)))
        if not len(text.codes):
            raise InputError("there are no words to train on")
        column = Word._fields.index("upos" if self.tagset == "universal" else "xpos")
        tagged = [sentence for sentence in annotated if any(word[column] for word in sentence)]
        if not tagged and (self.morfeusz or self.tagset == "positional"):
            raise InputError("Morfeusz and positional tags need a treebank with XPOS tags")
        return text[np.flatnonzero(text.lengths)], tagged

    def _usual_weights(self, ensemble: Ensemble) -> Array:
        usual = WORD_WEIGHTS | ARCHITECTURES[self.architecture].weights
        return np.array([usual.get(name, 0.0) for name in ensemble.names])

    def _state(self) -> State:
        return {"params": self._params_state(), "rescorer": self.decoder_, "maps": self._word_maps}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state["params"])
        model._settings()
        model.decoder_ = checked_type(state["rescorer"], EnsembleDecoder)
        model._word_maps = state["maps"]
        checked_maps(model.maps_)
        checked_type(model.ngram_, NGram)
        return model


@dataclass(eq=False, repr=False)
class SimpleSOM(LanguageModel):
    """One map of the classes of two neighbouring words, beside the word n-gram.

    >>> list(SimpleSOM(shape=(3, 3)).fit(["the cat sleeps", "a dog barks"]).maps_)
    ['words', 'pairs']
    """

    architecture: str = "simple"


@dataclass(eq=False, repr=False)
class CKYSOM(LanguageModel):
    """Maps of heads and their dependents in a chart of all trees, beside the word n-gram.

    >>> CKYSOM(shape=(3, 3)).fit(["the cat sleeps", "a dog barks"]).parse("A cat barks!").words
    ['a', 'cat', 'barks']
    """

    architecture: str = "cky"
