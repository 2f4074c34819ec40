"""Look up a value for each lane in a small table, by permuting registers.

That takes a cycle or two, where a gather from memory takes one for each lane.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline
from stringsom.runtime.lanes import Lanes

LANES = 16

_INT32 = ir.IntType(32)


@inline
def look_up(table: Array, start: int, size: int, places: Lanes) -> Lanes:
    """``table[start + places]``, for float32 values and `LANES` int32 places below `size`.

    It reads whole vectors, so the table needs `LANES` spare values at its end.
    """
    found = _permute(lanes.load_n(table, start, LANES), places)
    for first in range(LANES, size, LANES):
        further = _permute(lanes.load_n(table, start + first, LANES), places)
        found = lanes.where(places >= first, further, found)
    return found


@intrinsic  # type: ignore[untyped-decorator]
def _permute(_: Any, values: types.Type, places: types.Type) -> Any:
    """The lanes of `values` at `places`, modulo their number."""

    def emit(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        features = context.codegen().magic_tuple()[-1].split(",")
        if "+avx512f" in features:
            return _call(builder, "llvm.x86.avx512.permvar.sf.512", *operands)
        return (_by_halves if "+avx2" in features else _lane_by_lane)(builder, *operands)

    return values(values, places), emit


def _call(builder: Any, name: str, values: Any, places: Any) -> Any:
    kind = ir.FunctionType(values.type, [values.type, places.type])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), [values, places]
    )


def _by_halves(builder: Any, values: Any, places: Any) -> Any:
    half = LANES // 2

    def run(left: Any, right: Any, first: int, count: int) -> Any:
        order = ir.VectorType(_INT32, count)(list(range(first, first + count)))
        return builder.shuffle_vector(left, right, order)

    high, low = (run(values, values, first, half) for first in (half, 0))
    found = []
    for some in (run(places, places, first, half) for first in (0, half)):
        high_bit = builder.and_(some, some.type([half] * half))
        is_high = builder.icmp_signed("!=", high_bit, some.type(None))
        options = (_call(builder, "llvm.x86.avx2.permps", part, some) for part in (high, low))
        found.append(builder.select(is_high, *options))
    return run(found[0], found[1], 0, LANES)


def _lane_by_lane(builder: Any, values: Any, places: Any) -> Any:
    places = builder.and_(places, places.type([LANES - 1] * LANES))
    found = values
    for lane in map(_INT32, range(LANES)):
        value = builder.extract_element(values, builder.extract_element(places, lane))
        found = builder.insert_element(found, value, lane)
    return found
