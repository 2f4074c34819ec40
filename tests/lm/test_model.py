import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import stringsom as ss
from stringsom.decoding import utterances
from stringsom.formats.corpora.conllu import read_conllu
from stringsom.formats.hypotheses.reading import read_hypotheses
from stringsom.lm import CKYSOM, LanguageModel, NBest, SimpleSOM, Word
from stringsom.lm.architectures import ARCHITECTURES
from stringsom.lm.morphology.classes import FIRST_FEATURE, WordClasses
from stringsom.lm.morphology.sentences import text_of
from stringsom.storage.container import read_container, write_container

# The treebank has neither word, so only their endings show which pair agrees.
AGREEING, CLASHING = "zielony kot stoi za zielonoju żyrafą", "zielony kot stoi za zielonym żyrafą"
DESIGNS = [
    *({"architecture": name} for name in ARCHITECTURES if name != "ngram"),
    *(
        {"architecture": "simple", "reading": name}
        for name in ("hits", "error", "backoff", "counts")
    ),
    {"architecture": "window", "reading": "counts"},
    {"architecture": "cky", "use_trees": False},
    {"architecture": "simple", "tagset": "positional"},
]


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: "-".join(map(str, design.values())))
def test_every_design_learns_agreement_and_survives_saving(design, treebank, tmp_path):
    model = LanguageModel(shape=(7, 7), **design).fit(treebank)
    good, bad = model.score([AGREEING, CLASHING])
    assert good > bad
    model.save(tmp_path / "m.som")
    loaded = ss.load(tmp_path / "m.som")
    assert loaded.score([AGREEING, CLASHING]).tolist() == [good, bad]
    assert loaded.describe() == model.describe()


def test_the_word_ngram_alone_cannot_tell(treebank):
    good, bad = LanguageModel("ngram").fit(treebank).score([AGREEING, CLASHING])
    assert good == bad


@pytest.mark.kernels
@pytest.mark.parametrize("architecture", ["default", "window"])
@pytest.mark.parametrize("corpus", [["a"], ["a a a"] * 20, [[Word("a", upos="X", head=-1)]]])
def test_a_tiny_corpus_gives_finite_scores(architecture, corpus):
    scores = LanguageModel(architecture, shape=(2, 2)).fit(corpus).score(["", "a", "b a c", "…"])
    assert np.isfinite(scores).all()


def test_the_order_free_map_scores_a_sentence_and_its_reverse_alike(treebank):
    model = LanguageModel("order-free", shape=(4, 4)).fit(treebank)
    forward, backward = model.measure([AGREEING, " ".join(AGREEING.split()[::-1])])["order-free"]
    assert forward == pytest.approx(backward, abs=1e-5)
    assert forward != 0


def test_rules_name_agreement(treebank):
    found = SimpleSOM(shape=(5, 5)).fit(treebank).maps_["pairs"]
    assert found.top_rules(1)[0].text == "adjective and noun, same case, number and gender"
    assert [rule.unit for rule in found.rules()] == list(range(25))
    assert sum(rule.share for rule in found.top_rules()) == pytest.approx(1)


def test_the_chart_shows_its_tree_with_the_preposition_above_its_noun(treebank):
    tree = CKYSOM(shape=(5, 5)).fit(treebank).parse("Zielony kot stoi za zielonoju żyrafą.")
    assert tree.heads == [1, 2, -1, 2, 5, 3]
    assert str(tree).splitlines()[:2] == ["stoi  VERB Sing 3", "  kot  NOUN Nom Sing Masc"]


def test_untagged_text_alone_induces_classes(treebank):
    model = LanguageModel(shape=(5, 5)).fit(map(text_of, treebank))
    units = [set(rule.text.split(", ")) for rule in model.maps_["words"].rules()]
    assert any(len(unit) > 2 and all(word.endswith("oju") for word in unit) for unit in units)
    good, bad = model.score([AGREEING, CLASHING])
    assert good > bad


def test_untagged_text_adds_words_but_no_classes(treebank, model):
    larger = LanguageModel(shape=(5, 5)).fit([*treebank, "Zielona żyrafa."])
    assert larger.measure(["żyrafa"])["unknown"] == 0
    assert larger.describe()["word classes"] == model.describe()["word classes"]


def test_case_and_punctuation_are_ignored_and_kept(model):
    written = "[Muzyka] Zielony kot – stoi za „zielonoju” żyrafą!"
    assert model.score([written]) == model.score([AGREEING])
    (result,) = model.rescore([NBest("u", [CLASHING, written], [-1, -1.1])])
    assert result.text == written


def test_rescoring_adds_the_score_and_leaves_the_lists_alone(tuned, lists):
    before = lists[0].scores.copy()
    (result,) = tuned.rescore(lists[:1])
    expected = before + tuned.score(lists[0].texts)
    assert result.scores.max() == pytest.approx(expected.max(), abs=1e-4)
    assert result.text == lists[0].texts[expected.argmax()]
    assert np.array_equal(lists[0].scores, before)


def test_results_depend_on_neither_threads_nor_chunks(treebank, model, lists, monkeypatch):
    expected = [result.scores.tolist() for result in copy.copy(model).tune(lists).rescore(lists)]
    others = [clone(model).set_params(n_jobs=n).fit(treebank).tune(lists) for n in (1, 3)]
    monkeypatch.setattr(utterances, "HYPOTHESES_A_CHUNK", 25)
    for other in pickle.loads(pickle.dumps(others)):
        assert [result.scores.tolist() for result in other.rescore(lists)] == expected


