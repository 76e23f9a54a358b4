"""Everything that one server holds: what it opens on, its agents, and the games in progress."""

import logging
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
from pigpen.play.levels import Level, cpu_name, levels_of, name_at_level
from pigpen.play.live_game import default_opponent
from pigpen.play.recording import Recorder
from pigpen.play.web.messages import NewGame, TableChoice
from pigpen.play.web.parts import browser_part
from pigpen.play.web.rooms import LiveRoom, ReplayRoom, Room
from pigpen.play.web.roster import Roster
from pigpen.play.web.sharing import Share, hide_paths
from pigpen.play.web.visitors import HOST, PRIVATE_LIMITS, SHARED_LIMITS, Bookings, Visitor

log = logging.getLogger(__name__)


class GameStore:
    """`game`, `table`, `cpus`, `seed` and `level` are what the command line named, if anything."""

    def __init__(
        self,
        game: GameSpec | None = None,
        table: Rules | None = None,
        cpus: Sequence[Agent] = (),
        seed: int | None = None,
        replay: Record | None = None,
        clock: Callable[[], float] = time.monotonic,
        *,
        level: Level | None = None,
        share: Share | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self._full_names = hide_paths(cpus) if share else {}
        self.share, self._recorder = share, recorder
        self.bookings = Bookings(SHARED_LIMITS if share else PRIVATE_LIMITS, clock)
        self.game = game or game_of(cpus)
        self.replay = replay
        self.roster = Roster(cpus, {self.game.name: level} if level else {})
        # When the page sees a new id here, it drops the choices that it remembers, so that the
        # command line wins over them. Without anything on the command line there is no id.
        self.opening_id = secrets.token_hex(8) if game or cpus else None
        self.server_id = secrets.token_hex(8)
        self._table = table
        self._seed = None if seed is None else checked_seed(seed)
        # Each browser goes through the seed's series of games by itself.
        self._next_seeds: dict[str, int] = {}

    def offer(self, choice: TableChoice) -> dict[str, Any]:
        """A table with its options checked and filled in, and who can sit at it."""
        game, table = self._chosen(choice)
        # A preset keeps only the number of players.
        presets = {
            name: game.rules.parse({**options, "players": table.players})
            for name, options in browser_part(game).PRESETS.items()
        }
        return {
            "rules": table.model_dump(mode="json"),
            "presets": {name: rules.model_dump(mode="json") for name, rules in presets.items()},
            "levels": [
                {"name": name, "cpu": cpu_name(level), "rules": level["rules"]}
                for name, level in levels_of(game).items()
            ],
            "fair_share": table.fair_share,
            "pure_luck": table.why_no_decisions() is not None,
            "agents": self.roster.listing(game, table),
            "cpus": self.roster.defaults(game, table, first_seat=1),
            "watched_cpus": self.roster.defaults(game, table, first_seat=0),
            "coach": default_opponent(game, table),
        }

    def open_game(self, message: NewGame, visitor: Visitor = HOST) -> str:
        """Start the game that `message` asks for, and return the key of its room."""
        if message.token and (key := self.bookings.key_of(visitor, message.token)):
            return key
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
        room = LiveRoom(game, table, seats, self._next_seeds.get(visitor.browser, self._seed))
        key = self.bookings.add(room, visitor, message.token)
        # Without a seed of the user's, one game's replay must not foretell the next.
        if self._seed is not None:
            self._next_seeds[visitor.browser] = room.match.next_seed()
        return key

    def open_replay(self) -> str:
        if self.replay is None:
            raise InputError("this server has no replay; open one with 'pigpen replay FILE'")
        return self.bookings.add(ReplayRoom(self.replay), HOST)

    def room(self, key: str) -> Room | None:
        return self.bookings.room(key)

    def record(self, room: Room, visitor: Visitor) -> None:
        """Save a game that has its result. A full disk is the host's trouble, not the player's."""
        if self._recorder and isinstance(room, LiveRoom) and room.decided:
            try:
                self._recorder.save(
                    room.live,
                    visitor=visitor.alias,
                    coach=room.coached,
                    full_names=self._full_names_in(room.game),
                )
            except InputError as error:
                log.error("A game is not recorded: %s", error)

    def _full_names_in(self, game: GameSpec) -> dict[str, str]:
        """The host's own name for each agent whose path is hidden, and for it at each level."""
        return self._full_names | {
            name_at_level(short, level): name_at_level(full, level)
            for short, full in self._full_names.items()
            for level in levels_of(game).values()
        }

    def _chosen(self, choice: TableChoice) -> tuple[GameSpec, Rules]:
        game = get_game(choice.game)
        browser_part(game)  # This refuses a game that the page cannot show.
        if choice.rules is not None:
            return game, game.rules.parse(choice.rules)
        if game is self.game and self._table:
            return game, self._table
        return game, self.roster.usual_table(game)
