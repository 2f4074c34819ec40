"""How often consensus recovers the original: nanopore reads, and simulated transcripts."""

import csv
import gzip
import random
from collections import defaultdict

import jiwer
import Levenshtein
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


def english_sentences():
    with gzip.open(DATA / "english" / "test.conllu.gz", "rt", encoding="utf-8") as stream:
        texts = [line[9:].lower().split() for line in stream if line.startswith("# text = ")]
    return [words for words in texts if len(words) >= 5]


def transcribe(words, error_rate, vocabulary, rng):
    """A simulated transcript. Each word has three rivals, so transcripts share their errors."""
    heard = []
    for word in words:
        rival = rng.choice(random.Random(word).sample(vocabulary, 3))
        error = rng.choice([[rival], [rival], [rival], [], [word, rival]])
        heard += error if rng.random() < error_rate else [word]
    return heard


def transcripts_table(report):
    rng, sentences = random.Random(0), english_sentences()
    vocabulary = [word for words in sentences for word in words]
    for rates in ([0.2] * 3, [0.2] * 5, [0.1, 0.25, 0.3, 0.4]):
        clusters = [[transcribe(s, rate, vocabulary, rng) for rate in rates] for s in sentences]
        weights = [(1 - rate) ** 2 for rate in rates]
        results = {
            "first transcript": [cluster[0] for cluster in clusters],
            "ss.median": [ss.median(cluster, weights) for cluster in clusters],
            "ss.consensus": ss.consensus(clusters, weights=[weights] * len(clusters)),
        }
        report.note(f"Word error rate in %, simulated transcripts with error rates {rates}")
        for method, found in results.items():
            rate = jiwer.wer(list(map(" ".join, sentences)), list(map(" ".join, found)))
            report.note(f"{method}: {100 * rate:.2f}")


def run(report):
    strands_table(report)
    transcripts_table(report)


if __name__ == "__main__":
    run(Report(seed=0))
