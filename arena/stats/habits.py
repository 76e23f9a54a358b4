"""Recording how an agent plays."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.spec import GameSpec


class HabitRecorder:
    """Plays as `agent` does, and counts how often it takes the action of the game's habit.

    Attributes:
        counts: `counts[row, column]` is how often it declined the action, and how often it took it.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent, self._habit = agent, agent.game.statistics.habit
        self.name, self.model_hash = agent.name, agent.model_hash
        self.memory, self.stateful = agent.memory, agent.stateful
        self.sees_forced_turns = agent.sees_forced_turns
        self.counts = zero_counts(agent.game)

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        actions = self._agent.choose(observations, masks, uniforms)
        fields = self._agent.game.layout.split(observations, self.memory)
        counted, rows, columns = self._habit.locate(fields, masks)
        taken = (actions == self._habit.action).astype(np.intp)
        cells = (rows[counted], columns[counted], taken[counted])
        flat_cells = np.ravel_multi_index(cells, self.counts.shape)
        seen = np.bincount(flat_cells, minlength=self.counts.size)
        self.counts += seen.reshape(self.counts.shape)
        return actions

    def watch(self, observations: np.ndarray, masks: np.ndarray) -> None:
        self._agent.watch(observations, masks)

    def reset(self, rows: np.ndarray) -> None:
        self._agent.reset(rows)


def zero_counts(game: GameSpec) -> np.ndarray:
    habit = game.statistics.habit
    return np.zeros((len(habit.rows.labels), len(habit.columns.labels), 2), np.int64)


def describe_habit(game: GameSpec) -> dict[str, Any]:
    """The titles and labels of the habit's grid, as JSON-ready data."""
    habit = game.statistics.habit
    axes = {"rows": habit.rows, "columns": habit.columns}
    return {
        "title": habit.title,
        "note": habit.note,
        **{name: {"title": one.title, "labels": list(one.labels)} for name, one in axes.items()},
    }
