"""Figures of sequences of states: each as a strip, or the share of each state at each step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stringsom.errors import check_limit
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.drawing.strips import add_state_legend
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import number, shorten
from stringsom.plots.states import ENDED, States, shown_length, spread_steps, states_of
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.symbols.alphabet import String
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

MAX_GROUPS = 40

_MOST_STEPS = 1000
_MOST_ROWS_OF_A_BAND, _MOST_ROWS = 1000, 4000
_ROWS_A_COUNT = 4096
_GAP = 0.12  # Between bands, in the height of an average one.

Band = Callable[[States, Packed, Array, Array, int], Array]
"""From weighted strings, and the steps to show, to so many rows of the states' colours."""


def sequences(
    strings: Strings,
    groups: Any = None,
    weights: Any = None,
    *,
    model: Any = None,
    steps: Sequence[object] = (),
    ax: Axes | None = None,
) -> Axes:
    """An index plot: each sequence is a strip, and time runs to the right.

    Each of the `groups`, such as labels or clusters, has a band in which the sequences are sorted
    from their ends. `steps` names the steps. A `model` lends its steps and its states' colours.

    >>> ax = sequences([["school", "work"], ["school", "school"]], ["early", "late"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['school', 'work']
    """
    samples = ShownStrings.of(strings, groups, weights)
    bands = _bands(samples)
    sizes = np.array([own.sum() for _, _, own in bands])
    heights = np.maximum(sizes / sizes.mean(), 0.4)
    ax = _draw(ax, _states(samples, model, steps), bands, _index, heights)
    canvas.set_title(ax, f"{number(sizes.sum())} sequences")
    return ax


def state_shares(
    strings: Strings,
    groups: Any = None,
    weights: Any = None,
    *,
    model: Any = None,
    steps: Sequence[object] = (),
    ax: Axes | None = None,
) -> Axes:
    """A state distribution plot: at each step, the share of the sequences that are in each state.

    Those that have ended leave a blank. The arguments are those of `sequences`.
    """
    samples = ShownStrings.of(strings, groups, weights)
    bands = _bands(samples)
    ax = _draw(ax, _states(samples, model, steps), bands, _shares, np.ones(len(bands)))
    canvas.set_title(ax, f"The share of each state in {number(samples.weights.sum())} sequences")
    return ax


def members(states: States, prototype: String, samples: ShownStrings, ax: Axes | None) -> Axes:
    """An index plot of `samples` under their prototype."""
    bands = [("prototype", pack([prototype]), np.ones(1)), *_bands(samples)]
    ax = _draw(ax, states, bands, _index, np.array([0.16, 1.84]))
    canvas.set_title(ax, f"{number(samples.weights.sum())} sequences")
    return ax


def _states(samples: ShownStrings, model: Any, steps: Sequence[object]) -> States:
    own = States.of(samples.strings, steps)
    states = own if model is None else states_of(model) or own
    return replace(states, steps=own.steps or states.steps)


def _bands(samples: ShownStrings) -> list[tuple[str, Packed, Array]]:
    """The caption, the strings and the weights of each group."""
    check_limit(len(samples.classes), MAX_GROUPS, "the number of groups in a figure of sequences")
    bands = []
    for index in np.unique(samples.class_indices):
        rows = np.flatnonzero(samples.class_indices == index)
        weights, caption = samples.weights[rows], ""
        if len(samples.classes):
            caption = f"{shorten(samples.class_names[index], 24)} (n = {number(weights.sum())})"
        bands.append((caption, samples.strings[rows], weights))
    return bands


def _draw(
    ax: Axes | None,
    states: States,
    bands: list[tuple[str, Packed, Array]],
    rows_of: Band,
    heights: Array,
) -> Axes:
    ax = canvas.prepare(ax, 9, np.clip(2.2 + 0.6 * len(bands), 4.5, 16))
    lengths = np.concatenate([strings.lengths for _, strings, _ in bands])
    length = shown_length(lengths)
    steps = spread_steps(length, _MOST_STEPS)
    rows = min(_MOST_ROWS // len(bands), _MOST_ROWS_OF_A_BAND)
    shades = np.vstack([colours.rgb(states.colours), canvas.background()])
    palette = np.rint(255 * shades).astype(np.uint8)
    tops = np.cumsum(heights + _GAP) - heights - _GAP
    tables = [rows_of(states, strings, weights, steps, rows) for _, strings, weights in bands]
    for table, top, height in zip(tables, tops, heights, strict=True):
        extent = (0.5, length + 0.5, top + height, top)
        ax.imshow(palette[table], extent=extent, aspect="auto", interpolation="nearest")
    ax.set(ylim=(tops[-1] + heights[-1], 0), frame_on=False)
    captions = [caption for caption, _, _ in bands]
    ax.set_yticks(tops + heights / 2, captions, **canvas.AS_TYPED)
    _name_steps(ax, states.steps, length)
    ax.tick_params(left=False, labelsize=canvas.SMALL_POINTS, color=canvas.ink(0.5))
    if length < lengths.max():
        ax.set_title(f"the first {length:,} of {lengths.max():,} steps", loc="right", fontsize=9)
    add_state_legend(ax, states, np.concatenate(tables), points_below=20)
    return ax


def _name_steps(ax: Axes, names: Sequence[str], length: int) -> None:
    if not names:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        return
    # Strides of 3, 6 and 12 keep to the same month or hour.
    spacing = MaxNLocator(7, steps=[1, 1.2, 2, 2.4, 3, 6, 10], integer=True)
    stride = max(int(np.diff(spacing.tick_values(0, length))[0]), 1)
    places = range(0, min(length, len(names)), stride)
    labels = [shorten(names[place], 12) for place in places]
    ax.set_xticks([place + 1 for place in places], labels, **canvas.AS_TYPED)


def _index(states: States, strings: Packed, weights: Array, steps: Array, rows: int) -> Array:
    """Rows at even intervals of weight, so that a string is as thick as it is heavy."""
    table = states.table(strings[_at_even_intervals(weights, rows)], steps)
    return table.take(np.lexsort(table.T), axis=0)


def _shares(states: States, strings: Packed, weights: Array, steps: Array, rows: int) -> Array:
    kinds = len(states.colours) + 1
    totals = np.zeros(len(steps) * kinds)
    for part in slices(len(strings), _ROWS_A_COUNT):
        cells = (states.table(strings[part], steps) - ENDED) + kinds * np.arange(len(steps))
        totals += np.bincount(cells.ravel(), weights[part].repeat(len(steps)), len(totals))
    # From the top down, so that the blank of those that have ended is over the others.
    columns = [_at_even_intervals(own, rows) + ENDED for own in totals.reshape(-1, kinds)]
    return np.array(columns, np.int8).T


def _at_even_intervals(weights: Array, rows: int) -> Array:
    """The item that each row of a band falls on, if the items are stacked by their weights."""
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted((np.arange(rows) + 0.5) * ends[-1] / rows))
