"""The relative encoding: a game's interchangeable labels in a canonical order, as floats.

It is computed from the cards encoding alone, so it cannot reveal more than that does. A vector is
the cards observation of the relabelled game, followed by tallies of it, each field scaled.
"""

from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.jit import kernel, specialise
from pigpen.envs.layout import Layout
from pigpen.envs.spec import GameSpec

Array = np.ndarray
KEYS = 16  # how many labels can be sorted at once


class Scale(NamedTuple):
    """A whole number `n` is observed as `n / unit`, or as `n / (unit + n)` if it saturates."""

    unit: int
    saturates: bool = False


class Relabelling(Protocol):
    """A module that relabels one game, as a kernel and again in any array library `xp`.

    The second form is what an exported CPU carries. Its fields are int64, with the batch first.
    """

    @property
    def TALLIES(self) -> Layout:
        """The fields that follow the relabelled observation, by the game's memory levels."""

    @property
    def SCALES(self) -> Mapping[str, Scale]:
        """By field. One that is not listed is divided by its highest value."""

    @property
    def RELABELLED(self) -> tuple[str, ...]:
        """The fields that are indexed as the actions are, and so move with them."""

    def relabel(
        self, seen: Array, mask: Array, out: Array, out_mask: Array, real: Array, keys: Array, /
    ) -> None:
        """Fill `out` with whole numbers, `out_mask`, and `real` with what each action means.

        `keys` is room for the keys of `place_of`. FALLBACK must keep its place.
        """

    def places(self, xp: Any, fields: dict[str, Any], /) -> Any:
        """The relative number of each real action, as `(batch, actions)`."""

    def tallies(self, xp: Any, fields: dict[str, Any], /) -> dict[str, Any]:
        """The fields of TALLIES as `(batch, size)`, from fields that are already relabelled."""


class Relabelled(NamedTuple):
    observations: Array
    masks: Array
    real_actions: Array  # (batch, actions) the action of the cards encoding that each one means


class RelativeEncoding:
    """The relative encoding of one game at one memory level."""

    def __init__(self, game: GameSpec, memory: str) -> None:
        assert game.relabelling is not None
        self.memory, self.relabelling = memory, game.relabelling
        fields = game.layout.fields(memory) + self.relabelling.TALLIES.fields(memory)
        self.layout = Layout(**{memory: fields})
        self.size, self._cards_size = self.layout.sizes[memory], game.layout.sizes[memory]
        self._actions = len(game.actions)
        scales = [self.relabelling.SCALES.get(one.name, Scale(one.high)) for one in fields]
        by_number = np.repeat(scales, [field.size for field in fields], axis=0)
        self.units, self.saturates = np.ascontiguousarray(by_number.T, np.float32)
        self._loop = _loop_for(game.name, cast(ModuleType, self.relabelling))

    def space(self) -> spaces.Box:
        return spaces.Box(0, self.scaled(self.layout.space(self.memory).high), dtype=np.float32)

    def forms(self, count: int) -> list[tuple[tuple[int, ...], type]]:
        """The shapes and types of what `from_cards` gives for that many turns."""
        return [((count, self.size), np.float32), *[((count, self._actions), np.int8)] * 2]

    def from_cards(self, observations: Array, masks: Array, *into: Array) -> Relabelled:
        """Translate contiguous int8 arrays of the cards encoding, into new arrays by default."""
        out = Relabelled(*(into or (np.empty(*form) for form in self.forms(len(masks)))))
        room = np.empty(self.size, np.int8), np.empty(KEYS, np.int32)
        self._loop(observations, masks, self.units, self.saturates, *room, *out)
        return out

    def to_cards(self, observations: Array) -> Array:
        """The cards observations of the relabelled games, whose actions are the relative ones."""
        return self.unscaled(observations)[..., : self._cards_size]

    def scaled(self, numbers: Array) -> Array:
        values: Array = numbers / (self.units + self.saturates * numbers)
        return values

    def unscaled(self, values: Array) -> Array:
        numbers: Array = np.rint(values * self.units / (1 - self.saturates * values))
        return numbers

    def decode(self, observation: Array) -> dict[str, Any]:
        return self.layout.decode(self.unscaled(observation), self.memory)

    def encode(self, fields: Mapping[str, ArrayLike]) -> Array:
        return self.scaled(self.layout.encode(fields, self.memory))


@cache
def relative_encoding(game: GameSpec, memory: str) -> RelativeEncoding:
    return RelativeEncoding(game, memory)


def encoding_of_size(game: GameSpec, size: int) -> RelativeEncoding | None:
    """The relative encoding whose vectors are that long. No cards observation has such a size."""
    memories = game.layout.memories if game.relabelling else ()
    encodings = (relative_encoding(game, memory) for memory in memories)
    return next((encoding for encoding in encodings if encoding.size == size), None)


@kernel
def place_of(keys: Array, label: int, labels: int) -> int:
    """Where `label` comes among the first `labels`, by falling key. The keys must all differ."""
    place = 0
    for other in range(labels):
        place += keys[other] > keys[label]
    return place


def places_by(xp: Any, keys: Any) -> Any:
    """`place_of` for every label along the last axis of `keys`. Ties keep their order."""
    keys = keys * KEYS - xp.arange(keys.shape[-1])
    return ((keys[:, None, :] > keys[:, :, None]) * 1).sum(axis=2)


# `specialise` puts a game's own module under this name.
relabelling = cast(Relabelling, None)


def _translate(
    observations: Array,
    masks: Array,
    units: Array,
    saturates: Array,
    numbers: Array,
    keys: Array,
    out: Array,
    out_masks: Array,
    real: Array,
) -> None:
    for row in range(len(masks)):
        relabelling.relabel(observations[row], masks[row], numbers, out_masks[row], real[row], keys)
        for index in range(len(numbers)):
            number = np.float32(numbers[index])
            out[row, index] = number / (units[index] + saturates[index] * number)


@cache
def _loop_for(game: str, module: ModuleType) -> Any:
    return specialise(_translate, game, relabelling=module)
