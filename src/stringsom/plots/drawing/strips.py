"""Sequences of states as strips of colour, and their legend."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from stringsom.plots.drawing import canvas, colours
from stringsom.plots.states import ENDED, States, shown_length, spread_steps
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

_MOST_STEPS = 120
_MOST_VECTOR_SPELLS = 20_000


def draw_strips(
    ax: Axes, states: States, strings: Packed, centres: Array, size: tuple[float, float]
) -> None:
    """Draw each string around its centre. A long one is as wide as `size`."""
    table = states.table(strings, spread_steps(shown_length(strings.lengths), _MOST_STEPS))
    rows, starts = np.nonzero(np.diff(table, prepend=ENDED - 1))
    stops = np.where(np.diff(rows, append=-1), table.shape[1], np.roll(starts, -1))
    faces = table[rows, starts]
    left, right = (ends / table.shape[1] - 0.5 for ends in (starts, stops))
    corners = np.empty((len(rows), 4, 2))
    corners[..., 0] = np.column_stack([left, right, right, left])
    corners[..., 1] = (-0.5, -0.5, 0.5, 0.5)
    spells = (centres[rows, None] + corners * size)[faces != ENDED]
    shapes = PolyCollection(spells, facecolors=colours.rgb(states.colours)[faces[faces != ENDED]])
    shapes.set(edgecolor="face", linewidth=0.1, rasterized=len(spells) > _MOST_VECTOR_SPELLS)
    ax.add_collection(shapes, autolim=False)
    add_state_legend(ax, states, table)


def add_state_legend(ax: Axes, states: States, table: Array, points_below: float = 0) -> None:
    """Name the states under the axes: the others only if `table` has any."""
    count = len(states.symbols) + bool((table == len(states.symbols)).any())
    swatches = [Patch(color=colour) for colour in states.colours[:count]]
    canvas.add_legend_below(ax, swatches, states.names[:count], points_below)
