"""CPUs with a state."""

import pickle

import gymnasium
import numpy as np
import onnx
import pettingzoo
import pytest
import torch
from sb3_contrib import RecurrentPPO
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import get_game
from pigpen.train.exporting import converters

TABLE = {"match": "suit", "players": 2, "ranks": 4}
SUITS = get_encoding(get_game("buta"), "suits", "recent")

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")


class Gru(nn.Module):
    state_size, memory, encoding = 8, "recent", "suits"

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.cell, self.head = nn.GRUCell(SUITS.size, 8), nn.Linear(8, 6)

    def forward(self, observations, state):
        state = self.cell(observations, state)
        outputs = 5 * self.head(state)
        return outputs[:, :5], outputs[:, 5], state


class ByHand:
    """The same module as a user's own agent, which keeps its states itself."""

    memory, encoding = "recent", "suits"

    def __init__(self):
        self.module, self.states = Gru().requires_grad_(False), torch.zeros(1000, 8)

    def reset(self, rows):
        self.states[rows] = 0

    def values(self, observations, masks):
        _, values, _ = self.module(torch.tensor(observations), self.states[: len(masks)])
        return values.numpy() * masks.any(axis=1)

    def probabilities(self, observations, masks):
        live = np.flatnonzero(masks.any(axis=1))
        logits, _, states = self.module(torch.tensor(observations), self.states[: len(masks)])
        self.states[live] = states[live]
        return logits.exp().numpy() * masks


@pytest.fixture(scope="module", autouse=True)
def only_the_quick_converter():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(converters, "symbolic", lambda *_: pytest.fail("the trace was not used"))
        yield


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("state") / "gru.onnx"
    pigpen.train.export(Gru(), path, "buta", **TABLE)
    return path


def test_the_file_has_the_ports_and_a_sequence_to_test_them_by(file):
    graph, agent = onnx.load(file).graph, pigpen.load_agent(file)
    assert [port.name for port in graph.input] == ["observation", "action_mask", "state"]
    assert [port.name for port in graph.output] == ["logits", "value", "next_state"]
    widths = [port.type.tensor_type.shape.dim[-1].dim_value for port in graph.output]
    assert widths == [55, 0, 8]
    assert (agent.metadata.format, agent.stateful, agent.sees_forced_turns) == (2, True, True)
    vectors, by_hand = agent.metadata.test_vectors, pigpen.load_agent(ByHand, "buta")
    assert len(vectors) >= 8
    for vector in vectors:
        wanted = by_hand.probabilities([vector.observation], [vector.action_mask])[0]
        assert np.allclose(torch.tensor(vector.logits).softmax(0), wanted, atol=1e-5)


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize("encoding", ["cards", "suits"])
def test_each_row_has_its_own_state_also_after_pickling(file, exported, encoding):
    agent, by_hand = (
        pigpen.load_agent(one, "buta") for one in (file if exported else Gru(), ByHand)
    )
    batch = pigpen.make_batch("buta", 3, memory="recent", encoding=encoding, **TABLE)
    step, games = batch.reset(seed=0), 0
    for turn in range(60):
        rows = 2 * step.games + step.seats
        inputs = [np.zeros((6, part.shape[1]), part.dtype) for part in step[2:4]]
        inputs[0][rows], inputs[1][rows] = step[2:4]
        assert np.allclose(agent.values(*inputs), by_hand.values(*inputs), atol=1e-4)
        wanted = by_hand.probabilities(*inputs)
        assert np.allclose(agent.probabilities(*inputs), wanted, atol=1e-4)
        step = batch.step(wanted[rows].argmax(1) if turn % 3 else [wanted.shape[1] - 1] * 3)
        games += step.done.sum()
        for one in agent, by_hand:
            one.reset(np.flatnonzero(step.done.repeat(2)))
        agent = pickle.loads(pickle.dumps(agent)) if turn == 5 else agent
    assert games >= 3


def test_it_plays_the_same_games_in_the_arena_as_a_module_and_as_a_file(file):
    results = [
        pigpen.evaluate(one, "buta", [one, "random"], 60, **TABLE | {"players": 3})
        for one in (ByHand(), Gru(), file)
    ]
    assert len({(result["win_rate"], result["illegal_actions"]) for result in results}) == 1


