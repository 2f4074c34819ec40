"""Any model in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stringsom.audio.recognizer import VoiceRecognizer
from stringsom.correction.corrector import Corrector
from stringsom.errors import InputTypeError
from stringsom.hmm.edit_model import EditModel
from stringsom.lm.model import LanguageModel
from stringsom.maps.string_som import StringSOM
from stringsom.metrics.base import Metric
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.hamming import Hamming
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.metrics.tfidf import TfIdf
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.plots.spelling import alphabet_names, edit_names, names, number, shorten, visible
from stringsom.recognition import StringLVQ
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.storage.model_file import Saveable
from stringsom.symbols.alphabet import Alphabet

Facts = Iterator[tuple[str, str]]

_LISTED = 8


def describe(model: Any) -> dict[str, str]:
    """The main facts about any model, by name. The first is what kind of "model" it is.

    >>> facts = describe(StringSOM(shape=(2, 1)).fit(["up", "op", "down"]))
    >>> facts["model"], facts["shape"]
    ('map of strings', '2×1, hexagonal')
    """
    match model:
        case StringSOM():
            return dict(_map_facts(model))
        case StringLVQ():
            return dict(_recognizer_facts(model))
        case VoiceRecognizer():
            return dict(_voice_facts(model))
        case Index():
            size = {"model": "index", "references": number(len(model))}
            return size | {"symbols": _symbols(model.alphabet), "metric": _metric(model.metric)}
        case EditModel():
            edits = _listed([name for name, _ in edit_names(model, _LISTED)])
            size = {"model": "edit model", "symbols": _symbols(model.events.alphabet)}
            return size | {"contexts": number(len(model.contexts.keys)), "commonest edits": edits}
        case Metric():
            return {"model": "metric", "metric": _metric(model)}
        case LanguageModel() | Corrector():
            facts = {name: _value(value) for name, value in model.describe().items()}
            return {
                "model": "corrector" if isinstance(model, Corrector) else "language model"
            } | facts
        case Saveable():
            return {"model": type(model).__name__}
    raise InputTypeError(f"{type(model).__name__} is not one of stringsom's models")


def _map_facts(som: StringSOM) -> Facts:
    som._check_fitted()
    yield "model", "map of strings"
    yield "method", som.method
    yield "shape", f"{som.grid_.columns}×{som.grid_.rows}, {som.grid_.topology}"
    yield "prototypes", f"{som.average}s, of length {_lengths(som.prototypes_)}"
    yield "symbols", _symbols(som.alphabet_)
    yield "metric", _metric(som.metric_)
    yield "trained on", f"{number(som.hits_.sum())} strings, in {len(som.history_)} rounds"
    yield "units with hits", f"{np.count_nonzero(som.hits_):,} of {len(som.grid_):,}"
    yield "quantization error", number(som.quantization_error_)
    yield "topographic error", f"{som.topographic_error_:.1%}"
    if som.classes_ is not None:
        yield "classes", _classes(som.classes_)


def _recognizer_facts(model: StringLVQ) -> Facts:
    model._check_fitted()
    yield "model", "recognizer"
    yield "method", model.method
    yield "classes", _classes(model.classes_)
    yield "prototypes", f"{len(model.prototypes_):,}, of length {_lengths(model.prototypes_)}"
    yield "symbols", _symbols(model.alphabet_)
    yield "metric", _metric(model.metric_)
    history = model.history_
    yield "rounds of LVQ", number(history.rounds)
    if history.rounds:
        yield "training error", f"{history.training_error[history.rounds - 1]:.1%}"
    if history.held_out_error is not None:
        yield "held-out error", f"{history.held_out_error:.1%}"
    is_own = model.som_ is not None
    yield "map", "the one that training started from" if is_own else "of its prototypes"


def _voice_facts(model: VoiceRecognizer) -> Facts:
    grid = model.map_.units.grid
    yield "model", "voice recognizer"
    yield "classes", _classes(model.classes_)
    yield "map of sounds", f"{grid.columns}×{grid.rows}, for {len(model.map_.priors):,} states"
    yield "encoder", visible(model.encoder or "none")
    if model.held_out_error_ is not None:
        yield "held-out error", f"{model.held_out_error_:.1%}"
    yield "phones", _symbols(model.phones_.alphabet_)


def _metric(metric: Metric) -> str:
    match metric:
        case EditModel():
            return "learned edit costs"
        case WeightedLevenshtein():
            return "weighted Levenshtein"
        case Levenshtein():
            return "Levenshtein" + " with transpositions" * metric.transpositions
        case FeatureDistance():
            return f"feature distance of {metric.n}-grams"
        case Hamming():
            return "Hamming"
        case TfIdf():
            return "n-grams weighted by rarity"
        case Relative():
            return f"{_metric(metric.metric)}, relative to length"
    return "the user's own"


def _symbols(alphabet: Alphabet) -> str:
    return f"{len(alphabet):,} {alphabet.kind}: {_listed(alphabet_names(alphabet), ' ')}"


def _classes(classes: Array) -> str:
    return f"{len(classes):,}: {_listed(names(classes[: _LISTED + 1].tolist()))}"


def _listed(items: list[str], separator: str = ", ") -> str:
    shown = [shorten(item, 24) for item in items[:_LISTED]]
    return separator.join(shown + ["…"] * (len(items) > _LISTED))


def _lengths(strings: list[Any]) -> str:
    shortest = min(map(len, strings))
    longest = max(map(len, strings))
    return f"{shortest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"


def _value(value: object) -> str:
    return number(value) if isinstance(value, int | float) else visible(value)
