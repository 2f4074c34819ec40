import csv
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss

pytestmark = pytest.mark.kernels


def cluster(reads, max_distance=None, length=None, n_jobs=1):
    found = ss.cluster(reads, max_distance=max_distance, length=length, n_jobs=n_jobs)
    assert found.kind == "reads"
    return found.labels.tolist(), found.representatives


def other_strand(read):
    return read.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def bases(count, length, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices("ACGT", k=length)) for _ in range(count)]


def sequenced(strands, copies, errors, turned=0.5):
    """Shuffled reads, and the number of each one's strand."""
    rng = random.Random(1)
    rows = [
        (other_strand(read) if rng.random() < turned else read, number)
        for number, strand in enumerate(strands)
        for read in ss.garble(strand, copies, errors, number, "ACGT")
    ]
    rng.shuffle(rows)
    return [read for read, _ in rows], [number for _, number in rows]


def is_same_partition(labels, owners):
    return len(set(labels)) == len(set(owners)) == len(set(zip(labels, owners, strict=True)))


@pytest.mark.parametrize(
    ("count", "length", "errors"),
    [(60, 50, 0.03), (60, 120, 0.01), (40, 200, 0.15), (4, 3000, 0.1), (1, 100, 0.12)],
)
def test_reads_of_both_strands_are_grouped_by_their_originals(count, length, errors):
    strands = bases(count, length)
    reads, owners = sequenced(strands, 20, errors)
    labels, found = cluster(reads, length=length)
    assert is_same_partition(labels, owners)
    right = {*found, *map(other_strand, found)}.intersection(strands)
    assert len(right) >= 0.95 * count


def test_shared_primers_join_neither_clusters_nor_lone_reads():
    head, tail = bases(2, 30, seed=2)
    strands = [head + payload + tail for payload in bases(200, 50)]
    reads, owners = sequenced(strands[:50], 8, 0.04)
    lone = sequenced(strands[50:], 1, 0.04)[0]
    assert is_same_partition(cluster(reads + lone)[0], owners + list(range(50, 200)))
    assert len(cluster(lone)[1]) == len(lone)


def test_the_strands_of_a_family_stay_apart_if_the_reads_are_good_enough():
    strands = ss.garble(bases(1, 600)[0], 30, 0.06, alphabet="ACGT")
    reads, owners = sequenced(strands, 6, 0.01)
    lone = ss.garble(bases(1, 600)[0], 5, 0.06, 1, "ACGT")
    assert is_same_partition(cluster(reads + lone)[0], owners + list(range(30, 35)))
    assert len(cluster(reads, max_distance=0.3)[1]) == 1


def test_a_strand_is_not_swallowed_by_a_commoner_one_that_it_overlaps():
    strands = bases(120, 110)
    reads, owners = sequenced(strands, 60, 0.05)
    shifted = [strand[14:] + tail for strand, tail in zip(strands, bases(20, 14, 4), strict=False)]
    more, others = sequenced(shifted, 8, 0.05)
    assert is_same_partition(cluster(reads + more)[0], owners + [-1 - own for own in others])


def test_reads_that_start_late_or_end_early_join_the_whole_ones():
    strands = bases(30, 300)
    reads, owners = sequenced(strands, 16, 0.04)
    for row in range(0, len(reads), 4):
        reads[row] = reads[row][: 80 + row % 200]
    labels, found = cluster(reads)
    assert is_same_partition(labels, owners)
    assert {*found, *map(other_strand, found)} >= set(strands)


@pytest.mark.parametrize("spell", [str, str.lower, str.encode, lambda read: read.replace("T", "U")])
def test_reads_of_one_strand_keep_it_and_their_spelling(spell):
    strands = bases(30, 80)
    reads = sequenced(strands, 12, 0.03, turned=0)[0]
    assert set(cluster(list(map(spell, reads)))[1]) == set(map(spell, strands))


def test_unknown_bases_mixed_case_and_junk_do_no_harm():
    strands, junk = bases(30, 80), ["", "N" * 80, "AC", *bases(20, 80, seed=3)]
    reads, owners = sequenced(strands, 12, 0.03, turned=0)
    for row, read in enumerate(reads):
        place = row % 70
        reads[row] = read[:place].lower() + "N" + read[place + 1 :]
    labels, found = cluster(reads + junk)
    assert is_same_partition(labels, owners + list(range(30, 30 + len(junk))))
    assert set(found) == {*strands, *junk}


@pytest.mark.parametrize(("max_distance", "count"), [(0, 3), (1, 2), (0.025, 2), (0.1, 1), (4, 1)])
def test_a_given_threshold_is_a_share_or_a_number_of_edits(max_distance, count):
    strand = "GATTACAGGCTTTAACGTCACCTGAAATCGGATCGTTACG"
    reads = [strand, strand, other_strand(strand), strand[1:], strand[:-4]]
    assert len(cluster(reads, max_distance)[1]) == count


def test_the_order_of_reads_and_the_threads_change_nothing():
    reads = sequenced(bases(300, 150), 8, 0.12)[0]
    labels, found = cluster(reads)
    backwards, same = cluster(reads[::-1], n_jobs=2)
    assert [found[label] for label in labels] == [same[label] for label in backwards[::-1]]


@given(
    st.lists(st.text("ACGTa", max_size=40), max_size=8),
    st.sampled_from([None, 0, 0.5, 100]),
    st.none() | st.integers(0, 40),
)
def test_any_reads_get_a_cluster_that_their_equals_share(reads, max_distance, length):
    labels, found = cluster([*reads, *reads, *["ACGT" * 9] * 17], max_distance, length)
    assert set(labels) == set(range(len(found)))
    assert labels[: len(reads)] == labels[len(reads) : 2 * len(reads)]


def test_nanopore_strands_are_recovered_from_unclustered_reads(data_dir):
    def column(name):
        with (data_dir / "dna" / name).open() as stream:
            return [row[1] for row in csv.reader(stream, delimiter="\t")][1:]

    reads, truth = column("reads.tsv"), column("truth.tsv")
    reads[::2] = map(other_strand, reads[::2])
    found = Counter(cluster(reads, length=110)[1])
    assert found.total() <= 1.05 * len(truth)
    assert np.mean([strand in found or other_strand(strand) in found for strand in truth]) >= 0.985
