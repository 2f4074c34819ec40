"""A correction as a reader sees it: kept text and changes in turn, and where it stands."""

from collections.abc import Iterator

from stringsom.correction.results import Change, Correction
from stringsom.formats.transcripts.passages import CorrectedLine, clock


def runs(correction: Correction) -> Iterator[tuple[str, Change | None]]:
    """Yield each change with the kept text before it, and then the rest of the text with None."""
    done = 0
    for change in correction.changes:
        yield correction.original[done : change.start], change
        done = change.stop
    yield correction.original[done:], None


def place(correction: Correction) -> str:
    """The time of a line of a file or else its number. Any other correction has no place."""
    if not isinstance(correction, CorrectedLine):
        return ""
    time = correction.line.time
    return str(correction.line.number) if time is None else clock(time).partition(".")[0]


def percent(probability: float) -> str:
    """A probability in whole percent, which never rounds to certainty.

    >>> percent(0.5), percent(0.9999), percent(0.0001)
    ('50%', '>99%', '<1%')
    """
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
