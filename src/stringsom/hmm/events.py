"""What can happen at a symbol of a reference, and which of it each weight of a profile is."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stringsom.hmm.forward import LANES
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet


class Sites(NamedTuple):
    """The slots of a `ProfileLayout`. Symbols are -1 at an end and -2 in padding."""

    starts: Array
    contexts: Array
    symbols: Array
    size: int


@dataclass(frozen=True)
class Events:
    """Events in their order: replaced by each class, each class inserted, deleted, and kept.

    Each symbol of `alphabet` is a class, and one more class stands for `others` further symbols.
    References have a last kind of column, their end, whose deletion ends the string.
    """

    alphabet: Alphabet
    others: int

    @property
    def kinds(self) -> int:
        """The number of kinds of column."""
        return len(self.alphabet) + 2

    @property
    def replaced(self) -> slice:
        """The events in which another symbol takes a column's place."""
        return slice(0, self.kinds - 1)

    @property
    def inserted(self) -> slice:
        """The events in which a symbol comes before a column."""
        return slice(self.kinds - 1, self.deleted)

    @property
    def deleted(self) -> int:
        """The event in which a column leaves no trace."""
        return 2 * (self.kinds - 1)

    @property
    def kept(self) -> int:
        """The event in which a symbol is observed as itself."""
        return self.deleted + 1

    @property
    def count(self) -> int:
        """The number of events."""
        return self.kept + 1

    @property
    def members(self) -> Array:
        """How many symbols share each event."""
        members = np.ones(self.count)
        members[[self.replaced.stop - 1, self.inserted.stop - 1]] = self.others
        return members

    @property
    def is_possible(self) -> Array:
        """A table of kinds by events. An end has no symbol, and no symbol replaces itself."""
        is_possible = np.ones((self.kinds, self.count), bool)
        np.fill_diagonal(is_possible[: len(self.alphabet)], False)
        is_possible[-1, self.replaced] = is_possible[-1, self.kept] = False
        return is_possible

    def classes(self, alphabet: Alphabet) -> Array:
        """The class of each code of `alphabet` and, last, for the code -1, that of an end."""
        return _classes(self.alphabet, alphabet).copy()

    def at(self, sites: Sites, observed: Array, classes: Array) -> Array:
        """For each weight of profiles, ``context * count + event``.

        `observed` (R, 1 or the lanes of all blocks) is the code that each row stands for. With
        -1 the row changes nothing there, which pads a short string to the length of others.
        """
        shape = (len(observed), (len(sites.starts) - 1) * LANES)
        observed = np.array(np.broadcast_to(observed, shape), np.int32, order="C")
        return _events_at(sites, observed, classes, self.count)


@lru_cache(maxsize=4)
def _classes(own: Alphabet, given: Alphabet) -> Array:
    if given.symbols:
        own.check_form(given.form)
    return np.array([*(own.codes.get(symbol, len(own)) for symbol in given.symbols), len(own) + 1])


@kernel
def _events_at(sites: Sites, observed: Array, classes: Array, count: int) -> Array:
    starts, contexts, symbols, _ = sites
    rows = len(observed)
    deleted = count - 2
    kept = count - 1
    # Padding's context has the weights 0 and 1. A negative index finds it at the table's end.
    zero, one = kept - count, deleted - count
    events = np.empty((2 * rows + 1, len(contexts)), np.int64)
    for slot in range(len(contexts)):
        events[-1, slot] = contexts[slot] * count + deleted
    for row in range(rows):
        for block in range(len(starts) - 1):
            for slot in range(starts[block], starts[block + 1]):
                symbol = observed[row, block * LANES + slot % LANES]
                first = contexts[slot] * count
                paired = zero
                inserted = one if symbols[slot] == -1 else zero
                if symbol >= 0:
                    paired = first + (kept if symbol == symbols[slot] else classes[symbol])
                    inserted = first + deleted // 2 + classes[symbol]
                events[row, slot], events[rows + row, slot] = paired, inserted
    return events
