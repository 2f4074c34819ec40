"""Cluster reads in rounds: link the reads, and then the drafts of the clusters so far.

Two reads have the errors of both between them, and a draft has few. So the first round keeps only
close links, and the later ones find the homes of poor reads and join the parts of a cluster.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.averages.consensus.clusters import MAX_READ_LENGTH, Clusters, checked_lengths
from stringsom.averages.consensus.drafts import drafts
from stringsom.averages.consensus.solution import solve
from stringsom.clustering.reads import thresholds
from stringsom.clustering.reads.links import link
from stringsom.clustering.reads.settings import FEW_JOINED, ROUNDS, SOLID_READS
from stringsom.errors import check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks
from stringsom.symbols.distinct import distinct
from stringsom.symbols.nucleotides import in_one_case, turned
from stringsom.symbols.packed import Packed, offsets_of

_READS_A_DRAFT = 8


@dataclass(frozen=True)
class _Groups:
    """Clusters of distinct reads, the largest first."""

    reads: Packed
    counts: Array
    readings: Array  # Twice the cluster of each read, plus 1 if it is of its draft's other strand.
    drafts: Packed

    @property
    def sizes(self) -> Array:
        return np.bincount(self.readings >> 1, self.counts)

    def merged(self, roots: Array, n_jobs: int) -> Self:
        """After each cluster has gone to the reading of its root."""
        members = np.bincount(roots >> 1)
        sizes = np.bincount(roots >> 1, self.sizes)
        kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(members)]
        numbers = np.empty(len(members), np.int64)
        numbers[kept] = np.arange(len(kept))
        readings = (2 * numbers[roots >> 1] + (roots & 1))[self.readings >> 1] ^ (self.readings & 1)
        is_new = members[kept] > 1
        kept[is_new] = len(roots) + np.arange(is_new.sum())
        chunks = self._samples(readings, is_new).chunks()
        both = Packed.concatenate([self.drafts, *map_chunks(drafts, chunks, n_jobs=n_jobs)])
        return type(self)(self.reads, self.counts, readings, both[kept])

    def _samples(self, readings: Array, is_wanted: Array) -> Clusters:
        """The first few reads of some clusters."""
        labels = readings >> 1
        rows = np.argsort(labels, kind="stable")
        ranks = np.arange(len(rows)) - offsets_of(np.bincount(labels))[labels[rows]]
        rows = rows[(ranks < _READS_A_DRAFT) & is_wanted[labels[rows]]]
        reads = turned(self.reads[rows], readings[rows] & 1 > 0)
        owners = is_wanted.cumsum() - 1
        lengths = checked_lengths(None, is_wanted.sum())
        return Clusters.of(reads, owners[labels[rows]], lengths, self.counts[rows])


def cluster_reads(
    reads: Packed, weights: Array, max_distance: float | None, length: int | None, n_jobs: int
) -> tuple[Array, Packed, float]:
    """The cluster of each read, the consensus of each cluster, and the threshold.

    That is in edits a base, at the median length. So is `max_distance`, unless it is 1 or more.
    The `weights` count as so many reads, and are at least 1.
    """
    check_limit(reads.longest, MAX_READ_LENGTH, "the length of a read")
    checked_lengths([length], 1)
    reads = in_one_case(reads)
    readings, threshold = _readings(reads, weights, max_distance, n_jobs)
    usual = int(np.median(reads.lengths))
    originals = _consensus(reads, weights, readings, length, n_jobs)
    return readings >> 1, originals, threshold[usual] / max(usual, 1)


def _readings(
    reads: Packed, weights: Array, max_distance: float | None, n_jobs: int
) -> tuple[Array, Array]:
    """The cluster and the strand of each read, as in `_Groups`, and the threshold."""
    strings, counts, inverse = distinct(reads, weights)
    order = np.argsort(-counts, kind="stable")
    strings, adapts = strings[order], max_distance is None
    if max_distance is None:
        loose = thresholds.below_chance(strings, reads.longest)
    else:
        loose = thresholds.given_threshold(max_distance, reads.longest)
    groups = _Groups(strings, counts[order], 2 * np.arange(len(order)), strings)
    groups, threshold = _grouped(groups, len(reads) - len(order), loose, adapts, n_jobs)
    return groups.readings[order.argsort()][inverse], threshold


def _grouped(
    groups: _Groups, duplicates: int, loose: Array, adapts: bool, n_jobs: int
) -> tuple[_Groups, Array]:
    """The clusters, and the threshold that a lone read had to meet in the end."""
    links = link(groups.drafts, loose, ROUNDS[0], n_jobs)
    close = thresholds.near_usual(links, duplicates, loose) if adapts else loose
    groups = groups.merged(links.roots(links.within(close)), n_jobs)
    for search in ROUNDS[1:]:
        links = link(groups.drafts, loose, search._replace(takes_parts=adapts), n_jobs)
        if adapts:  # Drafts have no errors in their primers, so chance brings them nearer.
            close = np.minimum(close, thresholds.below_chance(groups.drafts, len(close) - 1))
        lone = thresholds.short_of_relatives(links, groups.sizes >= SOLID_READS, close, loose)
        # Only a few reads may follow a link that is not close, however they came together.
        is_close = links.within(close)
        followers = np.bincount(links.roots(is_close) >> 1, groups.sizes, len(is_close))
        is_kept = is_close | (links.within(lone) & (followers < SOLID_READS))
        groups = groups.merged(links.roots(is_kept), n_jobs)
        if len(groups.drafts) >= (1 - FEW_JOINED) * len(is_kept):
            break
    return groups, lone


def _consensus(
    reads: Packed, weights: Array, readings: Array, length: int | None, n_jobs: int
) -> Packed:
    """Of each cluster, on the strand that has more of its weight."""
    labels, is_turned = readings >> 1, readings & 1 > 0
    is_turned ^= (np.bincount(labels, np.where(is_turned, weights, -weights)) > 0)[labels]
    lengths = checked_lengths(length, labels.max() + 1)
    return solve(Clusters.of(turned(reads, is_turned), labels, lengths, weights), n_jobs).originals
