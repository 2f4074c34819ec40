"""The distance and the alignment of one pair beside edlib, and of many beside RapidFuzz."""

import random
from functools import partial

import edlib
import numpy as np
from harness import DATA
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein
from samples import LETTERS, random_strings

import stringsom as ss

# The length, and the share of errors; None is for unrelated strings.
LONG_PAIRS = [
    (100, 0.1),
    (1_000, 0.01),
    (1_000, 0.1),
    (10_000, 0.01),
    (10_000, 0.1),
    (10_000, None),
    (99_000, 0.01),
    (99_000, 0.1),
]


def run(report):
    draw = random.Random(report.seed)
    for length, errors in LONG_PAIRS:
        a, b = random_strings(draw, 2, length, length, "ACGT")
        likeness = f"{errors:.0%} errors" if errors else "unrelated"
        _one_pair(
            report, f"{length:,} bases, {likeness}", a, _noisy(draw, a, errors) if errors else b
        )
    (a,) = random_strings(draw, 1, 10_000, 10_000)
    b = _noisy(draw, a, 0.05)
    _one_pair(report, "10,000 letters, a fifth cut out", a, b[:4000] + b[6000:])
    _one_pair(report, "10,000 tokens", list(a), list(b))
    _one_pair(report, "10,000 letters, osa (edlib has no swaps)", a, b, "osa")
    _at_costs(report, draw)

    misspelt = _columns("spelling/misspellings.tsv")
    _many_pairs(report, "57,222 real misspellings", *misspelt)
    truth = dict(zip(*_columns("dna/truth.tsv"), strict=True))
    clusters, reads = (column[:10_000] for column in _columns("dna/reads.tsv"))
    _many_pairs(report, "10,000 real reads and their strands", reads, [truth[c] for c in clusters])
    for shortest, longest, count in [(6, 16, 100_000), (33, 64, 20_000), (300, 900, 1_000)]:
        sides = (random_strings(draw, count, shortest, longest) for _ in range(2))
        _many_pairs(report, f"{count:,} unrelated of {shortest} to {longest}", *sides)
    _other_distances(report, *misspelt)
    _single_calls(report, *(column[:2000] for column in misspelt))


def _noisy(draw, string, errors):
    symbols = "ACGT" if string.isupper() else LETTERS
    return ss.garble(string, 1, errors, draw.randrange(2**31), alphabet=symbols)[0]


def _columns(name):
    rows = [line.split("\t") for line in (DATA / name).read_text().splitlines()[1:]]
    return [list(column) for column in zip(*rows, strict=True)]


def _one_pair(report, work, a, b, metric="levenshtein"):
    assert ss.distance(a, b) == len(ss.align(a, b)) == edlib.align(a, b)["editDistance"]
    for ours, task in [(ss.distance, "distance"), (ss.align, "path")]:
        peer = partial(edlib.align, a, b, task=task)
        report.compare(f"`{ours.__name__}`, {work}", partial(ours, a, b, metric), "edlib", peer, 2)


def _at_costs(report, draw):
    a, unrelated = random_strings(draw, 2, 6_000, 6_000)
    metric = ss.WeightedLevenshtein(2, 3, 4)
    for likeness, b in [("2% errors", _noisy(draw, a, 0.02)), ("unrelated", unrelated)]:
        peer = partial(Levenshtein.distance, a, b, weights=(2, 3, 4))
        for ours in (ss.distance, ss.align):
            work = f"`{ours.__name__}`, 6,000 letters, {likeness}, global costs"
            report.compare(work, partial(ours, a, b, metric), "RapidFuzz's distance", peer)


def _paired(report, work, a, b, metric="levenshtein", target=4, **options):
    ours = partial(ss.paired_distances, a, b, metric, n_jobs=1)
    peer = partial(process.cpdist, a, b, **{"scorer": Levenshtein.distance, **options})
    np.testing.assert_allclose(ours(), peer(), rtol=1e-6)
    report.compare(f"`paired_distances`, {work}", ours, "RapidFuzz", peer, target)


def _many_pairs(report, work, a, b):
    _paired(report, work, a, b)
    report.compare(
        f"`paired_alignments`, {work}",
        partial(ss.paired_alignments, a, b, n_jobs=1),
        "RapidFuzz's editops",
        lambda: list(map(Levenshtein.editops, a, b)),
        2,
    )


def _other_distances(report, a, b):
    _paired(report, "misspellings, osa", a, b, "osa", scorer=OSA.distance)
    weights = {"scorer_kwargs": {"weights": (2, 3, 4)}}
    _paired(report, "misspellings, global costs", a, b, ss.WeightedLevenshtein(2, 3, 4), **weights)
    _paired(report, "misspellings as tokens", list(map(list, a)), list(map(list, b)))
    report.compare(
        "`paired_alignments`, misspellings, reading every edit",
        lambda: sum(1 for edits in ss.paired_alignments(a, b, n_jobs=1) for _ in edits),
        "RapidFuzz's editops",
        lambda: sum(1 for edits in map(Levenshtein.editops, a, b) for _ in edits),
    )


def _single_calls(report, a, b):
    def loop(function):
        return lambda: list(map(function, a, b))

    for ours, peer in [(ss.distance, Levenshtein.distance), (ss.align, Levenshtein.editops)]:
        report.compare(
            f"`{ours.__name__}`, 2,000 single calls", loop(ours), "RapidFuzz", loop(peer)
        )
