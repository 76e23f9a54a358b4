"""Measuring an agent in the middle of its training, without changing how that training goes on."""

import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent


@contextmanager
def isolated(agents: Iterable[Any], seed: int) -> Iterator[None]:
    """Seed the global generators and put the agents' torch modules in evaluation mode, for a while.

    Afterwards these are as they were, and so are the generators among the agents' attributes.
    """
    torch = sys.modules.get("torch")  # A program that does not use torch is spared its import.
    with ExitStack() as undo:
        _seed_global_generators(seed, torch, undo)
        for part in (part for agent in agents for part in _parts(agent)):
            if torch and isinstance(part, torch.nn.Module):
                # Each layer gets its own mode back, because the user may have frozen some.
                for layer in part.modules():
                    undo.callback(setattr, layer, "training", layer.training)
                    layer.training = False
            else:
                _keep_state(part, torch, undo)
        yield


def _parts(agent: Any) -> list[Any]:
    """The user's object behind an agent or a bound method, and that object's attributes."""
    policy = getattr(agent, "policy", None) if isinstance(agent, Agent) else agent
    owner = getattr(policy, "__self__", policy)
    return [owner, *getattr(owner, "__dict__", {}).values()]


def _seed_global_generators(seed: int, torch: Any, undo: ExitStack) -> None:
    undo.callback(random.setstate, random.getstate())
    random.seed(seed)
    undo.callback(np.random.set_state, np.random.get_state(legacy=False))  # noqa: NPY002
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch:
        for generator in (torch.default_generator, *torch.cuda.default_generators):
            _keep_state(generator, torch, undo)
            generator.manual_seed(seed)


def _keep_state(part: Any, torch: Any, undo: ExitStack) -> None:
    """If `part` is a random generator, have `undo` put its state back."""
    if isinstance(part, np.random.Generator):
        undo.callback(setattr, part.bit_generator, "state", part.bit_generator.state)
    elif type(part) is random.Random:
        undo.callback(part.setstate, part.getstate())
    elif isinstance(part, np.random.RandomState) or (torch and isinstance(part, torch.Generator)):
        undo.callback(part.set_state, part.get_state())
