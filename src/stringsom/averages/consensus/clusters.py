"""Users' clusters of noisy copies, checked and packed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.averages.consensus.settings import CHANCE_AGREEMENT
from stringsom.errors import InputError, InputTypeError, check_count, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.symbols.columns import as_list, check_labels, check_weights
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import pack

ANY_LENGTH = -1
MAX_READ_LENGTH = 10_000  # Aligning two unrelated strings of this length takes 400 MB.

_SYMBOLS_A_CHUNK = 150_000
_SYMBOLS_TO_JUDGE_BY = 10_000
_ROUNDING = 1e-9


class Batch(NamedTuple):
    """`Clusters` as kernels read them."""

    codes: Array
    bounds: Array  # (reads, 2): where each read starts and stops in `codes`
    weights: Array
    offsets: Array
    lengths: Array
    majorities: Array  # The place in each cluster of a read that is in a majority, or -1.
    chance: float  # Unrelated reads are at least so many edits a symbol apart.


@dataclass(frozen=True)
class Clusters:
    """Cluster `c` has the reads ``offsets[c]:offsets[c + 1]``, and an original of `lengths[c]`.

    Within a cluster the weights have a mean of 1, and the reads are in an order of their own: the
    heaviest first, and then by their hashes.
    """

    reads: Packed
    weights: Array
    sources: Array  # The number of each read's source.
    in_majority: Array  # Whether it and its equals have over half of the weight that the user gave.
    offsets: Array
    lengths: Array

    @classmethod
    def checked(
        cls, clusters: Any, length: Any, weights: Any, sources: Any
    ) -> tuple[Self, list[Any]]:
        """Check and pack the arguments of `consensus`; the sources' names come second."""
        lists = [as_list(cluster, "each cluster") for cluster in as_list(clusters, "clusters")]
        reads = _packed_reads(lists)
        sizes = np.fromiter(map(len, lists), np.int64)
        shares = _checked_weights(weights, lists)
        names, numbers = _checked_sources(sources, lists)
        owners = np.repeat(np.arange(len(lists)), sizes)
        return cls.of(reads, owners, checked_lengths(length, len(lists)), shares, numbers), names

    @classmethod
    def of(
        cls,
        reads: Packed,
        owners: Array,
        lengths: Array,
        weights: Array,
        sources: Array | None = None,
    ) -> Self:
        """From the cluster, the weight and the source of each read, in any order."""
        check_limit(reads.longest, MAX_READ_LENGTH, "the length of a string in a cluster")
        hashes = hash_strings(reads.codes, reads.offsets)
        equals = np.unique(hashes + owners.astype(np.uint64), return_inverse=True)[1]
        halves = np.bincount(owners, weights) * (0.5 + _ROUNDING)
        in_majority = np.bincount(equals, weights)[equals] > halves[owners]
        sources = np.zeros_like(owners) if sources is None else sources
        order, weights, sizes = _arranged(hashes, weights, owners, len(lengths))
        by_read = reads[order], weights, sources[order], in_majority[order]
        return cls(*by_read, offsets_of(sizes), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, which: Array) -> Self:
        """The clusters with these indices."""
        sizes = self.offsets[which + 1] - self.offsets[which]
        offsets = offsets_of(sizes)
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[which] - offsets[:-1], sizes)
        return replace(self._with_reads(rows, sizes), lengths=self.lengths[which])

    def weighted(self, weights: Array) -> Self:
        """The same reads with other weights. Those with none are left out."""
        hashes = hash_strings(self.reads.codes, self.reads.offsets)
        order, weights, sizes = _arranged(hashes, weights, self.owners, len(self))
        return replace(self._with_reads(order, sizes), weights=weights)

    @property
    def sizes(self) -> Array:
        """The number of reads of each cluster."""
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Array:
        """The cluster of each read."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def symbol_counts(self) -> Array:
        """The number of symbols in each cluster's reads."""
        return np.diff(self.reads.offsets[self.offsets])

    def batch(self) -> Batch:
        """These clusters for a kernel."""
        reads, rows = self.reads, np.flatnonzero(self.in_majority)
        majorities = np.full(len(self), -1)
        majorities[self.owners[rows]] = rows - self.offsets[self.owners[rows]]
        bounds = np.column_stack([reads.offsets[:-1], reads.offsets[1:]])
        by_cluster = self.offsets, self.lengths, majorities
        return Batch(reads.codes, bounds, self.weights, *by_cluster, _chance(reads))

    def chunks(self) -> list[Self]:
        """Runs of clusters that each take some milliseconds."""
        runs = slices_by_cost(self.symbol_counts + 20 * self.sizes, _SYMBOLS_A_CHUNK)
        return [self._run(run) for run in runs]

    def _run(self, run: slice) -> Self:
        offsets = self.offsets[run.start : run.stop + 1]
        part = self._with_reads(slice(offsets[0], offsets[-1]), np.diff(offsets))
        return replace(part, lengths=self.lengths[run])

    def _with_reads(self, rows: Array | slice, sizes: Array) -> Self:
        by_read = self.reads[rows], self.weights[rows], self.sources[rows], self.in_majority[rows]
        return type(self)(*by_read, offsets_of(sizes), self.lengths)


