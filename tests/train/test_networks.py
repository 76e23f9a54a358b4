import numpy as np
import pytest
import torch

import pigpen
from pigpen.envs.config import Config
from pigpen.train.networks.kinds import build_network
from pigpen.train.networks.recurrent import initial_state, step
from pigpen.train.networks.settings import NetworkSettings


def positions(game, memory, steps, **rules):
    batch = pigpen.make_batch(game, 64, memory=memory, encoding="cards", **rules)
    player, step = pigpen.load_agent("random", game), batch.reset(seed=0)
    for _ in range(steps):
        step = batch.step(player.act(step.observations, step.masks))
    return step.observations


def scrambled_network(game, memory):
    torch.manual_seed(0)
    network = build_network(
        Config.parse(game, {"memory": memory, "encoding": "cards"}), NetworkSettings(kind="shared")
    )
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    return network


def assert_relabelling_changes_nothing(game, memory, observations, order, fields):
    network, seen = scrambled_network(game, memory), pigpen.decode(game, observations, memory)
    seen |= {name: seen[name][:, order] for name in fields if name in seen}
    logits, values = network(torch.as_tensor(observations))
    new_logits, new_values = network(torch.as_tensor(pigpen.encode(game, seen, memory)))
    actions = [*order, *range(len(order), logits.shape[1])]
    assert torch.allclose(new_logits, logits[:, actions], atol=1e-3)
    assert not torch.allclose(new_logits, logits, atol=1e-3)
    assert torch.allclose(new_values, values, atol=1e-3)


@pytest.mark.parametrize("memory", ["table", "seen", "perfect"])
def test_buta_has_no_favourite_suit_or_rank(memory):
    rng = np.random.default_rng(0)
    order = [*(13 * rng.permutation(4)[:, None] + rng.permutation(13)).ravel(), 53, 52]
    observations = positions("buta", memory, 60, jokers=2)
    fields = ("hand", "top", "seen", "pile", "holder")
    assert_relabelling_changes_nothing("buta", memory, observations, order, fields)


@pytest.mark.parametrize("memory", ["table", "seen"])
def test_pig_has_no_favourite_rank(memory):
    order = list(np.random.default_rng(0).permutation(13))
    observations = positions("pig", memory, 5, players=7)
    fields = ("hand", "ranks_in_play", "received", "times_received", "times_passed", "arrived_ago")
    assert_relabelling_changes_nothing("pig", memory, observations, order, fields)


@pytest.mark.parametrize("encoding", ["suits", "relative"])
@pytest.mark.parametrize("sizes", [[5, 5, 3, 2, 2, 1], [1], [1, 1]])
def test_unrolling_gives_the_outputs_and_gradients_of_going_turn_by_turn(encoding, sizes):
    config = Config.parse("buta", {"match": "suit", "encoding": encoding})
    torch.manual_seed(0)
    network = build_network(config, NetworkSettings(kind="gru", width=8, state_width=6)).double()
    weights = [torch.nn.init.normal_(one, std=0.3) for one in network.parameters()]
    observations = torch.rand(sum(sizes), config.encoder.size).double()
    state = torch.randn(sizes[0], network.state_size).double()
    unrolled = torch.column_stack(network.unroll(observations, sizes, state))

    turns = []
    for seen in observations.split(sizes):
        logits, values, state = network(seen, state[: len(seen)])
        turns.append(torch.column_stack([logits, values]))
    stepped = torch.cat(turns)

    torch.testing.assert_close(unrolled, stepped)
    direction = torch.randn_like(stepped)
    torch.testing.assert_close(
        torch.autograd.grad(unrolled, weights, direction),
        torch.autograd.grad(stepped, weights, direction),
    )


def suits_network(kind):
    config = Config.parse("buta", {"match": "suit", "encoding": "suits", "memory": "recent"})
    torch.manual_seed(0)
    network = build_network(config, NetworkSettings(kind=kind))
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    return config.encoder, network


@pytest.mark.parametrize("kind", ["shared", "gru"])
def test_the_suits_encoding_has_no_favourite_suit(kind):
    (encoding, network), order = suits_network(kind), [2, 0, 3, 1]
    turns = torch.rand(3, 8, encoding.size)
    renamed, columns = turns.clone(), encoding.columns_by_label
    renamed[:, :, columns] = turns[:, :, columns[order]]
    state = other_state = initial_state(network, 8)
    for seen, other in zip(turns, renamed, strict=True):
        logits, values, state = step(network, seen, state)
        other_logits, other_values, other_state = step(network, other, other_state)
        assert torch.allclose(other_logits, logits[:, [*order, 4]], atol=1e-3)
        assert not torch.allclose(other_logits, logits, atol=1e-3)
        assert torch.allclose(other_values, values, atol=1e-3)
