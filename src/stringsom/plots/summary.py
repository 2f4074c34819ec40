"""Any model in words, and its map in coloured text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from stringsom.errors import InputTypeError
from stringsom.maps.string_som import StringSOM
from stringsom.metrics.base import Metric
from stringsom.metrics.edit_model import EditModel
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.plots import colours
from stringsom.plots.samples import NO_CLASS
from stringsom.plots.spelling import alphabet_names, edit_names, names, number, shorten, visible
from stringsom.plots.views import MapView, grammar_maps, unlimited_view
from stringsom.recognition import StringLVQ
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.storage.model_file import Saveable
from stringsom.symbols.alphabet import Alphabet

Facts = Iterator[tuple[str, str]]

_LISTED = 8
_NARROWEST_CELL, _WIDEST_CELL, _MOST_ROWS = 6, 16, 20


def describe(model: Any) -> dict[str, str]:
    """The main facts about any model, by name. The first is what kind of "model" it is.

    >>> facts = describe(StringSOM(shape=(2, 1)).fit(["up", "op", "down"]))
    >>> facts["model"], facts["shape"]
    ('map of strings', '2×1, hexagonal')
    """
    match model:
        case StringSOM():
            return dict(_map_facts(model))
        case StringLVQ():
            return dict(_recognizer_facts(model))
        case Index():
            size = {"model": "index", "references": number(len(model))}
            return size | {"symbols": _symbols(model.alphabet), "metric": _metric(model.metric)}
        case EditModel():
            edits = _listed([name for name, _ in edit_names(model, _LISTED)])
            size = {"model": "edit model", "symbols": _symbols(model.events.alphabet)}
            return size | {"contexts": number(len(model.contexts.keys)), "commonest edits": edits}
        case Metric():
            return {"model": "metric", "metric": _metric(model)}
        case Saveable():
            own = model.describe() if hasattr(model, "describe") else {}
            kind = "language model" if own else type(model).__name__
            return {"model": kind} | {name: _value(value) for name, value in own.items()}
    raise InputTypeError(f"{type(model).__name__} is not one of stringsom's models")


def text_map(model: Any, width: int = 80) -> Text | None:
    """A model's map for Rich to print, coloured by class or else by distance; None if it has none.

    Of a map that is too large for `width` columns, the unit with the most hits stands for each
    block of units.

    >>> print(text_map(StringSOM(shape=(2, 1)).fit(["up", "up", "down"])).plain.split())
    ['down', 'up']
    """
    if not isinstance(model, StringSOM | StringLVQ) and not grammar_maps(model):
        return None
    view = unlimited_view(model)
    typical = int(np.quantile([len(text) for text in view.texts], 0.75)) + 1
    is_shifted = view.grid.topology == "hexagonal" and view.grid.rows > 1
    room = int(width / (view.grid.columns + is_shifted / 2))
    wanted = int(np.clip(typical, _NARROWEST_CELL, _WIDEST_CELL))
    cell = min(room, wanted + 1) if room >= _NARROWEST_CELL - 1 else wanted
    units = _representatives(view, max(int(width / cell - is_shifted / 2), 1))
    faces = _faces(view)
    lines = []
    for row, shown in enumerate(units):
        line = Text(" " * (cell // 2 * (row % 2) * is_shifted))
        for unit in shown:
            style = "rgb({},{},{}) on rgb({},{},{})".format(
                *(255 * np.r_[colours.inks(faces[unit]), faces[unit]]).astype(int)
            )
            line.append(_centred(view.texts[unit], cell), style)
        lines.append(line)
    return Text("\n", no_wrap=True).join(lines)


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
    return colours.shades(colours.BLUES, (view.u_matrix - low) / (high - low))


def _centred(text: str, cell: int) -> str:
    """`text` in exactly `cell` columns, where a character may take none or two."""
    shorter = (shorten(text, length) for length in range(cell - 1, 0, -1))
    text = next((short for short in shorter if cell_len(short) < cell), "")
    spare = cell - cell_len(text)
    return f"{' ' * (spare // 2)}{text}{' ' * (spare - spare // 2)}"


def _map_facts(som: StringSOM) -> Facts:
    som._check_fitted()
    yield "model", "map of strings"
    yield "shape", f"{som.grid_.columns}×{som.grid_.rows}, {som.grid_.topology}"
    yield "prototypes", f"{som.average}s, of length {_lengths(som.prototypes_)}"
    yield "symbols", _symbols(som.alphabet_)
    yield "metric", _metric(som.metric_)
    yield "trained on", f"{number(som.hits_.sum())} strings, in {len(som.history_)} rounds"
    yield "units with hits", f"{np.count_nonzero(som.hits_):,} of {len(som.grid_):,}"
    yield "quantization error", number(som.quantization_error_)
    yield "topographic error", f"{som.topographic_error_:.1%}"
    if som.classes_ is not None:
        yield "classes", _classes(som.classes_)


def _recognizer_facts(model: StringLVQ) -> Facts:
    model._check_fitted()
    yield "model", "recognizer"
    yield "method", model.method
    yield "classes", _classes(model.classes_)
    yield "prototypes", f"{len(model.prototypes_):,}, of length {_lengths(model.prototypes_)}"
    yield "symbols", _symbols(model.alphabet_)
    yield "metric", _metric(model.metric_)
    history = model.history_
    yield "rounds of LVQ", number(history.rounds)
    for name, curve in ("training", history.training_error), ("held-out", history.validation_error):
        if len(curve):
            yield f"{name} error", f"{curve[min(history.rounds, len(curve) - 1)]:.1%}"
    is_own = model.som_ is not None
    yield "map", "the one that training started from" if is_own else "of its prototypes"


def _metric(metric: Metric) -> str:
    match metric:
        case EditModel():
            return "learned edit costs"
        case WeightedLevenshtein():
            return "weighted Levenshtein"
        case Levenshtein():
            return "Levenshtein" + " with transpositions" * metric.transpositions
        case FeatureDistance():
            return f"feature distance of {metric.n}-grams"
    return "the user's own"


def _symbols(alphabet: Alphabet) -> str:
    return f"{len(alphabet):,} {alphabet.kind}: {_listed(alphabet_names(alphabet), ' ')}"


def _classes(classes: Array) -> str:
    return f"{len(classes):,}: {_listed(names(classes[: _LISTED + 1].tolist()))}"


def _listed(items: list[str], separator: str = ", ") -> str:
    shown = [shorten(item, 24) for item in items[:_LISTED]]
    return separator.join(shown + ["…"] * (len(items) > _LISTED))


def _lengths(strings: list[Any]) -> str:
    shortest, longest = min(map(len, strings)), max(map(len, strings))
    return f"{shortest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"


def _value(value: object) -> str:
    return number(value) if isinstance(value, int | float) else visible(value)
