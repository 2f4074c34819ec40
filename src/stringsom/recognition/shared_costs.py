"""Learn one set of edit costs for all classes from labelled strings."""

from dataclasses import replace
from typing import Any

import numpy as np

from stringsom.averages.lists import Lists, improve
from stringsom.hmm.edit_model import EditModel
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS, nearest_own, seed_prototypes
from stringsom.recognition.training_set import TrainingSet
from stringsom.symbols.packed import offsets_of
from stringsom.symbols.packing import Strings

_SAMPLES_A_CLASS = 2000


def learn_costs(
    strings: Strings, labels: Any, sample_weight: Any = None, n_jobs: int | None = -1
) -> EditModel:
    """Learn how strings differ from what is typical of their class, with no originals given.

    Each string is paired with the median of its class.

    >>> strings = ["fell", "fe1l", "fel1", "fell", "lot", "1ot", "lot"]
    >>> learn_costs(strings, ["fell"] * 4 + ["lot"] * 3).confusions(1)[0][:2]
    ('l', '1')
    """
    samples = TrainingSet.of(strings, labels, sample_weight).samples()
    seeds = seed_prototypes(samples, samples[:0], np.ones(samples.class_count, np.int64))
    return fit_shared_costs(samples, seeds, n_jobs)[1]


def fit_shared_costs(
    samples: Labelled, seeds: Labelled, n_jobs: int | None
) -> tuple[Labelled, EditModel]:
    """Move each seed to the median of its samples, and learn how they differ from it."""
    samples = samples.thinned(_SAMPLES_A_CLASS).merged()
    nearest, _ = nearest_own(samples, seeds)
    members, sizes = np.argsort(nearest, kind="stable"), np.bincount(nearest, minlength=len(seeds))
    lists = Lists(members, samples.weights[members], offsets_of(sizes))
    medians = improve(seeds.strings, samples.strings, lists, UNIT_COSTS, n_jobs=n_jobs)
    model = EditModel.from_pairs(samples.strings, medians[nearest], samples.weights)
    hits = np.bincount(nearest, samples.weights, len(seeds))
    return replace(seeds, strings=medians, weights=1 + hits).merged(), model
