"""`pigpen.train.train`, with what a researcher brings to it."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.train.algos.ppo import make_model
from pigpen.train.loop import train_run
from pigpen.train.opponents.league import League
from pigpen.train.recipes.schema import load_recipe
from pigpen.train.runs.folder import RunFolder
from tests.train import own_parts
from tests.train.runs import TINY, same_weights, tiny_run, trained

PARTS = own_parts.__name__
SHORT_GAMES = {"table.ranks": 3}
RELATIVE = {"network.kind": "mlp"}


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
        evaluation := MaskableEvalCallback(judge, eval_freq=32, verbose=0, warn=False),
    ]
    changes = TINY | SHORT_GAMES | own
    run = pigpen.train.train(
        "buta-duel", out=tmp_path / "run", seed=3, changes=changes, callback=callbacks, games=20
    )
    assert capsys.readouterr().out == ""
    assert (run.path, load_recipe(run).seed) == (tmp_path / "run", 3)
    assert pigpen.load_agent(run).content == run.export.read_bytes()
    assert run.result == pigpen.evaluate(run.export, games=20, players=2, ranks=3)
    assert RunFolder(run).weights()[0]["module.value.weight"].shape == (1, 5)
    assert counter.n_calls == 2048 / 32
    assert run.history[0]["mine/episodes"] > 0
    assert np.isfinite(evaluation.last_mean_reward)
    saved = tmp_path / "model_2048_steps.zip"
    assert MaskablePPO.load(saved).num_timesteps == 2048
    assert pigpen.evaluate(saved, games=4)["illegal_actions"] == 0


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
    def test_a_callback_can_stop_a_run_and_changes_nothing_else(self, tmp_path):
        class Stops(BaseCallback):
            def _on_step(self):
                return self.num_timesteps < 640

        stopped, watched = tiny_run(tmp_path / "stopped"), tiny_run(tmp_path / "watched")
        train_run(stopped, callbacks=[Stops()])
        assert stopped.weights()[1] == 640
        train_run(watched, callbacks=[CountsEpisodes()])
        assert same_weights(watched, trained(tmp_path / "plain"))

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

    def test_weights_that_fit_are_copied_between_algorithms(self, tmp_path):
        frozen = {"game": "pig-v1", "network.kind": "mlp"}
        frozen |= {"ppo.learning_rate": 1e-9, "ppo.final_learning_rate": 0}
        first = trained(tmp_path / "a", "pig-selfplay")
        second = trained(tmp_path / "b", "pig-4p", start_from=first.path, **frozen)
        changes = {"start_from": second.path, "mappo.learning_rate": 1e-9}
        third = trained(tmp_path / "c", "pig-selfplay", **changes)
        name = "policy.trunk.0.weight"
        assert torch.allclose(third.weights()[0][name], first.weights()[0][name], atol=1e-6)

    def test_any_other_agent_is_imitated(self, tmp_path):
        changes = {"steps": 1, "ppo.learning_rate": 1e-9, "network.width": 32} | RELATIVE
        run = trained(tmp_path, start_from="safe", imitation_steps=40_000, **changes)
        recipe, safe = run.recipe(), pigpen.load_agent("safe")
        games = League(recipe, [safe], 256)
        policy = make_model(recipe, games).policy
        policy.network.load_state_dict(run.weights()[0])
        seen = games.reset()
        for _ in range(30):
            seen = games.step(safe.act(seen, games.action_masks()))[0]
        actions, _ = policy.predict(seen, action_masks=games.action_masks())
        allowed = safe.probabilities(seen, games.action_masks()) > 0
        assert allowed[np.arange(256), actions].mean() > 0.95
        assert (allowed.sum(1) / games.action_masks().sum(1)).mean() < 0.75  # What chance gets.

    def test_a_run_starts_from_the_champion(self, tmp_path):
        run = trained(tmp_path / "a", start_from="champion", imitation_steps=1024)
        assert not same_weights(run, trained(tmp_path / "b"))


def test_the_masked_distribution_is_that_of_stable_baselines3():
    recipe = load_recipe("buta-duel", TINY | RELATIVE)
    games = League(recipe, [pigpen.load_agent("safe")], 32)
    policy = make_model(recipe, games).policy
    torch.nn.init.normal_(policy.network.logits.weight, std=0.5)
    games.reset()
    for _ in range(8):
        seen = torch.tensor(games.step(np.full(32, 54))[0])
    masks = games.action_masks()
    actions, values, log_probs = policy(seen, action_masks=masks)
    stock = MaskableActorCriticPolicy.evaluate_actions(policy, seen, actions, masks)
    for ours, theirs in zip(policy.evaluate_actions(seen, actions, masks), stock, strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)
    assert torch.allclose(values, stock[0])
    assert torch.allclose(log_probs, stock[1], atol=1e-5)

    row, draws = masks.sum(axis=1).argmax(), 20_000
    drawn = policy(seen[row].expand(draws, -1), action_masks=masks[row])[0]
    probs = policy.get_distribution(seen, masks).distribution.probs[row]
    assert torch.allclose(drawn.bincount(minlength=55) / draws, probs, atol=0.015)
    assert masks[row, drawn].all()
