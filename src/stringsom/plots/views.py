"""What there is to show of a map, whichever kind of model it belongs to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.lm.grammar_map import Rule
from stringsom.maps.clusters import cluster_units, embed
from stringsom.maps.grid import Grid
from stringsom.maps.labelling import Votes
from stringsom.maps.string_som import StringSOM
from stringsom.plots.spelling import EMPTY, spell, visible
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_labels
from stringsom.symbols.packing import Strings

MAX_DRAWN_UNITS = 100_000
NO_CLASS = -1


@dataclass(frozen=True, eq=False)
class MapView:
    """A grid with a text, hits and class hits for each unit, and a distance for each edge."""

    grid: Grid
    texts: list[str]
    hits: Array
    edge_distances: Array
    classes: list[str]
    class_hits: Any  # sparse, (units, classes)
    vectors: Callable[[], Array]
    rules: Sequence[Rule] = ()

    @cached_property
    def u_matrix(self) -> Array:
        """Each unit's mean distance to its neighbours."""
        ends, count = self.grid.edges.ravel(), len(self.grid)
        totals = np.bincount(ends, self.edge_distances.repeat(2), count)
        return np.asarray(totals / np.bincount(ends, minlength=count).clip(1))

    @cached_property
    def distance_range(self) -> tuple[float, float]:
        """The distances at the two ends of a colour scale. A few outliers do not stretch it."""
        distances = self.edge_distances[np.isfinite(self.edge_distances)]
        if not len(distances):
            return 0.0, 1.0
        low, high = distances.min(), np.quantile(distances, 0.99, method="higher")
        return (float(low), float(high)) if low < high else (0.0, float(high or 1))

    @cached_property
    def majorities(self) -> Array:
        """Each unit's commonest class, or NO_CLASS where it has no labelled hits."""
        if not self.classes:
            return np.full(len(self.grid), NO_CLASS)
        return np.where(self.class_hits.sum(axis=1) > 0, self.class_hits.argmax(axis=1), NO_CLASS)

    def clusters(self, count: int | None = None) -> tuple[Array, list[str]]:
        """Each unit's cluster, and for each cluster the text that has the most hits in it."""
        clusters = cluster_units(self.grid, self.vectors(), self.hits, count)
        texts, kinds = np.unique(np.array(self.texts, object), return_inverse=True)
        tally = csr_array(((self.hits + 1e-9) * (texts != "")[kinds], (clusters, kinds)))
        return clusters, texts[tally.argmax(axis=1)].tolist()

    def landmarks(self, groups: Array) -> tuple[Array, Array]:
        """Where to write each group's name: the middle unit and the size of its largest region."""
        count, positions = len(self.grid), self.grid.positions
        inner = self.grid.edges[np.equal(*groups[self.grid.edges.T])]
        links = csr_array((np.ones(len(inner)), tuple(inner.T)), shape=(count, count))
        regions = connected_components(links, directed=False)[1]
        sizes = np.bincount(regions)
        centres = np.column_stack([np.bincount(regions, axis) / sizes for axis in positions.T])
        offsets = np.hypot(*(positions - centres[regions]).T)
        order = np.lexsort((offsets, regions, -np.bincount(regions, self.hits + 1e-9)[regions]))
        units = order[np.unique(groups[order], return_index=True)[1]]
        units = units[groups[units] != NO_CLASS]
        return units, sizes[regions[units]]

    def counting(self, units: Array, labels: Any = None) -> "MapView":
        """The same map with the hits and classes of other strings, which `units` won."""
        hits = np.bincount(units, minlength=len(self.grid)).astype(float)
        if labels is None:
            return replace(self, hits=hits)
        classes, indices = check_labels(labels, len(units))
        table = Votes(classes, units, indices, np.ones(len(units))).table(len(self.grid))
        return replace(self, hits=hits, classes=class_names(classes), class_hits=table)


def view_of(model: Any, strings: Strings | None = None, labels: Any = None) -> MapView:
    """The main map of a model, with the hits of `strings` if there are any."""
    check_data(strings, labels)
    som = string_map(model)
    view = string_view(som)
    check_limit(len(view.grid), MAX_DRAWN_UNITS, "the number of units to draw")
    return view if strings is None else view.counting(som.predict(strings), labels)


def string_map(model: Any) -> StringSOM:
    """The map of strings that shows a model."""
    if not isinstance(model, StringSOM):
        raise InputTypeError(f"{type(model).__name__} has no map of strings")
    model._check_fitted()
    return model


def string_view(som: StringSOM) -> MapView:
    """The view of a map of strings."""
    return MapView(
        som.grid_,
        [spell(prototype) or EMPTY for prototype in som.prototypes_],
        som.hits_,
        som.edge_distances_,
        [] if som.classes_ is None else class_names(som.classes_),
        som.class_hits_,
        lambda: embed(som.prototypes_, som.metric_),
    )


def class_names(classes: Array) -> list[str]:
    """Labels as text."""
    return [visible(label) or EMPTY for label in classes.tolist()]


def check_data(strings: Strings | None, labels: Any) -> None:
    """Refuse labels that come without their strings."""
    if strings is None and labels is not None:
        raise InputError("labels need the strings that they belong to")
