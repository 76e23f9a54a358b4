from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import Logger

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.train.algos import optimizers
from pigpen.train.algos.base import Setup
from pigpen.train.algos.mappo import algorithm
from pigpen.train.algos.mappo.algorithm import Mappo
from pigpen.train.algos.mappo.optimizers import hidden_matrices
from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import load_opponents
from pigpen.train.runs.starting import resume_run
from tests.train import own_parts
from tests.train.runs import TINY_MAPPO, interrupt_at, same_weights, tiny_run, trained

pytestmark = pytest.mark.usefixtures("quick_runs")

PARTS = own_parts.__name__
SMALL_DECK = {"table.ranks": 3}
MIXED = SMALL_DECK | {"mappo.self_play": 0.5, "mappo.central_critic": True}
OWN_STATE = {"network.kind": f"{PARTS}:Remembers"}


def mappo_of(recipe="pig-selfplay", device="cpu", **changes):
    # Checking the hundreds of tables of `pig-selfplay` would take most of a test's time.
    recipe = load_recipe(recipe, TINY_MAPPO | {"vary": {}} | changes)
    torch.manual_seed(0)
    setup = Setup(load_opponents(recipe), Logger(None, []))
    return Mappo(recipe, recipe.make_network().to(device), setup)


def masked_log_probs(logits, masks):
    return logits.masked_fill(torch.as_tensor(masks) == 0, -1e9).log_softmax(dim=1)


def rollout_of(mappo, steps):
    rng = np.random.default_rng(0)
    with torch.no_grad():
        rollout = [mappo._play(rng) for _ in range(steps)]
        return rollout, mappo._estimates(rollout)


def test_self_play_alone_learns_pig_and_exports_a_cpu(tmp_path):
    changes = {"steps": 100_000, "table.players": 4, "table.pace": "together", "network.width": 32}
    changes |= {"mappo.n_envs": 128, "mappo.self_play": 1, "mappo.learning_rate": 0.01}
    run = pigpen.train.train("pig-selfplay", tmp_path, changes=changes, games=1000)
    # Against three `balanced` a fair share is 50%, and an untrained network wins under 10%.
    assert run.result["win_rate_ci"][0] > 0.35
    assert (run.result["env_id"], run.result["illegal_actions"]) == ("pigpen/pig-v1", 0)


@pytest.mark.slow
def test_one_seat_without_a_critic_learns_buta(tmp_path):
    changes = {"steps": 150_000, "table.players": 2, "table.ranks": 4, "mappo.n_envs": 256}
    run = pigpen.train.train("buta-4p-fast", tmp_path, changes=changes, games=2000)
    assert run.result["win_rate_ci"][0] > 0.53  # `safe` gets 0.5, and an untrained one far less.


@pytest.mark.parametrize("network", [{}, OWN_STATE], ids=["gru", "own"])
def test_a_network_with_a_state_is_exported_with_it(tmp_path, network):
    changes = TINY_MAPPO | SMALL_DECK | network
    run = pigpen.train.train("buta-memory", tmp_path, changes=changes, games=20)
    assert pigpen.load_agent(run).stateful
    assert (run.result["memory"], run.result["illegal_actions"]) == ("recent", 0)


def test_an_export_lists_only_the_tables_that_were_played(tmp_path):
    changes = {"vary": {"players": [3, 3, 4, 5, 6, 7, 8]}, "mappo.n_envs": 2, "steps": 1}
    run = trained(tmp_path, "pig-selfplay", **changes)
    games = run.checkpoint()["algorithm"]["games"]
    dealt = sorted({int(part["states"]["players"]) for part in games})
    assert [table.players for table in pigpen.load_agent(run.export).trained_tables()] == dealt


@pytest.mark.parametrize("keep", [False, True])
def test_each_game_draws_its_table_unless_they_are_kept(keep):
    changes = MIXED | {"vary.players": [2, 3, 4], "mappo.keep_tables": keep}
    mappo = mappo_of("buta-4p-fast", **changes)
    first = [part.engine.table_indices() for part in mappo.seats.parts]
    rollout_of(mappo, 60)
    for part, before in zip(mappo.seats.parts, first, strict=True):
        assert set(before) == {0, 1, 2}
        assert np.array_equal(part.engine.table_indices(), before) == keep


def test_the_learner_holds_every_seat_of_its_own_games_and_one_against_opponents():
    changes = {"table.players": 5, "table.pace": "together", "mappo.self_play": 0.25}
    assert mappo_of(**changes).seats.decisions().slots.tolist() == list(range(8 * 5 + 24))


