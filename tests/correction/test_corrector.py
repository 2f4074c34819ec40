import pickle
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import stringsom as ss
from stringsom.correction import Change, Correction, CorrectionReport, blocks
from stringsom.formats import Layout, read_dataset
from stringsom.lm import LanguageModel, NBest, word_error_rate


@pytest.fixture(scope="module")
def trained(model, forms, scanned, sentences):
    return ss.Corrector(None, model, forms, n_jobs=1).fit(scanned[:200], sentences[:200])


def test_training_learns_the_recognizers_errors(trained, scanned, sentences):
    report = trained.evaluate(scanned[200:], sentences[200:])
    assert report.heard_wer == word_error_rate(sentences[200:], scanned[200:]) > 0.2
    assert report.wer < 0.01
    assert report.fixed - report.broken == report.heard_errors - report.errors
    assert trained.correct(["Tlie liarnrner."]) == ["The hammer."]
    assert clone(trained).correct(["Tlie liarnrner."]) != ["The hammer."]


def test_a_long_text_teaches_its_own_errors(forms, sentences):
    corrector, hard = ss.Corrector(words=forms), "before diuuer"
    heard = [text.replace("n", "u", row % 2) for row, text in enumerate(sentences)]
    assert corrector.correct([hard]) == [hard]
    assert corrector.correct([*sentences, hard])[-1] == hard
    assert corrector.correct([*heard, hard])[-1] == "before dinner"


def test_the_language_model_chooses_by_the_context(sentences):
    meant = ["the train was stationary", "we sell fine stationery"]
    corrector = ss.Corrector(language_model=LanguageModel("ngram").fit(sentences + meant * 20))
    assert corrector.correct(["the train was stationry", "we sell fine stationry"]) == meant


def test_a_minimum_confidence_keeps_the_surer_changes(forms):
    heard = ["the neigbour measurd the timbr"]
    (result,) = ss.Corrector(words=forms).review(heard)
    least = sorted(change.confidence for change in result.changes)[1]
    (surer,) = ss.Corrector(words=forms, min_confidence=least).review(heard)
    assert len(result.changes) == 3
    assert surer.changes == tuple(c for c in result.changes if c.confidence >= least)


def test_a_line_of_ten_thousand_words(trained, scanned, sentences):
    heard, meant = " ".join(scanned * 5), " ".join(sentences * 5)
    assert len(meant.split()) > 10_000
    assert trained.evaluate([heard], [meant]).wer < 0.01


def test_transcripts_outvote_the_first_and_keep_its_marks():
    first = "Well, he saw uh ten boats in harbour, and all of them had their sails up at dawn."
    meant = "Well, I saw ten boats in the harbour, and all of them had their sails up at dawn."
    other = meant.replace(",", "")
    heard = [[first, other, other], ["", "Good night.", "good night"]]
    assert ss.Corrector().correct(heard) == [meant, "Good night."]


def test_training_learns_whom_to_believe(sentences):
    wrong = [sentence.replace("hammer", "mirror") for sentence in sentences]
    heard = list(zip(wrong, wrong, sentences, strict=True))
    assert ss.Corrector().correct(heard) == wrong
    corrector = ss.Corrector(n_jobs=1).fit(heard[:200], sentences[:200])
    assert corrector.correct(heard[200:]) == sentences[200:]
    with pytest.raises(ss.InputError, match="3 transcripts"):
        corrector.correct([["a", "b"]])


def test_hypotheses_are_mixed(model):
    texts = [
        "We saw the see by the see.",
        "We saw the sea by the see.",
        "We saw the see by the sea.",
    ]
    heard = NBest("u1", texts, [-1.0, -1.1, -1.1])
    assert ss.Corrector(language_model=model).correct([heard, "come and see"]) == [
        "We saw the sea by the sea.",
        "come and see",
    ]


@pytest.mark.parametrize(
    "heard",
    [[""], ["a"], ["", "b"], [["a", "b"], "c"], [["", ""]], [NBest("u", ["a", "b"], [0, -1])]],
    ids=str,
)
@pytest.mark.parametrize("meant", ["", "a c"])
def test_the_least_training_does_no_harm(heard, meant, forms):
    for words in None, forms:
        corrector = ss.Corrector(words=words, n_jobs=1).fit(heard, [meant] * len(heard))
        assert len(corrector.correct(heard)) == len(heard)
        assert corrector.correct(["the captain"]) == ["the captain"]


