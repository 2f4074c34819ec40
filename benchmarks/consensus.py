"""Consensus beside `Levenshtein.median` and pyabpoa."""

import random
from functools import partial

import Levenshtein
from consensus_accuracy import STRAND_LENGTH, abpoa, read_crowd, read_strands

import stringsom as ss


def medians(clusters):
    return [Levenshtein.median(reads) for reads in clusters]


def run(report):
    rng, (strands, _) = random.Random(report.seed), read_strands()
    for count in (1, 100, len(strands)):
        clusters = rng.sample(strands, count)
        report.compare(
            f"consensus, {count} clusters, all reads, told the length",
            partial(ss.consensus, clusters, STRAND_LENGTH, n_jobs=1),
            "Levenshtein.median",
            partial(medians, clusters),
            target=1 if count == len(strands) else None,
        )
    for name, clusters in (("all", strands), ("5", [reads[:5] for reads in strands])):
        report.compare(
            f"consensus, {len(clusters)} clusters, {name} reads",
            partial(ss.consensus, clusters, n_jobs=1),
            "pyabpoa",
            partial(abpoa, clusters),
        )
    long_reads = [ss.garble("".join(rng.choices("ACGT", k=2000)), 10, 0.06, n) for n in range(10)]
    report.compare(
        "consensus, 10 clusters of 10 simulated reads of 2,000 letters",
        partial(ss.consensus, long_reads, n_jobs=1),
        "pyabpoa",
        partial(abpoa, long_reads),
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
