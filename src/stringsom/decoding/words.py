"""Turn text into the words that are scored: without letter case, punctuation or noise marks."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from operator import not_

import numpy as np

from stringsom.errors import InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed
from stringsom.symbols.tokens import split_tokens

MAX_SENTENCE_WORDS = 100_000

# Every vocabulary starts with these two. No text gives them: they are non-words.
BOUNDARIES = ("<s>", "</s>")
START, END = 0, 1

_NON_WORD = re.compile(
    r"!+[A-Za-z_]+|<[^<>]+>|\[[^\[\]]+\]|\{[^{}]+\}|\+\+.+\+\+|#0|-pau-|SENT-(START|END)"
)
_SPOKEN_MARKS = frozenset("+#%‰&@°§=±×÷")  # And the signs of currencies.
_SIGN_AND_POINT = re.compile(r"(?:(?<!-)-)?(?:(?<!\.)\.)?\Z")
_TURKISH_WORD = re.compile(r"(?<!\S)(?=\S*?[ıİğĞ])\S+")
# Control characters and the space part words; so do these, and line feeds inside a text.
_OTHER_BREAKS = re.compile("[\x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000–—…]")


def is_non_word(token: str) -> bool:
    """Whether a recognizer means silence, noise or a boundary: ``!NULL``, ``<s>``, ``[NOISE]``."""
    return bool(_NON_WORD.fullmatch(token))


def fold(text: str) -> str:
    """Text without letter case, in one Unicode form and with one apostrophe and one minus sign.

    In a word with a letter that only Turkish and its kin have, I is the capital of ı.

    >>> fold("İstanbul’da Işık Island")
    "istanbul'da ışık island"
    """
    folded = unicodedata.normalize("NFC", text.casefold())
    if "\u0307" in folded or "ı" in folded or "ğ" in folded:
        text = _TURKISH_WORD.sub(lambda word: _dotless(word[0]), unicodedata.normalize("NFC", text))
        folded = unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))
    return folded.replace("’", "'").replace("−", "-")


def normalise(token: str) -> str:
    """The form in which a token is scored; empty if it is no word. Marks that are spoken stay.

    >>> [normalise(token) for token in ["„Żółw", "DON’T!", "-", "[NOISE]", "(C++),", "-5%."]]
    ['żółw', "don't", '', '', 'c++', '-5%']
    """
    word = fold(token)
    if word.isalnum():
        return word
    if is_non_word(token):
        return ""
    marks = "".join(filter(_is_silent, set(word)))
    core = word.strip(marks)
    if core and (core[0].isdecimal() or unicodedata.category(core[0]) == "Sc"):
        sign = _SIGN_AND_POINT.search(word, 0, len(word) - len(word.lstrip(marks)))
        return sign[0] + core if sign else core
    return core


def _is_silent(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "PSZC" and category != "Sc" and character not in _SPOKEN_MARKS


def _dotless(word: str) -> str:
    return word.replace("I", "ı")


def tokenize(texts: Sequence[str]) -> Packed:
    """The normalised words of each text, in an alphabet that starts with the BOUNDARIES.

    >>> tokenize(["Ala ma kota.", "- Kota?"]).unpack()
    [['ala', 'ma', 'kota'], ['kota']]
    """
    try:
        codes, offsets, tokens = split_tokens(texts, len(BOUNDARIES))
    except TypeError as error:
        raise InputTypeError(f"sentences must be text: {error}") from None
    written = tokens.split("\n")[:-1]
    folded = fold(tokens)
    words = written.copy() if folded == tokens else folded.split("\n")[:-1]
    marked = list(compress(range(len(words)), map(not_, map(str.isalnum, words))))
    if len(offsets) != len(texts) + 1 or any(_OTHER_BREAKS.search(written[i]) for i in marked):
        return tokenize([_OTHER_BREAKS.sub(" ", text).replace("\n", " ") for text in texts])
    for index in marked:
        words[index] = normalise(written[index])
    if "ı" in folded:
        _match_dotless(written, words)
    if words != written:
        words, codes, offsets = _merge_spellings(words, codes, offsets)
    packed = Packed(codes, offsets, Alphabet("list", (*BOUNDARIES, *words)))
    check_limit(packed.longest, MAX_SENTENCE_WORDS, "the number of words in a sentence")
    return packed


def _match_dotless(written: list[str], words: list[str]) -> None:
    """Read KAPI as kapı where the texts also have that word."""
    known = set(words) - {"ı"}
    for index, token in enumerate(written):
        if "I" in token and (word := normalise(_dotless(token))) in known:
            words[index] = word


def _merge_spellings(
    words: list[str], codes: Array, offsets: Array
) -> tuple[list[str], Array, Array]:
    """Give equal words one code, and drop the empty ones."""
    (_, *words), merged = number(["", *words])
    codes = np.r_[np.int32(START), merged + END][codes]
    dropped = np.flatnonzero(codes == END)
    return words, np.delete(codes, dropped), offsets - dropped.searchsorted(offsets)


def as_sentences(symbols: Sequence[str], codes: Array, offsets: Array) -> Packed:
    """Strings of other `symbols`, such as letters, in the form that `tokenize` gives words."""
    shifted = codes + np.int32(len(BOUNDARIES))
    return Packed(shifted, offsets, Alphabet("list", (*BOUNDARIES, *symbols)))


def words_of(sentences: Packed) -> Sequence[str]:
    """The distinct words in the result of `tokenize`."""
    return sentences.alphabet.symbols[len(BOUNDARIES) :]
