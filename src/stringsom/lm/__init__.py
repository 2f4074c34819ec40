"""Language models made of self-organizing maps, and the rescoring of a recognizer's hypotheses."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CKYSOM": "model",
    "Evaluation": "evaluation",
    "GrammarMap": "grammar_map",
    "LanguageModel": "model",
    "Lattice": "lattice",
    "NBest": "nbest",
    "NGram": "ngram",
    "Rescored": "nbest",
    "Rule": "grammar_map",
    "Sentence": "sentences",
    "SimpleSOM": "model",
    "Tree": "cky",
    "Word": "sentences",
    "simulate": "simulation",
    "word_error_rate": "evaluation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
