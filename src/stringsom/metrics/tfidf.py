"""The feature distance with n-grams weighted by their rarity."""

from typing import Self

import numpy as np

from stringsom.errors import check_count, check_limit
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.hash_addressing import (
    EVEN,
    Bags,
    Rarities,
    bag_grams,
    build_postings,
    cosine_distance,
    share_beside,
    vote,
)
from stringsom.metrics.name_keys import name_keys
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import build_table
from stringsom.runtime.jit import kernel
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

MAX_GRAM_LENGTH = 8

# A corpus counts as having so many more strings, which share nothing with its own. In a short
# list, what most strings hold is more likely their subject than a word that means little.
_STRANGERS = 100
_STEPS_A_UNIT = 8  # Weights are whole numbers of these steps.
_HEAVIEST = 5000  # More than any corpus gives, and little enough for 32-bit totals.


class TfIdf(Metric):
    """How little two names have in common, from 0 to 1, with rare n-grams counting most.

    Case, accents, punctuation and the order of words are ignored. An n-gram that d of the N
    distinct strings of `corpus` hold weighs ``log((N + 100) / d) ** 2``. The distance is one less
    the weight that two strings share, over the geometric mean of their weights: the cosine.

    Without a `corpus`, as in ``metric="tfidf"``, the corpus is the references of `cdist` or an
    `Index`, or the strings that are mapped or clustered. In `distance` and the averages there is no
    such list, and all n-grams weigh alike. `n` is by default 3, and 2 for tokens.

    >>> from stringsom import distance
    >>> distance("Nobel, Akzo (N.V.)", "AKZO NOBEL NV", "tfidf")
    0.0
    >>> firms = [f"{number} Holdings" for number in range(1000)]
    >>> for metric in ("tfidf", TfIdf(firms)):
    ...     print(f"{distance('Akzo Holdings', 'Shell Holdings', metric):.2f}")
    0.39
    1.00
    """

    is_symmetric = True
    nanoseconds_a_cell = 0.003

    def __init__(self, corpus: Strings | None = None, n: int | None = None) -> None:
        if n is not None:
            check_limit(check_count(n, "the n-gram length"), MAX_GRAM_LENGTH, "the n-gram length")
        self.n, self._rarities = n, EVEN
        self._hashes: Array | None = None
        if corpus is not None:
            self._adopt(*self._weigh(pack(corpus)))

    def __repr__(self) -> str:
        corpus = [] if self._hashes is None else [f"<{len(self._hashes):,} n-grams>"]
        return f"TfIdf({', '.join(corpus + [f'n={self.n}'] * (self.n is not None))})"

    def among(self, references: Packed) -> "TfIdf":
        """This metric if it has a corpus, or else one with `references` for that."""
        return TfIdf(references, self.n) if self._hashes is None else self

    def keys(self, strings: Packed) -> tuple[Array, Array]:
        """The codes and offsets of the text whose n-grams are compared."""
        return name_keys(strings, self._gram_length(strings) - 1)

    def bags(self, strings: Packed) -> Bags:
        """The strings' n-grams with their weights."""
        return bag_grams(*self.keys(strings), self._gram_length(strings), self._rarities)

    def scanner(self, references: Packed) -> Scanner:
        bags = self.bags(references)
        postings = build_postings(bags)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            vote(bags, postings, self.keys(queries), out, first_column, True)

        return scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        bags = self.bags(targets[columns])
        shared, totals = share_beside(bags, *self.keys(sources[rows]))
        return _cosine_distances(shared, totals, bags.totals)

    def _gram_length(self, strings: Packed) -> int:
        return int(self.n or (2 if strings.alphabet.kind == "tokens" else 3))

    def _weigh(self, corpus: Packed) -> tuple[Array, Array]:
        """The hashes of the corpus's n-grams, and their weights with that of all others last."""
        texts = distinct(Packed(*self.keys(corpus), corpus.alphabet)).strings
        bags = bag_grams(texts.codes, texts.offsets, self._gram_length(corpus), EVEN)
        holders = np.bincount(bags.grams.members)
        is_repeated = holders > 1  # The others weigh the same as an n-gram that was never seen.
        rarities = rarity(np.append(holders[is_repeated], 1), len(texts))
        return bags.hashes[is_repeated], np.ceil(_STEPS_A_UNIT * rarities**2).astype(np.int32)

    def _adopt(self, hashes: Array, weights: Array) -> None:
        self._hashes = hashes
        self._rarities = Rarities(build_table(hashes), weights)

    def _state(self) -> State:
        return {"n": self.n, "hashes": self._hashes, "weights": self._rarities.weights}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        metric = cls(n=state["n"])
        if state["hashes"] is not None:
            hashes = checked_array(state["hashes"], np.uint64, [None])
            weights = checked_array(state["weights"], np.int32, [len(hashes) + 1], 1, _HEAVIEST)
            metric._adopt(hashes.copy(), weights.copy())
        return metric


def rarity(holders: Array, count: int) -> Array:
    """The inverse document frequency of features that so many `holders` of `count` strings have."""
    return np.asarray(np.log((count + _STRANGERS) / holders))


@kernel
def _cosine_distances(shared: Array, first_totals: Array, second_totals: Array) -> Array:
    distances = np.empty(len(shared), np.float32)
    for pair in range(len(shared)):
        distances[pair] = cosine_distance(shared[pair], first_totals[pair], second_totals[pair])
    return distances
