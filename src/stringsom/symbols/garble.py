"""Noisy copies of a string, as in the paper's Table 1."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from numbers import Real
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from stringsom.errors import InputError, check_count, check_limit
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import String
from stringsom.symbols.columns import Seed, random_generator
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import pack

MAX_GARBLED_SYMBOLS = 100_000_000

_REPLACE, _INSERT, _DELETE = range(3)


def garble(
    string: String,
    n: int,
    error_rate: float = 0.5,
    random_state: Seed = 0,
    alphabet: Iterable[Hashable] | None = None,
) -> list[Any]:
    """`n` copies of `string` in which each symbol meets an error with the probability `error_rate`.

    Replacing the symbol by another, inserting one beside it and deleting it are equally likely.
    New symbols are drawn from `alphabet`. By default that is the string's own symbols and, for
    text, A to Z in the letter cases that it has.

    >>> garble("HELSINKI", 2, error_rate=0.0)
    ['HELSINKI', 'HELSINKI']
    """
    n = check_count(n, "n", 0)
    if not isinstance(error_rate, Real) or not 0 <= error_rate <= 1:
        raise InputError(f"error_rate must be from 0 to 1, not {error_rate!r}")
    original = pack([string])
    check_limit(n * max(len(original.codes), 1), MAX_GARBLED_SYMBOLS, "the size of all the copies")
    drawn = _symbols_to_draw(original, alphabet)
    pool = np.unique(drawn.codes)
    if not len(original.codes):
        return original.unpack() * n
    if not len(pool):
        raise InputError("the alphabet is empty")

    copies = replace(original[np.zeros(n, np.int64)], alphabet=drawn.alphabet)
    return garbled(copies, error_rate, pool, random_generator(random_state)).unpack()


def garbled(
    strings: Packed, error_rates: float | Array, pool: Array, random: np.random.Generator
) -> Packed:
    """`garble` with one rate, or one for each symbol. New codes are from the sorted `pool`."""
    codes, count = strings.codes, len(strings.codes)
    draws = random.random(count)
    errors = sum((draws >= error_rates * kinds / 3).view(np.int8) for kinds in (1, 2, 3))
    # A replacement steps from the symbol's own place in the pool to any other.
    is_in_pool = np.isin(codes, pool)
    own_place = np.searchsorted(pool, codes)
    steps = random.integers(is_in_pool & (len(pool) > 1), len(pool), count)
    own = np.where(errors == _REPLACE, pool[(own_place + steps) % len(pool)], codes)
    inserted = random.choice(pool, count)
    goes_first = random.random(count) < 0.5
    inserts = errors == _INSERT
    is_written = np.stack([inserts & goes_first, errors != _DELETE, inserts & ~goes_first], -1)
    written = np.stack([inserted, own, inserted], -1, dtype=np.int32)[is_written]
    return Packed(written, offsets_of(is_written.sum(1))[strings.offsets], strings.alphabet)


def _symbols_to_draw(original: Packed, alphabet: Any) -> Packed:
    known = original.alphabet
    if alphabet is None:
        alphabet = known.symbols
        if known.form == "str":
            has_upper, has_lower = (any(map(test, alphabet)) for test in (str.isupper, str.islower))
            alphabet += tuple(ascii_uppercase * has_upper + ascii_lowercase * has_lower)
    join: Any = {"str": "".join, "bytes": bytes}.get(known.form, list)
    return pack([join(alphabet)], known)
