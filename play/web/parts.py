"""What the server needs to know of a game to show it in the browser: its part `browser`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from pigpen.agents.agent import Agent
from pigpen.envs.match import Match, Record
from pigpen.envs.registry import registration_of, required_part
from pigpen.envs.spec import GameSpec, View
from pigpen.games.options import Rules

# A question to a coach about one seat of a game. The answer goes to the page as JSON.
Question = Callable[[Match, int, Agent], Mapping[str, Any]]


class MoveRange(NamedTuple):
    """The engine's moves of one kind, such as playing a card, which has one for each card."""

    first: int
    size: int


class History(Protocol):
    """What the page is told of earlier steps, which a game's state does not hold."""

    def add(self, match: Match) -> None:
        """Note the step that `match` has just played."""

    def view(self, match: Match) -> View:
        """The last moves as `recent`, whether the game is `stalled`, and the game's own keys."""


class BrowserPart(Protocol):
    """A module that serves one game to the page.

    The page draws each game with scripts of its own, in `play/web/static/`, so only a game inside
    Pigpen can have this part. A game without it is played at the terminal.
    """

    @property
    def OPENING(self) -> Mapping[str, Any]:
        """The rule options that the page opens with."""

    @property
    def PRESETS(self) -> Mapping[str, Mapping[str, Any]]:
        """The rule options that each of the page's preset buttons sets."""

    @property
    def MOVES(self) -> Mapping[str, MoveRange]:
        """The kinds of move that a person has, by the names that the page sends."""

    def with_person(self, table: Any, seat: int) -> Rules:
        """The table as it is played when a person sits in `seat`."""

    def without_people(self, table: Any, people: Sequence[int]) -> Rules:
        """The table that the page shows for a replay, in which `with_person` may have had a say."""

    def view(self, match: Match, seat: int | None) -> View:
        """What the page is told of the game for `seat`, or for a spectator if that is `None`."""

    def history(self, match: Match) -> History:
        """The empty history of a game that has just started."""

    def advice(self, match: Match, seat: int, coach: Agent) -> dict[str, Any]:
        """The Coach's advice: how often `coach` would make each of the moves that `seat` has."""

    @property
    def move_values(self) -> Question | None:
        """The Coach's win chance for each move, or `None` if the game has none."""

    @property
    def review(self) -> Callable[[Record, Agent | None], Mapping[str, Any]] | None:
        """The Review of a finished game, given the open Coach's agent. A game may have none."""


def has_browser_part(game: GameSpec) -> bool:
    return registration_of(game).browser is not None


def browser_part(game: GameSpec) -> BrowserPart:
    refusal = f"the browser cannot show {game.title}; add --terminal to play it"
    part: BrowserPart = required_part(registration_of(game).browser, refusal)
    return part
