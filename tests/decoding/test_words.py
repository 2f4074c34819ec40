import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom import InputTypeError, LimitError
from stringsom.decoding.windows import count_windows, windows_of
from stringsom.decoding.words import END, MAX_SENTENCE_WORDS, START, normalise, tokenize

pytestmark = pytest.mark.kernels


@given(st.lists(st.text("aAbżŻßς😀\u0307 \t\n\xa0—.,'[]<>!", max_size=90), max_size=6))
def test_tokenizing_is_splitting_and_normalising(texts):
    expected = [list(filter(None, map(normalise, re.split(r"[\s—]", text)))) for text in texts]
    packed = tokenize(texts)
    assert packed.unpack() == expected
    assert len(set(packed.alphabet.symbols)) == len(packed.alphabet)


def test_long_words_that_differ_in_one_letter_are_told_apart():
    words = ["a" * place + "b" + "a" * (70 - place) for place in range(71)]
    words += ["a" * length for length in range(1, 70)]
    assert tokenize([" ".join(words)]).unpack() == [words]


def test_more_distinct_words_than_the_first_table_holds():
    words = [f"w{number}" for number in range(70_000)]
    assert tokenize([" ".join(words)]).unpack() == [words]


def test_case_punctuation_noise_and_accents_do_not_matter():
    written = unicodedata.normalize("NFD", "<s> „ŻÓŁW” – [NOISE] don’t, !NULL Straße… </s>")
    assert tokenize([written]).unpack() == [["żółw", "don't", "strasse"]]


def test_vowel_signs_are_not_punctuation():
    assert normalise("हिंदी।") == "हिंदी"


def test_bad_sentences_are_refused():
    with pytest.raises(InputTypeError, match="must be text"):
        tokenize(["a", None])
    with pytest.raises(LimitError):
        tokenize(["a " * (MAX_SENTENCE_WORDS + 1)])


@given(st.lists(st.text("abc ", max_size=20), max_size=8), st.integers(1, 5))
def test_every_position_has_its_window(texts, width):
    packed, expected = tokenize(texts), []
    for index in range(len(packed)):
        padded = [START] * (width - 1) + packed.row(index).tolist() + [END]
        expected += [padded[start : start + width] for start in range(len(padded) - width + 1)]
    windows = windows_of(packed, width)
    assert windows.rows[windows.places].tolist() == expected
    ones = np.ones((len(windows.rows), 1), np.float32)
    assert windows.totals(ones)[:, 0].tolist() == (packed.lengths + 1).tolist()
    rows, counts = count_windows(packed, width)
    assert counts.tolist() == [expected.count(row) for row in rows.tolist()]
    assert counts.sum() == len(expected)
