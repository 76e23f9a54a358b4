"""Reinforcement-learning environments for the card games Buta no Shippo and Pig.

Importing this package registers the environments with PettingZoo and Gymnasium. The names in
`__all__` load on first use, which keeps the import quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pigpen.catalog import register_environments
from pigpen.errors import InputError

if TYPE_CHECKING:
    from pigpen.agents.loader import load_agent
    from pigpen.arena.bench import evaluate
    from pigpen.factories import decode, encode, make_batch

__version__ = "0.1.0"
__all__ = ["InputError", "decode", "encode", "evaluate", "load_agent", "make_batch"]

_HOMES = {
    "decode": "pigpen.factories",
    "encode": "pigpen.factories",
    "evaluate": "pigpen.arena.bench",
    "load_agent": "pigpen.agents.loader",
    "make_batch": "pigpen.factories",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pigpen' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


register_environments()
