"""What a new process imports, and what it takes from the cache of compiled kernels."""

import subprocess
import sys

FIRST_STEP = """
import sys, pigpen
assert "numba" not in sys.modules
import gymnasium
env = gymnasium.make("pigpen/buta-v0")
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


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_first_step_imports_nothing_heavy():
    assert run(FIRST_STEP) == "[]"


def test_a_second_process_compiles_nothing():
    """A kernel that reads something that the cache cannot follow would compile every time."""
    run(PLAY)
    assert "Compiling" not in run(PLAY)
