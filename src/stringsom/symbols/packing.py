"""Turn users' strings into integers."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet, Form
from stringsom.symbols.columns import as_list, is_missing
from stringsom.symbols.numbering import Numbering
from stringsom.symbols.packed import Packed, offsets_of

Strings: TypeAlias = Iterable[Any] | Packed

MAX_STRING_LENGTH = 100_000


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
    items = as_list(strings, "strings")
    if not items:
        return Packed.from_rows([], Alphabet("str") if alphabet is None else alphabet)
    form = _form_of(items[0], 0)
    if alphabet is None:
        alphabet = Alphabet(form)
    alphabet.check_form(form)
    packed = _pack_text(items, alphabet) if form == "str" else _pack_others(items, alphabet)
    if len(packed.codes) > MAX_STRING_LENGTH:
        row = packed.lengths.argmax()
        check_limit(packed.longest, MAX_STRING_LENGTH, f"the length of the string in row {row}")
    return packed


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


def _offsets(items: list[Any]) -> Array:
    return offsets_of(np.fromiter(map(len, items), np.int64, len(items)))


def _pack_text(items: list[str], alphabet: Alphabet) -> Packed:
    try:
        text = "\0".join(items)  # Finding these again is quicker than asking each for its length.
    except TypeError:
        _check_one_kind(items, alphabet)
        raise
    if text.isascii():
        points = np.frombuffer(text.encode(), np.uint8).astype(np.int32)
    else:
        if not unicodedata.is_normalized("NFC", text):
            items = [unicodedata.normalize("NFC", item) for item in items]
            text = "\0".join(items)
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32).copy()
    if len(points) - np.count_nonzero(points) == len(items) - 1:
        offsets = _split_at_zeros(points, len(items))
        return _number_points(points[: offsets[-1]], offsets, alphabet)
    offsets = _offsets(items)  # Some strings hold a NUL of their own.
    separators = offsets[1:-1] + np.arange(len(items) - 1)
    return _number_points(np.delete(points, separators), offsets, alphabet)


def _pack_others(items: list[Any], alphabet: Alphabet) -> Packed:
    if not set(map(type, items)) <= ({bytes} if alphabet.form == "bytes" else {list, tuple}):
        _check_one_kind(items, alphabet)
        items = [item.tolist() if isinstance(item, np.ndarray) else item for item in items]
    offsets = _offsets(items)
    if alphabet.form == "bytes":
        points = np.frombuffer(b"".join(items), np.uint8).astype(np.int32)
        return _number_points(points, offsets, alphabet)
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
    return _recode(Packed(codes, offsets, Alphabet(alphabet.form, tuple(seen))), alphabet)


def _recode(packed: Packed, alphabet: Alphabet) -> Packed:
    own = packed.alphabet
    alphabet.check_form(own.form)
    if own is alphabet or own.symbols[: len(alphabet)] == alphabet.symbols != ():
        return packed
    alphabet = alphabet.extended(own.symbols)
    table = np.fromiter(map(alphabet.codes.__getitem__, own.symbols), np.int32, len(own))
    return Packed(table.take(packed.codes, mode="clip"), packed.offsets, alphabet)


def _number_points(points: Array, offsets: Array, alphabet: Alphabet) -> Packed:
    """Replace code points or byte values, in place, by their codes."""
    present = _rank_points(points).tolist()
    symbols = tuple(map(chr, present) if alphabet.form == "str" else present)
    packed = Packed(points, offsets, Alphabet(alphabet.form, symbols))
    return _recode(packed, alphabet) if alphabet.symbols else packed


@kernel
def _split_at_zeros(points: Array, count: int) -> Array:
    """Close up the zeros between `count` strings, in place, and return the strings' offsets."""
    offsets, string, kept = np.zeros(count + 1, np.int64), 1, 0
    for index in range(len(points)):
        point = points[index]
        points[np.uint64(kept)] = point
        kept += point != 0
        offsets[np.uint64(string)] = kept
        string += point == 0
    offsets[count] = kept
    return offsets


@kernel
def _rank_points(points: Array) -> Array:
    """Replace each point by its rank among the distinct ones, and return those."""
    highest = 0
    for index in range(len(points)):
        highest |= points[index]
    ranks = np.zeros(highest + 1, np.int32)
    for index in range(len(points)):
        ranks[np.uint32(points[index])] = 1
    present, count = np.empty(min(len(points), len(ranks)), np.int32), 0
    for point in range(len(ranks)):
        if ranks[point]:
            ranks[point], present[count] = count, point
            count += 1
    for index in range(len(points)):
        points[index] = ranks[np.uint32(points[index])]
    return present[:count]
