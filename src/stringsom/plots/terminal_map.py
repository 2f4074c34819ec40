"""A map as coloured text."""

from string import ascii_lowercase
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from stringsom.plots.drawing import colours
from stringsom.plots.samples import NO_CLASS
from stringsom.plots.spelling import shorten
from stringsom.plots.states import States, shown_length, spread_steps
from stringsom.plots.views import MapView, has_map, unlimited_view
from stringsom.runtime.arrays import Array

_NARROWEST_SHORTENED_CELL, _USUAL_CELL, _WIDEST_CELL = 8, 11, 24
_MOST_ROWS, _MOST_CAPTIONED_ROWS = 20, 12


def text_map(model: Any, width: int = 80) -> Text | None:
    """A model's map for Rich to print, coloured by class or else by distance; None if it has none.

    Of a map that is too large for `width` columns, the unit with the most hits stands for each
    block of units.

    >>> from stringsom import StringSOM
    >>> sorted(text_map(StringSOM(shape=(2, 1)).fit(["up", "up", "down"])).plain.split())
    ['down', 'up']
    """
    if not has_map(model):
        return None
    view = unlimited_view(model)
    shift = 0.5 * (view.grid.topology == "hexagonal" and view.grid.rows > 1)
    cell = _cell_width(view.texts + view.classes, int(width / (view.grid.columns + shift)))
    units = _representatives(view, max(int(width / cell - shift), 1))
    faces = _faces(view)
    has_captions = view.classes and not view.grammar and len(units) <= _MOST_CAPTIONED_ROWS

    def written(texts: list[str], shown: Array, slant: str = "") -> list[Text]:
        return [Text(_centred(texts[at], cell), f"{slant} {_style(faces[at])}") for at in shown]

    lines = []
    for row, shown in enumerate(units):
        indent = " " * int(cell * shift * (row % 2))
        cells = _strips(view, shown, cell) or written(view.texts, shown)
        lines.append(Text.assemble(indent, *cells))
        if has_captions:
            lines.append(Text.assemble(indent, *written(view.captions, shown, "italic")))
    if view.states:
        lines += _legend(view.states, width)
    if units.size < len(view.grid):
        lines.append(
            Text(f"{units.size} of {len(view.grid):,} units: the busiest of each block", "dim")
        )
    return Text("\n", no_wrap=True).join(lines)


def _strips(view: MapView, units: Array, cell: int) -> list[Text]:
    """These units' prototypes, if they suit strips, with a letter for each state."""
    if not (view.states and view.prototypes):
        return []
    steps = spread_steps(shown_length(view.prototypes.lengths), cell - 1)
    letters = [*_letters(view.states), Text(" ")]  # The last is for ENDED.
    return [
        Text.assemble(*(letters[state] for state in row), " " * (cell - len(steps)))
        for row in view.states.table(view.prototypes[units], steps)
    ]


def _letters(states: States) -> list[Text]:
    faces = colours.rgb(states.colours)
    return [
        Text(letter, _style(face)) for letter, face in zip(ascii_lowercase, faces, strict=False)
    ]


def _legend(states: States, width: int) -> list[Text]:
    names = states.names[: None if states.others else -1]
    lines = [Text()]
    for letter, name in zip(_letters(states), names, strict=False):
        entry = Text.assemble(letter, f" {shorten(name, _WIDEST_CELL)}  ")
        if lines[-1].cell_len + entry.cell_len > width:
            lines.append(Text())
        lines[-1].append(entry)
    return lines


def _cell_width(texts: list[str], room: int) -> int:
    """Wide enough for most texts, or a little narrower if the whole map then fits."""
    needed = int(np.quantile([len(text) for text in texts], 0.9)) + 1
    if room >= min(needed, _NARROWEST_SHORTENED_CELL):
        return min(room, needed + 2, _WIDEST_CELL)
    return min(needed, _USUAL_CELL)


def _style(face: Array) -> str:
    ink, paper = (
        bytes((255 * colour).astype(np.uint8)).hex() for colour in (colours.inks(face), face)
    )
    return f"#{ink} on #{paper}"


def _representatives(view: MapView, most_columns: int) -> Array:
    """The units to show, as a table."""
    columns, rows = min(view.grid.columns, most_columns), min(view.grid.rows, _MOST_ROWS)
    row, column = np.divmod(np.arange(len(view.grid)), view.grid.columns)
    blocks = row * rows // view.grid.rows * columns + column * columns // view.grid.columns
    order = np.lexsort((-view.hits, blocks))
    return order[np.unique(blocks[order], return_index=True)[1]].reshape(rows, columns)


def _faces(view: MapView) -> Array:
    if view.classes:
        strengths = np.where(view.majorities == NO_CLASS, 0, 0.75)
        return colours.blend(colours.categories(view.majorities), (0.9, 0.9, 0.9), strengths)
    low, high = view.distance_range
    return colours.shades(colours.RAMPS["light"]["blues"], (view.u_matrix - low) / (high - low))


def _centred(text: str, cell: int) -> str:
    """`text` in exactly `cell` columns, where a character may take none or two."""
    shorter = (shorten(text, length) for length in range(cell - 1, 0, -1))
    text = next((short for short in shorter if cell_len(short) < cell), "")
    spare = cell - cell_len(text)
    return f"{' ' * (spare // 2)}{text}{' ' * (spare - spare // 2)}"
