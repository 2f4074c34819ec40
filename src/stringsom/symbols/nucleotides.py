"""Strings of DNA or RNA: their bases, their other strand and their k-mers."""

import numpy as np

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
    letters = _letters(reads.alphabet).upper()
    for acid, allowed in _LETTERS.items():
        if len(reads.codes) and letters and set(letters) <= set(allowed):
            is_plain = bases_of(reads.alphabet)[reads.codes[:_SYMBOLS_TO_JUDGE_BY]] < 4
            return acid if is_plain.mean() >= _LEAST_PLAIN_BASES else None
    return None


def bases_of(alphabet: Alphabet) -> Array:
    """The base of each code: 0 to 3 for A, C, G and T or U, and 4 for any other letter."""
    letters = _letters(alphabet).upper().replace("U", "T")
    return np.array(["ACGT".find(letter) % 5 for letter in letters], np.int8)


def in_one_case(reads: Packed) -> Packed:
    """The reads in upper case, unless all of them are in lower case."""
    letters = _letters(reads.alphabet)
    if letters.islower() or letters.isupper():
        return reads
    alphabet, codes = _coded(letters.upper(), Alphabet(reads.alphabet.form))
    return Packed(codes[reads.codes], reads.offsets, alphabet)


def complements_of(alphabet: Alphabet) -> tuple[Alphabet, Array]:
    """The alphabet with the complements that it lacks, and the complement of each of its codes."""
    letters = _letters(alphabet)
    acid = "RNA" if "U" in letters.upper() else "DNA"
    forward, backward = _LETTERS[acid], _COMPLEMENTS[acid]
    pairing = str.maketrans(forward + forward.lower(), backward + backward.lower())
    return _coded(letters.translate(pairing), alphabet)


def turned(reads: Packed, is_turned: Array) -> Packed:
    """The reads, some of them replaced by their reverse complements."""
    if not is_turned.any():
        return reads
    alphabet, complements = complements_of(reads.alphabet)
    return Packed(
        _turn(reads.codes, reads.offsets, is_turned, complements), reads.offsets, alphabet
    )


def _letters(alphabet: Alphabet) -> str:
    """The symbols as letters. Tokens are not taken for nucleotides."""
    if alphabet.kind == "tokens":
        return ""
    return "".join(map(chr, alphabet.symbols) if alphabet.form == "bytes" else alphabet.symbols)


def _coded(letters: str, alphabet: Alphabet) -> tuple[Alphabet, Array]:
    symbols = letters.encode() if alphabet.form == "bytes" else letters
    alphabet = alphabet.extended(symbols)
    return alphabet, np.array([alphabet.codes[symbol] for symbol in symbols], np.int32)


@kernel
def _turn(codes: Array, offsets: Array, is_turned: Array, complements: Array) -> Array:
    result = codes.copy()
    for row in range(len(is_turned)):
        if is_turned[row]:
            read = slice(offsets[row], offsets[row + 1])
            reverse_complement(codes[read], complements, result[read])
    return result


@leaf
def reverse_complement(read: Array, complements: Array, out: Array) -> None:
    """Write the other strand of a read at the start of `out`."""
    for place, code in enumerate(read):
        out[np.uint64(len(read) - 1 - place)] = complements[np.uint32(code)]


@leaf
def list_kmers(bases: Array, read: Array, k: int, out: Array) -> int:
    """Write each run of k plain bases, and its reverse complement, as numbers; count them."""
    forward = backward = run = count = 0
    for code in read:
        base = bases[np.uint32(code)]
        run = run + 1 if base < 4 else 0
        forward = (forward << 2 | base & 3) & ((1 << 2 * k) - 1)
        backward = backward >> 2 | (~base & 3) << 2 * (k - 1)
        if run >= k:
            out[np.uint64(count), 0], out[np.uint64(count), 1] = forward, backward
            count += 1
    return count
