"""The figure of samples aligned under their prototype."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch

from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.drawing.lettering import Lettering, width
from stringsom.plots.edit_marks import EXTRA, KEPT, MISSING, REPLACED, edit_marks
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import number, part_of, symbols
from stringsom.symbols.alphabet import String
from stringsom.symbols.packing import Strings, pack

_MOST_ROWS = 20
_ROW_INCHES, _INCHES_AN_EM, _WIDEST_INCHES = 0.24, 0.14, 15.0
_MOST_RULED_COLUMNS = 200
_EDITS = {
    REPLACED: ("replaced", colours.ORANGE),
    EXTRA: ("extra", colours.SKY),
    MISSING: ("missing", colours.PINK),
}
_GAP, _PROTOTYPE = " ", "p"

Cell = tuple[str, str]  # a mark and a symbol


def alignment(
    prototype: String,
    strings: Strings,
    weights: Any = None,
    *,
    metric: MetricLike = "levenshtein",
    ax: Axes | None = None,
) -> Axes:
    """The 20 commonest of `strings` under `prototype`, with their edits marked and counted.

    >>> ax = alignment("HELSINKI", ["HELSNKI", "HELSSINKI", "HELSNKI"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['prototype', '2×', '1×']
    """
    samples = ShownStrings.of(strings, None, weights)
    metric = resolve_metric(metric)
    reference = pack([prototype], samples.strings.alphabet)
    commonest = pack(samples.strings[:_MOST_ROWS], reference.alphabet)
    marks = edit_marks(commonest, reference[[0] * len(commonest)], metric)
    edits = np.array([len(own) - own.count(KEPT) for own in marks])
    order = np.lexsort((edits, -samples.weights[: len(marks)]))
    header = symbols(reference.string(0))
    slotted = [_slots(marks[row], symbols(commonest.string(row))) for row in order]
    table = _stack([[*([(_PROTOTYPE, symbol)] for symbol in header), [(_GAP, "")]], *slotted])

    ax = _draw_table(ax, table)
    counts = [f"{number(weight)}×" for weight in samples.weights[order]]
    ax.set_yticks(range(len(table)), ["prototype", *counts], fontsize=canvas.SMALL_POINTS)
    swatches = [Patch(color=_face(mark)) for mark in _EDITS]
    canvas.add_legend(ax, swatches, [name for name, _ in _EDITS.values()])
    shown = part_of(samples.weights[order].sum(), samples.weights.sum())
    canvas.set_title(ax, f"{shown} strings, aligned")
    return ax


def _slots(marks: str, string: Sequence[str]) -> list[list[Cell]]:
    """For each symbol of the prototype and for its end: the extra cells before it, then its own."""
    remaining = iter(string)
    slots: list[list[Cell]] = [[]]
    for mark in marks:
        slots[-1].append((mark, "–" if mark == MISSING else next(remaining)))
        if mark != EXTRA:
            slots.append([])
    slots[-1].append((_GAP, ""))
    return slots


def _stack(rows: list[list[list[Cell]]]) -> list[list[Cell]]:
    """Pad each slot to the width that it has in the row with the most extra cells there."""
    widths = [max(map(len, slots)) for slots in zip(*rows, strict=True)]

    def padded(row: list[list[Cell]]) -> Iterator[Cell]:
        for slot, room in zip(row, widths, strict=True):
            yield from [*slot[:-1], *[(_GAP, "")] * (room - len(slot)), slot[-1]]

    return [list(padded(row))[:-1] or [(_GAP, "")] for row in rows]


def _draw_table(ax: Axes | None, table: list[list[Cell]]) -> Axes:
    rows, columns = len(table), len(table[0])
    marks, texts = zip(*(cell for row in table for cell in row), strict=True)
    font = FontProperties()
    ems = np.clip(max(width(text, font) for text in set(texts)), 1, 8) + 0.7
    inches = min(columns * ems * _INCHES_AN_EM, _WIDEST_INCHES)
    ax = canvas.prepare(ax, inches + 2.0, rows * _ROW_INCHES + 0.5)

    face_of = {mark: _face(mark) for mark in set(marks)}
    faces = np.array([face_of[mark] for mark in marks])
    is_ruled = columns <= _MOST_RULED_COLUMNS
    mesh = ax.pcolormesh(
        *(np.arange(side + 1) - 0.5 for side in (columns, rows)), faces.reshape(rows, -1, 3)
    )
    mesh.set(edgecolor=canvas.background(), linewidth=1.2 * is_ruled, rasterized=not is_ruled)
    points = np.column_stack(np.divmod(np.arange(len(texts)), columns)[::-1])
    ax.add_artist(Lettering(points, texts, cell=(0.95, 0.66), inks=colours.inks(faces)))
    ax.set(ylim=(rows - 0.5, -0.5), xticks=[], frame_on=False)
    ax.tick_params(length=0, labelcolor=canvas.ink(0.65))
    return ax


def _face(mark: str) -> Any:
    if mark in _EDITS:
        return colours.blend(colours.rgb((_EDITS[mark][1],))[0], canvas.background(), 0.62)
    return canvas.ink({_PROTOTYPE: 0.82, KEPT: 0.07, _GAP: 0}[mark])
