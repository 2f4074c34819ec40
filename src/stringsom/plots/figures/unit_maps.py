"""Figures of a map's units: distances, hits, classes, clusters and rules."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.patches import Patch

from stringsom.errors import InputError
from stringsom.maps.grid import Grid
from stringsom.plots.drawing import canvas, cells, colours
from stringsom.plots.drawing.lettering import Lettering
from stringsom.plots.drawing.strips import draw_strips
from stringsom.plots.samples import NO_CLASS, ShownStrings
from stringsom.plots.spelling import number, visible
from stringsom.plots.views import MapView, view_of
from stringsom.runtime.arrays import Array
from stringsom.symbols.packing import Strings

_UNIT_SIZE = 0.84
_ROOM = (0.79, 0.6)
_THINNEST_SLICE = 0.005
_DOWN = np.array([0, 1])
_TINT = 0.22
_MOST_RULES = 24
_MOST_VECTOR_UNITS = 2500
_MOST_CAPTIONED_SIDE, _MOST_LETTERED_SIDE, _MOST_PIES_A_SIDE = 16, 32, 48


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
    view = view_of(model, ShownStrings.given(strings, labels, weights))
    grid = view.grid
    ax = map_axes(ax, grid, "Prototypes and the distances between them")
    greys = canvas.scale(canvas.ramp("greys"), Normalize(*view.distance_range))
    faces = greys.to_rgba(view.u_matrix)
    _fill(ax, grid, cells.cells(grid), faces)
    _fill(ax, grid, cells.walls(grid, _UNIT_SIZE), greys.to_rgba(view.edge_distances))
    if len(grid) <= _MOST_VECTOR_UNITS:
        _fill(ax, grid, cells.cells(grid, _UNIT_SIZE), "none", edge=(0.5, 0.5, 0.5, 0.45))
    _write_prototypes(ax, view, faces)
    canvas.add_colour_bar(ax, greys, "distance between neighbours")
    return ax


def hits(
    model: Any, strings: Strings | None = None, weights: Any = None, *, ax: Axes | None = None
) -> Axes:
    """How many of `strings`, or else of the training strings, each unit wins."""
    view = view_of(model, ShownStrings.given(strings, None, weights))
    ax = map_axes(ax, view.grid, f"Hits: {number(view.hits.sum())} in all")
    blues = canvas.scale(canvas.ramp("blues"), PowerNorm(0.5, 0, view.hits.max() or 1))
    faces = np.where(view.hits[:, None] > 0, blues.to_rgba(view.hits)[:, :3], canvas.background())
    _fill(ax, view.grid, cells.cells(view.grid, 0.95), faces, edge=canvas.ink(0.12))
    counts = [number(count) if count else "" for count in view.hits]
    ax.add_artist(Lettering(view.grid.positions, counts, None, _ROOM, colours.inks(faces)))
    canvas.add_colour_bar(ax, blues, "hits")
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

    The classes are those of `strings` and `labels`, or else of the training strings. A map too
    large for pies has the colour of each unit's commonest class, paler as its share is smaller.
    """
    view = view_of(model, ShownStrings.given(strings, labels, weights))
    if not view.classes or (strings is not None and labels is None):
        raise InputError("class shares need labels: train the map with them, or pass labelled data")
    grid = view.grid
    ax = map_axes(ax, grid, "Class shares")
    if max(grid.shape) <= _MOST_PIES_A_SIDE:
        draw_regions(ax, grid, view.majorities, _TINT)
        _draw_pies(ax, grid, view.class_hits.tocoo())
    else:
        totals = view.class_hits.sum(axis=1)
        largest = view.class_hits.max(axis=1).toarray().ravel()
        draw_regions(ax, grid, view.majorities, 0.85 * largest / np.where(totals, totals, 1))
    named, sizes = view.landmarks(view.majorities)
    names = [view.captions[unit] for unit in named]
    ax.add_artist(Lettering(grid.positions[named] + 0.36 * _DOWN, names, sizes))
    if len(view.classes) <= len(colours.CATEGORIES):
        swatches = [Patch(color=colour) for colour in colours.CATEGORIES[: len(view.classes)]]
        canvas.add_legend(ax, swatches, view.classes)
    return ax


