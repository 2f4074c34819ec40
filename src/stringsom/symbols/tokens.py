"""Split text at spaces into numbered tokens, without making a Python string for each."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from stringsom.errors import InputTypeError
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, SPARE_UNITS, code_units, extend, intern
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import bits, convert, load_n, reinterpret, store, total
from stringsom.runtime.objects import contents, item_of, on_objects, size_of
from stringsom.symbols.packed import offsets_of
from stringsom.symbols.points import copy_points

_SPACE = ord(" ")
_TEXTS_THAT_FIT_THE_CACHE = 1 << 9
_SLOTS_A_TOKEN = 3
_UNITS_A_LOAD, _PAIRS_A_LOAD = 16, 8
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([lane])) | 1 for lane in range(8)], np.uint64)
# Row n keeps the first n units of a load.
_MASKS = np.tri(_UNITS_A_LOAD + 1, _UNITS_A_LOAD, -1, np.uint16) * np.uint16(0xFFFF)


class Spans(NamedTuple):
    """Where tokens start and stop, and the first token of each line: all int32."""

    starts: Array
    stops: Array
    offsets: Array


def token_spans(units: Array) -> Spans:
    """Split the result of `code_units` at ASCII spaces and control characters."""
    starts, stops, offsets = np.empty((3, len(units)), np.int32)
    count, lines = _split(units, starts, stops, offsets)
    return Spans(starts[:count], stops[:count], offsets[: lines + 1])


def split_tokens(texts: Iterable[str], first: int) -> tuple[Array, Array, str]:
    """Split at ASCII spaces: the tokens' numbers, their offsets by text, and the distinct tokens.

    Those are a line each, and their numbers start at `first`.
    """
    return split_groups(in_groups(texts), first)


def in_groups(texts: Iterable[str]) -> Iterator[list[str]]:
    """Any texts as `split_groups` takes them."""
    waiting = iter(texts)
    return iter(lambda: list(islice(waiting, _TEXTS_THAT_FIT_THE_CACHE)), [])


def split_groups(groups: Iterable[list[str]], first: int) -> tuple[Array, Array, str]:
    """The `split_tokens` of the texts of some lists, which need not be copied into one."""
    splitter, batch, count = _Splitter(first), [], 0
    for group in groups:
        batch.append(group)
        count += len(group)
        if count >= _TEXTS_THAT_FIT_THE_CACHE:
            splitter.add(batch, count)
            batch, count = [], 0
    splitter.add(batch, count)
    offsets = offsets_of(np.frombuffer(splitter.lengths, np.int32))
    distinct = splitter.spellings.decode("utf-16-le", "surrogatepass")
    return np.frombuffer(splitter.codes, np.int32), offsets, distinct


class _Splitter:
    """What `split_tokens` has so far. A bytearray grows without a second copy."""

    def __init__(self, first: int) -> None:
        self.codes, self.lengths, self.spellings = bytearray(), bytearray(), bytearray()
        self._table = np.zeros((0, 2), np.uint64)
        self._distinct = first

    def add(self, groups: list[list[str]], count: int) -> None:
        units = _units_of(groups, count)
        spans = token_spans(units)
        if len(spans.offsets) > count + 1:
            self.add([[text.replace("\n", " ") for text in group] for group in groups], count)
            return
        if not len(self._table):
            self._table = np.zeros(
                (_SLOTS_A_TOKEN * self._distinct + 128 * count + 1, 2), np.uint64
            )
        hashes = np.empty(len(spans.starts), np.uint64)
        codes = np.empty_like(spans.starts)
        _hash_words(units, spans.starts, spans.stops, hashes)
        spellings = np.empty_like(units)
        while True:
            self._distinct, spelled = _number_tokens(
                (units, spans.starts, spans.stops),
                hashes,
                self._table,
                self._distinct,
                codes,
                spellings,
            )
            self.spellings += spellings[:spelled].data
            if _SLOTS_A_TOKEN * self._distinct <= len(self._table):
                break
            self._table = _enlarged(self._table)
        self.codes += codes.data
        self.lengths += (spans.offsets[1:] - spans.offsets[:-1]).data


def _units_of(groups: list[list[str]], count: int) -> Array:
    """The `code_units` of so many texts. A kernel copies the usual ones straight from Python's."""
    if len(units := _copied_units()(groups, count)):
        return np.asarray(units)
    try:
        return code_units([text for group in groups for text in group])
    except TypeError as error:
        raise InputTypeError(f"sentences must be text: {error}") from None


