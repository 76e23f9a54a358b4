"""What Stable-Baselines3's callbacks see of a run of `ppo`, and what they can do to it."""

import csv
import os

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.logger import HParam, TensorBoardOutputFormat
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pigpen
from pigpen.train.loop import train_run
from tests.train.runs import interrupt_at, same_weights, tiny_run, trained

pytestmark = pytest.mark.usefixtures("no_export")

SETTINGS = {
    "seed": 7,
    "table.ranks": 3,
    "network.kind": "mlp",
    "ppo.epochs": 2,
    "ppo.learning_rate": 0.02,
    "ppo.final_learning_rate": 0.004,
    "ppo.ent_coef": 0.08,
    "ppo.final_ent_coef": 0,
    "ppo.gamma": 0.9,
    "ppo.clip": 0.3,
}


class Reads(BaseCallback):
    """Keeps what a logger would read at the start and at each step, and the episodes."""

    def _on_training_start(self):
        self.at_start, self.by_step = self._read(), {}

    def _on_step(self):
        episodes = [info["episode"] for info in self.locals["infos"] if "episode" in info]
        self.by_step[self.num_timesteps] = self._read() | {"episodes": episodes}

    def _read(self):
        model, remaining = self.model, self.model._current_progress_remaining
        return {
            "learning_rate": model.learning_rate,
            "scheduled_rate": model.lr_schedule(remaining),
            "optimizers_rate": model.policy.optimizer.param_groups[0]["lr"],
            "ent_coef": model.ent_coef,
            "remaining": remaining,
            "epochs_done": model._n_updates,
            "steps": model.num_timesteps,
            "totals": (model._total_timesteps, self.locals["total_timesteps"]),
            "fixed": (model.seed, model.gamma, model.clip_range(1), model.n_envs, model.n_epochs),
            "algorithm": type(model).__name__,
        }


def true_at(steps):
    share = steps / 2048
    rate = pytest.approx(0.02 - 0.016 * share)
    return {
        "learning_rate": rate,
        "scheduled_rate": rate,
        "optimizers_rate": rate,
        "ent_coef": pytest.approx(0.08 * (1 - share)),
        "remaining": 1 - share,
        "epochs_done": 2 * steps // 512,
        "steps": steps,
        "totals": (2048, 2048),
        "fixed": (7, 0.9, 0.3, 32, 2),
        "algorithm": "MaskablePPO",
    }


def test_the_model_is_true_of_the_run_also_after_a_resume(tmp_path):
    train_run(tiny_run(tmp_path / "whole", **SETTINGS), callbacks=[whole := Reads()])
    assert whole.at_start == true_at(0)
    assert whole.by_step[1536 + 32].items() >= (true_at(1536) | {"steps": 1536 + 32}).items()

    broken = tiny_run(tmp_path / "broken", **SETTINGS)
    with pytest.raises(KeyboardInterrupt):
        train_run(broken, interrupt_at(1536))
    train_run(broken, callbacks=[resumed := Reads()])
    assert resumed.at_start == true_at(1024)
    assert any(seen["episodes"] for seen in resumed.by_step.values())
    assert resumed.by_step == {at: seen for at, seen in whole.by_step.items() if at > 1024}


def test_the_logger_has_the_runs_folder_and_its_tensorboard_output(tmp_path):
    class Writes(BaseCallback):
        def _on_training_start(self):
            assert self.logger.get_dir() == os.fspath(tmp_path)
            assert self.model.tensorboard_log == os.fspath(tmp_path / "tensorboard")
            settings = HParam({"rate": self.model.learning_rate}, {"win_rate": 0.0})
            self.logger.record("hparams", settings, exclude=("csv",))

        def _on_step(self):
            outputs = self.logger.output_formats
            (board,) = (one for one in outputs if isinstance(one, TensorBoardOutputFormat))
            board.writer.add_scalar("mine/calls", self.n_calls, self.num_timesteps)

    train_run(tiny_run(tmp_path, steps=512), callbacks=[Writes()])
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.value for event in events.Scalars("mine/calls")] == list(range(1, 17))


@pytest.mark.parametrize("seed", [3, 2**40])
def test_a_model_that_was_saved_on_a_gpu_loads_without_one(tmp_path, monkeypatch, seed):
    run = tiny_run(tmp_path / "run", steps=512, seed=seed)
    with monkeypatch.context() as on_a_gpu:
        # A file knows a tensor's device only by this tag.
        on_a_gpu.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        train_run(run, callbacks=[CheckpointCallback(16, tmp_path, "model")])
        MaskablePPO.load(tmp_path / "model_512_steps.zip").save(tmp_path / "again.zip")
    model = MaskablePPO.load(tmp_path / "again.zip")
    assert (model.num_timesteps, model.tensorboard_log) == (512, None)
    assert pigpen.evaluate(tmp_path / "again.zip", games=2, trust=True)["illegal_actions"] == 0


def test_a_callback_can_stop_a_run_and_changes_nothing_else(tmp_path):
    class Stops(BaseCallback):
        def _on_step(self):
            return self.num_timesteps < 640

    stopped, watched = (tiny_run(tmp_path / name, **SETTINGS) for name in ("stopped", "watched"))
    train_run(stopped, callbacks=[Stops()])
    assert stopped.checkpoint()["steps"] == 640
    train_run(watched, callbacks=[Reads()])
    assert same_weights(watched, trained(tmp_path / "plain", **SETTINGS))


def test_callbacks_see_one_run_and_all_that_they_record_is_logged_once(tmp_path, monkeypatch):
    class Watches(BaseCallback):
        def _on_training_start(self):
            events.append("start")

        def _on_step(self):
            """It returns nothing."""

        def _on_rollout_end(self):
            if self.n_calls == 3:
                self.logger.record("mine/once", np.float32(0.5))
            self.logger.record("mine/calls", self.n_calls)

        def _on_training_end(self):
            events.append("end")
            self.logger.record("mine/last", "done")

    events = []
    monkeypatch.setattr("pigpen.train.loop.REPORTS", 2)
    run = tiny_run(tmp_path, **{"ppo.n_envs": 4, "ppo.n_steps": 1, "steps": 4 * 12})
    train_run(run, callbacks=[Watches()])
    assert events == ["start", "end"]
    with (tmp_path / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [int(row["mine/calls"]) for row in rows] == list(range(1, 13))
    for column, value in ("mine/once", "0.5"), ("mine/last", "done"):
        assert [row[column] for row in rows if row[column]] == [value]
