"""The description of a game: all that the adapters, the arena, training and export know of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from pigpen.catalog import GAMES, get_game
from pigpen.envs.layout import Layout
from pigpen.envs.loops import Loops
from pigpen.games.table import Table
from pigpen.jit import State


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    name: str
    title: str
    table: type[Table]
    state: np.dtype
    layout: Layout
    actions: tuple[str, ...]
    # The first is the default.
    rewards: tuple[str, ...]
    # The kernels that `loops.py` asks of every game.
    kernels: ModuleType
    # How many seats win a game, so that a fair share is `winners / players`.
    winners: int
    # The keys of `reset(options=...)`, and what applies them.
    deal_options: tuple[str, ...]
    fix_deal: Callable[[np.ndarray, Mapping[str, Any]], None]
    view: Callable[[State, int | None], dict[str, Any]]
    # What `state()` returns: a layout with the one level "all", and its fields for one game.
    overview_layout: Layout
    overview: Callable[[State], dict[str, Any]]

    @property
    def env_id(self) -> str:
        return GAMES[self.name].env_id

    @property
    def simultaneous(self) -> bool:
        return GAMES[self.name].simultaneous

    @property
    def max_players(self) -> int:
        return int(self.state["moves"].shape[0])

    @cached_property
    def loops(self) -> Loops:
        return Loops(self.name, self.kernels)

    def part(self, name: str) -> Any:
        """A module of this game that loads on first use, such as `render`."""
        return import_module(f"pigpen.envs.{self.name}.{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return get_game, (self.name,)

    def __repr__(self) -> str:
        return f"Game({self.name!r})"
