"""What stood between a game and a model in training.

A CPU is given the game's own observations. So each wrapper must be known to leave observations and
actions alone, or go into the CPU, or be refused.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium import vector
from torch import Tensor, nn

from pigpen.core.errors import InputError
from pigpen.envs.config import Config

# Classes go by name, since that is all that an environment in another process tells.
_LIBRARIES = ("gymnasium.", "pettingzoo.", "sb3_contrib.", "stable_baselines3.")
# The vector environments whose games run in other processes, and the method that reaches those.
_IN_PROCESSES = {"AsyncVectorEnv": "call", "SubprocVecEnv": "env_method"}
_NORMALISERS = {"NormalizeObservation", "VecNormalize"}
_HARMLESS = {
    # Gymnasium
    *("Env", "Wrapper", "RewardWrapper", "VectorEnv", "VectorWrapper", "VectorRewardWrapper"),
    *("SyncVectorEnv", "Autoreset", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit"),
    *("ClipReward", "NormalizeReward", "TransformReward", "DictInfoToList", "FlattenObservation"),
    *("HumanRendering", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection"),
    *("ArrayConversion", "NumpyToTorch"),
    # Stable-Baselines3
    *("VecEnv", "VecEnvWrapper", "DummyVecEnv", "ActionMasker", "Monitor", "VecMonitor"),
    *("VecCheckNan", "VecVideoRecorder"),
    # PettingZoo
    *("AECEnv", "ParallelEnv", "BaseWrapper", "BaseParallelWrapper", "OrderEnforcingWrapper"),
    *("AssertOutOfBoundsWrapper", "CaptureStdoutWrapper", "TerminateIllegalWrapper"),
    *("aec_to_parallel_wrapper", "parallel_to_aec_wrapper", "turn_based_aec_to_parallel_wrapper"),
}
# These hand their work to one method, which can be tried.
_TRIED = {"ObservationWrapper", "ActionWrapper", "VectorObservationWrapper", "VectorActionWrapper"}
_KNOWN = {*_IN_PROCESSES, *_NORMALISERS, *_HARMLESS, *_TRIED}
_PLAYING_METHODS = {"last", "observe", "reset", "step", "step_async", "step_wait"}
_SCALING_METHODS = {"normalize_obs", "observation", "observations"}
_UNEQUAL = "the games of env have different wrappers; give one of the games as env"


class Normalise(nn.Module):
    """The scaling of a normalising wrapper, with its statistics as they are now."""

    def __init__(self, moments: Any, epsilon: float, limit: float | None = None) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(moments.mean, dtype=torch.float64))
        self.spread = nn.Buffer(torch.tensor(moments.var + epsilon).double().sqrt())
        self.limit = torch.finfo().max if limit is None else float(limit)

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations - self.mean) / self.spread).float().clamp(-self.limit, self.limit)


class Wrapping(NamedTuple):
    """An environment taken apart.

    Attributes:
        configs: The settings of each game that could be reached.
        skips_forced: Whether the model was not shown the turns with one legal action.
        layers: What wraps the first game, from the inside out. A normaliser is a `Normalise`.
        closed: Whether its games were in other processes, which have ended.
    """

    configs: list[Config]
    skips_forced: bool
    layers: list[Any]
    closed: bool = False

    def scaling(self, observations: Tensor, actions: int) -> nn.Sequential:
        """What happens to the game's `observations` before the model has them."""
        steps = nn.Sequential()
        for layer in self.layers:
            if isinstance(layer, Normalise):
                steps.append(layer)
            elif not _changes_nothing(layer, steps(observations).numpy(), actions):
                raise _refusal(type(layer).__name__, "changes what the model sees or does")
        return steps

    @property
    def has_vec_normalize(self) -> bool:
        return any(_is(layer, "VecNormalize") for layer in self.layers)


def unwrap(env: Any) -> Wrapping:
    """Raises `InputError` for a wrapper that may change what the model sees or does."""
    if env is not None and not hasattr(env, "reset"):
        raise InputError(f"env must be the environment of the training, not {type(env).__name__}")
    stacks = list(_stacks(env))
    _refuse_unknown_wrappers(stacks)
    first = stacks[0]
    layers = [_as_scaling(layer) for layer in first]
    if first and _is(remote := first[0], *_IN_PROCESSES):
        if remote.closed:
            return Wrapping([], skips_forced=False, layers=layers, closed=True)
        layers[:1] = _remote_scaling(remote)
        return Wrapping(list(remote.get_attr("config")), remote.get_attr("skips_forced")[0], layers)
    # `vars` is used because a wrapper would hand an attribute's name on to the layer inside it.
    attributes = (vars(layer) for stack in stacks for layer in stack)
    games = [one for one in attributes if isinstance(one.get("config"), Config)]
    skips_forced = any(one.get("skips_forced") for one in games)
    return Wrapping([one["config"] for one in games], skips_forced, layers)


