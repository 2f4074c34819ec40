"""The length that an average is to have."""

from typing import Literal, TypeAlias

import numpy as np

from stringsom.errors import InputError, check_count, check_limit
from stringsom.symbols.packed import Packed

# A number of symbols, "any", or None to keep the length that the strings have by design.
Length: TypeAlias = int | Literal["any"] | None

MAX_AVERAGED_LENGTH = 5_000

# By judgement. Even the copies of a long word that each lack one letter are fewer than this.
_TOO_MANY_FOR_CHANCE = 24
_FEWEST_STATES = 8
_SHORTEST_MEAN_RUN = 2


def average_length(strings: Packed, length: Length = None) -> int | None:
    """The length of an average of distinct `strings`, or None if it is free.

    A few noisy copies may be equally long by chance, and all be too short. Many are not, and nor
    are sequences of states, which stay in a state for runs of steps.

    >>> from stringsom.symbols.packing import pack
    >>> average_length(pack(["SSSSWWWW", "SSWWWWWW"])), average_length(pack(["helsnki", "elsinki"]))
    (8, None)
    """
    if isinstance(length, str):
        if length != "any":
            raise InputError(f"the length must be a whole number or 'any', not {length!r}")
        return None
    if length is not None:
        length = check_count(length, "the length", minimum=0)
        check_limit(length, MAX_AVERAGED_LENGTH, "the length of an average")
        if length and not len(strings.codes):
            raise InputError(f"the strings are empty, so no average can have {length:,} symbols")
        return length
    common = strings.longest
    if not len(strings) or len(strings.codes) < common * len(strings):
        return None
    return common if len(strings) >= _TOO_MANY_FOR_CHANCE or _are_states(strings) else None


def _are_states(strings: Packed) -> bool:
    if strings.longest < _FEWEST_STATES:
        return False
    rows = strings.codes.reshape(len(strings), -1)
    runs = len(rows) + np.count_nonzero(rows[:, 1:] != rows[:, :-1])
    return bool(rows.size > _SHORTEST_MEAN_RUN * runs)
