"""Seat 0 against CPUs, in many games. The Gymnasium and Stable-Baselines3 views are built on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pigpen.envs.actions import MaskChecker, checked_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.lineup import CALLER, Lineup, Player
from pigpen.envs.config import Config, yes_or_no
from pigpen.games.cards import members
from pigpen.games.state import TRUNCATED


class Outcome(NamedTuple):
    """What a step brought seat 0, by game."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    turns: np.ndarray  # its own turns that the step played, the forced ones included
    illegal: np.ndarray


class SingleAgentBatch:
    """`lineup` gives, for each seat after the first, an index into `opponents`."""

    def __init__(
        self,
        config: Config,
        size: int,
        opponents: Sequence[Player],
        lineup: Sequence[int],
        skip_forced: bool = True,
    ) -> None:
        self.config = config
        self.engine = Engine(config.game, config.table, size)
        self.size = self.engine.size
        self._mask_checker = MaskChecker(config.game, config.strict)
        seats = np.tile([CALLER, *lineup], (self.size, 1))
        self.lineup = Lineup(config.game, opponents, seats, self._mask_checker)
        # How many forced turns in a row a step plays through.
        self.max_forced_turns = (
            np.iinfo(np.int64).max if yes_or_no("skip_forced", skip_forced) else 0
        )
        self.moves: list[int] | None = None  # If a list, it collects the moves of game 0.
        self._seat_zero = np.zeros(self.size, np.int64)

    def reset(self, rows: np.ndarray, seed: Any = None, deal: Deal | None = None) -> None:
        """Start new games in `rows`, and play them up to seat 0's first turn."""
        with self._undone_on_error(rows):
            self.engine.reset(rows, seed, deal)
            if self.moves is not None:
                self.moves = []
            self.lineup.begin(rows)
            turns = self._seat_zero.copy()
            waiting = self._keep_waiting(rows.copy(), turns, max_forced_turns=-1)
            self._play(waiting, self.engine.blank_rewards(), turns, max_forced_turns=-1)

    def step(self, actions: Any, rows: np.ndarray | None = None) -> Outcome:
        """Play one action a game, in `rows` if given, and go on to seat 0's next decision."""
        engine = self.engine
        engine.require_started()
        rows = engine.all_rows() if rows is None else rows
        chosen = checked_actions(self.config.game, actions, self.size)[rows]
        illegal = np.zeros(self.size, np.bool_)
        illegal[rows] = engine.submit(rows, self._seat_zero[: len(rows)], chosen)
        if illegal.any():
            turn = illegal[rows].argmax()
            who = f"seat 0 of game {rows[turn]}"
            self._mask_checker.report_illegal_action(
                who, chosen[turn], self.observe()[1][rows[turn]]
            )

        rewards, turns = engine.blank_rewards(), self._seat_zero.copy()
        turns[rows] = 1
        with self._undone_on_error(rows):
            self._play(rows.copy(), rewards, turns, self.max_forced_turns)
        played = turns > 0
        terminated = played & (engine.states["playing"] & 1 == 0)
        truncated = played & ~terminated & (engine.states["status"] == TRUNCATED)
        return Outcome(rewards[:, 0].copy(), terminated, truncated, turns, illegal)

    def observe(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        self.engine.require_started()
        rows = self.engine.all_rows() if rows is None else rows
        seats = self._seat_zero[: len(rows)]
        observations, masks = self.engine.observe(rows, seats, self.config.memory)
        # Next-step autoreset asks for an action after the end too, so no mask may be empty.
        masks[:, self.config.game.fallback] = 1
        return observations, masks

    @contextmanager
    def _undone_on_error(self, rows: np.ndarray) -> Iterator[None]:
        """An opponent that raises must not leave the games between two of the caller's turns."""
        # As bytes, because NumPy copies records field by field.
        raw = self.engine.states.view(np.uint8).reshape(self.size, -1)
        before, started = raw[rows], self.engine.started
        moves, recorded = self.moves, len(self.moves or ())
        try:
            yield
        except BaseException:
            raw[rows], self.engine.started = before, started
            self.moves = None if moves is None else moves[:recorded]
            raise

    def _play(
        self, rows: np.ndarray, rewards: np.ndarray, turns: np.ndarray, max_forced_turns: int
    ) -> None:
        states, reward = self.engine.states, self.config.reward_id
        while len(rows):
            self.lineup.choose(states, rows)
            if self.moves is not None:
                self.moves += states["moves"][0, members(states["acting"][0])].tolist()
            rows = self._keep_waiting(
                self.engine.advance(rows, reward, rewards), turns, max_forced_turns
            )

    def _keep_waiting(
        self, rows: np.ndarray, turns: np.ndarray, max_forced_turns: int
    ) -> np.ndarray:
        keep = self.config.game.loops.keep_waiting
        return rows[: keep(self.engine.states, rows, turns, max_forced_turns)]
