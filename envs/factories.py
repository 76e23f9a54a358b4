"""The entry points that turn a game's name and options into environments for every seat."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, as_array, brief
from pigpen.envs.adapters.pettingzoo_aec import AecEnv
from pigpen.envs.adapters.pettingzoo_parallel import ParallelEnv
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.envs.encodings import Encoding, all_encodings, encoding_of_size, get_encoding
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec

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
    return Batch(config, num_envs, threads)


def decode(
    game: str, observation: ArrayLike, memory: str | None = None, encoding: str | None = None
) -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields of whole numbers.

    Without `memory` or `encoding`, the observation's length tells which it is.
    """
    if isinstance(observation, Mapping) and "observation" in observation:
        observation = observation["observation"]
    spec, array = get_game(game), as_array("an observation", observation)
    found = encoding_of_size(spec, array.shape[-1]) if array.ndim else None
    return _named_or(found, spec, memory, encoding).decode(array)


def encode(
    game: str,
    fields: Mapping[str, ArrayLike],
    memory: str | None = None,
    encoding: str | None = None,
) -> np.ndarray:
    """Join named fields into an observation: the inverse of `decode`.

    Without `memory` or `encoding`, the fields' names tell which it is.
    """
    spec = get_game(game)
    if not isinstance(fields, Mapping):
        raise InputError(f"fields must be a dict such as decode returns, not {brief(fields)}")
    found = min(all_encodings(spec), key=lambda one: len({*one.layout.starts._fields} ^ {*fields}))
    return _named_or(found, spec, memory, encoding).encode(fields)


def _named_or(
    found: Encoding | None, game: GameSpec, memory: str | None, name: str | None
) -> Encoding:
    found = found or get_encoding(game, "cards", "seen")
    return get_encoding(game, name or found.name, memory or found.memory)
