"""Choose the pronunciations that another decoder is given.

A recognizer's prototypes work together with its edit costs. Alone, many are fragments that fit
other words too, and a decoder errs more with them than without. So a lexicon starts from the
user's entries, and a variant has to earn its place.
"""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS, nearest_own
from stringsom.recognition.settings import (
    LEAST_SUPPORT,
    MOST_CONFUSIONS,
    SUPPORT_ALONE,
    SUPPORT_BESIDE_ENTRIES,
    SUPPORT_RADIUS,
)
from stringsom.runtime.arrays import Array
from stringsom.search.nearest import k_nearest
from stringsom.search.scan import Scan
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed

Pronunciations: TypeAlias = dict[Any, list[tuple[Any, float]]]


def first_entries(dictionary: Labelled, prototypes: Labelled) -> Labelled:
    """The user's entries, and for each other word its likeliest prototype. None is empty."""
    dictionary, prototypes = _spoken(dictionary), _spoken(prototypes)
    prototypes = prototypes[np.lexsort((-prototypes.weights, prototypes.labels))]
    is_lacking = dictionary.sizes[prototypes.labels] == 0
    return dictionary + prototypes[is_lacking & (prototypes.ranks == 0)]


def select_by_strings(
    dictionary: Labelled, prototypes: Labelled, samples: Labelled | None
) -> Labelled:
    """Add to the entries each prototype that many of its word's samples resemble, and few others.

    Without samples there is nothing to judge by, and only words that lack entries get prototypes.
    """
    if samples is None:
        return _spoken(dictionary + prototypes[dictionary.sizes[prototypes.labels] == 0])
    entries = first_entries(dictionary, prototypes)
    samples = samples[entries.sizes[samples.labels] > 0]
    candidates = admissible(prototypes, entries, samples)
    to_entry = nearest_own(samples, entries)[1]
    to_word = nearest_own(samples, entries + candidates)[1]
    support, confusions = np.zeros((2, len(candidates)))
    for rows, columns, distances in Scan(candidates.strings, UNIT_COSTS).tiles(samples.strings):
        is_own = samples.labels[rows, None] == candidates.labels[columns]
        is_near = distances <= SUPPORT_RADIUS * candidates.strings.lengths[columns]
        supports = is_own & is_near & (distances < to_entry[rows, None])
        is_stolen = ~is_own & (distances < to_word[rows, None])
        support[columns] += np.einsum("s,sc->c", samples.weights[rows], supports)
        confusions[columns] += np.einsum("s,sc->c", samples.weights[rows], is_stolen)
    shares = np.where(dictionary.sizes > 0, SUPPORT_BESIDE_ENTRIES, SUPPORT_ALONE)
    needed = np.maximum(LEAST_SUPPORT, shares * samples.class_weights)
    is_chosen = (support >= needed[candidates.labels]) & (confusions <= MOST_CONFUSIONS * support)
    return weighted(entries + candidates[is_chosen], samples)


def admissible(candidates: Labelled, entries: Labelled, samples: Labelled) -> Labelled:
    """Drop the variants that are already an entry, or that could harm a word without samples.

    Such a variant is nearer to that word than to its own, and no sample could show the harm.
    """
    candidates = _spoken(candidates)
    numbers = distinct(Packed.concatenate([candidates.strings, entries.strings])).inverse
    candidates = candidates[~np.isin(numbers[: len(candidates)], numbers[len(candidates) :])]
    untested = entries[samples.sizes[entries.labels] == 0]
    if not (len(untested) and len(candidates)):
        return candidates
    to_untested = k_nearest(candidates.strings, untested.strings, UNIT_COSTS, n_jobs=1)[1][:, 0]
    return candidates[nearest_own(candidates, entries)[1] <= to_untested]


def weighted(entries: Labelled, samples: Labelled) -> Labelled:
    """Weigh each entry by one more than the samples of its word that it is the nearest to."""
    samples = samples[entries.sizes[samples.labels] > 0]
    hits = np.bincount(nearest_own(samples, entries)[0], samples.weights, len(entries))
    return replace(entries, weights=1.0 + hits)


def as_pronunciations(entries: Labelled, classes: Array) -> Pronunciations:
    """Each word's strings with their probabilities, the likeliest first."""
    entries = entries[np.lexsort((-entries.weights, entries.labels))]
    words = classes[entries.labels].tolist()
    lexicon: Pronunciations = {word: [] for word in words}
    variants = zip(entries.strings.unpack(), entries.shares.tolist(), strict=True)
    for word, variant in zip(words, variants, strict=True):
        lexicon[word].append(variant)
    return lexicon


def _spoken(strings: Labelled) -> Labelled:
    return strings[strings.strings.lengths > 0].merged()
