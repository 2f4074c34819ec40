"""``stringsom plot``: a figure of a model, or a page to explore it on."""

import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from stringsom.cli.options import Encoding, Labels, Model, Strings, Weights
from stringsom.cli.terminal import say
from stringsom.errors import InputError

Kind = Literal[
    "u-matrix", "hits", "classes", "clusters", "sequences", "states", "sammon", "training",
    "confusion", "costs", "alignment", "rules", "tree", "path",
]  # fmt: skip

_MISSING_GLYPH = "Glyph .* missing from"


def plot(
    model: Model,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    kind: Kind | None = None,
    of: str | None = None,
    data: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    strings: Strings = None,
    labels: Labels = None,
    weights: Weights = None,
    encoding: Encoding = None,
) -> None:
    """Draw a model, or write a page to explore it on.

    Parameters
    ----------
    output
        A .png, .svg or .pdf file for a figure, or a .html file for the page.
    kind
        Which figure. By default the U-matrix, a language model's rules, an edit model's costs,
        or a voice recognizer's map of sounds.
    of
        What to draw: the unit or word of an alignment, the sentence of a tree, the number of
        clusters, the name of one of a language model's maps, or the recording of a path.
    data
        Strings to show with the model. A page then holds them, for anyone who opens it. Its
        columns are by default those that the model was trained on.
    """
    from stringsom.cli.inputs import read_data, remembered
    from stringsom.plots.files import check_output, save
    from stringsom.storage.model_file import load

    check_output(output, [model] if data is None else [model, data])
    if data is None and (strings or labels or weights):
        raise InputError("--strings, --labels and --weights name columns of the file in --data")
    loaded = load(model)
    columns: tuple[Any, Any, Any] = None, None, None
    if data is not None:
        layout = remembered(loaded, "strings", "labels", "weights")
        layout = layout.override(strings=strings, labels=labels, weights=weights)
        table = read_data([data], layout, loaded, encoding, jobs=-1)
        columns = table.strings, table.labels, table.weights
    with warnings.catch_warnings(record=True) as lacking:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("once", _MISSING_GLYPH)
        name = None if data in (None, "-") else Path(str(data)).name
        save(loaded, output, kind, *columns, of=of, data_name=name)
    if lacking and output.suffix.lower() != ".svg":
        say("The font lacks some of the characters. An SVG or HTML file shows them all.")
    say(f"Wrote {output}")
