"""Pronunciations, and the kernels that compare phrases."""

import random
from itertools import takewhile

import pytest

from stringsom.correction.vocabulary.letter_to_sound import LetterToSound
from stringsom.correction.vocabulary.phrases import alike_ends
from stringsom.correction.vocabulary.speech import speech_of
from stringsom.symbols.packing import pack


def by_the_rules(word):
    """A language with a silent letter, one of two sounds, and one that depends on the next."""
    return word.replace("ce", "se").replace("c", "k").replace("x", "ks").replace("h", "")


@pytest.mark.kernels
def test_letter_to_sound_finds_the_rules_of_a_language():
    draw = random.Random(0)
    words = ["".join(draw.choices("acehmotx", k=draw.randint(3, 8))) for _ in range(4200)]
    rules = LetterToSound.learn([*words[200:], "m"], [*map(by_the_rules, words[200:]), "memo"])
    assert rules.pronounce(words[:200]) == list(map(by_the_rules, words[:200]))
    assert rules.pronounce(["", "ж2ox"]) == ["", "ж2oks"]


def test_alike_ends_never_overlap():
    def alike(one, other):
        return sum(takewhile(bool, map(str.__eq__, one, other)))

    draw = random.Random(0)
    ones, others = (
        ["".join(draw.choices("ab", k=draw.randrange(6))) for _ in range(300)] for _ in "12"
    )
    heads, tails = alike_ends(*((side.codes, side.offsets) for side in map(pack, (ones, others))))
    for one, other, head, tail in zip(ones, others, heads, tails, strict=True):
        assert head == alike(one, other)
        assert tail == alike(one[head:][::-1], other[head:][::-1])


def test_english_names_outside_the_dictionary_sound_like_their_homophones():
    pytest.importorskip("pocketsphinx")
    english, names = speech_of("en", []), ["phlowers", "kwick", "sitty"]
    assert not english.knows(names).any()
    assert english.pronounce(names) == english.pronounce(["flowers", "quick", "city"])


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        (None, "please call mister kovalska on 12 30 45", "phones"),
        (None, "proszę zadzwonić do pani kowalskiej", "letters"),
        ("de", "please call her", "letters"),
        ("en", "kovalska", "phones"),
    ],
)
def test_only_english_is_matched_by_phones(language, text, name):
    pytest.importorskip("pocketsphinx")
    assert speech_of(language, text.split()).name == name
