"""How good one agent is: `pigpen.evaluate`, and what `pigpen bench` prints."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import game_of
from pigpen.arena.matchup import Matchup
from pigpen.arena.stats.intervals import Rate, difference_interval, margin
from pigpen.arena.stats.sizing import first_deals, more_deals
from pigpen.core.progress import Progress
from pigpen.core.version import __version__
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.games.options import Rules

FORMAT = 1
DEFAULT_GAMES = 20_000


def evaluate(
    agent: Any,
    game: str | None = None,
    vs: Any = None,
    games: int = DEFAULT_GAMES,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    compare: Any = None,
    progress: bool = False,
    **rules: Any,
) -> dict[str, Any]:
    """Play `agent` in every seat of the same deals, and return what `pigpen bench --json` prints.

    `vs` is one opponent, or one for each other seat. `games` is rounded up to whole deals.
    With `precision`, as many are played as it takes for the interval to reach no farther than
    that from the win rate. `compare` is a second agent, which plays the same deals.
    """
    contenders = [agent] if compare is None else [agent, compare]
    played = game_of([*contenders, *as_list(vs)], game)
    table, seed = played.rules.parse(rules), checked_seed(seed)
    deals = first_deals(games, precision, table.players)
    matchups = [Matchup(played, load_agent(one, played.id), table, vs, seed) for one in contenders]
    for matchup in matchups:
        note_untrained_table(matchup.agent, table)
    with Progress("games", shown=progress) as bar:
        while deals > len(matchups[0].scores):
            bar.total = deals * table.players * len(matchups)
            for matchup in matchups:
                matchup.play_until(deals, bar)
            deals = more_deals(deals, _margins([one.scores for one in matchups]), precision)
    first, *others = (
        {"agent": one.agent.name, "memory": one.agent.memory, **one.result()} for one in matchups
    )
    result = heading("bench", played) | first
    if others:
        result["compare"] = others[0]
        result |= difference(matchups[0].scores, matchups[1].scores)
    return result


def as_list(agents: Any) -> list[Any]:
    """From several agents, one, or `None`."""
    return [*agents] if isinstance(agents, list | tuple) else [] if agents is None else [agents]


def heading(kind: str, game: GameSpec) -> dict[str, Any]:
    """The keys with which every result of the arena begins."""
    return {
        "format": FORMAT,
        "kind": kind,
        "pigpen": __version__,
        "game": game.name,
        "env_id": game.env_id,
    }


def difference(scores: np.ndarray, others: np.ndarray) -> dict[str, Any]:
    gaps = scores - others
    return {"difference": float(gaps.mean()), "difference_ci": difference_interval(gaps)}


def note_untrained_table(agent: Agent, table: Rules) -> None:
    """An exported agent at the wrong table looks weak, and the cause is easy to miss."""
    if (known := agent.trained_tables()) and not agent.trained_for(table):
        logging.getLogger("pigpen").info(
            f"Note: {agent.name!r} was not trained at this table. It knows: {known[0].label()}."
        )


def _margins(scores: Sequence[np.ndarray]) -> Iterator[float]:
    yield from (Rate.of(one).margin() for one in scores)
    if len(scores) == 2:
        yield margin(*difference(*scores).values())
