"""One game, played a move at a time. The PettingZoo environments and the front ends use it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, whole_number
from pigpen.envs.batch.engine import ONLY_ROW, Deal, checked_deal
from pigpen.envs.batch.loops.one_game import NOT_ALLOWED
from pigpen.envs.encodings import get_encoding
from pigpen.envs.spec import GameSpec
from pigpen.games.cards import members
from pigpen.games.chance import NEXT_GAME, checked_seed, draw
from pigpen.games.options import Rules
from pigpen.games.state import TRUNCATED

_MAX_MOVE = 127  # A state keeps each move in one signed byte.


@dataclass
class Record:
    """All that is needed to play a game again. `pigpen.play.load_replay` returns one.

    Attributes:
        game: The game's spec, whose `name` is "buta" or "pig" for Pigpen's own games.
        table: The rule options, as attributes such as `table.players`.
        seed: The seed, which fixes the deal and all chance in play.
        deal: The options of `reset` that fixed the deal, if there were any.
        people: The seats where a person sat.
        moves: Actions of the encoding "cards", step after step, and within a step by seat.
        agents: The name of each seat's agent, or `None` for a person or a learner. It is empty if
            no name is known. A seat that changed hands reads like "safe, then tips".
        model_hashes: The `model_hash` of each seat's agent, or `None` where no model sat. The
            hashes of a seat that changed hands are joined as its names are. It is empty if the
            hashes are not known.

    Example:
        >>> import pettingzoo
        >>> import pigpen.play
        >>> env = pettingzoo.make("aec", "pigpen/buta-v1", players=2)
        >>> env.reset(seed=7)
        >>> pigpen.play.save_replay(env, "game.json")
        >>> record = pigpen.play.load_replay("game.json")
        >>> record.game.name, record.table.players, record.seed, record.moves
        ('buta', 2, 7, [])
    """

    game: GameSpec
    table: Rules
    seed: int
    deal: Deal | None = None
    people: tuple[int, ...] = ()
    moves: list[int] = field(default_factory=list)
    agents: tuple[str | None, ...] = ()
    model_hashes: tuple[str | None, ...] = ()


class Match:
    """A game in progress.

    `people` are the seats where a person sits, and `reward` is an index into `game.rewards`.
    """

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
        self.game, self.table = game, table
        self._reward = reward
        self.states = np.zeros(1, game.state)
        table.write(self.states)
        self.states["people"] = sum(1 << seat for seat in seats)
        seed = checked_seed(seed)
        game.loops.start(self.states, ONLY_ROW, np.array([seed]))
        if deal := checked_deal(game, deal):
            game.fix_deal(self.states, deal)
        self.record = Record(game, table, seed, deal, tuple(sorted(seats)))
        # Each seat's reward for the last step.
        self.rewards = np.zeros(game.max_players)
        # The seats whose moves this step still waits for, as a bit mask.
        self.to_move = int(self.states["acting"][0])

    @property
    def acting(self) -> list[int]:
        """The seats that have to move now."""
        return members(self.to_move)

    @property
    def playing(self) -> list[int]:
        """The seats that are still in the game."""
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
        self.game.loops.win_shares(self.states, ONLY_ROW, shares)
        return shares[0].tolist()  # type: ignore[no-any-return]

    def next_seed(self) -> int:
        """The seed of the game that follows this one in a seeded series."""
        return draw(self.record.seed, NEXT_GAME)

    def observe(self, seat: int, memory: str) -> tuple[np.ndarray, np.ndarray]:
        """The observation and the action mask of `seat`, in the encoding "cards"."""
        seat = whole_number("a seat", seat, 0, self.table.players - 1)
        cards = get_encoding(self.game, "cards", memory)
        observations, masks, _ = cards.observe(self.states, ONLY_ROW, np.array([seat], np.int64))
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
        """Play moves for the lowest seats in `to_move`, with fewer checks than `step` makes.

        Each move must be known to fit a byte. The result is `None` if one is not allowed, and
        then none is played. Otherwise it is whether they brought rewards or put a seat out.
        """
        to_move, eventful = self.game.loops.move_one(
            self.states, self.to_move, bytes(moves), self._reward, self.rewards
        )
        if to_move == NOT_ALLOWED:
            return None
        self.to_move = to_move
        self.record.moves += moves
        return eventful
