"""An alignment of two strings, as users see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self, TypeAlias, overload

from stringsom.runtime.arrays import Array

Operation: TypeAlias = Literal["match", "substitute", "insert", "delete", "transpose"]

_MARKS = {"match": "|", "substitute": "~", "insert": "+", "delete": "-", "transpose": "x"}


class Edit(NamedTuple):
    """One step of an alignment: `source`, found at `source_position`, becomes `target`.

    Both are pieces of their strings, in the strings' own form: one symbol long, empty for the
    missing side of an insertion or deletion, two long in a transposition, and of any length where
    a `WeightedLevenshtein` names such pieces.
    """

    operation: Operation
    source_position: int
    target_position: int
    source: Any
    target: Any
    cost: float


class Path(NamedTuple):
    """A way through an edit table: its n + 1 cells, and the costs of the n steps between them."""

    source_positions: Array
    target_positions: Array
    costs: Array


@dataclass(frozen=True)
class Alignment(Sequence[Edit]):
    """The sequence of edits that turn one string into another. `steps` has the matches too."""

    steps: tuple[Edit, ...]

    @classmethod
    def along(cls, path: Path, source: Any, target: Any) -> Self:
        """Spell out a path through the edit table of two strings."""
        cells = zip(path.source_positions.tolist(), path.target_positions.tolist(), strict=True)
        steps = []
        for ((i, j), (stop_i, stop_j)), cost in zip(
            pairwise(cells), path.costs.tolist(), strict=True
        ):
            taken, given = source[i:stop_i], target[j:stop_j]
            steps.append(Edit(_operation(taken, given), i, j, taken, given, cost))
        return cls(tuple(steps))

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        """The steps that change something."""
        return tuple(step for step in self.steps if step.operation != "match")

    @property
    def cost(self) -> float:
        """The cost of all steps together."""
        return sum(step.cost for step in self.steps)

    @overload
    def __getitem__(self, index: int) -> Edit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Edit]: ...
    def __getitem__(self, index: int | slice) -> Edit | Sequence[Edit]:
        return self.edits[index]

    def __len__(self) -> int:
        return len(self.edits)

    def __str__(self) -> str:
        columns = [
            (_shown(step.source), _MARKS[step.operation], _shown(step.target))
            for step in self.steps
        ]
        return "\n".join(
            " ".join(column[row].ljust(max(map(len, column))) for column in columns).rstrip()
            for row in range(3)
        )


def _operation(taken: Any, given: Any) -> Operation:
    if taken == given:
        return "match"
    if not taken or not given:
        return "insert" if given else "delete"
    return "transpose" if len(taken) == 2 and taken == given[::-1] else "substitute"


def _shown(piece: Any) -> str:
    if isinstance(piece, bytes):
        piece = repr(piece)[2:-1]
    return (piece if isinstance(piece, str) else " ".join(map(str, piece))) or "·"
