"""Exact search under a distance relative to length, through the filter of the plain distance."""

import numpy as np

from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.runtime.arrays import Array
from stringsom.search.budget import ScanTime
from stringsom.search.filtered import ANY_RADIUS, Search, Wanted
from stringsom.search.filters.bitmaps import BitmapSearch
from stringsom.search.filters.by_edits import UnitCostSearch
from stringsom.search.filters.by_ngrams import FeatureSearch
from stringsom.search.found import GAVE_UP, Found
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

_ROUNDING = 1e-6
_SHARE_OF_A_PASS = 0.4  # Of the budget. What the first one earns is lost if the second fails.


class RelativeSearch(Search[Relative]):
    """The nearest references at the plain distance bound the share, and that bounds the radius.

    A reference at distance d is at most d longer than a query of size n. So if d is at most the
    share s of the longer, it is at most ``s * n / (1 - s)``.
    """

    overheads = (60_000, 150)

    def __init__(self, references: Packed, metric: Relative, saved: State | None = None) -> None:
        super().__init__(references, metric)
        plain = metric.metric
        self.plain: BitmapSearch[Levenshtein] | BitmapSearch[FeatureDistance]
        if type(plain) is Levenshtein:
            self.plain = UnitCostSearch(references, plain, saved or None)
            self.has_filter = True
        elif type(plain) is FeatureDistance:
            self.plain = FeatureSearch(references, plain, saved or None)
            self.has_filter = True
        self.sizes = metric.sizes(references)

    def state(self) -> State:
        return self.plain.state() if self.has_filter else {}

    def scan_time(self, max_distance: float) -> ScanTime:
        if not self.has_filter:
            return super().scan_time(max_distance)
        return self.plain.scan_time(max_distance * (self.references.longest + 1))

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        sizes = self.metric.sizes(queries)
        time = wanted.time.scaled(_SHARE_OF_A_PASS)
        shares = np.full(len(queries), wanted.max_distance)
        if wanted.k < len(self.references):
            guesses = self.plain.within(_radii(shares, sizes), wanted.k, queries, time)
            guesses = self._best(guesses, sizes, wanted)
            shares[guesses.counts == wanted.k] = guesses.distances[guesses.ranks == wanted.k - 1]
            shares[guesses.counts == GAVE_UP] = GAVE_UP
        found = self.plain.within(_radii(shares, sizes), len(self.references), queries, time)
        return self._best(found, sizes, wanted)

    def _best(self, found: Found, sizes: Array, wanted: Wanted) -> Found:
        rows, indices = found.rows, found.indices
        shares = found.distances.astype(np.float32) / np.maximum(sizes[rows], self.sizes[indices])
        order = np.lexsort((indices, shares, rows))
        found = Found(found.counts, indices[order], shares[order])
        return found.where((found.ranks < wanted.k) & (found.distances <= wanted.max_distance))


def _radii(shares: Array, sizes: Array) -> Array:
    """Negative shares give negative radii."""
    shares = np.minimum(shares * (1 + _ROUNDING), 1 - _ROUNDING)
    return np.asarray(np.floor(shares * sizes / (1 - shares)).clip(GAVE_UP, ANY_RADIUS), np.int64)
