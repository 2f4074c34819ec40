"""Tuning, error rates, confidences, medians and the simulated recognizer."""

import copy
import math
from dataclasses import replace

import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom import InputError, load
from stringsom.decoding.tuning import fit_weights
from stringsom.decoding.word_errors import rate_interval
from stringsom.lm import Evaluation, NBest, Rescored, simulate, word_error_rate

SENTENCE = st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=9).map(" ".join)


def with_posteriors(texts, posteriors, reference=None):
    return Rescored(NBest("u", texts, np.zeros(len(texts)), reference), np.log(posteriors), 1.0)


@pytest.mark.kernels
@given(st.lists(st.tuples(SENTENCE, SENTENCE | st.just("")), min_size=1, max_size=5))
def test_the_error_rate_agrees_with_jiwer(pairs):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    assert word_error_rate(references, hypotheses) == pytest.approx(
        jiwer.wer(references, hypotheses)
    )


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("c++", "c#"),
        ("c#", "c"),
        ("-5", "5"),
        (".5", "5"),
        ("5%", "5"),
        ("$5", "€5"),
        ("kır", "kir"),
    ],
)
def test_marks_that_are_spoken_count(said, heard):
    assert word_error_rate([f"({said})."], [heard]) == 1


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("“C++”, -- −5… ♪ 7.", "c++ -5 7"),
        ("İstanbul güzel", "istanbul güzel"),
        ("I\u0307stanbul", "istanbul"),
        ("Işık yandı", "ışık yandı"),
        ("KAPI açık", "kapı AÇIK"),
        ("I like Işık In winter", "i like ışık in winter"),
    ],
)
def test_case_and_silent_marks_do_not(said, heard):
    assert word_error_rate([said], [heard]) == 0


def test_the_interval_covers_the_true_rate_19_times_in_20():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        words = rng.integers(3, 30, 80)
        low, high = rate_interval(rng.binomial(words, rng.uniform(0, 0.4, 80)), words)
        covered += low <= 0.2 <= high
    assert 925 <= covered <= 970


def test_a_steady_gain_has_a_narrow_paired_interval():
    results = [
        with_posteriors(
            ["x " * (n + 1) + "a " * (9 - n), "x " * n + "a " * (10 - n)], [0.1, 0.9], "a " * 10
        )
        for n in range(9)
    ]
    found = Evaluation.of(results)
    assert (found.first_wer, found.wer, found.oracle_wer) == pytest.approx((0.5, 0.4, 0.4))
    assert found.gain_interval == pytest.approx((0.1, 0.1))
    assert found.wer_interval[1] - found.wer_interval[0] > 0.3
    assert Evaluation.of(results[:1]).gain_interval is None


def test_the_median_can_be_a_sentence_that_no_hypothesis_is():
    result = with_posteriors(
        ["Ala ma psa.", "Ola ma kota.", "Ala da kota."], [0.36, 0.34, 0.3], "ala ma kota"
    )
    assert (result.text, result.median()) == ("Ala ma psa.", "Ala ma kota.")
    assert Evaluation.of([result], median=True).wer == 0
    assert dict(result.word_confidences()) == pytest.approx({"ala": 0.66, "ma": 0.7, "psa": 0.36})


def test_spellings_of_the_same_words_share_their_confidence():
    result = with_posteriors(["Tak.", "tak", "nie"], [0.4, 0.35, 0.25])
    assert result.confidence == pytest.approx(0.75)
    assert result.median() == "Tak."


def test_an_empty_best_hypothesis_has_no_word_confidences():
    result = with_posteriors(["", "a", "b"], [0.4, 0.3, 0.3])
    assert (result.text, result.median(), result.word_confidences()) == ("", "", [])


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_tuning_finds_the_true_weights_at_any_scale_of_the_recognizer(scale):
    rng, true = np.random.default_rng(0), np.array([1, 2, -1, 0])
    scores = rng.normal(size=(2000, 4, 4))
    right = (scores @ true + rng.gumbel(size=(2000, 4))).argmax(1)
    errors = (np.arange(4) != right[:, None]).ravel()
    scores = np.column_stack([scores.reshape(-1, 4) * [scale, 1, 1, 1], np.ones(8000)])
    weights = fit_weights(scores, errors, np.arange(0, 8001, 4), np.array([1, 0, 0, 0, 0.5]))
    assert weights * [scale, 1, 1, 1, 1] == pytest.approx([*true, 0.5], abs=0.2)


