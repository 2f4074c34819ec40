"""The language model that users train, tune and rescore with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stringsom.decoding.beam_search import BEAM
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.word_errors import Evaluation, reference_of, word_errors
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError, InputTypeError, check_choice, check_limit
from stringsom.lm.architectures import ARCHITECTURES, WORD_WEIGHTS, Material
from stringsom.lm.grammar.cky import ChartScorer, Tree
from stringsom.lm.grammar.class_maps import READINGS, MapSettings
from stringsom.lm.grammar.grammar_map import GrammarMap, checked_maps
from stringsom.lm.grammar.word_map import induce_classes
from stringsom.lm.morphology.classes import TAGSETS
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.sentences import Sentence, Word, text_of
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.scorers import WordScorer
from stringsom.lm.rescorer import Rescorer
from stringsom.lm.scorer import LocalScorer, Scorer
from stringsom.maps.estimator import StringEstimator
from stringsom.maps.grid import Grid
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices, stream_chunks
from stringsom.runtime.progress import track
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.columns import Seed, as_list, random_generator
from stringsom.symbols.packed import Packed, offsets_of

MAX_MAP_UNITS = 10_000
SENTENCES_FROM_A_LATTICE = 50

_HYPOTHESES_A_CHUNK = 1 << 16
_COST_OF_A_LIST, _COST_OF_A_LATTICE, _COST_OF_A_LINK = 5, 4000, 4  # In hypotheses.
_USUAL_SHARPNESS = 1.0


@dataclass(eq=False, repr=False)
class LanguageModel(StringEstimator, saved_as="lm.LanguageModel"):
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
        scorers: list[Scorer] = [WordScorer(ngram or NGram.train(text, self.order))]
        lexicon, self._word_maps = None, {}
        if architecture.train:
            if tagged and self.architecture != "word-map":
                corpus = ClassCorpus.from_treebank(tagged, self.tagset, self.morfeusz)
            else:
                (corpus, self._word_maps["words"]), tagged = induce_classes(text, settings), []
            trees = tagged if self.use_trees else []
            scorers += architecture.train(Material(text, corpus, trees, settings))
            lexicon = corpus.lexicon
        local = [scorer for scorer in scorers if isinstance(scorer, LocalScorer)]
        chart = next((scorer for scorer in scorers if isinstance(scorer, ChartScorer)), None)
        rescorer = Rescorer(lexicon, local, chart, np.empty(0), _USUAL_SHARPNESS)
        self.rescorer_ = replace(rescorer, weights=self._usual_weights(rescorer))
        return self

    def tune(self, utterances: Iterable[NBest | Lattice]) -> Self:
        """Fit the weights for the fewest word errors on lists or lattices that have references."""
        from stringsom.decoding.tuning import fit_weights

        lists = [result.nbest for result in self.rescore(utterances, nbest=200)]
        if not lists:
            raise InputError("there are no lists to tune on")
        texts, counts = [text for item in lists for text in item.texts], list(map(len, lists))
        errors, _ = word_errors(list(map(reference_of, lists)), texts, counts)
        heard = np.concatenate([item.scores for item in lists])
        scores = np.column_stack([heard, *self.measure(texts).values()])
        start = np.r_[1, self._usual_weights(self.rescorer_)]
        weights = fit_weights(scores, errors, offsets_of(np.array(counts)), start)
        sharpness = float(weights[0])
        self.rescorer_ = replace(
            self.rescorer_, weights=weights[1:] / sharpness, sharpness=sharpness
        )
        return self

    def rescore(
        self,
        utterances: Iterable[NBest | Lattice],
        beam: float = BEAM,
        nbest: int = SENTENCES_FROM_A_LATTICE,
    ) -> list[Rescored]:
        """Rescore n-best lists and lattices, on threads or on the active Dask cluster.

        The local scorers search a lattice within `beam` (infinity is exact), and the chart then
        rescores its `nbest` best distinct sentences.
        """
        return list(self.rescore_stream(utterances, beam, nbest))

    def rescore_stream(
        self,
        utterances: Iterable[NBest | Lattice],
        beam: float = BEAM,
        nbest: int = SENTENCES_FROM_A_LATTICE,
    ) -> Iterator[Rescored]:
        """Like `rescore`, but hold only a few thousand hypotheses at a time."""
        shared = self._rescorer, beam, nbest
        chunks = _chunks(utterances)
        results = stream_chunks(
            Rescorer.rescore, chunks, *shared, n_jobs=self.n_jobs, distribute=True
        )
        for chunk in track(results, "Rescoring"):
            yield from chunk

    def rescore_lattices(
        self, lattices: Iterable[NBest | Lattice], beam: float = BEAM
    ) -> Iterator[Lattice]:
        """Lattices of the same sentences whose links also carry the scores, except the chart's."""
        chunks, shared = _chunks(lattices), (self._rescorer, beam)
        for chunk in stream_chunks(_expand, chunks, *shared, n_jobs=self.n_jobs, distribute=True):
            yield from chunk

    def evaluate(self, utterances: Iterable[NBest | Lattice], median: bool = False) -> Evaluation:
        """The word error rate before rescoring, after it and at best."""
        return Evaluation.of(self.rescore_stream(utterances), median)

    def score(self, texts: Iterable[str]) -> Array:
        """What the model adds to the recognizer's log score of each text."""
        return self.combine(self.measure(texts))

    def combine(self, parts: dict[str, Array]) -> Array:
        """The weighted sum of the results of `measure`."""
        return np.asarray(sum(weight * parts[name] for name, weight in self.weights_.items()))

    def measure(self, texts: Iterable[str]) -> dict[str, Array]:
        """The scores before weighting. "words" is the n-gram's natural-log probability."""
        texts = as_list(texts, "texts")
        chunks = [texts[part] for part in slices(len(texts), _HYPOTHESES_A_CHUNK)] or [[]]
        parts = map_chunks(
            self._rescorer.measure, chunks, n_jobs=self.n_jobs, description="Scoring"
        )
        return dict(zip(self.weights_, np.vstack(parts).T, strict=True))

    def parse(self, text: str) -> Tree:
        """The best tree that the chart finds for a sentence."""
        chart, lexicon = self._rescorer.chart, self._rescorer.lexicon
        if not chart or not lexicon:
            raise InputError(f"a {self.architecture!r} model has no chart; 'cky' and 'default' do")
        sentence, vocabulary = self._rescorer.read([text])
        heads, classes = chart.parse(sentence, vocabulary.analysis)
        return Tree(sentence.string(0), list(map(lexicon.classes.name, classes)), heads.tolist())

    def describe(self) -> dict[str, str | int | float]:
        """The main facts about the model."""
        lexicon = self._rescorer.lexicon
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
        """The weight of each score, beside a weight of 1 for the recognizer's."""
        return dict(zip(self._rescorer.names, self._rescorer.weights.tolist(), strict=True))

    @property
    def maps_(self) -> dict[str, GrammarMap]:
        """The maps by name, the main one first. Their `top_rules` are what they learned."""
        maps = {
            name: found for scorer in self._rescorer.scorers for name, found in scorer.maps.items()
        }
        return self._word_maps | maps

    @property
    def ngram_(self) -> NGram:
        """The word n-gram, which `write_arpa` can write."""
        ngram: NGram = checked_type(self._rescorer.local[0], WordScorer).ngram
        return ngram

    @property
    def _rescorer(self) -> Rescorer:
        self._check_fitted()
        return self.rescorer_

    def _settings(self) -> MapSettings:
        check_choice(self.architecture, tuple(ARCHITECTURES), "the architecture")
        check_choice(self.tagset, TAGSETS, "the tagset")
        reading = self.reading or ARCHITECTURES[self.architecture].reading
        check_choice(reading, READINGS, "the reading")
        if np.shape(self.shape) != (2,):
            raise InputError(f"a map's shape is (columns, rows), not {self.shape!r}")
        grid = Grid(*self.shape)
        check_limit(len(grid), MAX_MAP_UNITS, "the number of units in a language model's map")
        return MapSettings(grid, reading, random_generator(self.random_state), self.n_jobs)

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

    def _usual_weights(self, rescorer: Rescorer) -> Array:
        usual = WORD_WEIGHTS | ARCHITECTURES[self.architecture].weights
        return np.array([usual.get(name, 0.0) for name in rescorer.names])

    def _state(self) -> State:
        return {"params": self._params_state(), "rescorer": self.rescorer_, "maps": self._word_maps}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state["params"])
        model._settings()
        model.rescorer_, model._word_maps = checked_type(state["rescorer"], Rescorer), state["maps"]
        checked_maps(model.maps_)
        checked_type(model.ngram_, NGram)
        return model


