"""What the browser table needs to know of Pig."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from pigpen.envs.match import Match
from pigpen.games.cards import FIRST_JOKER, members
from pigpen.games.options import Rules
from pigpen.games.pig.state import DRAW, PASS_CARD, TOUCH, WAIT, has_four
from pigpen.games.pig.view import events

OPENING = {"pace": "free"}
PRESETS = {"free": {"pace": "free"}, "together": {"pace": "together"}}
MOVES = {
    "pass": (PASS_CARD, FIRST_JOKER),
    "draw": (DRAW, 1),
    "touch": (TOUCH, 1),
    "wait": (WAIT, 1),
}
RECENT_TICKS = 20
# CPUs that sort their cards end nearly every deal far sooner than this.
STALL_TICKS = 100


def with_person(table: Rules, seat: int) -> Rules:
    """A person's hands are as quick as the person, so chance never holds them back."""
    speeds = np.full(table.players, table.options()["speed"])
    speeds[seat] = 1
    return table.changed({"speed": speeds})


def without_people(table: Rules, people: Sequence[int]) -> Rules:
    speeds = set(np.delete(np.full(table.players, table.options()["speed"]), list(people)))
    return table.changed({"speed": speeds.pop()}) if people and len(speeds) == 1 else table


def view(match: Match, seat: int | None) -> dict[str, Any]:
    """The engine's view, and for the coach how often each rank has come to the nearest seat."""
    fields = match.game.layout.split(match.observe(seat or 0, "seen")[0], "seen")
    return match.view(seat) | {
        name: fields[name].tolist() for name in ("times_received", "times_passed")
    }


class PigHistory:
    """The engine deals again in the tick that ends a deal, so the old deal is kept here."""

    def __init__(self, match: Match) -> None:
        self._recent: deque[dict[str, Any]] = deque(maxlen=RECENT_TICKS)
        self._hands = match.states["hands"][0].tolist()
        self._touches: list[list[int]] = []
        self._ticks = 0
        self._gone_out: list[int] = []

    def add(self, match: Match) -> None:
        state = match.states[0]
        self._ticks += 1
        if touching := members(state["last_touched"]):
            self._touches.append(touching)
        # Only the nearest seat's own moves are listed, because a list must not point at a nose.
        tick = events(state, 0, watches=False)
        if tick and tick[-1]["type"] == "deal_end":
            self._end_deal(tick[-1])
        if tick:
            self._recent.append({"step": self._ticks, "events": tick})
        self._hands = state["hands"].tolist()

    def view(self, match: Match) -> dict[str, Any]:
        state = match.states[0]
        cpus_only = not state["people"] & state["playing"]
        return {
            "recent": list(self._recent),
            "stalled": bool(cpus_only and state["tick"] >= STALL_TICKS),
            "people_win_ties": bool(state["people_win_ties"]),
            "gone_out": list(self._gone_out),
        }

    def _end_deal(self, end: dict[str, Any]) -> None:
        """Add to the event the seats that touched in each tick, and the hands of four of a kind."""
        end["touches"], self._touches = self._touches, []
        end["fours"] = [
            {"seat": seat, "cards": members(hand)}
            for seat, hand in enumerate(self._hands)
            if has_four(hand)
        ]
        if end["out"]:
            self._gone_out.append(end["loser"])


def history(match: Match) -> PigHistory:
    return PigHistory(match)