@on_objects
def _copied_units(groups: list[list[str]], count: int) -> Array:
    """Nothing, unless there are `count` texts, each exactly a `str` of characters of one unit."""
    found = np.empty((count, 3), np.intp)
    place = 0
    size = 0
    for index in range(size_of(groups)):
        group = item_of(groups, index)
        for member in range(min(size_of(group), count - place)):
            address, length, width = contents(item_of(group, member), True)
            found[place, 0], found[place, 1], found[place, 2] = address, length, width
            place, size = place + (0 < width <= 2), size + length + 1
    if place < count:
        return np.empty(0, np.uint16)
    units, start = np.empty(size + SPARE_UNITS, np.uint16), 0
    for place in range(count):
        copy_points(found[place, 0], found[place, 1], found[place, 2], units[start:])
        start += found[place, 1] + 1
        units[start - 1] = SEPARATOR
    units[size:] = _SPACE
    return units


@kernel
def _enlarged(table: Array) -> Array:
    larger = np.zeros((3 * len(table), 2), np.uint64)
    for slot in range(len(table)):
        if table[slot, 1]:
            intern(larger, table[slot, 0], int(np.int64(table[slot, 1])) - 1)
    return larger


@leaf
def _split(units: Array, starts: Array, stops: Array, offsets: Array) -> tuple[int, int]:
    """A loop over the letters would mispredict the end of every token, so vectors find those."""
    count = lines = start = offsets[0] = 0
    for block in range(0, len(units) - SPARE_UNITS, SPARE_UNITS):
        letters = load_n(units, block, SPARE_UNITS)
        breaks, line_ends = bits(letters <= _SPACE), bits(letters == SEPARATOR)
        while breaks:
            place = trailing_zeros(breaks)
            breaks &= breaks - np.uint64(1)
            stop: Any = block + np.int64(place)
            starts[np.uint64(count)], stops[np.uint64(count)] = start, stop
            count += stop > start
            offsets[np.uint64(lines + 1)], start = count, stop + 1
            lines += bool(line_ends >> place & np.uint64(1))
    return count, lines


@leaf
def _hash_words(units: Array, starts: Array, stops: Array, hashes: Array) -> None:
    for token in range(len(hashes)):
        position, stop = starts[token], stops[token]
        state = _hash_load(units, position, stop, np.uint64(0))
        while stop - position > _UNITS_A_LOAD:
            position += _UNITS_A_LOAD
            state = _hash_load(units, position, stop, state)
        hashes[token] = state


@inline
def _hash_load(units: Array, start: int, stop: int, state: np.uint64) -> np.uint64:
    letters = load_n(units, start, _UNITS_A_LOAD)
    own = letters & load_n(_MASKS, min(stop - start, _UNITS_A_LOAD) * _UNITS_A_LOAD, _UNITS_A_LOAD)
    pairs = convert(reinterpret(own, np.uint32), np.uint64)
    return extend(state, total(pairs * load_n(_MULTIPLIERS, 0, _PAIRS_A_LOAD)))


@leaf
def _number_tokens(
    text: tuple[Array, Array, Array],
    hashes: Array,
    table: Array,
    distinct: int,
    codes: Array,
    spellings: Array,
) -> tuple[int, int]:
    """Write the tokens' numbers and the new spellings, until the table is too full."""
    (units, starts, stops), spelled = text, 0
    for token in range(len(hashes)):
        number = codes[token] = intern(table, hashes[token], distinct)
        if number == distinct:
            distinct += 1
            for position in range(starts[token], stops[token], _UNITS_A_LOAD):
                store(
                    spellings,
                    spelled + position - starts[token],
                    load_n(units, position, _UNITS_A_LOAD),
                )
            spelled += stops[token] - starts[token] + 1
            spellings[spelled - 1] = SEPARATOR
            if _SLOTS_A_TOKEN * distinct > len(table):
                break
    return distinct, spelled
