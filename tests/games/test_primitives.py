"""The operations that are written as LLVM code, against NumPy and plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, each, gather, lowest, nth
from pigpen.core.jit.rows import age, copy, copy_turned, spread
from pigpen.games.cards import members
from pigpen.games.chance import draw

UNTOUCHED = 9


@kernel
def _take_apart(bits, out):
    for found, member in enumerate(each(bits)):
        out[found] = member
    return count(bits), lowest(bits)


@kernel
def _spread_and_gather(bits, out):
    spread(bits, out, 1, 54)
    spread(bits, out, 56, 13)
    return gather(out, 1, 54), gather(out, 56, 13)


@kernel
def _copy_both_ways(source, size, first, out):
    copy(source, 2, out, 1, 39)
    copy_turned(source[16:], size, first, out, 41, 13)


@kernel
def _age_from_one(row):
    age(row, 1)


@given(st.integers(0, 2**63 - 1))
def test_members_of_a_set(bits):
    out, expected = np.zeros(64, np.int64), members(bits)
    assert _take_apart(bits, out) == (len(expected), min(expected, default=64))
    assert out[: len(expected)].tolist() == expected
    assert [nth(bits, index) for index in range(len(expected))] == expected


@given(st.integers(0, 2**63 - 1))
def test_spread_writes_its_width_and_no_more(bits):
    out, flags = np.full(70, UNTOUCHED, np.int8), [bits >> place & 1 for place in range(54)]
    assert _spread_and_gather(bits, out) == (bits % 2**54, bits % 2**13)
    assert out.tolist() == [UNTOUCHED, *flags, UNTOUCHED, *flags[:13], UNTOUCHED]


def test_copies_write_their_width_and_no_more():
    source = np.arange(20, 70, dtype=np.int8)
    for size in range(1, 14):
        for first in range(size):
            out = np.full(55, UNTOUCHED, np.int8)
            _copy_both_ways(source, size, first, out)
            ring = [*np.roll(source[16 : 16 + size], -first), *[0] * (13 - size)]
            assert out.tolist() == [UNTOUCHED, *source[2:41], UNTOUCHED, *ring, UNTOUCHED]


def test_ageing_leaves_never_alone_and_stops_at_127():
    row = np.array([5, *[0, 1, 126, 127] * 4, 5], np.int8)
    _age_from_one(row)
    assert row.tolist() == [5, *[0, 2, 127, 127] * 4, 5]


def test_chance_is_splitmix64():
    first_outputs = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [draw(0, counter) for counter in range(3)] == [bits >> 1 for bits in first_outputs]
