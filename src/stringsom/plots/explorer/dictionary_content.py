"""What the page knows of a recognizer: its words, their samples and their confusions."""

from collections import Counter
from typing import Any

import numpy as np

from stringsom.metrics.edit_model import EditModel
from stringsom.plots.explorer.members import members
from stringsom.plots.samples import Samples
from stringsom.plots.spelling import edit_names, names, spell
from stringsom.recognition import StringLVQ
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_labels
from stringsom.symbols.packing import pack

_MOST_RIVALLED_PROTOTYPES = 3000
_RIVALS, _LEAST_RIVALRY = 3, 0.005
_EDITS = 100


def dictionary_content(model: StringLVQ, samples: Samples | None) -> dict[str, Any]:
    """The words of the recognizer, then those that only labelled `samples` have."""
    labels = model.classes_.tolist()
    samples = samples if samples is not None and len(samples.classes) else None
    if samples is not None:
        check_labels([*labels, *samples.classes.tolist()], len(labels) + len(samples.classes))
        labels = list(dict.fromkeys([*labels, *samples.classes.tolist()]))
    numbers = {label: number for number, label in enumerate(labels)}

    def numbered(values: Array) -> Array:
        return np.array([numbers[label] for label in values.ravel().tolist()]).reshape(values.shape)

    owners = numbered(model.prototype_labels_)
    totals, errors = np.zeros((2, len(labels)))
    if samples is None:
        lists: list[list[Any]] = [[]] * len(owners)
        prototypes = model.prototypes_[:_MOST_RIVALLED_PROTOTYPES]
        best = model.top(prototypes, _RIVALS)
        weights = best.probabilities * model.prototype_weights_[: len(prototypes), None]
        truths = owners[: len(prototypes)].repeat(weights.shape[1])
        confusions = _confusions(truths, numbered(best.labels).ravel(), weights.ravel())
        confusions = [confusion for confusion in confusions if confusion[2] >= _LEAST_RIVALRY]
    else:
        truths = numbered(samples.classes)[samples.class_indices]
        answers = numbered(model.predict(samples.strings))
        lists = _samples_by_prototype(model, samples, owners, truths, answers)
        totals = np.bincount(truths, samples.weights, len(labels))
        errors = np.bincount(truths, samples.weights * (truths != answers), len(labels))
        confusions = _confusions(truths, answers, samples.weights)

    words: list[dict[str, Any]] = [
        {"name": name, "prototypes": [], "samples": total, "errors": wrong}
        for name, total, wrong in zip(names(labels), totals.tolist(), errors.tolist(), strict=True)
    ]
    weights = model.prototype_weights_
    for index in np.argsort(-weights, kind="stable"):
        entry = [spell(model.prototypes_[index]), float(weights[index]), lists[index]]
        words[owners[index]]["prototypes"].append(entry)
    return {
        "words": words,
        "confusions": confusions,
        "hasSamples": samples is not None,
        "edits": edit_names(model.metric_, _EDITS) if isinstance(model.metric_, EditModel) else [],
    }


def _samples_by_prototype(
    model: StringLVQ, samples: Samples, owners: Array, truths: Array, answers: Array
) -> list[list[Any]]:
    """Put each sample under the nearest prototype of its own word, if its word has any."""
    prototypes = pack(model.prototypes_, model.alphabet_)
    strings = pack(samples.strings, model.alphabet_)
    nearest = np.full(len(truths), -1)
    by_word = np.argsort(truths, kind="stable")
    words, starts = np.unique(truths[by_word], return_index=True)
    for word, rows in zip(words, np.split(by_word, starts[1:]), strict=True):
        own = np.arange(*owners.searchsorted([word, word + 1]))
        if len(own):
            nearest[rows] = own[model.metric_.table(strings[rows], prototypes[own]).argmin(1)]
    kept = np.flatnonzero(nearest >= 0)
    known = samples._replace(strings=strings[kept], weights=samples.weights[kept])
    return members(known, model.prototypes_, nearest[kept], answers[kept], model.metric_)


def _confusions(truths: Array, answers: Array, weights: Array) -> list[tuple[int, int, float]]:
    tally: Counter[tuple[int, int]] = Counter()
    is_wrong = truths != answers
    for truth, answer, weight in zip(
        *(column[is_wrong].tolist() for column in (truths, answers, weights)), strict=True
    ):
        tally[truth, answer] += weight
    return [(*pair, weight) for pair, weight in tally.most_common()]
