"""The CPU `level`: any agent, weakened by lapses into a person's habits."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from pigpen.agents.agent import Agent
from pigpen.agents.built_in import BuiltIn
from pigpen.agents.catalog import built_in_cpus
from pigpen.core.errors import InputError
from pigpen.core.validation import Settings
from pigpen.envs.encodings import Encoding, Turns
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

LEVEL = "level"

# A way to play. It takes observations and masks, and weighs the actions in any scale.
Way = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Dial(NamedTuple):
    """How a game's level plays. Each way to play has a percentage of the turns.

    The percentages are given for evenly spaced strengths from 0 to 1, and interpolated in between.

    Attributes:
        model: The percentages of the model's own play.
        habits: Those of each other way. It may read only the lowest memory level.
    """

    model: Sequence[float]
    habits: dict[Way, Sequence[float]]


class LevelOptions(Settings):
    strength: float = Field(
        0.5, ge=0, le=1, description="From 0, as weak as `random`, to 1, the model itself."
    )
    model: str = Field("champion", description="The agent to weaken, which may be of any kind.")


class Level(Agent):
    """Its chances are a weighted mean of those of the model and of the habits."""

    def __init__(
        self,
        name: str,
        game: GameSpec,
        seed: int | None,
        options: LevelOptions,
        model: Agent,
        *,
        dial: Dial,
    ) -> None:
        super().__init__(name, game, model.memory, seed)
        self.strength, self.model, self._dial = options.strength, model, dial
        self.stateful, self.sees_forced_turns = model.stateful, model.sees_forced_turns
        self.thread_safe = model.thread_safe

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        mixed = np.zeros(masks.shape, np.float32)
        for way, share in self._ways_in_use():
            weights = way(observations, masks)
            totals = weights.sum(axis=1, keepdims=True)
            mixed += share * (weights / np.where(totals > 0, totals, 1))
        # An agent with a state is also given rows without a turn, which must stay empty.
        mixed[~masks.any(axis=1)] = 0
        return mixed

    def _ways_in_use(self) -> Iterator[tuple[Way, float]]:
        ways = {self.model.action_weights: self._dial.model, **self._dial.habits}
        for way, percentages in ways.items():
            strengths = np.linspace(0, 1, len(percentages))
            if share := float(np.interp(self.strength, strengths, percentages)) / 100:
                yield way, share

    def watch(self, observations: np.ndarray, masks: np.ndarray) -> None:
        self.model.watch(observations, masks)

    def trained_tables(self) -> list[Rules]:
        return self.model.trained_tables()

    def why_not(self, table: Any) -> str | None:
        return self.model.why_not(table)

    def reset(self, rows: ArrayLike) -> None:
        super().reset(rows)
        self.model.reset(rows)

    def separate(self) -> Self:
        if not self.stateful:
            return self
        twin = self._copy_without_games()
        twin.model = self.model.separate()
        return twin

    def in_cards(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        """The model checks them, because one with a state cannot take every encoding."""
        return self.model.in_cards(observations, masks)


def any_move(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The way of `random`, at which every dial starts."""
    weights: np.ndarray = (masks != 0).astype(np.float32)
    return weights


def always(action: int, masks: np.ndarray) -> np.ndarray:
    """The weights of a habit that takes one action, which must be legal in every turn."""
    weights = np.zeros(masks.shape, np.float32)
    weights[:, action] = 1
    return weights


def level_cpu(dial: Dial, mistakes: str) -> BuiltIn:
    """A game's CPU `level`. `mistakes` tells the reference what its habits are."""
    return BuiltIn(
        "Plays as the champion or another model does, with a person's mistakes.",
        partial(Level, dial=dial),
        LevelOptions,
        agent_options=("model",),
        details=mistakes,
    )


def name_at_strength(model_name: str, strength: float) -> str:
    return f"{LEVEL}:strength={strength:g},model={model_name}"


def at_strength(model: Agent, strength: float) -> Agent:
    """What `level:strength=S,model=NAME` loads, for a model that is loaded already.

    The two share any state that the model has, until `separate` is called.
    """
    cpu = built_in_cpus(model.game).get(LEVEL)
    if cpu is None:
        raise InputError(f"{model.game.title} has no CPU {LEVEL!r}, so it has no strengths")
    options = LevelOptions.parse({"strength": strength})
    name = name_at_strength(model.name, options.strength)
    return cpu.make(name, model.game, 0, options, model)
