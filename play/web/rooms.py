"""The game in one browser tab, and what that tab is told of it."""

import copy
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pigpen.agents.agent import Agent
from pigpen.core.errors import InputError, pick, whole_number
from pigpen.envs.match import Match, Record
from pigpen.envs.replay import MAX_MOVES, count_steps, replay_json, replay_steps
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.live_game import LiveGame
from pigpen.play.web.parts import History, browser_part

# One `skip` plays for about this long, so that the page can show how far it has come.
SKIP_SECONDS = 0.3

_agent_locks: WeakKeyDictionary[Agent, threading.Lock] = WeakKeyDictionary()


class Turn(NamedTuple):
    """A copy of a game, which a coach can think about while the game goes on."""

    match: Match
    seat: int | None  # The seat to advise, if there is one.

    def advice(self, coach: Agent) -> dict[str, Any] | None:
        """What `coach` would do in that seat."""
        if coach.stateful:
            raise InputError(f"{coach.name} remembers earlier turns, so it cannot coach")
        if self.seat is None:
            return None
        return browser_part(self.match.game).advice(self.match, self.seat, coach)

    def move_values(self, coach: Agent) -> Mapping[str, Any]:
        """The chance of winning after each of that seat's moves, as `coach` judges it."""
        value_moves = browser_part(self.match.game).move_values
        if value_moves is None or self.seat is None:
            raise InputError("there is no move to value now")
        return value_moves(self.match, self.seat, coach)


class Room(ABC):
    """A game as one tab sees it.

    `table` is the one that was asked for, and `person` is the player's seat if there is one.
    """

    history: History

    def __init__(self, game: GameSpec, table: Rules, person: int | None) -> None:
        self.game, self.table, self.person = game, table, person
        self.part = browser_part(game)
        self.step = 0
        self._reviews: dict[Agent | None, Mapping[str, Any]] = {}

    @property
    @abstractmethod
    def match(self) -> Match: ...

    @abstractmethod
    def play(self, move: str | None, which: int) -> None:
        """Go on by one step, with the player's move if one is due."""

    @abstractmethod
    def replay(self) -> str:
        """The replay file, once it can give nothing away."""

    @abstractmethod
    def whole_record(self) -> Record:
        """The record, once no move can be added to it."""

    def review(self, record: Record, coach: Agent | None) -> Mapping[str, Any]:
        """The Review of `whole_record()`. It is kept, for a request that is sent again."""
        if self.part.review is None:
            raise InputError(f"{self.game.title} has no Review")
        if coach not in self._reviews:
            self._reviews[coach] = self.part.review(record, coach)
        return self._reviews[coach]

    def note_coach(self) -> None:  # noqa: B027
        """Take note that the page has the Coach open."""

    def state(self) -> dict[str, Any]:
        """All that the page is ever sent of a game. The seed would reveal every hidden card."""
        return {
            "game": self.game.name,
            "env_id": self.game.env_id,
            "rules": self.table.model_dump(mode="json"),
            "people": self.match.record.people,
            "step": self.step,
            "view": self.part.view(self.match, self.person),
            "history": self.history.view(self.match),
        }

    def turn(self) -> Turn:
        """The seat is the player's if it is to move, or for a spectator the next mover's."""
        match = copy.copy(self.match)
        match.states = match.states.copy()
        seats = [seat for seat in match.acting if self.person is None or seat == self.person]
        return Turn(match, seats[0] if seats else None)


