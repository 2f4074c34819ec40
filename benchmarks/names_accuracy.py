"""Clusters of names beside string_grouper and average linkage, and the join of two shops' lists.

It needs the packages that name_lists.py names.
"""

import numpy as np
import pandas as pd
from harness import Report
from name_lists import development, held_out, shared
from rapidfuzz import fuzz, process, utils
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer
from string_grouper import group_similar_strings

import stringsom as ss

CUTS = np.arange(20) / 20
HEADER = (
    "| List | Rows | Ours | Chose | string_grouper | TF-IDF, one cut | Best cut "
    "| Token sets, one cut | Best cut |"
)


def string_grouper_labels(strings):
    return group_similar_strings(pd.Series(strings), number_of_processes=1).iloc[:, 0].to_numpy()


def tfidf_distances(queries, references):
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit(references)
    cosines = vectorizer.transform(queries) @ vectorizer.transform(references).T
    return (1 - cosines.toarray()).clip(0)


def token_set_distances(queries, references):
    options = {"scorer": fuzz.token_set_ratio, "processor": utils.default_process}
    return 1 - process.cdist(queries, references, **options) / 100


def linkage_scores(names, distances):
    """The score of SciPy's average linkage on the table of all rows, at each of `CUTS`."""
    spellings, rows = np.unique(names.strings, return_inverse=True)
    table = distances(spellings.tolist(), spellings.tolist())
    np.fill_diagonal(table, 0)
    tree = linkage(squareform(table[rows][:, rows], checks=False), "average")
    return np.array([names.score(fcluster(tree, cut + 1e-6, "distance")) for cut in CUTS])


def compare(report, lists, cuts=None):
    """Print a table. A peer's one cut is the best on average, unless `cuts` gives it."""
    curves = [
        np.array([linkage_scores(names, distances) for names in lists.values()])
        for distances in (tfidf_distances, token_set_distances)
    ]
    cuts = cuts or [curve.mean(axis=0).argmax() for curve in curves]
    peers = [(curve[:, cut], curve.max(axis=1)) for curve, cut in zip(curves, cuts, strict=True)]
    linked, table = np.column_stack([column for pair in peers for column in pair]), []
    report.note(HEADER)
    for (title, names), others in zip(lists.items(), linked, strict=True):
        found = ss.cluster(names.strings)
        grouped = names.score(string_grouper_labels(names.strings))
        table.append([names.score(found.labels), found.max_distance, grouped, *others])
        report.note(_row(title, f"{len(names.strings):,}", table[-1]))
    report.note(_row("Mean", "", np.mean(table, axis=0)))
    return cuts


def _row(title, size, values):
    return f"| {title} | {size} | {' | '.join(f'{value:.2f}' for value in values)} |"


def join(report):
    abt, buy = shared("abt"), shared("abt", "buy")
    wanted, queries = buy.entities[len(abt.strings) :], buy.strings[len(abt.strings) :]
    true_pairs = np.isin(wanted, abt.entities).sum()
    tables = {"scikit-learn's TF-IDF": tfidf_distances(queries, abt.strings)}
    for metric in ("tfidf", "relative-feature", "relative-levenshtein", "feature", "levenshtein"):
        tables[metric] = ss.cdist(queries, abt.strings, metric)
    for name, table in tables.items():
        is_right, distances = abt.entities[table.argmin(axis=1)] == wanted, table.min(axis=1)
        score, cut = max(
            (2 * is_right[distances <= cut].sum() / ((distances <= cut).sum() + true_pairs), cut)
            for cut in np.unique(distances)
        )
        uncut = 2 * is_right.sum() / (len(queries) + true_pairs)
        report.note(f"Buy to Abt, {name}: F1 {score:.3f} within {cut:.2f}, {uncut:.3f} uncut")


def run(report):
    join(report)
    compare(report, held_out(), compare(report, development()))


if __name__ == "__main__":
    run(Report(seed=0))
