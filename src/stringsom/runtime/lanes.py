"""A SIMD vector type for Numba kernels.

Numba widens every scalar integer to 64 bits, so it cannot express 32 strings in the 8-bit lanes of
one register. These are plain LLVM vectors, which LLVM maps to whatever the processor has.

Vectors take ``+ - * / & | ^ << >> ~`` and comparisons, with another vector of the same type or with
a scalar. Comparisons give masks, for `where` and `bits`. Arrays must be C-contiguous, and `start`
counts elements from the beginning, whatever the number of dimensions. All of this works only
inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any

# Several registers' worth: their independent chains of operations keep the processor busy.
VECTOR_BYTES = 128

_INT32 = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype} x {count})")

    @property
    def is_float(self) -> bool:
        return isinstance(self.dtype, types.Float)

    @property
    def is_signed(self) -> bool:
        return bool(getattr(self.dtype, "signed", False))


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


class _Emitter:
    """Emits the LLVM instructions of one operation."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def vector(self, argument: int, wanted: _Vector) -> Any:
        """An argument as a `wanted` vector: scalars are spread, other vectors converted."""
        given, value = self.types[argument], self.values[argument]
        target = self.context.get_value_type(wanted)
        if not isinstance(given, _Vector):
            lane = self.context.cast(self.builder, value, given, wanted.dtype)
            first = self.builder.insert_element(target(ir.Undefined), lane, _INT32(0))
            all_first = ir.VectorType(_INT32, wanted.count)(None)
            return self.builder.shuffle_vector(first, first, all_first)
        if value.type == target:
            return value
        if given.is_float != wanted.is_float:
            to_float = "sitofp" if given.is_signed else "uitofp"
            instruction = to_float if wanted.is_float else "fptosi"
        elif getattr(given.dtype, "bitwidth", 1) > wanted.dtype.bitwidth:
            instruction = "fptrunc" if given.is_float else "trunc"
        else:
            instruction = "fpext" if given.is_float else "sext" if given.is_signed else "zext"
        return getattr(self.builder, instruction)(value, target)

    def address(self, vector: _Vector) -> Any:
        """The address of `vector` in the array and at the start that are arguments 0 and 1."""
        context, builder = self.context, self.builder
        array = context.make_array(self.types[0])(context, builder, self.values[0])
        start = context.cast(builder, self.values[1], self.types[1], types.intp)
        if context.enable_boundscheck:
            for index in (start, builder.add(start, start.type(vector.count - 1))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        pointer = builder.gep(array.data, [start])
        return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())

    def call(self, name: str, returns: Any, *operands: Any) -> Any:
        """Call the LLVM intrinsic `name` for the vector type of the last operand."""
        vector = operands[-1].type
        function_type = ir.FunctionType(returns, [operand.type for operand in operands])
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        full_name += ".p0" * isinstance(operands[0].type, ir.PointerType)
        function = cgutils.get_or_insert_function(self.builder.module, function_type, full_name)
        return self.builder.call(function, operands)

    def compare(self, symbol: str, vector: _Vector, left: Any, right: Any) -> Any:
        if vector.is_float:
            return self.builder.fcmp_ordered(symbol, left, right)
        compare = self.builder.icmp_signed if vector.is_signed else self.builder.icmp_unsigned
        return compare(symbol, left, right)


def _operation(result_type: Callable[..., Any]) -> Callable[[Callable[[_Emitter], Any]], Any]:
    """Make a function for kernels from a rule for its result's type and from its emitter."""

    def define(emit: Callable[[_Emitter], Any]) -> Any:
        def lower(*arguments: Any) -> Any:
            return emit(_Emitter(*arguments))

        def one(_: Any, a: Any) -> Any:
            return result_type(a)(a), lower

        def two(_: Any, a: Any, b: Any) -> Any:
            return result_type(a, b)(a, b), lower

        def three(_: Any, a: Any, b: Any, c: Any) -> Any:
            return result_type(a, b, c)(a, b, c), lower

        typer = (one, two, three)[result_type.__code__.co_argcount - 1]
        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(prefer_literal=True)(typer)

    return define


