"""Plain text, and what all files share that are written back byte for byte."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from stringsom.errors import InputError
from stringsom.formats.text import open_output, plain_suffix
from stringsom.formats.transcripts.passages import (
    MAX_LINES_A_PASSAGE,
    SENTENCE_MARK,
    CorrectedLine,
    Line,
    Passage,
    Transcript,
    gather_sentences,
)
from stringsom.storage.atomic import PathLike

# Wrapped prose ends a sentence every two or three lines.
_MOST_LINES_A_SENTENCE = 8
_PARAGRAPH_CHARS = 1 << 18
_FORMAT_SUFFIXES = {".srt", ".vtt", ".json", ".tsv", ".csv", ".xlsx"}
_SENTENCE_MARK = re.compile(rf"{SENTENCE_MARK}(?!\w)")


class RunningText(Transcript):
    """A file that keeps its encoding, its byte-order mark and all that is not a changed word."""

    suffix: str

    def write(self, lines: Iterable[CorrectedLine], path: PathLike) -> None:
        if plain_suffix(path) in _FORMAT_SUFFIXES - {self.suffix, self.file.suffix}:
            raise InputError(
                f"cannot write {path}: the output is {self.description}, like the input, "
                f"so its name should end in {self.suffix}"
            )
        encoder = codecs.getincrementalencoder(self.file.encoding)()
        encoder.encode("")  # Some codecs start with a mark of their own.
        pieces = self._pieces(lines)
        # Nothing is written until the first lines have been corrected without an error.
        first = next(pieces, "")
        with open_output(path) as stream:
            stream.write(self.file.byte_order_mark)
            stream.writelines(map(encoder.encode, chain([first], pieces)))
            stream.write(encoder.encode("", final=True))

    def can_hold(self, text: str) -> bool:
        try:
            text.encode(self.file.encoding)
        except UnicodeEncodeError:
            return False
        return bool(text.strip())  # An empty line would end its cue or its paragraph.

    def _pieces(self, lines: Iterable[CorrectedLine]) -> Iterator[str]:
        """The text of the corrected file."""
        return (item.line.before + item.text + item.line.after for item in lines)

    def _raw_lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, and the line with its own line end."""
        blocks = (io.StringIO(block, newline="") for block in self.file.blocks(exact=True))
        return enumerate(chain.from_iterable(blocks), 1)


class PlainText(RunningText):
    """Prose, in which sentences run across lines, or else an utterance a line."""

    description, suffix = "plain text", ".txt"

    def passages(self) -> Iterator[Passage]:
        for paragraph in self._paragraphs():
            marks = sum(len(_SENTENCE_MARK.findall(line.text)) for line in paragraph)
            if marks * _MOST_LINES_A_SENTENCE >= len(paragraph):
                yield from gather_sentences(paragraph)
            else:
                yield from (Passage(line.text, [line]) for line in paragraph)

    def _paragraphs(self) -> Iterator[list[Line]]:
        paragraph: list[Line] = []
        size = 0
        for number, raw in self._raw_lines():
            paragraph.append(Line.trimmed(raw, number, None, False))
            size += len(raw)
            if raw.isspace() or len(paragraph) == MAX_LINES_A_PASSAGE or size > _PARAGRAPH_CHARS:
                yield paragraph
                paragraph, size = [], 0
        yield paragraph
