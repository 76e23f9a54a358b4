"""Many games at once, in which the caller moves every seat."""

from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, checked_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.results import Step
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.encodings import Turns
from pigpen.envs.layout import RECENT
from pigpen.games.cards import flags

__all__ = ["Batch", "Step", "asked_seats", "batch_that_returned", "turns_of"]

_BATCHES: "WeakSet[Batch]" = WeakSet()


class Batch:
    """Many games at once, in which the caller moves every seat. `pigpen.make_batch` makes one.

    A game that ends is replaced by a new one in the same step.

    Attributes:
        num_envs: The number of games.
        players: The number of seats at the largest table.
        tables: The distinct tables, each as a dict of options that any environment takes.
        observation_space: The space of one turn's observation.
        action_space: The space of one turn's action.
        state_space: The space of one row of `state()`.
        skips_forced: Whether a step plays through forced turns.
    """

    def __init__(self, config: Config, num_envs: int, skip_forced: bool = False) -> None:
        if config.render_mode is not None:
            raise InputError("the all-seats batch does not render; leave render_mode out")
        self.config = config
        encoder = config.encoder
        self.engine = Engine(config.game, config.table, num_envs, encoder.nbytes, config.varied)
        self.num_envs = self.engine.size
        self.players = config.table.players
        self.tables = config.describe_tables()
        self.observation_space = encoder.observation_space()
        self.action_space = encoder.action_space()
        self.state_space = config.game.overview_layout.space("all")
        # That memory level shows the moves since a seat's last turn, so a skip would hide some.
        self.skips_forced = yes_or_no("skip_forced", skip_forced) and config.memory != RECENT
        # With these, an agent that remembers can replay the turns that the last step skipped.
        self.last_actions = np.zeros(0, np.int64)
        self._mask_checker = MaskChecker(config.game, config.strict)

        self._max_turns_per_game = self.players if config.game.simultaneous else 1
        max_turns = self.num_envs * self._max_turns_per_game
        self._step_arrays = Recycler(self._step_forms(max_turns))
        # What the actions of the current turns mean, by game and, where several act, by seat.
        self._real_actions = encoder.initial_real_actions(max_turns).reshape(
            self.num_envs, self._max_turns_per_game, encoder.n_actions
        )
        self._turn_count = 0
        _BATCHES.add(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        _BATCHES.add(self)

    def reset(self, seed: Any = None, options: Deal | None = None) -> Step:
        """Start every game anew.

        Args:
            seed: One seed, or a list with one for each game. A single seed goes to the first game,
                and the others get unrelated ones that follow from it. Without a seed, each game
                follows from the last one in its place, or is random at the first reset.
            options: A fixed deal, such as `{"first": 0}`. Every game gets it once.

        Returns:
            The first turns, with no rewards or endings.

        Raises:
            InputError: If a seed is not valid, or the deal does not fit every table.

        Example:
            >>> import pigpen
            >>> batch = pigpen.make_batch("buta", 3)
            >>> batch.reset(seed=0, options={"first": 2}).seats.tolist()
            [2, 2, 2]
        """
        self.engine.reset(self.engine.all_rows(), seed, options)
        return self.observe()

    def step(self, actions: ArrayLike) -> Step:
        """Play one action for each turn of the last `Step`.

        Args:
            actions: A whole number for each turn. An int64 array is used without a copy.

        Returns:
            The next turns, and the rewards and endings that these actions brought.

        Raises:
            InputError: If the number of actions is wrong, if one is outside the action space, or,
                with `strict=True`, if one is masked. Nothing is played then.

        Example:
            >>> import pigpen
            >>> batch = pigpen.make_batch("pig", 2, players=3)
            >>> step = batch.reset(seed=0)
            >>> step = batch.step(step.masks.argmax(axis=1))
            >>> step.games.tolist(), step.seats.tolist()
            ([0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2])
        """
        if not self._turn_count:
            self.observe()
        encoder = self.config.encoder
        chosen = checked_actions(encoder, actions, self._turn_count)
        if self.config.strict:
            self._refuse_masked(chosen)
        step_all = encoder.loops.step_all
        if self.skips_forced:
            step_all, self.last_actions = encoder.loops.step_all_skipping, chosen.copy()
        arrays = self._step_arrays.take()
        try:
            self._turn_count, replaced = step_all(
                self.engine.states,
                self.engine.initial_states,
                chosen,
                self.config.reward_id,
                encoder.scales,
                self._real_actions,
                tuple(arrays),
            )
        except KeyboardInterrupt:
            # The games may have moved on, and the kernel trusts the number of actions it is given.
            self._turn_count = int(np.bitwise_count(asked_seats(self)).sum())
            raise
        if replaced:
            self._mask_checker.warn()
        return self._as_step(arrays, len(chosen))

    def observe(self) -> Step:
        """The current turns again.

        Returns:
            The turns of the last step, with no rewards or endings.

        Raises:
            InputError: Before the first `reset`.
        """
        # Training also calls this after it has written a checkpoint's games to `engine.states`.
        games, seats, turns = self._current_turns()
        own_rows = np.minimum(seats, self._max_turns_per_game - 1)
        self._real_actions[games, own_rows] = turns.real_actions
        self.engine.started = True
        self._turn_count = len(games)
        step = self._as_step(self._step_arrays.take(), actions_given=0)
        step.games[:], step.seats[:] = games, seats
        step.observations[:], step.masks[:] = turns.observations, turns.masks
        for outcome in (step.rewards, step.terminated, step.truncated, step.done):
            outcome.fill(0)
        return step

    def real_actions(self) -> np.ndarray:
        """What each action means in each current turn.

        Returns:
            An array of shape `(turns, actions)`, which holds actions of the cards encoding.

        Raises:
            InputError: Before the first `reset`.
        """
        _, _, turns = self._current_turns()
        return turns.real_actions

    def state(self) -> np.ndarray:
        """The whole position of each game, for a central critic.

        Returns:
            An int8 row for each game, in real cards. It shows every hand, but not the order of the
            cards that are still to come.

        Raises:
            InputError: Before the first `reset`.
        """
        return self.engine.overviews()

    def table_indices(self) -> np.ndarray:
        """The table of each game that is in progress.

        Returns:
            An index into `tables` for each game.

        Raises:
            InputError: Before the first `reset`.
        """
        return self.engine.table_indices()

    def _step_forms(self, max_turns: int) -> list[tuple[Any, type]]:
        """The shape and the type of each array of a `Step` that has room for `max_turns`."""
        observations, masks = self.config.encoder.forms(max_turns)
        by_seat = self.num_envs, self.players
        forms: dict[str, tuple[Any, type]] = {
            "games": (max_turns, np.int64),
            "seats": (max_turns, np.int64),
            "observations": observations,
            "masks": masks,
            "rewards": (by_seat, np.float32),
            "terminated": (by_seat, np.bool_),
            "truncated": (by_seat, np.bool_),
            "done": (self.num_envs, np.bool_),
            "illegal": (max_turns, np.bool_),
        }
        return [forms[name] for name in Step._fields]

    def _as_step(self, arrays: list[np.ndarray], actions_given: int) -> Step:
        """Views of the recycler's arrays, which have room for more turns than there may be."""
        games, seats, observations, masks, rewards, terminated, truncated, done, illegal = arrays
        turns = slice(self._turn_count)
        return Step(
            games[turns],
            seats[turns],
            observations[turns],
            masks[turns],
            rewards[...],
            terminated[...],
            truncated[...],
            done[...],
            illegal[:actions_given],
        )

    def _current_turns(self) -> tuple[np.ndarray, np.ndarray, Turns]:
        """The games and the seats that are asked, and what they observe."""
        states = self.engine.states
        if not states["acting"].all():
            raise InputError("call reset() before anything else")
        games, seats = turns_of(asked_seats(self), self.players)
        return games, seats, self.config.encoder.observe(states, games, seats)

    def _refuse_masked(self, actions: np.ndarray) -> None:
        games, seats, turns = self._current_turns()
        is_masked = turns.masks[np.arange(len(actions)), actions] == 0
        if is_masked.any():
            turn = is_masked.argmax()
            who = f"seat {seats[turn]} of game {games[turn]}"
            name = self.config.encoder.action_name(actions[turn], turns.real_actions[turn])
            self._mask_checker.report_illegal_action(who, actions[turn], turns.masks[turn], name)


def batch_that_returned(observations: np.ndarray) -> Batch | None:
    """The batch, if any, from one of whose last few steps this array or view came.

    An agent that remembers uses this to refuse rows that change their seat from step to step.
    """
    return next((batch for batch in list(_BATCHES) if batch._step_arrays.owns(observations)), None)


def asked_seats(batch: Batch) -> np.ndarray:
    """For each game, the set of the seats whose turns the batch lists."""
    states = batch.engine.states
    if not batch.skips_forced:
        return states["acting"]
    seats = np.empty(batch.num_envs, np.int64)
    batch.config.game.loops.list_asked(states, seats)
    return seats


def turns_of(seats_by_game: np.ndarray, players: int) -> tuple[np.ndarray, np.ndarray]:
    """The game and the seat of each turn, given a set of seats for each game."""
    # `nonzero` returns strided views, and the kernels need contiguous arrays.
    games, seats = np.array(flags(seats_by_game, players).nonzero())
    return games, seats
