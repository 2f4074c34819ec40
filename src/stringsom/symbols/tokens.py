"""Split text at spaces into numbered tokens, without making a Python string for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.hashing import SEPARATOR, SPARE_UNITS, code_units, extend, intern
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import bits, convert, load_n, total
from stringsom.symbols.packed import offsets_of

_SPACE = ord(" ")
_SLOTS_THAT_FIT_THE_CACHE, _TEXTS_THAT_FIT_THE_CACHE = 1 << 16, 1 << 9
_UNITS_A_LOAD = 16
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([lane])) for lane in range(16)], np.uint64)
# Row n keeps the first n units of a load.
_MASKED_MULTIPLIERS = np.tri(_UNITS_A_LOAD + 1, _UNITS_A_LOAD, -1, np.uint64) * _MULTIPLIERS


def split_tokens(texts: Sequence[str], first: int, slots: int = 0) -> tuple[Array, Array, str]:
    """Split at ASCII spaces: the tokens' numbers, their offsets by line, and the distinct tokens.

    Those are a line each, and their numbers start at `first`.
    """
    slots = slots or min(64 * (len(texts) + 1), _SLOTS_THAT_FIT_THE_CACHE)
    table, distinct = np.zeros((slots, 2), np.uint64), first
    codes, lengths, spellings = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], []
    for part in slices(len(texts), _TEXTS_THAT_FIT_THE_CACHE):
        units = code_units(texts[part])
        room = np.empty_like(units, np.int32), np.empty_like(units, np.int32), np.empty_like(units)
        distinct, tokens, lines, spelled = _number_tokens(
            units, _MASKED_MULTIPLIERS, table, distinct, room
        )
        if 2 * distinct > slots:
            return split_tokens(texts, first, 8 * slots)
        codes.append(room[0][:tokens].copy())
        lengths.append(room[1][:lines].copy())
        spellings.append(room[2][:spelled].tobytes())
    text = b"".join(spellings).decode("utf-16-le", "surrogatepass")
    return np.concatenate(codes), offsets_of(np.concatenate(lengths)), text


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
