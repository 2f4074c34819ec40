"""The greatest distance that a user will accept."""

from numbers import Real

import numpy as np

from stringsom.errors import InputError, InputTypeError
from stringsom.metrics.base import Metric
from stringsom.metrics.weighted import WeightedLevenshtein

# Relative. In float32 seven edits at 0.1 come to more than 0.7, and a thousand are off by 1e-5.
ROUNDING = 2e-5

_LARGEST = float(np.finfo(np.float32).max) / 2


def checked_limit(max_distance: object, metric: Metric) -> float:
    """`max_distance`, with room for the rounding of fractional costs; None is infinity."""
    if max_distance is None:
        return np.inf
    if not isinstance(max_distance, (int, float, Real)) or isinstance(max_distance, bool):
        raise InputTypeError(f"max_distance must be a number, not {max_distance!r}")
    if max_distance > _LARGEST:  # type: ignore[operator]
        return np.inf
    if not float(max_distance) >= 0:
        raise InputError(f"max_distance must be 0 or more, not {max_distance}")
    if isinstance(metric, WeightedLevenshtein):  # Only its sums are meant to be round numbers.
        return float(max_distance) * (1 + ROUNDING)
    return float(max_distance if metric.dtype is np.int32 else np.float32(max_distance))
