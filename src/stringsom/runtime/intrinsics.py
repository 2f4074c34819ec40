"""Machine operations that Numba offers only in its private API, or not at all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic, register_jitable
from numpy.typing import DTypeLike

from stringsom.runtime.arrays import Array

_CACHE_LINE = 64

# For kernels only.
leading_zeros: Callable[[Any], Any] = numbers.leading_zeros
trailing_zeros: Callable[[Any], Any] = numbers.trailing_zeros


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """``prefetch(array, start)``: ask for a cache line. A `start` past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        read_keep_data = [cgutils.int32_t(option) for option in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *read_keep_data])
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector of them lies across two."""
    size = 1
    for extent in shape:
        size *= extent
    memory = np.zeros(size + _CACHE_LINE, dtype)
    start = -np.int64(memory.ctypes.data) % _CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(shape)


register_jitable(aligned_zeros)  # Both Python and kernels call it.
