"""The win rate that an agent gives away in its own games."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.buta.exact.decisions import record_games, regrets, stages
from pigpen.arena.stats.intervals import mean_interval
from pigpen.core.errors import whole_number
from pigpen.games.buta.options import ButaRules

DEFAULT_GAMES = 1000
MAX_GAMES = 5000  # Every decision is held in memory, and a stalled game has 2,000.


def checked_games(games: int) -> int:
    return whole_number("games", games, 2, MAX_GAMES)


class OwnGames:
    """Plays the games at once. `result` takes the values of the moves in `states`."""

    def __init__(
        self, rules: ButaRules, agent: Agent, vs: Agent | None, games: int, seed: int
    ) -> None:
        self._rules, self._vs, self._seed = rules, vs or agent, seed
        self._count = games
        played = record_games(rules, [agent, self._vs], self._count, self._seed)
        # Against itself both seats are the agent's, and a game's regret is their mean.
        self._seats = 2 if vs is None else 1
        own = played.states["mover"] < self._seats
        self.states, self._games = played.states[own], played.games[own]
        self._actions, self._truncated = played.actions[own], played.truncated

    def result(self, values: np.ndarray) -> dict[str, Any]:
        lost = regrets(values)[np.arange(len(values)), self._actions]

        def among(rows: np.ndarray) -> dict[str, Any]:
            by_game = np.bincount(self._games[rows], lost[rows], self._count) / self._seats
            interval = mean_interval(by_game)
            assert interval is not None  # There are at least two games.
            return {
                "decisions": int(rows.sum()),
                "regret_per_game": float(by_game.mean()),
                "regret_per_game_ci": [max(end, 0.0) for end in interval],
            }

        return {
            "vs": self._vs.name,
            "games": self._count,
            "seed": self._seed,
            "truncated": self._truncated,
            **among(np.ones(len(lost), bool)),
            "stages": [
                {"tail": list(stage), **among(stage.holds(self.states))}
                for stage in stages(self._rules.deck_size)
            ],
        }
