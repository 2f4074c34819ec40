"""The user's strings as the page holds them: under their prototypes, with their edits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stringsom.metrics.base import Metric
from stringsom.metrics.edit_table import MAX_ALIGNMENT_CELLS
from stringsom.plots.edit_marks import KEPT, edit_marks
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import spell
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

MAX_MEMBERS, MAX_MEMBER_SYMBOLS = 200_000, 5_000_000
MAX_ALIGNED_MEMBERS, MAX_ALIGNED_CELLS = 30_000, 2 * MAX_ALIGNMENT_CELLS


def members(
    samples: ShownStrings, prototypes: Sequence[Any], owners: Array, notes: Array, metric: Metric
) -> list[list[list[Any]]]:
    """For each prototype, [text, weight, marks, note] of the samples that it owns, heaviest first.

    Where there are too many to keep or to align, the prototypes take turns, so that each has its
    commonest. A sample that is kept but not aligned has None for its marks.
    """
    references = pack(prototypes, samples.strings.alphabet)
    rows = _in_turns(owners)[:MAX_MEMBERS]
    rows = rows[samples.strings.lengths[rows].cumsum() <= MAX_MEMBER_SYMBOLS]
    strings, owners = samples.strings[rows], owners[rows]
    cells = strings.lengths * references.lengths[owners]
    aligned = np.flatnonzero(cells <= MAX_ALIGNMENT_CELLS)[:MAX_ALIGNED_MEMBERS]
    aligned = aligned[cells[aligned].cumsum() <= MAX_ALIGNED_CELLS]
    pairs = Packed.concatenate([strings, references])[
        np.column_stack([aligned, len(strings) + owners[aligned]]).ravel()
    ]
    marks = {
        row: edit_marks(pairs[2 * turn : 2 * turn + 2], metric)
        for turn, row in track(enumerate(aligned.tolist()), "Aligning", len(aligned))
    }
    lists: list[list[list[Any]]] = [[] for _ in prototypes]
    columns = strings.unpack(), samples.weights[rows].tolist(), notes[rows].tolist(), owners
    for row, (string, weight, note, owner) in enumerate(zip(*columns, strict=True)):
        lists[owner].append([spell(string), weight, marks.get(row), note])
    for own in lists:
        own.sort(key=lambda member: (-member[1], _edit_count(member[2])))
    return lists


def _in_turns(owners: Array) -> Array:
    """The rows with each owner's first before any owner's second, and so on."""
    by_owner = np.argsort(owners, kind="stable")
    turns = np.arange(len(owners)) - owners[by_owner].searchsorted(owners[by_owner])
    return by_owner[np.argsort(turns, kind="stable")]


def _edit_count(marks: str | None) -> float:
    return np.inf if marks is None else len(marks) - marks.count(KEPT)
