"""The user's strings as the page holds them: under their prototypes, with their edits."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stringsom.metrics.base import Metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.plots.edit_marks import aligner_of, edit_marks
from stringsom.plots.samples import ShownStrings
from stringsom.plots.states import States, spell_all
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.progress import track
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

MAX_MEMBERS, MAX_MEMBER_SYMBOLS = 200_000, 5_000_000
MAX_ALIGNED_MEMBERS, MAX_ALIGNED_CELLS = 30_000, 400_000_000

_ALIGNED_AT_A_TIME = 500


class Placing(NamedTuple):
    """For each sample: its prototype, its distance from that, and a number to show beside it."""

    owners: Array
    distances: Array
    notes: Array


def members(
    samples: ShownStrings,
    prototypes: Sequence[Any],
    placing: Placing,
    metric: Metric,
    states: States | None,
) -> list[list[list[Any]]]:
    """For each prototype, [text, weight, marks, note] of its samples: heaviest, then nearest first.

    Where there are too many to keep, the prototypes take turns, so that each has its first ones.
    The page aligns at unit costs those samples that have None for their marks.
    """
    rows = _in_turns(placing.owners)[:MAX_MEMBERS]
    rows = rows[samples.strings.lengths[rows].cumsum() <= MAX_MEMBER_SYMBOLS]
    strings, weights = samples.strings[rows], samples.weights[rows]
    owners, distances, notes = (column[rows] for column in placing)
    marks: list[str | None] = [None] * len(strings)
    if not states:  # Strips are compared step by step.
        marks = _own_marks(strings, pack(prototypes, strings.alphabet), owners, metric)
    columns = spell_all(strings.unpack(), states), weights.tolist(), marks, notes.tolist()
    listed = list(zip(*columns, strict=True))
    lists: list[list[list[Any]]] = [[] for _ in prototypes]
    for row in np.lexsort((distances, -weights)).tolist():
        lists[owners[row]].append(list(listed[row]))
    return lists


def _own_marks(
    strings: Packed, prototypes: Packed, owners: Array, metric: Metric
) -> list[str | None]:
    """The marks of the first strings, if the metric aligns them otherwise than the page would."""
    marks: list[str | None] = [None] * len(strings)
    aligner = aligner_of(metric)
    if isinstance(aligner, Levenshtein) and not aligner.transpositions:
        return marks
    cells = strings.lengths * prototypes.lengths[owners]
    aligned = np.flatnonzero(cells <= MAX_ALIGNED_CELLS // 2)[:MAX_ALIGNED_MEMBERS]
    aligned = aligned[cells[aligned].cumsum() <= MAX_ALIGNED_CELLS]
    strings = pack(strings, prototypes.alphabet)
    for part in track(list(slices(len(aligned), _ALIGNED_AT_A_TIME)), "Aligning"):
        rows = aligned[part]
        found = edit_marks(strings[rows], prototypes[owners[rows]], aligner)
        for row, own in zip(rows.tolist(), found, strict=True):
            marks[row] = own
    return marks


def _in_turns(owners: Array) -> Array:
    """The rows with each owner's first before any owner's second, and so on."""
    by_owner = np.argsort(owners, kind="stable")
    turns = np.arange(len(owners)) - owners[by_owner].searchsorted(owners[by_owner])
    return by_owner[np.argsort(turns, kind="stable")]