def _widest(array: Any) -> _Vector:
    return _Vector(array.dtype, 8 * VECTOR_BYTES // array.dtype.bitwidth)


def _vector_among(left: Any, right: Any) -> Any:
    """The type that two operands share: a vector's, if the other is the same or a scalar."""
    vector, other = (left, right) if isinstance(left, _Vector) else (right, left)
    is_scalar = isinstance(other, types.Number | types.Boolean)
    return vector if isinstance(vector, _Vector) and (is_scalar or other == vector) else None


def _load(emit: _Emitter) -> Any:
    return emit.builder.load(emit.address(emit.result), align=1)


@_operation(lambda array, start: _widest(array))
def load(emit: _Emitter) -> Any:
    """``load(array, start)``: `VECTOR_BYTES` of the array."""
    return _load(emit)


@_operation(lambda array, start, count: _Vector(array.dtype, count.literal_value))
def load_n(emit: _Emitter) -> Any:
    """``load_n(array, start, COUNT)``: a constant number of elements."""
    return _load(emit)


@_operation(lambda array, count: _Vector(array.dtype, count.literal_value))
def load_first(emit: _Emitter) -> Any:
    """``load_first(array, COUNT)``: a constant number of elements, with zeros past its end."""
    builder = emit.builder
    vector = emit.context.get_value_type(emit.result)
    array = emit.context.make_array(emit.types[0])(emit.context, builder, emit.values[0])
    places = ir.VectorType(_INT32, vector.count)
    size = builder.insert_element(places(None), builder.trunc(array.nitems, _INT32), _INT32(0))
    sizes = builder.shuffle_vector(size, size, places(None))
    is_inside = builder.icmp_signed("<", places(list(range(vector.count))), sizes)
    return emit.call("masked.load", vector, array.data, _INT32(1), is_inside, vector(None))


@_operation(lambda array, start, vector: types.none)
def store(emit: _Emitter) -> Any:
    """``store(array, start, vector)``: write all lanes, converted to the array's dtype."""
    stored = _Vector(emit.types[0].dtype, emit.types[2].count)
    emit.builder.store(emit.vector(2, stored), emit.address(stored), align=1)
    return emit.context.get_dummy_value()


@_operation(lambda value, like: like if isinstance(like, _Vector) else _widest(like))
def splat(emit: _Emitter) -> Any:
    """``splat(value, like)``: a vector like `like`, or like a `load` of it, full of `value`."""
    return emit.vector(0, emit.result)


@_operation(lambda dtype, count: _Vector(dtype.instance_type, count.literal_value))
def arange(emit: _Emitter) -> Any:
    """``arange(np.int32, COUNT)``: the number of each lane. One lane compiles to a scalar."""
    return emit.context.get_value_type(emit.result)(list(range(emit.result.count)))


@_operation(lambda vector, value: vector)
def shift_in(emit: _Emitter) -> Any:
    """``shift_in(vector, value)``: each lane moved up by one, and `value` in the first."""
    count = emit.result.count
    order = ir.VectorType(_INT32, count)([2 * count - 1, *range(count - 1)])
    return emit.builder.shuffle_vector(emit.values[0], emit.vector(1, emit.result), order)


@_operation(lambda vector, dtype: _Vector(dtype.instance_type, vector.count))
def convert(emit: _Emitter) -> Any:
    """``convert(vector, np.float32)``: the same values in lanes of another dtype."""
    return emit.vector(0, emit.result)


def _same_bits(vector: _Vector, dtype: Any) -> _Vector:
    lane = dtype.instance_type
    return _Vector(lane, vector.count * vector.dtype.bitwidth // lane.bitwidth)


@_operation(_same_bits)
def reinterpret(emit: _Emitter) -> Any:
    """``reinterpret(vector, np.int32)``: the same bits as lanes of another dtype."""
    return emit.builder.bitcast(emit.values[0], emit.context.get_value_type(emit.result))


def _split(builder: Any, value: Any) -> list[Any]:
    half = value.type.count // 2
    return [
        builder.shuffle_vector(value, value, ir.VectorType(_INT32, half)(list(lanes)))
        for lanes in (range(half), range(half, 2 * half))
    ]


@_operation(lambda vector: types.UniTuple(_Vector(vector.dtype, vector.count // 2), 2))
def halves(emit: _Emitter) -> Any:
    """``halves(vector)``: its low lanes and its high lanes."""
    return emit.context.make_tuple(emit.builder, emit.result, _split(emit.builder, emit.values[0]))


@_operation(lambda mask, chosen, otherwise: _vector_among(chosen, otherwise))
def where(emit: _Emitter) -> Any:
    """``where(mask, chosen, otherwise)``, lane by lane; one of the two may be a scalar."""
    chosen, otherwise = emit.vector(1, emit.result), emit.vector(2, emit.result)
    return emit.builder.select(emit.values[0], chosen, otherwise)


def _pick(emit: _Emitter, symbol: str) -> Any:
    left, right = emit.vector(0, emit.result), emit.vector(1, emit.result)
    return emit.builder.select(emit.compare(symbol, emit.result, left, right), left, right)


@_operation(_vector_among)
def minimum(emit: _Emitter) -> Any:
    """``minimum(left, right)``, lane by lane."""
    return _pick(emit, "<")


@_operation(_vector_among)
def maximum(emit: _Emitter) -> Any:
    """``maximum(left, right)``, lane by lane."""
    return _pick(emit, ">")


@_operation(lambda left, right, addend: _vector_among(left, right))
def multiply_add(emit: _Emitter) -> Any:
    """``multiply_add(left, right, addend)`` of floats, in one instruction where there is one."""
    operands = [emit.vector(argument, emit.result) for argument in range(3)]
    return emit.call("fmuladd", operands[0].type, *operands)


@_operation(lambda vector: vector)
def popcount(emit: _Emitter) -> Any:
    """``popcount(vector)``: the number of set bits in each lane."""
    return emit.call("ctpop", emit.values[0].type, emit.values[0])


@_operation(lambda mask: types.uint64)
def bits(emit: _Emitter) -> Any:
    """``bits(mask)``: a mask of at most 64 lanes as a uint64, lane 0 in the lowest bit."""
    count = emit.types[0].count
    packed = emit.builder.bitcast(emit.values[0], ir.IntType(count))
    return packed if count == 64 else emit.builder.zext(packed, ir.IntType(64))


def _reduce(emit: _Emitter, name: str) -> Any:
    vector, value = emit.types[0], emit.values[0]
    prefix = "f" if vector.is_float else "s" if vector.is_signed else "u"
    return emit.call(f"vector.reduce.{prefix}{name}", value.type.element, value)


@_operation(lambda vector: vector.dtype)
def smallest(emit: _Emitter) -> Any:
    """``smallest(vector)``: the least of the lanes."""
    return _reduce(emit, "min")


@_operation(lambda vector: vector.dtype)
def largest(emit: _Emitter) -> Any:
    """``largest(vector)``: the greatest of the lanes."""
    return _reduce(emit, "max")


@_operation(lambda vector: vector.dtype)
def total(emit: _Emitter) -> Any:
    """``total(vector)``: the sum of the lanes, added in the same order on every processor."""
    builder, value = emit.builder, emit.values[0]
    add = builder.fadd if emit.types[0].is_float else builder.add
    while value.type.count > 1:
        value = add(*_split(builder, value))
    return builder.extract_element(value, _INT32(0))


def _define_binary(function: Any, emit_on: Callable[..., Any], gives_mask: bool = False) -> None:
    def typer(left, right):  # type: ignore[no-untyped-def]  # Numba compares its signature.
        vector = _vector_among(left, right)
        return _Vector(types.boolean, vector.count) if vector and gives_mask else vector

    def lower(*arguments: Any) -> Any:
        emit = _Emitter(*arguments)
        vector = _vector_among(*emit.types)
        return emit_on(emit, vector, emit.vector(0, vector), emit.vector(1, vector))

    type_callable(function)(lambda _: typer)
    lower_builtin(function, _Vector, _Vector)(lower)
    for scalar in (types.Number, types.Boolean):
        lower_builtin(function, _Vector, scalar)(lower)
        lower_builtin(function, scalar, _Vector)(lower)


def _define_arithmetic(name: str, unsigned: str, signed: str, floating: str) -> None:
    def emit_on(emit: _Emitter, vector: _Vector, left: Any, right: Any) -> Any:
        instruction = floating if vector.is_float else signed if vector.is_signed else unsigned
        return getattr(emit.builder, instruction)(left, right)

    for function in (f"__{name}__", f"__i{name}__"):
        _define_binary(getattr(operator, function), emit_on)


def _define_comparison(name: str, symbol: str) -> None:
    _define_binary(
        getattr(operator, name), lambda emit, *operands: emit.compare(symbol, *operands), True
    )


def _define_operators() -> None:
    _define_arithmetic("add", "add", "add", "fadd")
    _define_arithmetic("sub", "sub", "sub", "fsub")
    _define_arithmetic("mul", "mul", "mul", "fmul")
    _define_arithmetic("truediv", "udiv", "sdiv", "fdiv")
    _define_arithmetic("and", "and_", "and_", "")
    _define_arithmetic("or", "or_", "or_", "")
    _define_arithmetic("xor", "xor", "xor", "")
    _define_arithmetic("lshift", "shl", "shl", "")
    _define_arithmetic("rshift", "lshr", "ashr", "")
    for name, symbol in {
        "eq": "==",
        "ne": "!=",
        "lt": "<",
        "le": "<=",
        "gt": ">",
        "ge": ">=",
    }.items():
        _define_comparison(name, symbol)
    type_callable(operator.invert)(lambda _: lambda a: a if isinstance(a, _Vector) else None)
    lower_builtin(operator.invert, _Vector)(lambda _, builder, __, values: builder.not_(values[0]))


_define_operators()
