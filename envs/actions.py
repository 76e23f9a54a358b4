"""Checking the actions that callers hand in, before any reaches a kernel."""

import warnings
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, whole_number
from pigpen.core.jit import kernel
from pigpen.envs.spec import GameSpec

_WHOLE = np.dtype(np.int64)


def checked_action(game: GameSpec, action: Any) -> int:
    return whole_number("an action", action, 0, len(game.actions) - 1)


def checked_actions(game: GameSpec, actions: Any, count: int) -> np.ndarray:
    """`count` actions inside the space, as the array that kernels take."""
    if not (type(actions) is np.ndarray and actions.dtype is _WHOLE and actions.flags.carray):
        actions = _as_kernels_take(actions)
    if actions.shape != (count,):
        raise InputError(f"expected {count} actions in a flat array, not shape {actions.shape}")
    if _any_outside(actions, size := len(game.actions)):
        checked_action(game, int(actions[((actions < 0) | (actions >= size)).argmax()]))
    return actions  # type: ignore[no-any-return]


def _as_kernels_take(actions: Any) -> np.ndarray:
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"actions must be whole numbers, not {brief(actions)}") from None
    if array.dtype.kind not in "iu":
        raise InputError(f"actions must be whole numbers, not {array.dtype}")
    return np.array(array, _WHOLE, order="C")


@kernel
def _any_outside(actions: np.ndarray, size: int) -> bool:
    signs = 0
    for index in range(len(actions)):
        signs |= actions[index] | size - 1 - actions[index]
    return signs < 0


def unchanged_actions(game: GameSpec, count: int) -> np.ndarray:
    """What `real_actions` gives for `count` turns in the cards encoding."""
    return np.tile(np.arange(len(game.actions), dtype=np.int8), (count, 1))


@kernel
def _look_up(real_actions: np.ndarray, actions: np.ndarray, out: np.ndarray) -> None:
    for turn in range(len(actions)):
        out[turn] = real_actions[turn, actions[turn]]


def to_real(real_actions: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """What checked actions in the relative encoding mean, given a row of `real_actions` each."""
    out = np.empty_like(actions)
    _look_up(real_actions, actions, out)
    return out


class MaskChecker:
    """Deals with masked actions: raises if `strict`, and otherwise warns once."""

    def __init__(self, game: GameSpec, strict: bool) -> None:
        self.game, self.strict, self._warned = game, strict, False

    def report_illegal_action(
        self, who: str, action: int, mask: np.ndarray, real_actions: np.ndarray | None = None
    ) -> None:
        """`action` and `mask` are in the numbering that `who` used."""
        name = self.game.actions[action if real_actions is None else real_actions[action]]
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
