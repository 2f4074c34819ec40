"""Figures of a map's units: distances, hits, classes, clusters and rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.patches import Patch

from stringsom.errors import InputError
from stringsom.maps.grid import Grid
from stringsom.plots import cells, colours, sheet
from stringsom.plots.lettering import Lettering
from stringsom.plots.samples import NO_CLASS, Samples
from stringsom.plots.spelling import number, visible
from stringsom.plots.views import MapView, view_of
from stringsom.runtime.arrays import Array
from stringsom.symbols.packing import Strings

_UNIT_SIZE = 0.84
_DOWN = np.array([0, 1])
_TINT = 0.22
_MOST_RULES = 20
_MOST_VECTOR_UNITS = 2500
_MOST_LETTERED_SIDE, _MOST_CAPTIONED_SIDE = 32, 16


def u_matrix(
    model: Any,
    strings: Strings | None = None,
    labels: Any = None,
    weights: Any = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Each unit's prototype, on greys that darken with the distance between neighbours.

    The cell between two units shows their distance, and a unit the mean of those around it. Where
    the cells are too small to write in, the prototypes with the most hits are written on tags. A
    small map with labels has each unit's commonest class under its prototype. Hits and classes
    are those of `strings`, or else of the training strings.

    >>> from stringsom import StringSOM
    >>> som = StringSOM(shape=(3, 2)).fit(["käy", "käy", "kay", "seis", "seiss", "stop"])
    >>> u_matrix(som).get_title("left")
    'Prototypes and the distances between them'
    """
    view = view_of(model, Samples.given(strings, labels, weights))
    grid = view.grid
    ax = _map_axes(ax, grid, "Prototypes and the distances between them")
    greys = sheet.scale(colours.GREYS, Normalize(*view.distance_range))
    faces = greys.to_rgba(view.u_matrix)
    _fill(ax, grid, cells.cells(grid), faces)
    _fill(ax, grid, cells.walls(grid, _UNIT_SIZE), greys.to_rgba(view.edge_distances))
    if len(grid) <= _MOST_VECTOR_UNITS:
        _fill(ax, grid, cells.cells(grid, _UNIT_SIZE), "none", edge=(0.5, 0.5, 0.5, 0.45))
    _write_prototypes(ax, view, faces)
    sheet.add_colour_bar(ax, greys, "distance between neighbours")
    return ax


def hits(
    model: Any, strings: Strings | None = None, weights: Any = None, *, ax: Axes | None = None
) -> Axes:
    """How many of `strings`, or else of the training strings, each unit wins."""
    view = view_of(model, Samples.given(strings, None, weights))
    ax = _map_axes(ax, view.grid, f"Hits: {number(view.hits.sum())} in all")
    blues = sheet.scale(colours.BLUES, PowerNorm(0.5, 0, view.hits.max() or 1))
    faces = np.where(view.hits[:, None] > 0, blues.to_rgba(view.hits)[:, :3], sheet.paper())
    _fill(ax, view.grid, cells.cells(view.grid, 0.95), faces, edge=sheet.ink(0.12))
    _write_in_cells(ax, view, [number(count) if count else "" for count in view.hits], faces)
    sheet.add_colour_bar(ax, blues, "hits")
    return ax


