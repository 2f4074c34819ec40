"""Files in and out: one module for each format. Importing this package loads none of them."""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(["Dataset", "open_dataset", "read_dataset"], "dataset"),
    **dict.fromkeys(["format_lexicon", "read_lexicon", "write_lexicon"], "lexicon"),
    **dict.fromkeys(["read_arpa", "write_arpa"], "arpa"),
    "read_conllu": "conllu",
    "read_hypotheses": "hypotheses",
    "ReadOptions": "read_options",
    "format_slf": "slf",
    "format_results": "results",
    "Layout": "layout",
    "finnish_commands": "finnish",
    "transcribe": "audio",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
