"""Check the columns that users pass: any collection, weights, labels and seeds."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.runtime.arrays import Array

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

MAX_WEIGHT = 1e100  # Sums and squares of such weights stay finite.


def as_list(column: Any, name: str) -> list[Any]:
    """The items of a list, an array, or a pandas, Polars or Arrow column. Lists are not copied."""
    if type(column) is list:
        return column
    if isinstance(column, str | bytes):
        raise InputTypeError(
            f"{name} must be a collection, not a single {type(column).__name__}: put it in a list"
        )
    if hasattr(column, "__array__") and not isinstance(column, Iterable):
        column = np.asarray(column)
    is_text_column = isinstance(column, np.ndarray) and column.dtype.kind in "OSTU"
    if hasattr(column, "columns") or (is_text_column and column.shape[1:] == (1,)):
        raise InputTypeError(f"{name} must be one flat column, not a table: select the column")
    if not isinstance(column, Iterable) or isinstance(column, Mapping):
        raise InputTypeError(f"{name} must be a list or a column, not {type(column).__name__}")
    if getattr(column, "ndim", 1) == 0:
        raise InputTypeError(f"{name} must be a collection, not a single value: put it in a list")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def is_missing(value: object) -> bool:
    """Whether `value` is None, NaN or one of pandas' marks for a missing value."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def check_weights(weights: Any, count: int, name: str = "weights") -> Array:
    """Return `count` float64 weights that are finite, not negative and not all zero."""
    if weights is None:
        return np.ones(count)
    try:
        is_array = isinstance(weights, np.ndarray)
        values = np.array(weights if is_array else as_list(weights, name), np.float64)
    except (TypeError, ValueError) as error:
        raise InputTypeError(f"{name} must be numbers, one for each string: {error}") from error
    if values.shape != (count,):
        raise InputError(f"there are {count} strings, but {name} has the shape {values.shape}")
    is_valid = np.isfinite(values) & (values >= 0)
    if not is_valid.all():
        row = is_valid.argmin()
        raise InputError(f"{name} must be finite and not negative; row {row} has {values[row]}")
    check_limit(values.max(initial=0).item(), MAX_WEIGHT, f"the greatest of the {name}")
    if count and not values.any():
        raise InputError(f"{name} are all zero")
    return values


def check_labels(labels: Any, count: int, name: str = "labels") -> tuple[Array, Array]:
    """Return the sorted distinct labels and, for each of `count` rows, the index of its own."""
    items = as_list(labels, name)
    if len(items) != count:
        raise InputError(f"there are {count} strings but {len(items)} {name}")
    try:
        distinct = dict.fromkeys(items)
        for label in filter(is_missing, distinct):
            row = next(row for row, item in enumerate(items) if item is label)
            raise InputError(f"row {row} of the {name} is missing ({label!r})")
        ordered = sorted(distinct)
    except TypeError as error:
        raise InputTypeError(f"{name} must be all text or all numbers: {error}") from error
    index = {label: position for position, label in enumerate(ordered)}
    is_plain = all(isinstance(label, str | int | float | np.generic) for label in ordered)
    classes = np.array(ordered) if is_plain else np.fromiter(ordered, object)
    if classes.tolist() != ordered:  # NumPy's text drops trailing NULs.
        classes = np.fromiter(ordered, object)
    return classes, np.fromiter(map(index.__getitem__, items), np.int64, count)


def random_generator(random_state: Seed) -> np.random.Generator:
    """A generator from a seed, None, or either kind of NumPy generator."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise InputError(f"a seed is a whole number from 0 up, not {random_state!r}") from error
