import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import stringsom as ss
from stringsom.recognition import learned, nearest
from stringsom.recognition.training_set import TrainingSet

METHODS = ["learned", "paper"]
FIXTURES = Path(__file__).parents[1] / "fixtures"


def mumbled(count, seed):
    """Four words in which the recognizer mostly hears 'b' for 'p' and 'd' for 't'."""
    random, words = np.random.default_rng(seed), ["pata", "kata", "pana", "sana"]
    heard = {"p": "pbbb", "t": "tddd", "a": "aaae"}
    labels = np.repeat(words, count)
    spoken = ["".join(random.choice([*heard.get(s, s)]) for s in word) for word in labels]
    return [ss.garble(word, 1, 0.25, n)[0] for n, word in enumerate(spoken)], labels


@pytest.mark.kernels
def test_it_beats_the_nearest_neighbour_with_a_tenth_of_the_strings(trained, garbled):
    (strings, labels), (tests, truth) = garbled(60), garbled(100, seed=1)
    neighbour_errors = (labels[ss.cdist(tests, strings).argmin(axis=1)] != truth).sum()
    assert (trained.predict(tests) != truth).sum() < 0.8 * neighbour_errors
    assert len(trained.prototypes_) <= len(strings) / 10


def test_the_likeliest_pronunciations_are_the_words_behind_the_noise(garbled):
    lvq = ss.StringLVQ().fit(*garbled(80, 0.3))
    for word, entries in lvq.pronunciations().items():
        strings, probabilities = zip(*entries, strict=True)
        assert word in strings[:2]
        assert len(set(strings)) == len(strings)
        assert sum(probabilities) == pytest.approx(1)
        assert list(probabilities) == sorted(probabilities, reverse=True)


def test_a_class_gets_a_prototype_for_each_of_its_forms_and_no_more():
    lvq = ss.StringLVQ().fit(["yes", "aye"] * 50 + ["no"] * 100, [1] * 100 + [0] * 100)
    assert sorted(zip(lvq.prototype_labels_, lvq.prototypes_, strict=True)) == [
        (0, "no"),
        (1, "aye"),
        (1, "yes"),
    ]
    assert lvq.prototype_weights_ == pytest.approx([1, 0.5, 0.5], abs=0.02)


def test_max_prototypes_is_a_limit(garbled):
    assert len(ss.StringLVQ(max_prototypes=11).fit(*garbled(60)).prototypes_) in range(9, 12)


def test_rounds_of_lvq_lower_the_training_error(garbled):
    strings, labels = garbled(60, 0.8)
    before, after = (ss.StringLVQ(rounds=n).fit(strings, labels) for n in (0, 5))
    assert 1 - after.score(strings, labels) < 0.8 * (1 - before.score(strings, labels))
    assert after.history_.rounds == len(after.history_.validation_error) == 5


def test_probabilities_are_calibrated_on_new_strings(garbled):
    lvq = ss.StringLVQ().fit(*garbled(150, 0.9))
    strings, labels = garbled(400, 0.9, seed=1)
    result = ss.evaluate(lvq, strings, labels)
    assert result.error_rate > 0.05
    among_known = replace(result, confidences=lvq.predict_proba(strings).max(axis=1))
    assert among_known.calibration_error < 0.04


@pytest.mark.parametrize("method", METHODS)
def test_predictions_rankings_and_probabilities_agree(method, garbled):
    lvq, (tests, _) = ss.StringLVQ(method).fit(*garbled(30)), garbled(20, 0.9, seed=1)
    probabilities, ranking = lvq.predict_proba(tests), lvq.top(tests, 3, min_confidence=0.5)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (lvq.classes_[probabilities.argmax(axis=1)] == lvq.predict(tests)).all()
    assert (ranking.labels[:, 0] == lvq.predict(tests)).all()
    known = ranking.probabilities[:, :1] / probabilities.max(axis=1, keepdims=True)
    assert (known <= 1).all()
    assert ranking.probabilities == pytest.approx(known * -np.sort(-probabilities)[:, :3])
    assert (ranking.accepted == (ranking.probabilities[:, 0] >= 0.5)).all()
    assert lvq.explain(tests[0]).probability == pytest.approx(ranking.probabilities[0, 0], 1e-4)
    assert 0 < ranking.accepted.sum() < len(tests)
    assert lvq.top(tests, 99).labels.shape == (len(tests), 8)
    assert lvq.predict([]).shape == (0,)
    assert lvq.predict_proba([]).shape == (0, 8)


