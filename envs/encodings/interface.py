"""What every encoding offers. Nothing outside this folder asks which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError
from pigpen.envs.batch.loops import Loops
from pigpen.envs.layout import Field, Layout

Array = np.ndarray


class Game(Protocol):
    """What an encoding needs of a game's spec."""

    @property
    def state(self) -> np.dtype: ...
    @property
    def loops(self) -> Loops: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def actions(self) -> Sequence[str]: ...
    @property
    def own_encodings(self) -> Sequence[type["Encoding"]]: ...
    @property
    def default_encoding(self) -> str: ...
    def __hash__(self) -> int: ...


class Turns(NamedTuple):
    observations: Array
    masks: Array
    real_actions: Array  # (turns, actions) the action of the cards encoding that each one means


class Encoding(ABC):
    """One encoding of one game, at one memory level. A *real* action is one of the cards encoding.

    An encoding shows no more than the cards encoding does at the same level.
    """

    name: ClassVar[str]
    dtype: ClassVar[type[np.number[Any]]]
    # The options of a table that it can show, for when a model's own table is unknown.
    usual_rules: ClassVar[Mapping[str, Any]] = {}
    # For a network that shares its weights: the columns of each label, which action `i` plays.
    columns_by_label: Array | None = None

    def __init__(self, game: Game, memory: str) -> None:
        if problem := self.why_no(memory):
            raise InputError(problem)
        self.game, self.memory = game, memory
        self.layout = Layout(**{memory: self.fields()})
        self.size = self.layout.sizes[memory]
        self.nbytes = self.size * np.dtype(self.dtype).itemsize
        self.loops = _loops_of(type(self), game.loops)
        self.scales = np.zeros((0, 0), np.float32)  # what the kernel `look` is given
        self.n_actions, self.fallback = len(game.actions), game.loops.kernels.FALLBACK

    @abstractmethod
    def fields(self) -> list[Field]:
        """The observation's fields, as whole numbers."""

    @classmethod
    @abstractmethod
    def kernels(cls, loops: Loops) -> dict[str, Any]:
        """`look` and `meaning`, as `envs.batch.loops` describes them."""

    @abstractmethod
    def from_cards(self, observations: Array, masks: Array) -> Turns:
        """The same turns as contiguous int8 arrays of the cards encoding show."""

    @abstractmethod
    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """Turns of the cards encoding that look like these, with the real actions of those."""

    @abstractmethod
    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        """`from_cards` in NumPy or torch, for export: float32 observations, and real actions.

        The latter are int64, or `None` if the actions are always the real ones.
        """

    @classmethod
    def why_no(cls, memory: str) -> str | None:
        """Why it does not offer that memory level, or `None` if it does."""
        return None

    def why_not(self, table: Any) -> str | None:
        """Why it cannot show games at that table, or `None` if it can."""
        return None

    def observation_space(self) -> spaces.Box:
        return self.layout.space(self.memory)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.n_actions)

    def action_name(self, action: int, real_actions: Array) -> str:
        return self.game.actions[int(real_actions[action])]

    def forms(self, count: int) -> list[tuple[tuple[int, ...], type]]:
        """The shapes and types of the observations and the masks of that many turns."""
        return [((count, self.size), self.dtype), ((count, self.n_actions), np.int8)]

    def blank_real_actions(self, count: int) -> Array:
        """Room for real actions, which is already right where they never change."""
        return np.arange(self.n_actions, dtype=np.int8)[None].repeat(count, axis=0)

    def empty_turns(self, count: int) -> Turns:
        seen = np.empty((count, self.size), self.dtype)
        masks = np.empty((count, self.n_actions), np.int8)
        return Turns(seen, masks, self.blank_real_actions(count))

    blank = empty_turns

    def observe(self, states: Array, games: Array, seats: Array) -> Turns:
        """`games` and `seats` are contiguous int64 arrays that the caller vouches for."""
        turns = self.blank(len(games))
        self.loops.look_at(states, games, seats, self.scales, *turns)
        return turns

    def real_weights(self, weights: Array, real_actions: Array) -> Array:
        """Weights over its own actions as weights over the real ones."""
        real = np.zeros((len(weights), len(self.game.actions)), weights.dtype)
        np.put_along_axis(real, real_actions, weights, axis=1)
        return real

    def own_weights(self, weights: Array, real_actions: Array) -> Array:
        """Weights over the real actions as weights over its own."""
        return np.take_along_axis(weights, real_actions, axis=1)

    def own_actions(self, actions: Array, real_actions: Array) -> Array:
        """One real action for each turn, as its own."""
        own: Array = (real_actions == actions[:, None]).argmax(axis=1)
        return own

    def decode(self, observations: ArrayLike) -> dict[str, Any]:
        return self.layout.decode(observations, self.memory)

    def encode(self, fields: Mapping[str, ArrayLike]) -> Array:
        return self.layout.encode(fields, self.memory)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.memory)

    def __repr__(self) -> str:
        return f"<encoding {self.name!r} with memory {self.memory!r}>"


@cache
def _loops_of(kind: type[Encoding], loops: Loops) -> Loops:
    """All memory levels share one compiled copy of each loop."""
    return Loops(f"{loops.name}_{kind.name}", loops.kernels, loops, **kind.kernels(loops))
