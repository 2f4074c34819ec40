"""How often consensus recovers the original: nanopore reads, and a crowd's transcripts."""

import csv
import gzip
import random
import re
from collections import defaultdict

import jiwer
import Levenshtein
import numpy as np
import pyabpoa
from harness import DATA, Report

import stringsom as ss

STRAND_LENGTH = 110


def read_strands():
    """The clusters of reads and their true strands, in the order of the files."""
    clusters = defaultdict(list)
    with (DATA / "dna" / "reads.tsv").open() as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            clusters[row["cluster"]].append(row["read"])
    with (DATA / "dna" / "truth.tsv").open() as stream:
        truth = {row["cluster"]: row["truth"] for row in csv.DictReader(stream, delimiter="\t")}
    return list(clusters.values()), [truth[name] for name in clusters]


def other_strand(read):
    return read.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def abpoa(clusters):
    aligner = pyabpoa.msa_aligner()
    return [aligner.msa(reads, out_cons=True, out_msa=False).cons_seq[0] for reads in clusters]


def strands_table(report):
    clusters, truth = read_strands()
    methods = {
        "Levenshtein.median": lambda some: list(map(Levenshtein.median, some)),
        "pyabpoa": abpoa,
        "ss.median": lambda some: list(map(ss.median, some)),
        "ss.consensus": ss.consensus,
        "ss.consensus, told the length": lambda some: ss.consensus(some, STRAND_LENGTH),
    }
    for half, name in enumerate(["even clusters (settings were chosen here)", "odd clusters"]):
        report.note(f"Strands recovered exactly in %, from 3 / 5 / 10 / all reads, {name}")
        for method, recover in methods.items():
            rates = []
            for count in (3, 5, 10, None):
                found = recover([reads[:count] for reads in clusters[half::2]])
                right = sum(a == b for a, b in zip(found, truth[half::2], strict=True))
                rates.append(f"{100 * right / len(found):.1f}")
            report.note(f"{method}: {' / '.join(rates)}")


def damaged_reads_table(report):
    """The odd clusters' first 10 reads, some of them turned round or cut short by simulation."""
    rng, (clusters, truth) = random.Random(0), read_strands()

    damages = {
        "as they are": lambda place, read: read,
        "4 of 10 from the other strand": lambda place, read: (
            other_strand(read) if place % 3 == 0 else read
        ),
        "7 of 10 end early": lambda place, read: (
            read[: rng.randint(40, 110)] if place > 2 else read
        ),
    }
    for name, damage in damages.items():
        damaged = [[damage(*pair) for pair in enumerate(reads[:10])] for reads in clusters[1::2]]
        found = ss.consensus(damaged, STRAND_LENGTH)
        right = [
            strand in (one, other_strand(one))
            for one, strand in zip(found, truth[1::2], strict=True)
        ]
        report.note(f"Strands recovered exactly in %, {name}: {100 * np.mean(right):.1f}")


def confidence_table(report):
    clusters, truth = read_strands()
    for length in (None, STRAND_LENGTH):
        cells = []
        for count in (3, 5, 10, None):
            found = ss.consensus_report([reads[:count] for reads in clusters[1::2]], length)
            right = np.equal(found.strings, truth[1::2])
            cells.append(f"{100 * found.confidences.mean():.0f} ({100 * right.mean():.0f})")
        report.note(f"Mean confidence (and share right) in %, length {length}: {' / '.join(cells)}")


def read_crowd():
    """For each utterance: its transcripts, their workers, and its row of references."""

    def rows(name):
        with gzip.open(DATA / "transcripts" / name, "rt", encoding="utf-8") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    texts, workers = defaultdict(list), defaultdict(list)
    for row in rows("crowd.tsv.gz"):
        texts[row["task"]].append(row["text"])
        workers[row["task"]].append(row["worker"])
    truth = {row["task"]: row for row in rows("crowd-truth.tsv.gz")}
    return list(texts.values()), list(workers.values()), [truth[task] for task in texts]


def crowd_table(report):
    def plain(texts):
        return [" ".join(re.findall(r"[\w']+", text.lower())) for text in texts]

    texts, workers, truth = read_crowd()
    by_sources = ss.consensus_report(texts, sources=workers, words=True)
    results = {
        "ROVER": [row["rover"] for row in truth],
        "ss.median of words": [" ".join(ss.median([t.split() for t in plain(c)])) for c in texts],
        "ss.consensus": ss.consensus(texts, words=True),
        "ss.consensus with sources": by_sources.strings,
        "A fine-tuned T5": [row["t5"] for row in truth],
    }
    references = plain(row["reference"] for row in truth)
    report.note("Word error rate in %: even tasks (settings were chosen here) / odd / all")
    for method, found in results.items():
        parts = slice(0, None, 2), slice(1, None, 2), slice(None)
        rates = [f"{100 * jiwer.wer(references[part], plain(found[part])):.2f}" for part in parts]
        report.note(f"{method}: {' / '.join(rates)}")
    right = np.equal(plain(by_sources.strings), references).mean()
    report.note(f"Mean confidence {by_sources.confidences.mean():.0%}, wholly right {right:.0%}")


def run(report):
    strands_table(report)
    damaged_reads_table(report)
    confidence_table(report)
    crowd_table(report)


if __name__ == "__main__":
    run(Report(seed=0))
