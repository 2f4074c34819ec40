"""Turn text into the words that are scored: without letter case, punctuation or noise marks."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from operator import not_
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from xxhash import xxh3_64_intdigest

from stringsom.errors import InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.hashing import SEPARATOR, SPARE_UNITS, code_units, extend, probe
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import bits, convert, load_n, total
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of

MAX_SENTENCE_WORDS = 100_000

# Every vocabulary starts with these two. No text gives them: they are non-words.
BOUNDARIES = ("<s>", "</s>")
START, END = 0, 1

_NON_WORD = re.compile(r"!+[A-Z_]+|<[^<>]+>|\[[^\[\]]+\]|\+\+.+\+\+|#0|SENT-(START|END)")
# Control characters and the space part words; so do these, and line feeds inside a text.
_OTHER_BREAKS = re.compile("[\x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000–—…]")
_SPACE = ord(" ")
_SLOTS_THAT_FIT_THE_CACHE, _TEXTS_THAT_FIT_THE_CACHE = 1 << 16, 1 << 9
_UNITS_A_LOAD = 16
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([lane])) for lane in range(16)], np.uint64)
# Row n keeps the first n units of a load.
_MASKED_MULTIPLIERS = np.tri(_UNITS_A_LOAD + 1, _UNITS_A_LOAD, -1, np.uint64) * _MULTIPLIERS


def is_non_word(token: str) -> bool:
    """Whether a recognizer means silence, noise or a boundary: ``!NULL``, ``<s>``, ``[NOISE]``."""
    return bool(_NON_WORD.fullmatch(token))


def normalise(token: str) -> str:
    """The form in which a token is scored; empty if it is no word.

    >>> [normalise(token) for token in ["„Żółw", "DON’T!", "-", "[NOISE]"]]
    ['żółw', "don't", '', '']
    """
    word = unicodedata.normalize("NFC", token.casefold())
    if word.isalnum():
        return word
    if is_non_word(token):
        return ""
    marks = "".join(mark for mark in set(word) if unicodedata.category(mark)[0] in "PSZC")
    return word.strip(marks).replace("’", "'")


def tokenize(texts: Sequence[str]) -> Packed:
    """The normalised words of each text, in an alphabet that starts with the BOUNDARIES.

    >>> tokenize(["Ala ma kota.", "- Kota?"]).unpack()
    [['ala', 'ma', 'kota'], ['kota']]
    """
    try:
        codes, offsets, tokens = split_tokens(texts)
    except TypeError as error:
        raise InputTypeError(f"sentences must be text: {error}") from None
    written = tokens.split("\n")[:-1]
    folded = unicodedata.normalize("NFC", tokens.casefold())
    words = written.copy() if folded == tokens else folded.split("\n")[:-1]
    marked = list(compress(range(len(words)), map(not_, map(str.isalnum, words))))
    if len(offsets) != len(texts) + 1 or any(_OTHER_BREAKS.search(written[i]) for i in marked):
        return tokenize([_OTHER_BREAKS.sub(" ", text).replace("\n", " ") for text in texts])
    for index in marked:
        words[index] = normalise(written[index])
    if words != written:
        words, codes, offsets = _merge_spellings(words, codes, offsets)
    packed = Packed(codes, offsets, Alphabet("list", (*BOUNDARIES, *words)))
    check_limit(packed.longest, MAX_SENTENCE_WORDS, "the number of words in a sentence")
    return packed


def _merge_spellings(
    words: list[str], codes: Array, offsets: Array
) -> tuple[list[str], Array, Array]:
    """Give equal words one code, and drop the empty ones."""
    numbers = {"": END}
    merged = [numbers.setdefault(word, len(numbers) + 1) for word in words]
    codes = np.array([START, END, *merged], np.int32)[codes]
    dropped = np.flatnonzero(codes == END)
    return list(numbers)[1:], np.delete(codes, dropped), offsets - dropped.searchsorted(offsets)


def split_tokens(texts: Sequence[str], slots: int = 0) -> tuple[Array, Array, str]:
    """Split at ASCII spaces: the tokens' numbers, their offsets by line, and the distinct tokens.

    Those are a line each, and their numbers start after the BOUNDARIES.
    """
    slots = slots or min(64 * (len(texts) + 1), _SLOTS_THAT_FIT_THE_CACHE)
    table, distinct = np.zeros((slots, 2), np.uint64), len(BOUNDARIES)
    codes, lengths, spellings = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], []
    for part in slices(len(texts), _TEXTS_THAT_FIT_THE_CACHE):
        units = code_units(texts[part])
        room = np.empty_like(units, np.int32), np.empty_like(units, np.int32), np.empty_like(units)
        distinct, tokens, lines, spelled = _number_tokens(
            units, _MASKED_MULTIPLIERS, table, distinct, room
        )
        if 2 * distinct > slots:
            return split_tokens(texts, 8 * slots)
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
                state = _hash_word(units, start, stop, multipliers)
                slot = probe(table, state)
                if not table[slot, 1]:
                    table[slot, 0], table[slot, 1] = state, distinct
                    distinct += 1
                    for position in range(start, stop + 1):
                        spellings[spelled] = units[position] if position < stop else SEPARATOR
                        spelled += 1
                codes[np.uint64(tokens)] = table[slot, 1]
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
