"""A user's model as one kind of torch module, with what is known of its training."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from pigpen.core.errors import InputError, brief


@dataclass(frozen=True)
class Model:
    # A copy of its own, from `snapshot`. If it has a `state_size`, it takes and returns a state.
    module: nn.Module
    env: Any = None
    # A policy draws its moves, and Q-values take their best.
    sample: bool = True
    # Whether it learnt without masks, where an environment replaces each masked action.
    replace_masked: bool = False
    # Only Stable-Baselines3 records the rest. `last_seen` has been through every wrapper.
    observation_space: spaces.Box | None = None
    action_space: spaces.Space[Any] | None = None
    last_seen: np.ndarray | None = None
    had_vec_normalize: bool = False


def uncompiled(module: Any) -> Any:
    """The module inside what `torch.compile` returns, which no exporter takes."""
    return getattr(module, "_orig_mod", module)


class _DetachingCopies(TorchFunctionMode):
    """Torch refuses to copy a result of training that a module has kept, such as a distribution."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def snapshot(module: nn.Module, replaced: dict[int, Any] | None = None) -> nn.Module:
    """A copy in evaluation mode, on the processor. `replaced` has stand-ins for parts, by id."""
    try:
        with _DetachingCopies():
            own: nn.Module = copy.deepcopy(uncompiled(module), dict(replaced or {}))
    except Exception as error:
        raise InputError(f"the model cannot be copied: {brief(error)}") from error
    for part in list(own.modules()):
        for name, child in list(part.named_children()):
            setattr(part, name, uncompiled(child))
    return own.cpu().eval().requires_grad_(False)


def contents(module: nn.Module) -> Iterator[bytes | str]:
    """What makes a module this one and no other: its layers, their weights and their settings."""
    for path, layer in module.named_modules():
        yield f"{path}: {type(layer).__name__}"
        # Weights may also be plain attributes, which `state_dict` would miss.
        own = dict(layer.named_parameters(recurse=False)) | dict(layer.named_buffers(recurse=False))
        for name, value in sorted((vars(layer) | own).items()):
            if isinstance(value, Tensor):
                numbers = value.detach().cpu().to_dense().flatten().contiguous()
                yield from (name, numbers.view(torch.uint8).numpy().tobytes())
            elif isinstance(value, np.ndarray):
                yield from (name, value.tobytes())
            elif isinstance(value, int | float | str):
                yield f"{name}={value}"
