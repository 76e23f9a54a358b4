"""What every encoding offers. Nothing outside this folder asks which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError
from pigpen.envs.batch.loops import EncodingKernels, EncodingLoops, Loops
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
    """Some turns in one encoding, with a row for each."""

    observations: Array
    masks: Array
    real_actions: Array  # (turns, actions) the action of the cards encoding that each one means


class Encoding(ABC):
    """One way to put a game's turns into numbers, at one memory level.

    Every game has the encoding "cards", whose actions are the *real* ones. Another encoding may
    number its actions differently in each turn, so each turn comes with its real actions. No
    encoding shows more than the cards encoding does at the same memory level.

    Attributes:
        name: What the option `encoding` calls it.
        dtype: The type of an observation's numbers.
        size: The length of an observation.
        n_actions: The number of its actions.
        fallback: The number that it gives to the game's fallback.
        layout: Its fields, as whole numbers.
        usual_rules: The options of a table that it can show, for a model whose table is unknown.
        columns_by_label: For a network that shares its weights among labels, such as suits: row `i`
            lists the columns about the label that action `i` plays. It is `None` without labels.
    """

    name: ClassVar[str]
    dtype: ClassVar[type[np.number[Any]]]
    usual_rules: ClassVar[Mapping[str, Any]] = {}
    columns_by_label: Array | None = None

    def __init__(self, game: Game, memory: str) -> None:
        if problem := self.why_not_memory(memory):
            raise InputError(problem)
        self.game = game
        self.memory = memory
        self.layout = Layout(**{memory: self.fields()})
        self.size = self.layout.sizes[memory]
        self.nbytes = self.size * np.dtype(self.dtype).itemsize
        self.n_actions = len(game.actions)
        self.fallback = game.loops.kernels.FALLBACK
        self.loops = _loops_of(type(self), game.loops)
        # The loops pass this to the kernel `observe`. Only a `Scaled` encoding fills it.
        self.scales = np.zeros((0, 0), np.float32)

    @abstractmethod
    def fields(self) -> list[Field]:
        """The observation's fields, as whole numbers."""

    @classmethod
    @abstractmethod
    def kernels(cls, loops: Loops) -> EncodingKernels:
        """The kernels that observe the game of `loops`, and that look up a real action."""

    @abstractmethod
    def from_cards(self, observations: Array, masks: Array) -> Turns:
        """Turns of the cards encoding, given as contiguous int8 arrays, in this encoding."""

    @abstractmethod
    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """Turns of the cards encoding that this encoding would show as the given ones.

        What it hides, such as the true suits, is made up. The real actions lead from this
        encoding's actions to those of the made-up turns.
        """

    @abstractmethod
    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        """`from_cards` in array operations, so that it can be exported with a model.

        `xp` is the module `numpy` or `torch`. The result is float32 observations, and int64 real
        actions, or `None` in their place if the actions are always the real ones.
        """

    @classmethod
    def why_not_memory(cls, memory: str) -> str | None:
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
        """The name of an action, in a turn that has these real actions."""
        return self.game.actions[int(real_actions[action])]

    def forms(self, count: int) -> list[tuple[tuple[int, ...], type]]:
        """The shape and the type of the observations of that many turns, and of their masks."""
        return [((count, self.size), self.dtype), ((count, self.n_actions), np.int8)]

    def initial_real_actions(self, count: int) -> Array:
        """Real actions for that many turns, in which each action stands for itself.

        An encoding that renumbers its actions overwrites them when it observes.
        """
        return np.arange(self.n_actions, dtype=np.int8)[None].repeat(count, axis=0)

    def empty_turns(self, count: int) -> Turns:
        """Arrays for the kernels to fill with that many turns."""
        observations = np.empty((count, self.size), self.dtype)
        masks = np.empty((count, self.n_actions), np.int8)
        return Turns(observations, masks, self.initial_real_actions(count))

    def observe(self, states: Array, games: Array, seats: Array) -> Turns:
        """What `seats[i]` observes in `states[games[i]]`, for each `i`.

        `games` and `seats` must be contiguous int64 arrays, and are not checked.
        """
        turns = self.empty_turns(len(games))
        self.loops.observe_turns(states, games, seats, self.scales, *turns)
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
        """One real action for each turn, in its own numbering."""
        own: Array = (real_actions == actions[:, None]).argmax(axis=1)
        return own

    def decode(self, observations: ArrayLike) -> dict[str, Any]:
        """Observations split into their fields, as whole numbers."""
        return self.layout.decode(observations, self.memory)

    def encode(self, fields: Mapping[str, ArrayLike]) -> Array:
        """The inverse of `decode`."""
        return self.layout.encode(fields, self.memory)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.memory)

    def __repr__(self) -> str:
        return f"<encoding {self.name!r} with memory {self.memory!r}>"


@cache
def _loops_of(kind: type[Encoding], loops: Loops) -> EncodingLoops:
    """All memory levels share one compiled copy of each loop."""
    return EncodingLoops(f"{loops.name}_{kind.name}", loops, kind.kernels(loops))
