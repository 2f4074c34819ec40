"""The figure of a sentence's tree."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from stringsom.errors import InputError, InputTypeError
from stringsom.lm.grammar.cky import Tree
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.drawing.lettering import width
from stringsom.plots.spelling import shorten, visible
from stringsom.runtime.arrays import Array

# The axes' units are points.
_WORD_POINTS, _CLASS_POINTS, _CLASS_LINE = 12, 8, 10
_GAP, _LEVEL, _FOOT = 16, 15, 13
_SIDES = ("head on the left", "head on the right")
_LOOKS: list[dict[str, Any]] = [{"color": colours.BLUE}, {"color": colours.VERMILION, "ls": "--"}]


def tree(parsed: Tree, *, ax: Axes | None = None) -> Axes:
    """A sentence as a language model's `parse` gives it, with arrows from heads to dependents.

    >>> ax = tree(Tree(["Mały", "pies", "biegnie"], ["ADJ", "NOUN", "VERB"], [1, 2, -1]))
    >>> len(ax.patches)
    3
    """
    if not isinstance(parsed, Tree):
        raise InputTypeError("a tree is drawn from the result of a language model's parse")
    if not parsed.words:
        raise InputError("the sentence has no words")
    words = [shorten(visible(word), canvas.LONGEST_NAME) for word in parsed.words]
    classes = [visible(name).split() for name in parsed.classes]
    rooms = np.array([_room(*column) for column in zip(words, classes, strict=True)])
    middles = rooms.cumsum() - rooms / 2
    levels = _levels(parsed.heads)
    top = _FOOT + _LEVEL * (max(levels) + 1.2)
    bottom = -_CLASS_LINE * (max(map(len, classes)) + 1)
    ax = canvas.prepare(ax, rooms.sum() / 72 + 1.6, (top - bottom) / 72 + 0.1)
    ax.set(xlim=(0, rooms.sum()), ylim=(bottom, top))
    ax.set_axis_off()
    for x, word, values in zip(middles, words, classes, strict=True):
        _write_word(ax, x, word, values)
    _draw_arcs(ax, parsed.heads, middles, levels)
    return ax


def _write_word(ax: Axes, x: float, word: str, values: list[str]) -> None:
    ax.text(x, 0, word, ha="center", size=_WORD_POINTS, **canvas.AS_TYPED)
    for line, value in enumerate(values):
        y = -_CLASS_LINE * (line + 1.4)
        colour = canvas.ink(0.6 if line else 0.9)
        ax.text(x, y, value, ha="center", size=_CLASS_POINTS, color=colour, **canvas.AS_TYPED)


def _draw_arcs(ax: Axes, heads: list[int], middles: Array, levels: list[int]) -> None:
    for word, head in enumerate(heads):
        x = middles[word]
        if head < 0:
            path = Path([(x, ax.get_ylim()[1]), (x, _FOOT)])
            look = {"color": canvas.ink()}
        else:
            # A head's arcs leave it side by side, the longest innermost, so that they never cross.
            beyond = heads[word + 1 :] if word > head else heads[:word]
            start = middles[head] + np.sign(word - head) * min(5 + 3.5 * beyond.count(head), 16)
            path = _arch(start, x, _FOOT + _LEVEL * levels[word])
            look = _LOOKS[head > word]
        arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, linewidth=1.1)
        ax.add_patch(arrow).set(clip_on=False, **look)
    canvas.add_legend(ax, [Line2D([], [], **look) for look in _LOOKS], _SIDES)


def _room(word: str, values: list[str]) -> float:
    font = FontProperties()
    lines = [width(word, font) * _WORD_POINTS, *(width(v, font) * _CLASS_POINTS for v in values)]
    return max(lines) + _GAP


def _levels(heads: list[int]) -> list[int]:
    """How high each word's arc goes: one level over the highest arc under it."""
    levels = [0] * len(heads)
    reached = np.zeros(len(heads), int)
    arcs = [(word, head) for word, head in enumerate(heads) if head >= 0]
    for word, head in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
        span = slice(min(word, head), max(word, head))
        levels[word] = reached[span] = reached[span].max(initial=0) + 1
    return levels


def _arch(start: float, end: float, height: float) -> Path:
    bend = np.sign(end - start) * min(abs(end - start) / 2, 8)
    rising = [(start, _FOOT), (start, height - 8), (start, height), (start + bend, height)]
    falling = [(end - bend, height), (end, height), (end, height - 8), (end, _FOOT)]
    corner = [Path.LINETO, Path.CURVE3, Path.CURVE3]
    return Path(rising + falling, [Path.MOVETO, *corner, *corner, Path.LINETO])
