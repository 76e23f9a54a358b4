"""What a model was trained in: the game, the encoding, and the wrappers in between.

A CPU is given the game's own observations. So each wrapper that changes them must either go into
the CPU or be refused.
"""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces, vector, wrappers
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize
from torch import Tensor, nn

from pigpen.core.errors import InputError
from pigpen.envs.config import Config
from pigpen.envs.registry import game_ids, get_game
from pigpen.games.options import Rules
from pigpen.train.exporting.trained import Trained

_NORMALISERS = (VecNormalize, wrappers.NormalizeObservation, wrappers.vector.NormalizeObservation)
# Wrappers from these modules change observations and actions only by the methods tried below.
_KNOWN_MODULES = (
    "gymnasium.",
    "pettingzoo.utils.conversions",
    "pettingzoo.utils.env",
    "pigpen.",
    "sb3_contrib.",
    "stable_baselines3.",
)
_PLAYING_METHODS = {"last", "observe", "reset", "step", "step_wait"}
_ADVICE = "put that step into a torch module around the policy, and export the module"


def layers_of(env: Any) -> list[Any]:
    """An environment and all that it wraps, outermost first. A list of games gives its first."""
    if env is None:
        return []
    own = getattr(env, "__dict__", {})
    inner = [own[name] for name in ("venv", "env") if name in own] or own.get("envs") or [None]
    return [env, *layers_of(inner[0])]


def configs_of(env: Any) -> list[Config]:
    """The settings of the Pigpen games inside `env`, where they can be reached."""
    found = []
    for layer in layers_of(env):
        if isinstance(layer, SubprocVecEnv):
            if not layer.closed and layer.has_attr("config"):
                found += layer.get_attr("config")
        else:
            games = [game.unwrapped for game in getattr(layer, "__dict__", {}).get("envs", ())]
            found += [getattr(one, "__dict__", {}).get("config") for one in games or [layer]]
    return [config for config in found if isinstance(config, Config)]


def config_for(model: Trained, game: str | None, options: dict[str, str]) -> Config:
    """The game, memory and encoding: as given, else as the environment or the model's size says."""
    own = next(iter(configs_of(model.env)), None)
    if own and (game is None or get_game(game).name == own.game.name):
        known = {"memory": own.memory, "encoding": own.encoding}
        return replace(Config.parse(own.game.id, known | options), table=own.table)
    if game is None and not isinstance(model.policy, BasePolicy):
        raise InputError('say which game the module plays, as in game="buta-v1", or give its env')
    usual = [Config.parse(name, options) for name in ([game] if game else game_ids())]
    # A cards model belongs to v0 and a relative one to v1, so each version's own encoding is first.
    candidates = usual + [
        Config.parse(one.game.id, {"memory": memory, "encoding": encoding} | options)
        for any_encoding in (False, True)
        for one in usual
        for encoding in (one.game.encodings if any_encoding else [one.encoding])
        for memory in one.game.layout.memories
    ]
    fitting = next((one for one in candidates if _fits(model.policy, one)), None)
    if fitting is None and game is None:
        raise InputError(f"no game of Pigpen has the model's {model.policy.observation_space}")
    return fitting or usual[0]


def tables_of(model: Trained, config: Config) -> list[Rules]:
    own = configs_of(model.env)
    return list(dict.fromkeys(one.table for one in own if one.game is config.game))


def _fits(policy: nn.Module, config: Config) -> bool:
    shape = config.observation_space().shape
    if isinstance(policy, BasePolicy):
        actions = spaces.Discrete(len(config.game.actions))
        return policy.observation_space.shape == shape and policy.action_space == actions
    with suppress(Exception):
        answer_of(policy, policy, np.zeros((2, *shape)))
        return True
    return False


def answer_of(policy: nn.Module, call: Any, observations: np.ndarray) -> Any:
    """What `call` returns while `policy` is in evaluation mode. It is then left as it was."""
    device = next(policy.parameters(), torch.zeros(0)).device
    modes = {part: part.training for part in policy.modules()}
    try:
        policy.eval()
        with torch.no_grad():
            return call(torch.tensor(observations, dtype=torch.float32, device=device))
    finally:
        for part, training in modes.items():
            part.training = training


