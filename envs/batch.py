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
from pigpen.envs.engine import Deal, Engine, blank_observations
from pigpen.errors import InputError, whole_number

MAX_THREADS = 256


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
        threads = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_envs)
        self._blocks = _slices([len(part) for part in np.array_split(self.engine.states, threads)])
        self._turns: list[slice] = []  # each block's part of the current turns
        self._referee = Referee(config.game, config.strict)
        self._pool: ThreadPoolExecutor | None = None

    def reset(self, seed: int | None = None, options: Deal | None = None) -> Step:
        """Start every game anew. Game `i` is dealt as a single environment with `seed + i`."""
        self.engine.reset(self.engine.all_rows(), seed, options)
        acting = np.bitwise_count(self.engine.states["acting"])
        self._turns = _slices([int(acting[block].sum()) for block in self._blocks])
        return Step(*self._observe(), *self._blank_outcome(), np.zeros(0, np.bool_))

    def step(self, actions: ArrayLike) -> Step:
        """Play one action for each turn of the last `Step`."""
        self.engine.require_started()
        game, states, reward = self.config.game, self.engine.states, self.config.reward_id
        chosen = checked_actions(game, actions, self._turns[-1].stop)
        if self.config.strict:
            self._refuse_masked(chosen)
        illegal = np.zeros(len(chosen), np.bool_)
        rewards, terminated, truncated, done = self._blank_outcome()

        def play(block: slice, turns: slice) -> Any:
            outcome = rewards[block], terminated[block], truncated[block], done[block]
            return game.loops.step_all(
                states[block], chosen[turns], reward, illegal[turns], *outcome
            )

        next_turns, replaced = zip(*self._in_blocks(play), strict=True)
        self._turns = _slices(next_turns)
        if any(replaced):
            self._referee.warn()
        return Step(*self._observe(), rewards, terminated, truncated, done, illegal)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pool": None}

    def _observe(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        game, states, count = self.config.game, self.engine.states, self._turns[-1].stop
        games, seats = np.empty(count, np.int64), np.empty(count, np.int64)
        observations, masks = blank_observations(game, self.config.memory, count)

        def fill(block: slice, turns: slice) -> None:
            parts = games[turns], seats[turns], observations[turns], masks[turns]
            game.loops.observe_all(states[block], block.start, *parts)

        self._in_blocks(fill)
        return games, seats, observations, masks

    def _blank_outcome(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        shape = self.num_envs, self.players
        flags = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
        return np.zeros(shape, np.float32), *flags, np.zeros(self.num_envs, np.bool_)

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
