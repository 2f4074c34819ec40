"""The figure of Sammon's projection."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from stringsom.maps.sammon import sammon as project
from stringsom.metrics.choice import MetricLike
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.drawing.lettering import Lettering
from stringsom.plots.samples import NO_CLASS, ShownStrings
from stringsom.plots.spelling import EMPTY, part_of
from stringsom.plots.states import spell_all, suit_strips
from stringsom.plots.views import string_map, view_of
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable
from stringsom.symbols.packed import Packed

_MOST_POINTS, _MOST_VECTOR_POINTS = 20_000, 3000
_MOST_NAMED_STRINGS = 60
_MOST_NET_UNITS = 400
_MARKERS = "os^Dv"
_MEDOID_CANDIDATES = 300


def sammon(
    source: Any,
    labels: Any = None,
    weights: Any = None,
    *,
    metric: MetricLike = "levenshtein",
    ax: Axes | None = None,
) -> Axes:
    """Strings as points whose distances follow theirs, larger where a string repeats.

    With `labels` the classes are coloured and named; without, the commonest strings are. Of more
    than 20,000 distinct strings a sample is drawn. `source` may also be a model: then the points
    are its prototypes, under its own metric, with lines between the neighbours of a small map.

    >>> sammon(["seis", "seiss", "stop", "top"], ["seis", "seis", "stop", "stop"]).get_title("left")
    'Sammon projection of 4 strings'
    """
    ax = canvas.prepare(ax, 8.4, 7)
    if isinstance(source, Saveable) and not isinstance(source, Packed):
        _draw_prototypes(ax, source)
    else:
        _draw_strings(ax, ShownStrings.of(source, labels, weights), metric)
    ax.set_aspect("equal")
    ax.margins(0.04)
    ax.set_axis_off()
    return ax


def _draw_prototypes(ax: Axes, model: Any) -> None:
    som = string_map(model)
    view = view_of(som)
    points = project(som.prototypes_, som.metric_)
    if len(points) <= _MOST_NET_UNITS:
        net = LineCollection(list(points[view.grid.edges]), colors=[canvas.ink(0.17)], zorder=0)
        ax.add_collection(net).set_linewidth(0.6)
    _scatter(ax, points, view.hits, view.majorities, view.classes)
    _name_commonest(ax, points, view.texts, view.hits)
    canvas.set_title(ax, f"Sammon projection of {len(points):,} prototypes")


def _draw_strings(ax: Axes, samples: ShownStrings, metric: MetricLike) -> None:
    rows = np.sort(np.random.default_rng(0).permutation(len(samples.strings))[:_MOST_POINTS])
    strings, weights = samples.strings[rows], samples.weights[rows]
    groups = samples.class_indices[rows]
    points = project(strings, metric)
    _scatter(ax, points, weights, groups, samples.class_names)
    if len(samples.classes):
        _name_classes(ax, points, groups, samples.class_names)
    else:
        texts = [text or EMPTY for text in spell_all(strings.unpack(), suit_strips(strings))]
        _name_commonest(ax, points, texts, weights)
    shown = part_of(weights.sum(), samples.weights.sum())
    canvas.set_title(ax, f"Sammon projection of {shown} strings")


def _scatter(ax: Axes, points: Array, counts: Array, groups: Array, names: list[str]) -> None:
    """Draw the points. Classes differ in shape as well as in colour."""
    area = np.clip(900 / np.sqrt(len(points)), 3, 60)
    areas = area * np.sqrt(counts / np.median(counts[counts > 0])).clip(0.4, 8)
    faces = colours.categories(groups)
    faces[groups == NO_CLASS] = canvas.ink(0.45) if names else colours.categories(0)
    for shape, marker in enumerate(_MARKERS):
        own = groups.clip(0) % len(_MARKERS) == shape
        dots = ax.scatter(
            points[own, 0], points[own, 1], areas[own], faces[own], marker=marker, alpha=0.85
        )
        dots.set(edgecolor=[canvas.background()], linewidth=area / 70)
        dots.set_rasterized(len(points) > _MOST_VECTOR_POINTS)
    if 0 < len(names) <= len(colours.CATEGORIES):
        keys = [
            Line2D([], [], color=colour, marker=_MARKERS[group % len(_MARKERS)], linestyle="")
            for group, colour in enumerate(colours.CATEGORIES[: len(names)])
        ]
        canvas.add_legend(ax, keys, names)


def _name_commonest(ax: Axes, points: Array, texts: list[str], counts: Array) -> None:
    named = np.argsort(-counts, kind="stable")[:_MOST_NAMED_STRINGS]
    tags = [texts[index] for index in named]
    ax.add_artist(Lettering(points[named], tags, counts[named], tag_points=8, tag_rise=12))


def _name_classes(ax: Axes, points: Array, groups: Array, names: list[str]) -> None:
    """Write the names of the largest classes where their points lie thickest."""
    sizes = np.bincount(groups)
    named = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_NAMED_STRINGS)]
    middles = np.array([_densest(points[groups == group][:_MEDOID_CANDIDATES]) for group in named])
    ax.add_artist(Lettering(middles, [names[group] for group in named], sizes[named]))


def _densest(points: Array) -> Array:
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.asarray(points[np.sqrt(distances).sum(1).argmin()])
