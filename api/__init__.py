"""Reinforcement-learning environments for the card games Buta no Shippo and Pig.

Importing this package registers the environments with PettingZoo and Gymnasium. The names in
`__all__` load on first use, which keeps the import quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pigpen.core.errors import InputError
from pigpen.core.version import __version__ as __version__
from pigpen.registration import register as _register

if TYPE_CHECKING:
    from pigpen.agents.loader import load_agent
    from pigpen.arena.bench import evaluate
    from pigpen.arena.buta.exact.solve import solve
    from pigpen.arena.buta.review.game import review
    from pigpen.arena.tournament.round_robin import tournament
    from pigpen.envs.factories import decode, encode, make_batch
    from pigpen.solver.buta.position import Position

__all__ = [
    "InputError",
    "Position",
    "decode",
    "encode",
    "evaluate",
    "load_agent",
    "make_batch",
    "review",
    "solve",
    "tournament",
]

_HOMES = {
    "Position": "pigpen.solver.buta.position",
    "decode": "pigpen.envs.factories",
    "encode": "pigpen.envs.factories",
    "evaluate": "pigpen.arena.bench",
    "load_agent": "pigpen.agents.loader",
    "make_batch": "pigpen.envs.factories",
    "solve": "pigpen.arena.buta.exact.solve",
    "review": "pigpen.arena.buta.review.game",
    "tournament": "pigpen.arena.tournament.round_robin",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pigpen' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


_register("buta-v1", "pigpen.envs.buta.spec:BUTA")
_register("pig-v1", "pigpen.envs.pig.spec:PIG", parallel=True)
