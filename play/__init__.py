"""The browser and terminal tables, and replays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pigpen.envs.replay import load_replay, save_replay

__all__ = ["load_replay", "save_replay"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'pigpen.play' has no attribute {name!r}")
    return getattr(import_module("pigpen.envs.replay"), name)
