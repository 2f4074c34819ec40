"""A block of text as fields between white space, read without a Python string for each."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, code_units, hash_span
from stringsom.runtime.jit import inline, leaf
from stringsom.symbols.tokens import token_spans

_MINUS, _POINT, _ZERO = map(ord, "-.0")
_EXACT_DIGITS = 15  # With no more, a whole number over a power of ten is rightly rounded.
_POWERS_OF_TEN = 10.0 ** np.arange(_EXACT_DIGITS + 1)


@dataclass(frozen=True, eq=False)
class Fields:
    """Field `i` is ``units[starts[i]:stops[i]]``. `offsets` has the first field of each line.

    >>> fields = Fields.of("-0.5 the cat\\n1e3\\tmats\\n")
    >>> fields.numbers(fields.offsets[:-1]).tolist(), fields.texts(fields.offsets[1:] - 1)
    ([-0.5, 1000.0], ['cat', 'mats'])
    """

    units: Array
    starts: Array
    stops: Array
    offsets: Array

    @classmethod
    def of(cls, block: str) -> Self:
        """Split whole lines, each of which ends in a line feed."""
        units = code_units([block[:-1]])
        return cls(units, *token_spans(units))

    def line(self, number: int) -> str:
        """A line that has fields, without the white space around it."""
        first = self.offsets[number]
        last = self.offsets[number + 1] - 1
        return _decoded(self.units[self.starts[first] : self.stops[last]])

    def texts(self, places: Array) -> list[str]:
        """Some fields."""
        starts = self.starts[places]
        sizes = self.stops[places] - starts + 1
        ends = sizes.cumsum()
        joined = self.units[np.arange(sizes.sum()) + (starts + sizes - ends).repeat(sizes)]
        joined[ends - 1] = SEPARATOR
        return _decoded(joined).split("\n")[:-1]

    def hashes(self, places: Array) -> Array:
        """The `hash_span` of some fields."""
        hashes = np.empty(len(places), np.uint64)
        _hash(self.units, self.starts.take(places), self.stops.take(places), hashes)
        return hashes

    def numbers(self, places: Array) -> Array:
        """Some fields as `float` reads them, or NaN."""
        numbers = np.empty(len(places))
        _parse(self.units, self.starts.take(places), self.stops.take(places), numbers)
        if len(unusual := np.flatnonzero(np.isnan(numbers))):
            numbers[unusual] = list(map(_number, self.texts(places[unusual])))
        return numbers


def _decoded(units: Array) -> str:
    return units.tobytes().decode("utf-16-le", "surrogatepass")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


@leaf
def _hash(units: Array, starts: Array, stops: Array, hashes: Array) -> None:
    for place in range(len(hashes)):
        hashes[place] = hash_span(units, starts[place], stops[place])


@leaf
def _parse(units: Array, starts: Array, stops: Array, numbers: Array) -> None:
    for place in range(len(numbers)):
        is_negative = units[starts[place]] == _MINUS
        size = _unsigned_decimal(units, starts[place] + is_negative, stops[place])
        numbers[place] = -size if is_negative else size


@inline
def _unsigned_decimal(units: Array, start: int, stop: int) -> Any:
    """Digits with at most one point among them; NaN for anything else."""
    whole, point, others = 0, stop - 1, 0
    for position in range(start, stop):
        digit: Any = np.int64(units[np.uint64(position)]) - _ZERO
        if 0 <= digit <= 9:
            whole = 10 * whole + digit
        else:
            point = position
            others += 1 + (digit != _POINT - _ZERO)
    if others > 1 or not 0 < stop - start - others <= _EXACT_DIGITS:
        return np.nan
    return whole / _POWERS_OF_TEN[stop - 1 - point]