@pytest.mark.parametrize(("recipe", "changes"), [("pig-selfplay", {}), ("buta-4p-fast", MIXED)])
def test_with_lambda_1_a_return_is_the_seats_own_next_reward(recipe, changes):
    rollout, estimates = rollout_of(mappo_of(recipe, **changes, **{"mappo.gae_lambda": 1}), 230)
    slots = np.concatenate([step.slots for step in rollout[:20]])
    starts = np.repeat(range(20), [len(step.slots) for step in rollout[:20]])
    rewards = np.array([step.rewards for step in rollout])[:, slots]
    ends = np.array([step.ended for step in rollout])[:, slots] | (rewards != 0)
    ends &= np.arange(230)[:, None] >= starts
    assert ends.any(axis=0).all()
    paid = rewards[ends.argmax(axis=0), range(len(slots))]
    assert paid.min() < 0 < paid.max()
    assert np.allclose(estimates.returns[: len(slots)], paid)


@pytest.mark.parametrize("extra", [None, "pull_towards_uniform"])
@pytest.mark.parametrize("kind", ["shared", "gru"])
def test_the_gradient_is_that_of_the_whole_loss_by_autograd(kind, extra):
    changes = MIXED | {"network.kind": kind, "mappo.ent_coef": 0.4, "mappo.value_weight": 3}
    mappo = mappo_of(
        "buta-4p-fast", **changes, **{"mappo.extra_loss": extra and f"{PARTS}:{extra}"}
    )
    rollout, estimates = rollout_of(mappo, 8)
    minibatch = next(mappo._minibatches(rollout, estimates, np.random.default_rng(0)))
    for weights in mappo.network.parameters():  # The policy moves, so that some ratios are clipped.
        weights.data += 0.3 * torch.randn_like(weights)
    logged = mappo.backward(minibatch, progress=0.25)

    samples = minibatch.samples
    advantages, returns = torch.tensor(minibatch.advantages), torch.tensor(minibatch.returns)
    if kind == "gru":
        outputs = mappo.policy.unroll(samples.observations, minibatch.turn_sizes, samples.states)
    else:
        outputs = mappo.policy(samples.observations)
    log_probs, values = masked_log_probs(outputs[0], samples.masks), outputs[1]
    chosen = log_probs[range(len(returns)), samples.actions]
    ratios = (chosen - torch.tensor(samples.log_probs)).exp()
    assert 0 < ((ratios - 1).abs() > 0.2).sum() < len(ratios)
    clipped = -torch.minimum(ratios * advantages, ratios.clamp(0.8, 1.2) * advantages).mean()
    entropy = torch.distributions.Categorical(logits=log_probs).entropy().mean()
    critic_loss = (mappo.critic(samples.critic_inputs) - returns).square().mean()
    terms = {"policy_gradient_loss": clipped, "entropy_loss": -entropy, "value_loss": critic_loss}
    loss = clipped - 0.3 * entropy + 3 * (critic_loss + (values - returns).square().mean())
    if extra:
        batch = SimpleNamespace(
            observations=samples.observations.float(),
            masks=torch.tensor(samples.masks != 0),
            log_probs=log_probs,
            values=values,
            policy=mappo.policy,
        )
        terms["extra_loss"] = own_parts.pull_towards_uniform(batch)
        loss = loss + terms["extra_loss"]

    assert logged == pytest.approx({name: term.item() for name, term in terms.items()}, rel=1e-4)
    weights = list(mappo.network.parameters())
    for one, wanted in zip(weights, torch.autograd.grad(loss, weights), strict=True):
        assert (one.grad - wanted).norm() <= 1e-5 + 1e-4 * wanted.norm()


@pytest.mark.usefixtures("no_export")
def test_an_extra_loss_steers_the_learner_and_is_logged(tmp_path):
    changes = {"network.kind": "mlp", "mappo.extra_loss": f"{PARTS}:dislike_flips"}
    history = trained(tmp_path, "buta-4p-fast", **changes).checkpoint()["history"]
    assert history[-1]["train/extra_loss"] < 0.9 * history[0]["train/extra_loss"]


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("one_for_each_row", r"one number, such as a mean, not one of shape \(32,\)"),
        ("one_number", "one number, such as a mean, not 1.0"),
        ("without_gradient", "has no gradient"),
        ("not_a_number", "returned nan"),
        ("fails_at_length", "and at last the cause"),
    ],
)
def test_a_faulty_extra_loss_is_named(name, says):
    mappo = mappo_of("buta-4p-fast", **{"mappo.extra_loss": f"{PARTS}:{name}", "mappo.n_steps": 1})
    with pytest.raises(InputError, match=f"mappo.extra_loss {PARTS}:{name} .*{says}"):
        mappo.update(0, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("network", "hidden"),
    [
        ({"kind": "mlp"}, ["trunk.0.weight", "trunk.2.weight"]),
        (
            {"kind": "gru"},
            ["encoder.0.weight", "cell.weight_ih", "cell.weight_hh", "trunk.0.weight"],
        ),
        ({"kind": f"{PARTS}:Network", "options": {"width": 16}}, ["module.body.0.weight"]),
    ],
)
def test_muon_keeps_off_the_heads(network, hidden):
    policy = load_recipe("buta-4p-fast", {"network": network}).make_network()["policy"]
    assert hidden_matrices(policy, policy) == hidden


