"""Many games at once, in which the caller moves every seat."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, whole_number
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, checked_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.results import Step
from pigpen.envs.batch.threads import Threads
from pigpen.envs.config import Config
from pigpen.envs.encodings import Turns
from pigpen.games.cards import flags

__all__ = ["Batch", "Step", "batch_that_returned"]

MAX_THREADS = 256
TURNS_PER_THREAD = 4096  # With fewer, waking a thread takes longer than the work.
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
    """

    def __init__(self, config: Config, num_envs: int, threads: int = 1) -> None:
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
        self._mask_checker = MaskChecker(config.game, config.strict)

        self._max_turns_per_game = self.players if config.game.simultaneous else 1
        max_turns = self.num_envs * self._max_turns_per_game
        self._step_arrays = Recycler(self._step_forms(max_turns))
        # What the actions of the current turns mean, by game and, where several act, by seat.
        self._real_actions = encoder.initial_real_actions(max_turns).reshape(
            self.num_envs, self._max_turns_per_game, encoder.n_actions
        )

        threads = whole_number("threads", threads, 1, MAX_THREADS)
        threads = max(1, min(threads, self.num_envs, max_turns // TURNS_PER_THREAD))
        self._threads = Threads(threads)
        # Each thread has a block of the games, and so a slice of the current turns.
        self._blocks = _slices(len(part) for part in np.array_split(self.engine.states, threads))
        self._turns: list[slice] = []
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
        if not self._turns:
            self.observe()
        encoder = self.config.encoder
        chosen = checked_actions(encoder, actions, self._turns[-1].stop)
        if self.config.strict:
            self._refuse_masked(chosen)
        arrays = self._step_arrays.take()
        try:
            if len(self._blocks) > 1:
                replaced = self._play_in_blocks(chosen, Step(*arrays))
            else:
                count, replaced = self._play(
                    self.engine.states, 0, chosen, self._real_actions, arrays
                )
                self._turns = [slice(0, count)]
        except KeyboardInterrupt:
            # The games may have moved on, and the kernel trusts the number of actions it is given.
            self._count_turns()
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
        self._count_turns()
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

    def close(self) -> None:
        """End the batch's threads, if it has any."""
        self._threads.close()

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
        turns = slice(self._turns[-1].stop)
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

    def _play(
        self,
        states: np.ndarray,
        first_game: int,
        actions: np.ndarray,
        real_actions: np.ndarray,
        step_arrays: Iterable[np.ndarray],
    ) -> tuple[int, int]:
        """Step one block of games. Return the numbers of its next turns and its masked actions."""
        encoder = self.config.encoder
        return encoder.loops.step_all(
            states,
            self.engine.initial_states,
            actions,
            self.config.reward_id,
            first_game,
            encoder.scales,
            real_actions,
            tuple(step_arrays),
        )

    def _play_in_blocks(self, actions: np.ndarray, out: Step) -> int:
        """Step each block on its thread, and return the number of masked actions.

        A block cannot know how many turns those before it will have. So it leaves room for the most
        that they could have, and afterwards the gaps are closed.
        """

        def play(block: slice, turns: slice) -> tuple[int, int]:
            first_turn = block.start * self._max_turns_per_game
            part = Step(
                games=out.games[first_turn:],
                seats=out.seats[first_turn:],
                observations=out.observations[first_turn:],
                masks=out.masks[first_turn:],
                rewards=out.rewards[block],
                terminated=out.terminated[block],
                truncated=out.truncated[block],
                done=out.done[block],
                illegal=out.illegal[turns],
            )
            states, real_actions = self.engine.states[block], self._real_actions[block]
            return self._play(states, block.start, actions[turns], real_actions, part)

        counts, replaced = zip(*self._threads.map(play, self._blocks, self._turns), strict=True)
        self._turns = _slices(counts)
        for block, turns in zip(self._blocks, self._turns, strict=True):
            gap = block.start * self._max_turns_per_game - turns.start
            if gap:
                written = slice(turns.start + gap, turns.stop + gap)
                for array in (out.games, out.seats, out.observations, out.masks):
                    # NumPy moves overlapping rows without a temporary copy only if they are flat.
                    array[turns].ravel()[:] = array[written].ravel()
        return sum(replaced)

    def _count_turns(self) -> None:
        turns_by_game = np.bitwise_count(self.engine.states["acting"])
        self._turns = _slices(int(turns_by_game[block].sum()) for block in self._blocks)

    def _current_turns(self) -> tuple[np.ndarray, np.ndarray, Turns]:
        """The games and the seats that must act, and what they observe."""
        states = self.engine.states
        if not states["acting"].all():
            raise InputError("call reset() before anything else")
        # `nonzero` returns strided views, and the kernel needs contiguous arrays.
        games, seats = np.array(flags(states["acting"], self.players).nonzero())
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


def _slices(sizes: Iterable[int]) -> list[slice]:
    """Slices of the given sizes, one after the other from 0."""
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
