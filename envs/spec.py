"""The contract of a game: all that the environments, agents, arena and training know of it.

`envs/buta/spec.py` fills it in for a real game, and `tests/toy/` for the smallest possible one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:  # `import pigpen` loads this module, and must not have to load Numba.
    import numpy as np
    from PIL.Image import Image

    from pigpen.core.jit import State
    from pigpen.envs.batch.loops import Loops
    from pigpen.envs.encodings.interface import Encoding
    from pigpen.envs.features import Features
    from pigpen.envs.layout import Layout
    from pigpen.envs.statistics import Statistics
    from pigpen.games.options import Rules

NAMESPACE = "pigpen/"
MAX_ACTIONS = 64  # A set of actions is one 64-bit mask.

View = dict[str, Any]


class Renderer(Protocol):
    """A module that shows a view. `table` is the game's own kind of `Rules`."""

    def text(self, view: View, table: Any, /) -> str: ...

    def picture(self, view: View, table: Any, /) -> Image: ...

    def describe_events(self, view: View, table: Any, names: Sequence[str], /) -> list[str]:
        """A sentence for each event of the last step."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GameSpec:
    """A game. Its version rises when its deals, observations or rewards change."""

    name: str
    version: int
    title: str
    rules: type[Rules]
    # One game's record, from `games.state.state_dtype`.
    state: np.dtype
    # The shared loops, compiled for the game's `Kernels`.
    loops: Loops
    # Whether several seats act in one step.
    simultaneous: bool
    actions: tuple[str, ...]
    # The first is the default.
    rewards: tuple[str, ...]
    # The observation's fields. One of its memory levels must be "seen", the default.
    layout: Layout
    # What `state()` returns: a layout with the one level "all", and its fields for many states.
    overview_layout: Layout
    overview: Callable[[np.ndarray], dict[str, Any]]
    # What a seat sees as JSON-ready data. The seat `None` is a spectator.
    view: Callable[[State, int | None], View]
    # A function, so that Pillow is imported only by those who render.
    renderer: Callable[[], Renderer]
    statistics: Statistics
    # The built-in CPU that is the opponent when none is named. Every game has "random".
    default_opponent: str = "random"
    # The keys of `reset(options=...)`, and what applies them to a game that has just started.
    deal_options: tuple[str, ...] = ()
    fix_deal: Callable[[np.ndarray, Mapping[str, Any]], None] = lambda states, deal: None
    # Without these a game trains only the network of kind "mlp".
    features: Features | None = None
    # Every game also has the encoding "cards", which is `layout` as it stands.
    own_encodings: tuple[type[Encoding], ...] = ()
    default_encoding: str = "cards"

    def __post_init__(self) -> None:
        if len(self.actions) > MAX_ACTIONS:
            raise ValueError(f"a game has at most {MAX_ACTIONS} actions, not {len(self.actions)}")
        if not 0 <= self.fallback < len(self.actions):
            raise ValueError(f"FALLBACK must be one of the game's actions, not {self.fallback}")
        self.layout.memory("seen")

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def env_id(self) -> str:
        return NAMESPACE + self.id

    @property
    def encodings(self) -> tuple[str, ...]:
        return ("cards", *(kind.name for kind in self.own_encodings))

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @property
    def fallback(self) -> int:
        return self.loops.kernels.FALLBACK

    @property
    def max_players(self) -> int:
        return int(self.state["moves"].shape[0])

    def overviews(self, states: np.ndarray) -> np.ndarray:
        """Each game's whole position, for a central critic, less the chance still to come."""
        return self.overview_layout.encode(self.overview(states), "all")

    def __repr__(self) -> str:
        return f"GameSpec({self.id!r})"