class Normalise(nn.Module):
    """The scaling of a normalising wrapper, with its statistics as they are now."""

    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        moments = wrapper.obs_rms
        self.mean = nn.Buffer(torch.tensor(moments.mean, dtype=torch.float64))
        self.spread = nn.Buffer(torch.tensor(moments.var + wrapper.epsilon).double().sqrt())
        self.limit = float(vars(wrapper).get("clip_obs", torch.finfo().max))

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations - self.mean) / self.spread).float().clamp(-self.limit, self.limit)


def scaling_of(model: Trained, config: Config, observations: np.ndarray) -> nn.Sequential:
    """What the wrappers do to `observations`, which are the game's, before the model has them."""
    scaling = nn.Sequential()
    for layer in reversed(layers_of(model.env)):
        if not isinstance(layer, _NORMALISERS):
            _check_wrapper(layer, observations, len(config.game.actions))
        elif vars(layer).get("norm_obs", True):
            scaling.append(Normalise(layer))
    if not scaling:
        _check_unscaled(model, config)
    return scaling


def _check_wrapper(layer: Any, observations: np.ndarray, actions: int) -> None:
    name, kind, numbers = type(layer).__name__, type(layer), np.arange(actions)
    if isinstance(layer, gymnasium.ObservationWrapper):
        same = all(np.array_equal(layer.observation(one.copy()), one) for one in observations)
    elif isinstance(layer, vector.VectorObservationWrapper):
        batches = (np.repeat(one[None], layer.num_envs, axis=0) for one in observations[::10])
        same = all(np.array_equal(layer.observations(one.copy()), one) for one in batches)
    elif isinstance(layer, gymnasium.ActionWrapper):
        same = all(layer.action(number) == number for number in numbers)
    elif isinstance(layer, vector.VectorActionWrapper):
        same = all(np.all(layer.actions(np.full(layer.num_envs, n)) == n) for n in numbers)
    else:
        same = True
        unknown = [one for one in kind.__mro__ if not one.__module__.startswith(_KNOWN_MODULES)]
        if any(_PLAYING_METHODS & vars(one).keys() for one in unknown):
            _warn(
                f"the CPU plays without the wrapper {name}; if that changes observations or "
                f"actions, {_ADVICE}"
            )
    if not same:
        raise InputError(
            f"the wrapper {name} changes what the model sees or does, and cannot go into a CPU; "
            + _ADVICE
        )
    if isinstance(layer, SubprocVecEnv) and not layer.closed:
        changers = gymnasium.ObservationWrapper, gymnasium.ActionWrapper
        if any(layer.env_is_wrapped(changer, [0])[0] for changer in changers):
            _warn("the CPU plays without the observation and action wrappers in a SubprocVecEnv")


def _check_unscaled(model: Trained, config: Config) -> None:
    """Look for signs of a wrapper that the model no longer has."""
    if not isinstance(model.policy, BasePolicy):
        return
    own: Any = model.policy.observation_space
    space = config.observation_space()
    if not (np.allclose(own.low, space.low) and np.allclose(own.high, space.high)):
        raise InputError(
            f"the model's observation space, {own}, is not the game's, so it was trained under "
            "a wrapper such as NormalizeObservation; load it with that environment: "
            "load(path, env=env)"
        )
    if model.last_seen is not None and not _are_observations(model.last_seen, config):
        raise InputError(
            "the model was trained on changed observations, most likely by a VecNormalize, whose "
            "statistics are not in a .zip; load it with them: "
            "load(path, env=VecNormalize.load(statistics, env))"
        )
    attached = any(isinstance(layer, VecNormalize) for layer in layers_of(model.env))
    if model.had_vec_normalize and model.last_seen is None and not attached:
        _warn("the CPU plays without the VecNormalize that the model was trained under")


def _are_observations(seen: np.ndarray, config: Config) -> bool:
    space, relative = config.observation_space(), config.relative
    if not ((seen >= space.low) & (seen <= space.high)).all():
        return False
    return np.allclose(relative.scaled(relative.unscaled(seen)) if relative else seen.round(), seen)


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=2)
