"""The figure to draw on, and the look that all figures share."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import ScaledTranslation

from stringsom.plots.drawing.colours import RAMPS, blend, is_dark
from stringsom.plots.spelling import shorten
from stringsom.runtime.arrays import Array

# Users' text is never mathematics or TeX, whatever it holds and whatever rcParams say.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
SMALL_POINTS = 9
LONGEST_NAME = 24

_DOTS_AN_INCH = 160
_MARGIN_INCHES = 0.1
_TEXT_STAYS_TEXT: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42}


class Canvas(Figure):
    """A figure of ours, which takes the size that its drawing asks for."""


def blank_axes() -> Axes:
    """Axes on a canvas that pyplot knows nothing of."""
    figure = Canvas(dpi=_DOTS_AN_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def prepare(ax: Axes | None, width: float, height: float) -> Axes:
    """The user's axes as they are, or ours at this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(FigureClass=Canvas, layout="compressed").add_subplot()
    if isinstance(ax.figure, Canvas):
        ax.figure.set_size_inches(width, height)
    return ax


def write(ax: Axes, stream: BinaryIO, file_format: str) -> None:
    """Write the canvas of `ax`, cropped to its drawing."""
    figure = ax.figure
    assert isinstance(figure, Canvas)
    # With the layout settled here, Matplotlib draws the figure once instead of twice.
    ConstrainedLayoutEngine(compress=True).execute(figure)
    figure.set_layout_engine(None)
    drawing = figure.get_tightbbox().padded(_MARGIN_INCHES)
    with mpl.rc_context(_TEXT_STAYS_TEXT):
        figure.savefig(stream, format=file_format, bbox_inches=drawing)


def background() -> Array:
    """The background colour of the current style."""
    return np.array(to_rgb(mpl.rcParams["axes.facecolor"]))


def ink(strength: float = 1.0) -> Any:
    """The text colour of the current style, thinned toward the background."""
    return tuple(blend(np.array(to_rgb(mpl.rcParams["text.color"])), background(), strength))


def ramp(name: str) -> tuple[str, ...]:
    """The colours from little to much, on the background of the current style."""
    return RAMPS["dark" if is_dark(background()) else "light"][name]


def set_title(ax: Axes, title: str) -> None:
    """Write a title over the left edge."""
    ax.set_title(title, loc="left", fontsize=11, pad=8, **AS_TYPED)


def percent(share: float, position: object = None) -> str:
    """The label of a tick at `share`."""
    return f"{100 * share:g}%"


def scale(stops: tuple[str, ...], norm: Normalize) -> ScalarMappable:
    """A colour scale through the colours of `stops`."""
    return ScalarMappable(norm, LinearSegmentedColormap.from_list("ramp", stops))


def add_colour_bar(ax: Axes, colours: ScalarMappable, label: str, **options: Any) -> Colorbar:
    """A slim colour bar beside the axes."""
    bar = ax.figure.colorbar(colours, ax=ax, shrink=0.5, aspect=24, pad=0.015, **options)
    bar.set_label(label, fontsize=SMALL_POINTS)
    bar.ax.tick_params(labelsize=SMALL_POINTS - 1, length=2, color=ink(0.5))
    bar.ax.spines["outline"].set(linewidth=0.5, edgecolor=ink(0.4))
    return bar


def add_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], longest: int = LONGEST_NAME
) -> None:
    """A legend to the right of the axes."""
    shown = [shorten(name, longest) for name in names]
    _add_legend(ax, handles, shown, bbox_to_anchor=(1, 1))


def add_legend_below(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], points_below: float
) -> None:
    """A legend under the axes, in as many columns as suit their width."""
    shown = [shorten(name, LONGEST_NAME) for name in names]
    points = 72 * ax.bbox.width / ax.figure.dpi
    columns = max(int(points / SMALL_POINTS / (3 + 0.55 * max(map(len, shown), default=0))), 1)
    below = ax.transAxes + ScaledTranslation(0, -points_below / 72, ax.figure.dpi_scale_trans)
    place = {"bbox_to_anchor": (0, 0), "bbox_transform": below, "borderaxespad": 0.2}
    _add_legend(ax, handles, shown, ncols=columns, columnspacing=1.4, **place)


def _add_legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str], **place: Any) -> None:
    legend = ax.legend(
        handles,
        ["name"] * len(names),  # Matplotlib hides names that start with an underscore.
        loc="upper left",
        frameon=False,
        fontsize=SMALL_POINTS,
        handlelength=1,
        handletextpad=0.5,
        **place,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **AS_TYPED)
