"""The win rate that an agent gives away in its own games."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.buta.exact.decisions import Decisions, record_games, regrets_of, stages
from pigpen.arena.results import Result
from pigpen.arena.stats.intervals import Rate, mean_interval
from pigpen.arena.stats.scorecard import win_rate
from pigpen.core.errors import whole_number
from pigpen.games.buta.options import ButaRules
from pigpen.jobs.threads import share_out

DEFAULT_GAMES = 1000
# Every decision is held in memory, and every game may stall until `max_turns`.
MAX_TURNS_IN_ALL = 10_000_000
_DECISIONS_AT_ONCE = 65_536
_SEATS = 2
_FEWEST_DEALS = 2  # An interval needs two samples.


def checked_games(games: int, table: ButaRules) -> int:
    """Refuse a number of games whose decisions might not fit in memory."""
    most = MAX_TURNS_IN_ALL // table.max_turns
    return whole_number(f"with max_turns {table.max_turns:,}, games", games, 2, most)


class OwnGames:
    """An agent's games against `vs`, or against itself. They are played when this is made.

    The agent plays both seats of every deal, so that the luck of the deal cancels out. Against
    itself that takes one game a deal, and against `vs` two.

    Attributes:
        states: The positions in which the agent had a choice.
        shares: For each deal, the agent's share of the win as a mean over the two seats.
    """

    def __init__(
        self, table: ButaRules, agent: Agent, vs: Agent | None, games: int, seed: int
    ) -> None:
        self._table, self._seed = table, seed
        if vs is None:
            self._deal_count = games
            first = second = record_games(table, [agent, agent], games, seed)
            rounds = [first]
        else:
            deals = self._deal_count = max(math.ceil(games / _SEATS), _FEWEST_DEALS)

            def play_from(seat: int, agents: Sequence[Agent]) -> Decisions:
                seated = agents if seat == 0 else agents[::-1]
                return record_games(table, seated, deals, seed, seats=1, first_seat=seat)

            first, second = rounds = share_out(play_from, range(_SEATS), [agent, vs])

        self.states = np.concatenate([one.states for one in rounds])
        self.shares = (first.shares[:, 0] + second.shares[:, 1]) / _SEATS
        self._deals = np.concatenate([one.games for one in rounds])
        self._actions = np.concatenate([one.actions for one in rounds])
        self._game_count = self._deal_count * len(rounds)
        self._truncated = sum(one.truncated for one in rounds)
        self._illegal = int(first.illegal[:, 0].sum() + second.illegal[:, 1].sum())

    def regrets(self, move_values: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """What each decision gave away, given a function that values the moves in some states."""
        lost = np.empty(len(self.states))
        # The values of all the moves at once would fill the memory.
        for start in range(0, len(lost), _DECISIONS_AT_ONCE):
            rows = slice(start, start + _DECISIONS_AT_ONCE)
            lost[rows] = regrets_of(self._actions[rows], move_values(self.states[rows]))
        return lost

    def result(self, values: np.ndarray) -> Result:
        """The summary, from the values of the moves in all of `states`."""
        return self.summary(regrets_of(self._actions, values))

    def by_game(self, lost: np.ndarray) -> np.ndarray:
        """For each deal, the regret of one game: the sum of `lost`, as a mean over the seats."""
        return np.bincount(self._deals, lost, self._deal_count) / _SEATS

    def summary(self, lost: np.ndarray) -> Result:
        """The win rate and the regret as JSON-ready data, given what each decision gave away."""

        def regret_among(chosen: np.ndarray) -> Result:
            by_game = self.by_game(np.where(chosen, lost, 0))
            return {"decisions": int(chosen.sum()), **regret_per_game(by_game)}

        return {
            "games": self._game_count,
            "seed": self._seed,
            **win_rate(Rate.of(self.shares)),
            "illegal_actions": self._illegal,
            "truncated": self._truncated,
            **regret_among(np.ones(len(lost), bool)),
            "stages": [
                {"tail": list(stage), **regret_among(stage.holds(self.states))}
                for stage in stages(self._table.deck_size)
            ],
        }


def regret_per_game(by_game: np.ndarray) -> Result:
    """The mean of independent samples of a game's regret, and its 95% interval."""
    interval = mean_interval(by_game)
    assert interval is not None  # There are at least two samples.
    return {
        "regret_per_game": float(by_game.mean()),
        "regret_per_game_ci": [max(end, 0.0) for end in interval],
    }
