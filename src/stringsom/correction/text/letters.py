"""Words for kernels: their letters are UTF-16 code units, and a space follows each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel

BLANK = ord(" ")


class Spelled(NamedTuple):
    """Word i is ``letters[starts[i]:stops[i]]``."""

    letters: Array
    starts: Array
    stops: Array

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        """The words in a row, with a space after each."""
        letters = letters_of(" ".join([*words, ""]))
        stops = np.flatnonzero(letters == BLANK)
        return cls(letters, np.r_[0, stops + 1][:-1], stops)


def letters_of(text: str) -> Array:
    """The UTF-16 code units of a text."""
    return np.frombuffer(text.encode("utf-16-le", "surrogatepass"), np.uint16).copy()


def text_of(letters: Array, encoding: str = "utf-16-le") -> str:
    """The text with these code units."""
    return letters.tobytes().decode(encoding, "surrogatepass")


@kernel
def shared_ends(first: Array, first_spans: Array, second: Array, second_spans: Array) -> Array:
    """For pairs of spans of letters, how many are the same at the start and at the end."""
    shared = np.zeros((len(first_spans), 2), np.int64)
    for pair in range(len(shared)):
        one = first[first_spans[pair, 0] : first_spans[pair, 1]]
        other = second[second_spans[pair, 0] : second_spans[pair, 1]]
        start = 0
        end = 0
        most = min(len(one), len(other))
        while start < most and one[start] == other[start]:
            start += 1
        while end < most and one[-1 - end] == other[-1 - end]:
            end += 1
        shared[pair, 0], shared[pair, 1] = start, end
    return shared
