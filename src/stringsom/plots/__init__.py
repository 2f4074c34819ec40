"""Figures, a page to explore, and text for the terminal.

Each figure takes Matplotlib axes as `ax` and returns them. Without `ax` it makes a figure of a size
that suits it. `save` writes any of them, or the page, to a file.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(["u_matrix", "hits", "class_shares", "clusters", "rules"], "unit_maps"),
    "sammon": "projection",
    "training_curves": "curves",
    **dict.fromkeys(["confusion_matrix", "edit_costs"], "matrices"),
    "alignment": "alignments",
    "tree": "trees",
    "save": "files",
    **dict.fromkeys(["page", "notebook_html"], "explorer.document"),
    **dict.fromkeys(["describe", "text_map"], "summary"),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
