"""Users' own policies, held at arm's length: whatever goes wrong is reported by name."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.core.errors import AgentError, InputError, brief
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

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks, real_actions = self._own_turns(observations, masks)
        return self.encoder.real_weights(self._own_weights(observations, masks), real_actions)

    def _own_turns(self, observations: np.ndarray, masks: np.ndarray) -> Turns:
        """In its own encoding. The rows that are not its turn stay all zero."""
        if not self.stateful:
            return self.encoder.from_cards(observations, masks)
        live, turns = observations.any(axis=1), self.encoder.blank(len(masks))
        turns.observations[:] = turns.masks[:] = 0
        own = self.encoder.from_cards(observations[live], masks[live])
        for whole, part in zip(turns, own, strict=True):
            whole[live] = part
        return turns

    def _own_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if not hasattr(self.policy, "probabilities"):
            return certain(self._actions(observations, masks), np.ones_like(masks))
        live = np.asarray(masks.any(axis=1))
        answer = self._array(self.policy.probabilities, observations, masks)
        if answer.shape != masks.shape:
            raise AgentError(
                self.name, f"returned probabilities of shape {answer.shape}, not {masks.shape}"
            )
        weights = np.ascontiguousarray(np.where(live[:, None], answer, 0), np.float32)
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights[live].any(1).all()):
            raise AgentError(self.name, "returned probabilities that are negative, NaN or all zero")
        return weights

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        if not hasattr(self.policy, "values"):
            raise AgentError(self.name, "has no values")
        seen, legal, _ = self.in_cards(observations, masks)[1]
        seen, legal, _ = self._own_turns(seen, legal)
        return self._array(self.policy.values, seen, legal)

    def reset(self, rows: np.ndarray) -> None:
        if self.stateful:
            guarded(self.name, self.policy.reset, rows.copy())

    def _actions(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        live = masks.any(axis=1)
        answer = self._array(getattr(self.policy, "act", self._one_by_one), observations, masks)
        if answer.shape == live.shape:
            answer = np.where(live, answer, np.zeros_like(answer))
        try:
            return checked_actions(self.encoder, answer, len(masks))
        except InputError as error:
            raise AgentError(self.name, f"returned bad actions: {error}") from None

    def _one_by_one(self, observations: np.ndarray, masks: np.ndarray) -> list[Any]:
        turns = zip(observations, masks, strict=True)
        return [self.policy(seen, mask) if mask.any() else 0 for seen, mask in turns]

    def _array(self, method: Callable[..., Any], *inputs: np.ndarray) -> np.ndarray:
        # Copies, so that a policy which writes to its inputs harms nobody.
        answer = guarded(self.name, lambda: np.asarray(method(*(part.copy() for part in inputs))))
        if answer.dtype.kind not in "biuf":
            raise AgentError(self.name, f"returned {brief(answer.tolist())}, not numbers")
        return answer  # type: ignore[no-any-return]


def has_methods(policy: Any) -> bool:
    """Whether it has one of the methods by which a user's agent answers."""
    return hasattr(policy, "act") or hasattr(policy, "probabilities")


def is_from(package: str, given: Any) -> bool:
    """Whether one of its classes is from that package, which need not be imported to ask."""
    return any(f"{kind.__module__}.".startswith(f"{package}.") for kind in type(given).__mro__)


def guarded(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise AgentError(name, f"raised {brief(error)}") from error
