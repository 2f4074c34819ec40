"""Collect the links of a lattice as a file gives them, in a few bytes each."""

import math
import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from stringsom.decoding.graph import NO_WORD
from stringsom.decoding.lattice import MAX_LINKS, Lattice, Links
from stringsom.decoding.words import is_non_word
from stringsom.errors import FormatError, InputError, LimitError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.symbols.numbering import Numbering

_PRONUNCIATION = re.compile(r"(?<=.)\(\d+\)$")  # Sphinx writes "the(2)".


class Scales(NamedTuple):
    """Factors on a lattice's acoustic and language scores. None leaves them to the file."""

    acoustic: float | None = None
    language: float | None = None

    def or_else(self, acoustic: float, language: float) -> tuple[float, float]:
        """The factors, with these for any that are None."""
        return (
            acoustic if self.acoustic is None else self.acoustic,
            language if self.language is None else self.language,
        )


class LatticeBuilder:
    """Links between named nodes. The label "" is no word."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.nodes, self.labels = Numbering(), Numbering({"": 0})
        self._ends, self._labels = array("i"), array("i")
        self._acoustic, self._language = array("d"), array("d")

    def __len__(self) -> int:
        return len(self._labels)

    def extend(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        labels: Sequence[str],
        acoustic: Sequence[float],
        language: Sequence[float],
    ) -> None:
        """Add links with their natural-log scores."""
        ends = chain.from_iterable(zip(sources, targets, strict=True))
        self._ends.extend(map(self.nodes.__getitem__, ends))
        self._labels.extend(map(self.labels.__getitem__, labels))
        self._acoustic.extend(acoustic)
        self._language.extend(language)
        if len(self._labels) > MAX_LINKS:
            check_limit(len(self), MAX_LINKS, f"the number of links in a lattice in {self.path}")

    def links(self) -> Links:
        """The links so far, with the numbers of their nodes and labels."""
        sources, targets = np.array(self._ends, np.int32).reshape(-1, 2).T
        scores = np.array(self._acoustic), np.array(self._language), np.zeros(len(self))
        return Links(sources, targets, np.array(self._labels, np.int32), *scores)

    def finish(
        self, id: str, links: Links, labels: Sequence[str], times: Array, ends: tuple[int, int]
    ) -> Lattice:
        """Make the lattice, without non-words or impossible links."""
        words = Numbering()
        spellings = (_PRONUNCIATION.sub("", label) for label in labels)
        numbers = [words[word] if word and not is_non_word(word) else NO_WORD for word in spellings]
        links = links._replace(labels=np.array(numbers, np.int32)[links.labels])
        is_possible = (links.acoustic != -np.inf) & (links.language != -np.inf)
        try:
            return Lattice.connect(id, list(words), links.take(is_possible), times, ends)
        except LimitError:
            raise
        except InputError as error:
            raise FormatError(str(error), self.path) from None


def scaled(scores: Array, factor: float) -> Array:
    """Scale scores. What is impossible stays so, even at a factor of 0."""
    with np.errstate(all="ignore"):
        return np.where(scores == -np.inf, scores, scores * factor)


def parse_number(text: str, name: str, line: int) -> float:
    """A score or a cost, which may be infinite."""
    try:
        if not math.isnan(value := float(text)):
            return value
    except ValueError:
        pass
    raise FormatError(f"expected a number, found {text[:40]!r}", name, line)


def parse_numbers(texts: list[str], name: str, first_line: int) -> list[float]:
    """The `parse_number` of a text on each of some lines."""
    with suppress(ValueError):
        values = list(map(float, texts))
        if not math.isnan(sum(values)):
            return values
    return [parse_number(text, name, line) for line, text in enumerate(texts, first_line)]
