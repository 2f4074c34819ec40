"""Put a model's content, the script and the styles together in one HTML file."""

import html
import json
from typing import Any

from stringsom.errors import LimitError
from stringsom.hmm.edit_model import EditModel
from stringsom.maps.estimator import NotFittedError
from stringsom.plots.drawing import colours
from stringsom.plots.explorer.dictionary_content import dictionary_content
from stringsom.plots.explorer.map_content import map_content, string_map_content
from stringsom.plots.offline import offline_page
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import edit_names, symbols, visible
from stringsom.plots.states import States, shown_length
from stringsom.plots.summary import describe
from stringsom.plots.views import grammar_maps, has_map, string_map, view_of
from stringsom.recognition import StringLVQ
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings

# The files share one scope, and each uses only those before it as it loads.
_SCRIPTS = (
    *("elements", "place", "pane", "edits", "search", "strips", "alignment", "guide"),
    *("colourings", "cell_text", "painter", "viewport"),
    *("map_figures", "picks", "map_overview", "map_panel", "map_view"),
    *("list_view", "words_view", "confusions_view", "main"),
)
_EDITS = 100
_FRAME_STYLE = "width: 100%; height: 640px; border: 1px solid #8884; border-radius: 6px"


def page(
    model: Any,
    strings: Strings | None = None,
    labels: Any = None,
    weights: Any = None,
    *,
    data_name: str | None = None,
    clusters: int | None = None,
) -> str:
    """The HTML of a page that explores a map, a recognizer or a language model.

    It needs no server and loads nothing. It holds `strings` only if they are passed, up to 200,000
    distinct ones, and calls them `data_name`. Its maps have that many `clusters`, or else as many
    as stand out best.

    >>> from stringsom import StringSOM
    >>> page(StringSOM(shape=(2, 1)).fit(["up", "op", "down"]))[:15]
    '<!doctype html>'
    """
    content = _content(model, ShownStrings.given(strings, labels, weights), data_name, clusters)
    facts = describe(model)
    title = facts.pop("model").capitalize()
    facts.pop("units with hits", None)  # The page counts those of the data that it shows.
    content["facts"] = list(facts.items())
    # With every "<" escaped, no string can end the element that holds the data.
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    scripts = [f"script/{name}.js" for name in _SCRIPTS]
    return offline_page("stringsom.plots.explorer", scripts, title=html.escape(title), model=data)


def notebook_html(model: Any) -> str | None:
    """The page in a frame that cannot reach the notebook, or None if the model has no page."""
    try:
        if not has_map(model):
            return None
        source = html.escape(page(model))
    except (LimitError, NotFittedError):
        return None
    return (
        f'<iframe title="stringsom" sandbox="allow-scripts" style="{_FRAME_STYLE}" '
        f'srcdoc="{source}"></iframe>'
    )


def _content(
    model: Any, samples: ShownStrings | None, data_name: str | None, clusters: int | None
) -> dict[str, Any]:
    content: dict[str, Any] = {}
    data = visible(data_name or "the data given to the page")
    if maps := grammar_maps(model):
        source = {"source": "the training text"}
        content["maps"] = [
            map_content(name, view_of(own, samples), clusters) | source
            for name, own in maps.items()
        ]
    else:
        som = string_map(model)
        is_of_prototypes = isinstance(model, StringLVQ) and model.som_ is None
        own = "the recognizer's prototypes" if is_of_prototypes else "the training data"
        source = {"source": own if samples is None else data}
        if samples is not None and not len(samples.classes) and som.classes_ is not None:
            source["classSource"] = own
        view = view_of(model)
        content["maps"] = [string_map_content(view, som, samples, clusters) | source]
        content["hasTokens"] = som.alphabet_.kind == "tokens"
        if view.states and view.prototypes:
            content["states"] = _states(view.states, view.prototypes, samples)
        is_learned = isinstance(model.metric_, EditModel)
        content["edits"] = edit_names(model.metric_, _EDITS) if is_learned else []
    if isinstance(model, StringLVQ):
        dictionary = content["dictionary"] = dictionary_content(model, samples)
        dictionary["source"] = data if dictionary["hasSamples"] else "the recognizer's prototypes"
    content["colours"] = {"categories": colours.CATEGORIES, **colours.RAMPS}
    return content


def _states(states: States, prototypes: Packed, samples: ShownStrings | None) -> dict[str, Any]:
    """The colours, and their names: that of the others only if there are any."""
    shown = () if samples is None else samples.strings.alphabet.symbols
    has_others = states.others or not set(shown) <= set(states.symbols)
    return {
        "keys": symbols(states.symbols),
        "names": states.names[: None if has_others else -1],
        "colours": states.colours,
        "steps": states.steps,
        "length": shown_length(prototypes.lengths),
    }
