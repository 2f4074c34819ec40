"""The errors that a user can cause. Each is also the built-in exception that fits it."""

import os
from importlib import import_module
from numbers import Integral, Real
from typing import Any


class StringSOMError(Exception):
    """The root of every error that a user can cause."""


class InputError(StringSOMError, ValueError):
    """An argument has the right type but a wrong value."""


class InputTypeError(StringSOMError, TypeError):
    """An argument has the wrong type."""


class LimitError(InputError):
    """The input is past a stated limit."""


class FormatError(InputError):
    """A file does not hold what it should. The message starts with the file and the line."""

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.path, self.line = path, line
        place = ", ".join(([str(path)] if path else []) + ([f"line {line}"] if line else []))
        super().__init__(f"{place}: {message}" if place else message)


class ModelFileError(FormatError):
    """A model file is damaged, too new, or not a model at all."""


class FileError(StringSOMError, OSError):
    """A file cannot be read or written."""


class MissingExtraError(StringSOMError, ImportError):
    """An optional dependency is not installed."""


def check_limit(value: float, limit: float, what: str, advice: str = "") -> None:
    """Refuse `value` if it is past `limit`; `what` names it, as in "the number of units"."""
    if value > limit:
        raise LimitError(f"{what} is {value:,}, past the limit of {limit:,}. {advice}".rstrip())


def check_count(value: object, name: str, minimum: int = 1) -> int:
    """Return `value` if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < minimum:
        raise InputError(f"{name} must be at least {minimum}, not {value}")
    return int(value)


def check_confidence(min_confidence: float) -> float:
    """Return the least confidence that was asked for, if it is a probability."""
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence!r}")
    return min_confidence


def check_choice(value: object, choices: tuple[str, ...], name: str) -> None:
    """Refuse `value` unless it is one of `choices`."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, which comes with the extra '{extra}': "
            f"in the stringsom checkout, run pip install '.[{extra}]'"
        ) from error
