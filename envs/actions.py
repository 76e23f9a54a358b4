"""Checking the actions that callers hand in, before any reaches a kernel."""

import warnings
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, as_array, brief, whole_number
from pigpen.envs.batch.loops.learner import any_outside
from pigpen.envs.encodings import Encoding
from pigpen.envs.spec import GameSpec

_INT64 = np.dtype(np.int64)


def checked_action(space: GameSpec | Encoding, action: Any) -> int:
    """One action inside the space. Whether it is masked is not checked."""
    return whole_number("an action", action, 0, space.n_actions - 1)


def checked_actions(space: GameSpec | Encoding, actions: Any, count: int) -> np.ndarray:
    """`count` actions inside the space, as the array that kernels take."""
    array = action_array(actions, count)
    if any_outside(array, space.n_actions):
        outside = array[(array < 0) | (array >= space.n_actions)]
        checked_action(space, int(outside[0]))  # This raises.
    return array


def action_array(actions: Any, count: int) -> np.ndarray:
    """`count` actions as a contiguous int64 array, for a kernel that checks their range itself."""
    if not (type(actions) is np.ndarray and actions.dtype is _INT64 and actions.flags.carray):
        actions = _as_kernels_take(actions, count)
    if actions.shape != (count,):
        raise _wrong_shape(actions, count)
    return actions  # type: ignore[no-any-return]


def _as_kernels_take(actions: Any, count: int) -> np.ndarray:
    array = as_array("actions", actions)
    if array.dtype.kind not in "iu":
        found = brief(actions) if array.dtype == object else array.dtype
        raise InputError(f"actions must be whole numbers, not {found}")
    if array.size != count:  # A broadcast array may be far too large to copy.
        raise _wrong_shape(array, count)
    return np.array(array, _INT64, order="C")


def _wrong_shape(actions: np.ndarray, count: int) -> InputError:
    return InputError(f"expected {count} actions in a flat array, not shape {actions.shape}")


class MaskChecker:
    """Deals with masked actions: raises if `strict`, and otherwise warns once."""

    def __init__(self, game: GameSpec, strict: bool) -> None:
        self.game = game
        self.strict = strict
        self._warned = False

    def report_illegal_action(
        self, who: str, action: int, mask: np.ndarray, name: str | None = None
    ) -> None:
        """`action` and `mask` are in the numbering that `who` used, and `name` is the action's."""
        name = name or self.game.actions[action]
        problem = (
            f"action {action} ({name}) is not legal for {who}; "
            f"the legal actions are {brief(np.flatnonzero(mask).tolist())}"
        )
        if self.strict:
            raise InputError(problem)
        self.warn(problem)

    def warn(self, problem: str = "a masked action was chosen") -> None:
        if not self._warned:
            self._warned = True
            fallback = self.game.actions[self.game.fallback]
            warnings.warn(
                f"{problem}. Masked actions are replaced by {fallback!r} and flagged as "
                "illegal; strict=True raises instead. This is said only once.",
                stacklevel=4,
            )