class LiveRoom(Room):
    """A game against CPUs, or among them. `None` in `seats` is the player."""

    def __init__(
        self, game: GameSpec, table: Rules, seats: list[Agent | None], seed: int | None
    ) -> None:
        super().__init__(game, table, person=seats.index(None) if None in seats else None)
        if self.person is not None:
            table = self.part.with_person(table, self.person)
        self.live = LiveGame(game, table, seats, seed)
        self.history = self.part.history(self.match)
        self._given_up = self._drawn = self._begun = False
        # Whether the Coach was open at any time before the player's result was known.
        self.coached = False

    @property
    def match(self) -> Match:
        return self.live.match

    @property
    def finished(self) -> bool:
        # A game with a person in it has no limit of its own, but must still fit a replay.
        replay_is_full = len(self.match.record.moves) + self.table.players > MAX_MOVES
        return self.match.over or self._given_up or replay_is_full

    @property
    def decided(self) -> bool:
        """Whether the player's result is known. Few who are out stay to watch the end."""
        out = self.person is not None and self.person not in self.match.playing
        return self.match.over or self._drawn or out

    def play(self, move: str | None, which: int) -> None:
        if self.finished:
            raise InputError("the game is over")
        people = self.live.people_to_move
        if people and move is None:
            raise InputError("it is your turn")
        if move is not None and not people:
            raise InputError("it is not your turn")
        with _sole_use(self.live.seats):
            self.live.step({seat: self._engine_move(move, which) for seat in people})
        self.history.add(self.match)
        self.step += 1
        if move is not None or self.person is None:
            self._begun = True

    def note_coach(self) -> None:
        if not self.decided:
            self.coached = True

    def skip(self) -> None:
        """Play on towards the end of a game that only CPUs are left in."""
        if self.person in self.match.playing:
            raise InputError("you are still in the game")
        deadline = time.monotonic() + SKIP_SECONDS
        while not self.finished and time.monotonic() < deadline:
            self.play(None, 0)

    def swap(self, seat: int, agent: Agent) -> None:
        """Let `agent` take over a CPU's seat from the next step on."""
        self.live.swap(seat, agent)

    def give_up(self) -> None:
        self._given_up = True

    def call_draw(self) -> None:
        if not self.history.view(self.match)["stalled"]:
            raise InputError("a draw can be called only while the game is stalled")
        self._given_up = self._drawn = True

    def replay(self) -> str:
        if self.person in self.match.playing and not self.finished:
            raise InputError("a replay reveals the hidden cards, so end the game first")
        return replay_json(self.match.record)

    def whole_record(self) -> Record:
        if not self.finished:
            raise InputError("the game is not over yet")
        return self.match.record

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "cpus": [None if agent is None else agent.name for agent in self.live.seats],
            "finished": self.finished,
            "drawn": self._drawn,
            # Whether there is anything to lose by leaving.
            "begun": self._begun,
        }

    def _engine_move(self, move: str | None, which: int) -> int:
        moves = self.part.MOVES[pick("move", move, self.part.MOVES)]
        return moves.first + whole_number("which", which, 0, moves.size - 1)


class ReplayRoom(Room):
    """A recorded game, seen by a spectator."""

    def __init__(self, record: Record) -> None:
        table = browser_part(record.game).without_people(record.table, record.people)
        super().__init__(record.game, table, person=None)
        self._record = record
        self._last = count_steps(record)
        self._rewind()

    @property
    def match(self) -> Match:
        return self._match

    def play(self, move: str | None, which: int) -> None:
        if move is not None:
            raise InputError("a replay takes no moves")
        self.seek(self.step + 1)

    def seek(self, step: int) -> None:
        if whole_number("the step", step, 0, self._last) < self.step:
            self._rewind()
        for match in islice(self._steps, step - self.step):
            self.history.add(match)
            self.step += 1

    def replay(self) -> str:
        return replay_json(self._record)

    def whole_record(self) -> Record:
        return self._record

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "cpus": self._record.agents or [None] * self.table.players,
            "last_step": self._last,
            "finished": self.step == self._last,
        }

    def _rewind(self) -> None:
        self._steps = replay_steps(self._record)
        self._match, self.step = next(self._steps), 0
        self.history = self.part.history(self._match)


@contextmanager
def _sole_use(seats: Iterable[Agent | None]) -> Iterator[None]:
    """Games share an agent with a state if it cannot be copied, and must then take turns at it."""
    with ExitStack() as held:
        # Every game takes the locks in the same order, so no two can wait for each other.
        for agent in sorted({one for one in seats if one and one.stateful}, key=id):
            held.enter_context(_agent_locks.setdefault(agent, threading.Lock()))
        yield
