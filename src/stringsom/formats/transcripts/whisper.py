"""Whisper's JSON, as OpenAI's program and API, WhisperX, whisper.cpp and Hugging Face write it.

The segments are corrected. The whole text and the lists of timed words say the same again, and get
the same changes.
"""

import json
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

from stringsom.correction.text.words import Words
from stringsom.errors import FormatError, check_limit
from stringsom.formats.text import InputFile
from stringsom.formats.transcripts.json_edits import Node, Splice, spliced
from stringsom.formats.transcripts.passages import (
    PAUSE_SECONDS,
    CorrectedLine,
    Line,
    Passage,
    gather_sentences,
)
from stringsom.formats.transcripts.running_text import RunningText

MAX_DOCUMENT_CHARS = 1 << 26

_SEGMENT_KEYS = ("segments", "chunks", "transcription")
_WORD_LIST_KEYS = ("words", "word_segments")
_TIME_DECIMALS = 3
_WIDEST_INDENT = 80


class WhisperJson(RunningText):
    """The transcript of one recording. It is held in memory, as its whole text comes first."""

    description, suffix = "Whisper's JSON", ".json"
    unit = "segment"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self._root = _parse(file)
        self._segments = _segments(self._root)
        if not all(_has(segment, "text") for segment in self._segments):
            message = "this JSON is not like Whisper's: it, or each segment, needs a 'text'"
            raise FormatError(message, file.name)

    def passages(self) -> Iterator[Passage]:
        return gather_sentences(self._lines())

    def _lines(self) -> Iterator[Line]:
        last_end = None
        for number, segment in enumerate(self._segments, 1):
            start, end = _times(segment.value)
            follows_a_pause = bool(start and last_end and start - last_end > PAUSE_SECONDS)
            yield Line.trimmed(segment.value["text"], number, start, follows_a_pause)
            last_end = end

    def _pieces(self, lines: Iterable[CorrectedLine]) -> Iterator[str]:
        corrected, root = list(lines), self._root
        splices: list[Splice] = []
        for item, segment in zip(corrected, self._segments, strict=True):
            if item.changes:
                splices += _repeat_changes([item], segment)
        if self._segments != [root] and splices:
            splices += _repeat_changes(corrected, root)
        yield spliced(root.document, splices)


def _parse(file: InputFile) -> Node:
    blocks, size = [], 0
    for block in file.blocks(exact=True):
        blocks.append(block)
        size += len(block)
        check_limit(size, MAX_DOCUMENT_CHARS, f"{file.name}: the number of characters")
    document = "".join(blocks)
    try:
        json.dumps(json.loads(document), ensure_ascii=False).encode()  # Refuses half a surrogate.
    except (ValueError, RecursionError) as error:
        reason, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise FormatError(f"this is not valid JSON ({reason})", file.name, line) from None
    return Node.at(document)


def _segments(root: Node) -> list[Node]:
    """A document with no segments, as the API writes by default, is one itself."""
    if isinstance(root.value, list):
        return root.items
    for key in _SEGMENT_KEYS:
        if _has(root, key, list):
            segments = root.members[key].items
            return segments if segments or not _has(root, "text") else [root]
    return [root]


def _has(node: Node, key: str, kind: type = str) -> bool:
    return isinstance(node.value, dict) and isinstance(node.value.get(key), kind)


def _times(segment: dict[str, Any]) -> tuple[float | None, float | None]:
    match segment:
        case {"start": start, "end": end} | {"timestamp": [start, end]}:
            return _seconds(start), _seconds(end)
        case {"offsets": {"from": start, "to": end}}:
            return _seconds(start, 1000), _seconds(end, 1000)
    return None, None


def _seconds(time: object, units_a_second: int = 1) -> float | None:
    if isinstance(time, int | float) and 0 <= time <= sys.maxsize:
        return time / units_a_second
    return None


def _repeat_changes(lines: Sequence[CorrectedLine], owner: Node) -> Iterator[Splice]:
    """Make the changes of some lines in their object's text and timed words."""
    if _has(owner, "text"):
        text = owner.members["text"]
        yield from text.edit(_carried_over(lines, text.value))
    for key in _WORD_LIST_KEYS:
        if _has(owner, key, list):
            yield from _TimedWords(owner.members[key].items).edit(lines)


