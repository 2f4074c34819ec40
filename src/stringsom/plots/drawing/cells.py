"""The polygons that a map is drawn with, in the coordinates of its grid."""

import math

import numpy as np
from numpy.typing import ArrayLike

from stringsom.maps.grid import Grid
from stringsom.runtime.arrays import Array

_POINTS_AN_ARC = 40


def outline(grid: Grid) -> Array:
    """The corners of a cell around the origin: (6 or 4, 2)."""
    sides = _sides(grid)
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return _directions(angles) / (2 * math.cos(math.pi / sides))


def cells(grid: Grid, sizes: ArrayLike = 1.0) -> Array:
    """The corners of every cell, shrunk to one size or each to its own: (units, corners, 2)."""
    return np.asarray(grid.positions[:, None] + np.reshape(sizes, (-1, 1, 1)) * outline(grid))


def borders(grid: Grid) -> Array:
    """The side that the two cells of each edge share: (edges, 2 ends, 2)."""
    first, second = grid.positions[grid.edges.T]
    along = (second - first)[:, ::-1] * (-1, 1) * np.tan(np.pi / _sides(grid)) / 2
    return np.stack([(first + second) / 2 - along, (first + second) / 2 + along], axis=1)


def walls(grid: Grid, size: float) -> Array:
    """The cells that fill the gaps between units of this size, one for each edge: (edges, 6, 2)."""
    ends = borders(grid)
    near, far = (
        centre[:, None] + size * (ends - centre[:, None]) for centre in grid.positions[grid.edges.T]
    )
    return np.concatenate([ends[:, :1], near, ends[:, 1:], far[:, ::-1]], axis=1)


def wedges(centres: Array, radii: Array, starts: Array, shares: Array) -> Array:
    """Slices of pies, clockwise from the top; `starts` and `shares` are parts of a full turn."""
    turns = starts[:, None] + shares[:, None] * np.linspace(0, 1, _POINTS_AN_ARC)
    arcs = centres[:, None] + radii[:, None, None] * _directions(2 * np.pi * (turns - 0.25))
    return np.concatenate([centres[:, None], arcs], axis=1)


def _sides(grid: Grid) -> int:
    return 6 if grid.topology == "hexagonal" else 4


def _directions(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
