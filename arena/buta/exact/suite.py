"""`pigpen bench --suite buta-exact-v0`: an agent's moves against the exact values of positions."""

from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.bench import heading
from pigpen.arena.buta.exact.decisions import regrets, stages
from pigpen.arena.buta.exact.positions import NAME, RULES, Positions, shipped
from pigpen.arena.stats.intervals import Interval, Rate, mean_interval
from pigpen.core.errors import InputError
from pigpen.core.progress import Progress
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.registry import get_game
from pigpen.games.buta.rules import FLIP
from pigpen.games.options import Rules
from pigpen.solver.buta.states import observe_movers
from pigpen.solver.buta.suit_count.layout import rounding_error

_POSITIONS_AT_ONCE = 2048


class ExactSuite(NamedTuple):
    """What the leaderboard needs to know of a suite."""

    name: str = NAME
    game: str = BUTA.name
    tables: tuple[Rules, ...] = (RULES,)


class Marks(NamedTuple):
    """For each position, expected over the agent's probabilities."""

    regret: np.ndarray
    best: np.ndarray  # the chance of a best move
    illegal: np.ndarray  # the chance of a masked action


def is_exact_suite(name: str | None) -> bool:
    return isinstance(name, str) and name.lower() == NAME


def score(
    agent: Any, game: str | None = None, *, compare: Any = None, progress: bool = False
) -> dict[str, Any]:
    """What `pigpen bench --suite buta-exact-v0 --json` prints."""
    if game is not None and get_game(game).name != BUTA.name:
        raise InputError(f"the suite {NAME} is for the game {BUTA.name!r}, not {game!r}")
    agents = [load_agent(one, BUTA.name) for one in (agent, compare) if one is not None]
    positions = shipped()
    with Progress("positions", len(positions.states) * len(agents), shown=progress) as bar:
        marks = [mark(one, positions, bar) for one in agents]
    first, *others = (_summary(*pair, positions) for pair in zip(agents, marks, strict=True))
    result = heading("exact", BUTA) | {"suite": NAME, "rules": RULES.options()} | first
    for second in others:
        gap, interval = _mean_over_games(marks[0].regret - marks[1].regret, positions.games)
        result |= {"compare": second, "difference": gap, "difference_ci": interval}
    return result


def mark(agent: Agent, positions: Positions, progress: Progress) -> Marks:
    if agent.stateful:
        raise InputError(
            f"{agent.name} remembers earlier turns, and the positions of {NAME} come without "
            "theirs; 'pigpen solve --agent' scores it in its own games"
        )
    observations, masks = observe_movers(positions.states, agent.memory)
    probs = np.empty(masks.shape)
    for start in range(0, len(masks), _POSITIONS_AT_ONCE):
        rows = slice(start, start + _POSITIONS_AT_ONCE)
        probs[rows] = agent.probabilities(observations[rows], masks[rows])
        progress.advance(len(masks[rows]))
    # A masked action counts as the flip that would replace it in a game.
    illegal = (probs * (masks == 0)).sum(axis=1)
    gaps = regrets(positions.values)
    gaps = np.where(masks, gaps, gaps[:, FLIP, None])
    best = gaps <= rounding_error(RULES.deck_size)
    return Marks((probs * gaps).sum(axis=1), (probs * best).sum(axis=1), illegal)


def _summary(agent: Agent, marks: Marks, positions: Positions) -> dict[str, Any]:
    def among(rows: np.ndarray) -> dict[str, Any]:
        games = positions.games[rows]
        regret, (low, high) = _mean_over_games(marks.regret[rows], games)
        best = Rate.of(np.bincount(games, marks.best[rows]), np.bincount(games))
        return {
            "positions": len(games),
            "regret": regret,
            "regret_ci": [max(low, 0.0), high],
            "best_move_share": best.value,
            "best_move_share_ci": best.interval(),
        }

    return {
        "agent": agent.name,
        "memory": agent.memory,
        **among(np.ones(len(positions.games), bool)),
        "illegal_actions": round(float(marks.illegal.sum())),
        "stages": [
            {"tail": list(stage), **among(stage.holds(positions.states))}
            for stage in stages(RULES.deck_size)
        ],
    }


def _mean_over_games(values: np.ndarray, games: np.ndarray) -> tuple[float, Interval]:
    """The mean, and its interval with the game as the unit, by the delta method."""
    mean, counts = float(values.mean()), np.bincount(games)
    excess = np.bincount(games, values - mean)[counts > 0]
    interval = mean_interval(mean + excess * len(excess) / len(values))
    assert interval is not None
    return mean, interval