@pytest.mark.kernels
def test_an_explanation_aligns_the_string_with_a_prototype_of_its_class(trained):
    explanation = trained.explain("hitasti?")
    assert explanation.label == "hitaasti"
    assert explanation.rival == trained.top(["hitasti?"], 2).labels[0, 1]
    assert explanation.prototype in dict(trained.pronunciations()["hitaasti"])
    assert "".join(step.source for step in explanation.edits.steps) == "hitasti?"
    assert "".join(step.target for step in explanation.edits.steps) == explanation.prototype
    assert str(explanation).startswith("hitaasti (")
    assert trained.explain("hitasti?", label="seis").rival == "hitaasti"


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.text("ab\0é🙂", max_size=6), st.integers(0, 3)), min_size=1, max_size=25),
    st.sampled_from(METHODS),
)
def test_any_small_training_set_gives_finite_probabilities(rows, method):
    strings, labels = zip(*rows, strict=True)
    lvq = ss.StringLVQ(method, shape=(2, 2)).fit(strings, labels)
    tests = ["", "unseen", "a" * 300, *strings]
    assert lvq.predict_proba(tests).sum(axis=1) == pytest.approx(1)
    assert lvq.explain("").label == lvq.predict([""])[0]
    assert set(lvq.prototype_labels_) == set(labels)
    assert all(string for entries in lvq.pronunciations().values() for string, _ in entries)


def test_one_sample_a_class_is_enough():
    lvq = ss.StringLVQ().fit(["left", "right", ""], ["l", "r", "silence"])
    assert lvq.predict(["lft", "rightX", ""]).tolist() == ["l", "r", "silence"]


def test_a_rare_class_is_still_found():
    strings = ss.garble("vasemmalle", 1000, 0.4) + ss.garble("oikealle", 3, 0.4)
    lvq = ss.StringLVQ().fit(strings, [0] * 1000 + [1] * 3)
    assert lvq.predict(ss.garble("oikealle", 100, 0.3, 1)).mean() > 0.75
    assert lvq.predict(ss.garble("vasemmalle", 100, 0.3, 1)).mean() < 0.03


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_weights_settle_a_disputed_string_at_any_scale(method, scale):
    strings, labels = ["ab", "ab", "xy", "uv", "zz"], [0, 1, 0, 1, 2]
    for winner, weights in enumerate([[9, 1, 1, 9, 0], [1, 9, 9, 1, 0]]):
        lvq = ss.StringLVQ(method).fit(strings * 12, labels * 12, np.tile(weights, 12) * scale)
        assert lvq.predict(["ab"]) == winner
        assert lvq.classes_.tolist() == [0, 1]


@pytest.mark.parametrize("form", [list, tuple, str.encode])
def test_prototypes_come_in_the_form_that_was_given(form):
    lvq = ss.StringLVQ().fit([form("up"), form("down")], [0, 1])
    assert lvq.prototypes_ == [form("up"), form("down")]
    assert lvq.predict([form("dawn")]) == 1


