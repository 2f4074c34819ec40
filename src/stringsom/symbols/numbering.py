"""Number Python values in the order in which they come."""

from collections.abc import Iterable
from itertools import count
from typing import Any, TypeVar

import numpy as np

from stringsom.runtime.arrays import Array

T = TypeVar("T")


class Numbering(dict[Any, int]):
    """Gives a value the next number when it is first looked up, so each is hashed only once."""

    def __missing__(self, value: Any) -> int:
        number = self[value] = len(self)
        return number


def number(values: Iterable[T]) -> tuple[list[T], Array]:
    """The distinct values, and the int32 position among them of each value.

    >>> number("abac")
    (['a', 'b', 'c'], array([0, 1, 0, 2], dtype=int32))
    """
    first_rows: dict[T, int] = {}
    firsts = np.fromiter(map(first_rows.setdefault, values, count()), np.int64)
    numbers = np.cumsum(firsts == np.arange(len(firsts)), dtype=np.int32) - 1
    return list(first_rows), numbers[firsts]
