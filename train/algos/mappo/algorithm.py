"""The algorithm `mappo`: multi-agent PPO, with one policy in every seat that the learner holds.

Each seat has its own trajectory. Where luck would drown what a decision is worth, a central critic
that sees all hands judges it instead of the policy's own value. Only the policy is exported.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from pigpen.core.errors import InputError
from pigpen.core.memory import require_memory
from pigpen.envs.layout import RECENT
from pigpen.envs.trajectories import Estimates
from pigpen.train.algos.base import Algorithm, Row, Setup, checked_device
from pigpen.train.algos.distribution import MaskedDistribution, to_numpy
from pigpen.train.algos.mappo.critic import critic_part
from pigpen.train.algos.mappo.losses import LossInputs, checked_term, masked_log_probs, policy_loss
from pigpen.train.algos.mappo.optimizers import Optimizers, hidden_matrices
from pigpen.train.algos.mappo.rollout import (
    Minibatch,
    Samples,
    Step,
    estimate,
    minibatches_of_sequences,
    minibatches_of_steps,
    scaled_advantages,
)
from pigpen.train.algos.mappo.seats import Decisions, LearnerSeats
from pigpen.train.algos.mappo.settings import MappoSettings
from pigpen.train.algos.recipe import PolicyRecipe
from pigpen.train.networks.kinds import build_network
from pigpen.train.networks.mlp import Critic
from pigpen.train.networks.recurrent import Recurrent, initial_state, step
from pigpen.train.networks.shared import SharedNetwork

_CRITIC_WIDTHS = 48, 32


class MappoRecipe(PolicyRecipe):
    """A recipe for Pigpen's own PPO, which learns in every seat, in one seat, or in both ways."""

    fixed_keys = (
        *PolicyRecipe.fixed_keys,
        "mappo.n_envs",
        "mappo.self_play",
        "mappo.central_critic",
        "mappo.muon",
    )
    takes_workers = True

    mappo: MappoSettings = Field(MappoSettings.parse({}), description="The algorithm's settings.")

    @model_validator(mode="after")
    def _each_worker_has_a_game(self) -> Self:
        if self.mappo.n_envs < self.workers:
            raise ValueError(
                f"mappo.n_envs counts the games of all workers, so with {self.workers} workers it "
                f"cannot be {self.mappo.n_envs}"
            )
        return self

    def make_network(self) -> nn.Module:
        config = self.config()
        network = nn.ModuleDict({"policy": build_network(config, self.network)})
        if self.mappo.central_critic:
            network["critic"] = Critic(critic_part(config.game).SIZE, *_CRITIC_WIDTHS)
        return network

    def player(self, network: nn.Module) -> nn.Module:
        return network.get_submodule("policy")

    def make_algorithm(self, network: nn.Module, setup: Setup) -> Algorithm:
        return Mappo(self, network.to(checked_device(self.device)), setup)

    def check_machine(self) -> None:
        checked_device(self.device)
        self.mappo.load_extra_loss()
        config, mappo = self.config(), self.mappo
        numbers = config.encoder.size + config.encoder.n_actions + critic_part(config.game).SIZE
        seats = mappo.n_envs * (config.table.players if mappo.self_play else 1)
        require_memory("mappo.n_envs × mappo.n_steps", 4 * numbers * seats * mappo.n_steps)


class _Pass(NamedTuple):
    """What the networks were given for some turns, and what they answered."""

    observations: Any
    critic_inputs: Tensor
    states: Tensor
    logits: Tensor
    values: np.ndarray  # These are the critic's, if there is one.
    next_states: Tensor


