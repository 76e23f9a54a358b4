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
        """Which of these games are in this part."""
        tails = np.bitwise_count(states["tail"])
        inside: np.ndarray = (self.fewest <= tails) & (tails <= self.most)
        return inside


def stages(deck_size: int) -> list[TailRange]:
    """Split a game into quarters of the deck, and halve the last, where most games are decided."""
    ends = sorted({deck_size * eighths // 8 for eighths in (0, 1, 2, 4, 6, 8)}, reverse=True)
    return [TailRange(most, below + 1) for most, below in pairwise(ends)]


def record_games(
    rules: ButaRules,
    agents: Sequence[Agent],
    games: int,
    seed: int,
    seats: int = MAX_PLAYERS,
    first_seat: int = 0,
) -> Decisions:
    """Play with `agents[seat]` in each seat, and record `seats` seats from `first_seat` on."""
    # An agent in both seats is asked once a turn, as it would be in any other match.
    distinct = list(dict.fromkeys(agents))
    seating = [distinct.index(agent) for agent in agents]
    lineup = Lineup(BUTA, distinct, np.tile(seating, (games, 1)))
    engine = Engine(BUTA, rules, games)
    running, rewards = engine.all_rows(), engine.zero_rewards()
    engine.start(running, deal_seeds(seed, range(games)))
    lineup.begin(running)

    games_by_turn, states_by_turn = [], []
    while len(running):
        lineup.choose(engine.states, running)
        movers = engine.states["mover"][running]
        has_choice = (engine.states["hands"][running, movers] != 0) & rules.hand
        is_recorded = (first_seat <= movers) & (movers < first_seat + seats)
        deciding = running[has_choice & is_recorded]
        games_by_turn.append(deciding)
        states_by_turn.append(engine.states[deciding])
        running = engine.advance(running, 0, rewards)

    states = np.concatenate(states_by_turn)
    return Decisions(
        states=states,
        games=np.concatenate(games_by_turn),
        actions=states["moves"][np.arange(len(states)), states["mover"]],
        truncated=int((engine.states["status"] == TRUNCATED).sum()),
        shares=engine.win_shares(),
        illegal=lineup.illegal,
    )


def regrets(values: np.ndarray) -> np.ndarray:
    """How much worse than the best each action is, given their values."""
    gaps: np.ndarray = np.nanmax(values, axis=1, keepdims=True) - values
    return gaps


def regrets_of(actions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How much worse than the best one action in each position is, given the values of all."""
    lost: np.ndarray = regrets(values)[np.arange(len(values)), actions]
    return lost
