"""Consensus beside `Levenshtein.median` and pyabpoa."""

import random
from functools import partial

import Levenshtein
from consensus_accuracy import STRAND_LENGTH, abpoa, read_crowd, read_strands
from reads_accuracy import simulate

import stringsom as ss


def medians(clusters):
    return [Levenshtein.median(reads) for reads in clusters]


def run(report):
    rng, (strands, _) = random.Random(report.seed), read_strands()
    report.compare(
        "consensus, 998 clusters, all reads, told the length",
        partial(ss.consensus, strands, STRAND_LENGTH, n_jobs=1),
        "Levenshtein.median",
        partial(medians, strands),
        target=1,
    )
    cases = {
        "998 clusters, all reads": strands,
        "998 clusters, 5 reads": [reads[:5] for reads in strands],
        "10 clusters of 10 simulated reads of 1,500 bases": simulate(rng, 10, 1500, 0.06, 10)[0],
        "3 clusters of 10 simulated reads of 5,000 bases": simulate(rng, 3, 5000, 0.1, 10)[0],
    }
    for name, clusters in cases.items():
        ours = partial(ss.consensus, clusters, n_jobs=1)
        report.compare(f"consensus, {name}", ours, "pyabpoa", partial(abpoa, clusters), target=1)
    some = rng.sample(strands, 100)
    report.compare(
        "consensus, 100 clusters, all reads, one cluster a call",
        lambda: [ss.consensus([reads], n_jobs=1) for reads in some],
        "pyabpoa",
        partial(abpoa, some),
    )
    heard = [[text.lower().split() for text in texts] for texts in read_crowd()[0]]
    report.compare(
        f"consensus, {len(heard):,} clusters of a crowd's transcripts",
        partial(ss.consensus, heard, n_jobs=1),
        "Levenshtein.median, words as characters",
        lambda: medians(map(as_characters, heard)),
    )
    report.compare(
        "learn_edit_model, 100 clusters",
        partial(ss.learn_edit_model, strands[:100], n_jobs=1),
        "Levenshtein.median alone",
        partial(medians, strands[:100]),
    )


def as_characters(transcripts):
    letters = {}
    return [
        "".join(letters.setdefault(word, chr(len(letters) + 1)) for word in words)
        for words in transcripts
    ]
