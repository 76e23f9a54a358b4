"""The entry points that turn a game's name and options into environments for every seat."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError
from pigpen.envs.adapters.pettingzoo_aec import AecEnv
from pigpen.envs.adapters.pettingzoo_parallel import ParallelEnv
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.batch.relative_batch import RelativeBatch
from pigpen.envs.config import Config
from pigpen.envs.registry import get_game
from pigpen.envs.relative import encoding_of_size

Env = TypeVar("Env", AecEnv, ParallelEnv)


def make_aec(game: str, **options: Any) -> AecEnv:
    return _make_pettingzoo(AecEnv, game, **options)


def make_parallel(game: str, **options: Any) -> ParallelEnv:
    return _make_pettingzoo(ParallelEnv, game, **options)


def _make_pettingzoo(
    kind: type[Env], game: str, mask_in: str = "observation", keep_seats: bool = False, **rest: Any
) -> Env:
    return kind(Config.parse(game, rest, also=("mask_in", "keep_seats")), mask_in, keep_seats)


def make_batch(game: str, num_envs: int = 1024, *, threads: int = 1, **options: Any) -> Batch:
    """Many games at once, in which the caller moves every seat. `options` are the table's."""
    config = Config.parse(game, options, also=("num_envs", "threads"))
    return (RelativeBatch if config.relative else Batch)(config, num_envs, threads)


def decode(
    game: str, observation: ArrayLike, memory: str = "seen", encoding: str | None = None
) -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields of whole numbers.

    Without `encoding`, the observation's length tells which it is.
    """
    if isinstance(observation, Mapping) and "observation" in observation:
        observation = observation["observation"]
    spec, array = get_game(game), np.asarray(observation)
    found = encoding_of_size(spec, array.shape[-1]) if array.ndim else None
    config = _config(game, memory, encoding or ("relative" if found else "cards"))
    if not (relative := config.relative):
        return spec.layout.decode(array, memory)
    if found is not relative or array.dtype.kind != "f":
        fits = f", which fits {found.memory!r}" if found and found is not relative else ""
        raise InputError(
            f"a relative observation with memory {config.memory!r} is {relative.size} floats; "
            f"this one is {array.dtype} of shape {array.shape}{fits}"
        )
    return relative.decode(array)


def encode(
    game: str, fields: Mapping[str, ArrayLike], memory: str = "seen", encoding: str | None = None
) -> np.ndarray:
    """Join named fields into an observation: the inverse of `decode`."""
    spec = get_game(game)
    tallies = spec.relabelling.TALLIES.starts._fields if spec.relabelling else ()
    found = "relative" if any(name in tallies for name in fields) else "cards"
    relative = _config(game, memory, encoding or found).relative
    return relative.encode(fields) if relative else spec.layout.encode(fields, memory)


def _config(game: str, memory: str, encoding: str) -> Config:
    return Config.parse(game, {"memory": memory, "encoding": encoding})
