"""The cache of compiled kernels, Ctrl-C during a compile, and the user's own Numba.

The package `trial` has folders named like Pigpen's, and is cached as if it were part of it.
"""

import errno
import importlib
import os
import signal
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

from pigpen import InputError
from pigpen.core.jit import kernel, sources, specialise

TRIAL = {
    "core/constants.py": "STEP = 1",
    "core/machine.py": """
from numba import int64
from numba.extending import intrinsic

@intrinsic
def combine(typing, one, other):
    return int64(int64, int64), lambda _, builder, __, args: builder.add(*args)
""",
    "games/inner.py": """
import numpy as np
from pigpen.core.jit import kernel
from trial.core.constants import STEP
from trial.core.machine import combine

TENS = np.array([0, 10])

@kernel
def inner(number):
    return combine(number + STEP, TENS[number])
""",
    "envs/outer.py": """
from pigpen.core.jit import kernel
from trial.games.inner import inner

@kernel
def outer(number):
    return inner(number)

def template(number):
    return rules.inner(number) * FACTOR
""",
    "train/later.py": "RATE = 1",
    "own_game.py": """
from pigpen.core.jit import kernel

@kernel
def inner(number):
    return number + 100
""",
}
TWINS = """
import pathlib, sys
from pigpen.core.jit import kernel, sources, specialise
sources._FILES |= sources.scan(pathlib.Path("trial").absolute())
from trial.envs.outer import template
from trial.games import inner

factors = int(sys.argv[1]), int(sys.argv[-1])
first, last = (specialise(template, "twin", rules=inner, FACTOR=factor) for factor in factors)
alone = first(0), last(0)
assert kernel(lambda: (first(0), last(0)))() == alone
print(*alone, "cached" if first.stats.cache_hits else "compiled")
"""
PIGPENS_FILES = dict(sources._FILES)


@pytest.fixture
def package(tmp_path, monkeypatch):
    for name, text in TRIAL.items():
        (tmp_path / "trial" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "trial" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sources, "_FILES", PIGPENS_FILES)
    yield tmp_path / "trial"
    forget_the_package()


def forget_the_package():
    for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
        del sys.modules[name]


def restart(package):
    """Import the package as a new process would."""
    forget_the_package()
    sources._FILES = PIGPENS_FILES | sources.scan(package)
    sources._hash_of.cache_clear()
    return importlib.import_module("trial.envs.outer")


def outcome(function, number=1):
    return function(number), "cached" if function.stats.cache_hits else "compiled"


def call(package):
    return outcome(restart(package).outer)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def cached_files(package, pattern="*.*"):
    return sorted((package.parent / "cache").rglob(pattern))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("games/inner.py", "+ STEP", "- STEP", (10, "compiled")),
        ("games/inner.py", "[0, 10]", "[0, 20]", (22, "compiled")),
        ("core/constants.py", "1", "2", (13, "compiled")),
        ("core/machine.py", "builder.add", "builder.mul", (20, "compiled")),
        ("train/later.py", "1", "2", (12, "cached")),
    ],
)
def test_an_edit_in_another_file_is_seen_and_leaves_no_litter(package, file, old, new, expected):
    assert [call(package), call(package)] == [(12, "compiled"), (12, "cached")]
    before = len(cached_files(package))
    edit(package / file, old, new)
    assert call(package) == expected
    assert len(cached_files(package)) == before


def test_the_layers_are_those_that_the_lint_enforces():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    lowest_first = tuple(layer.split()[0] for layer in reversed(layers))
    assert lowest_first[: len(sources.LAYERS)] == sources.LAYERS


def test_an_edit_under_a_running_process_is_seen_and_does_not_spoil_the_cache(package):
    call(package)
    restart(package)
    edit(package / "core/constants.py", "1", "20")
    forget_the_package()  # A notebook reloads its modules like this.
    assert outcome(importlib.import_module("trial.envs.outer").outer) == (31, "compiled")
    edit(package / "core/constants.py", "20", "1")
    assert call(package) == (12, "cached")


