"""The game, table and CPUs that `pigpen play` opens with, from as little as the user names."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import load_agent
from pigpen.agents.opponents import load_opponents
from pigpen.agents.tables import choose_table, game_of
from pigpen.core.errors import InputError
from pigpen.envs.registry import all_games, registration_of
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.levels import Level, at_level, find_level
from pigpen.play.live_game import LiveGame, default_opponent
from pigpen.play.web.parts import browser_part


class Opening(NamedTuple):
    """What the page opens with. `None` leaves that choice to the page."""

    game: GameSpec | None
    table: Rules | None
    cpus: list[Agent]
    level: Level | None = None


def terminal_game(
    game_name: str | None,
    cpus: Sequence[str],
    rules: Mapping[str, Any],
    seed: int | None,
    level_name: str | None = None,
) -> LiveGame:
    """A person in seat 0. One CPU fills every other seat, and several take one each."""
    game = _game_meant(game_name, cpus, rules)
    agents = [load_agent(cpu, game.name) for cpu in cpus]
    level = None if level_name is None else find_level(game, level_name)
    # Several CPUs imply the number of seats. It is kept apart from the user's own rules, because
    # it must not count as a choice between models that were trained at different tables.
    seats = {"players": len(agents) + 1} if len(agents) > 1 else {}
    table = opening_table(game, agents, rules, usual=seats).changed({**seats, **rules})
    usual_cpu = level["cpu"] if level else default_opponent(game, table)
    agents, lineup = load_opponents(agents or usual_cpu, game, table.players)
    _refuse_misfits(game, table, agents)
    if level:
        table = _with_level(table, level, rules)
        agents = [at_level(agent, level) for agent in agents]
    return LiveGame(game, table, [None, *(agents[index] for index in lineup)], seed)


def browser_opening(
    game_name: str | None,
    cpus: Sequence[str],
    rules: Mapping[str, Any],
    level_name: str | None = None,
) -> Opening:
    """The page can switch between its games, so the CPUs may be of any of them."""
    if not (game_name or cpus or rules) and level_name is None:
        return Opening(None, None, [])
    game = _game_meant(game_name, cpus, rules)
    usual = browser_part(game).OPENING
    level = None if level_name is None else find_level(game, level_name)
    agents = []
    for cpu in cpus:
        # A name that every game has, such as "random", follows the CPUs that are named with it.
        own_game = _game_meant(game_name, [cpu, *cpus], rules)
        browser_part(own_game)  # This refuses a CPU that could never sit down in the page.
        agents.append(load_agent(cpu, own_game.name))
    if not (agents or rules or level):
        return Opening(game, None, [])
    if (agents or level) and game.rules.parse(usual).why_no_decisions():
        usual = {}  # Whoever names a CPU or a level wants to see the CPUs decide.
    table = opening_table(game, agents, rules, usual)
    if level:
        table = _with_level(table, level, rules)
    _refuse_misfits(game, table, agents)
    return Opening(game, table, agents, level)


def opening_table(
    game: GameSpec, agents: Sequence[Agent], rules: Mapping[str, Any], usual: Mapping[str, Any]
) -> Rules:
    """The table of the user's own models, or else the `usual` one, with `rules` changed."""
    table = choose_table(game, agents, rules, usual=usual)
    # How games ended in a model's training says nothing of how people want them to end.
    training_endings = game.rules.ENDINGS - rules.keys() - usual.keys()
    return table.parse(table.model_dump(exclude=set(training_endings)))


def _with_level(table: Rules, level: Level, rules: Mapping[str, Any]) -> Rules:
    """`table` with the level's options, except those that the user's own `rules` set."""
    return table.changed({**level["rules"], **rules})


def _game_meant(named: str | None, cpus: Sequence[str], rules: Mapping[str, Any]) -> GameSpec:
    """The game that is named, or else the one that the rule options and the CPUs point to."""
    if named or not rules:
        return game_of(cpus, named)
    fitting = [game for game in all_games() if rules.keys() <= game.rules.model_fields.keys()]
    # An installed variant has all the options of its original, and must not take its place.
    likely = [game for game in fitting if registration_of(game).built_in] or fitting
    if not cpus:
        return likely[0] if likely else game_of(cpus)
    game_of_cpus = game_of(cpus)
    if len(likely) == 1 and game_of_cpus not in fitting:
        return likely[0]
    return game_of_cpus


def _refuse_misfits(game: GameSpec, table: Rules, agents: Sequence[Agent]) -> None:
    for agent in agents:
        if agent.game.name != game.name:
            continue  # The page can seat it once the player switches to its game.
        cpu = built_in_cpus(game).get(agent.name)
        reason = cpu.why_not(table) if cpu else agent.why_not(table)
        if reason:
            raise InputError(f"{agent.name} cannot sit at this table: {reason}")
