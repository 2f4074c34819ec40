"""The first prototypes of each class: from its samples, from a dictionary or from a map."""

from dataclasses import replace

import numpy as np

from stringsom.maps.labelling import Votes
from stringsom.maps.string_map import StringMap
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.recognition.samples import Labelled
from stringsom.recognition.settings import LENGTH_BONUS, MOST_A_CLASS, PROTOTYPES_A_CUBE_ROOT
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.symbols.packing import pack

UNIT_COSTS = Levenshtein()

_CANDIDATES_A_CLASS = 256
_CELLS_A_CLASS = 1e9


def allowances(samples: Labelled, most: int) -> Array:
    """How many prototypes each class may have: at least 1, and `most` in all if that allows."""
    wanted = np.round(PROTOTYPES_A_CUBE_ROOT * np.cbrt(samples.sizes)).astype(np.int64)
    # Further prototypes go, one by one, to the class with the most samples for each that it has.
    owners = np.repeat(np.arange(len(wanted)), wanted.clip(1, MOST_A_CLASS) - 1)
    held = np.arange(1, len(owners) + 1) - owners.searchsorted(owners)
    order = np.argsort(-samples.sizes[owners] / held, kind="stable")
    return 1 + np.bincount(owners[order[: max(0, most - len(wanted))]], minlength=len(wanted))


def seed_prototypes(samples: Labelled, given: Labelled, allowed: Array) -> Labelled:
    """Add to `given` the samples that bring their class closest, for as long as any does."""
    affordable = np.sqrt(_CELLS_A_CLASS) / (samples.strings.lengths.mean() + 1)
    candidates = samples.thinned(int(np.clip(affordable, 3, _CANDIDATES_A_CLASS)))
    chosen = []
    wanting = np.flatnonzero((allowed > given.sizes) & (candidates.sizes > 0)).tolist()
    for label in track(wanting, "Choosing prototypes", len(wanting)):
        own = candidates.of_class(label)
        held = given.of_class(label).strings
        lengths = own.strings.lengths
        weights = own.shares.astype(np.float32)
        distances = UNIT_COSTS.table(own.strings, own.strings)
        distances = (distances + LENGTH_BONUS * (lengths[:, None] - lengths)).astype(np.float32)
        to_held = UNIT_COSTS.table(own.strings, held).astype(np.float32)
        nearest = to_held.min(axis=1, initial=1 + distances.max())
        for _ in range(allowed[label] - len(held)):
            gains = np.einsum("s,sc->c", weights, np.maximum(nearest[:, None] - distances, 0))
            if not gains.any():
                break
            nearest = np.minimum(nearest, distances[:, gains.argmax()])
            chosen.append(candidates.offsets[label] + gains.argmax())
    rows = np.array(chosen, np.int64)
    return given + replace(candidates[rows], weights=np.ones(len(rows)))


def nearest_own(samples: Labelled, prototypes: Labelled) -> tuple[Array, Array]:
    """The nearest prototype of each sample's own class, and the distance to it."""
    nearest = prototypes.offsets[samples.labels]
    distances = np.empty(len(samples))
    for label in np.flatnonzero(samples.sizes).tolist():
        rows = slice(*samples.offsets[label : label + 2])
        table = UNIT_COSTS.table(samples.strings[rows], prototypes.of_class(label).strings)
        nearest[rows] += table.argmin(axis=1)
        distances[rows] = table.min(axis=1)
    return nearest, distances


def units_of(som: StringMap, samples: Labelled) -> Labelled:
    """A map's prototypes, each with the class that it wins most of. Weights are 1 + its hits."""
    units = pack(som.prototypes_, samples.strings.alphabet)
    winners = som.predict(samples.strings)
    votes = Votes(np.arange(samples.class_count), winners, samples.labels, samples.weights)
    labels = votes.majorities(units, som.metric_, som.grid_)
    hits = np.bincount(winners, samples.weights * (labels[winners] == samples.labels), len(units))
    busiest_first = np.argsort(-hits, kind="stable")
    parts = units[busiest_first], labels[busiest_first], 1 + hits[busiest_first]
    return Labelled.by_class(*parts, samples.class_count)
