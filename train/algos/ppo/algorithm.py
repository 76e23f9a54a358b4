"""The algorithm `ppo`: sb3-contrib's MaskablePPO, with our policy, buffer and games."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator
from stable_baselines3.common.logger import TensorBoardOutputFormat
from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from pigpen.core.errors import InputError, unknown
from pigpen.core.memory import require_memory
from pigpen.train.algos.base import Algorithm, Row, Setup, checked_device, passes_multiple
from pigpen.train.algos.ppo.bare_env import BareVecEnv
from pigpen.train.algos.ppo.buffer import ReusedBuffer
from pigpen.train.algos.ppo.callbacks import Callbacks
from pigpen.train.algos.ppo.model import MaskablePPO, PolicyKwargs
from pigpen.train.algos.ppo.policy import NetworkPolicy
from pigpen.train.algos.ppo.settings import PpoSettings
from pigpen.train.algos.ppo.shaping import Shaped, ShapingSettings
from pigpen.train.algos.recipe import PolicyRecipe
from pigpen.train.networks.kinds import build_network
from pigpen.train.networks.recurrent import Recurrent
from pigpen.train.opponents.league import League, LeagueSettings
from pigpen.train.vec_env import SingleAgentVecEnv

# A step in the rollout buffer takes at most this much besides its observation and its mask.
_OTHER_BYTES_OF_A_STEP = 64


class PpoRecipe(PolicyRecipe):
    """A recipe for sb3-contrib's MaskablePPO, which learns in one seat against opponents."""

    fixed_keys = (*PolicyRecipe.fixed_keys, "ppo.n_envs", "league.pool")
    takes_callbacks: ClassVar[bool] = True

    ppo: PpoSettings = Field(PpoSettings.parse({}), description="The algorithm's settings.")
    shaping: ShapingSettings = Field(
        ShapingSettings.parse({}), description="Rewards that are added in training only."
    )
    league: LeagueSettings | None = Field(
        None,
        description="With this section, the learner also meets frozen copies of itself.",
    )

    @model_validator(mode="after")
    def _shapes_real_actions(self) -> Self:
        actions = self.config().game.actions
        for name in self.shaping.actions:
            if name not in actions:
                raise ValueError(f"shaping.actions: {unknown('action', name, actions)}")
        return self

    def make_network(self) -> nn.Module:
        network = build_network(self.config(), self.network)
        if isinstance(network, Recurrent):
            raise InputError("algorithm 'ppo' cannot train a network with a state; use 'mappo'")
        return network

    def make_algorithm(self, network: nn.Module, setup: Setup) -> Algorithm:
        return Ppo(self, network.to(checked_device(self.device)), setup)

    def check_machine(self) -> None:
        checked_device(self.device)
        self.shaping.load_function()
        encoding = self.config().encoder
        step_bytes = 4 * encoding.size + encoding.n_actions + _OTHER_BYTES_OF_A_STEP
        require_memory("ppo.n_envs × ppo.n_steps", step_bytes * self.ppo.n_envs * self.ppo.n_steps)


class Ppo(Algorithm):
    """Each seat of each game draws its opponent, and MaskablePPO learns in seat 0."""

    def __init__(self, recipe: PpoRecipe, network: nn.Module, setup: Setup) -> None:
        ppo, shaping = recipe.ppo, recipe.shaping
        self.recipe, self.network = recipe, network
        self.league = League(
            recipe.config(),
            setup.opponents,
            ppo.n_envs,
            seed=recipe.seed,
            forced_turns=recipe.forced_turns,
            settings=recipe.league,
        )
        if recipe.league:
            self.league.freeze(network)
        self.league.reset(self.league.engine.all_rows())
        needs_infos = setup.callbacks or shaping.function
        self._env = SingleAgentVecEnv(self.league) if needs_infos else BareVecEnv(self.league)
        self.model = MaskablePPO(
            NetworkPolicy,
            Shaped(self._env, shaping) if shaping.actions or shaping.function else self._env,
            learning_rate=LinearSchedule(ppo.learning_rate, ppo.final_learning_rate, 1),
            n_steps=ppo.n_steps,
            batch_size=ppo.batch_size,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            vf_coef=ppo.value_weight,
            rollout_buffer_class=ReusedBuffer,
            policy_kwargs=PolicyKwargs(network=network),
            seed=recipe.seed,
            device=next(network.parameters()).device,
        )
        self.model.set_logger(setup.logger)
        self._callbacks = Callbacks(list(setup.callbacks))
        self._started = False

    def update(self, steps: int, rng: np.random.Generator) -> int:
        model, league = self.model, self.recipe.league
        # Stable-Baselines3 shuffles with NumPy's global generator.
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        if not self._started:
            self._start(steps)
        model.num_timesteps = steps
        self._callbacks.update_locals({"iteration": steps // (model.n_envs * model.n_steps)})
        self.stopped = not model.collect(self._callbacks)
        if not self.stopped:
            self._anneal()
            model.train()
        if not np.isfinite(model.rollout_buffer.advantages).all():
            raise InputError("training has diverged; try a lower ppo.learning_rate")
        if league and passes_multiple(steps, model.num_timesteps, league.snapshot_steps):
            self.league.freeze(self.network)
        return model.num_timesteps - steps

    def _start(self, steps: int) -> None:
        """Make the model true of a run that is `steps` old, and only then show it to callbacks."""
        model, self._started = self.model, True
        model.start(steps, self.recipe.steps)
        self._anneal()
        # The games of a resumed run are under way, and their episodes count from their beginnings.
        self._env.returns[:], self._env.lengths[:] = self.league.returns, self.league.lengths
        model._last_episode_starts = self.league.lengths == 0
        for output in model.logger.output_formats:
            if isinstance(output, TensorBoardOutputFormat):
                model.tensorboard_log = output.writer.get_logdir()
        self._callbacks.init_callback(model)
        # These are the local variables that `learn` would show.
        arguments = {
            "self": model,
            "total_timesteps": self.recipe.steps,
            "callback": self._callbacks,
            "log_interval": None,
            "tb_log_name": type(model).__name__,
            "reset_num_timesteps": steps == 0,
            "use_masking": True,
            "progress_bar": False,
        }
        self._callbacks.on_training_start(arguments, {})

    def _anneal(self) -> None:
        """Move the entropy bonus and the shaping along their lines, to where the model now is."""
        model, ppo = self.model, self.recipe.ppo
        progress = min(model.num_timesteps / self.recipe.steps, 1)
        model.ent_coef = ppo.ent_coef + (ppo.final_ent_coef - ppo.ent_coef) * progress
        if isinstance(model.env, Shaped):
            model.env.share = 1 + (self.recipe.shaping.final_share - 1) * progress

    def report(self) -> Row:
        return self.league.tally.report()

    def tables_played(self) -> list[int]:
        return self.league.played.indices()

    def snapshot(self) -> dict[str, Any]:
        return {
            "optimizer": self.model.policy.optimizer.state_dict()["state"],
            "epochs_done": self.model._n_updates,
            "league": self.league.snapshot(),
            "tally": self.league.tally.sums.tolist(),
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        optimizer = self.model.policy.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": snapshot["optimizer"]})
        self.model._n_updates = snapshot["epochs_done"]
        self.league.restore(snapshot["league"])
        self.league.tally.sums[:] = snapshot["tally"]

    def finish(self) -> None:
        self._callbacks.on_training_end()
