"""The recognizers and the learned edit model, beside TF-IDF with a linear SVM and RapidFuzz."""

import random

import numpy as np
from harness import DATA
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from recognition_accuracy import read_corpus, read_rows
from samples import noisy_words
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from weighted_levenshtein import lev

import stringsom as ss

SVM = "TF-IDF, LinearSVC"
ONE_NN = "RapidFuzz 1-NN"


def svm(strings):
    """The pipeline at its quickest: scikit-learn's own analyzers, on text already joined."""
    options = {"analyzer": "char"} if isinstance(strings[0], str) else {"token_pattern": r"\S+"}
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 3), **options), LinearSVC())


def joined(strings):
    return [string if isinstance(string, str) else " ".join(string) for string in strings]


def nearest(queries, references):
    return process.cdist(queries, references, scorer=Levenshtein.distance).argmin(axis=1)


def compare_default(report, title, training, tests, has_targets=False):
    strings, labels = training
    texts, test_texts = joined(strings), joined(tests)
    lvq, peer = ss.StringLVQ(n_jobs=1), svm(strings)
    fit, to_svm, to_nearest = (1 / 5, 2, 10) if has_targets else (None,) * 3
    work = f"StringLVQ.fit, {len(strings):,} {title}"
    report.compare(work, lambda: lvq.fit(*training), SVM, lambda: peer.fit(texts, labels), fit)
    work = f"StringLVQ.predict, {len(tests):,} {title}"
    report.compare(work, lambda: lvq.predict(tests), SVM, lambda: peer.predict(test_texts), to_svm)
    if len(strings) <= 10_000:
        report.compare(
            work, lambda: lvq.predict(tests), ONE_NN, lambda: nearest(tests, strings), to_nearest
        )
    return lvq, peer


def default_recognizer(report):
    random_rows = np.random.default_rng(report.seed).permutation
    corpus = read_corpus("arabic-phones")
    tests, truth = corpus.take(range(10_000, 12_000))
    compare_default(report, "phone strings", corpus.take(random_rows(10_000)[:120]), tests[:10])
    compare_default(report, "phone strings", corpus.take(np.arange(100_000) % 10_000), tests * 10)
    lvq, peer = compare_default(report, "phone strings", corpus.take(range(10_000)), tests, True)
    texts = joined(tests)
    calls = {
        "predict_proba": (lambda: lvq.predict_proba(tests), lambda: peer.decision_function(texts)),
        "top 5": (lambda: lvq.top(tests, 5), lambda: peer.decision_function(texts).argsort()),
        "evaluate": (
            lambda: ss.evaluate(lvq, tests, truth).error_rate,
            lambda: peer.score(texts, truth),
        ),
    }
    for name, (ours, theirs) in calls.items():
        report.compare(f"StringLVQ: {name}, 2,000 phone strings", ours, SVM, theirs)
    report.compare(
        "StringLVQ.explain, one string",
        lambda: lvq.explain(tests[0]),
        f"{SVM}: predict",
        lambda: peer.predict(texts[:1]),
    )
    for name, title in {"english-letters": "letter strings", "chromosomes": "chromosomes"}.items():
        corpus = read_corpus(name)
        training, tests = (
            corpus.take(np.flatnonzero(is_in)) for is_in in (corpus.folds > 0, corpus.folds == 0)
        )
        compare_default(report, title, training, tests[0])


def other_recognizers(report):
    strings, labels, folds = read_corpus("english-phones")
    texts, paper, peer = joined(strings), ss.StringLVQ("paper", n_jobs=1), svm(strings)
    report.compare(
        "cross_validate, 5,000 phone strings",
        lambda: ss.cross_validate(ss.StringLVQ(n_jobs=1), strings, labels, folds),
        SVM,
        lambda: cross_val_predict(peer, texts, labels, cv=PredefinedSplit(folds)),
    )
    work = "the paper's method, 5,000 phone strings"
    report.compare(
        f"fit, {work}", lambda: paper.fit(strings, labels), SVM, lambda: peer.fit(texts, labels)
    )
    report.compare(
        f"predict, {work}", lambda: paper.predict(strings), SVM, lambda: peer.predict(texts)
    )
    report.compare(
        "learn_costs, 5,000 phone strings",
        lambda: ss.learn_costs(strings, labels, n_jobs=1),
        SVM,
        lambda: peer.fit(texts, labels),
    )
    words = (DATA / "spelling/words.txt").read_text(encoding="utf-8").split()
    queries = noisy_words(random.Random(report.seed), 2000, 2000, 0.1)
    dictionary = ss.StringLVQ.from_dictionary({word: [word] for word in words}, n_jobs=1)
    report.compare(
        f"predict, a dictionary of {len(words):,} words, 2,000 strings",
        lambda: dictionary.predict(queries),
        ONE_NN,
        lambda: [nearest(queries[start : start + 200], words) for start in range(0, 2000, 200)],
    )


def edit_model(report):
    pairs = [tuple(row.values())[:2] for row in read_rows("spelling/misspellings.tsv")]
    pairs = [pair for pair in pairs if "".join(pair).isascii()]
    random.Random(report.seed).shuffle(pairs)
    for count in (50, 5000, 50_000):
        typed, meant = map(list, zip(*pairs[:count], strict=True))
        report.compare(
            f"EditModel.from_pairs, {count:,} misspellings",
            lambda typed=typed, meant=meant: ss.EditModel.from_pairs(typed, meant),
            "weighted-levenshtein, one distance a pair",
            lambda typed=typed, meant=meant: list(map(lev, typed, meant)),
        )
    model = ss.EditModel.from_pairs(typed, meant)
    for count in (10, 300, 1000):
        queries, references = typed[:count], meant[:count]
        report.compare(
            f"cdist, EditModel, {count:,} × {count:,} words",
            lambda q=queries, r=references: ss.cdist(q, r, model, n_jobs=1),
            "RapidFuzz, weighted",
            lambda q=queries, r=references: process.cdist(
                q, r, scorer=Levenshtein.distance, scorer_kwargs={"weights": (2, 3, 4)}
            ),
        )


def run(report):
    default_recognizer(report)
    other_recognizers(report)
    edit_model(report)
