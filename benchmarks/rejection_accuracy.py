"""How well confidences tell known words from words that were never taught, and from junk."""

import numpy as np
from recognition_accuracy import SETS, NgramSVM, print_row, read_corpus, read_rows
from sklearn.metrics import roc_auc_score

import stringsom as ss

JUNK = ["", "N/A", "hello world", "???", "0123456789"]


def splits(name):
    """A third of the speakers (or the second file) are tested, on each third of the words."""
    corpus = read_corpus(name)
    is_tested = corpus.folds == 1
    if name != "chromosomes":
        speakers = [row["speaker"] for row in read_rows(f"speech/{name}.tsv")]
        is_tested = np.unique(speakers, return_inverse=True)[1] % 3 == 0
    for third in range(3):
        is_known = ~np.isin(corpus.labels, np.unique(corpus.labels)[third::3])
        training = corpus.take(np.flatnonzero(is_known & ~is_tested))
        yield training, corpus.take(np.flatnonzero(is_tested)), is_known[is_tested]


def figures(method, training, tests, is_known):
    model, (strings, labels) = ss.StringLVQ(method).fit(*training), tests
    best = model.top(strings)
    confidences, is_wrong = best.probabilities[:, 0], best.labels[:, 0] != labels
    junk = JUNK if isinstance(strings[0], str) else [text.split() for text in JUNK]
    found = {
        "AUC": roc_auc_score(is_known, confidences),
        "AUC of `predict_proba`": roc_auc_score(is_known, model.predict_proba(strings).max(axis=1)),
        "highest confidence in junk": model.top(junk).probabilities.max(),
        "errors on known words": is_wrong[is_known].mean(),
    }
    for least in (0.5, 0.9):
        is_accepted = confidences >= least
        found[f"known words rejected below {least}"] = 1 - is_accepted[is_known].mean()
        kept = is_accepted & is_known
        found[f"errors among the rest at {least}"] = is_wrong[kept].sum() / max(kept.sum(), 1)
        found[f"unknown words accepted at {least}"] = is_accepted[~is_known].mean()
    return found


def svm_figure(training, tests, is_known):
    margins = NgramSVM(has_ends=True).fit(*training).decision_function(tests[0])
    return roc_auc_score(is_known, margins.max(axis=1))


if __name__ == "__main__":
    print(f"| % | {' | '.join(SETS)} |\n" + "|---" * (1 + len(SETS)) + "|")
    for method in ("learned", "paper"):
        runs = [[figures(method, *split) for split in splits(name)] for name in SETS]
        for title in runs[0][0]:
            pool = np.max if "junk" in title else np.mean
            print_row(f"{method}: {title}", [100 * pool([f[title] for f in run]) for run in runs])
    aucs = [100 * np.mean([svm_figure(*split) for split in splits(name)]) for name in SETS]
    print_row("SVM: AUC of the best margin", aucs)
