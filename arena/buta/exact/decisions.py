"""The decisions of played games, and what each of them gave away."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.rounds import deal_seeds
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.state import TRUNCATED


class Decisions(NamedTuple):
    """Every turn with more than one legal action, in the order of play, and how the games ended."""

    states: np.ndarray
    games: np.ndarray  # which game each is from
    actions: np.ndarray  # as played, so a masked action is the flip that replaced it
    truncated: int
    shares: np.ndarray  # (games, seats): shares of the win
    illegal: np.ndarray  # (games, seats): masked actions


class TailRange(NamedTuple):
    """A part of the game, by the cards in the tail."""

    most: int
    fewest: int

    def holds(self, states: np.ndarray) -> np.ndarray:
        tails = np.bitwise_count(states["tail"])
        inside: np.ndarray = (self.fewest <= tails) & (tails <= self.most)
        return inside


def stages(deck_size: int) -> list[TailRange]:
    """Quarters of the deck. The last is halved again, because most games are decided in it."""
    ends = sorted({deck_size * eighths // 8 for eighths in (0, 1, 2, 4, 6, 8)}, reverse=True)
    return [TailRange(most, below + 1) for most, below in pairwise(ends)]


def record_games(
    rules: ButaRules, agents: Sequence[Agent], games: int, seed: int, seats: int = MAX_PLAYERS
) -> Decisions:
    """Play with `agents[seat]` in each seat, and record the decisions of the first `seats`."""
    # An agent in both seats is asked once a turn, as it would be in any other match.
    distinct = list(dict.fromkeys(agents))
    lineup = Lineup(BUTA, distinct, np.tile([distinct.index(one) for one in agents], (games, 1)))
    engine = Engine(BUTA, rules, games)
    rows, rewards, deciding, seen = engine.all_rows(), engine.blank_rewards(), [], []
    engine.start(rows, deal_seeds(seed, range(games)))
    lineup.begin(rows)
    while len(rows):
        lineup.choose(engine.states, rows)
        movers = engine.states["mover"][rows]
        has_choice = (engine.states["hands"][rows, movers] != 0) & rules.hand
        deciding.append(rows[has_choice & (movers < seats)])
        seen.append(engine.states[deciding[-1]])
        rows = engine.advance(rows, 0, rewards)
    states = np.concatenate(seen)
    return Decisions(
        states,
        np.concatenate(deciding),
        states["moves"][np.arange(len(states)), states["mover"]],
        int((engine.states["status"] == TRUNCATED).sum()),
        engine.win_shares(),
        lineup.illegal,
    )


def regrets(values: np.ndarray) -> np.ndarray:
    """How much worse than the best each action is, given their values."""
    gaps: np.ndarray = np.nanmax(values, axis=1, keepdims=True) - values
    return gaps
