"""How a game lists its built-in CPUs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.resources import files
from typing import Any

from pigpen.agents.agent import Agent, Cpu
from pigpen.envs.game import Game
from pigpen.validation import Settings


@dataclass(frozen=True)
class BuiltIn:
    about: str
    # Takes `(name, game, seed)`, and then its parsed `options` if it has any.
    make: Callable[..., Agent]
    options: type[Settings] | None = None
    # Quick enough for a person, but not for thousands of games.
    slow: bool = False
    # Why it cannot sit at a table, or `None` if it can.
    why_not: Callable[[Any], str | None] = lambda _: None


def by_rule(about: str, rule: Callable[..., None], memory: str = "table") -> BuiltIn:
    return BuiltIn(about, partial(Cpu, rule=rule, memory=memory))


def on_demand(module: str, name: str) -> Callable[..., Agent]:
    """A class that is imported when it is first made, which keeps listing the CPUs quick."""
    return lambda *arguments: getattr(import_module(module), name)(*arguments)


def _champion(name: str, game: Game, seed: int | None) -> Agent:
    from pigpen.agents.exported import ExportedAgent  # onnxruntime is slow to import.

    weights = files(f"pigpen.agents.{game.name}") / "champion.onnx"
    return ExportedAgent(name, weights.read_bytes(), seed)


CHAMPION = BuiltIn("The trained network that comes with Pigpen.", _champion)