def _carried_over(lines: Sequence[CorrectedLine], copy: str) -> Iterator[Splice]:
    """The changes of `lines` as splices of a text with the same words, wherever it has them."""
    if len(lines) == 1 and (shift := copy.find(lines[0].original)) >= 0:
        yield from (Splice(c.start + shift, c.stop + shift, c.written) for c in lines[0].changes)
        return
    ours, theirs = Words.of([line.original for line in lines]), Words.of([copy])
    blocks = [(0, 0, len(ours))]
    if ours.forms != theirs.forms:
        blocks = list(SequenceMatcher(None, ours.forms, theirs.forms).get_matching_blocks())
    shifts = {word: other - own for own, other, size in blocks for word in range(own, own + size)}
    for line, low, high in zip(lines, ours.offsets[:-1], ours.offsets[1:], strict=True):
        for change in line.changes:
            first = bisect_right(ours.stops, change.start, low, high)
            last = bisect_left(ours.starts, change.stop, low, high) - 1
            if first <= last and first in shifts and shifts[first] == shifts.get(last):
                start = theirs.starts[first + shifts[first]]
                stop = theirs.stops[last + shifts[last]]
                yield Splice(int(start), int(stop), change.written)


class _TimedWords:
    """A list of words with their times. Whisper's start with a space, and WhisperX's do not."""

    def __init__(self, entries: Sequence[Node]) -> None:
        self.key = "word" if any(_has(entry, "word") for entry in entries) else "text"
        self.entries = entries if all(_has(entry, self.key) for entry in entries) else []
        words = [entry.value[self.key] for entry in self.entries]
        self.space = "" if any(word[:1].isspace() for word in words) else " "
        self.text = "".join(self.space + word for word in words)
        self.offsets = list(accumulate((len(self.space + word) for word in words), initial=0))

    def edit(self, lines: Sequence[CorrectedLine]) -> Iterator[Splice]:
        """Rewrite each run of entries that the changes of `lines` touch."""
        runs: list[tuple[int, int, list[Splice]]] = []
        for splice in _carried_over(lines, self.text):
            first = bisect_right(self.offsets, splice.start) - 1
            stop = bisect_left(self.offsets, splice.stop)
            splices = [splice]
            if runs and runs[-1][1] > first:
                first, _, earlier = runs.pop()
                splices = [*earlier, splice]
            runs.append((first, stop, splices))
        for first, stop, splices in runs:
            text = spliced(self.text, splices, self.offsets[first], self.offsets[stop])
            words = [word if self.space else f" {word}" for word in text.split()]
            if not self.space and not text[0].isspace():
                words[0] = words[0].lstrip()
            yield from self._rewrite(self.entries[first:stop], words)

    def _rewrite(self, old: Sequence[Node], words: list[str]) -> Iterator[Splice]:
        """Words that were joined or split share the time of the old ones by their lengths."""
        if len(old) == len(words):
            yield from (e.members[self.key].set(word) for e, word in zip(old, words, strict=True))
            return
        document = old[0].document
        (start, _), (_, end) = _times(old[0].value), _times(old[-1].value)
        letters = list(accumulate((len(word.strip()) for word in words), initial=0))
        new = []
        for place, word in enumerate(words):
            model = old[min(place, len(old) - 1)]
            values: dict[str, object] = {self.key: word}
            if start is not None and end is not None:
                for name, done in zip(("start", "end"), letters[place:], strict=False):
                    values[name] = round(start + (end - start) * done / letters[-1], _TIME_DECIMALS)
            edits = [node.set(values[key]) for key, node in model.members.items() if key in values]
            new.append(spliced(document, edits, model.start, model.stop))
        # The new entries are laid out like the old.
        head = document[max(old[0].start - _WIDEST_INDENT, 0) : old[0].start]
        yield Splice(old[0].start, old[-1].stop, f",{head[len(head.rstrip()) :]}".join(new))
