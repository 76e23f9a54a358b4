"""The cards encoding: a game's own layout in bytes, and its real actions."""

from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.jit import State, kernel, specialise
from pigpen.envs.batch.loops import EncodingKernels, EncodingLoops, Loops
from pigpen.envs.encodings.interface import Array, Encoding, Game, Turns
from pigpen.envs.kernels import RecentKernels
from pigpen.envs.layout import RECENT, Field

# `specialise` puts a game's own kernels under this name.
rules = cast(RecentKernels, None)


class Cards(Encoding):
    """The encoding that every game has. Its conversions have nothing to do."""

    name = "cards"
    dtype = np.int8

    def __init__(self, game: Game, memory: str) -> None:
        super().__init__(game, memory)
        if memory == RECENT:
            self.loops = _recent_loops(game.loops)

    def fields(self) -> list[Field]:
        return self.game.layout.fields(self.memory)

    @classmethod
    def kernels(cls, loops: Loops) -> EncodingKernels:
        observe = specialise(_observe, f"{loops.name}_{cls.name}", rules=loops.kernels)
        return EncodingKernels(observe, _real_action)

    def from_cards(self, observations: Array, masks: Array) -> Turns:
        return Turns(observations, masks, self.initial_real_actions(len(masks)))

    def to_cards(self, observations: Array, masks: Array) -> Turns:
        return self.from_cards(observations, masks)

    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        return xp.asarray(observations, dtype=xp.float32), None

    def real_weights(self, weights: Array, real_actions: Array) -> Array:
        return weights

    def own_weights(self, weights: Array, real_actions: Array) -> Array:
        return weights

    def own_actions(self, actions: Array, real_actions: Array) -> Array:
        return actions

    def decode(self, observations: ArrayLike) -> dict[str, Any]:
        # The game's layout knows every memory level, so its error can list all their lengths.
        return self.game.layout.decode(observations, self.memory)


def _observe(
    game: State, seat: int, scales: Array, observation: Array, mask: Array, real_actions: Array
) -> None:
    rules.observe(game, seat, observation, mask)


def _observe_recent(
    game: State, seat: int, scales: Array, observation: Array, mask: Array, real_actions: Array
) -> None:
    rules.observe(game, seat, observation, mask)
    rules.observe_recent(game, seat, observation)


@kernel
def _real_action(real_actions: Array, action: int) -> int:
    return action


@cache
def _recent_loops(loops: Loops) -> EncodingLoops:
    """The memory level RECENT has its own loops, so that the other levels have less to compile."""
    observe = specialise(_observe_recent, loops.name, rules=loops.kernels)
    return EncodingLoops(f"{loops.name}_recent", loops, EncodingKernels(observe, _real_action))
