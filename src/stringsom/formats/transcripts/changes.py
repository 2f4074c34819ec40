"""The list of changes, as a table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stringsom.correction.results import Change
from stringsom.formats.transcripts.passages import CorrectedLine, clock
from stringsom.formats.transcripts.rows import open_row_output
from stringsom.storage.atomic import PathLike

_COLUMNS = (
    "time",
    "start",
    "stop",
    "heard",
    "written",
    "confidence",
    "alternatives",
    "source",
    "context",
)
_CONTEXT_CHARS = 30


@contextmanager
def open_change_list(path: PathLike, unit: str) -> Iterator[Callable[[CorrectedLine], None]]:
    """Give a function that lists a line's changes. `unit` heads the first column."""
    with open_row_output(path, [unit, *_COLUMNS], [unit, "start", "stop", "confidence"]) as write:

        def add(item: CorrectedLine) -> None:
            for change in item.changes:
                write(_row(item, change))

        yield add


def _row(item: CorrectedLine, change: Change) -> list[str]:
    line = item.line
    context = item.original[max(change.start - _CONTEXT_CHARS, 0) : change.stop + _CONTEXT_CHARS]
    return [
        str(line.number),
        "" if line.time is None else clock(line.time),
        str(len(line.before) + change.start),
        str(len(line.before) + change.stop),
        change.heard,
        change.written,
        f"{change.confidence:.4f}",
        "; ".join(f"{text} ({probability:.2f})" for text, probability in change.alternatives),
        change.source,
        " ".join(context.split()),
    ]