@pytest.mark.usefixtures("no_export")
def test_a_stored_run_whose_head_muon_trained_goes_on_in_that_way(tmp_path, monkeypatch):
    def every_matrix(network, policy):
        return [name for name, one in network.named_parameters() if min(one.shape) >= 8]

    changes = {"network.kind": "mlp"}
    with monkeypatch.context() as earlier:
        earlier.setattr(algorithm, "hidden_matrices", every_matrix)
        unbroken = trained(tmp_path / "a", "buta-4p-fast", **changes)
        broken = tiny_run(tmp_path / "b", "buta-4p-fast", **changes)
        with pytest.raises(KeyboardInterrupt):
            train_run(broken, interrupt_at(1536))
    checkpoint = broken.checkpoint()
    assert "policy.logits.weight" in checkpoint["algorithm"].pop("for_muon")
    checkpoint["algorithm"]["losses"] = [0.0] * 4
    broken.save_checkpoint(checkpoint)
    train_run(broken)
    assert same_weights(unbroken, broken)


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("buta-memory", SMALL_DECK | {"opponents": "safe"}),
        ("buta-4p-fast", MIXED | OWN_STATE),
        ("pig-selfplay", {"network.kind": "gru", "mappo.self_play": 0.5}),
    ],
)
def test_learning_sees_the_states_that_playing_had(recipe, changes):
    """They are carried from the rollout before, and are zero when a game begins."""
    mappo = mappo_of(recipe, **changes)
    for weights in mappo.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    rollout_of(mappo, 3)
    rollout, estimates = rollout_of(mappo, 16)
    assert rollout[0].samples.states.any()
    restarted = torch.cat(
        [now.samples.states[before.ended[now.slots]] for before, now in pairwise(rollout)]
    )
    assert len(restarted) > 0
    assert not restarted.any()
    count = 0
    for samples, _, _, sizes in mappo._minibatches(rollout, estimates, np.random.default_rng(0)):
        logits, _ = mappo.policy.unroll(samples.observations, sizes, samples.states)
        log_probs = masked_log_probs(logits, samples.masks).detach().numpy()
        assert np.allclose(
            log_probs[range(len(logits)), samples.actions], samples.log_probs, atol=1e-4
        )
        count += len(logits)
    assert count == len(estimates.returns)


@pytest.mark.parametrize("recipe", ["pig-selfplay", "buta-4p-fast", "buta-memory"])
def test_no_tensor_stays_behind_on_the_processor(monkeypatch, recipe):
    """torch refuses to mix a "meta" tensor with any other, as it does one on a GPU."""

    def made_up(tensor):
        assert tensor.is_meta
        return np.zeros(tensor.shape, np.float32)

    monkeypatch.setattr(algorithm, "to_numpy", made_up)
    monkeypatch.setattr(optimizers, "adam", lambda **_: None)  # Its fused step needs a real device.
    mappo = mappo_of(recipe, "meta", opponents="random", **{"mappo.n_steps": 2})
    assert mappo.update(0, np.random.default_rng(0)) >= 64
    assert all(weights.grad.is_meta for weights in mappo.network.parameters())


@pytest.mark.usefixtures("no_export")
@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("pig-selfplay", {"opponents": ["greedy", "champion"], "vary": {"players": [3, 5]}}),
        ("buta-memory", MIXED | {"opponents": "safe", "mappo.muon": True}),
    ],
)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, recipe, changes):
    unbroken = trained(tmp_path / "a", recipe, **changes)
    broken = tiny_run(tmp_path / "b", recipe, **changes)
    with pytest.raises(KeyboardInterrupt):
        train_run(broken, interrupt_at(1536))
    assert 0 < broken.checkpoint()["steps"] < 1536
    train_run(resume_run(recipe, broken.path, {}))
    assert same_weights(unbroken, broken)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"shaping.actions.look": 1}, "'mappo' has no use for shaping"),
        ({"mappo.extra_loss": "math:pi"}, "mappo.extra_loss math:pi is not a function"),
        ({"mappo.n_envs": 2, "workers": 3}, "with 3 workers it cannot be 2"),
        ({"device": "abacus"}, "device 'abacus' is not available"),
        ({"mappo.n_envs": 10**6, "mappo.n_steps": 10**5}, "GiB is free"),
    ],
)
def test_what_it_cannot_do_is_refused_before_a_folder_is_made(tmp_path, changes, says):
    with pytest.raises(InputError, match=says):
        tiny_run(tmp_path / "run", "pig-selfplay", vary={}, **changes)
    assert not (tmp_path / "run").exists()


def test_the_champions_recipe_covers_every_size_at_both_paces():
    tables = {(table.players, table.pace) for table in load_recipe("pig-selfplay").tables()}
    assert tables == {(players, pace) for players in range(3, 14) for pace in ("together", "free")}