def test_a_stream_is_lazy_and_the_same_on_threads_and_a_cluster(
    trained, forms, scanned, monkeypatch
):
    monkeypatch.setattr(blocks.blocks_of, "__defaults__", (2000,))
    endless = (scanned[row % len(scanned)] for row in count())
    assert [one.text for one in islice(trained.review_stream(endless), 5)] == trained.correct(
        scanned[:5]
    )
    corrector = ss.Corrector(words=iter(forms), n_jobs=1)
    alone = corrector.review(scanned)
    assert corrector.set_params(n_jobs=2).review(scanned) == alone
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, dashboard_address="127.0.0.1:0"):
        assert corrector.review(scanned) == alone


def test_saving_and_pickling(trained, forms, scanned, tmp_path):
    for corrector in trained, ss.Corrector(words=forms, min_confidence=0.3):
        corrector.save(tmp_path / "corrector.som")
        loaded = ss.load(tmp_path / "corrector.som")
        assert list(loaded.words) == forms
        assert loaded.describe() == corrector.describe()
        assert loaded.review(scanned) == corrector.review(scanned)
        assert pickle.loads(pickle.dumps(loaded)).review(scanned) == corrector.review(scanned)


def test_a_saved_corrector_still_opens():
    corrector = ss.load(Path(__file__).parents[1] / "fixtures" / "corrector.som")
    assert corrector.correct(["Tlie liarnrner."]) == ["The hammer."]


def test_a_grid_search(model, scanned, sentences):
    corrector = ss.Corrector(language_model=model, n_jobs=1)
    search = GridSearchCV(corrector, {"min_confidence": [1.0, 0.0]}, cv=2)
    search.fit(np.array(scanned[:60]), sentences[:60])
    assert search.best_params_ == {"min_confidence": 0.0}
    assert search.best_score_ > 0.9


def test_new_words_replace_the_lexicon():
    corrector = ss.Corrector(words=["nightingale", "sings"])
    assert corrector.correct(["nightingle"]) == ["nightingale"]
    assert corrector.set_params(words=["nightingle"]).correct(["nightingle"]) == ["nightingle"]


def test_the_report_counts_words_fixed_and_broken():
    changes = [
        Change(0, 3, "Teh", "The", 1, (), "lexicon"),
        Change(4, 7, "cat", "a cut", 1, (), "lexicon"),
    ]
    report = CorrectionReport.of([Correction.of("Teh cat sat", changes)], ["The cat sat."])
    assert report == CorrectionReport(2, 1, fixed=1, broken=2, changes=2, words=3, utterances=1)
    assert (report + CorrectionReport.of([], [])).wer == 2 / 3


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda c: c.correct("one text"), TypeError, "put it in a list"),
        (lambda c: c.correct(["a", None]), TypeError, "row 1"),
        (lambda c: c.correct(["a" * 2_000_001]), ValueError, "limit"),
        (lambda c: c.correct(["a"], "term"), TypeError, "vocabulary"),
        (lambda c: c.correct(["a", "b"], [["term"]]), ValueError, "fewer lists"),
        (lambda c: c.correct(["a"], [["term"], []]), ValueError, "more lists"),
        (lambda c: c.fit(["a"], []), ValueError, "1 heard texts but 0"),
        (lambda c: c.fit([], []), ValueError, "no texts"),
        (lambda c: c.fit(["a"], [None]), TypeError, "row 0"),
        (lambda c: c.fit(["a", NBest("u", ["a"], [0])], ["a", "a"]), ValueError, "n-best"),
        (lambda c: c.set_params(min_confidence=90).correct([]), ValueError, "0 to 1"),
        (lambda c: c.set_params(words="words.txt").correct([]), TypeError, "collection"),
        (lambda c: c.set_params(language_model="a.lm").correct([]), TypeError, "LanguageModel"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message) as raised:
        call(ss.Corrector())
    assert isinstance(raised.value, ss.StringSOMError)


def test_real_polish_gains_without_training_and_right_text_stays(data_dir):
    pytest.importorskip("wordfreq")
    path, corrector = data_dir / "transcripts" / "polish-tune.tsv.gz", ss.Corrector("pl")
    heard, meant = (
        read_dataset(path, Layout(strings=column, symbols="chars")).strings
        for column in ("mms-1b-all", "reference")
    )
    report = corrector.evaluate(heard, meant)
    assert report.wer < 0.92 * report.heard_wer
    assert corrector.evaluate(meant, meant).wer < 0.005
