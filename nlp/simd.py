"""The LLVM instructions behind `baseliner.nlp.lanes`. Importing this imports Numba."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

BITS = 512


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, BITS // lanes.dtype.bitwidth))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the element that the first three arguments name: an array, a row and a column."""
    kind = signature.args[0]
    indices = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    array = context.make_array(kind)(context, builder, arguments[0])
    if context.enable_boundscheck:  # NUMBA_BOUNDSCHECK=1 covers the last lane too
        last = builder.add(indices[1], indices[1].type(BITS // kind.dtype.bitwidth - 1))
        for column in (indices[1], last):
            cgutils.get_item_pointer(context, builder, kind, array, [indices[0], column], boundscheck=True)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _is_matrix(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.ndim == 2 and kind.layout == "C"


@intrinsic
def count(typing: Any, matrix: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant(types.intp, BITS // matrix.dtype.bitwidth)

    return types.intp(matrix), generate


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return (Lanes(matrix.dtype)(matrix, row, column), generate) if _is_matrix(matrix) else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    fits = _is_matrix(matrix) and lanes == Lanes(matrix.dtype)
    return (types.none(matrix, row, column, lanes), generate) if fits else None


@intrinsic
def prefetch(typing: Any, vector: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(vector)(context, builder, arguments[0]).data
        pointer = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[ir.IntType(32)] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(pointer, cgutils.voidptr_t), *map(ir.IntType(32), (0, 3, 1))])

    return types.none(vector, index), generate


def _repeated(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The second argument as lanes like the first: a number is repeated in each."""
    (first, second), (left, right) = arguments, signature.args
    if isinstance(right, Lanes):
        return second
    number = builder.insert_element(
        first, context.cast(builder, second, right, left.dtype), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(number, number, ir.VectorType(ir.IntType(32), first.type.count)(None))


def _elementwise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, arguments[0], _repeated(context, builder, signature, arguments))

        return left(left, right), generate

    return operation


maximum = _elementwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(symbol: Any, name: str) -> None:
    operation = _elementwise(lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",)))

    @overload(symbol, inline="always")
    def _(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if isinstance(left, Lanes) else None


for _name, _symbols in {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
}.items():
    for _symbol in _symbols:
        _define(_symbol, _name)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        while (half := value.type.count // 2) > 0:
            masks = (ir.VectorType(ir.IntType(32), half)(list(range(at, at + half))) for at in (0, half))
            value = builder.fadd(*(builder.shuffle_vector(value, value, mask) for mask in masks))
        return builder.extract_element(value, ir.IntType(32)(0))

    return lanes.dtype(lanes), generate


@intrinsic
def running(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        size, shift = value.type.count, 1
        while shift < size:
            mask = ir.VectorType(ir.IntType(32), size)([size] * shift + list(range(size - shift)))
            value, shift = (
                builder.fadd(value, builder.shuffle_vector(value, value.type(None), mask)),
                2 * shift,
            )
        return value

    return lanes(lanes), generate


@intrinsic
def below(typing: Any, lanes: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        less = builder.fcmp_ordered("<", arguments[0], _repeated(context, builder, signature, arguments))
        return builder.ctpop(builder.zext(builder.bitcast(less, ir.IntType(less.type.count)), ir.IntType(64)))

    return types.int64(lanes, number), generate


@intrinsic
def ones(typing: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(
        arguments[0]
    )
