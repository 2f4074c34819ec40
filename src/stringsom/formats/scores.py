"""How well a model does on a data set, as plain values that JSON can hold."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from stringsom.errors import InputError
from stringsom.formats.lexicons.pronunciations import Phones, adapt_lexicon
from stringsom.formats.tables.dataset import Dataset
from stringsom.formats.tables.rows import compose
from stringsom.maps.string_som import StringSOM
from stringsom.recognition import Evaluation, StringLVQ, evaluate
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_weights

Scores: TypeAlias = dict[str, Any]


def as_classes(labels: list[str], classes: Array) -> list[Any]:
    """Labels from a file as a model's own classes, which are numbers if Python gave it numbers."""
    known = {compose(str(label)): label for label in classes.tolist()}
    unknown = set(labels).difference(known)
    if unknown and not all(isinstance(label, str) for label in known.values()):
        raise InputError(f"the model's classes are not text, and {min(unknown)!r} is not one")
    return [known.get(label, label) for label in labels]


def of_evaluation(result: Evaluation, rejects: bool = False) -> Scores:
    """A recognizer's errors, the quality of its confidences, and every confusion."""
    scores = {**_errors(result), "calibration_error": result.calibration_error}
    if rejects:
        scores["rejection_rate"] = result.rejection_rate
        scores["accepted_error_rate"] = result.accepted_error_rate
    if result.fold_error_rates:
        scores["fold_error_rates"] = list(result.fold_error_rates)
    return {**scores, "confusions": _confusions(result)}


def of_lexicon(
    lexicon: Mapping[str, list[Phones]], data: Dataset, classes: Array, n_jobs: int = -1
) -> Scores:
    """The errors of a conventional dictionary that has the same words to choose from as a model."""
    words = {*map(str, classes.tolist()), *(data.labels or ())}
    entries = adapt_lexicon(lexicon, sorted(words), data.strings)
    if lacking := set(data.labels or ()).difference(entries):
        raise InputError(f"the dictionary lacks the words {', '.join(sorted(lacking)[:10])}")
    dictionary = {word: variants for word, variants in entries.items() if word in words}
    result = evaluate(
        StringLVQ.from_dictionary(dictionary, n_jobs), data.strings, data.labels, data.weights
    )
    return {**_errors(result), "confusions": _confusions(result)}


def of_map(som: StringSOM, data: Dataset) -> Scores:
    """A map's fit and order and, if both it and the data have labels, its errors."""
    scores = {
        "samples": len(data.strings),
        "quantization_error": som.quantization_error(data.strings, data.weights),
        "topographic_error": som.topographic_error(data.strings, data.weights),
    }
    if som.classes_ is None or data.labels is None:
        return scores
    labels = np.array(as_classes(data.labels, som.classes_), object)
    weights, certain = check_weights(data.weights, len(labels)), np.ones(len(labels), bool)
    result = Evaluation(labels, som.predict_labels(data.strings), certain, certain, weights)
    return {**_errors(result), **scores, "confusions": _confusions(result)}


def _errors(result: Evaluation) -> Scores:
    return {"error_rate": result.error_rate, "errors": result.errors, "samples": result.samples}


def _confusions(result: Evaluation) -> list[Scores]:
    return [
        {"label": str(label), "prediction": str(prediction), "count": count}
        for label, prediction, count in result.confusions(result.errors)
    ]
