"""Turn users' strings into integers."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet, Form
from stringsom.symbols.columns import is_missing
from stringsom.symbols.numbering import Numbering
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.points import FIRST_COMBINING, are_all, read_points, read_tokens
from stringsom.symbols.states import as_strings

Strings: TypeAlias = Iterable[Any] | Packed

MAX_STRING_LENGTH = 100_000

_LEAST_SIZE = 8  # Of a string, in sharing out work.
_BASIC_PLANE = 2**16  # In it, only marks and the letters of Hangul syllables join others.
_JAMO = slice(0x1100, 0x1200)


def pack(strings: Strings, alphabet: Alphabet | None = None) -> Packed:
    """Pack a collection of strings.

    The symbols of `alphabet` keep their codes. Others get the codes after them, and the result's
    alphabet is extended to match: a code past a model's alphabet is a symbol that it never saw.

    >>> packed = pack(["ba", "", "cab"])
    >>> packed.codes, packed.offsets
    (array([1, 0, 2, 0, 1], dtype=int32), array([0, 2, 2, 5]))
    """
    if isinstance(strings, Packed):
        return strings if alphabet is None else _recode(strings, alphabet)
    items = as_strings(strings)
    if not items:
        return Packed.from_rows([], Alphabet("str") if alphabet is None else alphabet)
    form = _form_of(items[0], 0)
    if alphabet is None:
        alphabet = Alphabet(form)
    alphabet.check_form(form)
    packed = (_pack_tokens if alphabet.kind == "tokens" else _pack_points)(items, alphabet)
    if len(packed.codes) > MAX_STRING_LENGTH:
        row = packed.lengths.argmax()
        check_limit(packed.longest, MAX_STRING_LENGTH, f"the length of the string in row {row}")
    return packed


def pack_beside(
    firsts: list[Any], seconds: list[Any], size: int
) -> Iterator[tuple[Packed, Packed]]:
    """Pack two equally long lists in step, in runs of about `size` symbols on the first side.

    Bytes and most text are packed a run at a time, which keeps them in the processor's cache.
    Their codes are their code points, so the alphabet has symbols that do not occur.
    """
    start = 0
    while start < len(firsts) and (run := _run_of_points(firsts, seconds, start, size)):
        yield run
        start += len(run[0])
    if start < len(firsts):
        sources, targets = pack_together(firsts, seconds)
        yield from runs_beside(sources[start:], targets[start:], size)


def pack_together(observed: Strings, references: Strings) -> tuple[Packed, Packed]:
    """Pack two collections so that the alphabet of the first extends that of the second."""
    packed = pack(references)
    if observed is references:
        return packed, packed
    return pack(observed, packed.alphabet if packed else None), packed


def runs_beside(sources: Packed, targets: Packed, size: int) -> list[tuple[Packed, Packed]]:
    """Cut two equally long collections in step, as `pack_beside` does."""
    runs = slices_by_cost(np.maximum(sources.lengths, _LEAST_SIZE), size)
    return [(sources[rows], targets[rows]) for rows in runs]


def _run_of_points(
    firsts: list[Any], seconds: list[Any], start: int, size: int
) -> tuple[Packed, Packed] | None:
    """The next run of `pack_beside`, unless a string in it needs more care than being copied."""
    is_text = isinstance(firsts[0], str)
    codes, offsets, highest = read_points()(
        firsts, start, start + size // _LEAST_SIZE, size, is_text
    )
    stop = start + len(offsets) - 1
    others, other_offsets, other_highest = read_points()(seconds, start, stop, sys.maxsize, is_text)
    count = 1 << max(highest, other_highest).bit_length()
    if not len(offsets) == len(other_offsets) > 1 or count > _BASIC_PLANE:
        return None
    if count > FIRST_COMBINING and not all(
        are_all(_is_inert(count), side) for side in (codes, others)
    ):
        return None
    alphabet = _first_points(is_text, count)
    run = Packed(codes, offsets, alphabet), Packed(others, other_offsets, alphabet)
    return run if max(side.longest for side in run) <= MAX_STRING_LENGTH else None


@cache
def _first_points(is_text: bool, count: int) -> Alphabet:
    points = range(count)
    return Alphabet("str", tuple(map(chr, points))) if is_text else Alphabet("bytes", tuple(points))


@cache
def _is_inert(count: int) -> Array:
    """Whether each of the first code points is in NFC and cannot join the one before it."""
    symbols = _first_points(True, count).symbols
    is_inert = np.fromiter(map(partial(unicodedata.is_normalized, "NFC"), symbols), bool, count)
    is_inert &= np.fromiter(map(unicodedata.category, symbols), "U1", count) != "M"
    is_inert[_JAMO] = False
    return is_inert


def _form_of(item: object, row: int) -> Form:
    if isinstance(item, str):
        return "str"
    if isinstance(item, bytes | bytearray):
        return "bytes"
    if isinstance(item, tuple):
        return "tuple"
    if isinstance(item, Sequence) or (isinstance(item, np.ndarray) and item.ndim == 1):
        return "list"
    if is_missing(item):
        raise InputError(f"the string in row {row} is missing ({item!r}); an empty string is ''")
    order = ", which has no order" if isinstance(item, Set | Mapping) else ""
    raise InputTypeError(
        f"row {row} holds a value of type {type(item).__name__}{order}; a string is a str, bytes "
        "or a sequence of tokens"
    )


def _check_one_kind(items: list[Any], alphabet: Alphabet) -> None:
    for row, item in enumerate(items):
        kind = Alphabet(_form_of(item, row)).kind
        if kind != alphabet.kind:
            raise InputTypeError(f"row {row} is a string of {kind}, but row 0 of {alphabet.kind}")


def _pack_points(items: list[Any], alphabet: Alphabet) -> Packed:
    is_text = alphabet.form == "str"
    points, offsets, highest = read_points()(items, 0, len(items), sys.maxsize, is_text)
    if len(offsets) <= len(items):  # One is of another type, which may be a subclass.
        _check_one_kind(items, alphabet)
        return _pack_points(list(map(str.__str__ if is_text else bytes, items)), alphabet)
    if highest >= FIRST_COMBINING and not unicodedata.is_normalized("NFC", "\0".join(items)):
        return _pack_points([unicodedata.normalize("NFC", item) for item in items], alphabet)
    present = _rank_points(points, highest).tolist()
    own = Alphabet(alphabet.form, tuple(map(chr, present) if is_text else present))
    packed = Packed(points, offsets, own)
    return _recode(packed, alphabet) if alphabet.symbols else packed


def _pack_tokens(items: list[Any], alphabet: Alphabet) -> Packed:
    seen: dict[Any, int] = {}
    codes, offsets = read_tokens()(items, seen)
    if not len(offsets):
        codes, offsets, seen = _number_any_tokens(items, alphabet)
    return _recode(Packed(codes, offsets, Alphabet(alphabet.form, tuple(seen))), alphabet)


def _number_any_tokens(items: list[Any], alphabet: Alphabet) -> tuple[Array, Array, Numbering]:
    if not set(map(type, items)) <= {list, tuple}:
        _check_one_kind(items, alphabet)
        items = [item.tolist() if isinstance(item, np.ndarray) else item for item in items]
    offsets = offsets_of(np.fromiter(map(len, items), np.int64, len(items)))
    seen = Numbering()
    try:
        codes = np.fromiter(
            map(seen.__getitem__, chain.from_iterable(items)), np.int32, offsets[-1]
        )
    except TypeError as error:
        raise InputTypeError(f"tokens must be hashable: {error}") from error
    for token in seen:
        if type(token) is not str and is_missing(token):
            row = np.searchsorted(offsets, np.argmax(codes == seen[token]), "right") - 1
            raise InputError(f"a token in row {row} is missing ({token!r})")
    return codes, offsets, seen


def _recode(packed: Packed, alphabet: Alphabet) -> Packed:
    own = packed.alphabet
    alphabet.check_form(own.form)
    if own is alphabet or own.symbols[: len(alphabet)] == alphabet.symbols != ():
        return packed
    alphabet = alphabet.extended(own.symbols)
    table = np.fromiter(map(alphabet.codes.__getitem__, own.symbols), np.int32, len(own))
    return Packed(table.take(packed.codes, mode="clip"), packed.offsets, alphabet)


@kernel
def _rank_points(points: Array, highest: int) -> Array:
    """Replace each point by its rank among the distinct ones, and return those."""
    ranks = np.zeros(highest + 1, np.int32)
    for index in range(len(points)):
        ranks[np.uint32(points[index])] = 1
    present = np.empty(min(len(points), len(ranks)), np.int32)
    count = 0
    for point in range(len(ranks)):
        if ranks[point]:
            ranks[point], present[count] = count, point
            count += 1
    for index in range(len(points)):
        points[index] = ranks[np.uint32(points[index])]
    return present[:count]
