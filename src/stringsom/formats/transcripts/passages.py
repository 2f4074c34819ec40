"""What every transcript is read into: lines, gathered into the passages that are corrected."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from stringsom.correction.results import Change, Correction
from stringsom.formats.text import InputFile
from stringsom.storage.atomic import PathLike

# A sentence that goes on for longer is cut, so that memory stays flat without any punctuation.
MAX_LINES_A_PASSAGE = 200
PAUSE_SECONDS = 2.0
"""No sentence is taken to run across a longer silence."""

SENTENCE_MARK = r"[.?!…。？！؟।]"
_SENTENCE_END = re.compile(rf"(?<!\.){SENTENCE_MARK}(?:[\"'”’»)\]]|</\w+>)*\Z")
_END_CHARS = 40


class Line(NamedTuple):
    """A line of a file, a row of a table or one of Whisper's segments.

    `text` is the speech in it, and is empty if it has none. `before` and `after` are the rest of
    the line, and `cells` the whole row. `time` is in seconds.
    """

    text: str
    number: int
    time: float | None = None
    follows_a_break: bool = False
    before: str = ""
    after: str = ""
    cells: Sequence[str] = ()
    reference: str | None = None

    @classmethod
    def trimmed(cls, raw: str, number: int, time: float | None, follows_a_break: bool) -> "Line":
        """The line whose speech is all of `raw` but the spaces and the line end around it."""
        text = raw.strip()
        start = raw.find(text)
        return cls(text, number, time, follows_a_break, raw[:start], raw[start + len(text) :])


@dataclass(frozen=True)
class CorrectedLine(Correction):
    """A `Correction` that knows where it stands in its file: `line.number` and `line.time`."""

    line: Line


class Passage(NamedTuple):
    """What a corrector is given for some lines, with any terms that are theirs alone."""

    heard: Any
    lines: Sequence[Line]
    terms: Sequence[str] | None = None

    def corrected_lines(self, correction: Correction) -> Iterator[CorrectedLine]:
        """Share out the changes among the lines. One that moves a word to another is left out."""
        if len(self.lines) == 1:
            yield CorrectedLine(
                correction.original, correction.text, correction.changes, self.lines[0]
            )
            return
        changes = deque(chain.from_iterable(map(_within_lines, correction.changes)))
        start = 0
        for line in self.lines:
            stop, own = start + len(line.text), []
            while line.text and changes and changes[0].start <= stop:
                change = changes.popleft()
                own.append(replace(change, start=change.start - start, stop=change.stop - start))
            text = Correction.of(line.text, own).text if own else line.text
            yield CorrectedLine(line.text, text, tuple(own), line)
            start = stop + bool(line.text)


class Transcript(ABC):
    """An open file of text to be corrected. It can be read once.

    `description` says what it was taken for, `unit` what its lines' numbers count, and `columns`
    which of a table's hold the text.
    """

    description: str
    unit = "line"
    columns: Sequence[str] = ()
    has_references = False
    has_terms = False

    def __init__(self, file: InputFile) -> None:
        self.file, self.name = file, file.name

    @abstractmethod
    def passages(self) -> Iterator[Passage]:
        """Yield every line of the file, in passages."""

    @abstractmethod
    def write(self, lines: Iterable[CorrectedLine], path: PathLike) -> None:
        """Write the file again with all of its `lines` corrected; ``"-"`` is standard output."""

    def can_hold(self, text: str) -> bool:
        """Whether `text` can take the place of some words: the encoding may lack its letters."""
        return True


def gather_sentences(lines: Iterable[Line]) -> Iterator[Passage]:
    """Join the lines that a sentence runs across, so that its words have their context."""
    gathered: list[Line] = []
    last = ""
    for line in lines:
        is_new = line.text and last and (line.follows_a_break or _ends_a_sentence(last))
        if is_new or len(gathered) == MAX_LINES_A_PASSAGE:
            yield _joined(gathered)
            gathered = []
        gathered.append(line)
        last = line.text or last
    if gathered:
        yield _joined(gathered)


def clock(seconds: float) -> str:
    """A time as players show it.

    >>> clock(3725.5)
    '1:02:05.500'
    """
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-_END_CHARS:]))


def _joined(lines: list[Line]) -> Passage:
    return Passage("\n".join(line.text for line in lines if line.text), lines)


def _within_lines(change: Change) -> Iterator[Change]:
    """Cut a change at its line breaks, unless that leaves one of its lines without words."""
    heard, written = change.heard.split("\n"), change.written.split("\n")
    if len(heard) != len(written) or not all(map(str.strip, written)):
        return
    readings = [(text.split("\n"), probability) for text, probability in change.alternatives]
    start = change.start
    for place, (old, new) in enumerate(zip(heard, written, strict=True)):
        others: dict[str, float] = {}
        for parts, probability in readings:
            if len(parts) == len(heard) and parts[place] != new:
                others[parts[place]] = others.get(parts[place], 0.0) + probability
        if old != new:
            alternatives = tuple(sorted(others.items(), key=lambda other: -other[1]))
            yield Change(
                start, start + len(old), old, new, change.confidence, alternatives, change.source
            )
        start += len(old) + 1
