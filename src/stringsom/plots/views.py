"""What there is to show of a map, whichever kind of model it belongs to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.lm.grammar.grammar_map import GrammarMap
from stringsom.lm.model import LanguageModel
from stringsom.maps.clusters import cluster_vectors, embed
from stringsom.maps.grid import Grid
from stringsom.maps.labelling import Votes
from stringsom.maps.string_som import StringSOM
from stringsom.plots.samples import NO_CLASS, ShownStrings
from stringsom.plots.spelling import EMPTY, names, visible
from stringsom.plots.states import States, spell_all, states_of
from stringsom.recognition import StringLVQ
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

MAX_DRAWN_UNITS = 100_000


@dataclass(frozen=True, eq=False)
class MapView:
    """A grid with a text, hits and class hits for each unit, and a distance for each edge.

    With `states`, the prototypes are drawn as strips.
    """

    grid: Grid
    texts: list[str]
    hits: Array
    edge_distances: Array
    classes: list[str]
    class_hits: Any  # sparse, (units, classes)
    vectors: Callable[[], Array]
    grammar: GrammarMap | None = None
    states: States | None = None
    prototypes: Packed | None = None

    @cached_property
    def u_matrix(self) -> Array:
        """Each unit's mean distance to its neighbours."""
        return self.grid.mean_around(self.edge_distances)

    @cached_property
    def distance_range(self) -> tuple[float, float]:
        """The distances at the two ends of a colour scale. A few outliers do not stretch it."""
        distances = self.edge_distances[np.isfinite(self.edge_distances)]
        if not len(distances):
            return 0.0, 1.0
        low = distances.min()
        high = np.quantile(distances, 0.99, method="higher")
        return (float(low), float(high)) if low < high else (0.0, float(high or 1))

    @cached_property
    def majorities(self) -> Array:
        """Each unit's commonest class, or NO_CLASS where it has no labelled hits."""
        if not self.classes:
            return np.full(len(self.grid), NO_CLASS)
        return np.where(self.class_hits.sum(axis=1) > 0, self.class_hits.argmax(axis=1), NO_CLASS)

    @cached_property
    def captions(self) -> list[str]:
        """The name of each unit's commonest class, blank where it has none."""
        return ["" if index == NO_CLASS else self.classes[index] for index in self.majorities]

    def clusters(self, count: int | None = None) -> tuple[Array, list[str]]:
        """Each unit's cluster, and for each cluster the text that has the most hits in it."""
        clusters = cluster_vectors(self.grid, self.vectors(), self.hits, count)
        texts, kinds = np.unique(np.array(self.texts, object), return_inverse=True)
        tally = csr_array(((self.hits + 1e-9) * (texts != "")[kinds], (clusters, kinds)))
        return clusters, texts[tally.argmax(axis=1)].tolist()

    def landmarks(self, groups: Array) -> tuple[Array, Array]:
        """Where to write each group's name: the middle unit and the size of its largest region."""
        positions = self.grid.positions
        links = self.grid.adjacency(np.equal(*groups[self.grid.edges.T]))
        regions = connected_components(links, directed=False)[1]
        sizes = np.bincount(regions)
        centres = np.column_stack([np.bincount(regions, axis) / sizes for axis in positions.T])
        offsets = np.hypot(*(positions - centres[regions]).T)
        order = np.lexsort((offsets, regions, -np.bincount(regions, self.hits + 1e-9)[regions]))
        units = order[np.unique(groups[order], return_index=True)[1]]
        units = units[groups[units] != NO_CLASS]
        return units, sizes[regions[units]]

    def counting(self, samples: ShownStrings, units: Array) -> "MapView":
        """The same map with the hits and any classes of `samples`, which `units` won."""
        hits = np.bincount(units, samples.weights, len(self.grid))
        if not len(samples.classes):
            return replace(self, hits=hits)
        votes = Votes(samples.classes, units, samples.class_indices, samples.weights)
        table = votes.table(len(self.grid))
        return replace(self, hits=hits, classes=samples.class_names, class_hits=table)


def view_of(model: Any, samples: ShownStrings | None = None) -> MapView:
    """A model's main map, if it is small enough to draw, with the hits of any `samples`."""
    main = _main_map(model)
    grid = main.grid if isinstance(main, GrammarMap) else main.grid_
    check_limit(len(grid), MAX_DRAWN_UNITS, "the number of units to draw")
    view = _view(model, main)
    if samples is None:
        return view
    if isinstance(main, GrammarMap):
        raise InputError("a language model's maps are drawn without data")
    return view.counting(samples, main.predict(samples.strings))


def unlimited_view(model: Any) -> MapView:
    """A model's main map, of any size."""
    return _view(model, _main_map(model))


def cluster_count(subject: object) -> int | None:
    """The number of clusters that the user asked for, if any."""
    if not (subject is None or str(subject).isdecimal()):
        raise InputError(f"this is drawn of a number of clusters, not of {subject!r}")
    return None if subject is None else int(str(subject))


def has_map(model: Any) -> bool:
    """Whether there is a map to show of a model."""
    return isinstance(model, StringSOM | StringLVQ) or bool(grammar_maps(model))


def grammar_maps(model: Any) -> dict[str, GrammarMap]:
    """A language model's maps by name, the main one first. Other models have none."""
    if isinstance(model, LanguageModel):
        return model.maps_
    return {"Map": model} if isinstance(model, GrammarMap) else {}


def string_map(model: Any) -> StringSOM:
    """A map itself, or a recognizer's."""
    if not isinstance(model, StringSOM | StringLVQ):
        raise InputTypeError(f"{type(model).__name__} has no map of strings to draw")
    model._check_fitted()
    return model if isinstance(model, StringSOM) else model.to_map()


def _main_map(model: Any) -> StringSOM | GrammarMap:
    maps = grammar_maps(model)
    return next(iter(maps.values())) if maps else string_map(model)


def _view(model: Any, main: StringSOM | GrammarMap) -> MapView:
    if isinstance(main, GrammarMap):
        return _grammar_view(main)
    return _string_view(main, states_of(model))


def _string_view(som: StringSOM, states: States | None) -> MapView:
    return MapView(
        som.grid_,
        [text or EMPTY for text in spell_all(som.prototypes_, states)],
        som.hits_,
        som.edge_distances_,
        [] if som.classes_ is None else names(som.classes_.tolist()),
        som.class_hits_,
        lambda: embed(som.prototypes_, som.metric_),
        states=states,
        prototypes=pack(som.prototypes_, som.alphabet_),
    )


def _grammar_view(grammar: GrammarMap) -> MapView:
    """The classes are the rules' short labels, the commonest first."""
    grid, hits = grammar.grid, grammar.hits
    texts = [visible(rule.label) for rule in grammar.rules()]
    labels, indices = np.unique(np.array(texts, object), return_inverse=True)
    order = np.argsort(-np.bincount(indices, hits), kind="stable")
    table = csr_array((hits, (np.arange(len(grid)), order.argsort()[indices])))
    used = np.count_nonzero(table.sum(axis=0))
    distances = grammar.distances(*grid.edges.T)
    classes = labels[order[:used]].tolist()
    return MapView(
        grid, texts, hits, distances, classes, table[:, :used], lambda: grammar.weights, grammar
    )
