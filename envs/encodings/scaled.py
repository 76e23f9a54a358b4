"""The base of the encodings that are made for networks: whole numbers, scaled into floats."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, as_array
from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.rows import scratch
from pigpen.envs.batch.loops import Loops
from pigpen.envs.encodings.interface import Array, Encoding, Game, Turns
from pigpen.envs.layout import Field

Write = Callable[[State, int, Array, Array, Array], None]
# `specialise` puts an encoding's own kernel under this name.
write = cast(Write, None)
_ROOM = 512  # for the whole numbers of one observation, and for writes that run past their end


class Scale(NamedTuple):
    """A whole number `n` is observed as `n / unit`, or as `n / (unit + n)` if it saturates."""

    unit: int
    saturates: bool = False


class Scaled(Encoding):
    """A subclass gives its fields, their scales, the kernel `write`, `translate` and `to_cards`."""

    dtype = np.float32
    # By field. One that is not listed is divided by its highest value.
    SCALES: ClassVar[Mapping[str, Scale]]
    # From `(game, seat)` it fills the whole numbers, whose length says which memory level is
    # wanted, then the mask, and then the real actions.
    write: ClassVar[Write]

    def __init__(self, game: Game, memory: str) -> None:
        super().__init__(game, memory)
        assert self.size + 32 <= _ROOM
        fields = self.fields()
        by_number = np.repeat(list(map(self.scale_of, fields)), [one.size for one in fields], 0)
        self.scales = np.ascontiguousarray(by_number.T, np.float32)

    @classmethod
    def scale_of(cls, field: Field) -> Scale:
        return cls.SCALES.get(field.name, Scale(field.high))

    @classmethod
    def kernels(cls, loops: Loops) -> dict[str, Any]:
        look = specialise(_look, f"{loops.name}_{cls.name}", write=cls.write)
        return {"look": look, "meaning": _meaning}

    def from_cards(self, observations: Array, masks: Array) -> Turns:
        turns, stand_in = self.blank(len(masks)), np.zeros(1, self.game.state)
        self.loops.look_through_cards(observations, masks, stand_in, self.scales, tuple(turns))
        return turns

    def observation_space(self) -> spaces.Box:
        return spaces.Box(0, self.scaled(np, super().observation_space().high), dtype=np.float32)

    def scaled(self, xp: Any, numbers: Any) -> Any:
        units, saturates = (constant(xp, row, numbers) for row in self.scales)
        return numbers / (units + saturates * numbers)

    def unscaled(self, values: Array) -> Array:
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
        """`size` columns of the cards encoding, from the start of `field` on."""
        start = getattr(self.game.layout.starts, field)
        return observations[:, start : start + size]

    cut = columns


def constant(xp: Any, values: ArrayLike, beside: Any, dtype: type = np.float32) -> Any:
    """An array of the library `xp`, on the device of `beside`."""
    return xp.asarray(np.array(values, dtype, order="C"), device=beside.device)


def _look(game: State, seat: int, scales: Array, out: Array, mask: Array, real: Array) -> None:
    numbers = scratch(_ROOM, np.int8)[: len(out)]
    write(game, seat, numbers, mask, real)
    for index in range(len(out)):
        number = np.float32(numbers[index])
        out[index] = number / (scales[0, index] + scales[1, index] * number)


@kernel
def _meaning(real: Array, action: int) -> int:
    return real[np.uintp(action)]  # type: ignore[no-any-return]
