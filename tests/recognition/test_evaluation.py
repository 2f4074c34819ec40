import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import stringsom as ss


@pytest.fixture
def conventional():
    return ss.StringLVQ.from_dictionary({"up": ["up"], "down": ["down"]})


def test_errors_are_counted_weighted_and_listed(conventional):
    strings, labels = ["up", "up", "dawn", "down", "down"], ["up", "down", "down", "left", "left"]
    result = ss.evaluate(conventional, strings, labels, sample_weight=[4, 1, 1, 1, 1])
    assert (result.samples, result.errors, result.error_rate) == (5, 3, 3 / 8)
    assert result.confusions() == [("left", "down", 2), ("down", "up", 1)]
    assert result.classes.tolist() == ["down", "left", "up"]
    assert (result.confusion_matrix() == confusion_matrix(labels, result.predictions)).all()


def test_rejection_leaves_the_surer_answers(conventional):
    result = ss.evaluate(conventional, ["up", "own", "uow"], ["up", "down", "up"], None, 0.9)
    assert (result.error_rate, result.rejection_rate) == (1 / 3, 1 / 3)
    assert result.accepted_error_rate == 0


def test_overconfidence_shows_in_the_calibration_error(conventional):
    result = ss.evaluate(conventional, ["down"] * 4, ["down", "down", "down", "up"])
    assert result.calibration_error == pytest.approx(0.25, abs=0.01)


def test_cross_validation_keeps_a_group_out_of_its_own_training():
    # Each speaker has words of their own, so only a leak could get them right.
    strings = [letter * 3 for letter in "abcdef" for _ in range(5)]
    speakers = np.repeat([*"zyxwvu"], 5)
    by_speaker = ss.cross_validate(ss.StringLVQ(), strings, strings, speakers)
    assert by_speaker.fold_error_rates == (1, 1, 1, 1, 1)
    assert by_speaker.folds[::5].tolist() == [0, 4, 3, 2, 1, 0]
    mixed = ss.cross_validate(ss.StringLVQ(), strings, strings)
    assert mixed.predictions.tolist() == strings


def test_a_conventional_dictionary_is_the_same_in_every_fold(conventional):
    strings, labels = ["up", "dun", "don", "up", "left"], ["up", "up", "down", "up", "left"]
    result = ss.cross_validate(conventional, strings, labels, folds=2)
    assert (result.predictions == conventional.predict(strings)).all()


def test_what_cannot_be_evaluated_is_refused(conventional):
    with pytest.raises(ss.StringSOMError, match="two groups"):
        ss.cross_validate(conventional, ["up", "up"], ["up", "up"], ["anyone", "anyone"])
    with pytest.raises(ss.StringSOMError, match="no strings"):
        ss.evaluate(conventional, [], [])
    with pytest.raises(ss.StringSOMError, match="all text or all numbers"):
        _ = ss.evaluate(conventional, ["up"], [1]).error_rate


def test_costs_learned_from_labels_serve_averages_and_maps():
    random = np.random.default_rng(0)
    words = np.repeat(["pilvi", "lappi", "villa"], 40)
    strings = ["".join("1" if s == "l" and random.random() < 0.3 else s for s in w) for w in words]
    model = ss.learn_costs(strings, words)
    assert model.confusions(1)[0][:2] == ("l", "1")
    assert ss.median(["pi1vi", "pi1vi", "pilvi"], metric=model) == "pilvi"
    assert set(ss.StringSOM((3, 1), metric=model).fit(strings).prototypes_) == set(words)


def test_a_weighted_report_does_not_pass_its_rate_off_as_that_of_the_counts():
    model = ss.StringLVQ.from_dictionary({"up": ["AP"], "go": ["GO"]})
    data = ["AP", "GO"], ["up", "up"]
    assert repr(ss.evaluate(model, *data)) == "ErrorReport(1 error in 2: 50.00%)"
    weighted = ss.evaluate(model, *data, [99, 1])
    assert repr(weighted) == "ErrorReport(1 error in 2, with 1.00% of the weight)"
