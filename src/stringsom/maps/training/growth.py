"""Start a small map from a Sammon projection, and grow it by interpolating between its units."""

import numpy as np

from stringsom.maps import settings
from stringsom.maps.grid import Grid
from stringsom.maps.sammon import project
from stringsom.maps.training.string_samples import StringSamples
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed


def growing_grids(final: Grid) -> list[Grid]:
    """The grids that lead to `final`, each with half the spacing of the one before.

    >>> [grid.shape for grid in growing_grids(Grid(13, 9))]
    [(4, 3), (7, 5), (13, 9)]
    """
    grids = [final]
    while max(grids[0].shape) > settings.LONGEST_FIRST_SIDE:
        columns, rows = (min(side, side // 2 + 1) for side in grids[0].shape)
        grids.insert(0, Grid(columns, rows, final.topology))
    return grids


def first_prototypes(samples: StringSamples, grid: Grid, seed: int) -> Packed:
    """Lay `grid` over the projection of a sample, and take the string nearest to each unit."""
    strings = samples.pool.strings.value[: min(settings.PROJECTED_STRINGS, len(samples.pool))]
    points = project(
        strings, samples.objective.metric, np.random.default_rng(seed), settings.SAMMON_STEPS
    )
    if grid.rows > grid.columns:
        points = points[:, ::-1]
    places = (grid.positions + 0.5) / (grid.positions.max(0) + 1)
    targets = np.column_stack([np.quantile(points[:, axis], places[:, axis]) for axis in (0, 1)])
    gaps = ((targets[:, None] - points) ** 2).sum(2)
    picks = []
    for unit_gaps in gaps:
        picks.append(unit_gaps.argmin())
        gaps[:, picks[-1]] += gaps.max()  # A string is taken again only when all have been.
    return strings[np.array(picks)]


def grow(samples: StringSamples, prototypes: Packed, old: Grid, new: Grid) -> Packed:
    """Give each new unit the average over the lists of the old units that it lies between."""
    sources, strengths = surrounding_units(old, new)
    starts = prototypes[np.take_along_axis(sources, strengths.argmax(1)[:, None], 1).ravel()]
    strengths[strengths.max(1) == 1] = 0  # A unit that was there before stays as it is.
    return samples.blend(starts, samples.match(prototypes, old).winners, sources, strengths)


def surrounding_units(old: Grid, new: Grid) -> tuple[Array, Array]:
    """The four old units around each new one, and their bilinear weights: both (units, 4)."""
    x = new.positions[:, 0] * (old.columns - 1) / max(new.columns - 1, 1)
    y = np.arange(len(new)) // new.columns * (old.rows - 1) / max(new.rows - 1, 1)
    sources, strengths = [], []
    for row, row_weight in _either_side(y, old.rows):
        shift = old.positions[row * old.columns, 0]
        for column, column_weight in _either_side(x - shift, old.columns):
            sources.append(row * old.columns + column)
            strengths.append(row_weight * column_weight)
    return np.column_stack(sources), np.column_stack(strengths)


def _either_side(coordinates: Array, size: int) -> list[tuple[Array, Array]]:
    fraction, whole = np.modf(coordinates.clip(0, size - 1))
    below = whole.astype(np.int64)
    return [(below, 1 - fraction), (np.minimum(below + 1, size - 1), fraction)]