def clusters(model: Any, count: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Connected regions of like prototypes: `count` of them, or as many as stand out best."""
    view = view_of(model)
    groups, names = view.clusters(count)
    ax = map_axes(ax, view.grid, f"Clusters of units: {len(names)}")
    # Beside strips, a colour must mean a state, so the clusters are numbered instead.
    faces = draw_regions(ax, view.grid, groups, 0.0 if view.states else 0.33)
    _write_prototypes(ax, view, faces)
    if view.states:
        named, sizes = view.landmarks(groups)
        numbers = [str(group + 1) for group in groups[named]]
        ax.add_artist(Lettering(view.grid.positions[named] - 0.36 * _DOWN, numbers, sizes))
    return ax


def rules(model: Any, *, ax: Axes | None = None) -> Axes:
    """A language model's main map, or one of its `maps_`, with its 24 commonest rules numbered.

    Units are coloured by their parts of speech. A number marks the largest unit of its rule.
    """
    view = view_of(model)
    if view.grammar is None:
        raise InputError(f"only a language model has rules, not a {type(model).__name__}")
    grid, top = view.grid, view.grammar.top_rules(_MOST_RULES)
    title = (
        f"The {len(top)} commonest rules cover {sum(rule.share for rule in top):.0%} of the data"
    )
    ax = map_axes(ax, grid, title, longest_inches=8, legend_inches=5.5)
    faces = draw_regions(ax, grid, view.majorities, _TINT)
    units = np.array([rule.unit for rule in top], int)
    faces[units] = colours.categories(view.majorities[units])
    _fill(ax, grid, cells.cells(grid, 0.9)[units], faces[units])
    ranks = range(1, len(top) + 1)
    points = grid.positions[units]
    inks = colours.inks(faces)
    if max(grid.shape) <= _MOST_CAPTIONED_SIDE:
        points = points - 0.18 * _DOWN
        ax.add_artist(Lettering(grid.positions + 0.13 * _DOWN, view.texts, None, (0.7, 0.3), inks))
    else:
        _tag_regions_clear_of(ax, view, points)
    ax.add_artist(Lettering(points, [*map(str, ranks)], view.hits[units], (0.7, 0.55), inks[units]))
    lines = [
        f"{rank}  {visible(rule.text)} ({rule.share:.1%})"
        for rank, rule in zip(ranks, top, strict=True)
    ]
    canvas.add_legend(ax, [Patch(color=face) for face in faces[units]], lines, longest=90)
    return ax


def _draw_pies(ax: Axes, grid: Grid, table: Any) -> None:
    units, classes, weights = (part[table.data > 0] for part in (table.row, table.col, table.data))
    totals = np.bincount(units, weights)
    shares = weights / totals[units]
    # The shares of each unit add up to a whole turn, so the next unit's start at the top again.
    starts = np.cumsum(shares) - shares
    radii = 0.43 * np.sqrt(totals[units] / np.quantile(totals[totals > 0], 0.9)).clip(0.25, 1)
    seen = shares >= _THINNEST_SLICE
    pies = cells.wedges(grid.positions[units[seen]], radii[seen], starts[seen], shares[seen])
    _fill(ax, grid, pies, colours.categories(classes[seen]))


def _tag_regions_clear_of(ax: Axes, view: MapView, points: Array) -> None:
    grid = view.grid
    clearance = (max(grid.shape) / 14, 0.5)
    is_in_the_way = (np.abs(grid.positions[:, None] - points) < clearance).all(2).any(1)
    named, sizes = view.landmarks(np.where(is_in_the_way, NO_CLASS, view.majorities))
    named, sizes = (part[sizes > len(grid) / 250] for part in (named, sizes))
    names = [view.captions[unit] for unit in named]
    ax.add_artist(Lettering(grid.positions[named], names, sizes, tag_points=7.5))


def map_axes(
    ax: Axes | None,
    grid: Grid,
    title: str,
    longest_inches: float = 16.7,
    legend_inches: float = 1.2,
) -> Axes:
    reach = cells.outline(grid).max(0) + 0.05
    left, top = -reach
    right, bottom = grid.positions.max(0) + reach
    side = max(right - left, bottom - top)
    inches = np.clip(10.5 / side, 0.52, 1.0) if side <= _MOST_LETTERED_SIDE else 11.5 / side
    inches = min(inches, longest_inches / side)
    width, height = (right - left) * inches, (bottom - top) * inches
    ax = canvas.prepare(ax, max(width + legend_inches, 4.6), max(height + 0.45, 2.2))
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    canvas.set_title(ax, title)
    return ax


def _fill(ax: Axes, grid: Grid, polygons: Any, faces: Any, edge: Any = "face") -> None:
    """Draw polygons. An edge in their own colour hides the seams between them."""
    is_large = len(grid) > _MOST_VECTOR_UNITS
    shapes = PolyCollection(polygons, facecolors=faces)
    shapes.set(edgecolor=edge, linewidth=0.15 if is_large else 0.35, rasterized=is_large)
    ax.add_collection(shapes, autolim=False)


def draw_regions(ax: Axes, grid: Grid, groups: Array, strength: float | Array) -> Array:
    """Tint each unit with its group's colour, rule the groups off, and return the tints."""
    strengths = np.where(groups == NO_CLASS, 0, strength)
    faces = colours.blend(colours.categories(groups), canvas.background(), strengths)
    faces[strengths == 0] = canvas.ink(0.04)
    _fill(ax, grid, cells.cells(grid), faces, edge=(*canvas.background(), 0.55))
    between = cells.borders(grid)[np.not_equal(*groups[grid.edges.T])]
    width = np.clip(16 / max(grid.shape), 0.4, 1.2)
    lines = LineCollection(list(between), colors=[canvas.ink(0.62)], linewidths=width)
    lines.set(capstyle="round", rasterized=len(grid) > _MOST_VECTOR_UNITS)
    ax.add_collection(lines, autolim=False)
    return faces


def _write_prototypes(ax: Axes, view: MapView, faces: Array) -> None:
    """Give each unit its text or strip and, on a small labelled map, its class under that."""
    points, inks = view.grid.positions, colours.inks(faces)
    is_small = max(view.grid.shape) <= _MOST_CAPTIONED_SIDE
    has_captions = view.classes and is_small and not view.grammar
    middles, room = (points - 0.08 * _DOWN, (0.77, 0.47)) if has_captions else (points, _ROOM)
    if view.states and view.prototypes:
        draw_strips(ax, view.states, view.prototypes, middles, (0.76, 0.6 * room[1]))
    else:
        ax.add_artist(Lettering(middles, view.texts, view.hits, room, inks, tag_points=7.5))
    if has_captions:
        blues = colours.rgb(colours.CAPTIONS)[colours.is_dark(faces).astype(int)]
        below = points + 0.235 * _DOWN
        ax.add_artist(Lettering(below, view.captions, cell=(0.68, 0.14), inks=blues))
