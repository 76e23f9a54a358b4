"""What the server needs to know of Pig. This module is a `BrowserPart`."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.match import Match
from pigpen.games.cards import FIRST_JOKER, members
from pigpen.games.options import MAX_LIMIT
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import DRAW, PASS_CARD, TOUCH, WAIT, has_four
from pigpen.games.pig.view import events
from pigpen.play.levels import DEFAULT_LEVEL
from pigpen.play.pig.levels import LEVELS
from pigpen.play.web.analysis import picks
from pigpen.play.web.parts import MoveRange
from pigpen.play.web.pig_coach import moves_for_a_person

PRESETS = {pace: {"pace": pace, **LEVELS[DEFAULT_LEVEL]["rules"]} for pace in ("free", "together")}
OPENING = PRESETS["free"]
MOVES = {
    "pass": MoveRange(PASS_CARD, FIRST_JOKER),
    "draw": MoveRange(DRAW, 1),
    "touch": MoveRange(TOUCH, 1),
    "wait": MoveRange(WAIT, 1),
}
RECENT_TICKS = 20
# Even on Easy, some CPU follows a paw within this many ticks in all but one deal of thousands.
STALL_TICKS = 30
NOSES_NOTE = "The Coach does not watch the noses."

move_values = None
review = None


def advice(match: Match, seat: int, coach: Agent) -> dict[str, Any]:
    """What `coach` would do in `seat`. For a CPU's seat these are the agent's own moves."""
    if seat not in match.record.people:
        return picks(match, seat, coach)
    return {"seat": seat, "moves": moves_for_a_person(match, seat, coach), "why": NOSES_NOTE}


def with_person(table: PigRules, seat: int) -> PigRules:
    # A person's hands are as quick as the person, so chance never holds them back.
    speeds = np.full(table.players, table.speed, float)
    speeds[seat] = 1
    changes: dict[str, Any] = {"speed": speeds, "people_win_ties": True}
    # Slow CPUs can reach the limit of ticks after the person is out, which would leave the match
    # without winners. Where every deal has a loser, the match is sure to end without a limit.
    if table.time_up == "smallest_sets":
        changes["max_cycles"] = MAX_LIMIT
    return table.changed(changes)


def without_people(table: PigRules, people: Sequence[int]) -> PigRules:
    # An old replay may have had another rule for ties, which is no option of the page's.
    table = table.changed({"people_win_ties": True})
    speeds = np.full(table.players, table.speed, float)
    speeds_of_cpus = set(np.delete(speeds, list(people)))
    if people and len(speeds_of_cpus) == 1:
        return table.changed({"speed": speeds_of_cpus.pop()})
    return table


def view(match: Match, seat: int | None) -> dict[str, Any]:
    """The engine's view, and for the coach how often each rank has come to the nearest seat."""
    observation, _ = match.observe(0 if seat is None else seat, "seen")
    fields = match.game.layout.split(observation, "seen")
    return match.view(seat) | {
        name: fields[name].tolist() for name in ("times_received", "times_passed")
    }


class PigHistory:
    """The engine deals again in the tick that ends a deal, so the old deal is kept here."""

    def __init__(self, match: Match) -> None:
        self._recent: deque[dict[str, Any]] = deque(maxlen=RECENT_TICKS)
        self._hands = match.states["hands"][0].tolist()
        # For each tick of this deal in which noses were touched, the seats that touched.
        self._touches: list[list[int]] = []
        self._ticks = self._last_touch = 0
        self._gone_out: list[int] = []

    def add(self, match: Match) -> None:
        state = match.states[0]
        self._ticks += 1
        if touching := members(state["last_touched"]):
            self._touches.append(touching)
            self._last_touch = self._ticks
        # Only the nearest seat's own moves are listed, because a list must not point at a nose.
        tick = events(state, 0, watches=False)
        if tick and tick[-1]["type"] == "deal_end":
            self._end_deal(tick[-1], int(state["deal"]) - 1)
        if tick:
            self._recent.append({"step": self._ticks, "events": tick})
        self._hands = state["hands"].tolist()

    def view(self, match: Match) -> dict[str, Any]:
        state = match.states[0]
        # CPUs alone have a time limit, and a person who has yet to touch can still end the deal.
        person_has_touched = bool(state["people"] & state["touched"])
        return {
            "recent": list(self._recent),
            "stalled": person_has_touched and self._ticks - self._last_touch >= STALL_TICKS,
            "people_win_ties": bool(state["people_win_ties"]),
            "gone_out": list(self._gone_out),
        }

    def _end_deal(self, end: dict[str, Any], deal: int) -> None:
        """Add to the event the seats that touched in each tick, and the hands of four of a kind."""
        end["deal"] = deal
        end["touches"] = self._touches
        self._touches = []
        # Whether all the others touched in one tick, so that the loser had no paw to follow.
        seats_dealt_in = [seat for seat, hand in enumerate(self._hands) if hand]
        end["unwarned"] = len(end["first"]) == len(seats_dealt_in) - 1
        end["fours"] = [
            {"seat": seat, "cards": members(hand)}
            for seat, hand in enumerate(self._hands)
            if has_four(hand)
        ]
        if end["out"]:
            self._gone_out.append(end["loser"])


def history(match: Match) -> PigHistory:
    return PigHistory(match)
