"""Seat 0 against CPUs, in many games. Gymnasium's and Stable-Baselines3's interfaces wrap it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from pigpen.core.errors import whole_number
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, action_array, checked_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.lineup import CALLER, Lineup, SeatedAgent
from pigpen.envs.batch.loops.learner import OUTSIDE_THE_SPACE, Moves, Outputs
from pigpen.envs.batch.loops.playing import SEAT_0, PlaySettings
from pigpen.envs.batch.results import Outcome
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.layout import RECENT
from pigpen.games.options import MAX_LIMIT

__all__ = ["Outcome", "SingleAgentBatch"]

_NO_LIMIT = np.iinfo(np.int64).max


class SingleAgentBatch:
    """Many games in which the caller moves seat 0, and agents move the other seats.

    Observations, masks and actions are in the encoding of `config`. After writing to
    `engine.states`, call `reset`: with the rows that were written, or with none.

    A step is one call of the loop `step_learner` where that is possible. If an agent must be asked,
    a masked action must raise, or the moves are recorded, Python calls that loop's stages in turn.

    Args:
        config: The game and its options.
        size: The number of games.
        opponents: The distinct agents.
        lineup: For each seat after the first, an index into `opponents`. It is as long as the
            largest table needs, and a smaller table takes its first seats.
        skip_forced: Whether a step plays through the forced turns of seat 0.
        max_episode_steps: The number of steps after which an episode is truncated, if any.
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
        self.config = config
        encoder = config.encoder
        self.engine = Engine(config.game, config.table, size, encoder.nbytes, config.varied)
        self.size = self.engine.size
        self._mask_checker = MaskChecker(config.game, config.strict)
        seats = np.tile([CALLER, *lineup], (self.size, 1))
        self.lineup = Lineup(config.game, opponents, seats, self._mask_checker)
        # How many forced turns in a row a step plays through, unless the memory level is RECENT.
        self.max_forced_turns = _NO_LIMIT if yes_or_no("skip_forced", skip_forced) else 0
        self.moves: list[int] | None = None  # If this is a list, it collects the moves of game 0.
        self._max_steps = _checked_step_limit(max_episode_steps)
        self._steps = np.zeros(self.size, np.int64)  # of each episode so far

        self._all_rows = self.engine.all_rows()
        self._nowhere = np.zeros(self.size, np.bool_)
        self._everywhere = np.ones(self.size, np.bool_)
        self._rewards = self.engine.zero_rewards()  # The loops pay every seat into this.
        self._observation_arrays = Recycler(encoder.forms(self.size))
        outcome_forms = {
            "rewards": (self.size, np.float64),
            "terminated": (self.size, np.bool_),
            "truncated": (self.size, np.bool_),
            "turns": (self.size, np.int64),
            "illegal": (self.size, np.bool_),
            "win_shares": (self._rewards.shape, np.float64),
        }
        self._outcome_arrays = Recycler([outcome_forms[name] for name in Outcome._fields])
        # The observations and masks that a step has written, until `observe` hands them over.
        self._unread: list[np.ndarray] | None = None
        # Observing writes the real actions, and the next step reads them.
        self._real_actions = encoder.initial_real_actions(self.size)
        self._real_actions_are_current = False

    @property
    def skips_forced(self) -> bool:
        return self.max_forced_turns > 0 and self.config.memory != RECENT

    @property
    def state_bytes(self) -> np.ndarray:
        """A view of each game as a row of bytes, which NumPy copies quicker than a record."""
        return self.engine.states.view(np.uint8).reshape(self.size, -1)

    def reset(self, rows: np.ndarray, seed: Any = None, deal: Deal | None = None) -> None:
        """Start new games in `rows`, and play them up to seat 0's first turn."""
        is_autoreset = seed is None and not deal and len(rows) > 0
        if is_autoreset and self._unread and self._steps_in_one_call:
            # Between a step and `observe`, the quickest reset is a further step that restarts just
            # these games, and writes their observations among those that are still unread.
            moves = self._moves(np.zeros(self.size, np.int64), restart=self._everywhere)
            unused_outcome = Outcome(*self._outcome_arrays.take())
            self._step_in_one_call(rows, moves, unused_outcome, self._unread)
        else:
            self._unread = None
            self._real_actions_are_current = False
            with self._undone_on_error(rows):
                self.engine.reset(rows, seed, deal)
                if self.moves is not None:
                    self.moves = []
                self._play_up_to_first_turn(rows)
        self._steps[rows] = 0

    def load(self, state_bytes: np.ndarray, real_actions: np.ndarray) -> None:
        """Take up games that stand at a turn of seat 0, with what `real_actions` gave there.

        This spares the next step from observing them again. Opponents are told nothing of it.
        """
        self.state_bytes[:] = state_bytes
        self.engine.started = True
        self._unread = None
        self._real_actions[:] = real_actions
        self._real_actions_are_current = True

    def step(self, actions: Any, restart: np.ndarray | None = None) -> Outcome:
        """Play one action a game, and go on to seat 0's next decision.

        A finished game stays as it is. Those flagged in `restart` begin anew, in place of a move.
        """
        if not self._real_actions_are_current:
            self.observe()
        if restart is None:
            restart = self._nowhere
        actions = action_array(actions, self.size)
        # The caller gets views, as the recycler requires.
        outcome = Outcome._make(map(np.ndarray.view, self._outcome_arrays.take()))
        outcome.win_shares.fill(0)
        self._unread = None
        if self._steps_in_one_call:
            moves = self._moves(actions, restart)
            arrays = self._observation_arrays.take()
            if self._step_in_one_call(self._all_rows, moves, outcome, arrays):
                row = outcome.illegal.argmax()
                problem = f"action {actions[row]} is not legal for seat 0 of game {row}"
                self._mask_checker.warn(problem)
        else:
            self._step_in_stages(actions, restart, outcome)
        if self._max_steps is not None:
            played = outcome.turns > 0
            self._steps[restart] = 0
            self._steps += played
            outcome.truncated[played & (self._steps >= self._max_steps)] = True
        return outcome

    def observe(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Seat 0's observations and masks, in all games or in `rows`.

        The arrays are the caller's own, and no mask is empty.
        """
        self.engine.require_started()
        arrays = self._unread
        if arrays is None:
            arrays = self._observation_arrays.take()
            wanted = self._all_rows if rows is None else rows
            loops = self.config.encoder.loops
            loops.observe_learner(self.engine.states, wanted, self._outputs(arrays))
        observations, masks = arrays
        if rows is not None:
            return observations[rows], masks[rows]
        self._unread = None
        self._real_actions_are_current = True
        return observations[...], masks[...]  # These are views, as the recycler requires.

    def real_actions(self) -> np.ndarray:
        """What each action now means in each game, as an action of the cards encoding."""
        if not self._real_actions_are_current:
            self.observe()
        return self._real_actions.copy()

    @property
    def _steps_in_one_call(self) -> bool:
        return not (self.lineup.asks_agents or self.config.strict or self.moves is not None)

    def _moves(self, actions: np.ndarray, restart: np.ndarray) -> Moves:
        return Moves(actions, self._real_actions, restart, self.engine.initial_states)

    def _settings(self) -> PlaySettings:
        lineup, reward = self.lineup, self.config.reward_id
        max_forced_turns = self.max_forced_turns if self.skips_forced else 0
        return PlaySettings(
            lineup.seats, lineup.policies, SEAT_0, max_forced_turns, reward, self._rewards
        )

    def _outputs(self, arrays: list[np.ndarray]) -> Outputs:
        observations, masks = arrays
        encoder = self.config.encoder
        return Outputs(observations, masks, self._real_actions, encoder.scales, encoder.fallback)

    def _step_in_one_call(
        self, rows: np.ndarray, moves: Moves, outcome: Outcome, arrays: list[np.ndarray]
    ) -> int:
        """Play `rows`, observe them into `arrays`, and return the number of masked actions."""
        encoder = self.config.encoder
        step_learner = encoder.loops.step_learner(self.lineup.cpus)
        replaced = step_learner(
            self.engine.states,
            rows,
            tuple(moves),
            tuple(self._settings()),
            tuple(outcome),
            tuple(self._outputs(arrays)),
        )
        if replaced == OUTSIDE_THE_SPACE:
            checked_actions(encoder, moves.actions, self.size)  # This raises, and names the action.
        self._unread = arrays
        return replaced

    def _step_in_stages(self, actions: np.ndarray, restart: np.ndarray, outcome: Outcome) -> None:
        """Do what the loop `step_learner` does, with agents and errors between its stages."""
        encoder, states, rows = self.config.encoder, self.engine.states, self._all_rows
        # No game restarts yet, because a masked action may still raise.
        moves = self._moves(checked_actions(encoder, actions, self.size), restart=self._nowhere)
        replaced = encoder.loops.submit_learner(states, rows, moves, self._rewards, outcome)
        (restarting,) = restart.nonzero()
        if len(restarting):
            outcome.turns[restarting] = 0
            outcome.illegal[restarting] = False
        if replaced and outcome.illegal.any():
            self._report_masked_action(int(outcome.illegal.argmax()), actions)

        with self._undone_on_error(rows):
            (moving,) = outcome.turns.nonzero()
            self.lineup.play_on(states, moving, self._settings(), outcome.turns, self.moves)
            if len(restarting):
                self.engine.reset(restarting, seed=None, deal=None)
                self._play_up_to_first_turn(restarting)
        self.config.game.loops.report_learner(states, rows, self._rewards, outcome)
        self._real_actions_are_current = False

    def _report_masked_action(self, row: int, actions: np.ndarray) -> None:
        _, masks = self.observe()
        name = self.config.encoder.action_name(actions[row], self._real_actions[row])
        who = f"seat 0 of game {row}"
        self._mask_checker.report_illegal_action(who, actions[row], masks[row], name)

    def _play_up_to_first_turn(self, rows: np.ndarray) -> None:
        """Let the opponents open the new games in `rows`. Seat 0 is paid nothing for this."""
        states = self.engine.states
        self.lineup.begin(rows)
        others_begin = rows[(states["acting"][rows] & SEAT_0) == 0]
        no_turns = np.zeros(self.size, np.int64)
        self.lineup.play_on(states, others_begin, self._settings(), no_turns, self.moves)

    @contextmanager
    def _undone_on_error(self, rows: np.ndarray) -> Iterator[None]:
        """An opponent that raises must not leave the games between two of the caller's turns."""
        if self._steps_in_one_call:  # No opponent can raise, so no state has to be saved.
            rows = rows[:0]
        bytes_before, started_before = self.state_bytes[rows], self.engine.started
        moves, moves_before = self.moves, len(self.moves or ())
        try:
            yield
        except BaseException:
            self.state_bytes[rows] = bytes_before
            self.engine.started = started_before
            self.moves = None if moves is None else moves[:moves_before]
            raise


def _checked_step_limit(given: object) -> int | None:
    # To `gymnasium.make`, both None and -1 mean that there is no limit.
    if given is None or (isinstance(given, int | np.integer) and given == -1):
        return None
    return whole_number("max_episode_steps", given, 1, MAX_LIMIT)
