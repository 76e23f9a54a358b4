"""The field of a tournament: its agents loaded and named, and the anchor of their ratings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.entrants import BUILT_IN, Entrant
from pigpen.arena.results import free_name
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.envs.spec import GameSpec

Agents = Sequence[Any] | Mapping[str, Any]


class Field(NamedTuple):
    """Who takes part.

    Attributes:
        loaded: The entrants, each with its agent.
        anchor: The built-in CPU that is rated 0.
        absent: The problem of each agent whose own code failed while it was made, by name.
    """

    loaded: dict[Entrant, Agent]
    anchor: Entrant
    absent: dict[str, str]


def enter_all(agents: Agents, game: GameSpec) -> Field:
    """Load the agents. The game's usual opponent joins them if none is a built-in CPU."""
    named = _with_names(agents)
    paths = [os.fspath(given) for _, given in named if isinstance(given, str | os.PathLike)]
    loaded: dict[Entrant, Agent] = {}
    absent: dict[str, str] = {}

    def taken() -> list[str]:
        return [*(entrant.name for entrant in loaded), *absent]

    def enter(name: str | None, given: Any) -> None:
        try:
            agent = load_agent(given, game.id)
        except AgentError as error:
            absent[name or free_name(error.agent, taken())] = error.problem
            return
        entrant = Entrant.of(given, agent)
        if name is None and isinstance(given, str | os.PathLike):
            name = entrant.name
        elif name is None:  # An object gives way to every name and path, also to later ones.
            name = free_name(entrant.name, [*taken(), *paths])
        if name in taken():
            raise InputError(f"the agent {brief(name)} is named twice")
        loaded[replace(entrant, name=name)] = agent

    for name, given in named:
        enter(name, given)
    usual = game.default_opponent
    if not any(entrant.kind == BUILT_IN for entrant in loaded):
        enter(free_name(usual, taken()), usual)
    built_in = [entrant for entrant in loaded if entrant.kind == BUILT_IN]
    if len(taken()) < 2:
        raise InputError(f"a tournament needs two agents or more, and has only {built_in[0].name}")
    anchor = next((entrant for entrant in built_in if entrant.source == usual), built_in[0])
    return Field(loaded, anchor, absent)


def _with_names(agents: Agents) -> list[tuple[str | None, Any]]:
    """Each agent after the name that the user gave it, or after `None`."""
    if not isinstance(agents, Mapping):
        return [(None, given) for given in agents]
    if not all(isinstance(name, str) and name for name in agents):
        raise InputError(f"the names of agents must be text, not {brief(list(agents))}")
    return list(agents.items())
