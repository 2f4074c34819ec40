"""Reduce names to their words, without case, accents or punctuation."""

import unicodedata
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from xxhash import xxh3_64_intdigest

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of

SPACE = ord(" ")

_ZERO = ord("0")
# These stand inside words: N.V. is NV, O'Neil is ONeil and KX-TG1032 is KXTG1032.
_JOINERS = "'’‘`ʼ-‐‑"
_POINT, _SLASH = ord("."), ord("/")  # These too, but not between digits: 1.5 is not 15.
# Letters whose marks Unicode does not split off.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae"})


def name_keys(strings: Packed, spaces: int) -> tuple[Array, Array]:
    """The codes and offsets of the strings' words, with so many SPACEs before and after each.

    The codes are code points, or hashes of tokens, so they do not depend on the alphabet. Tokens
    stay as they are, and a string of them is one word. A string without words is one more SPACE.
    Saved metrics depend on all this.

    >>> from stringsom.symbols.packing import pack
    >>> "".join(map(chr, name_keys(pack(["Łódź-Fabryczna,  S.A."]), 1)[0]))
    ' lodzfabryczna sa '
    """
    return _spell_keys(strings.codes, strings.offsets, *_spellings(strings.alphabet), spaces)


@lru_cache(maxsize=4)
def _spellings(alphabet: Alphabet) -> tuple[Array, Array]:
    """What each symbol becomes: codes, and the offsets of each symbol's."""
    if alphabet.kind == "tokens":
        texts = (str(token).encode(errors="surrogatepass") for token in alphabet.symbols)
        spelled = [[-1 - (xxh3_64_intdigest(text) >> 33)] for text in texts]
    elif alphabet.kind == "bytes":
        spelled = [_spelling(chr(byte)) if byte < 128 else [byte] for byte in alphabet.symbols]
    else:
        spelled = list(map(_spelling, alphabet.symbols))
    lengths = np.fromiter(map(len, spelled), np.int64)
    return np.fromiter(chain.from_iterable(spelled), np.int32), offsets_of(lengths)


@cache
def _spelling(character: str) -> list[int]:
    if character == "´":  # Typed for an apostrophe, but it decomposes into a space.
        return []
    points = []
    for part in unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN):
        category = unicodedata.category(part)
        if part in _JOINERS or unicodedata.combining(part) or category == "Cf":
            continue
        if (category[0] in "PZ" or category == "Cc") and part not in "./":
            points.append(SPACE)
        elif category == "Nd":
            points.append(_ZERO + int(part))
        else:  # An ideograph says as much as two letters.
            points += [ord(part)] * (2 if unicodedata.east_asian_width(part) == "W" else 1)
    return points


@inline
def is_digit(code: int) -> bool:
    """Whether a code of a key is a digit. Those of all scripts are written 0 to 9 there."""
    return _ZERO <= code < _ZERO + 10


@kernel
def _spell_keys(
    codes: Array, offsets: Array, spellings: Array, bounds: Array, spaces: int
) -> tuple[Array, Array]:
    room = (2 * spaces + 1) * (len(offsets) - 1)
    for code in codes:
        for entry in range(bounds[code], bounds[code + 1]):
            room += spaces if spellings[entry] == SPACE else 1
    keys = np.full(room, SPACE, np.int32)
    ends = np.zeros(len(offsets), np.int64)
    end = 0
    for string in range(len(offsets) - 1):
        gap, mark = spaces, 0
        for place in range(offsets[string], offsets[string + 1]):
            for entry in range(bounds[codes[place]], bounds[codes[place] + 1]):
                point = spellings[entry]
                if point == SPACE:
                    gap = spaces
                elif point in (_POINT, _SLASH):
                    mark = point
                else:
                    if mark and not gap and end and is_digit(point) and is_digit(keys[end - 1]):
                        keys[end] = mark
                        end += 1
                    keys[end + gap] = point
                    end, gap, mark = end + gap + 1, 0, 0
        end += spaces + (end == ends[string])
        ends[string + 1] = end
    return keys[:end], ends
