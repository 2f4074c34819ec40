"""A voice recognizer's map of sounds, and the way that a recording takes over it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from stringsom.audio.settings import SPECTRA_A_FRAME
from stringsom.audio.spectra import SPECTRA_A_SECOND
from stringsom.plots.drawing import canvas
from stringsom.plots.drawing.lettering import Lettering
from stringsom.plots.figures.unit_maps import draw_regions, map_axes
from stringsom.plots.samples import NO_CLASS
from stringsom.plots.spelling import names, shorten

if TYPE_CHECKING:
    from stringsom.audio.recognizer import VoiceRecognizer

_TINT, _ROOM = 0.22, (0.8, 0.5)
_DOWN = np.array([0, 0.2])


def sound_path(model: "VoiceRecognizer", recording: Any = None, *, ax: Axes | None = None) -> Axes:
    """The map of sounds, each unit named for the word that it votes for most; silence is blank.

    A `recording` is drawn as a line through the winning unit of each of its frames.
    """
    grid = model.map_.units.grid
    words = [*names(model.classes_.tolist()), ""]
    title = "Map of sounds"
    if recording is not None:
        best = model.top([recording])
        word = shorten(names(best.labels[0].tolist())[0], 40)
        title = f"Path over the map of sounds: {word} ({best.probabilities[0, 0]:.0%})"
    ax = map_axes(ax, grid, title)
    winners = model.unit_votes_.argmax(axis=1)
    draw_regions(ax, grid, np.where(winners < len(model.classes_), winners, NO_CLASS), _TINT)
    captions = [words[winner] for winner in winners]
    ax.add_artist(Lettering(grid.positions + _DOWN, captions, cell=_ROOM))
    if recording is not None:
        _draw_path(ax, grid.positions[model.units(recording)] - _DOWN)
    return ax


def _draw_path(ax: Axes, points: Any) -> None:
    seconds = np.arange(len(points)) * SPECTRA_A_FRAME / SPECTRA_A_SECOND
    blues = canvas.scale(canvas.ramp("blues")[2:], Normalize(0, seconds[-1]))
    shades = blues.to_rgba(seconds)
    steps = np.stack([points[:-1], points[1:]], axis=1)
    ax.add_collection(LineCollection(list(steps), colors=shades[1:], linewidths=2), autolim=False)
    ax.scatter(points[:, 0], points[:, 1], 45, shades, zorder=3)
    canvas.add_colour_bar(ax, blues, "seconds")
