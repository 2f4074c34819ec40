"""Users' clusters of noisy copies, checked and packed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np

from stringsom.averages.consensus.pileup import Cluster
from stringsom.averages.consensus.polish import ANY_LENGTH
from stringsom.errors import InputError, InputTypeError, check_count, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.symbols.columns import as_list, check_weights
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import pack

MAX_READ_LENGTH = 10_000  # Aligning two unrelated strings of this length takes 400 MB.

_SYMBOLS_A_CHUNK = 40_000


@dataclass(frozen=True)
class Clusters:
    """Cluster `c` has the reads ``offsets[c]:offsets[c + 1]``, and an original of `lengths[c]`.

    Within a cluster the weights have a mean of 1, and the reads are in an order of their own: the
    heaviest first, and then by their hashes.
    """

    reads: Packed
    weights: Array
    offsets: Array
    lengths: Array

    @classmethod
    def checked(cls, clusters: Any, length: Any, weights: Any) -> Self:
        """Check and pack the arguments of `consensus`. Reads without weight are left out."""
        lists = [as_list(cluster, "each cluster") for cluster in as_list(clusters, "clusters")]
        reads = _packed_reads(lists)
        check_limit(reads.longest, MAX_READ_LENGTH, "the length of a string in a cluster")
        shares = _checked_weights(weights, lists)
        owners = np.repeat(np.arange(len(lists)), [len(cluster) for cluster in lists])
        order = np.lexsort((hash_strings(reads.codes, reads.offsets), -shares, owners))
        order = order[shares[order] > 0]
        owners, shares = owners[order], shares[order]
        sizes = np.bincount(owners, minlength=len(lists))
        shares *= sizes[owners] / np.bincount(owners, shares)[owners]
        return cls(reads[order], shares, offsets_of(sizes), _checked_lengths(length, len(lists)))

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[Cluster]:
        for start, stop in pairwise(self.offsets.tolist()):
            bounds = self.reads.offsets[start : stop + 1]
            yield Cluster(self.reads.codes, bounds, self.weights[start:stop])

    def __getitem__(self, which: Array) -> "Clusters":
        """The clusters with these indices."""
        sizes = self.offsets[which + 1] - self.offsets[which]
        offsets = offsets_of(sizes)
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[which] - offsets[:-1], sizes)
        return Clusters(self.reads[rows], self.weights[rows], offsets, self.lengths[which])

    @property
    def sizes(self) -> Array:
        """The number of reads of each cluster."""
        return np.diff(self.offsets)

    @property
    def symbol_counts(self) -> Array:
        """The number of symbols in each cluster's reads."""
        return np.diff(self.reads.offsets[self.offsets])

    def chunks(self) -> list["Clusters"]:
        """Runs of clusters that each take some milliseconds."""
        runs = slices_by_cost(self.symbol_counts + 20 * self.sizes, _SYMBOLS_A_CHUNK)
        return [self[np.arange(run.start, run.stop)] for run in runs]


def _packed_reads(lists: list[list[Any]]) -> Packed:
    try:
        return pack(list(chain.from_iterable(lists)))
    except (InputError, InputTypeError):
        for number, cluster in enumerate(lists):  # To name the row within its own cluster.
            try:
                pack(cluster)
            except (InputError, InputTypeError) as error:
                raise type(error)(f"in cluster {number}, {error}") from None
        raise


def _checked_weights(weights: Any, lists: list[list[Any]]) -> Array:
    """The weights of all the reads in a row, the heaviest of each cluster being 1."""
    if weights is None:
        return np.ones(sum(map(len, lists)))
    rows = as_list(weights, "weights")
    if len(rows) != len(lists):
        raise InputError(f"there are {len(lists)} clusters but {len(rows)} lists of weights")
    parts = [np.empty(0)]
    for number, (row, cluster) in enumerate(zip(rows, lists, strict=True)):
        values = check_weights(row, len(cluster), f"the weights of cluster {number}")
        parts.append(values / values.max(initial=0))
    return np.concatenate(parts)


def _checked_lengths(length: Any, count: int) -> Array:
    is_one_for_all = isinstance(length, str) or not isinstance(length, Iterable)
    given = [length] if is_one_for_all else as_list(length, "length")
    if not is_one_for_all and len(given) != count:
        raise InputError(f"there are {count} clusters but {len(given)} lengths")
    lengths = [ANY_LENGTH if one is None else check_count(one, "length", 0) for one in given]
    check_limit(max(lengths, default=0), MAX_READ_LENGTH, "the length of a consensus")
    return np.full(count, lengths, np.int64)