def _arranged(
    hashes: Array, weights: Array, owners: Array, count: int
) -> tuple[Array, Array, Array]:
    """The order of the reads that have weight, their scaled weights, and the clusters' sizes."""
    order = np.lexsort((hashes, -weights, owners))
    order = order[weights[order] > 0]
    owners, weights = owners[order], weights[order]
    sizes = np.bincount(owners, minlength=count)
    return order, weights * (sizes[owners] / np.bincount(owners, weights)[owners]), sizes


def _chance(reads: Packed) -> float:
    """See `Batch`. Rare symbols, such as N among bases, hardly count."""
    counts = np.bincount(reads.codes[:_SYMBOLS_TO_JUDGE_BY])
    symbols = int(counts.sum()) ** 2 / max(int(counts @ counts), 1)
    return float(1 - CHANCE_AGREEMENT / min(max(symbols, 4), 16) ** 0.5)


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
    parts = [np.empty(0)]
    for number, row in enumerate(_one_a_cluster(weights, "weights", lists)):
        values = check_weights(row, len(lists[number]), f"the weights of cluster {number}")
        parts.append(values / values.max(initial=0))
    return np.concatenate(parts)


def _checked_sources(sources: Any, lists: list[list[Any]]) -> tuple[list[Any], Array]:
    """The sorted names of the sources, and the number of each read's."""
    if sources is None:
        return [], np.zeros(sum(map(len, lists)), np.int64)
    given = []
    for number, row in enumerate(_one_a_cluster(sources, "sources", lists)):
        own = as_list(row, f"the sources of cluster {number}")
        size = len(lists[number])
        if len(own) != size:
            raise InputError(f"cluster {number} has {size} strings but {len(own)} sources")
        given += own
    names, numbers = check_labels(given, len(given), "sources")
    return names.tolist(), numbers


def _one_a_cluster(column: Any, name: str, lists: list[list[Any]]) -> list[Any]:
    rows = as_list(column, name)
    if len(rows) != len(lists):
        raise InputError(f"there are {len(lists)} clusters but {len(rows)} lists of {name}")
    return rows


def checked_lengths(length: Any, count: int) -> Array:
    """The length of each of `count` originals, from one for all or a list."""
    is_one_for_all = isinstance(length, str) or not isinstance(length, Iterable)
    given = [length] if is_one_for_all else as_list(length, "length")
    if not is_one_for_all and len(given) != count:
        raise InputError(f"there are {count} clusters but {len(given)} lengths")
    lengths = [ANY_LENGTH if one is None else check_count(one, "length", 0) for one in given]
    check_limit(max(lengths, default=0), MAX_READ_LENGTH, "the length of a consensus")
    return np.full(count, lengths, np.int64)
