"""Lets `load_agent` play torch models, although `pigpen.agents` may not import `pigpen.train`."""

from typing import TYPE_CHECKING, Any

from pigpen.agents.model_loading import set_model_loader

if TYPE_CHECKING:
    from pigpen.agents.agent import Agent


def _load_model(name: str, model: Any, game_id: str | None, seed: int | None) -> "Agent":
    # The import waits until here because torch is optional, and slow to import.
    from pigpen.train.exporting.model_agent import ModelAgent

    return ModelAgent.of(name, model, game_id, seed)


set_model_loader(_load_model)
