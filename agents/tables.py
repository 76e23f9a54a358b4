"""Which game and table to use, when a user names agents and only some of the rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import decider_of_game, load_agent
from pigpen.core.errors import InputError
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class _TrainedModel(NamedTuple):
    name: str
    tables: list[Rules]


def game_of(agents: Iterable[Any], named: str | None = None) -> GameSpec:
    """The game that is `named`, else that of the first agent to have one, else the first game."""
    if named is not None:
        return get_game(named)
    for agent in agents:
        try:
            loaded = load_agent(decider_of_game(agent))
        except InputError:  # Loading it for the game chosen here will say what is wrong.
            continue
        if not loaded.plays_any_game:
            return loaded.game
    return get_game(game_names()[0])


def choose_table(
    game: GameSpec,
    agents: Iterable[Agent],
    rules: Mapping[str, Any],
    *,
    usual: Mapping[str, Any] | None = None,
    possible: Callable[[Any], bool] = lambda _: True,
) -> Rules:
    """The table that the user's own models among `agents` were trained on, with `rules` changed.

    Where they have several tables, it is the first `possible` one that suits the most models. If
    the user names no rule, it has to suit them all. The built-in champions are not counted. Where
    no model knows its table, it is the `usual` one, or else the game's default.
    """
    trained = _trained_models(game, agents)
    rules_by_model = [[table.as_agents_see_it() for table in one.tables] for one in trained]

    def models_suited(table: Rules) -> int:
        wanted = table.as_agents_see_it()
        return sum(wanted in known for known in rules_by_model)

    def merit(table: Rules) -> tuple[int, int]:
        # `options` leaves out the endings that are the default, so on a tie the default ones win.
        return models_suited(table), -len(table.options())

    candidates = _changed((table for model in trained for table in model.tables), rules)
    best = max(filter(possible, candidates), key=merit, default=None)
    if best is None:
        return game.rules.parse(usual or {}).changed(rules)
    names_no_rule = rules.keys() <= game.rules.ENDINGS
    if names_no_rule and models_suited(best) < len(trained):
        origins = dict.fromkeys(f"{one.name} at {one.tables[0].label()}" for one in trained)
        raise InputError(
            f"these agents were trained at different tables: {'; '.join(origins)}. Say which "
            f"table to play at, as with --players {best.players} (players={best.players} "
            "in Python)"
        )
    return best


def is_untrained(agent: Agent, table: Rules) -> bool:
    """Whether it was trained for other tables. A model whose tables are unknown is not."""
    return not agent.trained_for(table)


def model_of(agent: Agent) -> Agent:
    """The model behind a CPU such as `search` or `level`, or else the agent itself."""
    model = getattr(agent, "model", None)
    return model_of(model) if isinstance(model, Agent) else agent


def _trained_models(game: GameSpec, agents: Iterable[Agent]) -> list[_TrainedModel]:
    """The user's own models of this game that know the tables they were trained on."""
    models = (model_of(agent) for agent in agents if agent.game.name == game.name)
    return [
        _TrainedModel(model.name, tables)
        for model in models
        if model.name not in built_in_cpus(game) and (tables := model.trained_tables())
    ]


def _changed(tables: Iterable[Rules], rules: Mapping[str, Any]) -> Iterator[Rules]:
    for table in tables:
        with suppress(InputError):  # A small deck, for one, may not seat more players.
            yield table.changed(rules)
