"""Medians, self-organizing maps, recognizers and language models for noisy strings."""

from importlib import import_module
from typing import Any

_HOMES = {
    "StringSOMError": "errors",
    "load": "storage.model_file",
    "Index": "search.index",
    "cdist": "search.scan",
    "show_progress": "runtime.progress",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stringsom' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"stringsom.{_HOMES[name]}"), name)
    return value
