"""Seat 0 against CPUs, in many games. The Gymnasium and Stable-Baselines3 views are built on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pigpen.core.errors import whole_number
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, action_array, checked_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.lineup import CALLER, Lineup, SeatedAgent
from pigpen.envs.batch.loops import Arrays
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.layout import RECENT
from pigpen.games.options import MAX_LIMIT

_NO_LIMIT = np.iinfo(np.int64).max


class Outcome(NamedTuple):
    """What a step brought seat 0, by game."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    turns: np.ndarray  # its own turns that the step played, the forced ones included
    illegal: np.ndarray
    win_shares: np.ndarray  # each seat's, in the games that the rules ended; 0 elsewhere


class SingleAgentBatch:
    """`lineup` gives, for each seat after the first, an index into `opponents`.

    It is as long as the largest table needs, and a smaller one takes its first seats.

    Observations, masks and actions are in the encoding of `config`. After writing to
    `engine.states`, call `reset`: with the rows that were written, or with none.
    """

    def __init__(
        self,
        config: Config,
        size: int,
        opponents: Sequence[SeatedAgent],
        lineup: Sequence[int],
        skip_forced: bool = True,
        max_episode_steps: int | None = None,
    ) -> None:
        self.config, encoder = config, config.encoder
        self.engine = Engine(config.game, config.table, size, encoder.nbytes, config.varied)
        self.size = self.engine.size
        self._mask_checker = MaskChecker(config.game, config.strict)
        seats = np.tile([CALLER, *lineup], (self.size, 1))
        self.lineup = Lineup(config.game, opponents, seats, self._mask_checker)
        # How many forced turns in a row a step plays through, unless the memory is RECENT.
        self.max_forced_turns = _NO_LIMIT if yes_or_no("skip_forced", skip_forced) else 0
        self.moves: list[int] | None = None  # If a list, it collects the moves of game 0.
        self._max_steps, self._steps = 0, np.zeros(self.size, np.int64)
        # To `gymnasium.make`, both None and -1 mean that there is no limit.
        if max_episode_steps is not None and not _is_minus_one(max_episode_steps):
            self._max_steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_LIMIT)
        self._all_rows, self._nowhere = self.engine.all_rows(), np.zeros(self.size, np.bool_)
        self._everywhere = ~self._nowhere
        self._rewards = self.engine.blank_rewards()  # room for the loops, which pay every seat
        self._recycler = Recycler(encoder.forms(self.size))
        by_game = [(self.size, kind) for kind in (float, bool, bool, np.int64, bool)]
        self._outcomes = Recycler([*by_game, (self._rewards.shape, float)])
        # The observations and masks that a step has written, until `observe` hands them over.
        self._unread: list[np.ndarray] | None = None
        self._real, self._real_is_known = encoder.blank_real_actions(self.size), False

    @property
    def skips_forced(self) -> bool:
        return self.max_forced_turns > 0 and self.config.memory != RECENT

    def reset(self, rows: np.ndarray, seed: Any = None, deal: Deal | None = None) -> None:
        """Start new games in `rows`, and play them up to seat 0's first turn."""
        if self._unread and len(rows) and seed is None and not deal and self._in_one_call:
            # Between a step and `observe`, this is a step in which just these games begin anew.
            moves = np.zeros(self.size, np.int64), self._real, self._everywhere, self.engine.blanks
            self._step_in_one_call(rows, moves, tuple(self._outcomes.take()), self._unread)
        else:
            self._unread, self._real_is_known = None, False
            with self._undone_on_error(rows):
                self.engine.reset(rows, seed, deal)
                self.moves = None if self.moves is None else []
                self._open(rows)
        self._steps[rows] = 0

    def step(self, actions: Any, restart: np.ndarray | None = None) -> Outcome:
        """Play one action a game, and go on to seat 0's next decision.

        A finished game stays as it is. Those flagged in `restart` begin anew, in place of a move.
        """
        if not self._real_is_known:
            self.observe()
        restart = self._nowhere if restart is None else restart
        moves = action_array(actions, self.size), self._real, restart, self.engine.blanks
        outcome = Outcome._make(map(np.ndarray.view, self._outcomes.take()))
        outcome.win_shares.fill(0)
        self._unread = None
        if not self._in_one_call:
            self._step_in_stages(*moves[:3], outcome)
            self._real_is_known = False
        elif self._step_in_one_call(self._all_rows, moves, tuple(outcome), self._recycler.take()):
            row = outcome.illegal.argmax()
            self._mask_checker.warn(f"action {moves[0][row]} is not legal for seat 0 of game {row}")
        if self._max_steps:
            self._steps[restart], played = 0, outcome.turns > 0
            self._steps += played
            outcome.truncated[played & (self._steps >= self._max_steps)] = True
        return outcome

    def observe(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Seat 0's observations and masks, which are the caller's own. No mask is empty."""
        self.engine.require_started()
        observations, masks = arrays = self._unread or self._recycler.take()
        if not self._unread:
            wanted = self._all_rows if rows is None else rows
            self.config.encoder.loops.look_learner(self.engine.states, wanted, self._sight(arrays))
        if rows is not None:
            return observations[rows], masks[rows]
        self._unread, self._real_is_known = None, True
        return observations[...], masks[...]

    def real_actions(self) -> np.ndarray:
        """What each action now means in each game, as an action of the cards encoding."""
        if not self._real_is_known:
            self.observe()
        return self._real.copy()

    def _setting(self) -> Arrays:
        forced, lineup = self.max_forced_turns if self.skips_forced else 0, self.lineup
        return lineup.seats, lineup.policies, 1, forced, self.config.reward_id, self._rewards

    def _sight(self, arrays: list[np.ndarray]) -> Arrays:
        encoder = self.config.encoder
        return encoder.scales, arrays[0], arrays[1], self._real, encoder.fallback

    @property
    def _in_one_call(self) -> bool:
        return not (self.lineup.asks_agents or self.config.strict or self.moves is not None)

    def _step_in_one_call(
        self, rows: np.ndarray, moves: Arrays, outcome: Arrays, arrays: list[np.ndarray]
    ) -> bool:
        """Play and observe `rows`, and say whether any action was masked."""
        step = self.config.encoder.loops.step_learner(self.lineup.cpus)
        given = moves, self._setting(), outcome, self._sight(arrays)
        masked = step(self.engine.states, rows, *given)
        if masked < 0:
            checked_actions(self.config.encoder, moves[0], self.size)
        self._unread = arrays
        return bool(masked)

    def _open(self, rows: np.ndarray) -> None:
        """Play new games up to seat 0's first turn, which pays it nothing."""
        states, no_turns = self.engine.states, np.zeros(self.size, np.int64)
        self.lineup.begin(rows)
        rows = rows[states["acting"][rows] & 1 == 0]
        self.lineup.play_on(states, rows, self._setting(), no_turns, self.moves)

    def _step_in_stages(
        self, actions: np.ndarray, real: np.ndarray, restart: np.ndarray, outcome: Outcome
    ) -> None:
        """What the loop `step_learner` does, with room for agents and errors between its parts."""
        encoder, states, rows = self.config.encoder, self.engine.states, self._all_rows
        moves = (
            checked_actions(encoder, actions, self.size),
            real,
            self._nowhere,
            self.engine.blanks,
        )
        encoder.loops.submit_learner(states, rows, moves, self._rewards, tuple(outcome))
        outcome.turns[restart] = outcome.illegal[restart] = 0
        for row in outcome.illegal.nonzero()[0][:1]:
            who, mask = f"seat 0 of game {row}", self.observe()[1][row]
            name = encoder.action_name(actions[row], real[row])
            self._mask_checker.report_illegal_action(who, actions[row], mask, name)
        with self._undone_on_error(rows):
            playing = outcome.turns.nonzero()[0]
            self.lineup.play_on(states, playing, self._setting(), outcome.turns, self.moves)
            if len(restarting := restart.nonzero()[0]):
                self.engine.reset(restarting, None, None)
                self._open(restarting)
        self.config.game.loops.report_learner(states, rows, self._rewards, tuple(outcome))

    @contextmanager
    def _undone_on_error(self, rows: np.ndarray) -> Iterator[None]:
        """An opponent that raises must not leave the games between two of the caller's turns."""
        rows = rows[:0] if self._in_one_call else rows
        # The states are copied as bytes, because NumPy copies records field by field.
        raw = self.engine.states.view(np.uint8).reshape(self.size, -1)
        before, started = raw[rows], self.engine.started
        moves, recorded = self.moves, len(self.moves or ())
        try:
            yield
        except BaseException:
            raw[rows], self.engine.started = before, started
            self.moves = None if moves is None else moves[:recorded]
            raise


def _is_minus_one(given: object) -> bool:
    return isinstance(given, int | np.integer) and bool(given == -1)
