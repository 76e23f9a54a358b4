"""Which game and table to use, when a user names agents and only some of the rules."""

from collections.abc import Iterable
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.catalog import GAMES, get_game
from pigpen.envs.game import Game
from pigpen.errors import InputError
from pigpen.games.table import Table


def game_of(agents: Iterable[Any], named: str | None = None) -> Game:
    """The game that is `named`, else that of the first agent to have one, else the first game."""
    if named is not None:
        return get_game(named)
    for agent in agents:
        try:
            return load_agent(agent).game
        except InputError:  # Loading it for the game chosen here will say what is wrong.
            continue
    return get_game(next(iter(GAMES)))


def home_table(agent: Agent) -> Table | None:
    """The first table that an exported agent was trained on."""
    metadata = getattr(agent, "metadata", None)
    return next(iter(metadata.trained_tables()), None) if metadata else None


def only_table(agent: Agent) -> Table | None:
    """The table that an exported agent was trained on, if there was just one."""
    metadata = getattr(agent, "metadata", None)
    return home_table(agent) if metadata and len(metadata.tables) == 1 else None
