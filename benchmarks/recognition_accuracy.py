"""Error rates of the recognizers and their peers on the five real data sets."""

import csv
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from harness import DATA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stringsom as ss
from stringsom.formats.lexicons.pronunciations import read_lexicon
from stringsom.recognition import ErrorReport

SETS = ("english-phones", "arabic-phones", "english-letters", "arabic-letters", "chromosomes")
DRAWS_BY_SAMPLES_A_CLASS = {1: 4, 3: 8, 10: 2, 30: 1}


class Corpus(NamedTuple):
    strings: list
    labels: np.ndarray
    folds: np.ndarray

    def take(self, rows):
        return [self.strings[row] for row in rows], self.labels[rows]


def read_rows(path):
    with (DATA / path).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@cache
def read_corpus(name):
    """Speech has five folds of unseen speakers; the chromosomes' two files are their folds."""
    if name == "chromosomes":
        files = [read_rows(f"chromosomes/{file}.tsv") for file in "ab"]
        strings, labels = zip(*((r["string"], r["label"]) for f in files for r in f), strict=True)
        return Corpus(list(strings), np.array(labels), np.repeat([0, 1], list(map(len, files))))
    rows = read_rows(f"speech/{name}.tsv")
    strings = [row["phones"].split() if "phones" in row else row["letters"] for row in rows]
    ranks = np.unique([row["speaker"] for row in rows], return_inverse=True)[1]
    return Corpus(strings, np.array([row["word"] for row in rows]), ranks % 5)


def ngrams(longest, has_ends, string):
    symbols = ("<", *string, ">") if has_ends else tuple(string)
    return [symbols[i : i + n] for n in range(1, longest + 1) for i in range(len(symbols) - n + 1)]


class NgramSVM:
    """TF-IDF over n-grams of up to 3 symbols, or up to 8 in long strings, and a linear SVM."""

    def __init__(self, has_ends=False):
        self.has_ends = has_ends

    def fit(self, strings, labels):
        longest = 8 if np.mean(list(map(len, strings))) > 20 else 3
        analyzer = partial(ngrams, longest, self.has_ends)
        vectorizer = TfidfVectorizer(analyzer=analyzer, sublinear_tf=True)
        return make_pipeline(vectorizer, LinearSVC(C=0.3)).fit(strings, labels)


class NearestNeighbour:
    def fit(self, strings, labels):
        self.index, self.labels = ss.Index(strings), labels
        return self

    def predict(self, strings):
        return self.labels[self.index.query(strings).indices[:, 0]]


PEERS = {
    "1-NN": NearestNeighbour,
    "SVM": NgramSVM,
    "SVM with marked ends": partial(NgramSVM, has_ends=True),
}


def splits(corpus, samples_a_class):
    for fold in np.unique(corpus.folds):
        train, test = np.flatnonzero(corpus.folds != fold), np.flatnonzero(corpus.folds == fold)
        if samples_a_class is None:
            yield train, test
            continue
        for draw in range(DRAWS_BY_SAMPLES_A_CLASS[samples_a_class]):
            rows = np.random.default_rng([fold, draw]).permutation(train)
            own = (rows[corpus.labels[rows] == label] for label in np.unique(corpus.labels))
            yield np.concatenate([some[:samples_a_class] for some in own]), test


def error_rate(make_model, name, samples_a_class=None):
    """In percent, pooled over the folds."""
    corpus, is_wrong = read_corpus(name), []
    for train, test in splits(corpus, samples_a_class):
        strings, labels = corpus.take(test)
        is_wrong.append(make_model().fit(*corpus.take(train)).predict(strings) != labels)
    return 100 * np.concatenate(is_wrong).mean()


def default_figures(name):
    """The rates of error and of miscalibration among known words, and the size."""
    corpus, results, sizes = read_corpus(name), [], []
    for train, test in splits(corpus, None):
        model, (strings, labels) = ss.StringLVQ().fit(*corpus.take(train)), corpus.take(test)
        results.append((labels, model.predict(strings), model.predict_proba(strings).max(axis=1)))
        sizes.append(len(model.prototypes_))
    columns, ones = map(np.concatenate, zip(*results, strict=True)), np.ones(len(corpus.labels))
    pooled = ErrorReport(*columns, ones > 0, ones)
    return 100 * pooled.error_rate, 100 * pooled.calibration_error, np.mean(sizes)


def conventional(name):
    if name == "english-phones":
        entries = read_lexicon(DATA / "speech/english.dict")
    else:
        entries = {word: [word] for word in read_corpus(name).labels.tolist()}
    return partial(ss.StringLVQ, "dictionary", dictionary=entries)


def print_row(title, figures):
    print(
        f"| {title} | {' | '.join('' if f is None else f'{f:.1f}' for f in figures)} |", flush=True
    )


def full_table():
    titles = "Default", "calibration error", "prototypes"
    for title, figures in zip(titles, zip(*map(default_figures, SETS), strict=True), strict=True):
        print_row(title, figures)
    models = {
        "Median map": partial(ss.StringLVQ, "paper", rounds=0),
        "Median map and LVQ": partial(ss.StringLVQ, "paper"),
        "Mean map": partial(ss.StringLVQ, "paper", rounds=0, average="mean"),
        "Mean map and LVQ": partial(ss.StringLVQ, "paper", average="mean"),
        **PEERS,
    }
    for title, make_model in models.items():
        print_row(title, [error_rate(make_model, name) for name in SETS])
    figures = [error_rate(conventional(name), name) if "english" in name else None for name in SETS]
    print_row("Conventional dictionary", figures)


def learning_curve():
    models = {"default": ss.StringLVQ, **PEERS}
    for count in DRAWS_BY_SAMPLES_A_CLASS:
        for title, make_model in models.items():
            print_row(f"{count}, {title}", [error_rate(make_model, name, count) for name in SETS])


if __name__ == "__main__":
    print(f"| Error in % | {' | '.join(SETS)} |\n" + "|---" * (1 + len(SETS)) + "|")
    full_table()
    learning_curve()
