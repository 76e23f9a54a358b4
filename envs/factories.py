"""The entry points that turn a game's name and options into environments for every seat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pigpen.envs.adapters.pettingzoo_aec import AecEnv
from pigpen.envs.adapters.pettingzoo_parallel import ParallelEnv
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.envs.registry import get_game


def make_aec(game: str, **options: Any) -> AecEnv:
    return AecEnv(Config.parse(game, options))


def make_parallel(game: str, **options: Any) -> ParallelEnv:
    return ParallelEnv(Config.parse(game, options))


def make_batch(game: str, num_envs: int = 1024, *, threads: int = 1, **options: Any) -> Batch:
    """Many games at once, in which the caller moves every seat. `options` are the table's."""
    return Batch(Config.parse(game, options, also=("num_envs", "threads")), num_envs, threads)


def decode(game: str, observation: ArrayLike, memory: str = "seen") -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields."""
    return get_game(game).layout.decode(observation, memory)


def encode(game: str, fields: Mapping[str, ArrayLike], memory: str = "seen") -> np.ndarray:
    """Join named fields into an observation: the inverse of `decode`."""
    return get_game(game).layout.encode(fields, memory)
