"""The learning algorithms, one to a file. A recipe chooses one with its key `algorithm`."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from torch import nn

from pigpen.train.algos.buta_td.algorithm import TdSelfPlay
from pigpen.train.algos.mappo import Mappo
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.logs import Row


class SelfPlay(Protocol):
    """An algorithm that plays every seat. It is made from a recipe, after torch is seeded."""

    @property
    def network(self) -> nn.Module:
        """Everything that is learnt."""

    def update(self, progress: float, rng: np.random.Generator) -> int:
        """Play and learn once, `progress` of the way through the run. Return the steps taken."""

    def report(self) -> Row:
        """The figures since the last report, with `win_rate` among them."""

    def snapshot(self) -> dict[str, Any]:
        """All else that an exact resumption needs, as tensors and plain values."""

    def restore(self, snapshot: dict[str, Any]) -> None: ...

    def player(self) -> nn.Module:
        """What is exported: a module from float observations to logits and a value."""


# `ppo` is not among these: it holds one seat, and Stable-Baselines3 runs its loop.
SELF_PLAY: dict[str, Callable[[Recipe], SelfPlay]] = {"td": TdSelfPlay, "mappo": Mappo}
