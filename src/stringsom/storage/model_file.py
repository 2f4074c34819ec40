"""Save and load models as trees of plain values and arrays. Loading runs no code from the file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pkgutil import resolve_name
from types import UnionType
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike

from stringsom.errors import InputTypeError, MissingExtraError, ModelFileError
from stringsom.runtime.arrays import Array
from stringsom.runtime.notebooks import Displayable
from stringsom.storage.atomic import PathLike
from stringsom.storage.container import checksum, read_container, write_container
from stringsom.storage.parts import PARTS, WITHOUT_TRAINING

State: TypeAlias = dict[str, Any]

_NAMES = {f"stringsom.{place}": name for name, place in PARTS.items()}


class Saveable(Displayable):
    """A model, or a part of one, that can be saved. Its class must be listed in `PARTS`."""

    @property
    def metadata(self) -> dict[str, Any]:
        """Plain values that are saved with the model, such as the columns it was trained on."""
        notes: dict[str, Any] = vars(self).setdefault("_metadata", {})
        return notes

    def save(self, path: PathLike) -> None:
        """Write the model to `path`. An earlier file there stays whole if the writing fails."""
        arrays: dict[str, Array] = {}
        document = {"model": _encode(self, arrays), "metadata": _encode(self.metadata, arrays)}
        write_container(path, document, arrays)

    def _state(self) -> State:
        """Numbers, text, bytes, None, arrays and Saveables, in lists, tuples and dicts.

        By default these are the fields of a dataclass.
        """
        return {field.name: getattr(self, field.name) for field in fields(cast(Any, self))}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        """Rebuild the model, checking all that a kernel will trust.

        A KeyError, IndexError, TypeError or ValueError from here is reported as a damaged file.
        """
        raise NotImplementedError


def load(path: PathLike) -> Any:
    """Open a saved map, recognizer, index, edit model or language model."""
    return _load(path, PARTS)


def load_for_use(path: PathLike) -> Any:
    """Like `load`, but quicker: an estimator comes as its base class, which cannot be trained."""
    return _load(path, PARTS | WITHOUT_TRAINING)


def _load(path: PathLike, parts: Mapping[str, str]) -> Any:
    document, arrays = read_container(path)
    try:
        model = checked_type(_decode(document["model"], arrays, parts), Saveable)
        model.metadata.update(_decode(document["metadata"], arrays, parts))
    except MissingExtraError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelFileError(f"the model cannot be opened: {error}", path) from error
    return model


def fingerprint(value: object) -> str:
    """A digest of anything that can be saved."""
    arrays: dict[str, Array] = {}
    return checksum(json.dumps(_encode(value, arrays)), arrays)


def checked_type(value: object, expected: type | UnionType) -> Any:
    """Return a loaded value if it is an instance of `expected`."""
    if not isinstance(value, expected):
        name = getattr(expected, "__name__", expected)
        raise TypeError(f"found {type(value).__name__} where {name} belongs")
    return value


def checked_array(
    value: object,
    dtype: DTypeLike,
    shape: Sequence[int | None],
    low: float | None = None,
    high: float | None = None,
) -> Array:
    """Return a loaded array if it has this dtype and shape, no NaN, and values in [low, high].

    None stands for any size in `shape`, and for no bound.
    """
    array: Array = checked_type(value, np.ndarray)
    if array.dtype != dtype or array.ndim != len(shape):
        raise TypeError(f"found a {array.ndim}-D array of {array.dtype} where another belongs")
    if any(wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)):
        raise ValueError(f"found an array of shape {array.shape} where {tuple(shape)} belongs")
    if array.size and (low is not None or high is not None or array.dtype.kind == "f"):
        least, most = array.min().item(), array.max().item()
        if not (least if low is None else low) <= least <= most <= (most if high is None else high):
            raise ValueError("an array holds a value that is out of range")
    return array


def checked_offsets(value: object, total: int, count: int | None = None) -> Array:
    """Return loaded int64 offsets if they cut `total` items into (`count`) consecutive runs."""
    offsets = checked_array(value, np.int64, [None if count is None else count + 1])
    if offsets[0] != 0 or offsets[-1] != total or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("the offsets do not fit their array")
    return offsets


def _encode(value: object, arrays: dict[str, Array]) -> Any:
    """Turn `value` into JSON in which every object is a tag with its content."""
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [item if type(item) is str else _encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": _encode([list(value), list(value.values())], arrays)}
        case bytes():
            return {"bytes": value.hex()}
        case np.generic():
            return _encode(value.item(), arrays)
        case np.ndarray() if value.dtype.kind in "biuf":
            name = str(len(arrays))
            arrays[name] = value
            return {"array": name}
        case np.ndarray() if value.ndim == 1 and value.dtype.kind in "OU":
            return {"texts" if value.dtype.kind == "U" else "objects": _encode([*value], arrays)}
        case Saveable():
            place = f"{type(value).__module__}:{type(value).__qualname__}"
            if place not in _NAMES:
                raise InputTypeError(
                    f"{type(value).__name__} cannot be saved: model files hold no code, so it "
                    "would not come back as the same class. Use pickle for classes of your own"
                )
            return {"part": [_NAMES[place], _encode(value._state(), arrays)]}
    raise InputTypeError(
        f"{value!r} cannot be saved: model files hold no Python objects, so tokens and labels "
        "must be text, bytes, numbers or tuples of these. Use pickle for anything else"
    )


def _decode(value: Any, arrays: dict[str, Array], parts: Mapping[str, str]) -> Any:
    match value:
        case list():
            return [item if type(item) is str else _decode(item, arrays, parts) for item in value]
        case {"tuple": items}:
            return tuple(_decode(items, arrays, parts))
        case {"dict": keys_and_values}:
            return dict(zip(*_decode(keys_and_values, arrays, parts), strict=True))
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case {"array": name}:
            return arrays[name]
        case {"texts": items}:
            return np.array(items, dtype=str)
        case {"objects": items}:
            return np.fromiter(_decode(items, arrays, parts), object)
        case {"part": [name, state]} if name in parts:
            part = resolve_name(f"stringsom.{parts[name]}")
            return part._from_state(_decode(state, arrays, parts))
        case {"part": [name, _]}:
            raise ValueError(f"it holds a {name!r}, which this version of stringsom does not know")
        case dict():
            raise ValueError(f"unknown content {list(value)}")
    return value
