"""What users may pass as ``metric=``: a name, a metric object, or a function of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_choice
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.feature import FeatureDistance
from stringsom.metrics.hamming import Hamming
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.metrics.tfidf import TfIdf
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed

MetricLike: TypeAlias = str | Metric | Callable[[Any, Any], float]

_BY_NAME: dict[str, Metric] = {
    "levenshtein": Levenshtein(),
    "osa": Levenshtein(transpositions=True),
    "hamming": Hamming(),
    "om": WeightedLevenshtein(substitution=2),
    "feature": FeatureDistance(),
    "tfidf": TfIdf(),
    "relative-levenshtein": Relative(Levenshtein()),
    "relative-osa": Relative(Levenshtein(transpositions=True)),
    "relative-feature": Relative(FeatureDistance()),
}


def resolve_metric(metric: MetricLike, references: Packed | None = None) -> Metric:
    """The metric object that `metric` stands for. One that weighs rarity asks `references`."""
    if isinstance(metric, str):
        check_choice(metric, tuple(_BY_NAME), "a metric's name")
        metric = _BY_NAME[metric]
    if isinstance(metric, TfIdf) and references is not None:
        return metric.among(references)
    if isinstance(metric, Metric):
        return metric
    if isinstance(metric, type) or not callable(metric):
        raise InputTypeError(f"a metric is a name, a metric object or a function, not {metric!r}")
    return FunctionMetric(metric)


@dataclass(frozen=True)
class FunctionMetric(Metric):
    """A Python function of two strings that returns their distance."""

    function: Callable[[Any, Any], float]

    nanoseconds_a_cell = 200.0

    def scanner(self, references: Packed) -> Scanner:
        targets = references.unpack()

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            rows = out[:, first_column : first_column + len(targets)]
            for row, query in zip(rows, queries.unpack(), strict=True):
                row[:] = self._apply([query] * len(targets), targets)

        return scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        return self._apply(sources[rows].unpack(), targets[columns].unpack())

    def _apply(self, sources: list[Any], targets: list[Any]) -> Array:
        values = list(map(self.function, sources, targets))
        distances = np.empty(len(sources), self.dtype)
        try:
            distances[:] = values
        except (TypeError, ValueError) as error:
            raise InputTypeError(f"the metric must return a number: {error}") from error
        if (is_nan := np.isnan(distances)).any():
            pair = sources[is_nan.argmax()], targets[is_nan.argmax()]
            raise InputError(f"the metric returned no number for {pair!r}")
        return distances

    def _state(self) -> State:
        raise InputTypeError(
            "a model whose metric is a Python function cannot be saved, because model files hold "
            "no code; use pickle"
        )
