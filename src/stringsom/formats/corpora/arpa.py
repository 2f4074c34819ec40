"""Read and write back-off n-gram models in the ARPA format."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stringsom.errors import FormatError, check_limit
from stringsom.formats.fields import Fields
from stringsom.formats.kinds import wrong_kind
from stringsom.formats.text import InputFile, Source, open_input, open_output
from stringsom.lm.ngram.listing import Listed
from stringsom.lm.ngram.model import MAX_ORDER, NGram
from stringsom.lm.ngram.vocabulary import SPECIAL_WORDS
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import build_table, look_up_all
from stringsom.storage.atomic import PathLike
from stringsom.symbols.numbering import number

_LOG_OF_TEN = math.log(10)
_IMPOSSIBLE = -100  # What KenLM gives an unknown word where a file has no <unk>.
_CANONICAL = {word.upper(): word for word in SPECIAL_WORDS}
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,15})")
_ROUNDING = 0.01  # Toolkits write a certainty as a log probability just above 0.
_OTHER_FORMS = {
    rb"mmap lm |Trie Language Model": "this is a binary model; give its ARPA text",
    rb"(?:\xef\xbb\xbf)?\s*(?:(?:i|q|iq)ARPA|Q?blmt)\s": (
        "this is one of IRSTLM's own forms; make it ARPA with compile-lm --text=yes"
    ),
}
_LINES_BEFORE_THE_DATA = 1000


def read_arpa(source: Source, encoding: str | None = None) -> NGram:
    """Read an ARPA file, compressed or not."""
    with open_input(source, encoding) as file:
        for start, advice in _OTHER_FORMS.items():
            if re.match(start, file.head):
                raise FormatError(advice, file.name)
        lines = _Lines(file)
        counts = _read_counts(lines, file)
        words, values = _read_words(lines, counts[0])
        numbering, longer = _WordNumbers(words), []
        heading = lines.next()
        for order, count in enumerate(counts[1:], 2):
            # An order with no n-grams may have no heading either.
            if count or heading.text == f"\\{order}-grams:":
                _expect(heading, f"\\{order}-grams:", counts[: order - 1], file.name)
                longer.append(_read_ngrams(lines, count, order, numbering))
                heading = lines.next()
            else:
                longer.append(_read_ngrams(lines, 0, order, numbering))
        _expect(heading, "\\end\\", counts, file.name)
    while longer and not len(longer[-1].words):
        longer.pop()
    return NGram.of_lists(words, values, longer)


def write_arpa(model: NGram, path: PathLike) -> None:
    """Write a model as KenLM and SRILM read it, compressed if its name says so."""
    orders = range(1, model.order + 1)
    words = np.array(model.words, object)
    counts = [sum(len(block.words) for block in model.listed(order)) for order in orders]
    with open_output(path) as stream:
        stream.write("".join(["\\data\\\n", *map("ngram {}={}\n".format, orders, counts)]).encode())
        for order in orders:
            stream.write(f"\n\\{order}-grams:\n".encode())
            columns = 2 if order < model.order else 1
            line = "%.7g\t" + " ".join(["%s"] * order) + "\t%.7g" * (columns - 1) + "\n"
            for block in model.listed(order):
                values = block.values / _LOG_OF_TEN
                cells = np.column_stack([values[:, 0], words[block.words], values[:, 1:columns]])
                stream.write((line * len(cells) % tuple(cells.flat)).encode())
        stream.write(b"\n\\end\\\n")


class _Line(NamedTuple):
    number: int | None
    text: str


class _Rows(NamedTuple):
    """Some of the `lines` of a block, which comes after so many `earlier` lines of a file."""

    fields: Fields
    lines: Array
    earlier: int
    name: str

    def line(self, row: int) -> _Line:
        return _Line(self.earlier + int(self.lines[row]) + 1, self.fields.line(self.lines[row]))

    def check(self, is_right: Array | np.bool_, problem: str) -> None:
        if not is_right.all():
            line = self.line(int(is_right.argmin()))
            raise FormatError(f"{line.text[:60]!r} {problem}", self.name, line.number)


class _Lines:
    """The lines of a file that are not blank."""

    def __init__(self, file: InputFile) -> None:
        self._blocks = self._split(file)
        self._rows = next(self._blocks, None)

    def next(self) -> _Line:
        """One line."""
        return next((rows.line(0) for rows in self.take(1)), _Line(None, "the end of the file"))

    def take(self, count: int) -> Iterator[_Rows]:
        """So many lines, or all that are left."""
        while count and (rows := self._rows):
            taken, left = rows.lines[:count], rows.lines[count:]
            self._rows = rows._replace(lines=left) if len(left) else next(self._blocks, None)
            count -= len(taken)
            yield rows._replace(lines=taken)

    @staticmethod
    def _split(file: InputFile) -> Iterator[_Rows]:
        earlier = 0
        for fields in map(Fields.of, file.blocks()):
            if len(lines := np.flatnonzero(np.diff(fields.offsets))):
                yield _Rows(fields, lines, earlier, file.name)
            earlier += len(fields.offsets) - 1


class _WordNumbers:
    """Finds the numbers of the words in fields."""

    def __init__(self, words: list[str]) -> None:
        spellings = Fields.of("\n".join([*words, *_CANONICAL, ""]))
        self._table = build_table(spellings.hashes(np.arange(len(spellings.starts))))
        self._numbers = np.r_[: len(words), : len(_CANONICAL), -1].astype(np.int32)

    def of(self, fields: Fields, places: Array) -> Array:
        """-1 for one that is not among the words."""
        hashes = fields.hashes(places.ravel())
        return np.reshape(self._numbers[look_up_all(self._table, hashes)], places.shape)


def _expect(line: _Line, heading: str, counts: list[int], name: str) -> None:
    if line.text != heading:
        after = f"after {counts[-1]:,} {len(counts)}-grams"
        raise FormatError(f"expected {heading} {after}, found {line.text[:60]}", name, line.number)


def _read_counts(lines: _Lines, file: InputFile) -> list[int]:
    """The number of n-grams of each order. This reads up to the first 1-gram."""
    if not any(lines.next().text == "\\data\\" for _ in range(_LINES_BEFORE_THE_DATA)):
        raise wrong_kind(file, "an ARPA language model")
    counts: list[int] = []
    while (line := lines.next()).number:
        if line.text == "\\1-grams:" and counts:
            return counts
        if not (count := _COUNT.fullmatch(line.text)):
            message = f"expected 'ngram N=COUNT', found {line.text[:60]!r}"
            raise FormatError(message, file.name, line.number)
        counts.append(int(count[1]))
        check_limit(len(counts), MAX_ORDER, f"the order of {file.name}")
    raise FormatError("the file ends before its first n-gram", file.name)


def _read_words(lines: _Lines, count: int) -> tuple[list[str], Array]:
    """The 1-grams, after SPECIAL_WORDS, and their values."""
    written = list(SPECIAL_WORDS)
    listed = [np.tile([_IMPOSSIBLE * _LOG_OF_TEN, 0], (3, 1))]
    for rows in lines.take(count):
        listed.append(_values(rows, 1))
        written += rows.fields.texts(rows.fields.offsets[rows.lines] + 1)
    words, places = number(map(_CANONICAL.get, written, written))
    values = np.empty((len(words), 2), np.float32)
    values[places] = np.vstack(listed)
    return words, values


def _read_ngrams(lines: _Lines, count: int, order: int, numbering: _WordNumbers) -> Listed:
    words, values = bytearray(), bytearray()  # They grow without a second copy.
    for rows in lines.take(count):
        values += _values(rows, order).data
        places = rows.fields.offsets[rows.lines, None] + np.arange(1, order + 1)
        numbers = numbering.of(rows.fields, places)
        if numbers.min() < 0:
            rows.check((numbers >= 0).all(1), "has a word that is not among the 1-grams")
        words += numbers.data
    return Listed(
        np.frombuffer(words, np.int32).reshape(-1, order),
        np.frombuffer(values, np.float32).reshape(-1, 2),
    )


def _values(rows: _Rows, order: int) -> Array:
    """The natural-log probability and back-off weight of each n-gram."""
    fields = rows.fields
    firsts = fields.offsets[rows.lines]
    lasts = fields.offsets[rows.lines + 1] - 1
    has_backoff = lasts - firsts == order + 1
    is_whole = has_backoff | (lasts - firsts == order)
    rows.check(is_whole, f"is not a {order}-gram with one or two numbers")
    probabilities = fields.numbers(firsts)
    backoffs = np.zeros(len(firsts))
    backoffs[has_backoff] = fields.numbers(lasts[has_backoff])
    is_valid = (probabilities <= _ROUNDING) & (backoffs < -_IMPOSSIBLE)
    rows.check(is_valid, "has no valid log probability, which is a number of 0 or less")
    values = np.column_stack([np.minimum(probabilities, 0), backoffs])
    return np.asarray(np.maximum(values, _IMPOSSIBLE) * _LOG_OF_TEN, np.float32)
