"""Recognize a string as the class of its nearest prototype, under one metric for all."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric
from stringsom.recognition.calibration import calibrate
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer, Ranked
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices, slices_by_cost
from stringsom.runtime.jit import leaf
from stringsom.runtime.probabilities import softmax
from stringsom.search.nearest import k_nearest
from stringsom.search.scan import Scan
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.symbols.packed import Packed

# With more prototypes than this, only a string's nearest few get any probability.
MAX_FULLY_RANKED = 4096
SHORTLIST = 8
ODDS_AN_EDIT = 2.0  # In logs, until samples say otherwise.

_CELLS_A_CHUNK = 2**24
_STRINGS_A_SEARCH = 2**16
_SAMPLES_TO_CALIBRATE, _RIVALS_TO_CALIBRATE = 5000, 256
_ROWS_IN_CACHE = 64
_TIE_BREAK = 1e-6


@dataclass(frozen=True, eq=False)
class NearestScorer(PrototypeScorer):
    """A class scores ``-scale`` times the distance to its nearest prototype.

    Of equally near prototypes the one with the greatest weight wins, then the longest (more of
    it matched), and then the first.
    """

    prototypes: Labelled
    metric: Metric
    scale: float

    def calibrated(self, samples: Labelled) -> "NearestScorer":
        """The same prototypes, with the scale that suits `samples` best."""
        if not len(samples):
            return self
        some = samples[:: 1 + len(samples) // _SAMPLES_TO_CALIBRATE]
        rivals = _RIVALS_TO_CALIBRATE if self._is_fully_ranked else SHORTLIST
        classes, _, scores = self.top(some.strings, min(rivals, some.class_count), 1)
        rows, truth = np.nonzero(classes == some.labels[:, None])
        if not len(rows):
            return self
        evidence = scores[rows].T[None] / self.scale
        guess = np.array([self.scale])
        fitted = calibrate(evidence, truth, some.weights[rows], guess, guess / 2)
        return replace(self, scale=float(fitted.scales[0]))

    def chunks(self, strings: Packed) -> list[Packed]:
        size = len(self.prototypes.strings.codes) + 8 * len(self.prototypes)
        return [
            strings[run] for run in slices_by_cost((strings.lengths + 4) * size, _CELLS_A_CHUNK)
        ]

    def class_scores(self, strings: Packed) -> Array:
        nearest = np.full((self.prototypes.class_count, len(strings)), np.inf)
        labels = self.prototypes.labels[self._order]
        trifles = np.linspace(0, _TIE_BREAK, len(labels))
        for rows, columns, tile in self._scan.tiles(strings):
            _keep_least(tile, labels[columns], trifles[columns], nearest, rows.start)
        nearest *= -self.scale
        return nearest.T

    def best(self, strings: Packed, n_jobs: int | None) -> Array:
        return self._nearest(strings, 1, n_jobs)[0][:, 0]

    def probabilities(self, strings: Packed, n_jobs: int | None) -> Array:
        if self._is_fully_ranked:
            return super().probabilities(strings, n_jobs)
        classes, shares, _ = self._shortlist(strings, SHORTLIST, n_jobs)
        probabilities = np.zeros((len(strings), self.prototypes.class_count))
        np.add.at(probabilities, (np.arange(len(strings))[:, None], classes), shares)
        return probabilities

    def top(self, strings: Packed, k: int, n_jobs: int | None) -> Ranked:
        if self._is_fully_ranked:
            return super().top(strings, k, n_jobs)
        # So many prototypes are sure to hold k different classes.
        enough = int(np.sort(self.prototypes.sizes)[::-1][: k - 1].sum()) + 1
        nearest = self._shortlist(strings, max(enough, SHORTLIST), n_jobs)
        columns = np.argsort(~_is_first(nearest.classes), axis=1, kind="stable")[:, :k]
        return Ranked(*(np.take_along_axis(table, columns, 1) for table in nearest))

    def align(self, string: Packed, label: int) -> tuple[int, Alignment]:
        own = self.prototypes.of_class(label)
        order = np.lexsort((precedence(own).argsort(), self.metric.table(string, own.strings)[0]))
        pair = Packed.concatenate([string, own.strings[order[:1]]])
        return int(self.prototypes.offsets[label] + order[0]), self.metric.align(pair)

    @property
    def _is_fully_ranked(self) -> bool:
        return len(self.prototypes) <= MAX_FULLY_RANKED

    @cached_property
    def _order(self) -> Array:
        return precedence(self.prototypes)

    @cached_property
    def _scan(self) -> Scan:
        return Scan(self._references, self.metric)

    @cached_property
    def _references(self) -> Packed:
        return self.prototypes.strings[self._order]

    def _nearest(self, strings: Packed, k: int, n_jobs: int | None) -> tuple[Array, Array]:
        """The classes of the nearest prototypes, and their distances, by scan or by index."""
        chunks = [strings[rows] for rows in slices(len(strings), _STRINGS_A_SEARCH)]
        shared = self._references, self.metric, k, n_jobs
        parts = map_chunks(_search, chunks, *shared, n_jobs=1, distribute=True)
        places, distances = map(np.concatenate, zip(*parts, strict=True))
        return self.prototypes.labels[self._order[places]], distances

    def _shortlist(self, strings: Packed, k: int, n_jobs: int | None) -> Ranked:
        """The classes of the `k` nearest, with a probability where a class first makes the list."""
        classes, distances = self._nearest(strings, k, n_jobs)
        places = np.arange(classes.shape[1])
        scores = -self.scale * (distances + _TIE_BREAK / len(places) * places)
        is_listed = _is_first(classes) & (places < SHORTLIST)
        return Ranked(classes, softmax(np.where(is_listed, scores, -np.inf), 1), scores)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        scale = checked_array(np.array(state["scale"]), np.float64, [], 1e-9, 1e9)
        prototypes = checked_type(state["prototypes"], Labelled)
        return cls(prototypes, checked_type(state["metric"], Metric), float(scale))


def precedence(prototypes: Labelled) -> Array:
    """The prototypes in the order in which they win ties."""
    return np.lexsort((-prototypes.strings.lengths, -prototypes.weights))


@leaf
def _keep_least(tile: Array, labels: Array, trifles: Array, nearest: Array, first: int) -> None:
    """Lower each class's distances to those of its prototypes, which are the tile's columns."""
    for start in range(0, len(tile), _ROWS_IN_CACHE):
        rows = tile[start : start + _ROWS_IN_CACHE]
        for column, label in enumerate(labels):
            least, trifle = nearest[label, first + start :], trifles[column]
            for row in range(len(rows)):
                least[row] = min(least[row], rows[row, column] + trifle)


def _search(
    references: Packed, metric: Metric, k: int, n_jobs: int | None, strings: Packed
) -> tuple[Array, Array]:
    return k_nearest(strings, references, metric, k, n_jobs)


def _is_first(classes: Array) -> Array:
    """Where each row has a class for the first time."""
    keys = classes + (classes.max() + 1) * np.arange(len(classes))[:, None]
    is_first = np.zeros(classes.shape, bool)
    is_first.flat[np.unique(keys, return_index=True)[1]] = True
    return is_first
