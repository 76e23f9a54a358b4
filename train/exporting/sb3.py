"""Stable-Baselines3's models and `.zip` files, as plain torch modules."""

import copy
import zipfile
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from pigpen.agents.exported import MAX_BYTES
from pigpen.agents.trust import require_trust
from pigpen.core.errors import InputError, describe_error
from pigpen.core.files import read_bytes
from pigpen.train.exporting.models import Model, snapshot, uncompiled

_TRIAL_ROWS = 8


def read_sb3(given: Any) -> Model:
    """From an algorithm, its policy, or the path of its `.zip`."""
    if isinstance(given, str | PathLike):
        return _model(*_from_zip(Path(given).expanduser()))
    if isinstance(given, BaseAlgorithm):
        return _model(uncompiled(given.policy), vars(given))
    if isinstance(given, BasePolicy):
        return _model(given, {})
    raise InputError(
        "export takes a Stable-Baselines3 model, its .zip or a torch module, "
        f"not {type(given).__name__}"
    )


def _from_zip(path: Path) -> tuple[BasePolicy, dict[str, Any]]:
    """Build the policy alone: an algorithm's `load` also seeds the caller's random numbers."""
    content = BytesIO(read_bytes(path, MAX_BYTES))
    if not zipfile.is_zipfile(content):
        raise InputError(f"{path} is damaged, or is not the .zip of a Stable-Baselines3 model")
    require_trust(path)
    try:
        data, weights, _ = load_from_zip_file(content, device="cpu")
        if not data or "policy" not in weights:
            raise ValueError("it holds no policy")
        with torch.random.fork_rng(devices=[]):
            policy = data["policy_class"](
                data["observation_space"],
                data["action_space"],
                lambda _: 0.0,  # The schedule of the learning rate, which is never used.
                **data["policy_kwargs"],
            )
        stored: Any = weights["policy"]
        # `torch.compile` puts a prefix into the names of the weights.
        policy.load_state_dict({name.replace("_orig_mod.", ""): stored[name] for name in stored})
    except Exception as error:  # Unpickling runs the file's own code, which may raise anything.
        raise InputError(
            f"{path} cannot be loaded as a Stable-Baselines3 model: {describe_error(error)}"
        ) from error
    return policy, data


def _model(policy: Any, algorithm: dict[str, Any]) -> Model:
    """`algorithm` holds the attributes of the algorithm, which are also what a `.zip` stores."""
    if not isinstance(policy.observation_space, spaces.Box):
        raise InputError(
            "the model must take the plain observation vector, as the Gymnasium view gives it "
            'and PettingZoo does with mask_in="info"'
        )
    q_values = isinstance(policy, DQNPolicy | QRDQNPolicy)
    return Model(
        _as_module(policy),
        algorithm.get("env"),
        sample=not q_values,
        replace_masked=not isinstance(policy, MaskableActorCriticPolicy),
        observation_space=policy.observation_space,
        action_space=policy.action_space,
        last_seen=algorithm.get("_last_obs"),
        # An off-policy algorithm keeps original observations with or without a VecNormalize.
        had_vec_normalize=not q_values and algorithm.get("_last_original_obs") is not None,
    )


def _as_module(policy: Any) -> nn.Module:
    if isinstance(policy, DQNPolicy):
        return snapshot(policy.q_net)
    if isinstance(policy, QRDQNPolicy):
        return _MeanOfQuantiles(snapshot(policy.quantile_net))
    if not isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy):
        raise InputError(
            f"cannot export a {type(policy).__name__}; "
            "export takes actor-critic policies, DQN and QR-DQN"
        )
    # The distribution holds the last batch of the training, which torch cannot copy.
    stand_ins = {id(policy.optimizer): None, id(policy.action_dist): copy.copy(policy.action_dist)}
    kind = _Recurrent if isinstance(policy, RecurrentActorCriticPolicy) else _ActorCritic
    return kind(snapshot(policy, stand_ins))


