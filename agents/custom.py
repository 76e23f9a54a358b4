"""Users' own agents. Their answers are checked, and a failure is reported under their name."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.agents.following.rows import SharedRows
from pigpen.agents.hashing import hash_of, module_contents
from pigpen.agents.libraries import is_from
from pigpen.core.errors import AgentError, InputError, brief, describe_error
from pigpen.envs.actions import checked_actions
from pigpen.envs.encodings import Turns, get_encoding
from pigpen.envs.spec import GameSpec


class CustomAgent(Agent):
    """Wraps an object with `probabilities` or `act`, or a function of one observation and mask."""

    sees_forced_turns = True

    def __init__(self, name: str, game: GameSpec, policy: Any, seed: int | None) -> None:
        if not (has_methods(policy) or callable(policy)):
            raise InputError(
                f"{name} is not an agent: it needs a method probabilities(observations, masks) or "
                "act(observations, masks), or must be a function of one observation and mask"
            )
        try:
            super().__init__(name, game, getattr(policy, "memory", "seen"), seed)
            self.encoder = get_encoding(game, getattr(policy, "encoding", "cards"), self.memory)
        except InputError as error:
            raise AgentError(name, f"cannot be seated: {error}") from None
        self.policy = policy
        self.stateful = hasattr(policy, "reset")
        self._shared_rows = SharedRows.of(policy)

    @property
    def model_hash(self) -> str | None:
        # The user's module is not copied, and may go on learning, so the hash is never kept.
        return hash_of(module_contents(self.policy)) if is_from("torch.nn", self.policy) else None

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self.stateful:
            self._shared_rows.take_turns(self.name, masks)
        turns = self._in_own_encoding(observations, masks)
        if hasattr(self.policy, "probabilities"):
            weights = self._checked_probabilities(turns)
        else:
            # A masked action is kept, so that the environment can count it and replace it.
            weights = certain(self._checked_actions(turns), among=np.ones_like(turns.masks))
        return self.encoder.real_weights(weights, turns.real_actions)

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        if not hasattr(self.policy, "values"):
            return super().values(observations, masks)
        _, turns = self.in_cards(observations, masks)
        return self._ask(self.policy.values, self._in_own_encoding(turns.observations, turns.masks))

    def reset(self, rows: ArrayLike) -> None:
        if self.stateful:
            super().reset(rows)
            self._shared_rows.reset(rows)
            guarded(self.name, self.policy.reset, np.array(rows))

    def separate(self) -> Self:
        """The user's object stays the same one, so a clash over its rows is refused instead."""
        if not self.stateful:
            return self
        twin = self._copy_without_games()
        twin._shared_rows = self._shared_rows.for_another_agent()
        return twin

    def _in_own_encoding(self, observations: np.ndarray, masks: np.ndarray) -> Turns:
        """The turns as the user's object takes them. The rows without a turn stay all zero."""
        if not self.stateful:
            return self.encoder.from_cards(observations, masks)
        is_used, turns = observations.any(axis=1), self.encoder.empty_turns(len(masks))
        turns.observations[:] = turns.masks[:] = 0
        used_turns = self.encoder.from_cards(observations[is_used], masks[is_used])
        for whole, part in zip(turns, used_turns, strict=True):
            whole[is_used] = part
        return turns

    def _checked_probabilities(self, turns: Turns) -> np.ndarray:
        answer, shape = self._ask(self.policy.probabilities, turns), turns.masks.shape
        if answer.shape != shape:
            raise AgentError(
                self.name, f"returned probabilities of shape {answer.shape}, not {shape}"
            )
        has_turn = np.asarray(turns.masks.any(axis=1))
        weights = np.ascontiguousarray(np.where(has_turn[:, None], answer, 0), np.float32)
        are_sound = np.isfinite(weights).all() and (weights >= 0).all()
        if not are_sound or not weights[has_turn].any(axis=1).all():
            raise AgentError(self.name, "returned probabilities that are negative, NaN or all zero")
        return weights

    def _checked_actions(self, turns: Turns) -> np.ndarray:
        has_turn = turns.masks.any(axis=1)
        answer = self._ask(getattr(self.policy, "act", self._one_by_one), turns)
        if answer.shape == has_turn.shape:
            answer = np.where(has_turn, answer, np.zeros_like(answer))
        try:
            return checked_actions(self.encoder, answer, len(turns.masks))
        except InputError as error:
            raise AgentError(self.name, f"returned bad actions: {error}") from None

    def _one_by_one(self, observations: np.ndarray, masks: np.ndarray) -> list[Any]:
        turns = zip(observations, masks, strict=True)
        return [self.policy(seen, mask) if mask.any() else 0 for seen, mask in turns]

    def _ask(self, method: Callable[..., Any], turns: Turns) -> np.ndarray:
        # It is given copies, so that a policy which writes to its inputs harms nobody.
        inputs = turns.observations.copy(), turns.masks.copy()
        answer: np.ndarray = guarded(self.name, lambda: np.asarray(method(*inputs)))
        if answer.dtype.kind not in "biuf":  # Bools, signed and unsigned integers, and floats.
            raise AgentError(self.name, f"returned {brief(answer.tolist())}, not numbers")
        return answer


def has_methods(policy: Any) -> bool:
    """Whether it has one of the methods by which a user's agent answers."""
    return hasattr(policy, "act") or hasattr(policy, "probabilities")


def guarded(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's code, and report whatever it raises under the name of their agent."""
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise AgentError(name, f"raised {describe_error(error)}") from error
