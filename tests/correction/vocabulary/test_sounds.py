"""Pronunciations, and the kernels that compare phrases."""

import random
from itertools import chain, takewhile

import numpy as np
import pytest

import stringsom as ss
from stringsom.correction.vocabulary.letter_to_sound import LetterToSound
from stringsom.correction.vocabulary.neighbours import Neighbours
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
    spoken = pack([*map(by_the_rules, words[200:]), "memo"])
    rules = LetterToSound.learn(pack([*words[200:], "m"]), spoken)
    assert rules.pronounce(words[:200]).unpack() == list(map(by_the_rules, words[:200]))
    assert rules.pronounce(["", "ж2ox", "sk"]).unpack() == ["", "ж2oks", "sk"]


@pytest.mark.kernels
@pytest.mark.parametrize("length", [4, 12, 70])
def test_neighbours_are_all_the_pairs_of_a_group_within_the_radius(length):
    draw = np.random.default_rng(length)
    symbols = draw.integers(0, 2 * length, length).tolist()
    copies = [ss.garble(symbols[cut:], 40, 2 / length, cut) for cut in range(3)]
    strings = pack([(), *map(tuple, chain(*copies))])
    groups, radii = draw.integers(0, 3, len(strings)), draw.integers(0, 6, len(strings))
    table = ss.cdist(strings, strings)
    rows, columns = np.nonzero((table <= radii[:, None]) & (groups[:, None] == groups))
    found = Neighbours.of(strings, groups).within(strings, groups, radii)
    assert len(rows) > 2 * len(strings)
    assert sorted(zip(*found, strict=True)) == [
        *zip(rows, columns, table[rows, columns], strict=True)
    ]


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
    sounds, is_listed = english.pronounce([*names, "flowers", "quick", "city"])
    assert is_listed.tolist() == [False] * 3 + [True] * 3
    assert sounds[:3].unpack() == sounds[3:].unpack()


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
