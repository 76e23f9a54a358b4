"""Users' own policies, held at arm's length: whatever goes wrong is reported by name."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.core.errors import AgentError, InputError, brief, pick
from pigpen.envs.actions import checked_actions
from pigpen.envs.relative import Relabelled, relative_encoding
from pigpen.envs.spec import GameSpec


class CustomAgent(Agent):
    """Wraps an object with `probabilities` or `act`, or a function of one observation and mask."""

    sees_forced_turns = True

    def __init__(self, name: str, game: GameSpec, policy: Any, seed: int | None) -> None:
        if isinstance(policy, type):
            policy = _guarded(name, policy)
        if not (hasattr(policy, "probabilities") or hasattr(policy, "act") or callable(policy)):
            raise InputError(
                f"{name} is not an agent: it needs a method probabilities(observations, masks) or "
                "act(observations, masks), or must be a function of one observation and mask"
            )
        try:
            super().__init__(name, game, getattr(policy, "memory", "seen"), seed)
            self.encoding = pick("encoding", getattr(policy, "encoding", "cards"), game.encodings)
        except InputError as error:
            raise AgentError(name, f"has an {error}") from None
        self.policy = policy
        self.stateful = hasattr(policy, "reset")

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self.encoding == "cards":
            return self._own_weights(observations, masks)
        observations, masks, real_actions = self._relabelled(observations, masks)
        weights = np.empty(masks.shape, np.float32)
        np.put_along_axis(weights, real_actions, self._own_weights(observations, masks), axis=1)
        return weights

    def _relabelled(self, observations: np.ndarray, masks: np.ndarray) -> Relabelled:
        relabelled = relative_encoding(self.game, self.memory).from_cards(observations, masks)
        relabelled.observations[~observations.any(axis=1)] = 0  # These rows are not its turn.
        return relabelled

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
        seen, legal = self.checked(observations, masks)
        if self.encoding == "relative":
            seen, legal, _ = self._relabelled(seen, legal)
        return self._array(self.policy.values, seen, legal)

    def reset(self, rows: np.ndarray) -> None:
        if self.stateful:
            _guarded(self.name, self.policy.reset, rows.copy())

    def _actions(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        live = masks.any(axis=1)
        answer = self._array(getattr(self.policy, "act", self._one_by_one), observations, masks)
        if answer.shape == live.shape:
            answer = np.where(live, answer, np.zeros_like(answer))
        try:
            return checked_actions(self.game, answer, len(masks))
        except InputError as error:
            raise AgentError(self.name, f"returned bad actions: {error}") from None

    def _one_by_one(self, observations: np.ndarray, masks: np.ndarray) -> list[Any]:
        turns = zip(observations, masks, strict=True)
        return [self.policy(seen, mask) if mask.any() else 0 for seen, mask in turns]

    def _array(self, method: Callable[..., Any], *inputs: np.ndarray) -> np.ndarray:
        # Copies, so that a policy which writes to its inputs harms nobody.
        answer = _guarded(self.name, lambda: np.asarray(method(*(part.copy() for part in inputs))))
        if answer.dtype.kind not in "biuf":
            raise AgentError(self.name, f"returned {brief(answer.tolist())}, not numbers")
        return answer  # type: ignore[no-any-return]


def _guarded(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise AgentError(name, f"raised {brief(error)}") from error
