import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import roc_auc_score

import stringsom as ss
from stringsom.recognition import learned, nearest
from stringsom.recognition.rejection.density import Densities
from stringsom.recognition.samples import Labelled
from stringsom.recognition.settings import KERNEL_POWER, KERNEL_WIDTH
from stringsom.symbols.packing import pack

JUNK = ["", "N/A", "hello world", "0123456789", "a" * 40, "seis" * 30, "qwzx"]


@pytest.fixture(params=["learned", "paper", "dictionary", "shared costs"])
def fit(request, monkeypatch):
    def fit(strings, labels):
        if request.param == "dictionary":
            dictionary = {label: [label] for label in labels}
            return ss.StringLVQ("dictionary", dictionary=dictionary).fit(strings, labels)
        if request.param == "shared costs":
            monkeypatch.setattr(learned, "MAX_OWN_WEIGHTS", 0)
        return ss.StringLVQ("paper" if request.param == "paper" else "learned").fit(strings, labels)

    return fit


def confidences(model, strings):
    return model.top(strings).probabilities[:, 0]


@pytest.mark.kernels
def test_unknown_words_and_junk_are_rejected_and_known_words_are_not(fit, garbled):
    model, (known, labels) = fit(*garbled(40, 0.3)), garbled(40, 0.3, seed=1)
    unknown = [
        copy for word in ("kaivuri", "sammuta", "toista") for copy in ss.garble(word, 50, 0.3)
    ]
    assert confidences(model, JUNK).max() < 0.3
    assert (confidences(model, unknown) > 0.5).mean() < 0.1
    result = ss.evaluate(model, known, labels, min_confidence=0.5)
    assert result.rejection_rate < 0.15
    assert result.accepted_error_rate < 0.02


def test_the_held_out_error_foretells_that_of_new_strings(fit, garbled):
    model = fit(*garbled(150, 0.8))
    error = ss.evaluate(model, *garbled(200, 0.8, seed=1)).error_rate
    assert error > 0.1
    assert model.history_.held_out_error == pytest.approx(error, abs=0.08)


@pytest.mark.parametrize("words", [["vasemmalle"], ["vasemmalle", "oikealle"]])
@pytest.mark.parametrize("takes", [1, 3, 30])
def test_few_classes_and_few_samples_still_reject(words, takes):
    strings = [copy for word in words for copy in ss.garble(word, takes, 0.15)]
    model = ss.StringLVQ().fit(strings, np.repeat(words, takes))
    assert confidences(model, words).min() > 0.7
    assert confidences(model, [*JUNK, "kaivuri"]).max() < 0.3
    assert (model.history_.held_out_error is None) == (takes == 1)


def test_a_blank_counts_only_for_a_class_of_blanks():
    strings, labels = ["up"] * 40 + [""] * 5 + ["down"] * 45, ["up"] * 45 + ["down"] * 45
    assert confidences(ss.StringLVQ().fit(strings, labels), [""]) < 0.3
    model = ss.StringLVQ().fit(strings + [""] * 60, labels + ["silence"] * 60)
    assert confidences(model, [""]) > 0.7


def test_homophones_share_the_confidence():
    model = ss.StringLVQ.from_dictionary({"two": "TU", "too": "TU", "six": "SIKS"})
    assert model.top(["TU"], 2).probabilities[0] == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("fully_ranked", [0, nearest.MAX_FULLY_RANKED])
def test_the_fall_back_is_calibrated_and_runs_its_rounds(monkeypatch, fully_ranked):
    monkeypatch.setattr(nearest, "MAX_FULLY_RANKED", fully_ranked)
    random = np.random.default_rng(0)

    def tokens(count):
        """A class's own tokens are a little commoner in it, and come in runs of three."""
        labels = np.arange(count) % 3
        is_own = random.random((count, 4)) < 0.4
        drawn = np.where(is_own, labels[:, None], random.integers(0, 3, (count, 4)))
        noise = random.integers(3, 3000, (count, 3))
        return np.c_[drawn.repeat(3, axis=1), noise].tolist(), labels

    model, (strings, labels) = ss.StringLVQ(rounds=2).fit(*tokens(900)), tokens(2000)
    assert len(model.alphabet_) > learned.MAX_OWN_ALPHABET
    assert model.history_.rounds == 2
    accuracy = model.score(strings, labels)
    assert model.predict_proba(strings).max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


labelled = st.lists(st.tuples(st.text("abc", max_size=70), st.integers(0, 2)), max_size=150)


@pytest.mark.kernels
@given(labelled, labelled.filter(len))
def test_densities_are_those_of_each_strings_own_class(exemplars, queries):
    exemplars += [("a", 0), ("", 1), ("cab", 2)]
    texts, labels = zip(*exemplars, strict=True)
    known = Labelled.by_class(pack(texts), np.array(labels), np.ones(len(texts)), 3)
    strings, classes = zip(*queries, strict=True)
    found = Densities(known).logs(pack(strings, known.strings.alphabet), np.array(classes), 1)
    for (string, own), log_density in zip(queries, found, strict=True):
        gaps = [
            Levenshtein.normalized_distance(string, s) for s, label in exemplars if label == own
        ]
        expected = np.mean((np.array(gaps) + KERNEL_WIDTH) ** -KERNEL_POWER)
        assert log_density == pytest.approx(np.log(expected))


def test_real_unknown_words_are_told_better_than_by_the_share_of_a_class(english_phones):
    strings, words, speakers = map(pytest.importorskip("pandas").Series, english_phones)
    is_known, is_tested = ~words.isin(sorted(set(words))[::3]), speakers < "5"
    model = ss.StringLVQ().fit(strings[is_known & ~is_tested], words[is_known & ~is_tested])
    tests, truth = strings[is_tested], is_known[is_tested]
    by_share = roc_auc_score(truth, model.predict_proba(tests).max(axis=1))
    assert roc_auc_score(truth, confidences(model, tests)) > by_share + 0.01
