"""Change some values of a JSON document, and leave every other character as it is."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")


class Splice(NamedTuple):
    """`text` in place of the characters from `start` to `stop`."""

    start: int
    stop: int
    text: str


def spliced(text: str, splices: Iterable[Splice], start: int = 0, stop: int | None = None) -> str:
    """``text[start:stop]`` after some splices within it, which must not overlap."""
    pieces = []
    for splice in sorted(splices):
        pieces += [text[start : splice.start], splice.text]
        start = splice.stop
    return "".join([*pieces, text[start:stop]])


@dataclass(frozen=True)
class Node:
    """A value, which the valid JSON `document` spells from `start` to `stop`.

    >>> root = Node.at('{"a": [1.0,  "b"]}')
    >>> spliced(root.document, [root.members["a"].items[1].set("é")])
    '{"a": [1.0,  "\\\\u00e9"]}'
    """

    document: str
    start: int
    stop: int
    value: Any

    @classmethod
    def at(cls, document: str, position: int = 0) -> "Node":
        """The first value from `position` on."""
        gap = _BETWEEN_VALUES.match(document, position)
        assert gap
        value, stop = _DECODER.raw_decode(document, gap.end())
        return cls(document, gap.end(), stop, value)

    @cached_property
    def items(self) -> "list[Node]":
        """The items of an array or, in turn, the keys and values of an object."""
        items: list[Node] = []
        position = self.start + 1
        while not _BETWEEN_VALUES.fullmatch(self.document, position, self.stop - 1):
            items.append(Node.at(self.document, position))
            position = items[-1].stop
        return items

    @cached_property
    def members(self) -> "dict[str, Node]":
        """The values of an object by their keys."""
        return {
            key.value: value for key, value in zip(self.items[::2], self.items[1::2], strict=True)
        }

    def set(self, value: object) -> Splice:
        """The splice that puts another value here."""
        return Splice(self.start, self.stop, self._spelled(value))

    def edit(self, splices: Iterable[Splice]) -> list[Splice]:
        """Turn splices of this string's value into splices of the document."""
        characters = _CHARACTER.finditer(self.document, self.start + 1, self.stop)
        places = [character.start() for character in characters]
        return [
            Splice(places[start], places[stop], self._spelled(text)[1:-1])
            for start, stop, text in splices
        ]

    def _spelled(self, value: object) -> str:
        return json.dumps(value, ensure_ascii=self.document.isascii())
