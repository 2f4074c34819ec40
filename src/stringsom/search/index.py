"""The index: exact nearest references, without comparing a query with them all."""

import operator
from functools import cached_property
from itertools import pairwise
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from stringsom.errors import InputError, check_count
from stringsom.hmm.edit_model import EditModel
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.metrics.tfidf import TfIdf
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import thread_count
from stringsom.search.filtered import MAX_MATCHES, Search, Wanted, check_matches
from stringsom.search.filters.by_costs import WeightedSearch
from stringsom.search.filters.by_edits import UnitCostSearch
from stringsom.search.filters.by_ngrams import FeatureSearch
from stringsom.search.filters.by_prefixes import LearnedCostSearch
from stringsom.search.filters.by_rarity import RaritySearch
from stringsom.search.filters.by_shares import RelativeSearch
from stringsom.search.found import GAVE_UP, Found
from stringsom.search.limit import checked_limit
from stringsom.search.matches import Match, Matches
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.alphabet import Alphabet, String
from stringsom.symbols.columns import check_weights
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import Strings, pack

# By exact type: a subclass may measure something else, for which these filters would be wrong.
_SEARCHES: dict[type[Metric], type[Search[Any]]] = {
    Levenshtein: UnitCostSearch,
    WeightedLevenshtein: WeightedSearch,
    FeatureDistance: FeatureSearch,
    TfIdf: RaritySearch,
    Relative: RelativeSearch,
    EditModel: LearnedCostSearch,
}
_LONGEST_WORD = 100


