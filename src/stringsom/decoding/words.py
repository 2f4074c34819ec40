"""Turn text into the words that are scored: without letter case, punctuation or noise marks."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import not_

import numpy as np

from stringsom.errors import check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.folding import dotless, fold
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed
from stringsom.symbols.tokens import in_groups, split_groups, split_tokens

MAX_SENTENCE_WORDS = 100_000

# Every vocabulary starts with these two. No text gives them: they are non-words.
BOUNDARIES = ("<s>", "</s>")
START, END = 0, 1

_NON_WORD = re.compile(
    r"!+[A-Za-z_]+|<[^<>]+>|\[[^\[\]]+\]|\{[^{}]+\}|\+\+.+\+\+|#0|-pau-|SENT-(START|END)"
)
_SPOKEN_MARKS = frozenset("+#%‰&@°§=±×÷")  # And the signs of currencies.
_SIGN_AND_POINT = re.compile(r"(?:(?<!-)-)?(?:(?<!\.)\.)?\Z")
# Control characters and the space part words; so do these.
_OTHER_BREAKS = re.compile("[\x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000–—…]")


def is_non_word(token: str) -> bool:
    """Whether a recognizer means silence, noise or a boundary: ``!NULL``, ``<s>``, ``[NOISE]``."""
    return bool(_NON_WORD.fullmatch(token))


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


def tokenize(texts: Iterable[str]) -> Packed:
    """The normalised words of each text, in an alphabet that starts with the BOUNDARIES.

    The texts are read once, and only their codes are kept.

    >>> tokenize(["Ala ma kota.", "- Kota?"]).unpack()
    [['ala', 'ma', 'kota'], ['kota']]
    """
    return tokenize_groups(in_groups(texts))


def tokenize_groups(groups: Iterable[list[str]]) -> Packed:
    """The same of the texts of some lists."""
    codes, offsets, tokens = split_groups(groups, len(BOUNDARIES))
    if not tokens.replace("\n", "").isalnum() or fold(tokens) != tokens:
        if _OTHER_BREAKS.search(tokens):
            codes, offsets, tokens = _split_further(codes, offsets, tokens)
        codes, tokens = _normalise_all(codes, offsets, tokens)
    packed = Packed(codes, offsets, Alphabet("list", (*BOUNDARIES, *tokens.split("\n")[:-1])))
    check_limit(packed.longest, MAX_SENTENCE_WORDS, "the number of words in a sentence")
    return packed


def _normalise_all(codes: Array, offsets: Array, tokens: str) -> tuple[Array, str]:
    """Give equal words one code, and drop the empty ones. `offsets` changes in place.

    The words come back as lines: scattered among the freed tokens, they would pin that memory.
    """
    folded = fold(tokens)
    written, words = tokens.split("\n")[:-1], folded.split("\n")[:-1]
    for index in compress(range(len(words)), map(not_, map(str.isalnum, words))):
        words[index] = normalise(written[index])
    if "ı" in folded:
        _match_dotless(written, words)
    if words == written:
        return codes, tokens
    (_, *words), merged = number(["", *words])
    size = _renumber(codes, offsets, np.r_[np.int32(START), merged + END])
    return codes[:size], "\n".join([*words, ""])


def _split_further(codes: Array, offsets: Array, tokens: str) -> tuple[Array, Array, str]:
    """Replace each token by those that the other breaks cut it into."""
    spaced = [""] * len(BOUNDARIES) + _OTHER_BREAKS.sub(" ", tokens).split("\n")[:-1]
    pieces, starts, tokens = split_tokens(spaced, len(BOUNDARIES))
    return *_replace_all(codes, offsets, pieces, starts), tokens


def _match_dotless(written: list[str], words: list[str]) -> None:
    """Read KAPI as kapı where the texts also have that word."""
    known = set(words) - {"ı"}
    for index, token in enumerate(written):
        if "I" in token and (word := normalise(dotless(token))) in known:
            words[index] = word


def as_sentences(symbols: Sequence[str], codes: Array, offsets: Array) -> Packed:
    """Strings of other `symbols`, such as letters, in the form that `tokenize` gives words."""
    shifted = codes + np.int32(len(BOUNDARIES))
    return Packed(shifted, offsets, Alphabet("list", (*BOUNDARIES, *symbols)))


def with_own_words(sentences: Packed) -> Packed:
    """Some of the result of `tokenize`, without the words that only the others had."""
    is_used = np.zeros(len(sentences.alphabet), np.bool_)
    is_used[sentences.codes] = is_used[: len(BOUNDARIES)] = True
    codes = (is_used.cumsum(dtype=np.int32) - 1).take(sentences.codes)
    words = tuple(compress(sentences.alphabet.symbols, is_used.tolist()))
    return Packed(codes, sentences.offsets, Alphabet("list", words))


def words_of(sentences: Packed) -> Sequence[str]:
    """The distinct words in the result of `tokenize`."""
    return sentences.alphabet.symbols[len(BOUNDARIES) :]


@kernel
def _replace_all(codes: Array, offsets: Array, pieces: Array, starts: Array) -> tuple[Array, Array]:
    """The sentences with ``pieces[starts[code]:starts[code + 1]]`` for each code."""
    size = 0
    for code in codes:
        size += starts[code + 1] - starts[code]
    replaced = np.empty(size, np.int32)
    ends = np.zeros_like(offsets)
    size = 0
    for sentence in range(len(offsets) - 1):
        for code in codes[offsets[sentence] : offsets[sentence + 1]]:
            for piece in pieces[starts[code] : starts[code + 1]]:
                replaced[size] = piece
                size += 1
        ends[sentence + 1] = size
    return replaced, ends


@leaf
def _renumber(codes: Array, offsets: Array, numbers: Array) -> int:
    """Give each code its number, in place, and drop those that get END. Count the rest."""
    size = start = 0
    for sentence in range(1, len(offsets)):
        for position in range(start, offsets[sentence]):
            codes[size] = numbers[np.uint32(codes[np.uint64(position)])]
            size += codes[size] != END
        start, offsets[sentence] = offsets[sentence], size
    return size
