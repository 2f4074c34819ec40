"""How well a model does on a data set, as plain values that JSON can hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from stringsom.audio.phones import transcribe
from stringsom.errors import InputError
from stringsom.formats.lexicons.pronunciations import Phones, adapt_lexicon
from stringsom.formats.tables.dataset import Dataset
from stringsom.formats.tables.rows import compose
from stringsom.maps.string_som import StringSOM
from stringsom.recognition import ErrorReport, StringLVQ, cross_validate, evaluate
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_weights

Report: TypeAlias = dict[str, Any]


def evaluation_report(
    model: StringLVQ | StringSOM,
    data: Dataset,
    *,
    folds: int | None = None,
    min_confidence: float = 0.0,
    lexicon: Mapping[str, list[Phones]] | None = None,
) -> Report:
    """Measure a recognizer or a map, and return what ``stringsom evaluate --json`` prints.

    Parameters
    ----------
    model : StringLVQ, VoiceRecognizer or StringSOM
        A map needs no labels, and takes none of the options.
    data : Dataset
    folds : int, optional
        Cross-validate the model's settings in this many folds, keeping `data.groups` apart.
    min_confidence : float
        Also report the share of predictions below this confidence, and the errors of the others.
    lexicon : mapping, optional
        A conventional dictionary to measure beside the model.

    Examples
    --------
    >>> model = StringLVQ.from_dictionary({"up": ["AP"], "go": ["GO"]})
    >>> evaluation_report(model, Dataset(["AP", "O"], ["up", "up"]))["confusions"]
    [{'label': 'up', 'prediction': 'go', 'count': 1}]
    """
    if isinstance(model, StringSOM):
        return _map_report(model, data)
    samples = data.strings, as_classes(data.labels or [], model.classes_)
    if folds is None:
        result = evaluate(model, *samples, data.weights, min_confidence)
    else:
        result = cross_validate(model, *samples, data.groups, folds, data.weights, min_confidence)
    measures: Report = {"calibration_error": result.calibration_error}
    if min_confidence:
        measures["rejection_rate"] = result.rejection_rate
        measures["accepted_error_rate"] = result.accepted_error_rate
    if result.fold_error_rates:
        measures["fold_error_rates"] = list(result.fold_error_rates)
    report = _errors(result, measures)
    if lexicon:
        if hasattr(model, "phones_"):
            data = replace(data, strings=transcribe(data.strings, model.n_jobs))
        baseline = _conventional_recognizer(lexicon, data, model)
        result = evaluate(baseline, data.strings, data.labels, data.weights)
        report["conventional"] = _errors(result, {})
    return report


def as_classes(labels: list[str], classes: Array) -> list[Any]:
    """Labels from a file as a model's own classes, which are numbers if Python gave it numbers."""
    known = {compose(str(label)): label for label in classes.tolist()}
    unknown = set(labels).difference(known)
    if unknown and not all(isinstance(label, str) for label in known.values()):
        raise InputError(f"the model's classes are not text, and {min(unknown)!r} is not one")
    return [known.get(label, label) for label in labels]


def _conventional_recognizer(
    lexicon: Mapping[str, list[Phones]], data: Dataset, model: StringLVQ
) -> StringLVQ:
    """The dictionary, with the same words to choose from as the model."""
    words = {*map(str, model.classes_.tolist()), *(data.labels or ())}
    entries = adapt_lexicon(lexicon, sorted(words), data.strings)
    if lacking := set(data.labels or ()).difference(entries):
        raise InputError(f"the dictionary lacks the words {', '.join(sorted(lacking)[:10])}")
    dictionary = {word: variants for word, variants in entries.items() if word in words}
    return StringLVQ.from_dictionary(dictionary, model.n_jobs)


def _map_report(som: StringSOM, data: Dataset) -> Report:
    """A map's fit and order and, if both it and the data have labels, its errors."""
    measures = {
        "samples": len(data.strings),
        "quantization_error": som.quantization_error(data.strings, data.weights),
        "topographic_error": som.topographic_error(data.strings, data.weights),
    }
    if som.classes_ is None or data.labels is None:
        return measures
    labels = np.array(as_classes(data.labels, som.classes_), object)
    weights = check_weights(data.weights, len(labels))
    certain = np.ones(len(labels), bool)
    result = ErrorReport(labels, som.predict_labels(data.strings), certain, certain, weights)
    return _errors(result, measures)


def _errors(result: ErrorReport, measures: Report) -> Report:
    confusions = [
        {"label": str(label), "prediction": str(prediction), "count": count}
        for label, prediction, count in result.confusions(result.errors)
    ]
    counts = {"error_rate": result.error_rate, "errors": result.errors, "samples": result.samples}
    return {**counts, **measures, "confusions": confusions}
