"""The game, table and CPUs that `pigpen play` opens with, from as little as the user names."""

from collections.abc import Mapping, Sequence
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import load_agent
from pigpen.agents.opponents import load_opponents
from pigpen.agents.tables import choose_table, game_of
from pigpen.core.errors import InputError
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.live_game import LiveGame, default_opponent

# How deals and episodes ended in training says nothing of how people want to play.
_TRAINING_ONLY = {"time_up", "episode"}


def terminal_game(
    game_name: str | None, cpus: Sequence[str], rules: Mapping[str, Any], seed: int | None
) -> LiveGame:
    """A person in seat 0. One CPU fills every other seat, and several take one each."""
    game = game_of(cpus, game_name or _game_with(rules))
    agents = [load_agent(cpu, game.name) for cpu in cpus]
    # The number of seats is no rule of the user's, so models that disagree still need one.
    seats = {"players": len(agents) + 1} if len(agents) > 1 else {}
    table = opening_table(game, agents, rules, seats).changed({**seats, **rules})
    agents, lineup = load_opponents(agents or default_opponent(game, table), game, table.players)
    _refuse_misfits(game, table, agents)
    return LiveGame(game, table, [None, *(agents[index] for index in lineup)], seed)


def browser_opening(
    game_name: str | None, cpus: Sequence[str], rules: Mapping[str, Any]
) -> tuple[GameSpec | None, Rules | None, list[Agent]]:
    """`None` leaves a choice to the page. It has both games, so the CPUs may be of either."""
    from pigpen.play.web.parts import web_part

    if not (game_name or cpus or rules):
        return None, None, []
    game = game_of(cpus, game_name or _game_with(rules))
    agents = [
        load_agent(cpu, game_name or game_of([cpu, *cpus], _game_with(rules)).name) for cpu in cpus
    ]
    if not (agents or rules):
        return game, None, []
    usual = web_part(game).OPENING
    if agents and game.rules.parse(usual).why_no_decisions():
        usual = {}  # Whoever names a CPU wants to see it decide.
    table = opening_table(game, agents, rules, usual)
    _refuse_misfits(game, table, agents)
    return game, table, agents


def opening_table(
    game: GameSpec, agents: Sequence[Agent], rules: Mapping[str, Any], usual: Mapping[str, Any]
) -> Rules:
    """The table of the user's own models, or else the `usual` one, with `rules` changed."""
    table = choose_table(game, agents, rules, usual=usual)
    return table.parse(table.model_dump(exclude=_TRAINING_ONLY - rules.keys()))


def _game_with(rules: Mapping[str, Any]) -> str | None:
    """The game, if only one has all these options: `--word PIG` can only mean Pig."""
    games = [
        name for name in game_names() if rules.keys() <= get_game(name).rules.model_fields.keys()
    ]
    return games[0] if len(games) == 1 else None


def _refuse_misfits(game: GameSpec, table: Rules, agents: Sequence[Agent]) -> None:
    for agent in agents:
        cpu = built_in_cpus(game).get(agent.name)
        if cpu and (reason := cpu.why_not(table)):
            raise InputError(f"{agent.name} cannot sit at this table: {reason}")
