"""What the server needs to know of Buta no Shippo. This module is a `BrowserPart`."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from pigpen.envs.match import Match
from pigpen.games.buta import options
from pigpen.games.buta.rules import FLIP_AT
from pigpen.games.buta.view import events
from pigpen.games.cards import CARDS
from pigpen.games.options import Rules
from pigpen.play.web import buta_advice
from pigpen.play.web.parts import MoveRange

OPENING = {"preset": "standard"}
PRESETS = {name: {"preset": name} for name in options.PRESETS}
MOVES = {"play": MoveRange(0, CARDS), "flip": MoveRange(FLIP_AT, CARDS)}
RECENT_TURNS = 20

advice = buta_advice.advice
move_values = buta_advice.move_values
review = buta_advice.review


def with_person(table: Rules, seat: int) -> Rules:
    return table


def without_people(table: Rules, people: Sequence[int]) -> Rules:
    return table


def view(match: Match, seat: int | None) -> dict[str, Any]:
    if seat is not None:
        return match.view(seat)
    # A spectator stands behind the nearest seat, and sees its cards marked as a player would.
    return match.view(0) | {"seat": None, "hands": match.view(None)["hands"]}


class ButaHistory:
    """The last turns."""

    def __init__(self) -> None:
        self._recent: deque[dict[str, Any]] = deque(maxlen=RECENT_TURNS)
        self._turns = 0

    def add(self, match: Match) -> None:
        self._turns += 1
        turn = events(match.states[0])
        self._recent.append({"step": self._turns, "events": turn})

    def view(self, match: Match) -> dict[str, Any]:
        # The CPUs lose patience, so a game never stalls.
        return {"recent": list(self._recent), "stalled": False}


def history(match: Match) -> ButaHistory:
    return ButaHistory()
