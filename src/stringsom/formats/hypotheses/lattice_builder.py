"""Collect the links of a lattice as a file gives them, in a few bytes each."""

import math
import re
from array import array
from collections.abc import Sequence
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
        self._numbers, self._scores = array("i"), array("d")

    def __len__(self) -> int:
        return len(self._scores) // 2

    def add(self, source: str, target: str, label: str, acoustic: float, language: float) -> None:
        """Add a link with its natural-log scores."""
        self._numbers.extend((self.nodes[source], self.nodes[target], self.labels[label]))
        self._scores.extend((acoustic, language))
        if len(self._scores) > 2 * MAX_LINKS:
            check_limit(len(self), MAX_LINKS, f"the number of links in a lattice in {self.path}")

    def links(self) -> Links:
        """The links so far, with the numbers of their nodes and labels."""
        numbers = np.array(self._numbers, np.int32).reshape(-1, 3).T
        acoustic, language = np.array(self._scores).reshape(-1, 2).T
        return Links(numbers[0], numbers[1], numbers[2], acoustic, language, np.zeros(len(self)))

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
