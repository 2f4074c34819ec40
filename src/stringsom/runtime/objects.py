"""Let kernels read Python's containers and strings in place, through CPython's C API.

Numba would copy a list item by item, and takes microseconds to find the type of a `str`. A function
under `on_objects` holds the GIL instead, and sees each object as a pointer, which it borrows.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

from llvmlite import ir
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


def _is_exactly(api: Any, item: Any, kind: str) -> Any:
    return api.builder.icmp_unsigned("==", api.get_type(item), api.get_c_object(f"Py{kind}_Type"))


@intrinsic  # type: ignore[untyped-decorator]
def size_of(_: Any, items: Any) -> Any:
    """``size_of(items)``: the length of exactly a list or a tuple, and -1 for anything else."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        api = context.get_python_api(builder)
        size = cgutils.alloca_once_value(builder, cgutils.intp_t(-1))
        for kind, length in (("List", api.list_size), ("Tuple", api.tuple_size)):
            with builder.if_then(_is_exactly(api, values[0], kind)):
                builder.store(length(values[0]), size)
        return builder.load(size)

    return types.intp(items), emit


@intrinsic  # type: ignore[untyped-decorator]
def item_of(_: Any, items: Any, index: Any) -> Any:
    """``item_of(items, index)``, for an index from 0 and below ``size_of(items)``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        api = context.get_python_api(builder)
        kind = ir.FunctionType(api.pyobj, [api.pyobj, api.py_ssize_t])
        getters = [
            cgutils.get_or_insert_function(builder.module, kind, f"Py{name}_GetItem")
            for name in ("List", "Tuple")
        ]
        return builder.call(builder.select(_is_exactly(api, values[0], "List"), *getters), values)

    return _OBJECT(items, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def number_in(_: Any, numbers: Any, key: Any, new: Any) -> Any:
    """``number_in(numbers, key, new)``: ``numbers.setdefault(key, new)`` for a dict of int values.

    It is -1 unless `key` is exactly a `str` or an `int`, whose comparison runs no Python code.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        api = context.get_python_api(builder)
        numbers, key, new = values
        result = cgutils.alloca_once_value(builder, cgutils.intp_t(-1))
        is_plain = builder.or_(_is_exactly(api, key, "Unicode"), _is_exactly(api, key, "Long"))
        with builder.if_then(is_plain, likely=True):
            found = api.dict_getitem(numbers, key)
            with builder.if_else(cgutils.is_null(builder, found), likely=False) as (
                absent,
                present,
            ):
                with absent:
                    value = api.long_from_ssize_t(new)
                    api.dict_setitem(numbers, key, value)
                    api.decref(value)
                    builder.store(new, result)
                with present:
                    builder.store(api.long_as_longlong(found), result)
        return builder.load(result)

    return types.intp(numbers, key, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def contents(_: Any, string: Any, is_text: Any) -> Any:
    """``contents(string, is_text)``: the address, the count and the width in bytes of its symbols.

    All are 0 unless its type is exactly `str` or, if not `is_text`, exactly `bytes`.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        api = context.get_python_api(builder)
        string, is_text = values
        size = cgutils.intp_t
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
        array = context.make_array(kind)(context, builder)
        width = kind.dtype.bitwidth // 8
        data = builder.inttoptr(values[0], array.data.type)
        stride = cgutils.intp_t(width)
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
