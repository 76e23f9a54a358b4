"""A user's model as one kind of torch module, with what is known of its training."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from pigpen.core.errors import InputError, describe_error


@dataclass(frozen=True)
class Model:
    """A model that is ready for export.

    Attributes:
        module: A copy from `snapshot`. If it has a `state_size`, it takes and returns a state.
        env: The environment of its training, with all wrappers, if that is known.
        sample: Whether it draws its moves, as a policy does, or takes the best, as Q-values do.
        replace_masked: Whether it learnt without masks, while an environment replaced each masked
            action by the fallback.
        observation_space: Its own. Only Stable-Baselines3 records this and the next three.
        action_space: Its own.
        last_seen: The last observations of its training, which have been through every wrapper.
        had_vec_normalize: Whether it was trained under a `VecNormalize`.
    """

    module: nn.Module
    env: Any = None
    sample: bool = True
    replace_masked: bool = False
    observation_space: spaces.Box | None = None
    action_space: spaces.Space[Any] | None = None
    last_seen: np.ndarray | None = None
    had_vec_normalize: bool = False


def uncompiled(module: Any) -> Any:
    """The module inside what `torch.compile` returns, which no exporter takes."""
    return getattr(module, "_orig_mod", module)


class _DetachingCopies(TorchFunctionMode):
    """Lets a module be copied although it has kept a result of training, such as a distribution.

    Torch refuses to copy a tensor that has a gradient's history, so the copy leaves that out.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def snapshot(module: nn.Module, replaced: dict[int, Any] | None = None) -> nn.Module:
    """A copy in evaluation mode, on the processor. `replaced` has stand-ins for parts, by id."""
    try:
        # Without `no_grad`, the copied weights of a TorchScript module would stay tied to the old.
        with torch.no_grad(), _DetachingCopies():
            own: nn.Module = copy.deepcopy(uncompiled(module), dict(replaced or {}))
    except Exception as error:
        raise InputError(f"the model cannot be copied: {describe_error(error)}") from error
    for layer in list(own.modules()):
        for name, child in list(layer.named_children()):
            if uncompiled(child) is not child:
                setattr(layer, name, uncompiled(child))
    for parameter in own.parameters():  # TorchScript refuses `requires_grad_` on a whole module.
        parameter.requires_grad_(False)
    return own.cpu().eval()


def has_torchscript(module: nn.Module) -> bool:
    return any(isinstance(layer, torch.jit.ScriptModule) for layer in module.modules())
