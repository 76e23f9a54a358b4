"""How a game lists its built-in CPUs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any

from pigpen.agents.agent import Agent, Cpu, any_legal
from pigpen.core.validation import Settings
from pigpen.envs.spec import GameSpec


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


def _champion(name: str, game: GameSpec, seed: int | None) -> Agent:
    from pigpen.agents.exported import ExportedAgent  # onnxruntime is slow to import.

    weights = files(f"pigpen.agents.{game.name}") / "champion.onnx"
    return ExportedAgent(name, weights.read_bytes(), seed)


RANDOM = by_rule("Makes any legal move.", any_legal)
CHAMPION = BuiltIn("The trained network that comes with Pigpen.", _champion)
