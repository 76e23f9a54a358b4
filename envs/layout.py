"""One declaration of an observation, from which its space, codec and manual all follow."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, as_array, pick, unknown

# The memory level that shows each event once, so a seat that has it must be shown all its turns.
RECENT = "recent"


class Field(NamedTuple):
    """One named part of an observation.

    Attributes:
        name: Its key in what `pigpen.decode` returns.
        size: How many numbers it has.
        high: The highest value of each number, at most 127. The lowest is 0.
        meaning: A sentence that describes it, for the manual.
    """

    name: str
    size: int
    high: int
    meaning: str


class Layout:
    """Fields by memory level. Each level's observation begins with that of the level before.

    The level "recent" is a side branch: the levels after it leave its fields out.

    Args:
        **levels: The fields that each memory level adds, from the lowest level up.

    Attributes:
        memories: The names of the memory levels.
        sizes: The length of an observation at each memory level.
        starts: A named tuple with the first index of each field, which kernels can read.
    """

    def __init__(self, **levels: list[Field]) -> None:
        self.levels = levels
        self.memories = tuple(levels)
        self.sizes: dict[str, int] = {}
        starts = {}
        for memory in levels:
            size = 0
            for field in self.fields(memory):
                starts[field.name] = size
                size += field.size
            self.sizes[memory] = size
        self._starts = starts
        # Kernels can read a named tuple as constants.
        self.starts: Any = namedtuple("Starts", starts)(**starts)

    def memory(self, given: object) -> str:
        """The memory level that a user's option names."""
        return pick("memory", given, self.memories)

    def includes(self, memory: str, other: str) -> bool:
        """Whether an observation at `memory` begins with the one at `other`."""
        earlier = self.memories.index(other) < self.memories.index(memory)
        return other == memory or (earlier and other != RECENT)

    def fields(self, memory: str) -> list[Field]:
        """The fields of an observation at that memory level, in order."""
        memory = self.memory(memory)
        included = (level for level in self.memories if self.includes(memory, level))
        return [field for level in included for field in self.levels[level]]

    def space(self, memory: str) -> spaces.Box:
        high = [field.high for field in self.fields(memory) for _ in range(field.size)]
        return spaces.Box(0, np.array(high, np.int8), dtype=np.int8)

    def describe(self, memory: str) -> list[dict[str, Any]]:
        """The fields with their starts, as JSON-ready data."""
        return [
            {"start": self._starts[field.name], **field._asdict()} for field in self.fields(memory)
        ]

    def split(self, observations: Any, memory: str) -> dict[str, Any]:
        """Views of each field in any kind of array. A field of one number loses its axis."""
        views = {}
        for field in self.fields(memory):
            start = self._starts[field.name]
            columns = start if field.size == 1 else slice(start, start + field.size)
            views[field.name] = observations[..., columns]
        return views

    def decode(self, observation: ArrayLike, memory: str) -> dict[str, Any]:
        """A user's observation, or a batch of them, as int64 fields."""
        array = as_array("an observation", observation)
        memory = self.memory(memory)
        if array.shape[-1:] != (self.sizes[memory],) or array.dtype.kind not in "biuf":
            sizes = ", ".join(f"{level!r} has {size}" for level, size in self.sizes.items())
            raise InputError(
                f"an observation of shape {array.shape} does not fit memory {memory!r}: "
                f"{sizes} numbers"
            )
        # The fields are wider than int8, so that sums of fields do not overflow in users' code.
        fields = self.split(array.astype(np.int64), memory)
        return {name: value if value.ndim else int(value) for name, value in fields.items()}

    def encode(self, values: Mapping[str, ArrayLike], memory: str) -> np.ndarray:
        """The inverse of `decode`. It checks each field's shape and range."""
        fields = self.fields(memory)
        names = [field.name for field in fields]
        for name in values:
            if name not in names:
                raise InputError(unknown("field", name, names))
        if missing := [name for name in names if name not in values]:
            raise InputError(f"memory {memory!r} also needs the fields {', '.join(missing)}")
        parts = [_checked(field, values[field.name]) for field in fields]
        if len({part.shape[:-1] for part in parts}) > 1:
            raise InputError("the fields must all have the same batch shape")
        return np.concatenate(parts, axis=-1).astype(np.int8)


def _checked(field: Field, given: ArrayLike) -> np.ndarray:
    value = as_array(f"field {field.name!r}", given)
    if field.size == 1:
        value = value[..., None]
    if value.shape[-1:] != (field.size,):
        raise InputError(f"field {field.name!r} takes {field.size} numbers, not {value.shape}")
    if value.dtype.kind not in "biuf" or not np.isin(value, np.arange(field.high + 1)).all():
        raise InputError(f"field {field.name!r} takes whole numbers from 0 to {field.high}")
    return value
