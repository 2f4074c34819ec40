"""Turn reads of the other DNA or RNA strand round, so that a cluster's all run the same way."""

from dataclasses import replace

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.settings import FEWEST_SHARED_KMERS, STRAND_LEAD
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed

# IUPAC's codes. The first four are the plain bases, and the complement of base b is base 3 - b.
_LETTERS = {"DNA": "ACGTRYKMBDHVSWN", "RNA": "ACGURYKMBDHVSWN"}
_COMPLEMENTS = {"DNA": "TGCAYRMKVHDBSWN", "RNA": "UGCAYRMKVHDBSWN"}
_LEAST_PLAIN_BASES = 0.9
_SYMBOLS_TO_JUDGE_BY = 100_000


def nucleic_acid(reads: Packed) -> str | None:
    """Whether the reads are "DNA" or "RNA", in either case, or neither."""
    letters = [letter.upper() for letter in _letters(reads.alphabet)]
    for acid, allowed in _LETTERS.items():
        if len(reads.codes) and letters and set(letters) <= set(allowed):
            is_plain = np.isin(letters, list(allowed[:4]))
            return (
                acid
                if is_plain[reads.codes[:_SYMBOLS_TO_JUDGE_BY]].mean() >= _LEAST_PLAIN_BASES
                else None
            )
    return None


def oriented(clusters: Clusters) -> Clusters:
    """Each cluster on the strand that has more of its weight, if the reads are nucleotides."""
    reads = clusters.reads
    if not (acid := nucleic_acid(reads)):
        return clusters
    letters = _letters(reads.alphabet)
    bases = np.array([_LETTERS[acid].index(letter.upper()) for letter in letters], np.int8)
    is_reversed = _other_strand(bases, reads.codes, reads.offsets, clusters.offsets)
    reversed_weight = np.bincount(clusters.owners, clusters.weights * is_reversed, len(clusters))
    is_reversed ^= (2 * reversed_weight > clusters.sizes)[clusters.owners]
    is_reversed &= ~clusters.in_majority
    if not is_reversed.any():
        return clusters
    forward, backward = _LETTERS[acid], _COMPLEMENTS[acid]
    pairing = str.maketrans(forward + forward.lower(), backward + backward.lower())
    paired = "".join(letters).translate(pairing)
    symbols = paired.encode() if reads.alphabet.form == "bytes" else paired
    alphabet = reads.alphabet.extended(symbols)
    complements = np.array([alphabet.codes[symbol] for symbol in symbols], np.int32)
    codes = reads.codes.copy()
    for start, stop in zip(
        reads.offsets[:-1][is_reversed], reads.offsets[1:][is_reversed], strict=True
    ):
        codes[start:stop] = complements[codes[start:stop][::-1]]
    return replace(clusters, reads=Packed(codes, reads.offsets, alphabet))


def _letters(alphabet: Alphabet) -> list[str]:
    """The symbols as letters. Tokens are not taken for nucleotides."""
    if alphabet.kind == "tokens":
        return []
    return [chr(symbol) if alphabet.form == "bytes" else symbol for symbol in alphabet.symbols]


@kernel
def _other_strand(bases: Array, codes: Array, offsets: Array, clusters: Array) -> Array:
    """Whether each read shares clearly more k-mers with those before it when it is turned round."""
    is_reversed = np.zeros(len(offsets) - 1, np.bool_)
    for cluster in range(len(clusters) - 1):
        rows, k = range(clusters[cluster], clusters[cluster + 1]), 4
        for row in rows:
            while 4**k < 32 * (offsets[row + 1] - offsets[row]):  # So that few match by chance.
                k += 1
        seen, kmers = np.zeros(4**k, np.int32), np.empty((4**k // 32, 2), np.uint32)
        for row in rows:
            count = _kmers(bases, codes[offsets[row] : offsets[row + 1]], k, kmers)
            forward = backward = found = 0
            for place in range(count):
                forward += seen[kmers[place, 0]]
                backward += seen[kmers[place, 1]]
                found += seen[kmers[place, 1]] > 0
            is_reversed[row] = found >= FEWEST_SHARED_KMERS and backward > STRAND_LEAD * forward
            for place in range(count):
                seen[kmers[place, int(is_reversed[row])]] += 1
    return is_reversed


@leaf
def _kmers(bases: Array, read: Array, k: int, out: Array) -> int:
    """Write each run of k plain bases, and its reverse complement, as numbers; count them."""
    forward = backward = run = count = 0
    for code in read:
        base = bases[np.uint32(code)]
        run = run + 1 if base < 4 else 0
        forward = (forward << 2 | base & 3) & ((1 << 2 * k) - 1)
        backward = backward >> 2 | (~base & 3) << 2 * (k - 1)
        if run >= k:
            out[count, 0], out[count, 1] = forward, backward
            count += 1
    return count
