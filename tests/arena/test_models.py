"""Torch modules and Stable-Baselines3's files in the arena."""

import copy
import pickle
import random

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import pigpen
import pigpen.train
from pigpen.arena.suites import get_suite
from pigpen.jobs import processes
from tests.arena.helpers import MEMORY, shrink_suite
from tests.jobs.in_process import run_here

DECK = {"players": 2, "match": "suit", "suits": 4, "ranks": 2}
QUICK_ZIP_COMMAND = "bench safe --vs friend.zip --games 2"
SLOW_ZIP_COMMANDS = [
    "bench friend.zip --suite buta-memory-v1",
    "tournament friend.zip search:simulations=1,model=friend.zip --games 2",
    "solve --agent friend.zip --games 2 --suits 2",
    "leaderboard friend.zip --suite buta-memory-v1 --out board.md",
    "compare a=friend.zip,safe --vs friend.zip --games 2",
    "sweep recipe.toml --seeds 1 --games 2 --vs friend.zip",
]
RECIPE = """
game = "buta"
steps = 64
opponents = ["friend.zip"]
start_from = "friend.zip"
imitation_steps = 64
table = {players = 2, ranks = 3, max_turns = 100}
network = {width = 4, depth = 1}
ppo = {n_envs = 8, n_steps = 8, batch_size = 64}
"""


class Gru(torch.nn.Module):
    state_size = 8

    def __init__(self, inputs, actions):
        super().__init__()
        self.cell, self.head = torch.nn.GRUCell(inputs, 8), torch.nn.Linear(8, actions)

    def forward(self, observations, state):
        state = self.cell(observations, state)
        return 20 * self.head(state), None, state


@pytest.fixture(autouse=True)
def _small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shrink_suite(monkeypatch, MEMORY, ranks=(2,), deals=20)
    monkeypatch.setattr(processes, "run", run_here)
    monkeypatch.setattr("pigpen.arena.report.chart.picture", lambda *_: b"")


@pytest.mark.parametrize(
    "line",
    [
        QUICK_ZIP_COMMAND,
        *(pytest.param(line, marks=pytest.mark.slow) for line in SLOW_ZIP_COMMANDS),
    ],
)
def test_a_zip_needs_trust_and_no_worker_opens_it(line, tmp_path, pigpen_command, monkeypatch):
    def run_without_the_file(*arguments):
        (tmp_path / "friend.zip").unlink(missing_ok=True)
        return run_here(*arguments)

    env = pigpen.train.make_vec_env("buta", num_envs=1, **DECK)
    MaskablePPO("MlpPolicy", env, n_steps=64, seed=0, policy_kwargs={"net_arch": []}).save("friend")
    (tmp_path / "recipe.toml").write_text(RECIPE)
    monkeypatch.setattr(processes, "run", run_without_the_file)
    refused = pigpen_command(*line.split())
    assert (refused.status, "add --trust" in refused.err) == (2, True)
    ran = pigpen_command(*line.split(), "--trust")
    assert ran.status == 0, ran.err


def test_a_recipe_cannot_grant_trust(refusal):
    assert "unknown option 'trust'" in refusal("sweep", "buta-duel", "--set", "trust=true")


@pytest.mark.slow
def test_torch_modules_get_distinct_names():
    size = pigpen.make_batch("buta", 1).observation_space.shape[0]
    first, second = (torch.nn.Linear(size, 55) for _ in range(2))
    result = pigpen.tournament([first, second], "buta", games=2, **DECK)
    assert {one["agent"] for one in result["agents"]} == {"Linear", "Linear #2", "safe"}
    result = pigpen.evaluate(first, "buta", compare=second, games=2, **DECK)
    assert (result["compare"]["agent"], result["untrained"]) == ("Linear #2", [])


def test_copies_of_a_live_module_are_not_two_seeds():
    size = pigpen.make_batch("buta", 1).observation_space.shape[0]
    first, second = (torch.nn.Linear(size, 55) for _ in range(2))
    with pytest.raises(pigpen.InputError, match="are the same model"):
        pigpen.compare({"mine": [first, second, copy.deepcopy(first)]}, "buta", games=2, **DECK)
    # A model need not have changed between two checkpoints.
    unchanged = {0: copy.deepcopy(first), 9: first}
    (method,) = pigpen.compare({"mine": [unchanged, second]}, "buta", games=2, **DECK)["methods"]
    assert len({one["model_hash"] for one in method["agents"]} - {None}) == 2


