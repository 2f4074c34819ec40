"""Cut running text into words, and remember where each one stands."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from stringsom.correction.text.letters import BLANK, letters_of
from stringsom.decoding import words as decoded
from stringsom.runtime.arrays import Array
from stringsom.symbols import folding
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed, gather, offsets_of
from stringsom.symbols.tokens import split_tokens

# What stands before a word, from the weakest break to the strongest.
SPACE, HYPHEN, LINE, PAUSE, STOP, BARRIER = range(6)

_MARKUP = re.compile(
    r"""</?[^\W_][^<>\n]{0,200}> | \{[^{}\n]{0,200}\} | \[[^\[\]\n]{0,200}\] | `[^`\n]{1,200}`
    | &\#?\w{1,32}; | \\[Nnh] | (?<![\w.+-]) (?: \w+:// | www\. | [\w.+-]*@\w | \#\w ) [^\s<>]*""",
    re.VERBOSE,
)
_SIGN_OF_MARKUP = re.compile(r"[<{\[`&\\@#:.](?:(?<![:.])|(?<=:)//|(?<=www\.))")
_HIDDEN = "\0"
# The patterns below read a text's shape: each character is replaced by the one for its kind.
_KINDS = {"'": "'’", "-": "-‐‑/", ".": ".?!…。？！؟।", "^": "^}\\|", "#": _HIDDEN, ";": "–—―"}
# The marks that belong to a word: those within it, or those of an accent at its end.
_OWN_MARKS = re.compile(r"[',.^](?<=[a0].)(?:(?:[',.^]?|(?<=\^)-)(?=[a0])|(?<=\^)(\^*'?))")
_WITHIN, _AT_END = "a", "z"
# These scripts leave no spaces between words.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
_DOTLESS_I = ("tr", "az")


@dataclass(frozen=True, eq=False)
class Words:
    """The words of some texts, in one row. Those of text `t` are ``offsets[t]:offsets[t + 1]``.

    `forms` are their `spellings` without letter case, `starts` and `stops` their places in their
    own texts, and `gaps` what stands before each. Markup and addresses are not words.

    >>> words = Words.of(["<i>Well-known</i>, isn’t it?", "No. 5"])
    >>> words.forms, words.offsets.tolist()
    (['well', 'known', "isn't", 'it', 'no', '5'], [0, 4, 6])
    >>> words.written(0, 2)
    'Well-known'
    """

    texts: Sequence[str]
    forms: list[str]
    starts: Array
    stops: Array
    gaps: Array
    offsets: Array
    opens_sentence: Array
    _lines: str  # The spellings.

    @classmethod
    def of(cls, texts: Sequence[str], language: str | None = None) -> Self:
        """Cut texts into words. The `language` matters only for the case of Turkish I."""
        shown = _HIDDEN.join(texts)
        if _SIGN_OF_MARKUP.search(shown):
            shown = _HIDDEN.join(map(_without_markup, texts))
        starts, stops, gaps, opens = _cut(shown)
        written = _lines_of(shown, starts, stops)
        text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        offsets = starts.searchsorted(text_starts)
        shifts = text_starts[:-1].repeat(np.diff(offsets))
        gaps[:1] = BARRIER
        forms = fold(written, language).splitlines()
        opens[offsets[offsets < len(forms)]] = True
        places = starts - shifts, stops - shifts
        return cls(texts, forms, *places, gaps, offsets, opens, written)

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def spellings(self) -> list[str]:
        """Each word as it is written."""
        return self._lines.splitlines()

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The distinct forms, and the number among them of each word."""
        return number(self.forms)

    @cached_property
    def is_capitalised(self) -> Array:
        """Whether each word starts with a capital."""
        return np.array([word[0].isupper() for word in self.spellings], np.bool_)

    @cached_property
    def is_acronym(self) -> Array:
        """Whether each word has a capital after its first letter, unlike most in its text."""
        has_capital = np.array([word[1:] != word[1:].lower() for word in self.spellings], np.bool_)
        shares = np.bincount(self.owners, has_capital) / np.bincount(self.owners).clip(1)
        return np.asarray(has_capital & (shares < 0.5)[self.owners])

    @cached_property
    def owners(self) -> Array:
        """The text of each word."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.offsets))

    @cached_property
    def letters(self) -> Array:
        """All forms as code units, with a space before each text and after each word."""
        return letters_of("".join(f" {phrase} " if phrase else " " for phrase in self.phrases()))

    @cached_property
    def places(self) -> Array:
        """Where each word starts among the `letters`."""
        return np.asarray(self._blanks[np.arange(len(self)) + self.owners] + 1)

    @cached_property
    def ends(self) -> Array:
        """Where the space after each word ends among the `letters`."""
        return np.asarray(self._blanks[np.arange(len(self)) + self.owners + 1] + 1)

    @cached_property
    def text_places(self) -> Array:
        """Where each text starts among the `letters`, and where the last one ends."""
        return np.asarray(self._blanks[self.offsets + np.arange(len(self.offsets))])

    @cached_property
    def _blanks(self) -> Array:
        return np.append(np.flatnonzero(self.letters == BLANK), len(self.letters))

    def phrases(self) -> list[str]:
        """The forms of each text, with spaces between them."""
        return [" ".join(self.forms[start:stop]) for start, stop in pairwise(self.offsets.tolist())]

    def written(self, start: int, stop: int) -> str:
        """The characters from word `start` to the end of word ``stop - 1``, in the same text."""
        return self.texts[int(self.owners[start])][self.starts[start] : self.stops[stop - 1]]


