"""Short rows of bytes, for kernels, moved a vector register at a time.

A row is a contiguous int8 array, and a `width` is a constant. Nothing here checks bounds.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_CACHE_LINE = 64
_ROW = types.int8[::1]
_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _spread(typing: Any, given: Any, out: Any, start: Any, width: Any) -> Any:
    """Write the lowest `width` bits as bytes of 0 and 1, from `out[start]` on."""
    if not _fits(width, out):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = args[0]
        if not isinstance(given, types.IntegerLiteral):
            # An empty instruction. If LLVM sees where the bits come from, it moves them one by one.
            bits = builder.asm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0", [bits], False)
        source = builder.bitcast(bits, ir.VectorType(_BYTE, 8))
        for lanes, target in pieces(context, builder, args[1], args[2], width):
            vector = ir.VectorType(_BYTE, len(lanes))
            homes = ir.VectorType(_INDEX, len(lanes))([lane // 8 for lane in lanes])
            own_bits = vector([1 << lane % 8 for lane in lanes])
            picked = builder.and_(builder.shuffle_vector(source, source, homes), own_bits)
            flags = builder.icmp_unsigned("!=", picked, vector(None))
            builder.store(builder.zext(flags, vector), target, align=1)
        return context.get_dummy_value()

    return types.void(types.int64, out, types.int64, width), generate


def _copy(typing: Any, source: Any, first: Any, out: Any, start: Any, width: Any) -> Any:
    """Copy `width` bytes from `source[first]` on to `out[start]` and on."""
    if not _fits(width, out) or source.dtype != types.int8:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sources = pieces(context, builder, args[0], args[1], width)
        targets = pieces(context, builder, args[2], args[3], width)
        for (_, pointer), (_, target) in zip(sources, targets, strict=True):
            builder.store(builder.load(pointer, align=1), target, align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, out, types.int64, width), generate


def _copy_turned(
    typing: Any, source: Any, size: Any, first: Any, out: Any, start: Any, width: Any
) -> Any:
    """Copy `size` bytes in a ring that begins at `source[first]`, and zeros up to `width`.

    It reads, and ignores, up to 16 bytes on either side of `source`: give it a field of a record.
    """
    if not _fits(width, out) or width.literal_value > 16:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_BYTE, 16)

        def lanes_below(limit: Any) -> Any:
            limits = builder.insert_element(vector(None), builder.trunc(limit, _BYTE), _INDEX(0))
            limits = builder.shuffle_vector(limits, limits, ir.VectorType(_INDEX, 16)(None))
            return builder.icmp_signed("<", vector(list(range(16))), limits)

        def load(offset: Any) -> Any:
            return builder.load(_pointer(context, builder, args[0], offset, 16), align=1)

        unwrapped = builder.sub(args[1], args[2])
        ring = builder.select(lanes_below(unwrapped), load(args[2]), load(builder.neg(unwrapped)))
        ring = builder.select(lanes_below(args[1]), ring, vector(None))
        for lanes, target in pieces(context, builder, args[3], args[4], width):
            chosen = ir.VectorType(_INDEX, len(lanes))(list(lanes))
            builder.store(builder.shuffle_vector(ring, ring, chosen), target, align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, types.int64, out, types.int64, width), generate


def _age(typing: Any, row: Any, start: Any) -> Any:
    """Add 1 to each of the 16 bytes from `row[start]` on that is neither 0 nor already 127."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, args[0], args[1], 16)
        ages = builder.load(pointer, align=1)
        older = builder.add(ages, ages.type([1] * 16))  # 127 wraps round to -128.
        counts = builder.icmp_signed(">", older, ages.type([1] * 16))
        builder.store(builder.select(counts, older, ages), pointer, align=1)
        return context.get_dummy_value()

    return types.void(row, types.int64), generate


def _put(typing: Any, word: Any, out: Any, start: Any) -> Any:
    """Write the eight bytes of `word`, lowest first, from `out[start]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = _pointer(context, builder, args[1], args[2], 8)
        builder.store(builder.bitcast(args[0], ir.VectorType(_BYTE, 8)), target, align=1)
        return context.get_dummy_value()

    return types.void(types.int64, out, types.int64), generate


def _clear(typing: Any, array: Any) -> Any:
    """Fill a contiguous array of any kind with zeros."""
    if array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        cgutils.memset(builder, whole.data, builder.mul(whole.nitems, whole.itemsize), 0)
        return context.get_dummy_value()

    return types.void(array), generate


def _prefetch(typing: Any, array: Any, row: Any, width: Any) -> Any:
    """Ask the processor for the first `width` bytes of `array[row]`, which need not exist."""
    if not isinstance(width, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        start = builder.mul(args[1], builder.extract_value(whole.strides, 0))
        first = builder.gep(builder.bitcast(whole.data, _BYTE.as_pointer()), [start])
        kind = ir.FunctionType(ir.VoidType(), [first.type, _INDEX, _INDEX, _INDEX])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_near, data = _INDEX(0), _INDEX(3), _INDEX(1)
        for offset in range(0, width.literal_value, _CACHE_LINE):
            builder.call(fetch, [builder.gep(first, [_WORD(offset)]), to_read, keep_near, data])
        return context.get_dummy_value()

    return types.void(array, types.int64, width), generate


def _fits(width: Any, row: Any) -> bool:
    is_row = (row.dtype, row.ndim, row.layout, row.mutable) == (types.int8, 1, "C", True)
    return is_row and isinstance(width, types.IntegerLiteral)


def pieces(
    context: Any, builder: Any, row: Any, start: Any, width: Any
) -> Iterator[tuple[range, Any]]:
    """Cover `width` bytes with vectors of a size that processors have, overlapping if need be."""
    width = width.literal_value
    size = min(32, 1 << width.bit_length() - 1)
    for offset in sorted({0, width - size}):
        pointer = _pointer(context, builder, row, builder.add(start, _WORD(offset)), size)
        yield range(offset, offset + size), pointer


def _pointer(context: Any, builder: Any, row: Any, start: Any, size: int) -> Any:
    first = builder.gep(context.make_array(_ROW)(context, builder, row).data, [start])
    return builder.bitcast(first, ir.VectorType(_BYTE, size).as_pointer())


spread: Any = intrinsic(prefer_literal=True)(_spread)
copy: Any = intrinsic(prefer_literal=True)(_copy)
copy_turned: Any = intrinsic(prefer_literal=True)(_copy_turned)
age: Any = intrinsic(_age)
prefetch: Any = intrinsic(prefer_literal=True)(_prefetch)
clear: Any = intrinsic(_clear)
put: Any = intrinsic(_put)
