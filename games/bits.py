"""Bit-mask operations for kernels. Each compiles to a few machine instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pigpen.jit import kernel


def _count(typing: Any, bits: Any) -> Any:
    """How many members a set has."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest(typing: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate


def _spread(typing: Any, bits: Any, out: Any, start: Any, width: Any) -> Any:
    """Write the lowest `width` bits, a constant, as bytes of 0 and 1 from `out[start]` on."""
    if not isinstance(width, types.IntegerLiteral) or out != types.int8[::1]:
        return None
    size = width.literal_value
    stored = ir.VectorType(ir.IntType(8), size)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(1), 64)
        wide = builder.zext(builder.bitcast(args[0], lanes), ir.VectorType(ir.IntType(8), 64))
        first = ir.Constant(ir.VectorType(ir.IntType(32), size), list(range(size)))
        target = builder.gep(context.make_array(out)(context, builder, args[1]).data, [args[2]])
        target = builder.bitcast(target, stored.as_pointer())
        builder.store(builder.shuffle_vector(wide, wide, first), target, align=1)
        return context.get_dummy_value()

    return types.void(types.int64, out, types.int64, width), generate


def _gather(typing: Any, source: Any, start: Any, width: Any) -> Any:
    """The inverse of `spread`: the set of the nonzero bytes among `width` from `source[start]`."""
    if not isinstance(width, types.IntegerLiteral) or source.dtype != types.int8:
        return None
    stored = ir.VectorType(ir.IntType(8), width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.gep(context.make_array(source)(context, builder, args[0]).data, [args[1]])
        lanes = builder.load(builder.bitcast(first, stored.as_pointer()), align=1)
        flags = builder.icmp_signed("!=", lanes, ir.Constant(stored, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(stored.count)), ir.IntType(64))

    return types.int64(source, types.int64, width), generate


count = intrinsic(_count)
lowest = intrinsic(_lowest)
spread = intrinsic(prefer_literal=True)(_spread)
gather = intrinsic(prefer_literal=True)(_gather)


@kernel
def has(bits: int, member: int) -> int:
    return bits >> member & 1


@kernel
def only(member: int) -> int:
    """The set of one member, or the empty set for -1."""
    return 1 << member if member >= 0 else 0


@kernel
def nth(bits: int, index: int) -> int:
    """The member at `index`, counting from the lowest."""
    for _ in range(index):
        bits &= bits - 1
    member: int = lowest(bits)
    return member
