"""Turn reads of the other DNA or RNA strand round, so that a cluster's all run the same way."""

from dataclasses import replace

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.settings import FEWEST_SHARED_KMERS, STRAND_LEAD
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.nucleotides import bases_of, list_kmers, nucleic_acid, turned


def oriented(clusters: Clusters) -> Clusters:
    """Each cluster on the strand that has more of its weight, if the reads are nucleotides."""
    reads = clusters.reads
    if not nucleic_acid(reads):
        return clusters
    bases = bases_of(reads.alphabet)
    is_reversed = _other_strand(bases, reads.codes, reads.offsets, clusters.offsets)
    reversed_weight = np.bincount(clusters.owners, clusters.weights * is_reversed, len(clusters))
    is_reversed ^= (2 * reversed_weight > clusters.sizes)[clusters.owners]
    return replace(clusters, reads=turned(reads, is_reversed & ~clusters.in_majority))


@kernel
def _other_strand(bases: Array, codes: Array, offsets: Array, clusters: Array) -> Array:
    """Whether each read shares clearly more k-mers with those before it when it is turned round."""
    is_reversed = np.zeros(len(offsets) - 1, np.bool_)
    for cluster in range(len(clusters) - 1):
        rows = range(clusters[cluster], clusters[cluster + 1])
        k = 4
        for row in rows:
            while 4**k < 32 * (offsets[row + 1] - offsets[row]):  # So that few match by chance.
                k += 1
        seen = np.zeros(4**k, np.int32)
        kmers = np.empty((4**k // 32, 2), np.uint32)
        for row in rows:
            count = list_kmers(bases, codes[offsets[row] : offsets[row + 1]], k, kmers)
            forward = backward = found = 0
            for place in range(count):
                forward += seen[kmers[place, 0]]
                backward += seen[kmers[place, 1]]
                found += seen[kmers[place, 1]] > 0
            is_reversed[row] = found >= FEWEST_SHARED_KMERS and backward > STRAND_LEAD * forward
            for place in range(count):
                seen[kmers[place, int(is_reversed[row])]] += 1
    return is_reversed
