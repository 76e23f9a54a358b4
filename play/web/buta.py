"""What the browser table needs to know of Buta no Shippo."""

from typing import Any

from pigpen.envs.match import Match
from pigpen.games.buta import options as buta_table
from pigpen.games.buta.rules import FLIP_AT
from pigpen.games.cards import CARDS
from pigpen.games.options import Rules

OPENING = {"preset": "standard"}
PRESETS = buta_table.PRESETS
MOVES = {"play": (0, CARDS), "flip": (FLIP_AT, CARDS)}


def with_person(table: Rules, seat: int) -> Rules:
    return table


def view(match: Match, seat: int | None) -> dict[str, Any]:
    if seat is not None:
        return match.view(seat)
    # A spectator stands behind the nearest seat, and sees its cards marked as a player would.
    return match.view(0) | {"seat": None, "hands": match.view(None)["hands"]}
