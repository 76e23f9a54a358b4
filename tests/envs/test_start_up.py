"""What a new process imports, and what it takes from the cache of compiled kernels."""

import os
import subprocess
import sys

import pytest

FIRST_STEP = """
import sys, pigpen
assert "numba" not in sys.modules
import gymnasium
env = gymnasium.make("pigpen/buta-v0")
env.reset()
env.step(54)
print([name for name in ("torch", "onnxruntime", "matplotlib", "PIL") if name in sys.modules])
"""
# The folder stands for a part of Pigpen, since only those are followed from import to import.
CALL_KERNEL = """
import pigpen
pigpen.__path__.append(".")
from pigpen.trial_outer import outer
print(outer(1), "cached" if outer.stats.cache_hits else "compiled")
"""
OUTER = """
from pigpen.core.jit import kernel
from pigpen.trial_inner import (
    inner,
)

@kernel
def outer(number):
    return inner(number)
"""
INNER = """
from pigpen import trial_constants
from pigpen.core.jit import kernel

@kernel
def inner(number):
    return number + trial_constants.STEP
"""


def run(code, folder, **variables):
    command, environment = [sys.executable, "-B", "-c", code], os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def call_kernel(tmp_path):
    for name, source in ("outer", OUTER), ("inner", INNER), ("constants", "STEP = 1"):
        (tmp_path / f"trial_{name}.py").write_text(source)
    return lambda: run(CALL_KERNEL, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))


def test_a_first_step_imports_nothing_heavy(tmp_path):
    assert run(FIRST_STEP, tmp_path) == "[]"


def test_the_cache_is_used_unless_it_is_stale_or_damaged(call_kernel, tmp_path):
    assert [call_kernel(), call_kernel()] == ["2 compiled", "2 cached"]
    for path in (tmp_path / "cache").rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert call_kernel() == "2 compiled"
    (tmp_path / "trial_constants.py").write_text("STEP = 2")
    assert call_kernel() == "3 compiled"


def test_kernels_run_with_nowhere_to_keep_them(call_kernel, tmp_path):
    for blocked in "cache", "__pycache__":
        (tmp_path / blocked).write_text("a file, where a folder is needed")
    nowhere = str(tmp_path / "cache")
    assert (
        run(CALL_KERNEL, tmp_path, NUMBA_CACHE_DIR=nowhere, XDG_CACHE_HOME=nowhere) == "2 compiled"
    )
