import gzip
import math
import random
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom import FormatError, InputError, StringSOMError
from stringsom.decoding.words import START, tokenize
from stringsom.formats.corpora.arpa import read_arpa, write_arpa
from stringsom.lm import LanguageModel, NGram
from stringsom.lm.ngram import kneser_ney
from stringsom.lm.ngram.listing import Listed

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


def listing(model):
    """The two values of each n-gram."""
    blocks = [block for order in range(model.order) for block in model.listed(order + 1)]
    return {
        tuple(model.words[word] for word in words): values
        for block in blocks
        for words, values in zip(block.words.tolist(), block.values.tolist(), strict=True)
    }


def backed_off(listed, words):
    """The definition. An n-gram whose context is not listed cannot be reached."""
    if len(words) == 1:
        return listed[words][0]
    if words[:-1] not in listed:
        return backed_off(listed, words[1:])
    if words in listed:
        return listed[words][0]
    return listed[words[:-1]][1] + backed_off(listed, words[1:])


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


@pytest.mark.skipif(not shutil.which("lmplz"), reason="needs KenLM's lmplz")
@pytest.mark.parametrize("order", [2, 3, 5])
def test_estimates_agree_with_lmplz(order, tmp_path):
    texts = list(filter(None, zipf_text(random.Random(order), 3000)))
    command = f"lmplz -o {order} -S 50M --vocab_estimate 9999 --discount_fallback".split()
    written = subprocess.run(command, input="\n".join([*texts, ""]).encode(), capture_output=True)
    (tmp_path / "lm.arpa").write_bytes(written.stdout)
    expected = listing(read_arpa(tmp_path / "lm.arpa"))
    ours = listing(NGram.train(tokenize(texts), order))
    assert ours.keys() == expected.keys()
    assert np.allclose([ours[words] for words in expected], [*expected.values()], atol=1e-5)


@pytest.mark.kernels
@given(st.lists(st.lists(st.integers(3, 5), min_size=2, max_size=4).map(tuple), max_size=40))
def test_any_list_of_ngrams_is_kept_whole_and_backs_off_by_the_definition(ngrams):
    words, rng = ["<s>", "</s>", "<unk>", "a", "b", "c"], np.random.default_rng(0)
    values, longer = -rng.random((6, 2), np.float32), []
    expected = {(word,): own for word, own in zip(words, values.tolist(), strict=True)}
    for order in 2, 3, 4:
        rows = np.array([row for row in ngrams if len(row) == order], np.int32).reshape(-1, order)
        longer.append(Listed(rows, -rng.random((len(rows), 2), np.float32) * [1, order < 4]))
        for row, own in zip(rows, longer[-1].values.tolist(), strict=True):
            expected[tuple(words[word] for word in row)] = own
    model = NGram.of_lists(words, values, longer)
    assert listing(model) == {key: pytest.approx(own, abs=1e-6) for key, own in expected.items()}
    windows = np.array(list(product(range(3, 6), repeat=4)), np.int32)
    scores = [backed_off(expected, tuple(words[word] for word in row)) for row in windows]
    found = model.log_probabilities(np.arange(6, dtype=np.int32), windows)
    assert found == pytest.approx(scores, abs=1e-5)


def test_a_large_corpus_gets_compact_values_that_are_nearly_the_same(monkeypatch):
    text = tokenize(zipf_text(random.Random(0), 400))
    exact = NGram.train(text)
    monkeypatch.setattr(kneser_ney, "_COMPACT_FROM_WORDS", 100)
    compact = NGram.train(text)
    assert compact.tables[0].records.nbytes < 0.8 * exact.tables[0].records.nbytes
    expected = {key: pytest.approx(own, abs=2e-5) for key, own in listing(exact).items()}
    assert listing(compact) == expected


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
    assert listing(read_arpa(tmp_path / "lm.arpa"))["<s>", "THE", "CAT"][0] == 0


@pytest.mark.parametrize("sections", ["", "\\4-grams:\n", "\\4-grams:\n\n\\5-grams:\n"])
def test_orders_with_no_ngrams_change_nothing(sections, tmp_path):
    text = ARPA.replace("3=1\n", "3=1\nngram 4=0\nngram 5=0\n").replace("\\end", sections + "\\end")
    (tmp_path / "empty.arpa").write_text(text)
    (tmp_path / "lm.arpa").write_text(ARPA)
    ours, plain = read_arpa(tmp_path / "empty.arpa"), read_arpa(tmp_path / "lm.arpa")
    assert (ours.order, listing(ours)) == (3, listing(plain))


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
