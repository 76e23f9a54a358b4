"""What the callbacks run on the processor. Every array here has a row for each game.

A result depends on the arguments alone, because each call first overwrites the games that the last
one left in its batch.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.batch.results import Outcome
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.games.chance import MAX_SEED

# JAX may run callbacks in several threads at once, and they share the batches and the opponents.
_LOCK = threading.Lock()
_KEPT_BATCHES = 4  # A program has few sizes, such as one for training and one for evaluation.


class Turn(NamedTuple):
    """The learner's turn in each game. On JAX's side the fields are forms, or JAX's own arrays."""

    state_bytes: Any
    real_actions: Any
    observations: Any
    masks: Any


class _SameArrays(Recycler):
    """Hands out one set of arrays every time."""

    def __init__(self, *arrays: np.ndarray) -> None:
        self._arrays = list(arrays)

    def take(self) -> list[np.ndarray]:
        return self._arrays


class _BorrowingBatch(SingleAgentBatch):
    """A batch that works in JAX's own memory.

    With copies, a step of Buta no Shippo takes a quarter longer, and one of Pig twice as long.
    """

    @contextmanager
    def working_in(self, turn: Turn) -> Iterator[None]:
        """Keep the games in `turn`, and finish by observing them there."""
        own = self.engine.states, self._real_actions, self._observation_arrays
        self.engine.states = turn.state_bytes.reshape(-1).view(self.config.game.state)
        self._real_actions = turn.real_actions
        self._observation_arrays = _SameArrays(turn.observations, turn.masks.view(np.int8))
        try:
            yield
            self.observe()
        finally:  # That memory is valid only during the callback.
            self.engine.states, self._real_actions, self._observation_arrays = own
            self._unread = None


class Host:
    """Plays any number of games with the options and the opponents of `template`.

    The template is a batch of one game that has not been started.
    """

    def __init__(self, template: SingleAgentBatch) -> None:
        self._template = template
        self._batches: dict[int, _BorrowingBatch] = {}
        self._first_real_actions = template.config.encoder.initial_real_actions(1)

    def reset(self, out: Turn, keys: np.ndarray) -> None:
        """Deal the games that the keys stand for."""
        with self._batch_in(out) as batch:
            # Dealing writes only some bytes of a record, and the others must not be left to chance.
            batch.load(self._template.state_bytes, self._first_real_actions)
            batch.reset(batch.engine.all_rows(), _seeds(keys))

    def step(
        self,
        out: tuple[Turn, Outcome],
        state_bytes: np.ndarray,
        real_actions: np.ndarray,
        actions: np.ndarray,
        is_last_step: np.ndarray,
        keys: np.ndarray,
    ) -> None:
        """Play one action in each game. One that ends gives way to a game from its key."""
        turn_out, outcome_out = out
        with self._batch_in(turn_out) as batch:
            outcome = _play(batch, state_bytes, real_actions, actions)
            outcome.truncated[is_last_step] = True
            for target, values in zip(outcome_out, outcome, strict=True):
                target[:] = values
            (ended,) = (outcome.terminated | outcome.truncated).nonzero()
            if len(ended):
                batch.engine.states["seed"][ended] = _seeds(keys[ended])
                batch.reset(ended)  # The new game's seed follows from the one just written.

    def step_without_reset(
        self, out: Turn, state_bytes: np.ndarray, real_actions: np.ndarray, actions: np.ndarray
    ) -> None:
        """Play as `step` does, but leave a game that ends as it is."""
        with self._batch_in(out) as batch:
            _play(batch, state_bytes, real_actions, actions)

    @contextmanager
    def _batch_in(self, out: Turn) -> Iterator[SingleAgentBatch]:
        with _LOCK:
            batch = self._batch(len(out.masks))
            with batch.working_in(out):
                yield batch

    def _batch(self, size: int) -> _BorrowingBatch:
        if size not in self._batches:
            if len(self._batches) == _KEPT_BATCHES:
                del self._batches[next(iter(self._batches))]
            config, lineup = self._template.config, self._template.lineup
            other_seats = lineup.seats[0, 1:].tolist()
            self._batches[size] = _BorrowingBatch(
                config, size, lineup.agents, other_seats, self._template.skips_forced
            )
        return self._batches[size]


def _play(
    batch: SingleAgentBatch, state_bytes: np.ndarray, real_actions: np.ndarray, actions: np.ndarray
) -> Outcome:
    batch.load(state_bytes, real_actions)
    if not batch.engine.states["acting"].all():
        raise InputError("a state must be one that reset or step has returned")
    return batch.step(actions)


def _seeds(keys: np.ndarray) -> np.ndarray:
    """The seed in each pair of 32-bit words, so that `jax.random.key(seed)` stands for `seed`."""
    high, low = keys.astype(np.int64).T
    seeds: np.ndarray = ((high << 32) | low) & MAX_SEED
    return seeds
