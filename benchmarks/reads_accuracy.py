"""How well `cluster` groups reads and recovers their strands: nanopore reads, and simulated."""

import random
from collections import Counter

from consensus_accuracy import STRAND_LENGTH, other_strand, read_strands
from harness import Report

import stringsom as ss

SIMULATIONS = {
    "150 bases, 5% of errors": {},
    "1% of errors": {"errors": 0.01},
    "15% of errors": {"errors": 0.15},
    "50 bases, 10% of errors": {"length": 50, "errors": 0.1},
    "5,000 bases, 15% of errors": {"strands": 10, "length": 5000, "errors": 0.15},
    "Primers of 25 bases around 60, 10% of errors": {"length": 60, "primers": 25, "errors": 0.1},
    "Uneven coverage, and a tenth junk": {"copies": None, "junk": 0.1, "primers": 20},
    "Strands that differ in a tenth, 1% of errors": {"length": 400, "kin": 0.05, "errors": 0.01},
}


def bases(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def shuffled(clusters, rng, turned=0.5):
    """The reads in a random order, a share of them turned round, and the cluster of each."""
    rows = [(read, number) for number, reads in enumerate(clusters) for read in reads]
    rng.shuffle(rows)
    reads = [other_strand(read) if rng.random() < turned else read for read, _ in rows]
    return reads, [number for _, number in rows]


def simulate(rng, strands=1000, length=150, errors=0.05, copies=12, primers=0, junk=0.0, kin=None):
    """Clusters of reads and their strands. Without `copies` the coverage is log-normal."""
    head, tail, ancestor = bases(rng, primers), bases(rng, primers), bases(rng, length)
    if kin:
        payloads = ss.garble(ancestor, strands, kin, rng.getrandbits(32), "ACGT")
    else:
        payloads = [bases(rng, length) for _ in range(strands)]
    originals = [head + payload + tail for payload in payloads]
    counts = [copies or 1 + int(rng.lognormvariate(1.5, 1.3)) for _ in originals]
    clusters = [
        ss.garble(original, count, errors, rng.getrandbits(32), "ACGT")
        for original, count in zip(originals, counts, strict=True)
    ]
    strays = [bases(rng, rng.randint(20, 2 * length)) for _ in range(int(junk * sum(counts)))]
    return clusters + [[read] for read in strays], originals


def scores(labels, representatives, owners, originals):
    """Clusters a true one; % of the reads with another's majority; % of strands recovered."""
    leaders = {}
    for (label, _), count in Counter(zip(labels, owners, strict=True)).most_common():
        leaders.setdefault(label, count)
    misplaced = 1 - sum(leaders.values()) / len(owners)
    found = set(representatives) | set(map(other_strand, representatives))
    exact = sum(original in found for original in originals) / len(originals)
    return f"{len(leaders) / len(set(owners)):.3f} / {100 * misplaced:.2f} / {100 * exact:.1f}"


def run(report):
    rng, (clusters, truth) = random.Random(report.seed), read_strands()
    report.note("Clusters a true one / reads misplaced in % / strands recovered exactly in %")
    parts = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}
    for name, part in parts.items():
        reads, owners = shuffled(clusters[part], rng)
        for length in (STRAND_LENGTH, None):
            found = ss.cluster(reads, length=length)
            row = scores(found.labels, found.representatives, owners, truth[part])
            report.note(f"Nanopore reads, {name} strands, length {length}: {row}")
    for name, settings in SIMULATIONS.items():
        clusters, originals = simulate(rng, **settings)
        reads, owners = shuffled(clusters, rng)
        found = ss.cluster(reads)
        row = scores(found.labels, found.representatives, owners, originals)
        given = scores(owners, ss.consensus(clusters), owners, originals).split()[-1]
        report.note(f"Simulated: {name}: {row} ({given} from the true clusters)")


if __name__ == "__main__":
    run(Report(seed=0))
