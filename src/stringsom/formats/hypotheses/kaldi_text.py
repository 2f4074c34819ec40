"""Read Kaldi's plain tables: n-best lists with their costs, references and ``words.txt``."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import TypeAlias

from stringsom.decoding.nbest import NBest
from stringsom.decoding.words import is_non_word
from stringsom.errors import FormatError
from stringsom.formats.hypotheses.lattice_builder import parse_number
from stringsom.formats.text import InputFile, Source, open_input

Symbols: TypeAlias = Callable[[], Mapping[str, str]]
"""Gives the word for each number. It is called only if words turn out to be numbers."""

_SPELLED_WORD = re.compile(r"\S[ \t]+\d*[^\d\s]")


def kaldi_lists(
    file: InputFile,
    costs: list[tuple[Source, float]],
    symbols: Symbols,
    encoding: str | None,
) -> Iterator[NBest]:
    """Yield the lists in the text of Kaldi's ``nbest-to-linear``, as ``utterance-1 word word``.

    `costs` has each file of costs with its scale. `symbols` spells words that are numbers.
    """
    is_numbered = not _SPELLED_WORD.search(file.first_block)
    readers = [(_read_costs(source, encoding), scale) for source, scale in costs]
    for name, group in groupby(_keyed_lines(file), lambda entry: entry[1].rpartition("-")[0]):
        texts, scores = [], []
        for number, key, text in group:
            if not name or not key.rpartition("-")[2].isdecimal():
                raise FormatError(
                    f"expected a key like utterance-1, not {key!r}", file.name, number
                )
            words = spelled(text.split(), symbols, file.name) if is_numbered else text.split()
            texts.append(" ".join(word for word in words if not is_non_word(word)))
            scores.append(-sum(scale * _cost_of(key, reader) for reader, scale in readers))
        yield NBest(name, texts, scores)


def _keyed_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """The number, the first field and the rest of each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if fields := line.split(maxsplit=1):
            yield number, fields[0], "".join(fields[1:]).rstrip()


def read_references(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Read ``id text`` lines, as in Kaldi's ``text``."""
    with open_input(source, encoding) as file:
        return {key: text for _, key, text in _keyed_lines(file)}


def read_symbols(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Read Kaldi's ``words.txt``: the word for each number."""
    symbols = {}
    with open_input(source, encoding) as file:
        for number, word, label in _keyed_lines(file):
            if not label.isdecimal():
                raise FormatError("expected a word and its number", file.name, number)
            symbols[label] = word
    return symbols


def spelled(labels: list[str], symbols: Symbols, name: str) -> list[str]:
    """The words that Kaldi's numbers stand for."""
    try:
        return ["<eps>" if label == "0" else symbols()[label] for label in labels]
    except KeyError as error:
        lack = "the table of words lacks it" if symbols() else "give its words.txt with --words"
        raise FormatError(f"the word {error.args[0]} is a number, and {lack}", name) from None


def _read_costs(source: Source, encoding: str | None) -> Iterator[tuple[str, str, int, str]]:
    with open_input(source, encoding) as file:
        for number, key, cost in _keyed_lines(file):
            yield key, cost, number, file.name
        yield "the end of the file", "", 0, file.name


def _cost_of(key: str, reader: Iterator[tuple[str, str, int, str]]) -> float:
    found, cost, number, name = next(reader)
    if found != key:
        raise FormatError(f"expected the cost of {key}, found {found}", name, number)
    return parse_number(cost, name, number)
