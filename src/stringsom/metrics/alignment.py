"""An alignment of two strings, as users see it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias, overload

from stringsom.runtime.arrays import Array

Operation: TypeAlias = Literal["match", "substitute", "insert", "delete", "transpose"]

_MARKS = {"match": "|", "substitute": "~", "insert": "+", "delete": "-", "transpose": "x"}
MATCH, SUBSTITUTE, INSERT, DELETE, TRANSPOSE = "".join(_MARKS.values()).encode()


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


class Alignment(Sequence[Edit]):
    """The sequence of edits that turn one string into another. `steps` has the matches too."""

    def __init__(self, steps: Iterable[Edit]) -> None:
        self._steps = tuple(steps)
        self._changes = tuple(step for step in self._steps if step.operation != "match")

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
        return cls(steps)

    @property
    def steps(self) -> tuple[Edit, ...]:
        """The edits and the matches between them, which together spell both strings."""
        return self._steps

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The steps that change something."""
        return self._changes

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

    def __iter__(self) -> Iterator[Edit]:
        return iter(self.edits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and self.steps == other.steps

    def __hash__(self) -> int:
        return hash(self.steps)

    def __repr__(self) -> str:
        return f"Alignment(steps={self.steps})"

    def __str__(self) -> str:
        columns = [
            (_shown(step.source), _MARKS[step.operation], _shown(step.target))
            for step in self.steps
        ]
        return "\n".join(
            " ".join(column[row].ljust(max(map(len, column))) for column in columns).rstrip()
            for row in range(3)
        )


class AlignedRun(Protocol):
    """The alignments of some pairs: a list, or something that makes them on demand."""

    def __getitem__(self, index: int, /) -> Alignment: ...
    def __iter__(self) -> Iterator[Alignment]: ...
    def __len__(self) -> int: ...


class Alignments(Sequence[Alignment]):
    """The alignments of many pairs. At unit costs, each is spelled out only when it is read."""

    def __init__(self, runs: Iterable[AlignedRun]) -> None:
        self._runs = list(runs)
        self._starts = list(accumulate(map(len, self._runs), initial=0))

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Alignment]: ...
    def __getitem__(self, index: int | slice) -> Alignment | Sequence[Alignment]:
        rows = range(len(self))[index]
        if isinstance(rows, range):
            return [self[row] for row in rows]
        run = bisect_right(self._starts, rows) - 1
        return self._runs[run][rows - self._starts[run]]

    def __iter__(self) -> Iterator[Alignment]:
        return chain.from_iterable(self._runs)

    def __len__(self) -> int:
        return self._starts[-1]

    def __repr__(self) -> str:
        return f"<Alignments of {len(self):,} pairs>"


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
