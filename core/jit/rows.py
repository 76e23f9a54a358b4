"""Short rows of bytes, for kernels, moved a vector register at a time.

A row is a contiguous int8 array, and a `width` is a constant. Each function touches the bytes that
it names and no others, but none checks that they lie inside the row. A figure in a comment is for
one step of the all-seats batch, unless it says otherwise.

Most are Numba intrinsics, as `bits.py` explains. Kernels call them by the names at the end of this
file, and without the first argument. Inside one, the arguments are Numba's types, and the names
that end in `_value` are their LLVM values.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from pigpen.core.jit.compiler import kernel

_LANES = 16  # Every processor has vectors of this many bytes.
_WIDEST_VECTOR = 32
_CACHE_LINE = 64
_ROW = types.int8[::1]
_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


# With a plain loop, Buta no Shippo takes 32% longer.
def _spread(typing: Any, bits: Any, out: Any, start: Any, width: Any) -> Any:
    """Write the lowest `width` bits as bytes of 0 and 1, from `out[start]` on."""
    _check_row(out, written=True)
    _check_width(width, most=64)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits_value, out_value, start_value, _ = args
        source = builder.bitcast(bits_value, ir.VectorType(_BYTE, 8))
        for lanes, target in _pieces(context, builder, out_value, start_value, width):
            # Each lane gets a copy of the byte that holds its bit, and then tests that bit.
            vector = ir.VectorType(_BYTE, len(lanes))
            own_bytes = ir.VectorType(_INDEX, len(lanes))([lane // 8 for lane in lanes])
            own_bits = vector([1 << (lane % 8) for lane in lanes])
            picked = builder.and_(builder.shuffle_vector(source, source, own_bytes), own_bits)
            flags = builder.icmp_unsigned("!=", picked, vector(None))
            builder.store(builder.zext(flags, vector), target, align=1)
        return context.get_dummy_value()

    return types.void(types.int64, out, types.int64, width), generate


# With a plain loop, translating Buta no Shippo's cards encoding to the relative takes 16% longer.
def _gather(typing: Any, source: Any, start: Any, width: Any) -> Any:
    """The set of the nonzero bytes among `width` from `source[start]` on: `spread` undone."""
    _check_row(source)
    _check_width(width, most=64)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source_value, start_value, _ = args
        bits = _WORD(0)
        for lanes, pointer in _pieces(context, builder, source_value, start_value, width):
            values = builder.load(pointer, align=1)
            flags = builder.icmp_signed("!=", values, values.type(None))
            piece = builder.zext(builder.bitcast(flags, ir.IntType(len(lanes))), _WORD)
            bits = builder.or_(bits, builder.shl(piece, _WORD(lanes.start)))
        return bits

    return types.int64(source, types.int64, width), generate


# With a plain loop, Buta no Shippo takes 9% longer and Pig 15%.
def _copy(typing: Any, source: Any, first: Any, out: Any, start: Any, width: Any) -> Any:
    """Copy `width` bytes from `source[first]` on to `out[start]` and on. They must not overlap."""
    _check_row(source)
    _check_row(out, written=True)
    _check_width(width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source_value, first_value, out_value, start_value, _ = args
        sources = _pieces(context, builder, source_value, first_value, width)
        targets = _pieces(context, builder, out_value, start_value, width)
        for (_, pointer), (_, target) in zip(sources, targets, strict=True):
            builder.store(builder.load(pointer, align=1), target, align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, out, types.int64, width), generate


# With a plain loop, observing Buta no Shippo in the relative encoding takes 84% longer.
def _reorder(typing: Any, source: Any, first: Any, order: Any, out: Any, start: Any) -> Any:
    """Set `out[start + i] = source[first + order[i]]` for 16 bytes at once, also in place.

    An `order` of -1 gives 0.
    """
    _check_row(source)
    _check_row(order)
    _check_row(out, written=True)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source_value, first_value, order_value, out_value, start_value = args
        values = builder.load(_pointer(context, builder, source_value, first_value), align=1)
        origins = builder.load(_pointer(context, builder, order_value, _WORD(0)), align=1)
        target = _pointer(context, builder, out_value, start_value)
        builder.store(_shuffled(context, builder, values, origins), target, align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, order, out, types.int64), generate


def _shuffled(context: Any, builder: Any, values: Any, origins: Any) -> Any:
    """The vector `values[origins]`, with 0 where an origin is negative."""
    vector = origins.type
    _, _, processor_features = context.codegen().magic_tuple()
    # LLVM has no such operation, and often fails to recognise it when it is spelt out. So x86's
    # instruction is called by name.
    if "+ssse3" in processor_features:
        kind = ir.FunctionType(vector, [vector, vector])
        shuffle = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.ssse3.pshuf.b.128")
        return builder.call(shuffle, [values, origins])
    moved = zeros = vector(None)
    places = builder.and_(origins, vector(_LANES - 1))
    for lane in map(_INDEX, range(_LANES)):
        byte = builder.extract_element(values, builder.extract_element(places, lane))
        moved = builder.insert_element(moved, byte, lane)
    return builder.select(builder.icmp_signed("<", origins, zeros), zeros, moved)


# With plain loops, observing Buta no Shippo in the relative encoding takes 96% longer.
def _sort_places(typing: Any, digits: Any, out: Any) -> Any:
    """Write 0 to 15 by falling key, and in order where keys tie. This is a bitonic sort.

    `digits` is a tuple of up to 11 sets, most significant first. Bit `i` of each is one binary
    digit of the key of `i`.
    """
    _check_row(out, written=True)
    short, lanes = ir.IntType(16), range(_LANES)
    vector, indices = ir.VectorType(short, _LANES), ir.VectorType(_INDEX, _LANES)
    flags = ir.VectorType(ir.IntType(1), _LANES)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        digits_value, out_value = args
        # A lane's low four bits are its own number. The digits go above them, inverted, so that a
        # rising sort gives falling keys and keeps the order of ties.
        keys = vector(list(lanes))
        for place, digit in enumerate(reversed(cgutils.unpack_tuple(builder, digits_value))):
            bits = builder.bitcast(builder.trunc(digit, short), flags)
            keys = builder.or_(keys, builder.select(bits, vector(None), vector(16 << place)))
        # In each stage, lane `i` meets lane `i ^ flip`, and the lower lane keeps the smaller key.
        for flip in (1, 3, 1, 7, 2, 1, 15, 4, 2, 1):
            others = builder.shuffle_vector(keys, keys, indices([lane ^ flip for lane in lanes]))
            less = builder.icmp_signed("<", keys, others)
            low, high = builder.select(less, keys, others), builder.select(less, others, keys)
            chosen = [_LANES + lane if (lane ^ flip) < lane else lane for lane in lanes]
            keys = builder.shuffle_vector(low, high, indices(chosen))
        order = builder.trunc(builder.and_(keys, vector(15)), ir.VectorType(_BYTE, _LANES))
        builder.store(order, _pointer(context, builder, out_value, _WORD(0)), align=1)
        return context.get_dummy_value()

    return types.void(types.UniTuple(types.int64, len(digits)), out), generate


def _scratch(typing: Any, width: Any, kind: Any) -> Any:
    """An array of `width` numbers of a NumPy type, on the stack until the kernel returns."""
    _check_width(width)
    row = types.Array(kind.instance_type, 1, "C")
    size = width.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(row)(context, builder)
        number = context.get_data_type(row.dtype)
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(number, size))
        step = _WORD(context.get_abi_sizeof(number))
        layout = {"shape": [_WORD(size)], "strides": [step], "itemsize": step, "meminfo": None}
        context.populate_array(array, data=builder.bitcast(room, number.as_pointer()), **layout)
        return array._getvalue()

    return row(width, kind), generate


# With a plain loop, Pig takes 18% longer.
def _age(typing: Any, row: Any, start: Any) -> Any:
    """Add 1 to each of the 16 bytes from `row[start]` on that is neither 0 nor already 127."""
    _check_row(row, written=True)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row_value, start_value = args
        pointer = _pointer(context, builder, row_value, start_value)
        ages = builder.load(pointer, align=1)
        ones = ages.type([1] * _LANES)
        older = builder.add(ages, ones)
        # 0 has become 1, and 127 has wrapped round to -128, so one test excludes both.
        grows = builder.icmp_signed(">", older, ones)
        builder.store(builder.select(grows, older, ages), pointer, align=1)
        return context.get_dummy_value()

    return types.void(row, types.int64), generate


# Without it, a batch of 100,000 games of Pig takes 49% longer.
def _prefetch(typing: Any, array: Any, row: Any, width: Any) -> Any:
    """Ask the processor for the first `width` bytes of `array[row]`, which need not exist."""
    _check_width(width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array_value, row_value, _ = args
        whole = context.make_array(array)(context, builder, array_value)
        start = builder.mul(row_value, builder.extract_value(whole.strides, 0))
        first = builder.gep(builder.bitcast(whole.data, _BYTE.as_pointer()), [start])
        kind = ir.FunctionType(ir.VoidType(), [first.type, _INDEX, _INDEX, _INDEX])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_near, data = _INDEX(0), _INDEX(3), _INDEX(1)
        for offset in range(0, width.literal_value, _CACHE_LINE):
            builder.call(fetch, [builder.gep(first, [_WORD(offset)]), to_read, keep_near, data])
        return context.get_dummy_value()

    return types.void(array, types.int64, width), generate


# Numba's own assignment of a short record compiles to several instructions for each of its bytes.
def _overwrite(typing: Any, record: Any, source: Any) -> Any:
    """Copy all of the record `source` into another of the same type."""
    if not isinstance(record, types.Record) or source != record:
        raise TypingError(f"two records of one type are needed, not {record} and {source}")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, origin = (builder.bitcast(one, _BYTE.as_pointer()) for one in args)
        cgutils.raw_memcpy(builder, target, origin, _WORD(record.size), 1)
        return context.get_dummy_value()

    return types.void(record, source), generate


@kernel
def put(word: int, out: np.ndarray, start: int) -> None:
    """Write the eight bytes of `word`, lowest first, from `out[start]` on."""
    for index in range(8):
        out[np.uintp(start + index)] = word >> (8 * index)


@kernel
def clear(array: np.ndarray) -> None:
    """Fill an array of any kind with zeros."""
    for index in range(array.size):
        array.flat[index] = 0


def _check_row(row: Any, written: bool = False) -> None:
    if not isinstance(row, types.Array) or types.Array(row.dtype, row.ndim, row.layout) != _ROW:
        raise TypingError(f"a row must be a flat, contiguous int8 array, not {row}")
    if written and not row.mutable:
        raise TypingError("a row that is written to must not be read-only")


def _check_width(width: Any, most: int = 4096) -> None:
    if not (isinstance(width, types.IntegerLiteral) and 1 <= width.literal_value <= most):
        raise TypingError(f"the width must be a constant from 1 to {most}")


def _pieces(
    context: Any, builder: Any, row: Any, start: Any, width: Any
) -> Iterator[tuple[range, Any]]:
    """Cover `width` bytes with vectors of a size that processors have, overlapping if need be.

    Each piece is the offsets that it covers, and a pointer to its vector.
    """
    width = width.literal_value
    largest_power_of_two = 1 << (width.bit_length() - 1)
    size = min(_WIDEST_VECTOR, largest_power_of_two)
    for offset in [*range(0, width - size, size), width - size]:
        pointer = _pointer(context, builder, row, builder.add(start, _WORD(offset)), size)
        yield range(offset, offset + size), pointer


def _pointer(context: Any, builder: Any, row: Any, start: Any, size: int = _LANES) -> Any:
    """A pointer to the vector of `size` bytes from `row[start]` on."""
    first = builder.gep(context.make_array(_ROW)(context, builder, row).data, [start])
    return builder.bitcast(first, ir.VectorType(_BYTE, size).as_pointer())


gather: Any = intrinsic(prefer_literal=True)(_gather)
spread: Any = intrinsic(prefer_literal=True)(_spread)
copy: Any = intrinsic(prefer_literal=True)(_copy)
reorder: Any = intrinsic(_reorder)
sort_places: Any = intrinsic(_sort_places)
scratch: Any = intrinsic(prefer_literal=True)(_scratch)
age: Any = intrinsic(_age)
overwrite: Any = intrinsic(_overwrite)
prefetch: Any = intrinsic(prefer_literal=True)(_prefetch)
