"""`pigpen.train.train` with `ppo`, and with what a researcher brings to it."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.logger import Logger

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.train.algos.base import Setup
from pigpen.train.algos.ppo.buffer import ReusedBuffer
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import RunFolder
from tests.train import own_parts
from tests.train.runs import TINY, same_weights, trained

pytestmark = pytest.mark.usefixtures("quick_runs")

PARTS = own_parts.__name__
SHORT_GAMES = {"table.ranks": 3}
RELATIVE = {"network.kind": "mlp"}


def model_of(recipe, network):
    setup = Setup([pigpen.load_agent("safe")], Logger(None, []))
    return recipe.make_algorithm(network, setup).model


class CountsEpisodes(BaseCallback):
    episodes = 0

    def _on_step(self):
        self.episodes += sum("episode" in info for info in self.locals["infos"])
        self.logger.record("mine/episodes", self.episodes)
        return True


def test_a_run_with_own_parts_and_callbacks_returns_its_results(tmp_path, capsys):
    own = {"network.kind": f"{PARTS}:Network", "network.options.width": 5}
    judge = pigpen.train.make_vec_env("buta-v1", 4, players=2, ranks=3)
    callbacks = [
        counter := CountsEpisodes(),
        CheckpointCallback(64, tmp_path, "model"),
        evaluation := MaskableEvalCallback(judge, eval_freq=31, verbose=0, warn=False),
    ]
    changes = TINY | SHORT_GAMES | own
    run = pigpen.train.train(
        "buta-duel", out=tmp_path / "run", seed=3, changes=changes, callback=callbacks, games=20
    )
    assert capsys.readouterr().out == ""
    assert (run.path, load_recipe(run).seed) == (tmp_path / "run", 3)
    assert pigpen.load_agent(run).content == run.export.read_bytes()
    assert run.result == pigpen.evaluate(run.export, games=20, players=2, ranks=3)
    assert run.against_champion == pigpen.evaluate(
        run.export, vs="champion", games=4, players=2, ranks=3
    )
    assert RunFolder(run).checkpoint()["network"]["module.value.weight"].shape == (1, 5)
    assert counter.n_calls == 2048 / 32
    assert run.history[0]["mine/episodes"] > 0
    scores = [row["eval/mean_reward"] for row in run.history if "eval/mean_reward" in row]
    assert (len(scores), scores[-1]) == (2, evaluation.last_mean_reward)
    saved = tmp_path / "model_2048_steps.zip"
    assert MaskablePPO.load(saved).num_timesteps == 2048
    assert pigpen.evaluate(saved, games=4, trust=True)["illegal_actions"] == 0


def test_ctrl_c_says_which_run_to_resume(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        pigpen.train.train("buta-duel", tmp_path, changes=TINY, callback=stop)
    assert stopped.value.path == tmp_path


@pytest.mark.parametrize(
    ("recipe", "arguments", "says"),
    [
        ("pig-selfplay", {"callback": CountsEpisodes()}, "need algorithm 'ppo'"),
        ("buta-duel", {"callback": CountsEpisodes}, "must be a Stable-Baselines3 callback"),
        ("buta-duel", {"games": 0}, "games"),
    ],
)
def test_bad_arguments_are_refused_before_any_training(tmp_path, recipe, arguments, says):
    with pytest.raises(InputError, match=says):
        pigpen.train.train(recipe, tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


@pytest.mark.usefixtures("no_export")
class TestWithoutExport:
    def test_own_shaping_sees_whole_transitions_and_is_added(self, tmp_path):
        own_parts.TRANSITIONS.clear()
        own = trained(tmp_path / "a", **SHORT_GAMES, **{"shaping.function": f"{PARTS}:flip_bonus"})
        assert same_weights(
            own, trained(tmp_path / "b", **SHORT_GAMES, shaping={"actions": {"flip": 1}})
        )
        before, dones, after = map(np.array, zip(*own_parts.TRANSITIONS, strict=True))
        assert np.array_equal(after[:-1][~dones[:-1]], before[1:][~dones[:-1]])
        assert set(pigpen.decode("buta-v1", after[dones])["tail_size"]) == {0}

    def test_shaping_of_the_wrong_shape_is_named(self, tmp_path):
        with pytest.raises(InputError, match="one_number must return one finite number for each"):
            trained(tmp_path, **{"shaping.function": f"{PARTS}:one_number"})

    def test_the_error_of_a_users_function_is_given_whole(self, tmp_path):
        with pytest.raises(InputError, match=r"RuntimeError: (a long preamble, ){30}and at last"):
            trained(tmp_path, **{"shaping.function": f"{PARTS}:fails_at_length"})

    def test_weights_that_fit_are_copied_between_algorithms(self, tmp_path):
        frozen = {"network.kind": "mlp"}
        frozen |= {"ppo.learning_rate": 1e-9, "ppo.final_learning_rate": 0}
        small = {"steps": 1, "vary": {}}
        first = trained(tmp_path / "a", "pig-selfplay", **small)
        second = trained(tmp_path / "b", "pig-4p", start_from=first.path, **small, **frozen)
        changes = {"start_from": second.path, "mappo.learning_rate": 1e-9}
        third = trained(tmp_path / "c", "pig-selfplay", **small, **changes)
        name = "policy.trunk.0.weight"
        assert torch.allclose(
            third.checkpoint()["network"][name], first.checkpoint()["network"][name], atol=1e-6
        )

    def test_any_other_agent_is_imitated(self, tmp_path):
        changes = {"steps": 1, "ppo.learning_rate": 1e-9, "network.width": 32} | RELATIVE
        run = trained(tmp_path, start_from="safe", imitation_steps=40_000, **changes)
        recipe, safe = run.recipe(), pigpen.load_agent("safe")
        model = model_of(recipe.changed({"ppo.n_envs": 256}), run.network(run.checkpoint()))
        games, policy = model.env, model.policy
        seen = games.reset()
        for _ in range(30):
            seen = games.step(safe.act(seen, games.action_masks()))[0]
        actions, _ = policy.predict(seen, action_masks=games.action_masks())
        allowed = safe.probabilities(seen, games.action_masks()) > 0
        assert allowed[np.arange(256), actions].mean() > 0.95
        assert (allowed.sum(1) / games.action_masks().sum(1)).mean() < 0.75  # What chance gets.

    @pytest.mark.slow
    def test_a_run_starts_from_the_champion(self, tmp_path):
        run = trained(tmp_path / "a", start_from="champion", imitation_steps=1024)
        assert not same_weights(run, trained(tmp_path / "b"))


def test_the_masked_distribution_is_that_of_stable_baselines3():
    recipe = load_recipe("buta-duel", TINY | RELATIVE)
    model = model_of(recipe, network := recipe.make_network())
    games, policy = model.env, model.policy
    torch.nn.init.normal_(network.logits.weight, std=0.5)
    games.reset()
    for _ in range(8):
        seen = torch.tensor(games.step(np.full(32, 54))[0])
    masks = games.action_masks()
    actions, values, log_probs = policy(seen, action_masks=masks)
    stock = MaskableActorCriticPolicy.evaluate_actions(policy, seen, actions, masks)
    found = policy.evaluate_actions(seen, actions, torch.tensor(masks))
    for ours, theirs in zip(found, stock, strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)
    gradients = [
        torch.autograd.grad(
            (log_probs * torch.arange(32) + 3 * entropies).sum(), network.logits.weight
        )
        for _, log_probs, entropies in (found, stock)
    ]
    assert torch.allclose(gradients[0][0], gradients[1][0], atol=1e-3)
    assert torch.allclose(values, stock[0])
    assert torch.allclose(log_probs, stock[1], atol=1e-5)

    row, draws = masks.sum(axis=1).argmax(), 20_000
    drawn = policy(seen[row].expand(draws, -1), action_masks=masks[[row] * draws])[0]
    probs = policy.get_distribution(seen, masks).distribution.probs[row]
    assert torch.allclose(drawn.bincount(minlength=55) / draws, probs, atol=0.015)
    assert masks[row, drawn].all()


def test_the_buffer_gives_the_minibatches_of_the_stock_one():
    env, batches = pigpen.train.make_vec_env("pig", 3), []
    for kind in ReusedBuffer, MaskableRolloutBuffer:
        buffer = kind(4, env.observation_space, env.action_space, "cpu", n_envs=3)
        rng = np.random.default_rng(0)
        for _ in range(2):
            buffer.reset()
            for _ in range(4):
                seen = rng.random((3, *env.observation_space.shape))
                outputs = torch.tensor(rng.random((2, 3)))
                step = rng.integers(16, size=3), rng.random(3), rng.integers(2, size=3)
                buffer.add(seen, *step, *outputs, action_masks=rng.integers(2, size=(3, 16)))
            buffer.compute_returns_and_advantage(outputs[0], np.zeros(3))
            np.random.seed(0)  # noqa: NPY002
            minibatches = [[part.tolist() for part in one] for one in buffer.get(5)]
        batches.append(minibatches)
    assert batches[0] == batches[1]


def test_a_zip_that_a_recipe_names_needs_trust_and_the_recipe_cannot_give_it(tmp_path):
    recipe = load_recipe("buta-duel", TINY | RELATIVE)
    model_of(recipe, recipe.make_network()).save(friend := tmp_path / "friend.zip")
    for key in "opponents", "start_from":
        with pytest.raises(InputError, match="--trust"):
            pigpen.train.train("buta-duel", tmp_path / "run", changes=TINY | {key: friend})
    with pytest.raises(InputError, match="unknown option 'trust'"):
        load_recipe("buta-duel", {"trust": True})
    changes = TINY | RELATIVE | {"opponents": friend, "steps": 1}
    pigpen.train.train("buta-duel", tmp_path / "run", changes=changes, games=2, trust=True)
    # The run has its own copy as an .onnx file, so it goes on with no flag.
    pigpen.train.train(tmp_path / "run", changes={"steps": 1024}, resume=True, games=2)