@pytest.mark.kernels
@pytest.mark.parametrize("length", [40, 200, learned.MAX_OWN_LENGTH + 200])
def test_long_strings_neither_overflow_nor_underflow(length):
    random = np.random.default_rng(0)
    first, second = ("".join(random.choice([*"ACDEFGHIKLMNPQRSTVWY"], length)) for _ in range(2))
    lvq = ss.StringLVQ(rounds=1).fit(
        ss.garble(first, 3, 0.1) + ss.garble(second, 3, 0.1), [*"aaabbb"]
    )
    assert lvq.predict_proba([second, first[: length // 2 + 9]]).round(1).tolist() == [
        [0, 1],
        [1, 0],
    ]


def test_long_reads_of_close_classes_share_their_costs_and_are_told_apart():
    ancestor = "".join(np.random.default_rng(0).choice([*"ACGT"], 450))
    alleles = ss.garble(ancestor, 4, 0.02, alphabet="ACGT")
    reads = np.array([ss.garble(one, 20, 0.1, seed, "ACGT") for seed, one in enumerate(alleles)])
    labels = np.arange(4).repeat(10)
    lvq = ss.StringLVQ().fit(reads[:, :10].ravel(), labels)
    assert isinstance(lvq.metric_, ss.EditModel)
    assert lvq.history_.rounds == 0
    assert lvq.score(reads[:, 10:].ravel(), labels) > 0.95


@pytest.mark.parametrize("row", [0, 4])
def test_one_overlong_string_does_not_change_the_method(row, garbled):
    strings, labels = garbled(60)
    strings[row] = "a" * 5000
    assert ss.StringLVQ().fit(strings, labels).history_.rounds > 0


@pytest.mark.parametrize("length", [999, 5000])
def test_a_long_row_in_a_class_of_its_own_is_read_only_in_part(length, garbled, tmp_path):
    strings, labels = garbled(60)
    long = "x" * length
    ss.StringLVQ().fit([*strings, long], [*labels, "long"]).save(tmp_path / "model")
    lvq = ss.load(tmp_path / "model")
    assert max(map(len, lvq.prototypes_)) == 64
    assert lvq.history_.rounds > 0
    assert lvq.top([long], min_confidence=0.5).accepted.all()
    assert lvq.explain(long).label == "long"


def test_long_rows_that_start_alike_are_read_until_they_differ(garbled):
    strings, labels = garbled(60)
    long = ["x" * 100 + letter * 500 for letter in "yz"]
    lvq = ss.StringLVQ().fit([*strings, *long], [*labels, "y", "z"])
    assert max(map(len, lvq.prototypes_)) == 256
    assert lvq.predict(long).tolist() == ["y", "z"]


@pytest.mark.parametrize(("shared", "metric"), [(0, ss.Levenshtein), (190, ss.EditModel)])
def test_long_strings_get_learned_costs_only_if_their_classes_are_close(shared, metric):
    first, second = ("".join(np.random.default_rng(seed).choice([*"ACGT"], 200)) for seed in (0, 1))
    originals = [first, first[:shared] + second[shared:]]
    strings = [copy for original in originals for copy in ss.garble(original, 10, 0.1)]
    lvq = ss.StringLVQ().fit(strings, [0] * 10 + [1] * 10)
    assert isinstance(lvq.metric_, metric)
    assert lvq.top(originals, min_confidence=0.5).accepted.all()
    assert lvq.predict(originals).tolist() == [0, 1]


def test_more_than_65536_distinct_tokens_work():
    strings = [
        [label, *range(10 + 7 * row, 17 + 7 * row)] for row, label in enumerate([0, 1] * 4800)
    ]
    lvq = ss.StringLVQ().fit(strings, [0, 1] * 4800)
    assert lvq.predict([[1, -1, -2], [0, -1, -2]]).tolist() == [1, 0]


def test_a_dictionarys_words_need_no_samples():
    strings, labels = mumbled(100, 0)
    dictionary = {"pata": ["pata"], "tippi": ["tippi"], "tukku": "tukku"}
    lvq = ss.StringLVQ(dictionary=dictionary).fit(strings, labels)
    assert lvq.predict(["dibbi", "dukku", "bada"]).tolist() == ["tippi", "tukku", "pata"]
    assert lvq.pronunciations()["tippi"] == [("tippi", 1.0)]


def test_learning_halves_the_errors_of_a_conventional_dictionary():
    (strings, labels), tests = mumbled(100, 0), mumbled(200, 1)
    conventional = ss.StringLVQ.from_dictionary({word: [word] for word in labels.tolist()})
    lvq = ss.StringLVQ().fit(strings, labels)
    assert ss.evaluate(lvq, *tests).errors < ss.evaluate(conventional, *tests).errors / 2


def test_it_can_start_from_a_trained_map(garbled):
    strings, labels = garbled(40, 0.3)
    som = ss.StringSOM((5, 4)).fit(strings)
    lvq = ss.StringLVQ(som=som).fit(strings, labels)
    assert lvq.som_ is som
    assert lvq.score(*garbled(30, 0.3, seed=1)) > 0.97
    assert clone(lvq).fit(strings, labels).som_.prototypes_ == som.prototypes_


@pytest.mark.parametrize("average", ["median", "mean"])
def test_the_papers_method_fine_tunes_the_labelled_map(average, garbled):
    strings, labels = garbled(60, 0.9)
    plain, tuned = (
        ss.StringLVQ("paper", average=average, rounds=rounds).fit(strings, labels)
        for rounds in (0, None)
    )
    assert sorted(plain.prototypes_) == sorted(plain.som_.prototypes_)
    assert (len(tuned.prototypes_), tuned.som_.average) == (81, average)
    assert (np.diff(tuned.history_.training_error) <= 0).all()
    assert tuned.history_.training_error[-1] == pytest.approx(1 - tuned.score(strings, labels))
    assert tuned.score(strings, labels) > plain.score(strings, labels) + 0.03
    distances = ss.cdist(strings, tuned.prototypes_)
    is_predicted = tuned.predict(strings)[:, None] == tuned.prototype_labels_
    assert (np.where(is_predicted, distances, 99).min(axis=1) == distances.min(axis=1)).all()


def test_lvq_stays_bounded_when_other_classes_outweigh_a_prototypes_own():
    lvq = ss.StringLVQ("paper", shape=(1, 1)).fit(["abc"] * 20, range(20))
    assert set(lvq.prototypes_) == {"abc"}


def test_of_equally_near_entries_the_longer_wins():
    assert ss.StringLVQ.from_dictionary({0: "up", 1: "cups"}).predict(["ups"]) == 1


def test_a_very_large_dictionary_is_searched_exactly():
    random = np.random.default_rng(0)
    words = sorted({"".join(random.choice([*"abcdefgh"], 7)) for _ in range(5000)})
    assert len(words) > nearest.MAX_FULLY_RANKED
    lvq = ss.StringLVQ.from_dictionary({word: [word, word + "s"] for word in words})
    queries = [word[1:] for word in words[:1100]]
    distances = ss.cdist(queries, lvq.prototypes_).reshape(len(queries), -1, 2).min(axis=2)
    ranking = lvq.top(queries, 10)
    assert (ranking.labels[:, 0] == lvq.predict(queries)).all()
    found = np.take_along_axis(distances, lvq.classes_.searchsorted(ranking.labels), axis=1)
    assert (found == np.sort(distances)[:, :10]).all()
    probabilities = -np.sort(-lvq.predict_proba(queries[:50]))[:, :10]
    assert ranking.probabilities[:50] / ranking.probabilities[:50].sum(1, keepdims=True) == (
        pytest.approx(probabilities)
    )


def test_a_very_large_dictionary_learns_shared_costs(monkeypatch):
    monkeypatch.setattr(learned, "MAX_OWN_WEIGHTS", 0)
    strings, labels = mumbled(4, 0)
    dictionary = {word: [word] for word in ["pata", "kata", "pana", "sana", "tapa", "dana"]}
    lvq = ss.StringLVQ(dictionary=dictionary).fit(strings, labels)
    distances = ss.cdist(strings, lvq.prototypes_, lvq.metric_)
    assert isinstance(lvq.metric_, ss.EditModel)
    assert (lvq.predict(strings) == lvq.prototype_labels_[distances.argmin(axis=1)]).all()


def test_held_out_samples_are_whole_groups_and_never_a_whole_class():
    labels, groups = np.r_[np.arange(100) % 2, 2], np.r_[np.arange(100) // 10, 9]
    is_held = TrainingSet.of(["a"] * 101, labels, None).held_out(groups)
    assert np.flatnonzero(is_held).tolist() == [*range(40, 50), *range(90, 100)]


@pytest.mark.parametrize("method", METHODS)
def test_results_do_not_depend_on_the_threads(method, garbled):
    strings, labels = garbled(400)
    one, two = (ss.StringLVQ(method, n_jobs=n).fit(strings, labels) for n in (1, 2))
    assert one.prototypes_ == two.prototypes_
    assert (one.predict_proba(strings) == two.predict_proba(strings)).all()
    assert one.predict_proba(strings[5:6])[0] == pytest.approx(one.predict_proba(strings)[5])


def test_it_works_in_scikit_learns_tools(garbled):
    strings, labels = garbled(15, 0.3)
    pipeline = make_pipeline(FunctionTransformer(lambda column: column.str.upper()), ss.StringLVQ())
    assert cross_val_score(pipeline, pd.Series(strings), labels, cv=3).min() > 0.85
    search = GridSearchCV(ss.StringLVQ(), {"method": METHODS}, cv=2).fit(strings, labels)
    assert search.best_score_ > 0.85


@pytest.mark.parametrize("method", [*METHODS, "dictionary"])
def test_saving_and_pickling_keep_everything(method, garbled, tmp_path):
    strings, labels = garbled(20)
    lvq = ss.StringLVQ(method, dictionary={"seis": ["seis"], "aja": ["aja"]}).fit(strings, labels)
    probabilities = lvq.predict_proba(strings)
    lvq.save(tmp_path / "words.som")
    for copy in (ss.load(tmp_path / "words.som"), pickle.loads(pickle.dumps(lvq))):
        assert (copy.predict_proba(strings) == probabilities).all()
        assert (copy.top(strings).probabilities == lvq.top(strings).probabilities).all()
        assert copy.history_.held_out_error == lvq.history_.held_out_error
        assert copy.get_params() == lvq.get_params()
        assert copy.pronunciations() == lvq.pronunciations()
        assert (copy.history_.training_error == lvq.history_.training_error).all()


def test_a_file_whose_costs_do_not_fit_its_prototypes_is_refused(trained, tmp_path, monkeypatch):
    state = trained._scorer._state()
    damaged = {**state, "weights": state["weights"][1:]}
    monkeypatch.setattr(type(trained._scorer), "_state", lambda _: damaged)
    trained.save(tmp_path / "words.som")
    with pytest.raises(ss.StringSOMError, match="cannot be opened"):
        ss.load(tmp_path / "words.som")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: ss.StringLVQ().fit([], []), "no strings"),
        (lambda: ss.StringLVQ().fit(["a"], None), "a label for each"),
        (lambda: ss.StringLVQ().fit(["a", "b"], ["x"]), "2 strings but 1 labels"),
        (lambda: ss.StringLVQ().fit(["a", "b"], ["x", None]), "row 1"),
        (lambda: ss.StringLVQ().fit("ab", "xy"), "put it in a list"),
        (lambda: ss.StringLVQ().fit(["a"], [0], [-1]), "not negative"),
        (lambda: ss.StringLVQ().fit(["a"], [0], groups=[1, 2]), "2 groups"),
        (lambda: ss.StringLVQ("best").fit(["a"], [0]), "'learned', 'paper'"),
        (lambda: ss.StringLVQ("dictionary").fit(["a"], [0]), "needs a dictionary"),
        (lambda: ss.StringLVQ(rounds=-1).fit(["a"], [0]), "rounds"),
        (lambda: ss.StringLVQ(som="map.som").fit(["a"], [0]), "must be a StringSOM"),
        (lambda: ss.StringLVQ(dictionary={0: [["a"]]}).fit(["a"], [0]), "made of tokens"),
        (lambda: ss.StringLVQ.from_dictionary({"up": []}), "no string for 'up'"),
        (lambda: ss.StringLVQ.from_dictionary(["up"]), "dict of lists"),
        (lambda: ss.StringLVQ().predict(["a"]), "call fit first"),
        (lambda: ss.StringLVQ().fit([["a"]], [0]).predict(["a"]), "str.split"),
        (lambda: ss.StringLVQ().fit(["a"], [0]).top(["a"], min_confidence=50), "from 0 to 1"),
        (lambda: ss.StringLVQ().fit(["a"], [0]).explain("a", label=1), "not one of"),
    ],
)
def test_mistakes_get_clear_errors(action, message):
    with pytest.raises(ss.StringSOMError, match=message):
        action()


