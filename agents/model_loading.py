"""The hook through which a torch module or a Stable-Baselines3 model becomes an agent.

That takes torch, which only the layers above this one may import. So the package `pigpen` supplies
the loader when it is imported, and the loader imports torch when it is first called.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Every `import pigpen` imports this module, so it has to stay light.
    from pigpen.agents.agent import Agent

# It takes the agent's name, the model or the path of its `.zip`, a game's id or `None`, and a seed.
ModelLoader = Callable[[str, Any, str | None, int | None], "Agent"]

_loader: ModelLoader


def set_model_loader(loader: ModelLoader) -> None:
    global _loader
    _loader = loader


def load_model(name: str, model: Any, game_id: str | None, seed: int | None) -> "Agent":
    return _loader(name, model, game_id, seed)
