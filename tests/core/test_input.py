"""Numbers that users pass in, and commands that they copy out."""

import itertools
import sys
from typing import Literal

import mslex
import numpy as np
import pytest
from pydantic import StrictBool, StrictInt

from pigpen import InputError
from pigpen.core.errors import describe_error, whole_number
from pigpen.core.text import shell_command
from pigpen.core.validation import Count, Settings


class Trial(Settings):
    steps: Count = 1
    jokers: Literal[0, 1, 2] = 0
    rate: float = 0
    hand: StrictBool = True
    widths: tuple[StrictInt, ...] = ()
    extra: dict[str, object] = {}  # noqa: RUF012


def test_settings_take_numpys_values_and_keep_pythons():
    python = {"steps": 3, "jokers": 2, "rate": 0.5, "hand": False, "widths": [4, 8]}
    numpy = {key: np.array(value)[()] for key, value in python.items()}
    found = Trial.parse(numpy | {"extra": {"sizes": [np.uint8(1), np.float32(0.25), np.True_]}})
    wanted = Trial.parse(python | {"extra": {"sizes": [1, 0.25, True]}})
    assert found.model_dump_json() == wanted.model_dump_json()


@pytest.mark.parametrize("given", [np.int8(3), np.uint64(3), np.array(3)])
def test_a_whole_number_may_be_numpys(given):
    assert repr(whole_number("games", given, 0, 2**70)) == "3"


@pytest.mark.parametrize("given", [True, np.True_, 1.5, np.float32(1.5)])
def test_what_is_no_whole_number_in_python_is_none_in_numpy(given):
    with pytest.raises(InputError, match=rf"whole number .* not {given}$"):
        whole_number("games", given, 0, 9)
    with pytest.raises(InputError, match=rf"not {given}$"):
        Trial.parse({"steps": given})


@pytest.mark.parametrize("given", [range(10**20), itertools.count(), np.broadcast_to(1, 10**12)])
def test_a_setting_without_end_is_refused_by_its_key(given):
    with pytest.raises(InputError, match=r"^widths "):
        Trial.parse({"widths": given})
    with pytest.raises(InputError, match=r"^extra\.sizes\.1 "):
        Trial.parse({"extra": {"sizes": [0, given]}})


def test_an_error_is_described_whole_and_on_one_line():
    error = RuntimeError("Export failed.\n" + "Some advice.\n" * 500 + "  The cause.")
    advice = "Some advice. " * 500
    assert describe_error(error) == f"RuntimeError: Export failed. {advice}The cause."
    assert describe_error(MemoryError()) == "MemoryError"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"runs\duel", r"runs\duel"),
        (r"R&D\run", r'"R&D\run"'),
        ("run (2)", '"run (2)"'),
        ("a|b^c<d>e", '"a|b^c<d>e"'),
        ("rate=0.1,width=64;x", '"rate=0.1,width=64;x"'),
        ("%PATH%", "^%PATH^%"),
        ("R&D\\", "R^&D\\"),
        ("", '""'),
    ],
)
def test_a_windows_shell_reads_a_word_as_it_was_meant(monkeypatch, word, quoted):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = shell_command("pigpen", word, "--resume")
    assert line == f"pigpen {quoted} --resume"
    assert mslex.split(line) == ["pigpen", word, "--resume"]
