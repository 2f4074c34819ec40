"""Alignments at unit costs, kept as one mark for each step until somebody reads the steps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from stringsom.metrics.alignment import (
    DELETE,
    INSERT,
    MATCH,
    SUBSTITUTE,
    TRANSPOSE,
    Alignment,
    Edit,
    Operation,
)
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

# The operation, the symbols that it takes and gives, and its cost.
_STEPS: dict[int, tuple[Operation, int, int, float]] = {
    MATCH: ("match", 1, 1, 0.0),
    SUBSTITUTE: ("substitute", 1, 1, 1.0),
    INSERT: ("insert", 0, 1, 1.0),
    DELETE: ("delete", 1, 0, 1.0),
    TRANSPOSE: ("transpose", 2, 2, 1.0),
}
_new_edit = partial(tuple.__new__, Edit)  # Twice as quick as calling the class.
_ONE_STEP = re.compile(b".")
_MATCHES = bytes([MATCH])
_UP_TO_AN_EDIT = re.compile(re.escape(_MATCHES) + b"*+.")


class MarkedAlignment(Alignment):
    """The alignment of two strings by `marks`, the middle line of its printed form."""

    _edits: tuple[Edit, ...] | None = None

    def __init__(self, source: Any, target: Any, marks: bytes) -> None:
        self._source, self._target, self._marks = source, target, marks

    @cached_property
    def steps(self) -> tuple[Edit, ...]:
        return self._spell(_ONE_STEP.findall(self._marks))

    @property
    def edits(self) -> tuple[Edit, ...]:
        if self._edits is None:  # `cached_property` takes as long as spelling a word's edits.
            self._edits = self._spell(_UP_TO_AN_EDIT.findall(self._marks.rstrip(_MATCHES)))
        return self._edits

    @property
    def cost(self) -> float:
        return float(len(self))

    def __len__(self) -> int:
        return len(self._marks) - self._marks.count(MATCH)

    def _spell(self, runs: list[bytes]) -> tuple[Edit, ...]:
        """The last step of each run of marks. Those before it must be matches."""
        source, target, steps, i, j = self._source, self._target, [], 0, 0
        for run in runs:
            operation, taken, given, cost = _STEPS[run[-1]]
            matches = len(run) - 1
            start, place = i + matches, j + matches
            i, j = start + taken, place + given
            steps.append(
                _new_edit((operation, start, place, source[start:i], target[place:j], cost))
            )
        return tuple(steps)


@dataclass(frozen=True)
class MarkedRun:
    """The alignments of some pairs: that of pair p has ``marks[starts[p]:stops[p]]``."""

    sources: Packed
    targets: Packed
    marks: Array
    starts: Array
    stops: Array

    def __getitem__(self, index: int) -> Alignment:
        marks = self.marks[self.starts[index] : self.stops[index]].tobytes()
        return MarkedAlignment(self.sources.string(index), self.targets.string(index), marks)

    def __iter__(self) -> Iterator[Alignment]:
        joined = self.marks.tobytes()
        marks = map(joined.__getitem__, map(slice, self.starts.tolist(), self.stops.tolist()))
        return map(MarkedAlignment, self.sources.unpack(), self.targets.unpack(), marks)

    def __len__(self) -> int:
        return len(self.sources)
