"""Write a model's figure or page to a file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stringsom.audio.phones import transcribe
from stringsom.errors import InputError, check_choice
from stringsom.plots.samples import ShownStrings
from stringsom.storage.atomic import PathLike, atomic_write, check_writable
from stringsom.symbols.packing import Strings

SUFFIXES = (".png", ".svg", ".pdf", ".html")

_OF_SOUNDS = (None, "path", "confusion")


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a file that `save` cannot or must not write."""
    check_choice(Path(path).suffix.lower(), SUFFIXES, f"the ending of {path}")
    check_writable(path, inputs)


def save(
    model: Any,
    path: PathLike,
    kind: str | None = None,
    strings: Strings | None = None,
    labels: Any = None,
    weights: Any = None,
    *,
    of: object = None,
    data_name: str | None = None,
) -> None:
    """Write a figure of a model as PNG, SVG or PDF, or its page as HTML, as `path` ends.

    Parameters
    ----------
    kind : "u-matrix", "hits", "classes", "clusters", "sequences", "states", "sammon", "training",
        "confusion", "costs", "alignment", "rules", "tree" or "path". By default a language model
        gives its rules, an edit model its costs, a voice recognizer its map of sounds, and any
        other its U-matrix. A voice recognizer's page, and its figures other than "path" and
        "confusion", are of its phones.
    strings, labels, weights : data to show. "confusion" and "alignment" need them.
    of : what to draw. For "alignment" a map's unit or a recognizer's word, by default the one with
        the most varied strings; for "tree" the sentence; for "clusters", "sequences", "states"
        and a page, the number of clusters; for "path" a recording; for the other figures of a
        language model, the name of one of its maps.
    data_name : what a page calls `strings`, such as the name of their file.
    """
    check_output(path)
    suffix = Path(path).suffix.lower()
    if hasattr(model, "phones_") and (suffix == ".html" or kind not in _OF_SOUNDS):
        model = model.phones_
        strings = None if strings is None else transcribe(strings)
    if suffix == ".html":
        from stringsom.plots.explorer.document import page
        from stringsom.plots.views import cluster_count

        if kind is not None:
            raise InputError("a page has every view: a kind of figure goes in a PNG, SVG or PDF")
        clusters = cluster_count(of)
        text = page(model, strings, labels, weights, data_name=data_name, clusters=clusters)
        with atomic_write(path) as stream:
            stream.write(text.encode())
    else:
        from stringsom.plots.drawing import canvas
        from stringsom.plots.figures import kinds
        from stringsom.plots.figures.sound_paths import sound_path

        ax = canvas.blank_axes()
        if not hasattr(model, "phones_"):
            shown = ShownStrings.given(strings, labels, weights)
            kinds.draw(kinds.Request(model, shown, of, ax), kind)
        elif kind == "confusion":
            kinds.draw_confusion(model, strings, labels, weights, ax)
        else:
            sound_path(model, of, ax=ax)
        with atomic_write(path) as stream:
            canvas.write(ax, stream, suffix[1:])
