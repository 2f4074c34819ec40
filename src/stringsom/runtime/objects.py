"""Let kernels read Python's lists, `str` and `bytes` in place, through CPython's C API.

Numba would copy a list item by item, and takes microseconds to find the type of a `str`. A function
under `on_objects` holds the GIL instead, and sees each object as a pointer, which it borrows.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox

from stringsom.runtime.jit import kernel


class _Object(types.Opaque):  # type: ignore[misc]
    pass


_OBJECT = _Object("object")
_SCALARS = {bool: types.boolean, int: types.int64}
_CONTENTS = types.Tuple((types.intp, types.intp, types.uint8))

register_model(_Object)(models.OpaqueModel)
unbox(_Object)(lambda _, pointer, __: NativeValue(pointer))
box(_Object)(lambda _, pointer, __: pointer)  # Only a new object may be returned.


def on_objects(function: Callable[..., Any]) -> Callable[[], Callable[..., Any]]:
    """Make a kernel whose arguments, but for those annotated as bool or int, are any objects.

    The result is a function that compiles it and returns it, bare of Numba's dispatcher.
    """
    dispatcher: Any = kernel(function)
    dispatcher.targetoptions["nogil"] = False

    @cache
    def compiled() -> Any:
        hints = (hint for name, hint in get_type_hints(function).items() if name != "return")
        return dispatcher.compile(tuple(_SCALARS.get(hint, _OBJECT) for hint in hints))

    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def list_item(_: Any, items: Any, index: Any) -> Any:
    """``list_item(items, index)``, which must be there."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return context.get_python_api(builder).list_getitem(*values)

    return _OBJECT(items, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def list_size(_: Any, items: Any) -> Any:
    """``list_size(items)``: the length of a list."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return context.get_python_api(builder).list_size(*values)

    return types.intp(items), emit


@intrinsic  # type: ignore[untyped-decorator]
def contents(_: Any, string: Any, is_text: Any) -> Any:
    """``contents(string, is_text)``: the address, the count and the width in bytes of its symbols.

    All are 0 unless its type is exactly `str` or, if not `is_text`, exactly `bytes`.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        api, (string, is_text), size = context.get_python_api(builder), values, cgutils.intp_t
        kinds = map(api.get_c_object, ("PyUnicode_Type", "PyBytes_Type"))
        is_wanted = builder.icmp_unsigned(
            "==", api.get_type(string), builder.select(is_text, *kinds)
        )
        result = cgutils.alloca_once_value(builder, context.get_value_type(_CONTENTS)(None))

        def keep(address: Any, count: Any, width: Any) -> None:
            parts = builder.ptrtoint(address, size), count, width
            builder.store(context.make_tuple(builder, _CONTENTS, parts), result)

        with builder.if_then(is_wanted, likely=True), builder.if_else(is_text) as (text, other):
            with text:
                _, address, count, width, _, _ = api.string_as_string_size_and_kind(string)
                keep(address, count, builder.trunc(width, cgutils.int8_t))
            with other:
                address = cgutils.alloca_once(builder, api.cstring)
                count = cgutils.alloca_once(builder, size)
                api.bytes_as_string_and_size(string, address, count)
                keep(builder.load(address), builder.load(count), cgutils.int8_t(1))
        return builder.load(result)

    return _CONTENTS(string, types.boolean), emit


@intrinsic  # type: ignore[untyped-decorator]
def array_at(_: Any, address: Any, count: Any, dtype: Any) -> Any:
    """``array_at(address, count, np.uint8)``: like `numba.carray`, which a leaf cannot call."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        array, width = context.make_array(kind)(context, builder), kind.dtype.bitwidth // 8
        data, stride = builder.inttoptr(values[0], array.data.type), cgutils.intp_t(width)
        context.populate_array(
            array, data=data, shape=[values[1]], strides=[stride], itemsize=stride, meminfo=None
        )
        return array._getvalue()

    return kind(types.intp, types.intp, dtype), emit


@intrinsic  # type: ignore[untyped-decorator]
def new_bytes(_: Any, array: Any) -> Any:
    """``new_bytes(array)``: a `bytes` copy of contiguous uint8, which the kernel must return."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        return context.get_python_api(builder).bytes_from_string_and_size(array.data, array.nitems)

    return _OBJECT(array), emit
