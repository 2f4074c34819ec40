import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import stringsom as ss
from stringsom.maps.grid import Grid
from stringsom.maps.matching import Matcher
from stringsom.maps.training.run import Checkpoint
from stringsom.runtime.chunks import Shared
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels

WORDS = ["helsinki", "tampere", "turku", "oulu", "rovaniemi", "kuopio"]
STRINGS = [copy for seed, word in enumerate(WORDS) for copy in ss.garble(word, 60, 0.25, seed)]
LABELS = np.repeat(WORDS, 60)


@pytest.fixture(scope="module")
def som():
    return ss.StringSOM((7, 5)).fit(STRINGS, LABELS)


def test_the_map_holds_the_originals_in_order_with_no_dead_unit(som):
    assert set(WORDS) <= set(som.prototypes_)
    assert som.edge_distances_.mean() < 0.7 * ss.cdist(som.prototypes_, som.prototypes_).mean()
    assert som.hits_.min() > 0
    assert (som.predict_labels(STRINGS) == LABELS).mean() > 0.95


def test_the_map_grows_through_the_papers_shapes():
    history = ss.StringSOM(method="paper").fit(STRINGS).history_
    assert list(dict.fromkeys(record[:2] for record in history)) == [(4, 3), (7, 5), (13, 9)]


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
def test_winners_and_measures_follow_from_the_table_of_distances(topology):
    som = ss.StringSOM((7, 5), topology=topology, radius=0.5).fit(STRINGS)
    table, rows = som.transform(STRINGS), np.arange(len(STRINGS))
    gaps = np.linalg.norm(som.positions_[:, None] - som.positions_, axis=2)
    neighbours = np.isclose(gaps, 1)
    missing = neighbours.sum(0).max() - neighbours.sum(0)
    surroundings = table @ neighbours / neighbours.sum(0) + missing / 8
    winners = np.where(table == table.min(1, keepdims=True), surroundings, np.inf).argmin(1)
    assert np.array_equal(som.predict(STRINGS), winners)
    assert np.array_equal(som.labels_, winners)
    assert np.array_equal(som.hits_, np.bincount(winners, minlength=35))
    assert som.quantization_error_ == som.quantization_error(STRINGS) == table.min(1).mean()

    table[rows, winners] = 99
    is_second = table == table.min(1, keepdims=True)
    errors = (is_second & (gaps[winners] > 1.5)).sum(1) / is_second.sum(1)
    assert ((errors > 0) & (errors < 1)).any()
    assert som.topographic_error_ == som.topographic_error(STRINGS) == pytest.approx(errors.mean())
    between = ss.cdist(som.prototypes_, som.prototypes_)
    np.testing.assert_allclose(som.u_matrix_, (between * neighbours).sum(0) / neighbours.sum(0))


@pytest.mark.parametrize("settings", [{}, {"method": "paper"}, {"metric": "learned"}])
def test_the_seed_alone_decides_the_map(settings):
    strings = STRINGS + ss.garble("jyväskylä", 6000)
    one = ss.StringSOM(n_jobs=1, **settings).fit(strings)
    other = ss.StringSOM(n_jobs=4, **settings).fit(strings[::-1])
    assert np.array_equal(other.transform(STRINGS), one.transform(STRINGS))
    assert ss.StringSOM(random_state=1, **settings).fit(strings).prototypes_ != one.prototypes_


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
def test_the_default_is_ordered_and_order_0_fits_best(topology):
    strings, unseen = (
        [copy for word in WORDS for copy in ss.garble(word, 400, 0.3, seed)] for seed in range(2)
    )
    default, fitting, paper = (
        ss.StringSOM((6, 4), topology=topology, **settings).fit(strings)
        for settings in ({}, {"order": 0}, {"method": "paper"})
    )
    assert default.topographic_error(unseen) < min(0.05, paper.topographic_error(unseen))
    assert fitting.quantization_error_ < paper.quantization_error_
    assert default.quantization_error_ < 1.1 * paper.quantization_error_
    assert len(set(default.prototypes_)) == len(default.prototypes_)


