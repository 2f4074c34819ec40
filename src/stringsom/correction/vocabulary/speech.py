"""How words sound: English ones by pocketsphinx's dictionary, and others as they are spelled."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stringsom.correction.vocabulary.hashed import Positions
from stringsom.correction.vocabulary.letter_to_sound import LetterToSound
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

_ARPABET = """AA AE AH AO AW AY CH DH EH ER EY HH IH IY JH NG OW OY SH TH UH UW ZH
    B D F G K L M N P R S T V W Y Z"""
_PHONES = dict(zip(_ARPABET.split(), "ɑæʌɔäïčðɛɝehɪiǰŋoöʃθʊuʒbdfgklmnprstvwjz", strict=True))
_UNSOUNDED = re.compile(r"[\u0300-\u036f.,]")
_STROKED = re.compile("[łøđı]")  # Unicode does not take these apart.
_DOUBLED = re.compile(r"([^\d\n])\1")
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_NAMES = {
    "&": "and",
    "+": "plus",
    "#": "sharp",
    **{str(n): name for n, name in enumerate(_NUMBERS.split())},
}
_SIGN = re.compile(r"[&+]|(?<=\w)#|(?<![\d.])(?:1?[0-9]|20)(?![\d.])")
_NATS = np.log(1.0001)  # The unit of pocketsphinx's scores.
_LEAST_SCORE = -40.0  # Far under any word that it knows, and far over one that it does not.
# By wordfreq, the dictionary has 93% of English text, and at most 58% of 13 other languages.
_LEAST_SHARE_OF_ENGLISH = 0.66


def _classes(groups: str) -> dict[int, str]:
    return {ord(member): group[0] for group in groups.split() for member in group}


class Pronounced(NamedTuple):
    """The sounds of some words, a character each, and whether a dictionary gave them."""

    sounds: Packed
    is_listed: Array


class Speech:
    """A language whose letters, without their accents, are taken for its sounds.

    >>> sounds, _ = Speech().pronounce(["zoë", "o'neill"])
    >>> sounds.unpack(), Speech().outline(pack(["zoe", "soy"])).unpack()
    (['zoe', 'oneil'], ['saa', 'saa'])
    """

    name = "letters"
    has_frequencies = False
    inflects = True
    prior_of_an_unknown_word = -3.5  # Before its letters are paid for.
    _alike = _classes("aeiouyæœ pb td kgcq fvw sz nm аеиоуыэюяіє пб тд кг фв сз шжщ αεηιουω")

    def pronounce(self, words: list[str]) -> Pronounced:
        """Of each folded word."""
        sounds = _DOUBLED.sub(r"\1", plain("\n".join([*words, ""]))).splitlines()
        return Pronounced(pack(sounds), np.zeros(len(words), np.bool_))

    def outline(self, sounds: Packed) -> Packed:
        """The same with one character for each class of like sounds, to search by."""
        classes = pack([sound.translate(self._alike) for sound in sounds.alphabet.symbols])
        return _replaced(sounds, classes)

    def readings(self, term: str) -> list[str]:
        """Other words that a recognizer may write for a term that it hears right."""
        return [" ".join(term)] if term.isupper() and term.isalpha() and 3 <= len(term) <= 6 else []

    def log_probabilities(self, words: Sequence[str]) -> Array:
        """Of each listed word out of context, or minus infinity where there is no telling."""
        return np.full(len(words), -np.inf)

    def fit_in_context(self, before: list[str], words: list[str]) -> float:
        """How much likelier words are after at most two others than each alone, in nats."""
        return 0.0


class English(Speech):
    """CMUdict and a word 3-gram, both from pocketsphinx's wheel, with rules for other words."""

    name = "phones"
    has_frequencies = True
    inflects = False
    prior_of_an_unknown_word = -12.0
    _alike = _classes("aɑæʌɔäïɛeɪioöʊu pb td kg čǰ fv θð sz ʃʒ nŋ") | {ord("ɝ"): "ar"}

    def __init__(self) -> None:
        from pocketsphinx import NGramModel, get_model_path

        lines = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines()
        entries = map(str.split, lines)
        spoken = {word: "".join(map(_PHONES.__getitem__, said)) for word, *said in entries}
        self._rows = Positions(list(spoken))
        self._sounds = pack(list(spoken.values()))
        words = [word for word in spoken if word.replace("'", "").isalpha()]
        self._rules = LetterToSound.learn(pack(words), self._sounds[self._rows.of(words)])
        self._score = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin")).prob

    def suits(self, words: Sequence[str]) -> bool:
        """Whether folded words are mostly English."""
        spoken = [word for word in words if not word[0].isdigit()]
        return bool((self._rows.of(spoken) >= 0).sum() >= _LEAST_SHARE_OF_ENGLISH * len(spoken))

    def pronounce(self, words: list[str]) -> Pronounced:
        rows = self._rows.of(words)
        is_listed = rows >= 0
        unlisted = "\n".join([*compress(words, (~is_listed).tolist()), ""])
        guesses = self._rules.pronounce(_unaccented(unlisted).split("\n")[:-1])
        both = Packed.concatenate([self._sounds[rows[is_listed]], guesses])
        places = np.where(is_listed, is_listed.cumsum(), is_listed.sum() + (~is_listed).cumsum())
        return Pronounced(both[places - 1], is_listed)

    def readings(self, term: str) -> list[str]:
        if _SIGN.search(term) and any(map(str.isalpha, term)):
            return [_SIGN.sub(lambda sign: f" {_NAMES[sign[0]]} ", term)]
        return super().readings(term)

    def log_probabilities(self, words: Sequence[str]) -> Array:
        scores = _NATS * np.fromiter(map(self._score, zip(words)), np.float64, len(words))
        return np.where(scores > _LEAST_SCORE, scores, -np.inf)

    def fit_in_context(self, before: list[str], words: list[str]) -> float:
        row = ["<s>", "<s>", *before][-2:] + words
        score = self._score
        trigrams = zip(words, row[1:], row, strict=False)
        return float(_NATS * sum(score([*trigram]) - score([trigram[0]]) for trigram in trigrams))


def speech_of(language: str | None, words: Sequence[str]) -> Speech:
    """English for that language, or with no language for words that are mostly English."""
    if language not in ("en", None) or not find_spec("pocketsphinx"):
        return _LETTERS
    return _english() if language or _english().suits(words) else _LETTERS


def plain(text: str) -> str:
    """A folded text without accents, apostrophes or points."""
    return _unaccented(text).replace("'", "")


def _replaced(strings: Packed, by_symbol: Packed) -> Packed:
    """The strings, with a string in the place of each symbol."""
    pieces = by_symbol[strings.codes]
    return Packed(pieces.codes, pieces.offsets[strings.offsets], pieces.alphabet)


def _unaccented(text: str) -> str:
    if text.isascii():
        return text.replace(".", "").replace(",", "")
    bare = _UNSOUNDED.sub("", unicodedata.normalize("NFKD", text))
    return _STROKED.sub(lambda letter: "lodi"["łøđı".index(letter[0])], bare)


_LETTERS = Speech()
_english = cache(English)
