"""Each seat's own trajectory through the steps of an all-seats batch, and its advantages."""

from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, brief


class Estimates(NamedTuple):
    """What `Trajectories.finish` returns. Each array has the added turns, in the order of adding.

    Attributes:
        advantages: The generalised advantage estimates, as float32. They are not normalised.
        returns: The λ-returns, which are the advantages plus the values, and the values' targets.
        known: Whether the rollout shows what came of the turn. It is false if the seat was still
            waiting for its next turn at the end. Such a turn has the advantage 0.
    """

    advantages: np.ndarray
    returns: np.ndarray
    known: np.ndarray


class StepLike(Protocol):
    """The fields of a `Step` that `Trajectories` reads."""

    @property
    def games(self) -> np.ndarray: ...
    @property
    def seats(self) -> np.ndarray: ...
    @property
    def rewards(self) -> np.ndarray: ...
    @property
    def terminated(self) -> np.ndarray: ...
    @property
    def truncated(self) -> np.ndarray: ...


class _Record(NamedTuple):
    """A copy of one step. A *slot* is one seat of one game."""

    # These have an entry for each turn.
    slots: np.ndarray
    values: np.ndarray
    # These have an entry for each slot, and tell what came of the turns of the step before.
    rewards: np.ndarray
    ended: np.ndarray


class Trajectories:
    """Turns the steps of `make_batch` into advantages and returns, along each seat's own turns.

    A turn earns all that its seat is paid until that seat's next turn. A seat's trajectory ends
    when it goes out or its game ends. A truncated game is a draw, so it is not bootstrapped.

    Args:
        gamma: The discount from one turn of a seat to its next, from 0 to 1.
        gae_lambda: The λ of generalised advantage estimation, from 0 to 1.

    Raises:
        InputError: If either is not a number from 0 to 1.

    Example:
        >>> import numpy as np, pigpen
        >>> batch = pigpen.make_batch("buta", 8, players=3)
        >>> trajectories = pigpen.Trajectories(gae_lambda=0.9)
        >>> step = batch.reset(seed=0)
        >>> for _ in range(16):
        ...     trajectories.add(step, values=np.zeros(len(step.seats)))
        ...     step = batch.step(step.masks.argmax(axis=1))
        >>> trajectories.finish(step, values=np.zeros(len(step.seats))).advantages.shape
        (128,)
    """

    def __init__(self, gamma: float = 1.0, gae_lambda: float = 0.95) -> None:
        self._gamma = _fraction("gamma", gamma)
        self._gae_lambda = _fraction("gae_lambda", gae_lambda)
        self._records: list[_Record] = []

    def add(self, step: StepLike, values: ArrayLike) -> None:
        """Note the turns that you are about to answer. Add every step of a rollout, in order.

        Args:
            step: What the batch's `reset` or `step` returned last.
            values: For each of its turns, the return that you expect for the seat that acts.

        Raises:
            InputError: If there is not one value for each turn, or the batch is of another size
                than that of the steps before.
        """
        self._records.append(self._record(step, values))

    def finish(self, step: StepLike, values: ArrayLike) -> Estimates:
        """End the rollout, and forget it. The next rollout begins by adding this same step.

        Args:
            step: The step that follows the last added one. It has the last rewards and endings.
            values: The values of its turns, from which the returns are bootstrapped.

        Returns:
            The estimates for the turns of the added steps. Those of `step` are not among them.

        Raises:
            InputError: If no step was added, or for the reasons of `add`.
        """
        if not self._records:
            raise InputError("add() at least one step before finish()")
        records, last = self._records, self._record(step, values)
        self._records = []

        # This is each slot's return from the current step on. It is NaN while that is unknown.
        ahead = np.full(len(last.rewards), np.nan, np.float32)
        ahead[last.slots] = self._gamma * last.values
        following, returns_by_step, known_by_step = last, [], []
        for record in reversed(records):
            ahead[following.ended] = 0
            ahead += following.rewards
            found = ahead[record.slots]
            known = ~np.isnan(found)
            returns = np.where(known, found, record.values)
            mixed = self._gae_lambda * returns + (1 - self._gae_lambda) * record.values
            ahead[record.slots] = self._gamma * mixed
            returns_by_step.append(returns)
            known_by_step.append(known)
            following = record

        returns = np.concatenate(returns_by_step[::-1])
        advantages = returns - np.concatenate([record.values for record in records])
        return Estimates(advantages, returns, np.concatenate(known_by_step[::-1]))

    def _record(self, step: StepLike, values: ArrayLike) -> _Record:
        try:
            copied = np.asarray(values).astype(np.float32, casting="same_kind")
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"values must be an array of numbers: {error}") from None
        if copied.shape != step.seats.shape:
            raise InputError(
                f"values must have shape {step.seats.shape}, one for each turn, not {copied.shape}"
            )
        if self._records and step.rewards.size != len(self._records[0].rewards):
            raise InputError("the steps of one rollout must come from one batch")
        slots = step.games * step.rewards.shape[1] + step.seats
        ended = step.terminated | step.truncated
        return _Record(slots, copied, step.rewards.flatten(), ended.ravel())


def _fraction(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {brief(value)}")
    return float(value)