class _MeanOfQuantiles(nn.Module):
    def __init__(self, quantiles: nn.Module) -> None:
        super().__init__()
        self.quantiles = quantiles

    def forward(self, observations: Tensor) -> Tensor:
        return torch.mean(self.quantiles(observations), dim=1)


class _ActorCritic(nn.Module):
    """A policy's layers alone: its `forward` builds a distribution, which does not export."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.policy = policy
        if isinstance(policy.action_space, spaces.Discrete):  # No other space fits a game.
            self._refuse_if_policy_differs()

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(*self.features(observations))

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        actor = self.policy.pi_features_extractor(observations)
        return actor, self.policy.vf_features_extractor(observations)

    def heads(self, actor: Tensor, critic: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.policy.mlp_extractor
        logits = self.policy.action_net(hidden.forward_actor(actor))
        return logits, self.policy.value_net(hidden.forward_critic(critic))

    def logits_and_distribution(self, observations: Tensor) -> tuple[Tensor, Any]:
        """This module's logits, and the distribution that the policy itself gives."""
        return self(observations)[0], self.policy.get_distribution(observations)

    def _refuse_if_policy_differs(self) -> None:
        """A subclass may get from its layers to its moves in a way of its own."""
        name, shape = type(self.policy).__name__, self.policy.observation_space.shape
        observations = torch.rand(_TRIAL_ROWS, *shape, generator=torch.Generator().manual_seed(0))
        advice = "put its steps into a torch module that returns logits, and export that"
        try:
            logits, own = self.logits_and_distribution(observations)
        except Exception as error:
            raise InputError(
                f"the layers of {name} fail: {describe_error(error)}; {advice}"
            ) from error
        if not torch.allclose(logits.softmax(1), own.distribution.probs, atol=1e-5):
            raise InputError(f"{name} does not choose by its layers alone; {advice}")


class _Recurrent(_ActorCritic):
    """The state holds the hidden and the cell values of the actor's LSTM, and then the critic's."""

    @property
    def state_size(self) -> int:
        layers, _, width = self.policy.lstm_hidden_state_shape
        lstms = 1 if self.policy.lstm_critic is None else 2
        return int(lstms * 2 * layers * width)  # Each has hidden values and cell values.

    def forward(self, observations: Tensor, state: Tensor) -> tuple[Tensor, ...]:  # type: ignore[override]
        policy = self.policy
        actor, critic = self.features(observations)
        lstm_states = self._split(state)
        # An LSTM takes a sequence, and `[None]` makes each turn a sequence of one.
        actor, next_states = policy.lstm_actor(actor[None], lstm_states[:2])
        if policy.lstm_critic is not None:
            critic, next_critic_states = policy.lstm_critic(critic[None], lstm_states[2:])
            next_states += next_critic_states
        else:
            critic = actor if policy.shared_lstm else policy.critic(critic)[None]
        next_state = torch.cat(next_states).transpose(0, 1).flatten(1)
        return *self.heads(actor[0], critic[0]), next_state

    def _split(self, state: Tensor) -> tuple[Tensor, ...]:
        """The flat state as the LSTMs take it, each part of shape (layers, batch, width)."""
        layers, _, width = self.policy.lstm_hidden_state_shape
        by_layer = state.reshape(-1, self.state_size // width, width).transpose(0, 1)
        return tuple(by_layer.split(layers))

    def logits_and_distribution(self, observations: Tensor) -> tuple[Tensor, Any]:
        """Both are of a second turn, so that the state is not all zeros."""
        _, _, state = self(observations, torch.zeros(_TRIAL_ROWS, self.state_size))
        actor_state, episode_starts = self._split(state)[:2], torch.zeros(_TRIAL_ROWS)
        own, _ = self.policy.get_distribution(observations, actor_state, episode_starts)
        return self(observations, state)[0], own