class Mappo(Algorithm):
    """An update plays a rollout, works out its returns, and learns from each minibatch once.

    Each worker plays its share of the games, and so holds a share of every minibatch.
    """

    def __init__(self, recipe: MappoRecipe, network: nn.Module, setup: Setup) -> None:
        config, settings = recipe.config(), recipe.mappo
        self.recipe, self.settings, self.network = recipe, settings, network
        self.policy, self.workers = recipe.player(network), setup.workers
        self._players = config.table.players
        self.critic = network.get_submodule("critic") if settings.central_critic else None
        part = critic_part(config.game)
        self.seats = LearnerSeats(
            recipe,
            settings,
            setup.opponents,
            setup.workers,
            every_turn=isinstance(self.policy, Recurrent) or config.memory == RECENT,
            critic=part if self.critic else None,
        )
        self._reward_ends_return = config.reward in part.REWARDS_THAT_END_A_RETURN
        self._extra_loss = settings.load_extra_loss()
        for_muon = hidden_matrices(network, self.policy) if settings.muon else []
        self._optimizers = Optimizers(network, for_muon, settings.muon_momentum, self.workers)
        self._states = initial_state(self.policy, self.seats.slots)
        # These add up the losses of the minibatches since the last report.
        self._loss_sums: dict[str, float] = {}
        self._minibatches_summed = 0

    def update(self, steps: int, rng: np.random.Generator) -> int:
        self.network.eval()
        with torch.no_grad():
            rollout = [self._play(rng) for _ in range(self.settings.n_steps)]
            estimates = self._estimates(rollout)
        if not np.isfinite(estimates.returns).all():
            raise InputError("training has diverged; try a lower mappo.learning_rate")
        scaled, turns = scaled_advantages(
            rollout, estimates.advantages, self._players, self.workers
        )

        self.network.train()
        progress = steps / self.recipe.steps
        for minibatch in self._minibatches(rollout, estimates._replace(advantages=scaled), rng):
            losses = self.backward(minibatch, progress)
            self._optimizers.step(self.settings.learning_rate * (1 - progress))
            for name, loss in losses.items():
                self._loss_sums[name] = self._loss_sums.get(name, 0) + float(loss)
            self._minibatches_summed += 1
        self._share_buffers()
        return turns

    def _share_buffers(self) -> None:
        """Give all workers the owner's statistics, such as those of a user's batch norm."""
        stored = self.network.state_dict()
        if buffers := [one for name, one in self.network.named_buffers() if name in stored]:
            for buffer, owners in zip(buffers, self.workers.broadcast(buffers), strict=True):
                buffer.copy_(owners)

    def _play(self, rng: np.random.Generator) -> Step:
        """Draw a move for each of the learner's turns, and play one step of all games."""
        turns = self.seats.decisions()
        asked = self._ask_networks(turns)
        distribution = MaskedDistribution(to_numpy(asked.logits), turns.masks)
        actions = distribution.draw(rng.random(len(turns.slots), np.float32))
        rewards, ended = self.seats.step(actions)
        if isinstance(self.policy, Recurrent):
            self._states[self._tensor(turns.slots)] = asked.next_states
            self._states.masked_fill_(self._tensor(ended)[:, None], 0)
        samples = Samples(
            asked.observations,
            asked.critic_inputs,
            asked.states,
            turns.masks,
            actions,
            distribution.log_probs(actions),
        )
        return Step(samples, turns.slots, turns.seats_left, asked.values, rewards, ended)

    def _ask_networks(self, turns: Decisions) -> _Pass:
        observations: Any = self._tensor(turns.observations)
        # Keeping the features for the learning pass saves about a sixth of the time. A user's loss
        # is given the observations themselves.
        if isinstance(self.policy, SharedNetwork) and not self._extra_loss:
            observations = self.policy.describe(observations)
        critic_inputs = self._tensor(turns.critic_inputs)
        states = self._states.index_select(0, self._tensor(turns.slots))
        logits, own_values, next_states = step(self.policy, observations, states)
        values = to_numpy(self.critic(critic_inputs) if self.critic else own_values)
        return _Pass(observations, critic_inputs, states, logits, values, next_states)

    def _estimates(self, rollout: list[Step]) -> Estimates:
        turns = self.seats.decisions()
        values, gae_lambda = self._ask_networks(turns).values, self.settings.gae_lambda
        return estimate(rollout, turns.slots, values, gae_lambda, self._reward_ends_return)

    def _minibatches(
        self, rollout: list[Step], estimates: Estimates, rng: np.random.Generator
    ) -> Iterator[Minibatch]:
        if isinstance(self.policy, Recurrent):
            return minibatches_of_sequences(rollout, estimates, rng, self.workers)
        return minibatches_of_steps(rollout, estimates, rng)

    def backward(self, minibatch: Minibatch, progress: float) -> dict[str, float]:
        """Give the weights the gradient of a minibatch's loss, and return its terms for the log.

        The loss is PPO's clipped loss, less the entropy bonus, plus `value_weight` times each
        value's mean squared error, plus the user's term. For speed, the gradients of the first
        three at the networks' outputs are written out, so that autograd sees only the layers.
        """
        samples, advantages, returns, turn_sizes = minibatch
        settings = self.settings
        if isinstance(self.policy, Recurrent):
            logits, values = self.policy.unroll(samples.observations, turn_sizes, samples.states)
        else:
            logits, values = self.policy(samples.observations)

        distribution = MaskedDistribution(to_numpy(logits), samples.masks)
        ent_coef = settings.ent_coef * (1 - progress)
        ppo = policy_loss(
            distribution, samples.actions, samples.log_probs, advantages, settings.clip, ent_coef
        )
        losses = {"policy_gradient_loss": ppo.clipped_loss, "entropy_loss": -ppo.entropy}
        outputs, gradients = [logits], [self._tensor(ppo.gradient)]

        # Beside a critic the policy's own value judges nothing, but it becomes the CPU's `value`.
        # The log gets the loss of the last one here, which is the one that judges.
        for estimates in [values, self.critic(samples.critic_inputs)] if self.critic else [values]:
            errors = to_numpy(estimates) - returns
            losses["value_loss"] = errors @ errors / len(errors)
            outputs.append(estimates)
            gradients.append(self._tensor(2 * settings.value_weight / len(errors) * errors))

        if self._extra_loss:
            inputs = self._loss_inputs(minibatch, logits, values, progress)
            term = checked_term(self._extra_loss, inputs)
            losses["extra_loss"] = term.item()
            outputs.append(term)
            gradients.append(torch.ones_like(term))

        self._optimizers.clear_gradients()
        torch.autograd.backward(outputs, gradients)
        return losses

    def _loss_inputs(
        self, minibatch: Minibatch, logits: Tensor, values: Tensor, progress: float
    ) -> LossInputs:
        samples = minibatch.samples
        masks = self._tensor(samples.masks != 0)
        return LossInputs(
            observations=samples.observations.float(),
            masks=masks,
            actions=self._tensor(samples.actions),
            logits=logits,
            log_probs=masked_log_probs(logits, masks),
            old_log_probs=self._tensor(samples.log_probs),
            values=values,
            returns=self._tensor(minibatch.returns),
            advantages=self._tensor(minibatch.advantages),
            policy=self.policy,
            progress=progress,
        )

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._states.device)

    def report(self) -> Row:
        sums = torch.tensor(list(self._loss_sums.values()), dtype=torch.float64)
        self.workers.mean(sums)
        self.workers.sum(torch.from_numpy(self.seats.tally.sums))
        means = (sums / self._minibatches_summed).tolist()
        losses = {f"train/{name}": mean for name, mean in zip(self._loss_sums, means, strict=True)}
        self._loss_sums, self._minibatches_summed = {}, 0
        return self.seats.tally.report() | losses

    def tables_played(self) -> list[int]:
        return [index for part in self.seats.parts for index in part.played.indices()]

    def snapshot(self) -> dict[str, Any]:
        return self._optimizers.snapshot() | {
            "games": [part.snapshot() for part in self.seats.parts],
            "tally": self.seats.tally.sums.tolist(),
            "loss_sums": self._loss_sums,
            "minibatches_summed": self._minibatches_summed,
            "states": self._states,
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.restore_learning(snapshot)
        for part, saved in zip(self.seats.parts, snapshot["games"], strict=True):
            part.restore(saved)
        self.seats.tally.sums[:] = snapshot["tally"]
        self._loss_sums = snapshot["loss_sums"]
        self._minibatches_summed = snapshot["minibatches_summed"]
        if isinstance(self.policy, Recurrent):
            self._states.copy_(snapshot["states"])

    def restore_learning(self, snapshot: dict[str, Any]) -> None:
        momentum = self.settings.muon_momentum
        self._optimizers = Optimizers.restored(self.network, snapshot, momentum, self.workers)
