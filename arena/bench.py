"""How good one agent is: `pigpen.evaluate`, and what `pigpen bench` prints."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

import pigpen
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import game_of
from pigpen.arena.intervals import Rate, difference_interval, margin
from pigpen.arena.matchup import Matchup
from pigpen.arena.progress import Progress
from pigpen.arena.rounds import deals_for
from pigpen.envs.game import Game
from pigpen.errors import InputError, brief, whole_number
from pigpen.games.chance import checked_seed

FORMAT = 1
DEFAULT_GAMES = 20_000
MAX_GAMES = 100_000_000
FINEST_PRECISION = 0.0005
_PILOT_DEALS = 500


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
    opponents = vs if isinstance(vs, list | tuple) else [] if vs is None else [vs]
    played = game_of([*contenders, *opponents], game)
    table, seed = played.table.parse(rules), checked_seed(seed)
    deals = deals_for(whole_number("games", games, 1, MAX_GAMES), table.players)
    matchups = [Matchup(load_agent(one, played.name), table, vs, seed) for one in contenders]
    if precision is not None:
        _check_precision(precision)
        deals = _PILOT_DEALS
    with Progress("games", shown=progress) as bar:
        while deals > len(matchups[0].scores):
            bar.total = deals * table.players * len(matchups)
            for matchup in matchups:
                matchup.play_until(deals, bar)
            if precision is not None:
                deals = _deals_needed([matchup.scores for matchup in matchups], precision)
    first, *others = (
        {"agent": one.agent.name, "memory": one.agent.memory, **one.result()} for one in matchups
    )
    result = heading("bench", played) | first
    if others:
        result["compare"] = others[0]
        result |= difference(matchups[0].scores, matchups[1].scores)
    return result


def heading(kind: str, game: Game) -> dict[str, Any]:
    """The keys with which every result of the arena begins."""
    return {
        "format": FORMAT,
        "kind": kind,
        "pigpen": pigpen.__version__,
        "game": game.name,
        "env_id": game.env_id,
    }


def difference(scores: np.ndarray, others: np.ndarray) -> dict[str, Any]:
    gaps = scores - others
    return {"difference": float(gaps.mean()), "difference_ci": difference_interval(gaps)}


def _check_precision(precision: Any) -> None:
    if not isinstance(precision, Real) or not FINEST_PRECISION <= float(precision) <= 0.5:
        raise InputError(
            f"precision must be from {FINEST_PRECISION} to 0.5, where 0.005 is half a "
            f"percentage point; not {brief(precision)}"
        )


def _deals_needed(scores: Sequence[np.ndarray], precision: float) -> int:
    """As many deals as there are if every margin is within `precision`, and otherwise more."""
    margins = [margin(rate.value, rate.interval()) for rate in map(Rate.of, scores)]
    if len(scores) == 2:
        margins.append(margin(*difference(*scores).values()))
    excess, deals = max(margins) / precision, len(scores[0])
    # A small sample overstates the margin, so go in steps; aim a little past it, to take few.
    return deals if excess <= 1 else int(deals * min(1.05 * excess**2, 8))
