"""The map of strings beside a batch map that is built from peers, and at large sizes."""

import random
from functools import partial

import kmedoids
import Levenshtein
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance.Levenshtein import distance
from samples import noisy_words, random_strings

import stringsom as ss
from stringsom.maps.grid import Grid

GRID = Grid(13, 9)
GAPS = np.linalg.norm(GRID.positions[:, None] - GRID.positions, axis=2)
PEER_RADII = (3, 2, 2, 1, 1, 1, 1, 0, 0, 0)


def peer_map(strings):
    prototypes = strings[: len(GRID)]
    for radius in PEER_RADII:
        winners = process.cdist(strings, prototypes, scorer=distance).argmin(1)
        lists = [
            [strings[i] for i in np.flatnonzero(gaps[winners] < radius + 0.1)] for gaps in GAPS
        ]
        prototypes = [
            Levenshtein.median(members) if members else old
            for members, old in zip(lists, prototypes, strict=True)
        ]
    return prototypes


def quality(prototypes, strings):
    between = ss.cdist(prototypes, prototypes)
    order = between[np.isclose(GAPS, 1)].mean() / between[GAPS > 0].mean()
    table = ss.cdist(strings, prototypes) + np.random.default_rng(0).random(
        (len(strings), len(GRID))
    )
    first, second = table.argsort(1)[:, :2].T
    return (
        f"quantization error {np.floor(table.min(1)).mean():.3f}, "
        f"topographic error {(GAPS[first, second] > 1.5).mean():.3f} with all ties at random, "
        f"neighbours at {order:.2f} of the mean distance"
    )


def fit(strings, n_jobs=1, **settings):
    return ss.StringSOM(n_jobs=n_jobs, **settings).fit(strings)


def other_metrics(report, strings):
    learned = fit(strings, metric="learned").metric_
    for name, metric in [
        *((name, name) for name in ("osa", "feature", "tfidf", "learned")),
        ("weighted", ss.WeightedLevenshtein(0.75)),
        ("an `EditModel`", learned),
    ]:
        ours, plain = partial(fit, strings, metric=metric), partial(fit, strings)
        report.compare(f"`StringSOM` 13×9, 4,000, {name}", ours, "unit costs", plain, 1 / 10)


def long_reads(report, draw):
    def reads(length):
        originals = random_strings(draw, 20, length, length, "ACGT")
        return [read for original in originals for read in ss.garble(original, 100, 0.1)]

    long, short = partial(fit, reads(300)), partial(fit, reads(30))
    report.compare("`StringSOM` 13×9, 2,000 reads of 300", long, "reads of 30", short, 1 / 15)


def run(report):
    draw = random.Random(report.seed)
    for count, originals in [(500, 20), (20_000, 20), (20_000, 200)]:
        strings, peers = noisy_words(draw, count, originals), []
        report.compare(
            f"`StringSOM` 13×9, {count:,} copies of {originals} words",
            partial(fit, strings),
            "RapidFuzz and `Levenshtein.median`",
            lambda s=strings, p=peers: p.append(peer_map(s)),
            50 if count == 20_000 else 2,
        )
        report.note(f"ours: {quality(fit(strings).prototypes_, strings)}")
        report.note(f"peer: {quality(peers[0], strings)}")
        paper = partial(fit, strings, method="paper")
        report.compare('the same, `method="paper"`', paper, "the default", partial(fit, strings))
        report.note(f"paper: {quality(paper().prototypes_, strings)}")

    few = strings[:4000]

    def medoids():
        table = process.cdist(few, few, scorer=distance, dtype=np.int32)
        return kmedoids.fasterpam(table, len(GRID), random_state=0, n_cpu=1).medoids

    fitting = partial(fit, few, order=0)
    report.compare("`StringSOM` 13×9, 4,000, `order=0`", fitting, "FasterPAM", medoids)
    report.note(f"ours: {quality(fitting().prototypes_, few)}")
    report.note(f"FasterPAM: {quality([few[index] for index in medoids()], few)}")
    other_metrics(report, few)
    long_reads(report, draw)

    som, many = fit(strings), noisy_words(draw, 200_000, 200)
    report.compare(
        "`StringSOM.predict`, 200,000",
        partial(som.predict, many),
        "RapidFuzz and argmin",
        lambda: process.cdist(many, som.prototypes_, scorer=distance).argmin(1),
        2,
    )
    two, one = (partial(fit, many, n_jobs, shape=(30, 30)) for n_jobs in (2, 1))
    report.compare("`StringSOM` 30×30, 200,000, two threads", two, "one thread", one, 1.7)
