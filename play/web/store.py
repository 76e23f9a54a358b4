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
from pigpen.play.levels import LEVELS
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
        self.game = game or game_of(cpus)
        self.replay, self.roster = replay, Roster(cpus)
        # The page drops the tables that it remembers when it first sees an id that is not None,
        # so that the command line wins over them.
        self.opening_id = secrets.token_hex(8) if game or cpus else None
        self._table, self._clock = table, clock
        self._seed = None if seed is None else checked_seed(seed)
        # Each room with the time of its last use. The one unused for longest comes first.
        self._rooms: dict[str, tuple[Room, float]] = {}
        self._keys_by_token: dict[str | None, str] = {}

    def offer(self, choice: TableChoice) -> dict[str, Any]:
        """A table with its options checked and filled in, and who can sit at it."""
        game, table = self._chosen(choice)
        # A preset keeps only the number of players.
        presets = {
            name: game.rules.parse({**options, "players": table.players})
            for name, options in web_part(game).PRESETS.items()
        }
        return {
            "rules": table.model_dump(mode="json"),
            "presets": {name: rules.model_dump(mode="json") for name, rules in presets.items()},
            "levels": LEVELS[game.name],
            "agents": self.roster.listing(game, table),
            "cpus": self.roster.defaults(game, table, first_seat=1),
            "watched_cpus": self.roster.defaults(game, table, first_seat=0),
            "coach": default_opponent(game, table),
        }

    def open_game(self, message: NewGame) -> str:
        if message.token and message.token in self._keys_by_token:
            return self._keys_by_token[message.token]
        game, table = self._chosen(message)
        if len(message.cpus) > table.players:
            raise InputError(f"the table has {table.players} seats, not {len(message.cpus)}")
        names = self.roster.defaults(game, table, first_seat=0 if message.watch else 1)
        for seat, name in enumerate(message.cpus):
            if name is not None and names[seat] is not None:
                names[seat] = name
        agents = {
            name: self.roster.for_one_game(game, table, name)
            for name in set(names)
            if name is not None
        }
        seats = [None if name is None else agents[name] for name in names]
        room = LiveRoom(game, table, seats, self._seed)
        # Without a seed of the user's, one game's replay must not foretell the next.
        if self._seed is not None:
            self._seed = room.match.next_seed()
        key = self._admit(room)
        known = self._keys_by_token | {message.token: key}
        self._keys_by_token = {token: one for token, one in known.items() if one in self._rooms}
        return key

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
        return game, self.roster.home(game)