class Index(Saveable):
    """Find the references nearest to a query, exactly as a full scan would.

    Of references at the same distance, the one with the greater of `weights` (word frequencies,
    say) comes first, and then the one with the lower index. The built-in metrics have filters
    that leave most references unread; any other is scanned. Building takes time and memory about
    linear in the references' symbols.

    >>> index = Index(["spelling", "spewing", "peeling", "sapling"], weights=[90, 5, 20, 10])
    >>> matches = index.query(["speling", "saplings"], k=2)
    >>> matches.strings, matches.distances.tolist()
    ([['spelling', 'spewing'], ['sapling', 'spelling']], [[1, 1], [1, 4]])
    >>> index.lookup("peling")
    [Match(string='peeling', distance=1, index=2)]
    """

    def __init__(
        self, references: Strings, metric: MetricLike = "levenshtein", weights: Any = None
    ) -> None:
        references, heaviest_first = pack(references), None
        metric = resolve_metric(metric, references)
        if weights is not None:
            heaviest_first = np.argsort(-check_weights(weights, len(references)), kind="stable")
            references = references[heaviest_first]
        self._assemble(references, metric, heaviest_first, None)

    def _assemble(
        self, references: Packed, metric: Metric, indices: Array | None, saved: State | None
    ) -> None:
        """`references` are in the order that breaks ties; `indices` are the user's for them."""
        if not references:
            raise InputError("an index needs at least one reference")
        self._references, self._indices = references, indices
        self._search = _SEARCHES.get(type(metric), Search)(references, metric, saved)

    @property
    def metric(self) -> Metric:
        """The distance, from a query to a reference."""
        metric: Metric = self._search.metric
        return metric

    @property
    def alphabet(self) -> Alphabet:
        """The symbols of the references."""
        return self._references.alphabet

    def __len__(self) -> int:
        return len(self._references)

    def __getitem__(self, index: int) -> Any:
        """One reference. There is none at -1, so that an empty place of a result is not one."""
        if not 0 <= operator.index(index) < len(self):
            raise IndexError(f"there is no reference {index} among {len(self):,}")
        return self._references.string(index if self._indices is None else self._places[index])

    def take(self, indices: Array) -> list[Any]:
        """The references at an array of indices."""
        places = indices if self._indices is None else self._places[indices]
        return self._references[places].unpack()

    def __repr__(self) -> str:
        return f"Index({len(self):,} references, metric={self.metric!r})"

    def query(
        self,
        queries: Strings,
        k: int | None = 1,
        max_distance: float | None = None,
        n_jobs: int | None = -1,
    ) -> Matches:
        """The `k` nearest references of each query, as arrays of shape (queries, k).

        References further than `max_distance` are left out. With ``k=None`` all others are given,
        and the arrays are as wide as the longest row.

        >>> Index(["left", "lift", "right"]).query(["loft", "up"], k=2, max_distance=1).indices
        array([[ 0,  1],
               [-1, -1]])
        """
        queries = _pack_queries(queries, self.alphabet)
        counts, indices, distances = self._find(queries, k, max_distance, n_jobs)
        shape = (len(counts), int(counts.max(initial=0) if k is None else k))
        if len(indices) == shape[0] * shape[1]:
            return Matches(indices.reshape(shape), distances.reshape(shape), self.take, queries)
        check_matches(shape[0] * shape[1])
        furthest = np.inf if distances.dtype.kind == "f" else np.iinfo(np.int32).max
        padded = np.full(shape, -1), np.full(shape, furthest, distances.dtype)
        places = np.arange(len(indices)) + offsets_of(shape[1] - counts)[:-1].repeat(counts)
        padded[0].put(places, indices)
        padded[1].put(places, distances)
        return Matches(*padded, self.take, queries)

    def within(
        self, queries: Strings, max_distance: float, n_jobs: int | None = -1
    ) -> list[Matches]:
        """All references within `max_distance`: for each query, 1-D arrays without padding.

        >>> [row.strings for row in Index(["left", "lift", "right"]).within(["loft", "up"], 1)]
        [['left', 'lift'], []]
        """
        queries = _pack_queries(queries, self.alphabet)
        counts, indices, distances = self._find(queries, None, max_distance, n_jobs)
        runs = (slice(*ends) for ends in pairwise(offsets_of(counts).tolist()))
        return [
            Matches(indices[run], distances[run], self.take, queries, row)
            for row, run in enumerate(runs)
        ]

    def lookup(
        self, query: String, k: int | None = 1, max_distance: float | None = None
    ) -> list[Match]:
        """The matches of one string, nearest first. For many strings, `query` is quicker."""
        _, indices, distances = self._find(
            _pack_queries([query], self.alphabet), k, max_distance, 1
        )
        pairs = zip(indices.tolist(), distances.tolist(), strict=True)
        return [Match(self[index], distance, index) for index, distance in pairs]

    def graph(
        self,
        queries: Strings | None = None,
        k: int | None = 1,
        max_distance: float | None = None,
        n_jobs: int | None = -1,
        max_matches: int = MAX_MATCHES,
    ) -> Found:
        """The same matches as flat arrays: each query's `counts`, then `indices` and `distances`.

        Without `queries`, each reference is looked up among the others. More than `max_matches`
        are refused as soon as they are found.

        >>> found = Index(["left", "lift", "right", "loft"]).graph(k=None, max_distance=1)
        >>> found.rows, found.indices
        (array([0, 0, 1, 1, 3, 3]), array([1, 3, 0, 3, 0, 1]))
        """
        if queries is not None:
            return self._find(pack(queries, self.alphabet), k, max_distance, n_jobs, max_matches)
        own = self._references if self._indices is None else self._references[self._places]
        with_own = None if k is None else check_count(k, "k") + 1
        found = self._find(own, with_own, max_distance, n_jobs, max_matches)
        others = found.where(found.indices != found.rows)
        return others if k is None else others.where(others.ranks < k)

    def filtered_share(self, queries: Strings, k: int = 1, speedup: float = 1.0) -> float:
        """The share of `queries` that need no scan, if a filter must be `speedup` times as fast."""
        queries = pack(queries, self.alphabet)
        search = self._search
        if not search.has_filter or not len(queries):
            return 0.0
        wanted = Wanted(
            check_count(k, "k"), np.inf, time=search.scan_time(np.inf).scaled(1 / speedup)
        )
        return float(np.mean(search.filter(wanted, queries).counts != GAVE_UP))

    def _find(
        self,
        queries: Packed,
        k: int | None,
        max_distance: float | None,
        n_jobs: int | None,
        room: int = MAX_MATCHES,
    ) -> Found:
        if k is None and max_distance is None:
            raise InputError("give k, max_distance or both; for all distances there is cdist")
        search, size = self._search, len(self._references)
        k = size if k is None else min(check_count(k, "k"), size)
        if max_distance is None and k > 1:
            check_matches(len(queries) * k, room)
        limit = checked_limit(max_distance, search.metric)
        wanted = Wanted(k, limit, room, search.scan_time(limit))
        found = search.find(wanted, queries, thread_count(n_jobs))
        if self._indices is None:
            return found
        return Found(found.counts, self._indices[found.indices], found.distances)

    @cached_property
    def _places(self) -> Array:
        """Where each of the user's indices is in the order that breaks ties."""
        places = np.zeros(len(self), np.int64)
        places[self._indices] = np.arange(len(self))
        return places

    def _state(self) -> State:
        return {
            "references": self._references,
            "metric": self.metric,
            "indices": self._indices,
            "filter": self._search.state(),
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        references = checked_type(state["references"], Packed)
        indices = state["indices"]
        if indices is not None:
            checked_array(indices, np.int64, [len(references)], 0, len(references) - 1)
        index = cls.__new__(cls)
        saved = checked_type(state["filter"], dict)
        index._assemble(references, checked_type(state["metric"], Metric), indices, saved)
        return index


def _pack_queries(queries: Strings, alphabet: Alphabet) -> Packed:
    """For a lone word of known letters, `pack` would take longer than the search."""
    if type(queries) is list and len(queries) == 1 and alphabet.form == "str":
        word = queries[0]
        if type(word) is str and len(word) <= _LONGEST_WORD:
            codes = list(map(alphabet.codes.get, normalize("NFC", word)))
            if None not in codes:
                return Packed(np.array(codes, np.int32), np.array((0, len(codes))), alphabet)
    return pack(queries, alphabet)
