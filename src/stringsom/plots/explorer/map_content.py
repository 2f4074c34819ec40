"""What the page knows of a map."""

from itertools import pairwise
from typing import Any

import numpy as np

from stringsom.lm.grammar.grammar_map import Rule
from stringsom.maps.string_som import StringSOM
from stringsom.plots.drawing.cells import outline
from stringsom.plots.explorer.members import Placing, members
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import visible
from stringsom.plots.views import MapView
from stringsom.runtime.arrays import Array

_DECIMALS = 4


def string_map_content(
    view: MapView, som: StringSOM, samples: ShownStrings | None, cluster_count: int | None
) -> dict[str, Any]:
    """A map of strings, with `samples` as its members."""
    content: dict[str, Any] = {
        "emptyUnits": [unit for unit, string in enumerate(som.prototypes_) if not len(string)]
    }
    if samples is not None:
        units, distances = som.match(samples.strings)
        view = view.counting(samples, units)
        totals = np.bincount(units, distances * samples.weights, len(view.grid))
        content["errors"] = _numbers(totals / np.where(view.hits, view.hits, 1))
        placing = Placing(units, distances, samples.class_indices)
        content["members"] = members(samples, som.prototypes_, placing, som.metric_, view.states)
        content["topographicError"] = som.topographic_error(samples.strings, samples.weights)
    return content | map_content("Map", view, cluster_count)


def map_content(name: str, view: MapView, cluster_count: int | None) -> dict[str, Any]:
    """The shape of any map, and what its colourings show."""
    grid = view.grid
    clusters, names = view.clusters(cluster_count)
    if view.states:
        names = [f"Cluster {cluster + 1}" for cluster in range(len(names))]
    content = {
        "name": visible(name),
        "columns": int(grid.columns),
        "rows": int(grid.rows),
        "positions": _numbers(grid.positions),
        "outline": _numbers(outline(grid)),
        "edges": grid.edges.tolist(),
        "texts": view.texts,
        "hits": view.hits.tolist(),
        "distances": _numbers(view.edge_distances),
        "distanceRange": view.distance_range,
        "uMatrix": _numbers(view.u_matrix),
        "classHits": _class_hits(view),
        "classes": _groups(view, view.majorities, view.classes),
        "clusters": _groups(view, clusters, names),
    }
    if view.grammar:
        content["rules"] = list(map(_rule, view.grammar.rules()))
        content["topRules"] = [[rule.unit, rule.share] for rule in view.grammar.top_rules()]
    return content


def _rule(rule: Rule) -> dict[str, Any]:
    examples = list(map(visible, rule.examples))
    return {"text": visible(rule.text), "detail": visible(rule.detail), "examples": examples}


def _groups(view: MapView, groups: Array, names: list[str]) -> dict[str, Any]:
    units, sizes = view.landmarks(groups)
    landmarks = units[np.argsort(-sizes, kind="stable")]
    return {"units": groups.tolist(), "names": names, "landmarks": landmarks.tolist()}


def _class_hits(view: MapView) -> list[list[tuple[int, float]]]:
    """Each unit's classes and their weights, the heaviest first."""
    if not view.classes:
        return [[]] * len(view.grid)
    table = view.class_hits
    votes = list(zip(table.indices.tolist(), table.data.tolist(), strict=True))
    return [
        sorted((vote for vote in votes[start:stop] if vote[1]), key=lambda vote: -vote[1])
        for start, stop in pairwise(table.indptr.tolist())
    ]


def _numbers(values: Array) -> Any:
    """Short numbers that JSON can hold."""
    finite = np.nan_to_num(values.astype(np.float64), posinf=float(np.finfo(np.float32).max))
    return finite.round(_DECIMALS).tolist()
