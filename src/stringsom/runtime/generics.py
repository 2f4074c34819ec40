"""Functions that serve both Python and kernels, for arguments of several types."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from numba.extending import overload, register_jitable

from stringsom.runtime.jit import F


def jitable(function: F) -> F:
    """Leave `function` as it is for Python, and compile it into each kernel that calls it.

    Compiled on its own, it would be optimised with all that it calls, and then again in its caller.
    """
    # Numba inlines whatever has these attributes of a dispatcher, provided that it has a type.
    vars(function).update(py_func=function, targetoptions={"inline": "always"})
    return cast(F, register_jitable(function))


def by_type(implementations: Mapping[type, Callable[..., Any]]) -> Callable[[Any, Any], Any]:
    """A function of two arguments that calls the implementation for the first, a named tuple."""

    def generic(first: Any, second: Any) -> Any:
        return implementations[type(first)](first, second)

    def in_kernels(first, second):  # type: ignore[no-untyped-def]  # Numba compares signatures.
        chosen = implementations[first.instance_class]
        return lambda first, second: chosen(first, second)

    overload(generic)(in_kernels)
    return generic
