"""A kernel estimate of each class's density, from the edit distances to its commonest strings."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from stringsom.metrics.base import Scanner
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS
from stringsom.recognition.settings import (
    EXEMPLAR_SYMBOLS,
    KERNEL_POWER,
    KERNEL_WIDTH,
    MOST_EXEMPLARS,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices_by_cost
from stringsom.runtime.jit import leaf
from stringsom.symbols.packed import Packed

_EXEMPLARS_A_PANEL, _SYMBOLS_A_CHUNK = 128, 2**14


def exemplars_of(prototypes: Labelled, samples: Labelled) -> Labelled:
    """Each class's commonest strings, with their counts."""
    if not len(samples):
        return prototypes
    strings = (replace(prototypes, weights=np.ones(len(prototypes))) + samples).merged()
    strings = strings[np.lexsort((-strings.weights, strings.labels))]
    most = np.clip(EXEMPLAR_SYMBOLS // (strings.strings.lengths.mean() + 1), 1, MOST_EXEMPLARS)
    return strings[strings.ranks < most]


class Densities:
    """The exemplars, in panels of whole classes. Each is laid out when it is first needed."""

    def __init__(self, exemplars: Labelled) -> None:
        self.exemplars = exemplars
        starts = exemplars.offsets[:-1]
        _, firsts, self._panel_of = np.unique(starts // _EXEMPLARS_A_PANEL, True, True)
        self._bounds = np.append(starts[firsts], len(exemplars))
        self._scanners: dict[int, Scanner] = {}

    def __reduce__(self) -> tuple[type, tuple[Labelled]]:
        return Densities, (self.exemplars,)

    def logs(self, strings: Packed, classes: Array, n_jobs: int | None) -> Array:
        """For each string, the log of the density there of its one of `classes`."""
        order = np.argsort(self._panel_of[classes])
        densities = np.empty(len(strings))
        strings, classes = strings[order], classes[order]
        chunks = slices_by_cost(strings.lengths + 4, _SYMBOLS_A_CHUNK)
        parts = map_chunks(self._of_chunk, chunks, strings, classes, n_jobs=n_jobs)
        densities[order] = np.concatenate(parts)
        return np.log(densities)

    def _of_chunk(self, strings: Packed, classes: Array, chunk: slice) -> Array:
        strings = strings[chunk]
        classes = classes[chunk]
        exemplars = self.exemplars
        panels, firsts = np.unique(self._panel_of[classes], return_index=True)
        columns = exemplars.offsets, exemplars.strings.lengths, exemplars.shares
        densities = np.empty(len(strings))
        runs = pairwise([*firsts.tolist(), len(strings)])
        for panel, (first, stop) in zip(panels.tolist(), runs, strict=True):
            start, end = self._bounds[panel : panel + 2]
            if panel not in self._scanners:
                self._scanners[panel] = UNIT_COSTS.scanner(exemplars.strings[start:end])
            table = np.empty((stop - first, end - start), np.int32)
            rows = slice(first, stop)
            self._scanners[panel](strings[rows], table, 0)
            _add_up(table, start, columns, strings.lengths[rows], classes[rows], densities[rows])
        return densities


@leaf
def _add_up(
    distances: Array,
    start: int,
    exemplars: tuple[Array, Array, Array],
    lengths: Array,
    classes: Array,
    densities: Array,
) -> None:
    """Each row sums over its own class a falling power of the edits a symbol."""
    offsets, own_lengths, shares = exemplars
    for row, label in enumerate(classes):
        total = 0.0
        for exemplar in range(np.uint64(offsets[label]), np.uint64(offsets[label + 1])):
            longer = max(lengths[row], own_lengths[exemplar], 1)
            distance = distances[row, exemplar - np.uint64(start)]
            total += (
                shares[exemplar] * (longer / (distance + KERNEL_WIDTH * longer)) ** KERNEL_POWER
            )
        densities[row] = total
