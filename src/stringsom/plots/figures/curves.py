"""Figures of how training went."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stringsom.errors import InputError
from stringsom.maps.string_map import RoundRecord
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.views import string_map
from stringsom.recognition import History, StringLVQ

_LINE: dict[str, Any] = {"linewidth": 1.6, "markersize": 3.5, "clip_on": False}


def training_curves(model: Any, *, ax: Axes | None = None) -> Axes:
    """A map's quantization error, or a recognizer's error rates, round by round."""
    if isinstance(model, StringLVQ):
        model._check_fitted()
        if not len(model.history_.training_error):
            raise InputError("this recognizer had no rounds of training")
        ax = _draw_errors(canvas.prepare(ax, 6.4, 3.8), model.history_)
    else:
        history = string_map(model).history_
        ax = _draw_growth(canvas.prepare(ax, 6.4, 3.8), history)
    ax.set_xlabel("round", fontsize=canvas.SMALL_POINTS)
    ax.set_ylim(0, 1.08 * ax.dataLim.ymax or 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(axis="y", color=canvas.ink(0.1))
    ax.set_axisbelow(True)
    ax.tick_params(labelsize=canvas.SMALL_POINTS, length=0, pad=5)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(canvas.ink(0.4))
    return ax


def _draw_growth(ax: Axes, history: list[RoundRecord]) -> Axes:
    """One stretch of line for each size that the map had."""
    first = 1
    for stage, (shape, records) in enumerate(groupby(history, lambda record: record[:2])):
        errors = [record.quantization_error for record in records]
        rounds = first + np.arange(len(errors))
        ax.plot(rounds, errors, "o-", color=colours.BLUE, **_LINE)
        ax.axvspan(first - 0.5, rounds[-1] + 0.5, color=canvas.ink(0.05 * (stage % 2)), zorder=0)
        name = "{}×{}".format(*shape)
        place = ax.get_xaxis_transform()
        ax.text(rounds.mean(), 0.03, name, transform=place, ha="center", size=canvas.SMALL_POINTS)
        first += len(errors)
    ax.margins(x=0)
    ax.set_ylabel("mean distance to the winner", fontsize=canvas.SMALL_POINTS)
    canvas.set_title(ax, "Quantization error in training")
    return ax


def _draw_errors(ax: Axes, history: History) -> Axes:
    rounds = 1 + np.arange(len(history.training_error))
    ax.plot(rounds, history.training_error, "o-", color=colours.BLUE, label="training", **_LINE)
    if len(history.validation_error):
        ax.plot(
            rounds,
            history.validation_error,
            "s--",
            color=colours.VERMILION,
            label="held out",
            **_LINE,
        )
    ax.axvline(history.rounds, color=canvas.ink(0.5), linestyle=":", label="rounds kept")
    ax.legend(frameon=False, fontsize=canvas.SMALL_POINTS)
    ax.yaxis.set_major_formatter(canvas.percent)
    canvas.set_title(ax, "Recognition errors in training")
    return ax
