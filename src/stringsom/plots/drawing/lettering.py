"""Labels that are laid out when they are drawn, so that they suit any size, shape and zoom."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from stringsom.plots.drawing.canvas import AS_TYPED, background, ink
from stringsom.plots.spelling import shorten
from stringsom.runtime.arrays import Array

SMALLEST_POINTS = 6.0

_SIZES = (13.0, 12.0, 11.0, 10.0, 9.0, 8.5, 8.0, 7.5, 7.0, 6.5, SMALLEST_POINTS)
_LINE_HEIGHT, _CAPITAL_HEIGHT = 1.12, 0.7
_MOST_LINES = 3
_SHARE_AT_FULL_SIZE = 0.8
_FEWEST_EMS = 4.0
_TAG_CHARACTERS = 22


@dataclass(eq=False, repr=False)
class Lettering(Artist):
    """Texts at some points of the axes.

    With a `cell`, a width and height in data units, each text is wrapped, shrunk and at last
    shortened to fit it, in its own one of `inks`. Where there is no cell or too small a one, texts
    that have `weights` are written on tags: the heaviest first, and as many as do not overlap,
    `tag_rise` points over their places.
    """

    points: Array
    texts: Sequence[str]
    weights: Array | None = None
    cell: tuple[float, float] | None = None
    inks: Array | None = None
    tag_points: float = 9.0
    tag_rise: float = 0.0

    zorder = 5

    def __post_init__(self) -> None:
        super().__init__()
        self._font, self._ink = FontProperties(), ink()
        self._tag = {
            "boxstyle": "round,pad=0.22",
            "fc": (*background(), 0.88),
            "ec": ink(0.3),
            "lw": 0.4,
        }
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        if self.get_visible():
            for line in self.lines():
                line.draw(renderer)

    def lines(self) -> list[Text]:
        """The lines of text as they stand at the present size of the axes, in pixels."""
        ax = self.axes
        assert isinstance(ax, Axes)
        pixels = ax.transData.transform(self.points)
        to_points = 72 / ax.figure.dpi
        is_inside = ((pixels >= ax.bbox.min) & (pixels <= ax.bbox.max)).all(1)
        shown = np.flatnonzero(is_inside & np.fromiter(map(bool, self.texts), bool))
        if self.cell and len(shown):
            corners = ax.transData.transform([(0, 0), self.cell])
            across, down = np.abs(corners[1] - corners[0]) * to_points
            box = _Box(across, down, self._font)
            if box.suits([self.texts[index] for index in shown.tolist()]):
                return list(self._in_cells(shown, pixels * to_points, box))
        if self.weights is None:
            return []
        shown = shown[np.argsort(-self.weights[shown], kind="stable")]
        return list(self._on_tags(shown, pixels * to_points, ax.bbox.intervalx * to_points))

    def _in_cells(self, shown: Array, places: Array, box: "_Box") -> Iterator[Text]:
        texts = {self.texts[index] for index in shown}
        largest = box.common_size(texts)
        fitted = {text: box.fit(text, largest) for text in texts}
        for index in shown:
            (x, y), (lines, size) = places[index], fitted[self.texts[index]]
            colour = self._ink if self.inks is None else tuple(self.inks[index])
            for row, line in enumerate(lines):
                rise = ((len(lines) - 1) / 2 - row) * size * _LINE_HEIGHT
                yield self._line(x, y + rise, line, size, color=colour)

    def _on_tags(self, shown: Array, places: Array, edges: Array) -> Iterator[Text]:
        size = self.tag_points
        texts = [shorten(self.texts[index], _TAG_CHARACTERS) for index in shown]
        reach = np.array([width(text, self._font) / 2 for text in texts]) * size
        # Tags on a map of cells stand well apart, so that the map shows between them.
        gap_x, gap_y = size * np.array((2.4, 4.6) if self.cell else (0.6, 1.5))
        x, y = places[shown].T
        x = np.minimum(np.maximum(x, edges[0] + reach), edges[1] - reach)
        free = np.arange(len(shown))
        while len(free):
            tag = free[0]
            place = x[tag], y[tag] + self.tag_rise
            yield self._line(*place, texts[tag], size, color=self._ink, bbox=self._tag)
            is_beside = np.abs(x[free] - x[tag]) > reach[free] + reach[tag] + gap_x
            free = free[is_beside | (np.abs(y[free] - y[tag]) > gap_y)]

    def _line(self, x: float, y: float, text: str, size: float, **style: Any) -> Text:
        """A line whose capitals are centred on a place in points."""
        assert self.axes
        figure = self.axes.figure
        x, y = x * figure.dpi / 72, (y - size * _CAPITAL_HEIGHT / 2) * figure.dpi / 72
        line = Text(x, y, text, horizontalalignment="center", fontproperties=self._font, **AS_TYPED)
        line.update({"fontsize": size, "figure": figure, **style})
        return line


@dataclass(frozen=True)
class _Box:
    """The room for one label, in points."""

    width: float
    height: float
    font: FontProperties

    def suits(self, texts: Sequence[str]) -> bool:
        """Whether enough of a text would show to tell it from others."""
        ems = self.width / SMALLEST_POINTS
        return self.height >= SMALLEST_POINTS and (
            ems >= _FEWEST_EMS or all(width(text, self.font) <= ems for text in texts)
        )

    def common_size(self, texts: set[str]) -> float:
        """The largest size at which most texts fit whole."""
        for size in _SIZES:
            fitting = sum(bool(self._wrap(text.split(" "), " ", size)) for text in texts)
            if fitting >= _SHARE_AT_FULL_SIZE * len(texts):
                return size
        return SMALLEST_POINTS

    def fit(self, text: str, largest: float) -> tuple[list[str], float]:
        """The lines and the size of a label that keeps as much of `text` as it can."""
        for size in _SIZES[_SIZES.index(largest) :]:
            if lines := self._wrap(text.split(" "), " ", size):
                return lines, size
        most = int(_MOST_LINES * self.width / SMALLEST_POINTS / width("i", self.font))
        for length in range(min(len(text), most), 0, -1):
            short = shorten(text, length)
            words = short.split(" ")
            has_long_word = max(width(word, self.font) for word in words) * size > self.width
            pieces, joiner = (list(short), "") if has_long_word else (words, " ")
            if lines := self._wrap(pieces, joiner, size):
                return lines, size
        return [], size

    def _wrap(self, pieces: Sequence[str], joiner: str, size: float) -> list[str]:
        """As few lines as hold the pieces, about equally long; none if they do not fit."""
        most_lines = min(int(self.height / size / _LINE_HEIGHT), _MOST_LINES)
        if len(pieces) > most_lines * self.width:
            return []
        gap = width(joiner, self.font)
        widths = [width(piece, self.font) + gap for piece in pieces]
        room = self.width / size + gap
        if max(widths) > room or sum(widths) > most_lines * room:
            return []
        starts = _line_starts(widths, room)
        if len(starts) > most_lines:
            return []
        for narrower in np.linspace(sum(widths) / len(starts), room, 5)[: 5 * (len(starts) > 1)]:
            if len(even := _line_starts(widths, narrower)) == len(starts):
                starts = even
                break
        ends = [*starts[1:], len(pieces)]
        return [joiner.join(pieces[start:end]) for start, end in zip(starts, ends, strict=True)]


def width(text: str, font: FontProperties) -> float:
    """The width of a line in ems, without kerning."""
    return sum(map(_advances(font), text))


@cache
def _advances(font: FontProperties) -> Callable[[str], float]:
    """The width of a character in one font, measured when first asked for."""

    def points(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    return cache(lambda text: (points(f"|{text}|") - points("||")) / font.get_size_in_points())


def _line_starts(widths: Sequence[float], room: float) -> list[int]:
    starts, used = [0], 0.0
    for position, piece in enumerate(widths):
        if used and used + piece > room:
            starts.append(position)
            used = 0.0
        used += piece
    return starts
