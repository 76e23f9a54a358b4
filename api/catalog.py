"""The list of games, kept apart from their code so that registering them loads nothing heavy."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import gymnasium
import pettingzoo

from pigpen.errors import pick

if TYPE_CHECKING:
    from pigpen.envs.game import Game


class Listing(NamedTuple):
    env_id: str
    simultaneous: bool


GAMES = {
    "buta": Listing("pigpen/buta-v0", simultaneous=False),
    "pig": Listing("pigpen/pig-v0", simultaneous=True),
}


def get_game(name: str) -> "Game":
    """The description of the game called `name`."""
    game: Game = import_module(f"pigpen.envs.{pick('game', name, GAMES)}.game").GAME
    return game


def register_environments() -> None:
    for name, (env_id, simultaneous) in GAMES.items():
        kwargs = {"game": name}
        pettingzoo.register("aec", env_id, "pigpen.factories:make_aec", kwargs=kwargs)
        if simultaneous:
            pettingzoo.register("parallel", env_id, "pigpen.factories:make_parallel", kwargs=kwargs)
        gymnasium.register(
            env_id,
            entry_point="pigpen.factories:SeatEnv",
            vector_entry_point="pigpen.factories:make_seat_vector",
            kwargs=kwargs,
        )
