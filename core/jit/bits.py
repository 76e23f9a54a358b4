"""Sets as bit masks, for kernels. Each operation compiles to a few machine instructions."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from pigpen.core.jit.compiler import kernel

_WORD = ir.IntType(64)
# For each byte, the places of its set bits and then of the others.
_BITS_OF_BYTES = np.arange(256)[:, None] >> np.arange(8) & 1
_NTH_IN_BYTE = np.argsort(-_BITS_OF_BYTES, kind="stable").astype(np.uint8).ravel()


def _count(typing: Any, bits: Any) -> Any:
    """How many members a set has."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest(typing: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""
    return types.int64(types.int64), lambda _, builder, __, args: _trailing_zeros(builder, args[0])


def _trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.Constant(ir.IntType(1), 0))


class _Members(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator that is a pointer to the set of members still to come."""

    def __init__(self) -> None:
        super().__init__("pigpen.members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Members) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(builder.icmp_signed("!=", left, _WORD(0)))
    result.yield_(_trailing_zeros(builder, left))
    builder.store(builder.and_(left, builder.sub(left, _WORD(1))), args[0])


lower_builtin("iternext", _Members)(iternext_impl(RefType.UNTRACKED)(_next_member))


# With `range` and a test, a step of Buta no Shippo takes 24% longer, and compiling 42% longer.
def _each(typing: Any, bits: Any) -> Any:
    """Iterate over a set, lowest member first.

    Prefer it to `range` for seats: LLVM spends seconds unrolling short loops that it can count.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return _Members()(types.int64), generate


count: Any = intrinsic(_count)
lowest: Any = intrinsic(_lowest)
each: Any = intrinsic(_each)


@kernel
def has(bits: int, member: int) -> int:
    return bits >> member & 1


@kernel
def only(member: int) -> int:
    """The set of one member, or the empty set for -1."""
    return 1 << member + 1 >> 1


@kernel
def nth(bits: int, index: int, limit: int = 64) -> int:
    """The member at `index`, counting from the lowest, of a set whose members are below `limit`.

    It has no branch to mispredict, provided that `limit` is a constant.
    """
    skipped = 0
    for width in (32, 16, 8):
        if width < limit:
            skipped += width * (count(bits & (1 << skipped + width) - 1) <= index)
    index -= count(bits & (1 << skipped) - 1)
    return skipped + _NTH_IN_BYTE[(bits >> skipped & 255) << 3 | index & 7]  # type: ignore[no-any-return]


@kernel
def select(flag: int, chosen: int, otherwise: int) -> int:
    """`chosen if flag else otherwise` for a flag of 0 or 1, with no branch to mispredict."""
    return otherwise ^ (chosen ^ otherwise) & -np.int64(flag)  # type: ignore[return-value]