@pytest.mark.parametrize("settings", [{}, {"method": "paper"}, {"metric": "learned"}])
def test_prototypes_keep_the_length_of_equally_long_sequences_or_take_a_given_one(settings):
    ends = np.sort(np.random.default_rng(0).integers(25, size=(80, 2)))
    lives = ["s" * school + "u" * (work - school) + "w" * (24 - work) for school, work in ends]
    settings = {"metric": ss.WeightedLevenshtein(substitution=2), **settings}
    assert set(map(len, ss.StringSOM((3, 2), **settings).fit(lives).prototypes_)) == {24}
    assert set(map(len, ss.StringSOM((6, 5), length=6, **settings).fit(STRINGS).prototypes_)) == {6}


@pytest.mark.parametrize("average", ["median", "mean"])
@pytest.mark.parametrize(
    "metric",
    [
        "osa",
        "feature",
        "tfidf",
        "relative-levenshtein",
        "learned",
        ss.WeightedLevenshtein(0.5),
        lambda a, b: len(set(a) ^ set(b)),
    ],
)
def test_every_metric_and_average_separates_two_words(metric, average):
    strings = [list(string) for string in STRINGS[:120:4]]
    som = ss.StringSOM((2, 1), average, metric).fit(strings, LABELS[:120:4])
    assert som.predict_labels([list(word) for word in WORDS[:2]]).tolist() == WORDS[:2]


@pytest.mark.parametrize("metric", ["levenshtein", "learned"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 1), (6, 6)])
@pytest.mark.parametrize("strings", [["same"] * 5, [""], ["", "a", "bbbb"]])
def test_fewer_distinct_strings_than_units(shape, strings, metric):
    som = ss.StringSOM(shape, metric=metric).fit(strings, ["label"] * len(strings))
    assert len(som.prototypes_) == len(som.u_matrix_) == shape[0] * shape[1]
    assert set(strings) <= set(som.prototypes_) or shape == (1, 1)
    assert som.predict_labels(["unseen"]).tolist() == ["label"]
    assert som.predict([]).shape == (0,)


def test_as_many_distinct_strings_as_units_get_a_unit_each():
    strings = list(dict.fromkeys(STRINGS))[::25][:10]
    assert sorted(ss.StringSOM((5, 2)).fit(strings).prototypes_) == sorted(strings)


def test_a_map_saved_in_format_1_gives_the_same_answers():
    som = ss.load(Path(__file__).parents[1] / "fixtures" / "map-format-1.som")
    units, distances = som.match(["helsnki", "tampre", "turkuu", ""])
    assert (units.tolist(), distances.tolist()) == ([0, 2, 1, 4], [0.5, 0.0, 1.0, 2.0])
    assert som.predict_labels(["helsnki", "tampre"]).tolist() == ["helsinki", "tampere"]
    assert som.metric_ == ss.WeightedLevenshtein(0.5, substitutions={("a", "e"): 0.25})


def test_a_map_of_protein_length_strings():
    draw = np.random.default_rng(0)
    originals = ["".join(draw.choice(list("ACDEFGHIKLMNPQRSTVWY"), 300)) for _ in range(2)]
    strings = [copy for original in originals for copy in ss.garble(original, 30, 0.1)]
    assert set(ss.StringSOM((2, 1)).fit(strings).prototypes_) == set(originals)


def test_weights_count_like_copies():
    weights = np.arange(len(STRINGS)) % 3
    weighted = ss.StringSOM((4, 3)).fit(STRINGS, sample_weight=weights)
    copied = ss.StringSOM((4, 3)).fit(np.repeat(STRINGS, weights))
    assert weighted.prototypes_ == copied.prototypes_
    assert np.array_equal(weighted.hits_, copied.hits_)


def test_it_works_inside_scikit_learn(som):
    pipeline = make_pipeline(clone(som), RidgeClassifier())
    assert cross_val_score(pipeline, STRINGS, LABELS, cv=2).min() > 0.9
    search = GridSearchCV(ss.StringSOM(), {"shape": [(1, 1), (4, 3)]}, cv=2).fit(STRINGS)
    assert search.best_params_ == {"shape": (4, 3)}
    assert np.array_equal(pickle.loads(pickle.dumps(som)).predict(STRINGS), som.labels_)
    with pytest.raises(NotFittedError):
        clone(som).predict(STRINGS)