class Learner(torch.nn.Module):
    """It has what evaluating could disturb, and keeps results of its training."""

    def __init__(self, game):
        super().__init__()
        batch = pigpen.make_batch(game, 1)
        self.size, actions = batch.observation_space.shape[0], batch.action_space.n
        self.frozen, self.norm = torch.nn.BatchNorm1d(self.size).eval(), torch.nn.BatchNorm1d(8)
        self.hidden, self.head = torch.nn.Linear(self.size, 8), torch.nn.Linear(8, actions)
        self.dropout, self.rng = torch.nn.Dropout(), np.random.default_rng(0)
        self.kept = [torch.distributions.Categorical(logits=self(torch.rand(4, self.size)))]
        self.kept[0].entropy().sum().backward()

    def forward(self, observations):
        return self.head(self.dropout(self.norm(self.hidden(self.frozen(observations)))))

    def all_state(self):
        tensors = [*self.state_dict().values(), self.head.weight.grad, torch.get_rng_state()]
        generators = random.getstate(), np.random.get_state(), self.rng  # noqa: NPY002
        modes = [one.training for one in self.modules()], self.head.weight.requires_grad
        return pickle.dumps([[one.tolist() for one in tensors], generators, modes])


class Actor(Learner):
    encoding = "relative"

    def act(self, observations, masks):
        self.rng.random(), random.random(), np.random.random()  # noqa: NPY002
        logits = self(torch.tensor(observations)).masked_fill(torch.tensor(masks == 0), -1e9)
        return torch.distributions.Categorical(logits=logits).sample().numpy()


@pytest.mark.parametrize(
    ("kind", "suite"),
    [
        pytest.param(Learner, "buta-exact-v0", marks=pytest.mark.slow),
        (Learner, MEMORY),
        (Learner, "pig-v1"),
        (Actor, "pig-v1"),
    ],
)
def test_a_suite_leaves_a_module_in_training_as_it_was(kind, suite, monkeypatch):
    shrink_suite(monkeypatch, "pig-v1", deals=2, rules=({"players": 3},), opponents=("greedy",))
    module = kind(get_suite(suite).game)
    before = module.all_state()
    result = pigpen.evaluate(module, suite=suite)
    assert module.all_state() == before
    assert (result["suite"], result["illegal_actions"]) == (suite, 0)
    torch.rand(1)
    assert pigpen.evaluate(module.eval(), suite=suite) == result


@pytest.mark.slow
def test_an_agent_that_fails_is_left_as_it_was_too():
    module = Actor("pig")
    before = module.all_state()
    with pytest.raises(pigpen.InputError, match="raised"):
        pigpen.evaluate(pigpen.load_agent(module, "buta"), games=4)
    assert module.all_state() == before


def test_an_exported_state_is_kept_for_each_seat_everywhere(monkeypatch):
    torch.manual_seed(0)
    seen = {"memory": "recent", "encoding": "suits"}
    size = pigpen.make_batch("buta", 1, **seen, **DECK).observation_space.shape[0]
    pigpen.train.export(Gru(size, 5), "gru.onnx", game="buta", **seen, **DECK)
    agent, table = pigpen.load_agent("gru.onnx"), {"players": 3, "games": 60, "max_turns": 100}
    assert agent.stateful
    apart = pigpen.evaluate("safe", vs=["gru.onnx", "./gru.onnx"], **table)["win_rate"]
    assert pigpen.evaluate("safe", vs=agent, **table)["win_rate"] == apart
    monkeypatch.setattr("pigpen.arena.rounds.GAMES_AT_ONCE", 21)
    assert pigpen.evaluate("safe", vs=agent, **table)["win_rate"] == pytest.approx(apart)

    result = pigpen.tournament({"a": agent, "b": agent, "safe": "safe"}, **table)
    cells = {(one["agent"], one["vs"]): one["win_rate"] for one in result["tables"][0]["matchups"]}
    assert (cells["safe", "a"], cells["a", "b"]) == pytest.approx((apart, 1 / 3))
    assert all(any(map(any, one["habit"]["turns"])) for one in result["agents"])

    (deck,) = pigpen.evaluate(agent, suite=MEMORY)["matchups"]
    alone = pigpen.solve(agent="gru.onnx", vs="perfect", games=40, seed=3000, max_turns=300)
    assert alone["regret_per_game"] == deck["regret_per_game"] > 0
    assert "exploitability" not in alone
