"""`pigpen.jax` with gymnax's spaces and wrappers, with Rejax, and in the example."""

import re
import runpy
import sys
from pathlib import Path

import jax
import pytest
from gymnax.wrappers.purerl import FlattenObservationWrapper, LogWrapper

import pigpen

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("encoding", ["relative", "cards"])
@pytest.mark.parametrize("game", ["buta", "pig"])
@pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")
def test_the_spaces_and_wrappers_of_gymnax_fit(game, encoding):
    inner, params = pigpen.jax.make(game, encoding=encoding)
    env, key = LogWrapper(FlattenObservationWrapper(inner)), jax.random.key(0)
    params = params.replace(max_steps_in_episode=2)
    observation, state = env.reset(key, params)
    for _ in range(2):
        assert env.observation_space(params).contains(observation)
        action = env.action_space(params).sample(key)
        observation, state, _, _, truncated, info = env.step(key, state, action, params)
    assert truncated
    assert info["returned_episode_lengths"] == 2


@pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")
def test_rejax_learns_with_the_program_of_the_manual():
    page = (ROOT / "docs" / "jax.md").read_text(encoding="utf-8")
    (program,) = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    names = {}
    exec(program, names)
    before, after = names["returns"].mean(axis=1)
    assert after > before + 0.3  # A loss pays -1, and a win 1.


def test_the_example_learns_with_each_seed(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["jax_ppo.py", "--steps", "65536", "--seeds", "2"])
    runpy.run_path(str(ROOT / "examples" / "jax_ppo.py"), run_name="__main__")
    win_rates = re.findall(r"([\d.]+)%", capsys.readouterr().out)
    assert len(set(win_rates)) == 2
    assert min(map(float, win_rates)) > 25  # `random` wins under 1%.