def test_each_specialised_copy_has_its_own_code_and_a_users_is_never_kept(package):
    def run(module, factor):
        template, rules = restart(package).template, importlib.import_module(module)
        return outcome(specialise(template, "game", rules=rules, FACTOR=factor))

    for how in "compiled", "cached":
        assert [run("trial.games.inner", factor) for factor in (1, 2)] == [(12, how), (24, how)]
        assert run("trial.own_game", 1) == (101, "compiled")
    edit(package / "own_game.py", "100", "200")
    assert run("trial.own_game", 1) == (201, "compiled")


@pytest.mark.parametrize(
    ("owner", "name", "other"),
    [(np, "__version__", "2.99"), (numba.config, "CPU_NAME", "generic")],
    ids=["an upgrade", "another processor"],
)
def test_another_machine_gets_files_of_its_own(package, monkeypatch, owner, name, other):
    call(package)
    own = {file: file.read_bytes() for file in cached_files(package)}
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, other)
        assert call(package) == (12, "compiled")
    assert own == {file: file.read_bytes() for file in own}
    assert call(package) == (12, "cached")


def test_signatures_share_no_index(package):
    """Two processes that add to one index at once both take the next free number for their code."""
    outer = restart(package).outer
    assert outer(1) == outer(np.int8(1)) == 12
    assert (
        len(cached_files(package, "outer.*.nbi")) == len(cached_files(package, "outer.*.nbc")) == 2
    )


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        pytest.param("*.nbi", lambda own, other: b"", id="an empty index"),
        pytest.param("*.nbc", lambda own, other: own[:-40], id="cut short"),
        pytest.param("*.nbc", lambda own, other: own[:512] + bytes(512) + own[1024:], id="zeroed"),
        pytest.param("*.nbc", lambda own, other: other, id="swapped"),
        pytest.param("*.sum", lambda own, other: b"", id="an empty checksum"),
    ],
)
def test_a_damaged_file_costs_one_compile(package, pattern, damage):
    call(package)
    files = {path: path.read_bytes() for path in cached_files(package, pattern)}
    for (path, own), other in zip(files.items(), reversed(files.values()), strict=True):
        path.write_bytes(damage(own, other))
    assert [call(package), call(package)] == [(12, "compiled"), (12, "cached")]


@pytest.mark.skipif(sys.platform != "linux", reason="it moves the user's cache folder as on Linux")
@pytest.mark.parametrize(
    ("home", "second"), [("home", "cached"), ("trial/own_game.py", "compiled")]
)
def test_a_read_only_install_uses_the_home_folder_or_nothing(package, monkeypatch, home, second):
    for folder in "games", "envs":  # Root may write to any folder, but not into a file.
        (package / folder / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(package.parent / home))
    assert [call(package), call(package)] == [(12, "compiled"), (12, second)]


def test_a_full_disk_costs_a_compile(package, monkeypatch):
    def no_room(*paths):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", no_room)
        assert call(package) == (12, "compiled")
    assert [call(package), call(package)] == [(12, "compiled"), (12, "cached")]


@pytest.mark.slow
def test_code_from_two_processes_is_not_mixed_up_in_a_third(package):
    """The first two specialise one template differently, under one name."""

    def run(*factors):
        command = [sys.executable, "-c", TWINS, *factors]
        return subprocess.check_output(command, cwd=package.parent, text=True, timeout=300).strip()

    assert [run("1"), run("2")] == ["1 1 compiled", "2 2 compiled"]
    assert run("1", "2") == "1 2 cached"


def test_a_kernel_passes_narrow_numbers_on_as_int64():
    difference = kernel(lambda one, other: one - other)
    assert kernel(lambda row: difference(row[0], row[1]))(np.array([1, 2], np.uint8)) == -1


def test_numba_switched_off_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(InputError, match="NUMBA_DISABLE_JIT"):
        kernel(lambda: 0)


@pytest.mark.parametrize("inside", ["_raw_object_cache_notify", "__del__", "type_inference_stage"])
def test_ctrl_c_stops_a_compile_wherever_it_lands(package, inside):
    """Python loses an exception from a callback of LLVM's, or from a finaliser."""

    def press_ctrl_c(frame, event, argument):
        if frame.f_code.co_name == inside and outer.is_compiling:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    outer, usual = restart(package).outer, signal.signal(signal.SIGINT, signal.default_int_handler)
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
        assert pool.submit(call, package).result(timeout=300) == (12, "compiled")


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
