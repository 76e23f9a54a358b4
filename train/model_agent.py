"""Stable-Baselines3 models as agents. `agents.loader` finds this module by its name."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.core.errors import AgentError, InputError
from pigpen.games.options import Rules
from pigpen.train.cpu_module import prepare_model
from pigpen.train.exporting import onnx_file
from pigpen.train.trained import from_zip, trained


class ModelAgent(Agent):
    """A copy of a model as it is now, which plays as its exported CPU would.

    It plays through torch, because exporting takes seconds and a learning curve needs many copies.
    """

    def __init__(self, name: str, model: Any, seed: int | None = 0) -> None:
        self._prepared = prepare_model(trained(model))
        super().__init__(name, self._prepared.config.game, self._prepared.config.memory, seed)

    @cached_property
    def content(self) -> bytes:
        """The exported file, which is how it travels to workers."""
        return onnx_file(self._prepared)

    def trained_tables(self) -> list[Rules]:
        return list(self._prepared.tables)

    def trained_for(self, table: Rules) -> bool:
        return any(map(table.same_rules, self._prepared.tables))

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return certain(self._run(observations, masks)[0].argmax(axis=1), masks != 0)

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        _, *values = self._run(*self.checked(observations, masks))
        if not values:
            raise AgentError(self.name, "has no value output")
        return values[0]

    def _run(self, observations: np.ndarray, masks: np.ndarray) -> list[np.ndarray]:
        with torch.no_grad():
            outputs = self._prepared.cpu(torch.tensor(observations), torch.tensor(masks))
        return [output.numpy() for output in outputs]


# A command loads its agent once to learn the game, and again to play.
@lru_cache(maxsize=4)
def exported_zip(path: Path, content: bytes) -> bytes:
    """The exported CPU of a model's `.zip`."""
    model = from_zip(path, content)
    try:
        return onnx_file(prepare_model(model))
    except InputError as error:
        raise InputError(f"{path} cannot be played: {error}") from error
