"""Clustering of reads beside vsearch, and how its time grows."""

import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from consensus_accuracy import STRAND_LENGTH, read_strands
from harness import best_time
from reads_accuracy import scores, shuffled, simulate

import stringsom as ss

IDENTITY = 0.8  # For vsearch.


def vsearch(folder):
    command = f"vsearch --cluster_fast reads.fasta --id {IDENTITY} --strand both --threads 1"
    outputs = "--uc clusters.tsv --consout consensus.fasta --fasta_width 0 --quiet"
    subprocess.run([*command.split(), *outputs.split()], cwd=folder, check=True)


def vsearch_results(folder):
    rows = [line.split("\t") for line in (folder / "clusters.tsv").read_text().splitlines()]
    labels = {int(row[8]): row[1] for row in rows if row[0] != "C"}
    found = (folder / "consensus.fasta").read_text().splitlines()[1::2]
    return [labels[number] for number in sorted(labels)], found


def beside_vsearch(report, name, clusters, originals, length, rng):
    reads, owners = shuffled(clusters, rng)
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        fasta = "".join(f">{number}\n{read}\n" for number, read in enumerate(reads))
        (folder / "reads.fasta").write_text(fasta)
        ours = partial(ss.cluster, reads, length=length, n_jobs=1)
        row = report.compare(f"cluster, {name}", ours, "vsearch", partial(vsearch, folder), 1)
        command = [sys.executable, "-m", "stringsom", "cluster", "reads.fasta", "--jobs=1"]
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        seconds = best_time(partial(run, [*command, f"--length={length}"]))
        report.record("the same by the command", seconds, "vsearch", row.peer_seconds, 1)
        found, theirs = ours(), scores(*vsearch_results(folder), owners, originals)
    own = scores(found.labels, found.representatives, owners, originals)
    report.note(f"Clusters a strand / % misplaced / % recovered: {own}; vsearch {theirs}")


def run(report):
    rng = random.Random(report.seed)
    beside_vsearch(report, "the nanopore reads", *read_strands(), STRAND_LENGTH, rng)
    long = simulate(rng, strands=30, length=2000, errors=0.08)
    beside_vsearch(report, "360 simulated reads of 2,000 bases", *long, 2000, rng)
    few, many = (shuffled(simulate(rng, count, copies=20)[0], rng)[0] for count in (1500, 15_000))
    report.compare(
        f"cluster, {len(many):,} simulated reads",
        partial(ss.cluster, many, n_jobs=1),
        "ours on a tenth as many",
        partial(ss.cluster, few, n_jobs=1),
        target=1 / 15,
    )
