"""The base of the encodings that are made for networks: whole numbers, scaled into floats."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, as_array
from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.rows import scratch
from pigpen.envs.batch.loops import EncodingKernels, Loops
from pigpen.envs.encodings.interface import Array, Encoding, Game, Turns
from pigpen.envs.layout import Field

Write = Callable[[State, int, Array, Array, Array], None]
# `specialise` puts an encoding's own kernel under this name.
write = cast(Write, None)
_ROOM = 512  # bytes on the stack for the whole numbers of one observation
_OVERRUN = 32  # `write` may go this far past the last number, as it writes whole vectors.
_UNIT, _SATURATES = 0, 1  # the rows of `Scaled.scales`


class Scale(NamedTuple):
    """A whole number `n` is observed as `n / unit`, or as `n / (unit + n)` if it saturates."""

    unit: int
    saturates: bool = False


class Scaled(Encoding):
    """An encoding whose kernel writes whole numbers, which are then scaled to between 0 and 1.

    A subclass defines `fields`, `translate`, `to_cards` and these two attributes.

    Attributes:
        SCALES: The scales by field. A field that is not listed is divided by its highest value.
        write: The kernel `write(game, seat, numbers, mask, real_actions)`, which fills its last
            three arguments. The length of `numbers` says which memory level is wanted.
    """

    dtype = np.float32
    SCALES: ClassVar[Mapping[str, Scale]]
    write: ClassVar[Write]

    def __init__(self, game: Game, memory: str) -> None:
        super().__init__(game, memory)
        if self.size + _OVERRUN > _ROOM:
            limit = _ROOM - _OVERRUN
            raise ValueError(f"a scaled encoding has at most {limit} numbers, not {self.size}")
        by_column = [self.scale_of(field) for field in self.fields() for _ in range(field.size)]
        self.scales = np.ascontiguousarray(np.transpose(by_column), np.float32)

    @classmethod
    def scale_of(cls, field: Field) -> Scale:
        return cls.SCALES.get(field.name, Scale(field.high))

    @classmethod
    def kernels(cls, loops: Loops) -> EncodingKernels:
        observe = specialise(_observe, f"{loops.name}_{cls.name}", write=cls.write)
        return EncodingKernels(observe, _real_action)

    def from_cards(self, observations: Array, masks: Array) -> Turns:
        turns = self.empty_turns(len(masks))
        spare_state = np.zeros(1, self.game.state)
        self.loops.observe_from_cards(observations, masks, spare_state, self.scales, *turns)
        return turns

    def observation_space(self) -> spaces.Box:
        highest = self.scaled(np, super().observation_space().high)
        return spaces.Box(0, highest, dtype=np.float32)

    def scaled(self, xp: Any, numbers: Any) -> Any:
        """Whole numbers as they are observed. `xp` is the module `numpy` or `torch`."""
        units, saturates = (constant(xp, row, numbers) for row in self.scales)
        return numbers / (units + saturates * numbers)

    def unscaled(self, values: Array) -> Array:
        """The inverse of `scaled`."""
        units, saturates = self.scales
        numbers: Array = np.rint(values * units / (1 - saturates * values))
        return numbers

    def decode(self, observations: ArrayLike) -> dict[str, Any]:
        array = as_array("an observation", observations)
        if array.shape[-1:] != (self.size,) or array.dtype.kind != "f":
            raise InputError(
                f"a {self.name} observation with memory {self.memory!r} is {self.size} floats; "
                f"this one is {array.dtype} of shape {array.shape}"
            )
        return super().decode(self.unscaled(array))

    def encode(self, fields: Mapping[str, ArrayLike]) -> Array:
        values: Array = self.scaled(np, super().encode(fields))
        return values

    def columns(self, observations: Any, field: str, size: int = 1) -> Any:
        """`size` columns of observations in the cards encoding, from the start of `field` on."""
        start = getattr(self.game.layout.starts, field)
        return observations[:, start : start + size]


def constant(xp: Any, values: ArrayLike, beside: Any, dtype: type = np.float32) -> Any:
    """`values` as an array of `numpy` or `torch`, on the same device as the array `beside`."""
    return xp.asarray(np.array(values, dtype, order="C"), device=beside.device)


def _observe(
    game: State, seat: int, scales: Array, observation: Array, mask: Array, real_actions: Array
) -> None:
    numbers = scratch(_ROOM, np.int8)[: len(observation)]
    write(game, seat, numbers, mask, real_actions)
    # Both kinds of scale are one formula, so that this loop has no branch and is vectorised.
    for column in range(len(observation)):
        number = np.float32(numbers[column])
        observation[column] = number / (scales[_UNIT, column] + scales[_SATURATES, column] * number)


@kernel
def _real_action(real_actions: Array, action: int) -> int:
    real: int = real_actions[np.uintp(action)]
    return real