def test_a_stream_is_read_only_as_far_as_needed(model, lists, monkeypatch):
    def endless():
        while True:
            yield from lists

    monkeypatch.setattr(utterances, "HYPOTHESES_A_CHUNK", 25)
    assert next(model.rescore_stream(endless())).id == "u0"


def test_mistakes_get_clear_errors(model, treebank):
    for mistake, message in [
        (lambda: LanguageModel().score(["a"]), "not trained"),
        (lambda: LanguageModel().fit("train.conllu"), "not a single str"),
        (lambda: LanguageModel().fit([["a", "b"]]), "list of Word"),
        (lambda: LanguageModel().fit([""]), "no words"),
        (lambda: LanguageModel().fit(["a"], ngram="lm.arpa"), "read_arpa"),
        (lambda: LanguageModel("lstm").fit(treebank), "architecture"),
        (lambda: LanguageModel(shape=(1000, 1000)).fit(treebank), "limit"),
        (lambda: LanguageModel(morfeusz=True).fit(["a"]), "XPOS"),
        (lambda: CKYSOM().fit([[Word("a", upos="X", head=3)]]), "outside its sentence"),
        (lambda: SimpleSOM(shape=(2, 2)).fit(treebank).parse("a"), "no chart"),
        (lambda: model.score("a sentence"), "not a single str"),
        (lambda: model.rescore([{"id": "u"}]), "NBest"),
        (lambda: model.evaluate([NBest("u", ["a"], [0])]), "u has no reference"),
        (lambda: NBest("u", ["a", "b"], [0]), "one finite score"),
        (lambda: NBest("u", ["a"], [np.nan]), "one finite score"),
    ]:
        with pytest.raises(ss.StringSOMError, match=message):
            mistake()


@pytest.mark.kernels
def test_a_file_with_any_one_array_spoiled_is_refused_or_harmless(model, tmp_path):
    model.save(tmp_path / "m.som")
    document, arrays = read_container(tmp_path / "m.som")
    refused = 0
    for name, array in arrays.items():
        for spoiled in array[:-1], np.full_like(array, 2**30 if array.itemsize > 1 else 255):
            write_container(tmp_path / "bad.som", document, {**arrays, name: spoiled})
            try:
                assert ss.load(tmp_path / "bad.som").score([AGREEING]).shape == (1,)
            except ss.ModelFileError:
                refused += 1
    assert refused > len(arrays)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("default", [2.6546, 1.6349]), ("window", [4.6753, 4.0092]), ("format-3", [0.2443, -0.4407])],
)
def test_models_saved_by_releases_score_the_same(name, expected):
    model = ss.load(Path(__file__).parents[1] / "fixtures" / f"lm-{name}.som")
    assert model.score([AGREEING, CLASHING]) == pytest.approx(expected, abs=1e-3)
    assert model.rescore([NBest("u", [CLASHING, AGREEING], [-1, -1.1])])[0].text == AGREEING


def test_a_model_of_format_2_with_a_pruned_4_gram_opens_whole_and_saves_again(tmp_path):
    fixtures = Path(__file__).parents[1] / "fixtures"
    ss.load(fixtures / "lm-format-2.som").save(tmp_path / "again.som")
    _, arrays = read_container(fixtures / "lm-format-2.som")
    listed = arrays["5"]  # The word n-grams, padded with -1.
    for path in fixtures / "lm-format-2.som", tmp_path / "again.som":
        model = ss.load(path)
        assert model.score([AGREEING, CLASHING]) == pytest.approx([0.238547, -0.446495], abs=1e-5)
        rows = [block.words for order in (1, 2, 3, 4) for block in model.ngram_.listed(order)]
        assert sorted(row for block in rows for row in block.tolist()) == sorted(
            row[row >= 0].tolist() for row in listed
        )


def test_one_enormous_token_spoils_neither_training_nor_scoring():
    model = LanguageModel(shape=(2, 2)).fit(["the cat sleeps", "x" * 100_001])
    assert np.isfinite(model.score(["y" * 100_001])).all()


def test_pieces_with_punctuation_are_known_to_their_ngrams():
    model = LanguageModel(shape=(2, 2)).fit(["a well-known cat's toy", "well, it is"])
    *_, stems, endings, familiarity = model.decoder_.scorer.local
    for ngram in stems.ngram, endings.ngram, familiarity.letters:
        assert ngram.number(ngram.words).tolist() == list(range(len(ngram.words)))
    assert {"well-", "well"} <= set(stems.ngram.words)


def test_the_default_model_reaches_its_target_on_the_simulated_polish_lists(data_dir):
    folder = data_dir / "polish"
    model = LanguageModel().fit(read_conllu(folder / "train.conllu.gz"))
    model.tune(read_hypotheses(folder / "simulated-tune.jsonl.gz"))
    result = model.evaluate(read_hypotheses(folder / "simulated-test.jsonl.gz"))
    assert (result.first_wer, result.oracle_wer) == pytest.approx((0.1741, 0.0540), abs=1e-4)
    assert result.wer <= 0.087


def test_a_model_whose_features_are_not_text_is_refused(tmp_path):
    WordClasses((7,), [("NOUN",) * (FIRST_FEATURE + 1)]).save(tmp_path / "m.som")
    with pytest.raises(ss.ModelFileError, match="int where str"):
        ss.load(tmp_path / "m.som")
