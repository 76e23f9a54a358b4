"""Playing deals. Each is played once for every turn of the table, so everybody has every seat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup, SeatedAgent
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed, draw
from pigpen.games.options import Rules
from pigpen.games.state import TRUNCATED

GAMES_AT_ONCE = 8192
# No game draws with this counter, so the arena's deals differ from those of any training seed.
_ARENA = 1 << 40


class PlayedDeals(NamedTuple):
    """Finished games. A *chair* is a place in the lineup, which moves round the seats."""

    states: np.ndarray  # deal after deal, and within each, turn after turn of the table
    shares: np.ndarray  # (deals, turns, chairs): shares of the win
    illegal: np.ndarray  # (deals, chairs): masked actions

    @property
    def scores(self) -> np.ndarray:
        """The first chair's mean share of the win on each deal."""
        scores: np.ndarray = self.shares[:, :, 0].mean(axis=1)
        return scores

    @property
    def truncated(self) -> int:
        return int((self.states["status"] == TRUNCATED).sum())

    def from_chair(self, chair: int) -> "PlayedDeals":
        """The same games, as if the lineup had been turned so that `chair` comes first."""
        states = np.roll(self.states.reshape(len(self.shares), -1), chair, axis=1).ravel()
        shares = np.roll(self.shares, (chair, -chair), axis=(1, 2))
        return PlayedDeals(states, shares, np.roll(self.illegal, -chair, axis=1))


def deal_seeds(seed: int, deals: range) -> np.ndarray:
    """The seeds of the arena's deals. Each depends only on `seed` and the deal's number."""
    key = draw(checked_seed(seed), _ARENA)
    return np.array([draw(key, deal) for deal in deals], np.int64)


def batches(deals: range, players: int) -> Iterator[range]:
    size = GAMES_AT_ONCE // players
    return (deals[start : start + size] for start in range(0, len(deals), size))


def play_round(
    game: GameSpec,
    table: Rules,
    agents: Sequence[SeatedAgent],
    lineups: np.ndarray,
    seeds: np.ndarray,
) -> PlayedDeals:
    """`lineups[deal, chair]` indexes `agents`. In turn `t`, chair `c` has seat `c + t`."""
    deals, players = len(seeds), table.players
    turns, places = np.ogrid[:players, :players]
    seated = np.broadcast_to(lineups, (deals, players))[:, (places - turns) % players]
    lineup = Lineup(game, agents, seated.reshape(-1, players))
    engine = Engine(game, table, deals * players)
    engine.start(engine.all_rows(), np.repeat(seeds, players))
    lineup.play_out(engine)

    def by_chair(by_seat: np.ndarray) -> np.ndarray:
        return by_seat.reshape(deals, players, -1)[:, turns, (places + turns) % players]

    return PlayedDeals(
        engine.states, by_chair(engine.win_shares()), by_chair(lineup.illegal).sum(1)
    )