def test_real_phones_are_recognized_better_than_by_a_linear_svm(english_phones):
    assert ss.cross_validate(ss.StringLVQ(), *english_phones).error_rate < 0.167


@pytest.mark.parametrize(
    ("method", "labels", "probabilities"),
    [
        ("learned", "pata kata pana sana kata", [0.9778, 0.9918, 0.9925, 0.7172, 0.5897]),
        ("paper", "pata kata sana sana pana", [0.4714, 0.8891, 0.4844, 0.4714, 0.8463]),
    ],
)
def test_a_recognizer_of_the_first_release_still_opens(method, labels, probabilities, tmp_path):
    lvq, strings = (
        ss.load(FIXTURES / f"recognizer-{method}.som"),
        ["bade", "kda", "pene?", "ana", ""],
    )
    assert lvq.predict(strings).tolist() == labels.split()
    assert lvq.predict_proba(strings).max(axis=1) == pytest.approx(probabilities, abs=1e-3)
    confidences = lvq.top(["kada", "", "N/A", "hello world"]).probabilities[:, 0]
    assert confidences[0] > 0.5 > 0.3 > confidences[1:].max()
    lvq.save(tmp_path / "again.som")
    assert (
        ss.load(tmp_path / "again.som").top(strings).probabilities == lvq.top(strings).probabilities
    ).all()


def test_a_recognizer_of_format_2_still_opens():
    lvq = ss.load(FIXTURES / "recognizer-format-2.som")
    best = lvq.top(["bade", "kda", "pene?", "N/A"])
    assert best.labels[:3, 0].tolist() == ["pata", "kata", "pana"]
    assert best.probabilities[:, 0] == pytest.approx([0.9593, 0.9956, 0.6973, 0.0], abs=1e-3)
    assert lvq.history_.held_out_error == pytest.approx(0.125, abs=1e-3)
    assert "pata" in dict(lvq.pronunciations()["pata"])
