"""What the page knows of a recognizer: its words, their samples and their confusions."""

from collections import Counter
from typing import Any

import numpy as np

from stringsom.plots.explorer.members import Placing, members
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import names
from stringsom.plots.states import spell_all, states_of
from stringsom.recognition import StringLVQ
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_labels
from stringsom.symbols.packing import pack

_MOST_RIVALLED_PROTOTYPES = 3000
_RIVALS, _LEAST_RIVALRY = 3, 0.005


Confusions = list[tuple[int, int, float]]


def dictionary_content(model: StringLVQ, samples: ShownStrings | None) -> dict[str, Any]:
    """The words with their prototypes; with labelled `samples`, also how those were recognized."""
    samples = samples if samples is not None and len(samples.classes) else None
    labels = [*model.classes_.tolist(), *([] if samples is None else samples.classes.tolist())]
    vocabulary = check_labels(labels, len(labels), "the labels and the recognizer's classes")[0]
    owners = vocabulary.searchsorted(model.prototype_labels_)
    words: list[dict[str, Any]] = [
        {"name": name, "prototypes": [], "unplaced": [], "samples": 0, "errors": 0}
        for name in names(vocabulary.tolist())
    ]
    if samples is None:
        lists: list[list[Any]] = [[]] * len(owners)
        confusions = _rivalries(model, vocabulary, owners)
    else:
        truths = vocabulary.searchsorted(samples.classes)[samples.class_indices]
        predictions = vocabulary.searchsorted(model.predict(samples.strings))
        lists = _samples_by_prototype(model, samples, owners, truths, predictions, len(words))
        for word, unplaced in enumerate(lists[len(owners) :]):
            words[word]["unplaced"] = unplaced
        confusions = _confusions(truths, predictions, samples.weights)
        for word, total in enumerate(np.bincount(truths, samples.weights).tolist()):
            words[word]["samples"] = total
        for word, _, weight in confusions:
            words[word]["errors"] += weight
    shares = model.prototype_weights_
    texts = spell_all(model.prototypes_, states_of(model))
    for index in np.argsort(-shares, kind="stable"):
        entry = [texts[index], float(shares[index]), lists[index]]
        words[owners[index]]["prototypes"].append(entry)
    return {"words": words, "confusions": confusions, "hasSamples": samples is not None}


def _rivalries(model: StringLVQ, vocabulary: Array, owners: Array) -> Confusions:
    """How likely the recognizer finds other words, given each word's own prototypes."""
    tried = slice(_MOST_RIVALLED_PROTOTYPES)
    best = model.top(model.prototypes_[tried], _RIVALS)
    weights = best.probabilities * model.prototype_weights_[tried, None]
    truths = owners[tried].repeat(weights.shape[1])
    predictions = vocabulary.searchsorted(best.labels)
    found = _confusions(truths, predictions.ravel(), weights.ravel())
    return [confusion for confusion in found if confusion[2] >= _LEAST_RIVALRY]


def _samples_by_prototype(
    model: StringLVQ,
    samples: ShownStrings,
    owners: Array,
    truths: Array,
    predictions: Array,
    word_count: int,
) -> list[list[Any]]:
    """Put each sample under the nearest prototype of its own word.

    After the prototypes' lists comes one for each word, which is filled if it has no prototype.
    """
    prototypes = pack(model.prototypes_, model.alphabet_)
    strings = pack(samples.strings, model.alphabet_)
    nearest = len(owners) + truths
    distances = np.zeros(len(truths))
    by_word = np.argsort(truths, kind="stable")
    words, starts = np.unique(truths[by_word], return_index=True)
    for word, rows in zip(words, np.split(by_word, starts[1:]), strict=True):
        own = np.arange(*owners.searchsorted([word, word + 1]))
        if len(own):
            table = model.metric_.table(strings[rows], prototypes[own])
            nearest[rows], distances[rows] = own[table.argmin(1)], table.min(1)
    # Past the page's limits, the wrong samples are the ones to keep.
    rows = np.argsort(truths == predictions, kind="stable")
    return members(
        samples._replace(strings=strings[rows], weights=samples.weights[rows]),
        model.prototypes_ + [model.prototypes_[0][:0]] * word_count,
        Placing(nearest[rows], distances[rows], predictions[rows]),
        model.metric_,
        states_of(model),
    )


def _confusions(truths: Array, predictions: Array, weights: Array) -> Confusions:
    tally: Counter[tuple[int, int]] = Counter()
    is_wrong = truths != predictions
    for truth, prediction, weight in zip(
        *(column[is_wrong].tolist() for column in (truths, predictions, weights)), strict=True
    ):
        tally[truth, prediction] += weight
    return [(*pair, weight) for pair, weight in tally.most_common()]
