"""What the browser table needs to know of Pig."""

from typing import Any

import numpy as np

from pigpen.envs.match import Match
from pigpen.games.cards import FIRST_JOKER
from pigpen.games.options import Rules
from pigpen.games.pig.state import DRAW, PASS_CARD, TOUCH, WAIT

OPENING = {"pace": "free"}
PRESETS = {"free": {"pace": "free"}, "together": {"pace": "together"}}
MOVES = {
    "pass": (PASS_CARD, FIRST_JOKER),
    "draw": (DRAW, 1),
    "touch": (TOUCH, 1),
    "wait": (WAIT, 1),
}


def with_person(table: Rules, seat: int) -> Rules:
    """A person's hands are as quick as the person, so chance never holds them back."""
    speeds = np.full(table.players, table.options()["speed"])
    speeds[seat] = 1
    return table.changed({"speed": speeds})


def view(match: Match, seat: int | None) -> dict[str, Any]:
    """The engine's view, and for the coach how often each rank has come to the nearest seat."""
    fields = match.game.layout.split(match.observe(seat or 0, "seen")[0], "seen")
    return match.view(seat) | {
        name: fields[name].tolist() for name in ("times_received", "times_passed")
    }
