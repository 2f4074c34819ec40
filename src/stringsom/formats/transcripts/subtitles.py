"""SRT and WebVTT subtitles.

pysubs2 reads the cues' times. It cannot write a file back as it was, so the lines stay with us.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stringsom.correction.results import Correction
from stringsom.formats.transcripts.passages import (
    PAUSE_SECONDS,
    CorrectedLine,
    Line,
    Passage,
    gather_sentences,
)
from stringsom.formats.transcripts.running_text import RunningText

TIMING = re.compile(r"\s*(\d+:[\d:.,]+)\s*-+\s*>\s*(\d+:[\d:.,]+)")


class SubRip(RunningText):
    """SRT: from the first cue on, all is speech but the cues' numbers and times."""

    description, suffix = "SRT subtitles", ".srt"
    _blank_line_ends_a_cue = False

    def passages(self) -> Iterator[Passage]:
        return gather_sentences(self._lines())

    def _lines(self) -> Iterator[Line]:
        start: float | None = None
        end: float | None = None
        is_in_a_cue = has_speech = follows_a_pause = False
        for number, raw in self._raw_lines():
            is_speech = is_in_a_cue and not raw.isspace() and not raw.strip().isdigit()
            if timing := TIMING.match(raw):
                last_end = end
                start, end = map(_seconds, timing.groups())
                follows_a_pause = bool(start and last_end and start - last_end > PAUSE_SECONDS)
                is_in_a_cue, has_speech, is_speech = True, False, False
            elif raw.isspace() and self._blank_line_ends_a_cue:
                # YouTube starts some cues with a line of one space.
                is_in_a_cue &= not has_speech and raw[0] == " "
            if is_speech:
                yield Line.trimmed(raw, number, start, follows_a_pause and not has_speech)
                has_speech = True
            else:
                yield Line("", number, before=raw)


class WebVTT(SubRip):
    """WebVTT: the header, notes, styles, regions and the cues' names lie outside the cues."""

    description, suffix = "WebVTT subtitles", ".vtt"
    _blank_line_ends_a_cue = True

    def _pieces(self, lines: Iterable[CorrectedLine]) -> Iterator[str]:
        return super()._pieces(map(_escaped, lines))


def _seconds(stamp: str) -> float | None:
    from pysubs2.formats.subrip import SubripFormat  # Only subtitles pay for this import.
    from pysubs2.formats.webvtt import WebVTTFormat

    for dialect in SubripFormat, WebVTTFormat:
        if parts := dialect.TIMESTAMP.fullmatch(stamp):
            return dialect.timestamp_to_ms(parts.groups()) / 1000
    return None


def _escaped(line: CorrectedLine) -> CorrectedLine:
    """The line with the & and < of its new words, as in AT&T, kept from being markup."""
    if not line.changes:
        return line
    changes = (replace(c, written=html.escape(c.written, quote=False)) for c in line.changes)
    return replace(line, text=Correction.of(line.original, changes).text)
