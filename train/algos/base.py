"""What the training loop needs of an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import get_device
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.core.errors import InputError, describe_error
from pigpen.train.algos.workers import ALONE, Workers

# One row of a run's log, from the names of columns to their values.
Row = dict[str, Any]


class Setup(NamedTuple):
    """What a run gives its algorithm, besides the recipe."""

    opponents: Sequence[Agent]
    logger: Logger
    callbacks: Sequence[BaseCallback] = ()
    workers: Workers = ALONE


class Algorithm(ABC):
    """A learner with its games. The loop calls `update` until the recipe's steps are taken.

    Each worker of a run has one, and the loop makes the same calls on all of them. They begin with
    the same weights, and deal their games from `workers.own_seed(recipe.seed)`. A run keeps only
    the owner's weights, so a snapshot must hold whatever a worker's own differ by.
    """

    network: nn.Module  # It holds everything that is learnt.
    stopped = False  # An algorithm sets this to end the run early.

    @abstractmethod
    def update(self, steps: int, rng: np.random.Generator) -> int:
        """Play and learn once, `steps` into the run. Return the steps that all workers took.

        Every worker must return the same number. `rng` and torch's generator are its own.
        """

    @abstractmethod
    def report(self) -> Row:
        """The figures of all workers since the last report, with `win_rate` among them."""

    @abstractmethod
    def tables_played(self) -> list[int]:
        """The indices of those of the recipe's tables at which this worker has dealt a game."""

    @abstractmethod
    def snapshot(self) -> dict[str, Any]:
        """All that this worker needs to resume exactly, besides `network`.

        It is made of tensors and plain data. Taking it must not change how the run goes on.
        """

    @abstractmethod
    def restore(self, snapshot: dict[str, Any]) -> None:
        """Go back to this worker's `snapshot`, before the first update of a resumed run."""

    def restore_learning(self, snapshot: dict[str, Any]) -> None:
        """Resume with another number of workers, each of which is given the owner's `snapshot`.

        This takes over what does not belong to the games, such as the optimisers. The games stay
        as they were newly dealt.
        """
        raise NotImplementedError

    def finish(self) -> None:  # noqa: B027
        """Do whatever is left to do after the last update."""


def checked_device(name: str) -> str:
    """The device that `name` stands for, once a small computation has worked on it."""
    device = str(get_device(name)) if name == "auto" else name
    try:
        torch.ones(1, device=device).add(1).item()
    except Exception as error:  # Each kind of device raises its own type of error.
        chosen = ", which 'auto' chose," if name == "auto" else ""
        raise InputError(
            f"device {device!r}{chosen} is not available: {describe_error(error)}; "
            "try --set device=cpu"
        ) from None
    return device


def passes_multiple(before: int, after: int, interval: int) -> bool:
    """Whether a count that goes from `before` to `after` reaches a multiple of `interval`."""
    return after // interval > before // interval
