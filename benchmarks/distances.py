"""`cdist` beside RapidFuzz, weighted-levenshtein and a sparse product."""

import random
from functools import partial

import numpy as np
import weighted_levenshtein
from harness import DATA, best_time
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein
from samples import LETTERS, random_strings
from sklearn.feature_extraction.text import CountVectorizer

import stringsom as ss

# Shortest, longest, strings on each side, target.
BANDS = [
    (4, 8, 4000, 4),
    (6, 16, 4000, 4),
    (17, 32, 3000, 4),
    (33, 64, 2000, 4),
    (1, 64, 2000, 4),
    (65, 128, 1000, 2),
    (129, 300, 500, 2),
    (65, 1000, 600, 2),
    (65, 1000, 200, 2),
    (65, 1000, 100, 2),
    (300, 900, 100, 4),
    (6, 16, 10, 2),
    (6, 16, 300, 2),
]


def run(report):
    draw = random.Random(report.seed)
    for shortest, longest, count, target in BANDS:
        sides = [random_strings(draw, count, shortest, longest) for _ in range(2)]
        _table(report, f"{count:,}² of {shortest} to {longest} symbols", sides, target=target)

    words = [random_strings(draw, 2000, 6, 16) for _ in range(2)]
    skewed = [side[:-20] + random_strings(draw, 20, 100, 600) for side in words]
    _table(report, "2,000², 1% long among short", skewed)
    _table(
        report,
        "2,000² of 6 to 16 tokens",
        [[list(map("<{}>".format, w)) for w in s] for s in words],
    )
    _table(report, "1 × 200,000 words", [words[0][:1], random_strings(draw, 200_000, 6, 16)])
    _table(report, "osa, 2,000² of 6 to 16", words, "osa", scorer=OSA.distance)
    longer = [random_strings(draw, 500, 33, 200) for _ in range(2)]
    _table(report, "osa, 500² of 33 to 200", longer, "osa", scorer=OSA.distance)
    fewer = [side[:500] for side in words]
    weighted = {"scorer_kwargs": {"weights": (2, 3, 4)}, "dtype": np.float32}
    _table(report, "global costs, 500²", fewer, ss.WeightedLevenshtein(2, 3, 4), **weighted)
    _per_symbol_costs(report, draw, [side[:100] for side in words])
    report.compare(
        "`cdist`, feature, 2,000² of 6 to 16",
        partial(ss.cdist, *words, "feature", n_jobs=1),
        "scikit-learn's sparse product (no repeats)",
        partial(_shared_bigrams, *words),
        2,
    )
    _within_limits(report, draw)
    large = [random_strings(draw, 4000, 33, 64) for _ in range(2)]
    two, one = (partial(ss.cdist, *large, n_jobs=n_jobs) for n_jobs in (2, 1))
    report.compare("`cdist`, 4,000² of 33 to 64, two threads", two, "one thread", one, 1.7)
    _beside_the_processor(report, draw)


def _table(report, work, sides, metric="levenshtein", target=2, limit=None, **options):
    ours = partial(ss.cdist, *sides, metric, n_jobs=1, max_distance=limit)
    options = {"scorer": Levenshtein.distance, "dtype": np.int32, "score_cutoff": limit, **options}
    peer = partial(process.cdist, *sides, workers=1, **options)
    report.compare(f"`cdist`, {work}", ours, "RapidFuzz", peer, target)
    np.testing.assert_array_equal(ours()[:20], process.cdist(sides[0][:20], sides[1], **options))


def _per_symbol_costs(report, draw, sides):
    costs = {(a, b): draw.uniform(0.2, 1) for a in LETTERS for b in LETTERS if a != b}
    table = np.ones((128, 128))
    for (a, b), cost in costs.items():
        table[ord(a), ord(b)] = cost
    peer = partial(weighted_levenshtein.lev, substitute_costs=table)
    report.compare(
        "`cdist`, per-symbol costs, 100²",
        partial(ss.cdist, *sides, ss.WeightedLevenshtein(substitutions=costs), n_jobs=1),
        "weighted-levenshtein",
        lambda: [[peer(a, b) for b in sides[1]] for a in sides[0]],
        2,
    )


def _shared_bigrams(queries, references):
    bigrams = CountVectorizer(analyzer="char", ngram_range=(2, 2), binary=True, dtype=np.int32)
    known = bigrams.fit_transform(references)
    sizes = [np.array([len(s) - 1 for s in side], np.int32) for side in (queries, references)]
    return np.maximum.outer(*sizes) - (bigrams.transform(queries) @ known.T).toarray()


def _within_limits(report, draw):
    ideographs = [chr(0x4E00 + place) for place in range(2000)]
    for name, symbols in [("letters", LETTERS), ("bases", "ACGT"), ("ideographs", ideographs)]:
        sides = [random_strings(draw, 2000, 120, 120, symbols) for _ in range(2)]
        for limit in (3, 10):
            _table(report, f"2,000² of 120 {name}, within {limit}", sides, target=10, limit=limit)
    reads = [line.split()[1] for line in (DATA / "dna/reads.tsv").read_text().splitlines()[1:2001]]
    draw.shuffle(reads)
    for limit in (10, 30):
        _table(report, f"2,000² real reads, within {limit}", [reads, reads[::-1]], limit=limit)
    words = [random_strings(draw, 2000, 6, 16) for _ in range(2)]
    _table(report, "2,000² of 6 to 16, within 2", words, limit=2)


def _beside_the_processor(report, draw):
    """Divide by the clock rate to compare with the processor's vector operations a cycle."""

    for length, operations_a_cell, kernel in [(16, 12, "Myers"), (128, 8, "bit-sliced")]:
        sides = [random_strings(draw, count, length, length) for count in (1024, 2048)]
        seconds = best_time(partial(ss.cdist, *sides, n_jobs=1))
        cells = 1024 * 2048 * length**2 / seconds / 1e9
        operations = cells * operations_a_cell / 256
        report.note(f"{kernel}: {cells:.0f} cells a ns, {operations:.1f} 256-bit operations a ns")
