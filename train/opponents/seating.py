"""The games in which the learner holds seat 0, and who sits in the other seats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from pigpen.agents.agent import Agent
from pigpen.envs.batch.engine import Deal
from pigpen.envs.batch.single_agent import Outcome, SingleAgentBatch
from pigpen.envs.config import Config
from pigpen.train.opponents.states import PlayedTables, load_states, saved_states
from pigpen.train.opponents.tally import Tally

# The stream of a seed that training draws from. The arena uses others, so it has other deals.
TRAINING_DEALS = 0


class Seating(SingleAgentBatch):
    """Each row keeps its opponents from game to game, and each game goes into the `tally`."""

    def __init__(
        self, config: Config, opponents: Sequence[Agent], size: int, tally: Tally, forced_turns: int
    ) -> None:
        super().__init__(config, size, opponents, [0] * (config.table.players - 1))
        self.max_forced_turns = forced_turns
        self.tally = tally
        self.returns = np.zeros(size)  # These add up the rewards of each game in progress.
        self.played = PlayedTables(self.engine)
        self._over = np.ones(size, np.bool_)

    def seat(self, rows: np.ndarray, opponents: np.ndarray, seeds: np.ndarray) -> None:
        """Prepare the next games of `rows`. `opponents` are indices, by row and seat."""
        self.engine.states["seed"][rows] = seeds
        self.lineup.seats[rows, 1:] = opponents
        self.engine.started = True  # This makes `reset` go on from those seeds.

    def reset(self, rows: np.ndarray, seed: Any = None, deal: Deal | None = None) -> None:
        """Start the next games. Those in progress are left alone, so that a run can resume."""
        rows = rows[self._over[rows]]
        if len(rows):
            self._before_dealing(rows)
            super().reset(rows)
            self.played.note()
            self._over[rows] = False
            self.returns[rows] = 0

    def _before_dealing(self, rows: np.ndarray) -> None:
        """A subclass may seat the games anew here."""

    def step(self, actions: Any, restart: np.ndarray | None = None) -> Outcome:
        outcome = super().step(actions, restart)
        self.returns += outcome.rewards
        self._over = outcome.terminated | outcome.truncated
        if len(ended := self._over.nonzero()[0]):
            self._record(self._results(ended, outcome))
        # A truncated game is a draw. Were it passed on as a time limit, PPO would bootstrap it.
        return outcome._replace(terminated=self._over.copy(), truncated=np.zeros_like(self._over))

    def _results(self, rows: np.ndarray, outcome: Outcome) -> np.ndarray:
        """Finished games as sums of the tally. Each is shared evenly among its other seats."""
        other_seats = self.engine.states["players"][rows, None] - 1
        opponents = self.lineup.seats[rows, 1:]
        is_seated = np.arange(opponents.shape[1]) < other_seats
        seat_shares = np.where(is_seated, 1 / other_seats, 0)
        # The axes of `holds` are the opponent, the game and the seat.
        holds = opponents == np.arange(len(self.tally.sums))[:, None, None]
        opponent_shares = np.where(holds, seat_shares, 0).sum(axis=2)
        wins, truncated = outcome.win_shares[rows, 0], outcome.truncated[rows]
        figures = np.array([np.ones(len(rows)), wins, self.returns[rows], truncated])
        sums: np.ndarray = opponent_shares @ figures.T
        return sums

    def _record(self, results: np.ndarray) -> None:
        self.tally.sums += results

    def snapshot(self) -> dict[str, Any]:
        return {"states": saved_states(self.engine.states), "returns": torch.tensor(self.returns)}

    def restore(self, snapshot: dict[str, Any]) -> None:
        load_states(self.engine.states, snapshot["states"])
        self.returns[:] = np.asarray(snapshot["returns"])
        self.lineup.begin(self.engine.all_rows())
        super().reset(np.zeros(0, np.int64))  # With no rows, this observes the games anew.
