"""Which game and table to use, when a user names agents and only some of the rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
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


def choose_table(
    game: GameSpec,
    agents: Iterable[Agent],
    rules: Mapping[str, Any],
    *,
    usual: Mapping[str, Any] | None = None,
    possible: Callable[[Any], bool] = lambda _: True,
) -> Rules:
    """The table of the user's own models among `agents`, with `rules` changed.

    Of their tables that are `possible`, it is the first that suits the most models. Without a
    rule it has to suit them all. The built-in champions have no say, and where nobody has one,
    the options that `rules` leave open are the `usual` ones, or else the game's defaults.
    """
    own = [one for one in agents if one.game.name == game.name]
    models = [one for one in map(model_of, own) if one.name not in built_in_cpus(game)]
    trained = [(one.name, tables) for one in models if (tables := one.trained_tables())]
    known = [[table.as_agents_see_it() for table in tables] for _, tables in trained]

    def suited(table: Rules) -> int:
        seen = table.as_agents_see_it()
        return sum(seen in tables for tables in known)

    candidates = filter(possible, _changed((t for _, tables in trained for t in tables), rules))
    # `options` leaves out the endings that are the default, so on a tie the default ones win.
    table = max(candidates, key=lambda one: (suited(one), -len(one.options())), default=None)
    if table is None:
        return game.rules.parse(usual or {}).changed(rules)
    if suited(table) < len(trained) and rules.keys() <= game.rules.ENDINGS:
        homes = dict.fromkeys(f"{name} at {tables[0].label()}" for name, tables in trained)
        raise InputError(
            f"these agents were trained at different tables: {'; '.join(homes)}. Say which "
            f"table to play at, as with --players {table.players} (players={table.players} "
            "in Python)"
        )
    return table


def is_untrained(agent: Agent, table: Rules) -> bool:
    """Whether it was trained for other tables. A model whose tables are unknown is not."""
    return not agent.trained_for(table)


def model_of(agent: Agent) -> Agent:
    """The model that guides a CPU such as `search`, or else the agent itself."""
    model = getattr(agent, "model", None)
    return model if isinstance(model, Agent) else agent


def _changed(tables: Iterable[Rules], rules: Mapping[str, Any]) -> Iterator[Rules]:
    for table in tables:
        with suppress(InputError):  # A small deck, for one, may not seat more players.
            yield table.changed(rules)
