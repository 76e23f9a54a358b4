"""The cache of compiled kernels, Ctrl-C during a compile, and the user's own Numba."""

import importlib
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

from pigpen.core.jit import kernel

OUTER = """
from pigpen.core.jit import kernel
{}

@kernel
def outer(number):
    return {}(number)
"""
INNER = """
import numpy as np
from pigpen.core.jit import kernel
from trial.constants import STEP

TABLE = np.array([0, 10])

@kernel
def inner(number):
    return number + STEP + TABLE[number]
"""
ADDERS = """
import sys
from pigpen.core.jit import kernel

def adder(step):
    return kernel(lambda number: number + step)

first, last = (adder(int(step)) for step in (sys.argv[1], sys.argv[-1]))
alone = first(0), last(0)
assert kernel(lambda: (first(0), last(0)))() == alone
print(*alone, "cached" if first.stats.cache_hits else "compiled")
"""
ANOTHER_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "trial"
    folder.mkdir()
    (folder / "constants.py").write_text("STEP = 1")
    (folder / "inner.py").write_text(INNER)
    (folder / "outer.py").write_text(OUTER.format("from trial.inner import inner", "inner"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield folder
    forget_the_package()


def forget_the_package():
    for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
        del sys.modules[name]


def import_anew():
    forget_the_package()
    return importlib.import_module("trial.outer").outer


def call():
    outer = import_anew()
    return outer(1), "cached" if outer.stats.cache_hits else "compiled"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def run_adders(*steps, variables=()):
    command, environment = [sys.executable, "-c", ADDERS, *steps], os.environ | dict(variables)
    return subprocess.check_output(command, env=environment, text=True, timeout=300).strip()


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("from trial.inner import inner", "inner"),
        ("import trial.inner as other", "other.inner"),
        ("import trial.inner", "trial.inner.inner"),
        ("from . import inner", "inner.inner"),
    ],
)
def test_an_edit_is_seen_through_any_kind_of_import(package, statement, name):
    (package / "outer.py").write_text(OUTER.format(statement, name))
    assert [call(), call()] == [(12, "compiled"), (12, "cached")]
    edit(package / "constants.py", "1", "2")
    assert call() == (13, "compiled")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("+ STEP", "- STEP", (10, "compiled")),
        ("[0, 10]", "[0, 20]", (22, "compiled")),
        ("@kernel", "# A comment changes no code.\n@kernel", (12, "cached")),
    ],
)
def test_only_an_edit_that_matters_costs_a_compile(package, old, new, expected):
    call()
    edit(package / "inner.py", old, new)
    assert call() == expected


def test_a_global_that_changes_after_a_compile_does_not_spoil_the_cache(package):
    outer, inner = import_anew(), sys.modules["trial.inner"]
    inner.inner(1)
    inner.STEP = 2
    assert outer(1) == 12  # It calls the code that was compiled before the change.
    edit(package / "constants.py", "1", "2")
    assert call() == (13, "compiled")


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda own, other: b"", id="empty"),
        pytest.param(lambda own, other: own[:-40], id="cut short"),
        pytest.param(lambda own, other: own[:1024] + bytes(512) + own[1536:], id="zeroed"),
        pytest.param(lambda own, other: other, id="swapped"),
    ],
)
def test_a_damaged_file_costs_one_compile(package, cache, damage):
    call()
    files = {path: path.read_bytes() for path in cache.rglob("*.nbc")}
    for (path, own), other in zip(files.items(), reversed(files.values()), strict=True):
        path.write_bytes(damage(own, other))
    assert [call(), call()] == [(12, "compiled"), (12, "cached")]


def test_kernels_run_with_nowhere_to_keep_them(package, cache):
    cache.write_text("a file, where a folder is needed")
    assert [call(), call()] == [(12, "compiled")] * 2


def test_processes_share_only_the_code_that_fits():
    """The first two processes give their different kernels the same name and number."""
    assert [run_adders("1"), run_adders("2")] == ["1 1 compiled", "2 2 compiled"]
    assert run_adders("1", "2") == "1 2 cached"
    assert run_adders("1", variables=ANOTHER_PROCESSOR) == "1 1 compiled"


@pytest.mark.parametrize("inside", ["_raw_object_cache_notify", "__del__", "type_inference_stage"])
def test_ctrl_c_stops_a_compile_wherever_it_lands(package, inside):
    """Python loses an exception from a callback of LLVM's, or from a finaliser."""

    def press_ctrl_c(frame, event, argument):
        if frame.f_code.co_name == inside and outer.is_compiling:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    outer, usual = import_anew(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        sys.setprofile(press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            outer(1)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, usual)
    assert outer(1) == 12


def test_any_thread_can_compile(package):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(call).result(timeout=300) == (12, "compiled")


def test_the_users_own_numba_is_as_it_was(caplog):
    assert kernel(lambda row: row[0])(np.arange(3)) == 0

    @jitclass([("values", numba.int64[:])])
    class Numbers:
        def __init__(self, size):
            self.values = np.arange(size)

        def at(self, index):
            return self.values[index]

    with caplog.at_level("INFO", "pigpen"):
        assert Numbers(5).at(-2) == 3
    assert not caplog.records
