"""The contract of a game: all that the environments, agents, arena and training know of it.

`envs/buta/spec.py` fills it in for a real game, and `examples/my_games` for a very small one.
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

# Numba would report a missing one of these only deep inside its first compile.
_NEEDED_KERNELS = (
    "ACTIONS",
    "FALLBACK",
    "start",
    "acting",
    "legal",
    "allowed",
    "step",
    "observe",
    "win_share",
    "fetch",
)

View = dict[str, Any]


class Renderer(Protocol):
    """A module or an object that shows what `GameSpec.view` returns.

    A view may be a spectator's or, in the terminal, that of the person's seat. In each method,
    `table` is an instance of the game's own `Rules`.
    """

    def text(self, view: View, table: Any, /) -> str:
        """The view in words, for `render_mode="ansi"`, `pigpen replay` and the terminal."""

    def picture(self, view: View, table: Any, /) -> Image:
        """The view as an RGB image of a fixed size, for `render_mode="rgb_array"` and GIFs."""

    def describe_events(self, view: View, table: Any, names: Sequence[str], /) -> list[str]:
        """A sentence for each event of the last step. `names` has a name for each seat."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GameSpec:
    """A game, as the environments, agents, arena and training know it.

    Attributes:
        name: The name that commands and functions take, in lower case.
        version: The number in the game's id. Raise it when deals, observations or rewards change,
            so that models and replays of the earlier game are refused.
        title: The name that people read.
        rules: The class of the game's rule options.
        state: The record of one game, from `state_dtype`.
        loops: `Loops(name, kernels)`, the shared loops for the game's `Kernels`.
        simultaneous: Whether several seats can act in one step.
        actions: A name for each action. There are at most 64.
        rewards: The names that the option `reward` takes. The first is the default.
        layout: The fields of the observation, by memory level. The default level is "seen", so it
            must have that one.
        overview_layout: The fields of the environments' `state()`, under the one level "all".
        overview: Takes an array of states, and returns those fields for each.
        view: Takes a state and a seat, and returns what that seat can see, as JSON-ready data.
            The seat `None` is a spectator.
        renderer: Returns the `Renderer`. It is a function so that Pillow can be imported late.
        statistics: What the arena measures beside the win rate.
        default_opponent: The built-in CPU that is the opponent when none is named.
        deal_options: The keys that `reset(options=...)` takes.
        fix_deal: Applies those options to an array that holds one game, which has just started.
        features: What the shared-weights network sees. Without them the game trains an `mlp`.
        own_encodings: Encodings beside "cards", which is `layout` as it stands.
        default_encoding: The encoding that an environment has when none is named.

    Raises:
        ValueError: A kernel is missing, or the spec and the kernels disagree.
    """

    name: str
    version: int
    title: str
    rules: type[Rules]
    state: np.dtype
    loops: Loops
    simultaneous: bool
    actions: tuple[str, ...]
    rewards: tuple[str, ...]
    layout: Layout
    overview_layout: Layout
    overview: Callable[[np.ndarray], dict[str, Any]]
    view: Callable[[State, int | None], View]
    renderer: Callable[[], Renderer]
    statistics: Statistics
    default_opponent: str = "random"
    deal_options: tuple[str, ...] = ()
    fix_deal: Callable[[np.ndarray, Mapping[str, Any]], None] = lambda states, deal: None
    features: Features | None = None
    own_encodings: tuple[type[Encoding], ...] = ()
    default_encoding: str = "cards"

    def __post_init__(self) -> None:
        kernels = self.loops.kernels
        if missing := [name for name in _NEEDED_KERNELS if not hasattr(kernels, name)]:
            raise ValueError(f"the kernels of {self.id} lack {', '.join(missing)}")
        if self.n_actions > MAX_ACTIONS:
            raise ValueError(f"a game has at most {MAX_ACTIONS} actions, not {self.n_actions}")
        if self.n_actions != kernels.ACTIONS:
            raise ValueError(f"ACTIONS is {kernels.ACTIONS}, but the spec names {self.n_actions}")
        if not 0 <= self.fallback < self.n_actions:
            raise ValueError(f"FALLBACK must be one of the game's actions, not {self.fallback}")
        if "seen" not in self.layout.memories:
            raise ValueError("the layout must have the memory level 'seen', which is the default")

    @property
    def id(self) -> str:
        """The name and the version, such as `buta-v1`."""
        return f"{self.name}-v{self.version}"

    @property
    def env_id(self) -> str:
        """The id in PettingZoo and Gymnasium, such as `pigpen/buta-v1`."""
        return NAMESPACE + self.id

    @property
    def encodings(self) -> tuple[str, ...]:
        """The names that the option `encoding` takes."""
        return ("cards", *(kind.name for kind in self.own_encodings))

    @property
    def n_actions(self) -> int:
        """The number of actions."""
        return len(self.actions)

    @property
    def fallback(self) -> int:
        """The action that is always legal, and is played in place of a masked one."""
        return self.loops.kernels.FALLBACK

    @property
    def max_players(self) -> int:
        """The most seats that a table can have."""
        return int(self.state["moves"].shape[0])

    def overviews(self, states: np.ndarray) -> np.ndarray:
        """Each game's whole position, for a central critic. It shows no chance still to come."""
        return self.overview_layout.encode(self.overview(states), "all")

    def __repr__(self) -> str:
        return f"GameSpec({self.id!r})"