@dataclass(eq=False, repr=False)
class SimpleSOM(LanguageModel, saved_as="lm.SimpleSOM"):
    """One map of the classes of two neighbouring words, beside the word n-gram.

    >>> list(SimpleSOM(shape=(3, 3)).fit(["the cat sleeps", "a dog barks"]).maps_)
    ['words', 'pairs']
    """

    architecture: str = "simple"


@dataclass(eq=False, repr=False)
class CKYSOM(LanguageModel, saved_as="lm.CKYSOM"):
    """Maps of heads and their dependents in a chart of all trees, beside the word n-gram.

    >>> CKYSOM(shape=(3, 3)).fit(["the cat sleeps", "a dog barks"]).parse("A cat barks!").words
    ['a', 'cat', 'barks']
    """

    architecture: str = "cky"


def _expand(rescorer: Rescorer, beam: float, chunk: list[NBest | Lattice]) -> list[Lattice]:
    lattices = [lattice for lattice in chunk if isinstance(lattice, Lattice)]
    if len(lattices) < len(chunk):
        raise InputError("only a lattice can be rescored into a lattice, not an n-best list")
    return [rescorer.expand(lattice, beam) for lattice in lattices]


def _chunks(utterances: Iterable[NBest | Lattice]) -> Iterator[list[NBest | Lattice]]:
    if not isinstance(utterances, Iterable):
        raise InputTypeError("give a collection of NBest lists or lattices: put one in a list")
    chunk, size = [], 0
    for utterance in utterances:
        if isinstance(utterance, NBest):
            size += len(utterance.texts) + _COST_OF_A_LIST
        elif isinstance(utterance, Lattice):
            size += _COST_OF_A_LINK * len(utterance) + _COST_OF_A_LATTICE
        else:
            found = type(utterance).__name__
            raise InputTypeError(
                f"expected an NBest or a Lattice, as from read_hypotheses: {found}"
            )
        chunk.append(utterance)
        if size >= _HYPOTHESES_A_CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