def test_tuning_learns_to_distrust_a_noisy_recognizer(model, lists):
    noisy = [NBest(item.id, item.texts, item.scores * 300, item.reference) for item in lists]
    tuned = copy.copy(model).tune(noisy[:30])
    assert tuned.evaluate(noisy[30:]).wer < 0.01 < 0.05 < model.evaluate(noisy[30:]).wer


@pytest.mark.parametrize("scale", [-1000, 0.001])
def test_an_extra_score_of_any_scale_gets_a_weight_that_is_saved(model, scale, tmp_path):
    rng = np.random.default_rng(0)
    lists = [
        NBest("u", ["x", "y"], rng.normal(size=2), said, {"words": scale * (rng.random(2) + right)})
        for said, right in [("x", [1, 0]), ("y", [0, 1])] * 100
    ]
    copy.copy(model).tune([*lists[:100], NBest("lone", ["x"], [0], "x")]).save(tmp_path / "m.som")
    tuned = load(tmp_path / "m.som")
    assert tuned.weights_["extra words"] * scale > 0
    assert tuned.evaluate(lists[100:]).wer < 0.05 < 0.3 < model.evaluate(lists[100:]).wer


def test_an_extra_score_that_some_hypotheses_lack_is_left_out_with_a_warning(model):
    item = NBest("u7", ["x", "y"], [0, -1], "x", {"rank": [1, np.nan]})
    with pytest.warns(UserWarning, match="'rank' gets no weight, as u7 lacks it"):
        assert "rank" not in copy.copy(model).tune([item]).weights_


def test_a_repeated_text_keeps_the_extra_scores_of_its_best_copy():
    item = NBest("u", ["a", "b", "a"], [-3, -2, -1], extra={"lm": [1, 2, 3]})
    assert (item.texts, item.extra["lm"].tolist()) == (["a", "b"], [3, 2])
    with pytest.raises(InputError, match="one 'lm' for each"):
        NBest("u", ["a"], [0], extra={"lm": [1, 2]})


def test_lists_that_teach_nothing_leave_the_weights_alone(model):
    tuned = copy.copy(model).tune([NBest("u", ["a"], [0], "a")])
    assert tuned.weights_ == pytest.approx(model.weights_)


def test_the_simulation_changes_letters_at_the_given_rate():
    letters = "abcdefghij"
    sentences = [" ".join(letters)] * 500
    heard = list(simulate(sentences, nbest=1))
    assert 0.013 < word_error_rate(sentences, [item.texts[0] for item in heard]) < 0.027
    assert [item.texts for item in simulate(sentences, nbest=1)] == [item.texts for item in heard]


def test_the_simulation_takes_the_alphabetically_first_of_the_nearest_words():
    first, empty = simulate(["kot", ""], ["lot", "kos", "zebra"], error_rate=1e-9)
    assert (first.texts, first.reference, empty.texts) == (["kos", "lot"], "kot", [""])
    with pytest.raises(InputError, match="error rate"):
        list(simulate(["a"], error_rate=2))


def test_a_tuned_model_takes_a_stub_only_if_tuning_showed_one_to_be_right(model, lists, tmp_path):
    said = "the words of another language"
    heard = [NBest("u", [said, "", "the"], [-1, -1.001, -1.001])]
    copy.copy(model).tune(lists).save(tmp_path / "tuned.som")
    tuned = load(tmp_path / "tuned.som")
    assert tuned.score([""]) > tuned.score([said]) + 1
    assert tuned.rescore(heard)[0].text == said
    silence = NBest("s", [said, ""], [-1, -1.001], reference="")
    assert copy.copy(model).tune([*lists, silence]).rescore(heard)[0].text != said


def test_skipping_hopeless_hypotheses_leaves_the_scores_of_the_rest(model, lists):
    thorough = copy.copy(model)
    thorough.decoder_ = replace(model.decoder_, reach=math.inf)
    junk = [NBest(u.id, [*u.texts, "za kot za"], [*u.scores, -60]) for u in lists]
    for quick, full in zip(model.rescore(junk), thorough.rescore(junk), strict=True):
        best = full.scores.argmax()
        assert (quick.text, quick.scores[best]) == (full.text, pytest.approx(full.scores[best]))
        assert full.scores[-1] != quick.scores[-1] < quick.scores[:-1].min()
