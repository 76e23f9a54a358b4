"""Stable-Baselines3 models as agents. `agents.loader` finds this module by its name."""

from functools import cached_property
from typing import Any

import numpy as np
import torch

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.core.errors import InputError
from pigpen.train.exporting.cpu_module import prepare_model
from pigpen.train.exporting.onnx_file import describe, onnx_file
from pigpen.train.exporting.trained import trained


class ModelAgent(ExportedAgent):
    """The CPU of a model or its `.zip`, with the weights that it has now.

    It plays through torch, and is exported only if its file is asked for, which takes seconds.
    """

    def __init__(self, name: str, model: Any, seed: int | None = 0) -> None:
        source = trained(model)
        try:
            self._prepared = prepare_model(source)
        except InputError as error:
            raise InputError(f"{name} cannot be played: {error}") from error
        self.metadata = describe(self._prepared)
        self.has_values = "value" in self._prepared.outputs()
        Agent.__init__(self, name, self.metadata.game, self.metadata.memory, seed)

    @cached_property
    def content(self) -> bytes:  # type: ignore[override]
        return onnx_file(self._prepared)

    def run(
        self, names: list[str], observations: np.ndarray, masks: np.ndarray
    ) -> list[np.ndarray]:
        outputs = self._prepared.cpu.outputs(torch.tensor(observations), torch.tensor(masks))
        return [outputs[name].numpy() for name in names]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
