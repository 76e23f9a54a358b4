"""Playing deals. Each deal is played once for each seat, so that every agent has every seat.

The agents sit in *chairs*, which keep their order. Between the games of a deal, all the chairs move
one seat on, and each such arrangement is called a *rotation*.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup, SeatedAgent
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed, draw
from pigpen.games.options import Rules
from pigpen.games.state import TRUNCATED
from pigpen.jobs.threads import share_out, threads_for

GAMES_AT_ONCE = 8192
# With fewer games, a thread would spend most of its time waiting for the GIL.
_FEWEST_GAMES_A_THREAD = 200
# No game draws with this counter, so the arena's deals differ from those of any training seed.
_ARENA = 1 << 40


class PlayedDeals(NamedTuple):
    """Finished games.

    Attributes:
        states: The games, deal after deal, and within a deal rotation after rotation.
        shares: The shares of the win, as `(deals, rotations, chairs)`.
        illegal: The masked actions that were chosen, as `(deals, chairs)`.
    """

    states: np.ndarray
    shares: np.ndarray
    illegal: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        """The first chair's mean share of the win on each deal."""
        scores: np.ndarray = self.shares[:, :, 0].mean(axis=1)
        return scores

    @property
    def truncated(self) -> int:
        return int((self.states["status"] == TRUNCATED).sum())

    def from_chair(self, chair: int) -> "PlayedDeals":
        """The same games, with the chairs numbered so that `chair` comes first."""
        states = np.roll(self.states.reshape(len(self.shares), -1), chair, axis=1).ravel()
        shares = np.roll(self.shares, (chair, -chair), axis=(1, 2))
        return PlayedDeals(states, shares, np.roll(self.illegal, -chair, axis=1))


def deal_seeds(seed: int, deals: range) -> np.ndarray:
    """The seeds of the arena's deals. Each depends only on `seed` and the deal's number."""
    key = draw(checked_seed(seed), _ARENA)
    return np.array([draw(key, deal) for deal in deals], np.int64)


def batches(deals: range, players: int) -> Iterator[range]:
    """The deals in pieces whose games can be played at once."""
    size = GAMES_AT_ONCE // players
    return (deals[start : start + size] for start in range(0, len(deals), size))


def play_round(
    game: GameSpec,
    table: Rules,
    agents: Sequence[SeatedAgent],
    lineups: np.ndarray,
    seeds: np.ndarray,
) -> PlayedDeals:
    """Play the deal of each seed in every rotation. In rotation `r`, chair `c` has seat `c + r`.

    `lineups[deal, chair]` is an index into `agents`. A single row stands for every deal.
    """
    by_deal = np.broadcast_to(lineups, (len(seeds), table.players))
    threads = min(threads_for(agents), max(by_deal.size // _FEWEST_GAMES_A_THREAD, 1))

    def play(deals: np.ndarray, seated: Sequence[SeatedAgent]) -> PlayedDeals:
        return _play_deals(game, table, seated, by_deal[deals], seeds[deals])

    pieces = share_out(play, np.array_split(np.arange(len(seeds)), threads), agents)
    return PlayedDeals(*map(np.concatenate, zip(*pieces, strict=True)))


def _play_deals(
    game: GameSpec,
    table: Rules,
    agents: Sequence[SeatedAgent],
    lineups: np.ndarray,
    seeds: np.ndarray,
) -> PlayedDeals:
    deals, players = len(seeds), table.players
    rotations, places = np.ogrid[:players, :players]
    chair_in_seat = (places - rotations) % players
    seat_of_chair = (places + rotations) % players
    agent_in_seat = lineups[:, chair_in_seat]
    lineup = Lineup(game, agents, agent_in_seat.reshape(-1, players))
    engine = Engine(game, table, deals * players)
    engine.start(engine.all_rows(), np.repeat(seeds, players))
    lineup.play_out(engine)

    def by_chair(by_seat: np.ndarray) -> np.ndarray:
        return by_seat.reshape(deals, players, -1)[:, rotations, seat_of_chair]

    return PlayedDeals(
        states=engine.states,
        shares=by_chair(engine.win_shares()),
        illegal=by_chair(lineup.illegal).sum(axis=1),
    )
