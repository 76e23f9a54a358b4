"""Everything that one server holds: what it opens on, its agents, and the games in progress."""

import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.tables import game_of
from pigpen.core.errors import InputError
from pigpen.envs.match import Record
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.games.options import Rules
from pigpen.play.live_game import default_opponent
from pigpen.play.web.messages import NewGame, TableChoice
from pigpen.play.web.parts import web_part
from pigpen.play.web.rooms import LiveRoom, ReplayRoom, Room
from pigpen.play.web.roster import Roster

MAX_ROOMS = 64
IDLE_SECONDS = 2 * 60 * 60


class GameStore:
    def __init__(
        self,
        game: GameSpec | None = None,
        table: Rules | None = None,
        cpus: Sequence[Agent] = (),
        seed: int | None = None,
        replay: Record | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.game, self.replay, self.roster = game or game_of(cpus), replay, Roster(cpus)
        self._table, self._clock = table, clock
        self._seed = None if seed is None else checked_seed(seed)
        # With the time of its last use, and the longest unused first.
        self._rooms: dict[str, tuple[Room, float]] = {}

    def offer(self, choice: TableChoice) -> dict[str, Any]:
        """A table with its options checked and filled in, and who can sit at it."""
        game, table = self._chosen(choice)
        return {
            "rules": table.model_dump(mode="json"),
            "presets": web_part(game).PRESETS,
            "agents": self.roster.listing(game, table),
            "cpus": self.roster.defaults(game, table, first_seat=1),
            "watched_cpus": self.roster.defaults(game, table, first_seat=0),
            "coach": default_opponent(game, table),
        }

    def open_game(self, wish: NewGame) -> str:
        game, table = self._chosen(wish)
        if len(wish.cpus) > table.players:
            raise InputError(f"the table has {table.players} seats, not {len(wish.cpus)}")
        names = self.roster.defaults(game, table, first_seat=0 if wish.watch else 1)
        for seat, name in enumerate(wish.cpus):
            if name is not None and names[seat] is not None:
                names[seat] = name
        agents = {
            name: self.roster.agent(game, table, name) for name in set(names) if name is not None
        }
        seats = [None if name is None else agents[name] for name in names]
        room = LiveRoom(game, table, seats, self._seed)
        # Without a seed of the user's, one game's replay must not foretell the next.
        if self._seed is not None:
            self._seed = room.match.next_seed()
        return self._admit(room)

    def open_replay(self) -> str:
        if self.replay is None:
            raise InputError("this table has no replay; open one with 'pigpen replay FILE'")
        return self._admit(ReplayRoom(self.replay))

    def room(self, key: str) -> Room | None:
        self._drop_idle()
        if key not in self._rooms:
            return None
        room, _ = self._rooms.pop(key)
        self._rooms[key] = room, self._clock()
        return room

    def close(self, key: str) -> None:
        self._rooms.pop(key, None)

    def _admit(self, room: Room) -> str:
        self._drop_idle()
        if len(self._rooms) >= MAX_ROOMS:
            self.close(next(iter(self._rooms)))
        key = secrets.token_urlsafe(16)
        self._rooms[key] = room, self._clock()
        return key

    def _drop_idle(self) -> None:
        earliest = self._clock() - IDLE_SECONDS
        self._rooms = {key: entry for key, entry in self._rooms.items() if entry[1] >= earliest}

    def _chosen(self, choice: TableChoice) -> tuple[GameSpec, Rules]:
        game = get_game(choice.game)
        if choice.rules is not None:
            return game, game.rules.parse(choice.rules)
        if game is self.game and self._table:
            return game, self._table
        return game, self.roster.home(game) or game.rules.parse(web_part(game).OPENING)
