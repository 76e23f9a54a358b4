"""What importing Pigpen gives and loads, and what a new process takes from the cache."""

import re
import subprocess
import sys
from functools import partial

import gymnasium
import pettingzoo
import pytest
from pettingzoo.env_registry.exceptions import VersionNotFound

import pigpen
import pigpen.play
import pigpen.train

FIRST_STEP = """
import sys, pigpen
assert "numba" not in sys.modules
import gymnasium
env = gymnasium.make("pigpen/buta-v1")
env.reset()
env.step(54)
print([name for name in ("torch", "onnxruntime", "matplotlib", "PIL") if name in sys.modules])
"""
PLAY = """
import logging, sys, pigpen
logging.basicConfig(level="INFO", stream=sys.stdout)
for game, agent in ("buta", "safe"), ("pig", "greedy"):
    batch, agent = pigpen.make_batch(game, 2), pigpen.load_agent(agent, game)
    step = batch.reset(seed=0)
    batch.step(agent.act(step.observations, step.masks))
"""
OWN_FUNCTION_AFTERWARDS = """
import sys, pettingzoo, pigpen
env = pettingzoo.make("aec", "pigpen/pig-v1")
env.reset()
env.step(env.last()[0]["action_mask"].argmax())
print("numba.np.arraymath" in sys.modules)

import numba, numpy as np
from pigpen.games.chance import draw
print(numba.njit(lambda size: np.arange(size).sum() + (draw(0, 0) >= 0))(4))
"""


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_first_step_imports_nothing_heavy():
    assert run(FIRST_STEP) == "[]"


@pytest.mark.slow
def test_a_second_process_compiles_nothing():
    """A kernel that reads something that the cache cannot follow would compile every time."""
    run(PLAY)
    assert "Compiling" not in run(PLAY)


def test_stored_kernels_load_without_the_compiler_which_still_serves_the_user():
    run(OWN_FUNCTION_AFTERWARDS.partition("import numba")[0])
    assert run(OWN_FUNCTION_AFTERWARDS).split() == ["False", "7"]


@pytest.mark.parametrize("package", [pigpen, pigpen.play, pigpen.train])
def test_every_public_name_loads(package):
    assert all(callable(getattr(package, name)) for name in package.__all__)


@pytest.mark.parametrize(
    ("guess", "says"),
    [
        ("make", 'use gymnasium.make("pigpen/buta-v1")'),
        ("make_vec", 'use gymnasium.make_vec("pigpen/buta-v1"'),
        ("make_vec_env", "use pigpen.train.make_vec_env"),
        ("pig_v1", 'pettingzoo.make("aec", "pigpen/pig-v1")'),
        ("weather", "has no attribute 'weather'"),
    ],
)
def test_a_first_guess_names_the_call_that_exists(guess, says):
    with pytest.raises(AttributeError, match=re.escape(says)):
        getattr(pigpen, guess)


@pytest.mark.parametrize(
    ("make", "game"),
    [
        (gymnasium.make, "buta"),
        (gymnasium.make, "pig"),
        (gymnasium.make_vec, "buta"),
        (gymnasium.make_vec, "pig"),
        (partial(pettingzoo.make, "aec"), "buta"),
        (partial(pettingzoo.make, "parallel"), "pig"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(out of date|latest versioned)")
def test_a_bare_name_is_the_newest_version_and_an_old_id_names_it(make, game):
    assert make(f"pigpen/{game}").unwrapped.metadata == make(f"pigpen/{game}-v1").unwrapped.metadata
    refusals = gymnasium.error.DeprecatedEnv, VersionNotFound
    with pytest.raises(refusals, match=rf"v0.*pigpen/{game}.*v1"):
        make(f"pigpen/{game}-v0")
