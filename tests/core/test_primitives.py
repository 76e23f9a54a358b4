"""The operations that are written as LLVM code, against NumPy and plain Python."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.errors import TypingError

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, each, lowest, nth
from pigpen.core.jit.rows import (
    age,
    clear,
    copy,
    gather,
    put,
    reorder,
    scratch,
    sort_places,
    spread,
)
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
def _reorder_in_place(row, order):
    reorder(row, 1, order, row, 1)


@kernel
def _sort_places(high, middle, low, out):
    order = scratch(16, np.int8)
    sort_places((high, middle, low), order)
    copy(order, 0, out, 0, 16)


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


@pytest.mark.parametrize("width", [1, 39, 64, 65, 200])
def test_copy_writes_its_width_and_no_more(width):
    source, out = np.arange(-100, 110).astype(np.int8), np.full(width + 2, UNTOUCHED, np.int8)
    kernel(lambda source, out: copy(source, 2, out, 1, width))(source, out)
    assert out.tolist() == [UNTOUCHED, *source[2 : 2 + width], UNTOUCHED]


def check_reorder(order):
    row = np.array([UNTOUCHED, *range(20, 36), UNTOUCHED], np.int8)
    _reorder_in_place(row, np.array(order, np.int8))
    assert row.tolist() == [UNTOUCHED, *((20 + home) * (home >= 0) for home in order), UNTOUCHED]


test_reorder = given(st.lists(st.integers(-1, 15), min_size=16, max_size=16))(check_reorder)


@pytest.mark.slow
def test_reorder_on_a_processor_without_its_instruction(tmp_path):
    program = "from tests.core import test_primitives as t; t.check_reorder([-1, 15, 3, 3] * 4)"
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", program], env=os.environ | plain, cwd=root, check=True)


@given(st.lists(st.integers(0, 7), min_size=16, max_size=16))
def test_sort_places_is_a_stable_sort_by_falling_key(keys):
    digits = [sum((key >> bit & 1) << place for place, key in enumerate(keys)) for bit in (2, 1, 0)]
    _sort_places(*digits, out := np.empty(16, np.int8))
    assert out.tolist() == sorted(range(16), key=lambda place: -keys[place])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda row: spread(1, row, 0, 65), "from 1 to 64"),
        (lambda row: copy(row, 0, row, 50, len(row)), "must be a constant"),
        (lambda row: copy(row[::2], 0, row, 50, 8), "contiguous int8"),
    ],
)
def test_what_would_go_wrong_silently_does_not_compile(misuse, message):
    with pytest.raises(TypingError, match=message):
        kernel(misuse)(np.zeros(100, np.int8))


def test_put_and_clear():
    row, table = np.full(10, UNTOUCHED, np.int8), np.ones((3, 2), np.float32)
    put(0x0807060504030201, row, 1)
    clear(table[:2])
    assert row.tolist() == [UNTOUCHED, *range(1, 9), UNTOUCHED]
    assert table.tolist() == [[0, 0], [0, 0], [1, 1]]


def test_ageing_leaves_never_alone_and_stops_at_127():
    row = np.array([5, *[0, 1, 126, 127] * 4, 5], np.int8)
    _age_from_one(row)
    assert row.tolist() == [5, *[0, 2, 127, 127] * 4, 5]


def test_chance_is_splitmix64():
    first_outputs = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [draw(0, counter) for counter in range(3)] == [bits >> 1 for bits in first_outputs]