def test_two_environments_do_not_share_the_state_of_one_opponent(file):
    def states(opponent, rivals):
        envs = [
            gymnasium.make("pigpen/buta-v1", opponents=opponent, match="suit")
            for _ in range(rivals)
        ]
        for seed, env in enumerate(envs):
            env.reset(seed=seed)
        for _ in range(3):
            for env in envs:
                env.step(54)
        return envs[0].unwrapped._batch.lineup.agents[0]._states

    agent = pigpen.load_agent(file)
    assert states(agent, 1).any()
    assert np.array_equal(states(agent, 1), states(agent, 2))


def test_it_sits_at_a_pettingzoo_table(file):
    def moves(policy):
        env = pettingzoo.make("aec", "pigpen/buta-v1", **TABLE)
        agent, made = pigpen.load_agent(policy, "buta"), []
        for seed in range(2):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                made.append(agent.act_in(env))
                env.step(made[-1])
        return made

    assert moves(file) == moves(ByHand)


@pytest.mark.parametrize(
    ("memory", "critic"),
    [
        ("recent", {}),
        ("table", {"enable_critic_lstm": False, "n_lstm_layers": 2}),
        ("recent", {"enable_critic_lstm": False, "shared_lstm": True}),
    ],
)
def test_recurrent_ppo_plays_as_it_did_in_its_environment(tmp_path, memory, critic):
    options = TABLE | {"encoding": "suits", "memory": memory}
    model = RecurrentPPO(
        "MlpLstmPolicy",
        pigpen.train.make_vec_env("buta", 2, **options),
        n_steps=8,
        batch_size=16,
        n_epochs=1,
        seed=0,
        policy_kwargs={"lstm_hidden_size": 8, "net_arch": [8], **critic},
    ).learn(16)
    nn.init.normal_(model.policy.action_net.weight, std=3)
    model.save(tmp_path / "model.zip")
    pigpen.train.export(tmp_path / "model.zip", tmp_path / "cpu.onnx", trust=True)
    agents = [pigpen.load_agent(one) for one in (model, tmp_path / "cpu.onnx")]

    # The agents get every turn, and the model those that its environment would have shown it.
    env = gymnasium.make("pigpen/buta-v1", skip_forced=False, **options)
    (seen, _), over, forced = env.reset(seed=3), False, []
    actor = critic = (torch.zeros(model.policy.lstm_hidden_state_shape),) * 2
    while not over:
        mask = env.unwrapped.action_masks()
        values = [agent.values([seen], [mask])[0] for agent in agents]
        found = [agent.probabilities([seen], [mask])[0] for agent in agents]
        if memory == "recent" or mask.sum() > 1 or not forced:
            states = type(model._last_lstm_states)(actor, critic)
            with torch.no_grad():
                inputs = torch.tensor(seen[None]), states, torch.zeros(1)
                _, value, _, (actor, critic) = model.policy(*inputs)
            wanted = model.policy.action_dist.distribution.probs[0].numpy() * mask
            wanted[4] += 1 - wanted.sum()
            assert np.allclose(found, wanted, atol=1e-4)
            assert np.allclose(values, value.item(), atol=1e-4)
        forced.append(mask.sum() == 1)
        seen, _, over, *_ = env.step(mask.argmax())
    assert 1 < sum(forced) < len(forced) - 2
    assert pigpen.evaluate(model, games=8)["illegal_actions"] == 0


def test_what_cannot_keep_a_state_refuses_one(file):
    with pytest.raises(InputError, match="earlier"):
        pigpen.load_agent(f"search:model={file}")
    module = Gru()
    module.cell, module.memory = (
        nn.GRUCell(get_encoding(get_game("buta"), "suits", "table").size, 8),
        "table",
    )
    step = pigpen.make_batch("buta", 1, **TABLE).reset(seed=0)
    with pytest.raises(InputError, match="not of 'relative'"):
        pigpen.load_agent(module, "buta").act(step.observations, step.masks)


@pytest.mark.parametrize(
    ("size", "says"), [(None, "needs the attribute state_size"), (-1, "whole number"), (9, "fails")]
)
def test_a_wrong_state_size_is_refused(size, says):
    module = Gru()
    module.state_size = size
    with pytest.raises(InputError, match=says):
        pigpen.load_agent(module, "buta")


def test_the_check_follows_the_state_through_a_game(tmp_path, monkeypatch):
    class Drifts(Gru):
        def forward(self, observations, state):
            logits, value, state = super().forward(observations, state)
            return logits, value, state * (0.5 if torch.jit.is_tracing() else 1)

    monkeypatch.setattr(converters, "symbolic", converters.traced)
    with pytest.raises(InputError, match="does not play as the model does"):
        pigpen.train.export(Drifts(), tmp_path / "cpu.onnx", "buta")