def class_shares(
    model: Any,
    strings: Strings | None = None,
    labels: Any = None,
    weights: Any = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A pie of the classes that each unit wins, larger with more hits, on its commonest class.

    The classes are those of `strings` and `labels`, or else of the training strings.
    """
    view = view_of(model, Samples.given(strings, labels, weights))
    if not view.classes or (strings is not None and labels is None):
        raise InputError("class shares need labels: train the map with them, or pass labelled data")
    grid, table = view.grid, view.class_hits.tocoo()
    ax = _map_axes(ax, grid, "Class shares")
    _draw_regions(ax, grid, view.majorities, _TINT)
    units, classes, weights = (part[table.data > 0] for part in (table.row, table.col, table.data))
    totals = np.bincount(units, weights)
    shares = weights / totals[units]
    # The shares of each unit add up to a whole turn, so the next unit's start at the top again.
    starts = np.cumsum(shares) - shares
    radii = 0.43 * np.sqrt(totals[units] / np.quantile(totals[totals > 0], 0.9)).clip(0.25, 1)
    pies = cells.wedges(grid.positions[units], radii, starts, shares)
    _fill(ax, grid, pies, colours.categories(classes))
    _name_regions(ax, view, view.majorities, view.classes)
    if len(view.classes) <= len(colours.CATEGORIES):
        swatches = [Patch(color=colour) for colour in colours.CATEGORIES[: len(view.classes)]]
        sheet.add_legend(ax, swatches, view.classes)
    return ax


def clusters(model: Any, count: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Connected regions of like prototypes: `count` of them, or as many as stand out best."""
    view = view_of(model)
    groups, names = view.clusters(count)
    ax = _map_axes(ax, view.grid, f"Clusters of units: {len(names)}")
    faces = _draw_regions(ax, view.grid, groups, 0.33)
    _write_prototypes(ax, view, faces)
    return ax


def rules(model: Any, *, ax: Axes | None = None) -> Axes:
    """A language model's main map, or one of its `maps_`, with its 20 commonest rules marked."""
    view = view_of(model)
    if view.grammar is None:
        raise InputError(f"only a language model has rules, not a {type(model).__name__}")
    top = view.grammar.top_rules(_MOST_RULES)
    ranks = {rule.text: rank for rank, rule in enumerate(top)}
    groups = np.array([ranks.get(rule.text, NO_CLASS) for rule in view.grammar.rules()])
    title = f"The commonest rules, which cover {sum(rule.share for rule in top):.0%} of the data"
    ax = _map_axes(ax, view.grid, title, longest_inches=7.5, legend_inches=5)
    _draw_regions(ax, view.grid, groups, 0.6)
    between = cells.borders(view.grid)[np.not_equal(*view.majorities[view.grid.edges.T])]
    ax.add_collection(
        LineCollection(list(between), colors=[sheet.ink(0.22)], linewidths=0.5, zorder=1)
    )
    _name_regions(
        ax, view, groups, [f"{rank + 1} {view.texts[rule.unit]}" for rank, rule in enumerate(top)]
    )
    tints = colours.blend(colours.categories(range(len(top))), sheet.paper(), 0.6)
    lines = [
        f"{rank + 1}  {visible(rule.text)} ({rule.share:.1%})" for rank, rule in enumerate(top)
    ]
    sheet.add_legend(ax, [Patch(color=tint) for tint in tints], lines, longest=80)
    return ax


def _map_axes(
    ax: Axes | None,
    grid: Grid,
    title: str,
    longest_inches: float = 16.7,
    legend_inches: float = 1.2,
) -> Axes:
    reach = cells.outline(grid).max(0) + 0.05
    (left, top), (right, bottom) = -reach, grid.positions.max(0) + reach
    side = max(right - left, bottom - top)
    inches = np.clip(10.5 / side, 0.52, 1.0) if side <= _MOST_LETTERED_SIDE else 11.5 / side
    inches = min(inches, longest_inches / side)
    width, height = (right - left) * inches, (bottom - top) * inches
    ax = sheet.prepare(ax, max(width + legend_inches, 4.6), max(height + 0.45, 2.2))
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    sheet.set_title(ax, title)
    return ax


def _fill(ax: Axes, grid: Grid, polygons: Array, faces: Any, edge: Any = "face") -> None:
    """Draw polygons. An edge in their own colour hides the seams between them."""
    is_large = len(grid) > _MOST_VECTOR_UNITS
    shapes = PolyCollection(list(polygons) if not len(polygons) else polygons, facecolors=faces)
    shapes.set(edgecolor=edge, linewidth=0.15 if is_large else 0.35, rasterized=is_large)
    ax.add_collection(shapes, autolim=False)


def _draw_regions(ax: Axes, grid: Grid, groups: Array, strength: float) -> Array:
    """Tint each unit with its group's colour, rule the groups off, and return the tints."""
    strengths = np.where(groups == NO_CLASS, 0, strength)
    faces = colours.blend(colours.categories(groups), sheet.paper(), strengths)
    faces[groups == NO_CLASS] = sheet.ink(0.04)
    _fill(ax, grid, cells.cells(grid), faces, edge=(*sheet.paper(), 0.55))
    between = cells.borders(grid)[np.not_equal(*groups[grid.edges.T])]
    width = np.clip(16 / max(grid.shape), 0.4, 1.2)
    lines = LineCollection(list(between), colors=[sheet.ink(0.62)], linewidths=width)
    lines.set(capstyle="round", rasterized=len(grid) > _MOST_VECTOR_UNITS)
    ax.add_collection(lines, autolim=False)
    return faces


def _name_regions(ax: Axes, view: MapView, groups: Array, names: Sequence[str]) -> None:
    """Write each group's name on its largest region, under the middle of a unit."""
    units, sizes = view.landmarks(groups)
    points = view.grid.positions[units] + 0.36 * _DOWN
    ax.add_artist(Lettering(points, [names[group] for group in groups[units]], sizes))


def _write_prototypes(ax: Axes, view: MapView, faces: Array) -> None:
    """Write each unit's text and, on a small map of labelled strings, its class under that."""
    if not view.classes or view.grammar or max(view.grid.shape) > _MOST_CAPTIONED_SIDE:
        _write_in_cells(ax, view, view.texts, faces)
        return
    points, inks = view.grid.positions, colours.inks(faces)
    ax.add_artist(Lettering(points - 0.08 * _DOWN, view.texts, view.hits, (0.77, 0.47), inks, 7.5))
    captions = [[*view.classes, ""][index] for index in view.majorities]
    blues = np.where(inks > 0.5, *colours.rgb(colours.CAPTIONS))
    ax.add_artist(Lettering(points + 0.235 * _DOWN, captions, cell=(0.68, 0.14), inks=blues))


def _write_in_cells(ax: Axes, view: MapView, texts: Sequence[str], faces: Array) -> None:
    inks = colours.inks(faces)
    ax.add_artist(Lettering(view.grid.positions, texts, view.hits, (0.79, 0.6), inks, 7.5))
