import gzip
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom import FormatError, InputError, StringSOMError
from stringsom.decoding.words import START, tokenize
from stringsom.formats.corpora.arpa import read_arpa, write_arpa
from stringsom.lm import LanguageModel, NGram

IRSTLM = "iARPA", "qARPA 3 256", "iqARPA", "blmt 3"
ARPA = """A comment before the data.
\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.5\tTHE\t-0.25
-0.75\tCAT\t-0.125
-2\t<UNK>

\\2-grams:
-0.1\t<s> THE\t-0.3
-0.2\tCAT </s>

\\3-grams:
-0.05\t<s> THE CAT

\\end\\
"""


def log10_scores(ngram, texts):
    return LanguageModel("ngram").fit(["x"], ngram=ngram).measure(texts)["words"] / math.log(10)


def zipf_text(rng, count):
    def word():
        return f"w{int(rng.paretovariate(0.7))}"

    return [" ".join(word() for _ in range(rng.randint(0, 9))) for _ in range(count)]


@pytest.mark.kernels
@given(st.lists(st.text("abc ", max_size=12), min_size=1, max_size=6), st.integers(1, 4))
def test_probabilities_add_up_to_one_however_tiny_the_corpus(texts, order):
    model = NGram.train(tokenize([*texts, "a"]), order)
    words = np.arange(len(model.words), dtype=np.int32)
    for context in [0, 0, 0], [0, 0, 3], [0, 3, 3], [2, 3, words[-1]], [3, 3, 2]:
        windows = np.array([[*context, word] for word in words if word != START], np.int32)
        assert np.exp(model.log_probabilities(words, windows)).sum() == pytest.approx(1, abs=1e-5)


def test_a_word_after_many_others_beats_one_that_is_as_common_after_one():
    text = ["san francisco"] * 4 + [f"{word} glasses" for word in ("my", "her", "his", "our")]
    glasses, francisco = log10_scores(NGram.train(tokenize(text)), ["x glasses", "x francisco"])
    assert glasses > francisco


@pytest.mark.parametrize("order", [2, 3, 5])
def test_scores_agree_with_kenlm(order, tmp_path):
    kenlm, rng = pytest.importorskip("kenlm"), random.Random(order)
    model, texts = NGram.train(tokenize(zipf_text(rng, 400)), order), zipf_text(rng, 200)
    write_arpa(model, tmp_path / "lm.arpa")
    expected = list(map(kenlm.Model(str(tmp_path / "lm.arpa")).score, texts))
    assert log10_scores(model, texts) == pytest.approx(expected, abs=1e-4)
    assert log10_scores(read_arpa(tmp_path / "lm.arpa"), texts) == pytest.approx(expected, abs=1e-4)


def test_a_compressed_arpa_file_in_capitals_backs_off_as_written(tmp_path):
    (tmp_path / "lm.gz").write_bytes(gzip.compress(ARPA.replace("\n", "\r\n").encode()))
    scores = log10_scores(read_arpa(tmp_path / "lm.gz"), ["The cat.", "the dog", "cat"])
    assert scores == pytest.approx(
        [-0.1 - 0.05 - 0.2, -0.1 - 0.3 - 0.25 - 2 - 1, -0.5 - 0.75 - 0.2]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "ARPA"),
        ("\\end\\", "", "found the end of the file"),
        ("ngram 2=2", "ngram 2=1", "line 16: expected"),
        ("CAT </s>", "DOG </s>", "line 16: .* not among"),
        ("-0.05", "0.5", "no valid log probability"),
        ("-0.05", "nan", "no valid log probability"),
        *(("A comment before the data.", form, "compile-lm --text=yes") for form in IRSTLM),
    ],
)
def test_a_faulty_arpa_file_is_explained(old, new, message, tmp_path):
    (tmp_path / "lm.arpa").write_text(ARPA.replace(old, new))
    with pytest.raises(FormatError, match=message):
        read_arpa(tmp_path / "lm.arpa")


def test_a_log_probability_that_rounding_took_past_0_is_0(tmp_path):
    (tmp_path / "lm.arpa").write_text(ARPA.replace("-0.05", "3.1e-08"))
    assert read_arpa(tmp_path / "lm.arpa").values[-1, 0] == 0


@pytest.mark.parametrize("sections", ["", "\\4-grams:\n", "\\4-grams:\n\n\\5-grams:\n"])
def test_orders_with_no_ngrams_change_nothing(sections, tmp_path):
    text = ARPA.replace("3=1\n", "3=1\nngram 4=0\nngram 5=0\n").replace("\\end", sections + "\\end")
    (tmp_path / "empty.arpa").write_text(text)
    (tmp_path / "lm.arpa").write_text(ARPA)
    ours, plain = read_arpa(tmp_path / "empty.arpa"), read_arpa(tmp_path / "lm.arpa")
    assert np.array_equal(ours.grams, plain.grams)
    assert np.array_equal(ours.values, plain.values)


@given(st.integers(0, len(ARPA)), st.integers(0, 9), st.text("\\-09e \t\n<s>", max_size=4))
def test_a_damaged_arpa_file_scores_or_gives_our_error(tmp_path, start, length, text):
    (tmp_path / "lm.arpa").write_text(ARPA[:start] + text + ARPA[start + length :])
    try:
        scores = log10_scores(read_arpa(tmp_path / "lm.arpa"), ["the cat sat"])
    except StringSOMError:
        return
    assert np.isfinite(scores).all()


def test_there_must_be_words_and_a_sane_order():
    with pytest.raises(InputError, match="no words"):
        NGram.train(tokenize(["", "..."]))
    with pytest.raises(InputError, match="order"):
        NGram.train(tokenize(["a"]), 11)
