"""Learn one set of edit costs for all classes from labelled strings."""

from dataclasses import replace
from typing import Any

import numpy as np

from stringsom.averages.lists import Lists, Objective, improve
from stringsom.hmm.edit_model import EditModel
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS, nearest_own, seed_prototypes
from stringsom.recognition.training_set import TrainingSet
from stringsom.runtime.arrays import Array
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
    return shared_costs(samples, medians(samples, seeds, n_jobs))


def medians(samples: Labelled, seeds: Labelled, n_jobs: int | None) -> Labelled:
    """Move each seed to the median of the samples of its class that it is nearest to."""
    samples, nearest = _paired(samples, seeds)
    members = np.argsort(nearest, kind="stable")
    sizes = np.bincount(nearest, minlength=len(seeds))
    lists = Lists(members, samples.weights[members], offsets_of(sizes))
    strings = improve(seeds.strings, samples.strings, lists, Objective(UNIT_COSTS), n_jobs=n_jobs)
    hits = np.bincount(nearest, samples.weights, len(seeds))
    return replace(seeds, strings=strings, weights=1 + hits).merged()


def shared_costs(samples: Labelled, prototypes: Labelled) -> EditModel:
    """Learn how samples differ from the nearest prototype of their class."""
    samples, nearest = _paired(samples, prototypes)
    return EditModel.from_pairs(samples.strings, prototypes.strings[nearest], samples.weights)


def _paired(samples: Labelled, prototypes: Labelled) -> tuple[Labelled, Array]:
    samples = samples.thinned(_SAMPLES_A_CLASS).merged()
    return samples, nearest_own(samples, prototypes)[0]