def test_a_saved_map_goes_on_with_new_strings_and_keeps_the_old(som, tmp_path):
    som.save(tmp_path / "map.som")
    loaded = ss.load(tmp_path / "map.som")
    assert loaded.get_params() == som.get_params()
    for name in ("prototypes_", "labels_", "hits_", "unit_labels_", "history_", "u_matrix_"):
        assert np.array_equal(getattr(loaded, name), getattr(som, name))
    loaded.partial_fit(ss.garble("jyväskylä", 80, 0.2), ["jyväskylä"] * 80)
    assert {*WORDS, "jyväskylä"} <= set(loaded.prototypes_)
    assert loaded.predict_labels([*WORDS, "jyväskylä"]).tolist() == [*WORDS, "jyväskylä"]
    assert loaded.hits_.sum() == len(STRINGS) + 80


@pytest.mark.parametrize("settings", [{}, {"method": "paper"}, {"metric": "learned"}])
def test_a_run_that_is_stopped_after_any_round_resumes_to_the_same_map(
    settings, tmp_path, monkeypatch
):
    som, save = ss.StringSOM((7, 5), **settings).fit(STRINGS, LABELS), Checkpoint.save

    def save_and_stop(checkpoint, path):
        save(checkpoint, path)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)
    resumed = ss.StringSOM((7, 5), checkpoint=tmp_path / "run", **settings)
    for _ in som.history_:
        with pytest.raises(KeyboardInterrupt):
            resumed.fit(STRINGS, LABELS)
    with pytest.raises(ss.InputError, match="not a checkpoint of these strings"):
        resumed.fit(STRINGS[1:])
    assert resumed.fit(STRINGS, LABELS).prototypes_ == som.prototypes_
    assert resumed.history_ == som.history_
    assert not list(tmp_path.iterdir())


def test_tokens_and_characters_are_not_confused(som):
    with pytest.raises(ss.InputTypeError, match="join"):
        som.predict([["a", "b"]])
    with pytest.raises(ss.InputTypeError, match="split"):
        ss.StringSOM((1, 1)).fit([["a", "b"]]).predict(["a b"])


@pytest.mark.parametrize(
    "bad",
    [
        {"shape": 3},
        {"average": "mode"},
        {"radius": -1},
        {"topology": ""},
        {"order": -1},
        {"method": "best"},
        {"length": "all"},
        {"method": "paper", "metric": "learned"},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(ss.InputError):
        ss.StringSOM(**bad).fit(STRINGS)


def test_sammon_keeps_distances_for_landmarks_and_for_the_rest():
    strings = ["a" * i + "b" * j for i in range(36) for j in range(36)]
    points = ss.sammon(strings)
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    assert np.corrcoef(gaps.ravel(), ss.cdist(strings, strings).ravel())[0, 1] > 0.97


def test_matching_anew_only_where_units_changed_gives_the_winners_of_a_full_match():
    grid, metric = Grid(30, 20), ss.Levenshtein()
    strings = Shared(pack(STRINGS + ss.garble("kotka", 2000)))
    picks = np.arange(len(grid))
    before = strings.value[picks]
    old = Matcher(before, metric, grid).match(strings, 2360, 1)
    assert np.array_equal(old.distances, ss.cdist(strings.value, before).min(1))
    picks[::41] += 900
    matcher = Matcher(strings.value[picks], metric, grid)
    full, updated = matcher.match(strings, 2360, 1), matcher.rematch(strings, before, old, 1)
    assert (full.winners != old.winners).any()
    assert np.array_equal(updated[:2], full[:2])


def test_winners_through_an_index_are_those_of_the_scan(monkeypatch):
    strings = Shared(pack(STRINGS + ss.garble("kotka", 500)))
    matcher = Matcher(strings.value[::4][:200], ss.Levenshtein(), Grid(20, 10))
    index = ss.Index(matcher.prototypes)
    monkeypatch.setattr("stringsom.maps.matching.quicker_index", lambda *_: index)
    by_index, by_scan = matcher.winners(strings, 860, 1), matcher.match(strings, 860, 1)
    assert np.array_equal(by_index[:2], by_scan[:2])


def test_refinement_adds_no_spell_to_sequences_of_states():
    ends = np.sort(np.random.default_rng(0).integers(41, size=(300, 2)))
    lives = ["s" * school + "u" * (work - school) + "w" * (40 - work) for school, work in ends]
    for prototype in ss.StringSOM((6, 5)).fit(lives).prototypes_:
        assert re.fullmatch("s*u*w*", prototype)
