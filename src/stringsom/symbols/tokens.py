"""Split text at spaces into numbered tokens, without making a Python string for each."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from stringsom.errors import InputTypeError
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, SPARE_UNITS, code_units, extend, intern
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import bits, convert, load_n, total
from stringsom.symbols.packed import offsets_of

_SPACE = ord(" ")
_TEXTS_THAT_FIT_THE_CACHE = 1 << 9
_UNITS_A_LOAD = 16
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([lane])) for lane in range(16)], np.uint64)
# Row n keeps the first n units of a load.
_MASKED_MULTIPLIERS = np.tri(_UNITS_A_LOAD + 1, _UNITS_A_LOAD, -1, np.uint64) * _MULTIPLIERS


def split_tokens(texts: Iterable[str], first: int) -> tuple[Array, Array, str]:
    """Split at ASCII spaces: the tokens' numbers, their offsets by text, and the distinct tokens.

    Those are a line each, and their numbers start at `first`.
    """
    waiting = iter(texts)
    batch = list(islice(waiting, _TEXTS_THAT_FIT_THE_CACHE))
    splitter = _Splitter(first, 64 * (len(batch) + 1))
    while batch:
        splitter.add(batch)
        batch = list(islice(waiting, _TEXTS_THAT_FIT_THE_CACHE))
    offsets = offsets_of(np.frombuffer(splitter.lengths, np.int32))
    distinct = splitter.spellings.decode("utf-16-le", "surrogatepass")
    return np.frombuffer(splitter.codes, np.int32), offsets, distinct


class _Splitter:
    """What `split_tokens` has so far. A bytearray grows without a second copy."""

    def __init__(self, first: int, slots: int) -> None:
        self.codes, self.lengths, self.spellings = bytearray(), bytearray(), bytearray()
        self._table, self._distinct = np.zeros((slots, 2), np.uint64), first

    def add(self, texts: list[str]) -> None:
        try:
            units = code_units(texts)
        except TypeError as error:
            raise InputTypeError(f"sentences must be text: {error}") from None
        room = np.empty_like(units, np.int32), np.empty_like(units, np.int32), np.empty_like(units)
        while True:
            self._distinct, tokens, lines, spelled = _number_tokens(
                units, _MASKED_MULTIPLIERS, self._table, self._distinct, room
            )
            self.spellings += room[2][:spelled].data
            if 2 * self._distinct <= len(self._table):
                break
            self._table = _enlarged(self._table)
        if lines > len(texts):
            self.add([text.replace("\n", " ") for text in texts])
        else:
            self.codes += room[0][:tokens].data
            self.lengths += room[1][:lines].data


@kernel
def _enlarged(table: Array) -> Array:
    larger = np.zeros((3 * len(table), 2), np.uint64)
    for slot in range(len(table)):
        if table[slot, 1]:
            intern(larger, table[slot, 0], int(np.int64(table[slot, 1])) - 1)
    return larger


@leaf
def _number_tokens(
    units: Array, multipliers: Array, table: Array, distinct: int, room: tuple[Array, Array, Array]
) -> tuple[int, int, int, int]:
    """Write tokens' numbers, lines' lengths and new spellings, until the table is half full.

    A loop over the letters would mispredict the end of every word, so vectors find the ends and
    hash the words.
    """
    codes, lengths, spellings = room
    tokens = lines = spelled = start = in_line = 0
    for block in range(0, len(units) - SPARE_UNITS, SPARE_UNITS):
        breaks = bits(load_n(units, block, SPARE_UNITS) <= _SPACE)
        while breaks and 2 * distinct <= len(table):
            stop: Any = block + np.int64(trailing_zeros(breaks))
            breaks &= breaks - np.uint64(1)
            if stop > start:
                number = intern(table, _hash_word(units, start, stop, multipliers), distinct)
                if number == distinct:
                    distinct += 1
                    for position in range(start, stop + 1):
                        spellings[spelled] = units[position] if position < stop else SEPARATOR
                        spelled += 1
                codes[np.uint64(tokens)] = number
                tokens += 1
                in_line += 1
            lengths[np.uint64(lines)] = in_line
            ends_line = units[np.uint64(stop)] == SEPARATOR
            lines, in_line, start = lines + ends_line, in_line * (1 - ends_line), stop + 1
    return distinct, tokens, lines, spelled


@inline
def _hash_word(units: Array, start: int, stop: int, multipliers: Array) -> np.uint64:
    state, position = np.uint64(0), start
    while position < stop:
        row = min(stop - position, _UNITS_A_LOAD) * _UNITS_A_LOAD
        letters = convert(load_n(units, position, _UNITS_A_LOAD), np.uint64)
        state = extend(state, total(letters * load_n(multipliers, row, _UNITS_A_LOAD)))
        position += _UNITS_A_LOAD
    return state
