"""The entry points that turn names of games, options and agents into environments."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from pigpen.agents.loader import load_opponents
from pigpen.catalog import get_game
from pigpen.envs import seat_env
from pigpen.envs.aec import AecEnv
from pigpen.envs.batch import Batch
from pigpen.envs.config import Config
from pigpen.envs.parallel import ParallelEnv
from pigpen.envs.seat import SeatBatch
from pigpen.envs.seat_vector import SeatVectorEnv


def make_aec(game: str, **options: Any) -> AecEnv:
    return AecEnv(Config.parse(game, options))


def make_parallel(game: str, **options: Any) -> ParallelEnv:
    return ParallelEnv(Config.parse(game, options))


def make_batch(game: str, num_envs: int = 1024, *, threads: int = 1, **options: Any) -> Batch:
    """Many games at once, in which the caller moves every seat. `options` are the table's."""
    return Batch(Config.parse(game, options, also=("num_envs", "threads")), num_envs, threads)


def make_seat_batch(
    game: str,
    num_envs: int,
    opponents: object | Sequence[object] = None,
    skip_forced: bool = True,
    **options: Any,
) -> SeatBatch:
    config = Config.parse(game, options, also=("opponents", "skip_forced"))
    agents, lineup = load_opponents(opponents, config.game, config.table.players)
    return SeatBatch(config, num_envs, agents, lineup, skip_forced)


class SeatEnv(seat_env.SeatEnv):
    """A class, because `gymnasium.make` reads the render modes off its entry point."""

    def __init__(self, game: str, **options: Any) -> None:
        super().__init__(make_seat_batch(game, 1, **options))


def make_seat_vector(
    game: str,
    num_envs: int,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> SeatVectorEnv:
    return SeatVectorEnv(make_seat_batch(game, num_envs, **options), autoreset_mode)


def decode(game: str, observation: ArrayLike, memory: str = "seen") -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields."""
    return get_game(game).layout.decode(observation, memory)


def encode(game: str, fields: Mapping[str, ArrayLike], memory: str = "seen") -> np.ndarray:
    """Join named fields into an observation: the inverse of `decode`."""
    return get_game(game).layout.encode(fields, memory)
