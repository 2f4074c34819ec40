"""Which scorers each architecture has, and their weights before any tuning."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.grammar.class_maps import MapSettings
from stringsom.lm.grammar.class_scorers import PairScorer, TrigramScorer, WindowScorer
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.sentences import Sentence
from stringsom.lm.ngram.scorers import FamiliarityScorer, PieceScorer
from stringsom.lm.scorer import Scorer
from stringsom.symbols.packed import Packed

WORD_WEIGHTS = {"words": 0.28, "length": 1.5, "unknown": -0.4, "one-letter": 0.0}

_CASE_AND_NUMBER = (0, 1)
_LONGEST_SIDE_FOR_FEW_CLASSES = 16


@dataclass(frozen=True)
class Material:
    """What scorers learn from: all the words, the classes, and the sentences with usable trees."""

    text: Packed
    corpus: ClassCorpus
    trees: Sequence[Sentence]
    settings: MapSettings


class Architecture(NamedTuple):
    """How to train the scorers beside the word n-gram, and the usual reading and weights."""

    train: Callable[[Material], Iterator[Scorer]] | None
    reading: str
    weights: dict[str, float]


def _simple(material: Material) -> Iterator[Scorer]:
    yield PairScorer.train(material.corpus, material.settings)


def _window(material: Material) -> Iterator[Scorer]:
    yield PairScorer.train(material.corpus, material.settings)
    if material.settings.reading == "counts":
        yield TrigramScorer.train("window", material.corpus, material.settings)
    else:
        yield WindowScorer.train(material.corpus, material.settings)


def _distance(material: Material) -> Iterator[Scorer]:
    for gap in 1, 2, 3:
        yield PairScorer.train(material.corpus, material.settings, gap)


def _order_free(material: Material) -> Iterator[Scorer]:
    yield PairScorer.train_order_free(material.corpus, material.settings)


def _triples(material: Material) -> Iterator[Scorer]:
    yield TrigramScorer.train("triples", material.corpus, material.settings)


def _cky(material: Material) -> Iterator[Scorer]:
    yield ChartScorer.train(material.corpus, material.settings, material.trees)


def _default(material: Material) -> Iterator[Scorer]:
    corpus, settings = material.corpus, material.settings
    yield from _triples(material)
    if len(corpus.classes.features) > len(_CASE_AND_NUMBER):
        smaller = settings.capped(_LONGEST_SIDE_FOR_FEW_CLASSES)
        yield TrigramScorer.train("coarse-triples", corpus, smaller, _CASE_AND_NUMBER)
    yield PairScorer.train(corpus, settings, gap=3)
    yield from _cky(material)
    yield PieceScorer.train("stems", material.text)
    yield PieceScorer.train("endings", material.text)
    yield FamiliarityScorer.train(material.text)


ARCHITECTURES = {
    "default": Architecture(
        _default,
        "backoff",
        {
            "words": 0.15,
            "length": 0.2,
            "unknown": -0.5,
            "triples": 0.08,
            "coarse-triples": 0.08,
            "pairs-3-apart": 0.1,
            "chart": 0.22,
            "stems": 0.1,
            "endings": 0.05,
            "frequency": 0.2,
            "lemmas": 0.18,
            "spelling": 0.02,
        },
    ),
    "simple": Architecture(_simple, "mixture", {"pairs": 0.3}),
    "window": Architecture(_window, "mixture", {"pairs": 0.25, "window": 0.08}),
    "distance": Architecture(
        _distance, "mixture", {"pairs": 0.3, "pairs-2-apart": 0.12, "pairs-3-apart": 0.1}
    ),
    "order-free": Architecture(_order_free, "mixture", {"order-free": 0.6}),
    "triples": Architecture(_triples, "backoff", {"triples": 0.3}),
    "word-map": Architecture(_simple, "mixture", {"pairs": 0.25}),
    "cky": Architecture(_cky, "mixture", {"chart": 0.33}),
    "ngram": Architecture(None, "counts", {}),
}
