"""The cards encoding: a game's own layout in bytes, and its real actions."""

from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.jit import State, kernel, specialise
from pigpen.envs.batch.loops import Loops
from pigpen.envs.encodings.interface import Array, Encoding, Game, Turns
from pigpen.envs.kernels import RecentKernels
from pigpen.envs.layout import RECENT, Field

# `specialise` puts a game's own kernels under this name.
rules = cast(RecentKernels, None)


class Cards(Encoding):
    name = "cards"
    dtype = np.int8

    def __init__(self, game: Game, memory: str) -> None:
        super().__init__(game, memory)
        if memory == RECENT:
            self.loops = _recent_loops(game.loops)

    def fields(self) -> list[Field]:
        return self.game.layout.fields(self.memory)

    @classmethod
    def kernels(cls, loops: Loops) -> dict[str, Any]:
        look = specialise(_look, f"{loops.name}_{cls.name}", rules=loops.kernels)
        return {"look": look, "meaning": _meaning}

    def from_cards(self, observations: Array, masks: Array) -> Turns:
        return Turns(observations, masks, self.blank_real_actions(len(masks)))

    to_cards = from_cards

    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        return xp.asarray(observations, dtype=xp.float32), None

    def real_weights(self, weights: Array, real_actions: Array) -> Array:
        return weights

    own_weights = real_weights

    def own_actions(self, actions: Array, real_actions: Array) -> Array:
        return actions

    def decode(self, observations: ArrayLike) -> dict[str, Any]:
        return self.game.layout.decode(observations, self.memory)


def _look(game: State, seat: int, scales: Array, out: Array, mask: Array, real: Array) -> None:
    rules.observe(game, seat, out, mask)


def _recall(game: State, seat: int, scales: Array, out: Array, mask: Array, real: Array) -> None:
    rules.observe(game, seat, out, mask)
    rules.observe_recent(game, seat, out)


@cache
def _recent_loops(loops: Loops) -> Loops:
    """They are kept apart, so that a first start at any other level has less to compile."""
    look = specialise(_recall, loops.name, rules=loops.kernels)
    return Loops(f"{loops.name}_recent", loops.kernels, loops, look=look, meaning=_meaning)


@kernel
def _meaning(real: Array, action: int) -> int:
    return action
