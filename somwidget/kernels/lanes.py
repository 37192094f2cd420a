"""A short vector of floats as a Numba type, one lane a node or a row.

Numba's own vectorizer keeps running sums in memory. With this type they stay in registers, and
LLVM splits the vector to suit whichever processor it compiles for. Offsets count elements from
the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

VECTOR_BYTES = 256


class Lanes(types.Type):  # type: ignore[misc]
    """The Numba type of the vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.width = VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(name=f"Lanes({dtype})")


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


register_model(Lanes)(_Model)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Lanes(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _call(builder: Any, name: str, args: Any, result: Any = None) -> Any:
    kind = args[0].type
    is_vector = isinstance(kind, ir.VectorType)
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if is_vector else kind.intrinsic_name
    signature = ir.FunctionType(result or kind, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def _operation(emit: Callable[..., Any]) -> Any:
    """Make an intrinsic of two vectors from a function that emits its instructions."""

    def typed(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda _context, builder, _signature, args: emit(builder, *args)

    return intrinsic(typed)


def _function(name: str) -> Any:
    """Make an intrinsic of one vector from the LLVM function of that name."""

    def typed(_: Any, a: Any) -> Any:
        return a(a), lambda _context, builder, _signature, args: _call(builder, name, args)

    return intrinsic(typed)


def _operator(symbol: Any, instruction: str) -> None:
    operation = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if isinstance(a, Lanes) else None)


def _load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


def _store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.none(array, types.intp, vector), emit


def _fill(_: Any, array: Any, value: Any) -> Any:
    lanes = Lanes(array.dtype)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
        first = builder.insert_element(empty, args[1], ir.IntType(32)(0))
        zeros = ir.Constant(ir.VectorType(ir.IntType(32), lanes.width), None)
        return builder.shuffle_vector(first, empty, zeros)

    return lanes(array, array.dtype), emit


def _counting(_: Any, array: Any) -> Any:
    lanes = Lanes(array.dtype)

    def emit(context: Any, _builder: Any, _signature: Any, _args: Any) -> Any:
        return ir.Constant(context.get_value_type(lanes), list(map(float, range(lanes.width))))

    return lanes(array), emit


def _multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return a(a, b, c), lambda _context, builder, _signature, args: _call(builder, "fmuladd", args)


def _least(_: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # Floats that are not negative sort as their bits do, and integers need no care for NaN.
        whole = ir.IntType(vector.dtype.bitwidth)
        bits = builder.bitcast(args[0], ir.VectorType(whole, vector.width))
        lowest = _call(builder, "vector.reduce.smin", [bits], whole)
        return builder.bitcast(lowest, args[0].type.element)

    return vector.dtype(vector), emit


def _sum_of(_: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        found = args[0]
        while (half := found.type.count // 2) >= 1:
            places = ir.VectorType(ir.IntType(32), half)
            masks = (ir.Constant(places, list(range(first, first + half))) for first in (0, half))
            found = builder.fadd(*(builder.shuffle_vector(found, found, mask) for mask in masks))
        return builder.extract_element(found, ir.IntType(32)(0))

    return vector.dtype(vector), emit


def _all_at_most(_: Any, a: Any, b: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(a.width))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(a, b), emit


def _lowest_bit(_: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return bits(bits), emit


def _in_order(_: Any, a: Any, a_ids: Any, b: Any, b_ids: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, a_ids, b, b_ids = args
        tie = builder.and_(
            builder.fcmp_ordered("==", a, b), builder.fcmp_ordered("<", a_ids, b_ids)
        )
        first = builder.or_(builder.fcmp_ordered("<", a, b), tie)
        choices = (a, b), (a_ids, b_ids), (b, a), (b_ids, a_ids)
        found = [builder.select(first, *choice) for choice in choices]
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(a, 4)(a, a_ids, b, b_ids), emit


def _where_present(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("==", a, a), b, ir.Constant(b.type, None))


#: ``load(array, offset)``
load: Any = intrinsic(_load)
#: ``store(array, offset, vector)``
store: Any = intrinsic(_store)
#: ``fill(array, value)``: the value in every lane, in the array's precision.
fill: Any = intrinsic(_fill)
#: ``counting(array)``: 0, 1, 2 and so on, in the array's precision.
counting: Any = intrinsic(_counting)
#: ``multiply_add(a, b, c)``: a·b + c, of vectors or of single numbers.
multiply_add: Any = intrinsic(_multiply_add)
#: ``least(vector)``: the lowest of lanes that are not negative.
least: Any = intrinsic(_least)
#: ``sum_of(vector)``: the sum of the lanes.
sum_of: Any = intrinsic(_sum_of)
#: ``all_at_most(a, b)``: an integer with a bit set for each lane in which a ≤ b.
all_at_most: Any = intrinsic(_all_at_most)
#: ``lowest_bit(bits)``: the first lane of such an integer.
lowest_bit: Any = intrinsic(_lowest_bit)
#: ``in_order(a, a_ids, b, b_ids)``: the same four, each lane's two sorted by value and then by id.
in_order: Any = intrinsic(_in_order)
#: ``where_present(a, b)``: b, but 0 in the lanes where a is NaN.
where_present = _operation(_where_present)
absolute = _function("fabs")
root = _function("sqrt")
lower = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
higher = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))

_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")
