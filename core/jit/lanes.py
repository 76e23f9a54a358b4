"""Blocks of 64 floats that a kernel keeps in vector registers.

Numba vectorises a plain loop too, but stores its sums after every row that is added to them.
A matrix is a contiguous float32 array, and nothing checks that a block lies inside it.

These are Numba intrinsics, as `bits.py` explains. Kernels call them by the names at the end of this
file, and without the first argument.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, models, register_model

LANES = 64  # As many as a set has members, so one number says which of them are positive.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Block(types.Type):  # type: ignore[misc]
    """Numba's type for a block."""


_BLOCK = _Block("block")
register_model(_Block)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The block from `matrix[row, column]` on."""
    _check(matrix)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, matrix, *args), align=4)

    return _BLOCK(matrix, types.int64, types.int64), generate


def _store(typing: Any, matrix: Any, row: Any, column: Any, block: Any) -> Any:
    """Write a block from `matrix[row, column]` on."""
    _check(matrix)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        *place, values = args
        builder.store(values, _address(context, builder, matrix, *place), align=4)
        return context.get_dummy_value()

    return types.void(matrix, types.int64, types.int64, _BLOCK), generate


def _add_times(typing: Any, total: Any, factor: Any, block: Any) -> Any:
    """`total + factor * block`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        totals, number, values = args
        # The factor goes into lane 0, and from there into every lane.
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        all_from_lane_0 = ir.VectorType(ir.IntType(32), LANES)(None)
        factors = builder.shuffle_vector(first, first, all_from_lane_0)
        # The flag lets LLVM fuse the two operations into one instruction.
        product = builder.fmul(factors, values, flags=["contract"])
        return builder.fadd(totals, product, flags=["contract"])

    return _BLOCK(_BLOCK, types.float32, _BLOCK), generate


def _dot(typing: Any, one: Any, other: Any) -> Any:
    """The dot product of two blocks."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [ir.FloatType()(0), builder.fmul(*args)], fastmath=["reassoc"])

    return types.float32(_BLOCK, _BLOCK), generate


def _positive(typing: Any, block: Any) -> Any:
    """The set of the lanes that are above 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_ordered(">", args[0], _VECTOR(None))
        return builder.bitcast(flags, ir.IntType(LANES))

    return types.int64(_BLOCK), generate


def _check(matrix: Any) -> None:
    if matrix != types.float32[:, ::1]:
        raise TypingError(f"a matrix must be a contiguous float32 array, not {matrix}")


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
add_times: Any = intrinsic(_add_times)
dot: Any = intrinsic(_dot)
positive: Any = intrinsic(_positive)
