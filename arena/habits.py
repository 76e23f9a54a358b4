"""Watching how an agent plays."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.figures import Habit
from pigpen.envs.game import Game


class Watched:
    """Plays as `agent` does. `counts[row, column]` holds how often it declined and took the
    action of the game's habit."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._habit = agent, habit_of(agent.game)
        self.memory, self.stateful = agent.memory, agent.stateful
        self.sees_forced_turns = agent.sees_forced_turns
        self.counts = blank_counts(agent.game)

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, chances: np.ndarray
    ) -> np.ndarray:
        actions = self._agent.choose(observations, masks, chances)
        fields = self._agent.game.layout.split(observations, self.memory)
        counted, rows, columns = self._habit.locate(fields, masks)
        cells = (rows * self.counts.shape[1] + columns) * 2 + (actions == self._habit.action)
        seen = np.bincount(cells[counted], minlength=self.counts.size)
        self.counts += seen.reshape(self.counts.shape)
        return actions

    def reset(self, rows: np.ndarray) -> None:
        self._agent.reset(rows)


def habit_of(game: Game) -> Habit:
    habit: Habit = game.part("statistics").HABIT
    return habit


def blank_counts(game: Game) -> np.ndarray:
    habit = habit_of(game)
    return np.zeros((len(habit.rows.labels), len(habit.columns.labels), 2), np.int64)


def describe_habit(game: Game) -> dict[str, Any]:
    habit = habit_of(game)
    axes = {"rows": habit.rows, "columns": habit.columns}
    return {
        "title": habit.title,
        "note": habit.note,
        **{name: {"title": one.title, "labels": list(one.labels)} for name, one in axes.items()},
    }
