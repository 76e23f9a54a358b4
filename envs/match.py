"""One game, played a move at a time. The PettingZoo environments and the tables are built on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, whole_number
from pigpen.envs.batch.engine import Deal, checked_deal
from pigpen.envs.encodings import get_encoding
from pigpen.envs.spec import GameSpec
from pigpen.games.cards import members
from pigpen.games.chance import NEXT_GAME, checked_seed, draw
from pigpen.games.options import Rules
from pigpen.games.state import TRUNCATED

_ONLY_ROW = np.zeros(1, np.int64)
_MAX_MOVE = 127


@dataclass
class Record:
    """All that is needed to play a game again."""

    game: GameSpec
    table: Rules
    seed: int
    deal: Deal | None = None
    people: tuple[int, ...] = ()
    # Step after step, and within a step by seat.
    moves: list[int] = field(default_factory=list)
    # The name of each seat's agent, where that is known. It has no effect on play.
    agents: tuple[str | None, ...] = ()


class Match:
    """A game in progress. `people` are the seats where a person sits."""

    def __init__(
        self,
        game: GameSpec,
        table: Rules,
        seed: int | None = None,
        deal: Deal | None = None,
        people: Iterable[int] = (),
        reward: int = 0,
    ) -> None:
        seats = {whole_number("a person's seat", seat, 0, table.players - 1) for seat in people}
        self.game, self.table, self._reward = game, table, reward
        self.states = np.zeros(1, game.state)
        table.write(self.states)
        self.states["people"] = sum(1 << seat for seat in seats)
        seed = checked_seed(seed)
        game.loops.start(self.states, _ONLY_ROW, np.array([seed]))
        if deal := checked_deal(game, deal):
            game.fix_deal(self.states, deal)
        self.record = Record(game, table, seed, deal, tuple(sorted(seats)))
        self.rewards = np.zeros(game.max_players)  # of the last step
        self.to_move = int(self.states["acting"][0])  # the set of seats that the step waits for

    @property
    def acting(self) -> list[int]:
        return members(self.to_move)

    @property
    def playing(self) -> list[int]:
        return members(self.states["playing"][0])

    @property
    def over(self) -> bool:
        return not self.to_move

    @property
    def truncated(self) -> bool:
        return bool(self.states["status"][0] == TRUNCATED)

    def win_shares(self) -> list[float]:
        """Each seat's share of the win, once the game is over."""
        shares = np.zeros((1, self.table.players))
        self.game.loops.win_shares(self.states, _ONLY_ROW, shares)
        return shares[0].tolist()  # type: ignore[no-any-return]

    def next_seed(self) -> int:
        return draw(self.record.seed, NEXT_GAME)

    def observe(self, seat: int, memory: str) -> tuple[np.ndarray, np.ndarray]:
        seat = whole_number("a seat", seat, 0, self.table.players - 1)
        cards = get_encoding(self.game, "cards", memory)
        observations, masks, _ = cards.observe(self.states, _ONLY_ROW, _ONLY_ROW + seat)
        return observations[0], masks[0]

    def view(self, seat: int | None) -> dict[str, Any]:
        """What `seat` sees, or a spectator for `None`."""
        if seat is not None:
            seat = whole_number("a seat", seat, 0, self.table.players - 1)
        return self.game.view(self.states[0], seat)

    def allowed(self, seat: int, move: object) -> bool:
        """Whether the rules let `seat` make `move`: an action, or one of a person's moves."""
        if seat not in self.acting or isinstance(move, bool):
            return False
        if not isinstance(move, int | np.integer) or not 0 <= move <= _MAX_MOVE:
            return False
        return bool(self.game.loops.allowed_one(self.states, int(seat), int(move)))

    def step(self, moves: Mapping[int, int]) -> None:
        """Play a move for every acting seat. A refusal changes nothing."""
        acting = self.acting
        if not acting:
            raise InputError("the game is over")
        if set(moves) != set(acting):
            raise InputError(f"seats {acting} must move now, not {brief(list(moves))}")
        for seat in acting:
            if not self.allowed(seat, moves[seat]):
                raise InputError(f"seat {seat} may not make move {brief(moves[seat])} now")
        self.move([int(moves[seat]) for seat in acting])

    def move(self, moves: list[int]) -> bool | None:
        """The quick way in: moves that are known to fit a byte, for the lowest seats in `to_move`.

        Returns `None` if one is not allowed, and then plays none. Otherwise it returns whether
        they brought rewards or put a seat out.
        """
        to_move, eventful = self.game.loops.move_one(
            self.states, self.to_move, bytes(moves), self._reward, self.rewards
        )
        if to_move < 0:
            return None
        self.to_move = to_move
        self.record.moves += moves
        return eventful  # type: ignore[no-any-return]
