"""A first guess at each original: a central read, corrected by the votes of the others."""

import numpy as np

from stringsom.averages.consensus.clusters import Batch, Clusters
from stringsom.averages.consensus.fragments import full_length, is_near, place_fragments
from stringsom.averages.consensus.pileup import Cluster, read_of
from stringsom.averages.consensus.settings import (
    CONTENDERS,
    FIRST_VOTERS,
    MOST_POLLS,
    SETTLED,
    SYMBOLS_TO_CONTEND,
)
from stringsom.averages.consensus.votes import Poll, elected, poll
from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.reductions import argmax
from stringsom.symbols.packed import Packed


def drafts(clusters: Clusters) -> Packed:
    """The draft of each cluster."""
    return Packed(*_draft_all(clusters.batch()), clusters.reads.alphabet)


@kernel
def _draft_all(batch: Batch) -> tuple[Array, Array]:
    return joined([draft(batch, number).cluster.draft for number in range(len(batch.lengths))])


@kernel
def joined(strings: list[Array]) -> tuple[Array, Array]:
    """The codes and the offsets of these strings, packed."""
    offsets = np.zeros(len(strings) + 1, np.int64)
    for number, string in enumerate(strings):
        offsets[number + 1] = offsets[number] + len(string)
    codes = np.empty(offsets[-1], np.int32)
    for number, string in enumerate(strings):
        for position, symbol in enumerate(string):
            codes[np.uint64(offsets[number] + position)] = symbol
    return codes, offsets


@kernel
def draft(batch: Batch, number: int) -> Poll:
    """The reads of a cluster against its draft, which is the majority's string if there is one."""
    rows = slice(batch.offsets[number], batch.offsets[number + 1])
    nothing = batch.codes[:0]
    bounds = batch.bounds[rows].copy()
    majority = batch.majorities[number]
    chance = batch.chance
    spans = np.zeros_like(bounds)
    cluster = Cluster(batch.codes, bounds, batch.weights[rows], nothing, spans, nothing)
    if majority >= 0:
        first = read_of(cluster, majority)
        full = len(first)
    else:
        full = full_length(cluster, batch.lengths[number]) if len(bounds) else 0
        first = _first_draft(cluster, full, chance)
    cluster = Cluster(cluster.codes, bounds, cluster.weights, first, spans, nothing)
    place_fragments(cluster, full)
    polled = poll(cluster, first, chance)
    for _ in range(MOST_POLLS * (majority < 0)):
        codes, changes = elected(polled)
        if changes <= SETTLED * len(codes):
            break
        polled = poll(polled.cluster, codes, chance)
    return polled


@kernel
def _first_draft(cluster: Cluster, full: int, chance: float) -> Array:
    """What the first few whole reads vote for, against the most central of them."""
    codes, _, _, nothing, spans, _ = cluster
    bounds, weights = np.empty((FIRST_VOTERS, 2), np.int64), np.empty(FIRST_VOTERS)
    count = _copy_whole(cluster, full, bounds, weights)
    if not count:
        return nothing
    voters = Cluster(codes, bounds[:count], weights[:count], nothing, spans, nothing)
    central = _central(voters, np.zeros(min(count, CONTENDERS)))
    return elected(poll(voters, read_of(voters, central), chance))[0]


@leaf
def _copy_whole(cluster: Cluster, full: int, bounds: Array, weights: Array) -> int:
    count = 0
    for row, weight in enumerate(cluster.weights):
        start, stop = cluster.bounds[row, 0], cluster.bounds[row, 1]
        if count < len(weights) and is_near(stop - start, full):
            bounds[count, 0], bounds[count, 1], weights[count] = start, stop, weight
            count += 1
    return count


@leaf
def _central(cluster: Cluster, nearness: Array) -> int:
    """The set median of the first reads, by their starts alone. That makes it no outlier."""
    for row in range(len(nearness)):
        start = read_of(cluster, row)[:SYMBOLS_TO_CONTEND]
        for other in range(row):
            other_start = read_of(cluster, other)[:SYMBOLS_TO_CONTEND]
            edits = bounded_distance(start, other_start, UNBOUNDED, False)
            nearness[row] -= edits * cluster.weights[other]
            nearness[other] -= edits * cluster.weights[row]
    return argmax(nearness)
