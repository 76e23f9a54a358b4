"""Which game and table to use, when a user names agents and only some of the rules."""

from collections.abc import Iterable
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import load_agent
from pigpen.core.errors import InputError
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


def game_of(agents: Iterable[Any], named: str | None = None) -> GameSpec:
    """The game that is `named`, else that of the first agent to have one, else the first game."""
    if named is not None:
        return get_game(named)
    for agent in agents:
        try:
            return load_agent(agent).game
        except InputError:  # Loading it for the game chosen here will say what is wrong.
            continue
    return get_game(game_names()[0])


def home_table(game: GameSpec, agents: Iterable[Agent]) -> Rules | None:
    """Where the first of the user's own models for `game` was trained.

    A built-in champion is left out, because it knows every table.
    """
    own = (one for one in agents if one.game.name == game.name)
    tables = (one.trained_tables() for one in own if one.name not in built_in_cpus(game))
    return next((known[0] for known in tables if known), None)
