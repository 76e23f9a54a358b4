"""The game, table and CPUs that `pigpen play` opens with, from as little as the user names."""

from collections.abc import Mapping, Sequence
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.loader import built_in_cpus, load_agent, load_opponents
from pigpen.agents.tables import game_of, home_table
from pigpen.catalog import GAMES, get_game
from pigpen.envs.game import Game
from pigpen.errors import InputError
from pigpen.games.table import Table
from pigpen.play.sitting import Sitting, default_opponent

Rules = Mapping[str, Any]


def terminal_sitting(
    game_name: str | None, cpus: Sequence[str], rules: Rules, seed: int | None
) -> Sitting:
    """A person in seat 0. One CPU fills every other seat, and several take one each."""
    game = game_of(cpus, game_name or _game_with(rules))
    agents = [load_agent(cpu, game.name) for cpu in cpus]
    if len(agents) > 1:
        rules = {"players": len(agents) + 1, **rules}
    table = (_trained_table(game, agents) or game.table.parse({})).changed(rules)
    agents, lineup = load_opponents(agents or default_opponent(game, table), game, table.players)
    _refuse_misfits(game, table, agents)
    return Sitting(game, table, [None, *(agents[index] for index in lineup)], seed)


def browser_opening(
    game_name: str | None, cpus: Sequence[str], rules: Rules
) -> tuple[Game | None, Table | None, list[Agent]]:
    """`None` leaves a choice to the page. It has both games, so the CPUs may be of either."""
    from pigpen.play.web.rooms import web_part

    if not (game_name or cpus or rules):
        return None, None, []
    game = game_of(cpus, game_name or _game_with(rules))
    agents = [
        load_agent(cpu, game_name or game_of([cpu, *cpus], _game_with(rules)).name) for cpu in cpus
    ]
    table, usual = _trained_table(game, agents), game.table.parse(web_part(game).OPENING)
    if table is None and agents and usual.why_no_decisions():
        table = game.table.parse({})  # Whoever names a CPU wants to see it decide.
    if rules:
        table = (table or usual).changed(rules)
    _refuse_misfits(game, table or usual, agents)
    return game, table, agents


def _game_with(rules: Rules) -> str | None:
    """The game, if only one has all these options: `--word PIG` can only mean Pig."""
    games = [name for name in GAMES if rules.keys() <= get_game(name).table.model_fields.keys()]
    return games[0] if len(games) == 1 else None


def _trained_table(game: Game, agents: Sequence[Agent]) -> Table | None:
    """Where the first of the user's own files was trained. A champion is at home anywhere."""
    own = [one for one in agents if one.game is game and one.name not in built_in_cpus(game)]
    return next(filter(None, map(home_table, own)), None)


def _refuse_misfits(game: Game, table: Table, agents: Sequence[Agent]) -> None:
    for agent in agents:
        cpu = built_in_cpus(game).get(agent.name)
        if cpu and (reason := cpu.why_not(table)):
            raise InputError(f"{agent.name} cannot sit at this table: {reason}")