def phrases_of(texts: Sequence[str]) -> Packed:
    """Folded words that are parted by spaces, numbered as a language model takes them."""
    codes, offsets, words = split_tokens(texts, len(decoded.BOUNDARIES))
    return Packed(codes, offsets, Alphabet("list", (*decoded.BOUNDARIES, *words.split("\n")[:-1])))


def fold(text: str, language: str | None = None) -> str:
    """The text as a language model folds it; and in Turkish, I is always the capital of ı."""
    if language in _DOTLESS_I:
        text = unicodedata.normalize("NFC", text).replace("I", "ı")
    return folding.fold(text)


def capitals(text: str, language: str | None = None) -> str:
    """The text in capitals."""
    return (text.replace("i", "İ") if language in _DOTLESS_I else text).upper()


def _without_markup(text: str) -> str:
    if not _SIGN_OF_MARKUP.search(text):  # That is far quicker to look for.
        return text
    return _MARKUP.sub(lambda markup: _HIDDEN * len(markup[0]), text)


def _cut(text: str) -> tuple[Array, Array, Array, Array]:
    """Each word's start and stop, the gap before it, and whether that ends a sentence."""
    shape = _OWN_MARKS.sub(
        lambda marks: (_WITHIN if marks[1] is None else _AT_END) * len(marks[0]),
        text.translate(_SHAPES),
    )
    kinds = np.frombuffer(f" {shape} ".encode(), np.uint8)
    is_within = (kinds == ord(_WITHIN)) | (kinds == ord("0"))
    goes_on = (is_within[:-1] & is_within[1:]) | (kinds[1:] == ord(_AT_END))
    starts = np.flatnonzero(is_within[1:] > goes_on)
    stops = np.flatnonzero((is_within | (kinds == ord(_AT_END)))[:-1] > goes_on)
    # Each of these runs is a gap and its word.
    runs, kinds = np.r_[0, stops][:-1], kinds[1 : 1 + stops.max(initial=0)]
    opens = np.add.reduceat(_WORTH_AS_A_STOP[kinds], runs) > 1
    gaps = np.maximum(np.maximum.reduceat(_GAP_OF_A_KIND[kinds], runs), opens * np.uint8(STOP))
    gaps[(starts - runs == 1) & (kinds[runs] == ord("-"))] = HYPHEN
    return starts, stops, gaps, opens


def _lines_of(text: str, starts: Array, stops: Array) -> str:
    """Some pieces of a text, a line each."""
    points = np.frombuffer(f"{text}\n".encode("utf-32-le", "surrogatepass"), np.int32).copy()
    lines, ends = gather(points, np.c_[starts, stops + 1].ravel(), 2 * np.arange(len(starts)))
    lines[ends[1:] - 1] = ord("\n")
    return str(lines.data, "utf-32-le", "surrogatepass")


def _by_kind(values: dict[str, int], dtype: type) -> Array:
    table: Array = np.zeros(128, dtype)
    for kinds, value in values.items():
        table[list(kinds.encode())] = value
    return table


class _Shapes(dict[int, str]):
    """The kind of each character, for `str.translate`."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        if character == "\r":
            kind = "\r"  # It ends a line too, but the line feed after it is what counts.
        elif character.isspace():
            kind = "\n" if character in "\n\v\f\x85\u2028\u2029" else " "
        elif category[0] in "LM" or character in "\xad\u200c\u200d":
            is_unspaced = unicodedata.name(character, "").startswith(_UNSPACED)
            kind = "#" if is_unspaced else "a"
        elif category[0] == "N" or category == "Sc" or character == "%":
            kind = "0"
        else:
            kind = next((kind for kind, marks in _KINDS.items() if character in marks), ",")
        self[point] = kind
        return kind


_SHAPES = _Shapes()
_GAP_OF_A_KIND = _by_kind({"\r\n": LINE, "',.^-;": PAUSE, "#": BARRIER}, np.uint8)
_WORTH_AS_A_STOP = _by_kind({"\n": 1, ".": 2}, np.int32)
