"""A user's model, with what it remembers of its training."""

import zipfile
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file
from torch import nn

from pigpen.agents.exported import MAX_BYTES
from pigpen.core.errors import InputError, brief
from pigpen.core.files import read_bytes


class Trained(NamedTuple):
    policy: nn.Module
    env: Any = None
    steps: int = 0
    # The observations that it was given last, after every wrapper.
    last_seen: Any = None
    # Whether it once had a `VecNormalize`, which may have scaled the rewards alone.
    had_vec_normalize: bool = False


def trained(model: Any) -> Trained:
    if isinstance(model, str | PathLike):
        return _from_zip(Path(model).expanduser())
    if isinstance(model, BaseAlgorithm):
        # An off-policy model keeps original observations with or without a VecNormalize.
        normalised = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
        return Trained(model.policy, model.env, model.num_timesteps, model._last_obs, normalised)
    if isinstance(model, nn.Module):
        return Trained(model)
    raise InputError(
        "export takes a Stable-Baselines3 model, its .zip or a torch module, "
        f"not {type(model).__name__}"
    )


def _from_zip(path: Path) -> Trained:
    """Build the policy alone: an algorithm's `load` also seeds the caller's random numbers."""
    content = BytesIO(read_bytes(path, MAX_BYTES))
    if not zipfile.is_zipfile(content):
        raise InputError(f"{path} is damaged, or is not the .zip of a Stable-Baselines3 model")
    try:
        data, weights, _ = load_from_zip_file(content, device="cpu")
        if not data or "policy" not in weights:
            raise ValueError("it holds no policy")
        spaces = data["observation_space"], data["action_space"]
        with torch.random.fork_rng(devices=[]):
            policy = data["policy_class"](*spaces, lambda _: 0.0, **data["policy_kwargs"])
        policy.load_state_dict(weights["policy"])
    except Exception as error:  # Unpickling runs the file's own code, which may raise anything.
        raise InputError(
            f"{path} cannot be loaded as a Stable-Baselines3 model: {brief(error)}"
        ) from error
    return Trained(policy, None, data.get("num_timesteps", 0), data.get("_last_obs"))