def _refuse_unknown_wrappers(stacks: list[list[Any]]) -> None:
    distinct_stacks = {tuple(map(type, stack)): stack for stack in stacks}.values()
    for stack in distinct_stacks:
        for layer in stack:
            _refuse_if_unknown(layer)
    # Only the first game's wrappers are tried, so the other games must have the same ones.
    tried = {tuple(type(one).__name__ for one in stack if _is(one, *_TRIED)) for stack in stacks}
    if len(tried) > 1:
        raise InputError(_UNEQUAL)


def _as_scaling(layer: Any) -> Any:
    """A `Normalise` for a wrapper that scales observations. Any other is returned as it is."""
    if _is(layer, *_NORMALISERS) and vars(layer).get("norm_obs", True):
        return Normalise(layer.obs_rms, layer.epsilon, vars(layer).get("clip_obs"))
    return layer


def _stacks(env: Any) -> Iterator[list[Any]]:
    """For each game within reach, all that wraps it, from the inside out."""
    if env is None:
        yield []
        return
    for inner in _directly_inside(env) or [None]:
        yield from ([*stack, env] for stack in _stacks(inner))


def _directly_inside(env: Any) -> list[Any]:
    """The one environment of a wrapper, or the several of a vector environment."""
    attributes = vars(env)
    for name in ("venv", "env", "aec_env"):
        if name in attributes:
            return [attributes[name]]
    return list(attributes.get("envs") or [])


def _is(layer: Any, *names: str) -> bool:
    """Whether the layer is of a library's class with one of these names, or inherits from one."""
    return any(_is_known(kind) and kind.__name__ in names for kind in type(layer).__mro__)


def _is_known(kind: type) -> bool:
    library = kind.__module__.startswith(_LIBRARIES) and kind.__name__ in _KNOWN
    return library or kind.__module__.startswith("pigpen.")


def _refuse_if_unknown(layer: Any) -> None:
    """A class that Pigpen does not know may add methods, but not replace those that play."""
    methods = _PLAYING_METHODS | (_SCALING_METHODS if _is(layer, *_NORMALISERS) else set())
    if any(methods & vars(kind).keys() for kind in type(layer).__mro__ if not _is_known(kind)):
        raise _refusal(type(layer).__name__, "may change what the model sees or does")


def _changes_nothing(layer: Any, observations: np.ndarray, actions: int) -> bool:
    if isinstance(layer, gymnasium.ObservationWrapper):
        return all(np.array_equal(layer.observation(one.copy()), one) for one in observations)
    if isinstance(layer, vector.VectorObservationWrapper):
        # It takes a row for each game, so only every tenth observation is tried, repeated.
        batches = (np.repeat(one[None], layer.num_envs, axis=0) for one in observations[::10])
        return all(np.array_equal(layer.observations(one.copy()), one) for one in batches)
    if isinstance(layer, gymnasium.ActionWrapper):
        return all(layer.action(action) == action for action in np.arange(actions))
    if isinstance(layer, vector.VectorActionWrapper):
        return all(np.all(layer.actions(np.full(layer.num_envs, n)) == n) for n in range(actions))
    return True


def _remote_scaling(envs: Any) -> list[Normalise]:
    """The normaliser, if any, of the first of the games that run in other processes.

    A worker dies if it is asked for an attribute that it lacks or cannot pickle. So the names of
    its wrappers are read from its `str` first.
    """
    ask = next(getattr(envs, call) for name, call in _IN_PROCESSES.items() if _is(envs, name))
    is_normalised = set()
    for text in ask("__str__"):  # Such as "<Monitor<GymnasiumEnv<pigpen/buta-v1>>>".
        names = re.findall(r"<(\w+)(?=[< ])", text)
        names = [name for name in names if name not in (*_HARMLESS, "GymnasiumEnv")]
        if names not in ([], ["NormalizeObservation"]):
            culprit = next((name for name in names if name not in _NORMALISERS), names[0])
            raise _refusal(culprit, "is in another process, where export cannot try it")
        is_normalised.add(bool(names))
    if len(is_normalised) > 1:
        raise InputError(_UNEQUAL)
    if not is_normalised.pop():
        return []
    return [Normalise(envs.get_attr("obs_rms")[0], envs.get_attr("epsilon")[0])]


def _refusal(wrapper: str, problem: str) -> InputError:
    return InputError(
        f"the wrapper {wrapper} {problem}, and cannot go into a CPU. If it changes neither "
        "observations nor actions, export with env= an environment without it. Otherwise put its "
        "step into a torch module around the policy (a recurrent one, for a stack of frames), "
        "and export that"
    )
