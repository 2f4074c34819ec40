"""Medians, self-organizing maps, recognizers and language models for noisy strings."""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(
        [
            "StringSOMError",
            "InputError",
            "InputTypeError",
            "LimitError",
            "FormatError",
            "ModelFileError",
            "FileError",
            "MissingExtraError",
        ],
        "errors",
    ),
    "load": "storage.model_file",
    "Index": "search.index",
    "Matches": "search.index",
    "cdist": "search.scan",
    "show_progress": "runtime.progress",
    "distance": "metrics.pairs",
    "align": "metrics.pairs",
    **dict.fromkeys(["median", "mean", "set_median", "set_mean"], "averages.generalized"),
    "garble": "symbols.garble",
    "StringSOM": "maps.string_som",
    "sammon": "maps.sammon",
    "Levenshtein": "metrics.levenshtein",
    "WeightedLevenshtein": "metrics.weighted",
    "FeatureDistance": "metrics.feature",
    "EditModel": "metrics.edit_model",
    **dict.fromkeys(["StringLVQ", "evaluate", "cross_validate", "learn_costs"], "recognition"),
    "consensus": "averages.consensus",
    "learn_edit_model": "averages.consensus",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stringsom' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"stringsom.{_HOMES[name]}"), name)
    return value
