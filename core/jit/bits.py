"""Sets as bit masks, for kernels: `n` is a member if bit `n` is 1.

Each operation compiles to a few machine instructions. `count`, `lowest` and `each` are Numba
*intrinsics*: a function that is given the types of the arguments, and returns a signature and a
function that generates the LLVM code. They can be called only from kernels.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from pigpen.core.jit.compiler import kernel

_WORD = ir.IntType(64)
# Entry `8 * byte + index` is the place of the byte's set bit of that index, from the lowest.
_BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8)) & 1
_NTH_IN_BYTE = np.argsort(-_BITS_OF_BYTES, kind="stable").astype(np.uint8).ravel()


def _count(typing: Any, bits: Any) -> Any:
    """How many members a set has."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


def _lowest(typing: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _trailing_zeros(builder, args[0])

    return types.int64(types.int64), generate


def _trailing_zeros(builder: Any, bits: Any) -> Any:
    zero_is_undefined = ir.Constant(ir.IntType(1), 0)
    return builder.cttz(bits, zero_is_undefined)


class _Members(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator that is a pointer to the set of members still to come."""

    def __init__(self) -> None:
        super().__init__("pigpen.members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Members) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    """Yield the lowest member that is left, and drop it with `left & (left - 1)`."""
    (pointer,) = args
    left = builder.load(pointer)
    result.set_valid(builder.icmp_signed("!=", left, _WORD(0)))
    result.yield_(_trailing_zeros(builder, left))
    builder.store(builder.and_(left, builder.sub(left, _WORD(1))), pointer)


lower_builtin("iternext", _Members)(iternext_impl(RefType.UNTRACKED)(_next_member))


# With `range` and a test, a step of Buta no Shippo takes 24% longer, and compiling 42% longer.
def _each(typing: Any, bits: Any) -> Any:
    """Iterate over a set, lowest member first.

    For a short loop, kernels write `each((1 << n) - 1)` in place of `range(n)`. LLVM spends seconds
    unrolling a loop whose length it can count, and it cannot count this one.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return _Members()(types.int64), generate


count: Any = intrinsic(_count)
lowest: Any = intrinsic(_lowest)
each: Any = intrinsic(_each)


@kernel
def has(bits: int, member: int) -> int:
    """1 if `member` is in the set, and otherwise 0."""
    return (bits >> member) & 1


@kernel
def only(member: int) -> int:
    """The set of one member, or the empty set for -1."""
    # A shift by -1 is undefined, so this shifts one place too far and then back.
    return (1 << (member + 1)) >> 1


@kernel
def nth(bits: int, index: int, limit: int = 64) -> int:
    """The member at `index`, counting from the lowest, of a set whose members are below `limit`.

    A binary search finds the byte that holds it, and a table gives its place in that byte. There is
    no branch to mispredict, provided that `limit` is a constant.
    """
    skipped = 0  # the number of bits below that byte
    for width in (32, 16, 8):
        if width < limit:
            members_below = count(bits & ((1 << (skipped + width)) - 1))
            skipped += width * (members_below <= index)
    index_in_byte = index - count(bits & ((1 << skipped) - 1))
    byte = (bits >> skipped) & 0xFF
    member: int = skipped + _NTH_IN_BYTE[(byte << 3) | (index_in_byte & 7)]
    return member


@kernel
def select(flag: int, chosen: int, otherwise: int) -> int:
    """`chosen if flag else otherwise` for a flag of 0 or 1, with no branch to mispredict."""
    all_ones_if_flag = -np.int64(flag)
    return otherwise ^ ((chosen ^ otherwise) & all_ones_if_flag)  # type: ignore[return-value]
