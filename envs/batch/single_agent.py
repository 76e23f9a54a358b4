"""Seat 0 against CPUs, in many games. The Gymnasium and Stable-Baselines3 views are built on it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, checked_actions, to_real, unchanged_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.lineup import CALLER, Lineup, Player
from pigpen.envs.config import Config, yes_or_no

_NO_LIMIT = np.iinfo(np.int64).max


class Outcome(NamedTuple):
    """What a step brought seat 0, by game."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    turns: np.ndarray  # its own turns that the step played, the forced ones included
    illegal: np.ndarray


class SingleAgentBatch:
    """`lineup` gives, for each seat after the first, an index into `opponents`.

    Observations, masks and actions are in the encoding of `config`.
    """

    def __init__(
        self,
        config: Config,
        size: int,
        opponents: Sequence[Player],
        lineup: Sequence[int],
        skip_forced: bool = True,
    ) -> None:
        self.config = config
        self.engine = Engine(config.game, config.table, size, config.translated_bytes)
        self.size = self.engine.size
        self._mask_checker = MaskChecker(config.game, config.strict)
        seats = np.tile([CALLER, *lineup], (self.size, 1))
        self.lineup = Lineup(config.game, opponents, seats, self._mask_checker)
        # How many forced turns in a row a step plays through.
        self.max_forced_turns = _NO_LIMIT if yes_or_no("skip_forced", skip_forced) else 0
        self.moves: list[int] | None = None  # If a list, it collects the moves of game 0.
        self._all_rows, self._seat_zero = self.engine.all_rows(), np.zeros(self.size, np.int64)
        # An opening pays and counts nothing, so these arrays are only room for the loop to write.
        self._unread = self._seat_zero.copy(), self.engine.blank_rewards()
        # What the actions mean, from the last look at all the games until any of them moves.
        self._real_actions: np.ndarray | None = None
        widths = config.game.layout.sizes[config.memory], len(config.game.actions)
        self._cards = Recycler([((self.size, width), np.int8) for width in widths])
        self._relabelled = Recycler(config.relative.forms(self.size) if config.relative else [])

    def reset(self, rows: np.ndarray, seed: Any = None, deal: Deal | None = None) -> None:
        """Start new games in `rows`, and play them up to seat 0's first turn."""
        self._real_actions = None
        with self._undone_on_error(rows):
            self.engine.reset(rows, seed, deal)
            if self.moves is not None:
                self.moves = []
            self.lineup.begin(rows)
            self.lineup.play_on(
                self.engine.states, rows, *self._unread, opening=True, moves=self.moves
            )

    def step(self, actions: Any, rows: np.ndarray | None = None) -> Outcome:
        """Play one action a game, in `rows` if given, and go on to seat 0's next decision."""
        engine, config = self.engine, self.config
        engine.require_started()
        rows = self._all_rows if rows is None else rows
        illegal, turns = np.zeros(self.size, np.bool_), self._seat_zero.copy()
        given = checked_actions(config.game, actions, self.size)
        chosen = to_real(self._meanings(), given) if config.encoding == "relative" else given
        if config.game.loops.submit_first_seat(engine.states, rows, chosen, illegal, turns):
            row = illegal.argmax()
            self._mask_checker.report_illegal_action(
                f"seat 0 of game {row}", given[row], self.observe()[1][row], self._meanings()[row]
            )

        self._real_actions, rewards = None, engine.blank_rewards()
        with self._undone_on_error(rows):
            self.lineup.play_on(
                engine.states,
                rows,
                turns,
                rewards,
                config.reward_id,
                max_forced_turns=self.max_forced_turns,
                moves=self.moves,
            )
        terminated, truncated = np.empty(self.size, np.bool_), np.empty(self.size, np.bool_)
        config.game.loops.list_endings(engine.states, turns, terminated, truncated)
        return Outcome(rewards[:, 0].copy(), terminated, truncated, turns, illegal)

    def observe(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        engine, config = self.engine, self.config
        engine.require_started()
        if rows is not None:
            observations, masks = engine.observe(rows, self._seat_zero, config.memory)
            if relative := config.relative:
                observations, masks, _ = relative.from_cards(observations, masks)
        else:
            observations, masks = (array[...] for array in self._cards.take())
            turns = self._all_rows, self._seat_zero
            config.game.loops.observe(engine.states, *turns, observations, masks)
            if relative := config.relative:
                into = (array[...] for array in self._relabelled.take())
                observations, masks, self._real_actions = relative.from_cards(
                    observations, masks, *into
                )
        # Next-step autoreset asks for an action after the end too, so no mask may be empty.
        masks[:, self.config.game.fallback] = 1
        return observations, masks

    def real_actions(self) -> np.ndarray:
        """What each action now means in each game, as an action of the cards encoding."""
        return self._meanings().copy()

    def win_shares(self, rows: np.ndarray) -> np.ndarray:
        """Each seat's share of the win in `rows`, whose episodes are over, and 0 elsewhere."""
        shares = self.engine.blank_rewards()
        self.config.game.loops.win_shares(self.engine.states, rows, shares)
        return shares

    def _meanings(self) -> np.ndarray:
        if self._real_actions is None and self.config.relative:
            self.observe()
        real = self._real_actions
        return unchanged_actions(self.config.game, self.size) if real is None else real

    def _undone_on_error(self, rows: np.ndarray) -> AbstractContextManager[None]:
        """An opponent that raises must not leave the games between two of the caller's turns."""
        interruptible = self.lineup.asks_agents or self.moves is not None
        return self._restoring(rows) if interruptible else nullcontext()

    @contextmanager
    def _restoring(self, rows: np.ndarray) -> Iterator[None]:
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
