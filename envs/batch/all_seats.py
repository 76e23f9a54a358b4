"""Many games at once, in which the caller moves every seat."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, whole_number
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import MaskChecker, checked_actions, unchanged_actions
from pigpen.envs.batch.engine import Deal, Engine
from pigpen.envs.batch.threads import Threads
from pigpen.envs.config import Config

MAX_THREADS = 256
TURNS_PER_THREAD = 4096  # With fewer, waking a thread takes longer than the work.


class Step(NamedTuple):
    """The turns to take now, and what came of the last ones. Every array is the caller's own."""

    games: np.ndarray  # (turns,) the game of each turn
    seats: np.ndarray  # (turns,) the seat that acts
    observations: np.ndarray  # (turns, size)
    masks: np.ndarray  # (turns, actions)
    rewards: np.ndarray  # (num_envs, players)
    terminated: np.ndarray  # (num_envs, players) the seat's game ended in this step
    truncated: np.ndarray  # (num_envs, players)
    done: np.ndarray  # (num_envs,) the game ended, and its turns are those of a new one
    illegal: np.ndarray  # one flag for each action just given: it was masked, and replaced


class Batch:
    """Threads share the games out in blocks, and do not change the results."""

    def __init__(self, config: Config, num_envs: int, threads: int = 1) -> None:
        if config.render_mode is not None:
            raise InputError("the all-seats batch does not render; leave render_mode out")
        self.config = config
        self.engine = Engine(config.game, config.table, num_envs, config.translated_bytes)
        self.num_envs, self.players = self.engine.size, config.table.players
        self.observation_space = config.observation_space()
        self.state_space = config.game.overview_layout.space("all")
        self.action_space = spaces.Discrete(len(config.game.actions))
        most = self.num_envs * (self.players if config.game.simultaneous else 1)  # turns in a step
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        threads = max(1, min(threads, self.num_envs, most // TURNS_PER_THREAD))
        self._blocks = _slices([len(part) for part in np.array_split(self.engine.states, threads)])
        self._turns: list[slice] = []  # each block's part of the current turns
        self._reward = config.reward_id
        self._mask_checker = MaskChecker(config.game, config.strict)
        self._threads = Threads(threads)
        by_seat = self.num_envs, self.players
        self._recycler = Recycler(
            [  # in the order of `Step`
                ((most,), np.int64),
                ((most,), np.int64),
                ((most, config.game.layout.sizes[config.memory]), np.int8),
                ((most, len(config.game.actions)), np.int8),
                (by_seat, np.float32),
                (by_seat, np.bool_),
                (by_seat, np.bool_),
                ((self.num_envs,), np.bool_),
                ((most,), np.bool_),
            ]
        )

    def reset(self, seed: int | None = None, options: Deal | None = None) -> Step:
        """Start every game anew. Game `i` is dealt as a single environment with `seed + i`."""
        self.engine.reset(self.engine.all_rows(), seed, options)
        self._count_turns()
        return self._current_turns()

    def step(self, actions: ArrayLike) -> Step:
        """Play one action for each turn of the last `Step`."""
        if not self._turns:
            self.engine.require_started()
        game = self.config.game
        chosen = checked_actions(game, actions, self._turns[-1].stop)
        if self.config.strict:
            self._refuse_masked(chosen)
        arrays = self._recycler.take()
        try:
            if len(self._blocks) > 1:
                replaced = self._play_in_blocks(chosen, arrays)
            else:
                states = self.engine.states
                count, replaced = game.loops.step_all(states, chosen, self._reward, 0, *arrays)
                self._turns[0] = slice(0, count)
        except KeyboardInterrupt:
            # The games may have moved on, and the kernel trusts the number of actions it is given.
            self._count_turns()
            raise
        if replaced:
            self._mask_checker.warn()
        return _as_step(arrays, self._turns[-1].stop, len(chosen))

    def real_actions(self) -> np.ndarray:
        """What each action of each current turn means, as an action of the cards encoding."""
        self.engine.require_started()
        return unchanged_actions(self.config.game, self._turns[-1].stop)

    def state(self) -> np.ndarray:
        """The whole position of each game, for a central critic."""
        return self.engine.overviews()

    def close(self) -> None:
        self._threads.close()

    def _count_turns(self) -> None:
        acting = np.bitwise_count(self.engine.states["acting"])
        self._turns = _slices([int(acting[block].sum()) for block in self._blocks])

    def _play_in_blocks(self, actions: np.ndarray, arrays: list[np.ndarray]) -> int:
        """Each block writes its turns where there is room for them all, and then the gaps close."""
        step_all, states = self.config.game.loops.step_all, self.engine.states
        by_turn, by_game, illegal = arrays[:4], arrays[4:8], arrays[8]
        room = len(illegal) // self.num_envs

        def play(block: slice, turns: slice) -> Any:
            own = [part[room * block.start :] for part in by_turn]
            own += [*(part[block] for part in by_game), illegal[turns]]
            return step_all(states[block], actions[turns], self._reward, block.start, *own)

        counts, replaced = zip(*self._threads.map(play, self._blocks, self._turns), strict=True)
        self._turns = _slices(counts)
        for block, turns in zip(self._blocks, self._turns, strict=True):
            if gap := room * block.start - turns.start:
                for part in by_turn:  # NumPy moves overlapping rows in place only if they are flat.
                    part[turns].ravel()[:] = part[turns.start + gap : turns.stop + gap].ravel()
        return sum(replaced)

    def _current_turns(self) -> Step:
        arrays = self._recycler.take()
        for outcome in arrays[4:]:
            outcome.fill(0)
        observe_all, states = self.config.game.loops.observe_all, self.engine.states

        def fill(block: slice, turns: slice) -> None:
            observe_all(states[block], block.start, *(part[turns] for part in arrays[:4]))

        self._threads.map(fill, self._blocks, self._turns)
        return _as_step(arrays, self._turns[-1].stop, 0)

    def _refuse_masked(self, actions: np.ndarray) -> None:
        games, seats, _, masks, *_ = self._current_turns()
        for turn in np.flatnonzero(masks[np.arange(len(actions)), actions] == 0):
            who = f"seat {seats[turn]} of game {games[turn]}"
            self._report_illegal_action(who, actions[turn], int(turn))

    def _report_illegal_action(self, who: str, action: int, turn: int) -> None:
        self._mask_checker.report_illegal_action(who, action, self._current_turns().masks[turn])


def _as_step(arrays: list[np.ndarray], turns: int, actions: int) -> Step:
    games, seats, observations, masks, rewards, terminated, truncated, done, illegal = arrays
    cut = slice(turns)
    next_turns = games[cut], seats[cut], observations[cut], masks[cut]
    outcome = rewards[...], terminated[...], truncated[...], done[...], illegal[:actions]
    return tuple.__new__(Step, next_turns + outcome)  # Step's own constructor is slower.


def _slices(sizes: Any) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
