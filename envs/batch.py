"""Many games at once, in which the caller moves every seat."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.envs.actions import Referee, checked_actions
from pigpen.envs.config import Config
from pigpen.envs.engine import Deal, Engine
from pigpen.envs.recycling import Recycler
from pigpen.errors import InputError, whole_number

MAX_THREADS = 256
TURNS_PER_THREAD = 4096  # With fewer, waking a thread takes longer than the work.

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
_FLAG, _INDEX, _REWARD = np.dtype(np.bool_), np.dtype(np.int64), np.dtype(np.float32)
_NO_TURNS = np.empty(0, _INDEX), np.empty(0, _INDEX), *np.empty((2, 0, 0), np.int8)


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
        self.engine = Engine(config.game, config.table, num_envs)
        self.num_envs, self.players = self.engine.size, config.table.players
        self.observation_space = config.game.layout.space(config.memory)
        self.action_space = spaces.Discrete(len(config.game.actions))
        self._most_turns = self.num_envs * (self.players if config.game.simultaneous else 1)
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        threads = max(1, min(threads, self.num_envs, self._most_turns // TURNS_PER_THREAD))
        self._blocks = _slices([len(part) for part in np.array_split(self.engine.states, threads)])
        self._turns: list[slice] = []  # each block's part of the current turns
        self._reward = config.reward_id
        self._referee = Referee(config.game, config.strict)
        self._observations = Recycler((self._most_turns, config.game.layout.sizes[config.memory]))
        self._masks = Recycler((self._most_turns, len(config.game.actions)))
        self._pool: ThreadPoolExecutor | None = None

    def reset(self, seed: int | None = None, options: Deal | None = None) -> Step:
        """Start every game anew. Game `i` is dealt as a single environment with `seed + i`."""
        self.engine.reset(self.engine.all_rows(), seed, options)
        acting = np.bitwise_count(self.engine.states["acting"])
        self._turns = _slices([int(acting[block].sum()) for block in self._blocks])
        return Step(*self._observe(), *self._blank_outcome(), np.zeros(0, _FLAG))

    def step(self, actions: ArrayLike) -> Step:
        """Play one action for each turn of the last `Step`."""
        self.engine.require_started()
        chosen = checked_actions(self.config.game, actions, self._turns[-1].stop)
        if self.config.strict:
            self._refuse_masked(chosen)
        illegal, outcome = np.zeros(len(chosen), _FLAG), self._blank_outcome()
        if len(self._blocks) > 1:
            turns, replaced = self._play_in_blocks(chosen, illegal, outcome)
        else:
            turns = self._blank_turns()
            count, replaced = self.config.game.loops.step_all(
                self.engine.states, chosen, self._reward, illegal, *outcome, *turns
            )
            self._turns[0] = slice(0, count)
        if replaced:
            self._referee.warn()
        return Step._make((*self._cut(turns), *outcome, illegal))

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pool": None}

    def _play_in_blocks(
        self, actions: np.ndarray, illegal: np.ndarray, outcome: Arrays
    ) -> tuple[Arrays, int]:
        """In two rounds, because a block's turns go after however many the others now have."""
        step_all, states = self.config.game.loops.step_all, self.engine.states

        def play(block: slice, turns: slice) -> Any:
            own = (part[block] for part in outcome)
            return step_all(
                states[block], actions[turns], self._reward, illegal[turns], *own, *_NO_TURNS
            )

        counts, replaced = zip(*self._in_blocks(play), strict=True)
        self._turns = _slices(counts)
        return self._observe(), sum(replaced)

    def _observe(self) -> Arrays:
        observe_all, states = self.config.game.loops.observe_all, self.engine.states
        blank = self._blank_turns()

        def fill(block: slice, turns: slice) -> None:
            observe_all(states[block], block.start, *(part[turns] for part in blank))

        self._in_blocks(fill)
        return self._cut(blank)

    def _blank_turns(self) -> Arrays:
        games, seats = np.empty(self._most_turns, _INDEX), np.empty(self._most_turns, _INDEX)
        return games, seats, self._observations.take(), self._masks.take()

    def _cut(self, turns: Arrays) -> Arrays:
        if (count := self._turns[-1].stop) == self._most_turns:
            return turns
        games, seats, observations, masks = turns
        return games[:count], seats[:count], observations[:count], masks[:count]

    def _blank_outcome(self) -> Arrays:
        shape = self.num_envs, self.players
        terminated, truncated = np.zeros(shape, _FLAG), np.zeros(shape, _FLAG)
        return np.zeros(shape, _REWARD), terminated, truncated, np.zeros(self.num_envs, _FLAG)

    def _refuse_masked(self, actions: np.ndarray) -> None:
        games, seats, _, masks = self._observe()
        for turn in np.flatnonzero(masks[np.arange(len(actions)), actions] == 0):
            who = f"seat {seats[turn]} of game {games[turn]}"
            self._referee.object_to(who, actions[turn], masks[turn])

    def _in_blocks(self, work: Callable[[slice, slice], Any]) -> list[Any]:
        first, *others = zip(self._blocks, self._turns, strict=True)
        if not others:
            return [work(*first)]
        self._pool = self._pool or ThreadPoolExecutor(len(others))
        futures = [self._pool.submit(work, *other) for other in others]
        return [work(*first), *(future.result() for future in futures)]


def _slices(sizes: Any) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
