"""One Node process for all tests of the web module, and small CPUs for it to load."""

import subprocess
from functools import cache
from pathlib import Path

import pytest
import torch

import pigpen
import pigpen.train
from pigpen.cli import main
from tests.node import NODE_MODULES, node_package
from tests.play.web_export.helpers import (
    NETWORKS,
    Node,
    game_of,
)


class Network(torch.nn.Module):
    def __init__(self, inputs, actions, state_size):
        super().__init__()
        self.state_size = state_size
        self.body, self.head = torch.nn.Linear(inputs, 8), torch.nn.Linear(8, actions)

    def forward(self, observations, state=None):
        features = self.body(observations).sin()
        if state is None:
            return self.head(features)
        state = 0.9 * state.roll(1, 1) + features  # A turn that is missed shows for long.
        return self.head(state.sin()), None, state


@pytest.fixture(scope="session")
def node():
    node_package("onnxruntime-web")
    command = ["node", Path(__file__).with_name("driver.mjs")]
    with subprocess.Popen(command, stdin=-1, stdout=-1, encoding="utf-8") as process:
        yield Node(process)


@pytest.fixture(scope="session")
def exported(tmp_path_factory, node):
    """The folder of one of NETWORKS, or of a built-in CPU as in "pig champion"."""
    root = tmp_path_factory.mktemp("exported")
    (root / "node_modules").symlink_to(NODE_MODULES)

    @cache
    def export(name, *flags):
        game, _, agent = name.partition(" ")
        if name in NETWORKS:
            game, memory, encoding, state_size = NETWORKS[name]
            options = {"memory": memory, "encoding": encoding}
            options |= {"match": "suit"} if encoding == "suits" else {}
            batch, agent = pigpen.make_batch(game, 1, **options), root / f"{name}.onnx"
            torch.manual_seed(0)
            network = Network(batch.observation_space.shape[0], batch.action_space.n, state_size)
            pigpen.train.export(network, agent, game, **options)
        folder = root / " ".join([name, *flags])
        assert main(["export", str(agent), "--game", game, "--web", str(folder), *flags]) == 0
        return folder

    return export


@pytest.fixture(scope="session")
def cpu(node, exported):
    return cache(lambda name, *flags: node(str(exported(name, *flags)), "loadCpu", game_of(name)))


@pytest.fixture
def seated(node, cpu):
    def sit(name, events, *flags, seed=0, **rules):
        rules = {"players": 2} | rules if game_of(name) == "buta" else rules
        seat = node(cpu(name, *flags), "sit", {"seat": 0, "rules": rules, "seed": seed})
        node.together(*([seat, "tell", event] for event in events))
        return seat

    return sit
