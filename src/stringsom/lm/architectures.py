"""Which scorers each architecture has, and their weights before any tuning."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stringsom.lm.component import Component
from stringsom.lm.grammar.cky import ChartScorer
from stringsom.lm.grammar.class_maps import MapTraining
from stringsom.lm.grammar.class_scorers import PairScorer, TrigramScorer, WindowScorer
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.sentences import Sentence
from stringsom.lm.ngram.scorers import FamiliarityScorer, PieceScorer
from stringsom.symbols.packed import Packed

# These and the weights of each architecture suit the Polish lists of benchmarks/lm_accuracy.py.
WORD_WEIGHTS = {"words": 0.28, "length": 1.5, "unknown": -0.4, "one-letter": 0.0}

_CASE_AND_NUMBER = (0, 1)
_LONGEST_SIDE_FOR_FEW_CLASSES = 16


@dataclass(frozen=True)
class TrainingText:
    """What scorers learn from: all the words, the classes, and the sentences with usable trees."""

    text: Packed
    corpus: ClassCorpus
    trees: Sequence[Sentence]
    settings: MapTraining


class Architecture(NamedTuple):
    """How to train the scorers beside the word n-gram, and the usual reading and weights."""

    train: Callable[[TrainingText], Iterator[Component]] | None
    reading: str
    weights: dict[str, float]
    reach: float = math.inf  # What those scores, so weighted, hardly ever make up.


def _simple(data: TrainingText) -> Iterator[Component]:
    yield PairScorer.train(data.corpus, data.settings)


def _window(data: TrainingText) -> Iterator[Component]:
    yield PairScorer.train(data.corpus, data.settings)
    if data.settings.reading == "counts":
        yield TrigramScorer.train("window", data.corpus, data.settings)
    else:
        yield WindowScorer.train(data.corpus, data.settings)


def _distance(data: TrainingText) -> Iterator[Component]:
    for gap in 1, 2, 3:
        yield PairScorer.train(data.corpus, data.settings, gap)


def _order_free(data: TrainingText) -> Iterator[Component]:
    yield PairScorer.train_order_free(data.corpus, data.settings)


def _triples(data: TrainingText) -> Iterator[Component]:
    yield TrigramScorer.train("triples", data.corpus, data.settings)


def _cky(data: TrainingText) -> Iterator[Component]:
    yield ChartScorer.train(data.corpus, data.settings, data.trees)


def _default(data: TrainingText) -> Iterator[Component]:
    corpus, settings = data.corpus, data.settings
    yield from _triples(data)
    if len(corpus.classes.features) > len(_CASE_AND_NUMBER):
        smaller = settings.capped(_LONGEST_SIDE_FOR_FEW_CLASSES)
        yield TrigramScorer.train("coarse-triples", corpus, smaller, _CASE_AND_NUMBER)
    yield PairScorer.train(corpus, settings, gap=3)
    yield from _cky(data)
    yield PieceScorer.train("stems", data.text, settings.n_jobs)
    yield PieceScorer.train("endings", data.text, settings.n_jobs)
    yield FamiliarityScorer.train(data.text)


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
        reach=5.0,  # At 3, one choice in 200 changes on those lists.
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
