"""Clustering and joining simulated names, beside string_grouper and scikit-learn."""

import random
import time
import tracemalloc
from functools import partial

import pandas as pd
from harness import best_time, duration, peak_megabytes
from name_lists import firms
from names_accuracy import string_grouper_labels, tfidf_distances
from string_grouper import match_most_similar

import stringsom as ss


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def run(report):
    draw, cluster = random.Random(report.seed), partial(ss.cluster, n_jobs=1)
    cluster(firms(draw, 100).strings)
    for count, target in ((2000, None), (20_000, None), (200_000, 2)):
        names = firms(draw, count)
        ours = partial(cluster, names.strings)
        seconds, labels = timed(string_grouper_labels, names.strings)
        work = f"Cluster {count:,} names"
        report.record(
            work, best_time(ours), "string_grouper", seconds, target, peak_megabytes(ours)
        )
        report.note(f"F1 {names.score(ours().labels):.3f}; the peer's {names.score(labels):.3f}")
    names = firms(draw, 1_000_000)
    tracemalloc.start()  # One run gives both figures: tracing costs little beside the kernels.
    seconds, found = timed(cluster, names.strings)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    score = names.score(found.labels)
    report.note(f"A million names: {duration(seconds)}, {megabytes:.0f} MB, F1 {score:.3f}")

    strings = firms(draw, 110_000).strings
    references, queries = strings[:100_000], strings[100_000:]
    report.compare(
        "Join 10,000 names to 100,000 by tfidf",
        lambda: ss.Index(references, "tfidf").query(queries, max_distance=0.2, n_jobs=1),
        "string_grouper",
        lambda: match_most_similar(
            pd.Series(references), pd.Series(queries), number_of_processes=1
        ),
    )
    report.compare(
        "cdist of 2,000 × 2,000 names by tfidf",
        lambda: ss.cdist(queries[:2000], references[:2000], "tfidf", n_jobs=1),
        "scikit-learn",
        lambda: tfidf_distances(queries[:2000], references[:2000]),
    )
