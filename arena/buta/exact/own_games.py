"""The win rate that an agent gives away in its own games."""

from collections.abc import Callable

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.buta.exact.decisions import record_games, regrets, stages
from pigpen.arena.results import Result
from pigpen.arena.stats.intervals import Rate, mean_interval
from pigpen.arena.stats.scorecard import win_rate
from pigpen.core.errors import whole_number
from pigpen.games.buta.options import ButaRules

DEFAULT_GAMES = 1000
# Every decision is held in memory, and every game may stall until `max_turns`.
MAX_TURNS_IN_ALL = 10_000_000
_DECISIONS_AT_ONCE = 65_536


def checked_games(games: int, table: ButaRules) -> int:
    most = MAX_TURNS_IN_ALL // table.max_turns
    return whole_number(f"with max_turns {table.max_turns:,}, games", games, 2, most)


class OwnGames:
    """Plays the games at once. `states` are the positions in which the agent had a choice."""

    def __init__(
        self, table: ButaRules, agent: Agent, vs: Agent | None, games: int, seed: int
    ) -> None:
        self._table, self._count, self._seed = table, games, seed
        # Against itself both seats are the agent's, and a game's figure is their mean.
        self._seats = 2 if vs is None else 1
        played = record_games(table, [agent, vs or agent], games, seed, self._seats)
        self.states, self._games, self._actions = played.states, played.games, played.actions
        self.shares = played.shares[:, : self._seats].mean(axis=1)
        self._truncated, self._illegal = played.truncated, played.illegal[:, : self._seats].sum()

    def regrets(self, move_values: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """What each decision gave away. The values of all moves at once would fill the memory."""
        lost = np.empty(len(self.states))
        for start in range(0, len(lost), _DECISIONS_AT_ONCE):
            rows = slice(start, start + _DECISIONS_AT_ONCE)
            lost[rows] = _taken(move_values(self.states[rows]), self._actions[rows])
        return lost

    def result(self, values: np.ndarray) -> Result:
        """The summary, from the values of the moves in all of `states`."""
        return self.summary(_taken(values, self._actions))

    def by_game(self, lost: np.ndarray) -> np.ndarray:
        return np.bincount(self._games, lost, self._count) / self._seats

    def summary(self, lost: np.ndarray) -> Result:
        def among(rows: np.ndarray) -> Result:
            return {"decisions": int(rows.sum()), **regret_per_game(self.by_game(lost * rows))}

        return {
            "games": self._count,
            "seed": self._seed,
            **win_rate(Rate.of(self.shares)),
            "illegal_actions": int(self._illegal),
            "truncated": self._truncated,
            **among(np.ones(len(lost), bool)),
            "stages": [
                {"tail": list(stage), **among(stage.holds(self.states))}
                for stage in stages(self._table.deck_size)
            ],
        }


def regret_per_game(by_game: np.ndarray) -> Result:
    interval = mean_interval(by_game)
    assert interval is not None  # There are at least two games.
    return {
        "regret_per_game": float(by_game.mean()),
        "regret_per_game_ci": [max(end, 0.0) for end in interval],
    }


def _taken(values: np.ndarray, actions: np.ndarray) -> np.ndarray:
    lost: np.ndarray = regrets(values)[np.arange(len(values)), actions]
    return lost
