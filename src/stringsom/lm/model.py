"""The language model that users train, tune and rescore with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from stringsom.decoding.beam_search import BEAM
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest
from stringsom.decoding.utterances import rescore_utterances
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError, InputTypeError, check_choice, check_limit
from stringsom.lm.architectures import ARCHITECTURES, WORD_WEIGHTS, TrainingText
from stringsom.lm.component import Component, LocalComponent
from stringsom.lm.ensemble import Ensemble, EnsembleDecoder
from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.grammar.class_maps import READINGS, MapTraining
from stringsom.lm.grammar.word_map import induce_classes
from stringsom.lm.morphology.classes import TAGSETS
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.sentences import Sentence, Word, text_of
from stringsom.lm.ngram.model import NGram, check_order
from stringsom.lm.ngram.scorers import WordScorer
from stringsom.lm.rescorer import Rescorer
from stringsom.maps.estimator import StringEstimator
from stringsom.maps.grid import Grid
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State
from stringsom.symbols.columns import Seed, as_list, random_generator
from stringsom.symbols.packed import Packed

MAX_MAP_UNITS = 10_000
_SENTENCES_TO_TUNE_ON = 200


@dataclass(eq=False, repr=False)
class LanguageModel(Rescorer, StringEstimator):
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
        Sentences are read once, so a generator saves memory. N-grams are counted on threads, or
        on the active Dask cluster.
        """
        settings = self._settings()
        architecture = ARCHITECTURES[self.architecture]
        if not isinstance(ngram, NGram | None):
            raise InputTypeError(f"ngram must be an NGram, as read_arpa gives, not {ngram!r}")
        text, tagged = self._read(sentences)
        scorers: list[Component] = [WordScorer(ngram or NGram.train(text, self.order, self.n_jobs))]
        lexicon, self._word_maps = None, {}
        if architecture.train:
            if tagged and self.architecture != "word-map":
                corpus = ClassCorpus.from_treebank(tagged, self.tagset, self.morfeusz)
            else:
                corpus, self._word_maps["words"] = induce_classes(text, settings)
                tagged = []
            trees = tagged if self.use_trees else []
            scorers += architecture.train(TrainingText(text, corpus, trees, settings))
            lexicon = corpus.lexicon
        local = [scorer for scorer in scorers if isinstance(scorer, LocalComponent)]
        chart = next((scorer for scorer in scorers if isinstance(scorer, ChartScorer)), None)
        ensemble = Ensemble(lexicon, local, chart)
        weights = self._usual_weights(ensemble)
        self.decoder_ = EnsembleDecoder(ensemble, weights, reach=architecture.reach)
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

    def _settings(self) -> MapTraining:
        check_choice(self.architecture, tuple(ARCHITECTURES), "the architecture")
        check_order(self.order)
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
        if not isinstance(sentences, Iterator):
            sentences = as_list(sentences, "sentences")
        annotated: list[Sentence] = []
        text = tokenize(_texts(sentences, annotated))
        if not len(text.codes):
            raise InputError("there are no words to train on")
        column = Word._fields.index("upos" if self.tagset == "universal" else "xpos")
        tagged = [sentence for sentence in annotated if any(word[column] for word in sentence)]
        if not tagged and (self.morfeusz or self.tagset == "positional"):
            raise InputError("Morfeusz and positional tags need a treebank with XPOS tags")
        has_words = np.append(True, text.lengths > 0)
        return replace(text, offsets=text.offsets[has_words]), tagged

    def _usual_weights(self, ensemble: Ensemble) -> Array:
        usual = WORD_WEIGHTS | ARCHITECTURES[self.architecture].weights
        return np.array([usual.get(name, 0.0) for name in ensemble.names])

    def _state(self) -> State:
        return {"params": self._params_state(), "rescorer": self.decoder_, "maps": self._word_maps}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = super()._from_state(state)
        model._settings()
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


def _texts(sentences: Iterable[Sentence | str], annotated: list[Sentence]) -> Iterator[str]:
    """The text of each sentence. Those that are more than text are added to `annotated`."""
    for sentence in sentences:
        if isinstance(sentence, str):
            yield sentence
        elif isinstance(sentence, Sequence) and set(map(type, sentence)) <= {Word}:
            annotated.append(cast(Sentence, sentence))
            yield text_of(sentence)
        else:
            raise InputTypeError("a sentence must be a str, or a list of Word as read_conllu gives")
