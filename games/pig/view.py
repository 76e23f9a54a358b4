"""What each seat at a table of Pig can see, as JSON-ready data."""

from typing import Any

from pigpen.core.jit import State
from pigpen.games.cards import NO_CARD, RANKS, card_or_none, members
from pigpen.games.pig.rules import legal
from pigpen.games.pig.state import DRAW, TOUCH, right_of
from pigpen.games.state import NOBODY, RUNNING, TERMINATED, TRUNCATED


def view(game: State, seat: int | None) -> dict[str, Any]:
    """What `seat` sees. `None` is a spectator, who sees everything.

    A person also sees every nose, and which gaps hold a card. An agent's seat sees only its own
    until it has noticed.
    """
    players = int(game["players"])
    still_in = [other for other in range(players) if not game["out_at_size"][other]]
    watches = seat is None or seat in members(game["people"])
    sees_noses = watches or seat in members(game["noticed"])
    hands = [members(hand) for hand in game["hands"][:players]]
    return {
        "seat": seat,
        "players": players,
        "seats": still_in,
        "dealer": int(game["dealer"]),
        "deal": int(game["deal"]),
        "tick": int(game["tick"]),
        "letters": int(game["letters"]),
        "pace": "free" if game["free_pace"] else "together",
        "losses": game["losses"][:players].tolist(),
        "touched": [other for other in members(game["touched"]) if sees_noses or other == seat],
        "hands": hands if seat is None else None,
        "hand_sizes": [len(hand) for hand in hands] if watches else None,
        "gaps": (game["gaps"][:players] != NO_CARD).tolist() if watches else None,
        **_own_view(game, seat),
        "events": events(game, seat, watches),
        "over": bool(game["status"] != RUNNING),
        "truncated": bool(game["status"] == TRUNCATED),
        "winners": still_in if game["status"] == TERMINATED else None,
    }


def _own_view(game: State, seat: int | None) -> dict[str, Any]:
    if seat is None or seat not in members(game["playing"]):
        flags = ("noticed", "can_pass", "can_draw", "can_touch", "card_waiting")
        return {"hand": [], "received": None, "passed": None} | dict.fromkeys(flags, False)
    actions = members(legal(game, seat))
    touched = seat in members(game["touched"])
    return {
        "hand": members(game["hands"][seat]),
        "received": card_or_none(game["received"][seat]),
        # Once the seat has touched, the card on its left may be one that slid by face down.
        "passed": None if touched else card_or_none(game["gaps"][seat]),
        "noticed": seat in members(game["noticed"]),
        "can_pass": any(action < len(RANKS) for action in actions),
        "can_draw": DRAW in actions,
        "can_touch": TOUCH in actions,
        "card_waiting": bool(game["gaps"][right_of(game, seat)] != NO_CARD),
    }


def events(game: State, seat: int | None, watches: bool) -> list[dict[str, Any]]:
    """The last tick: each `touch`, `pass`, `slide` and `draw`, then any `deal_end`.

    Another seat's card is `None`, and only those who watch are told of other seats at all.
    """
    visible = range(game["players"]) if watches else [seat]
    touches, slides = members(game["last_touched"]), members(game["last_slid"])

    def cards(kind: str, field: str) -> list[dict[str, Any]]:
        return [
            {"type": kind, "seat": other, "card": int(card) if seat in (None, other) else None}
            for other, card in enumerate(game[field])
            if other in visible and card != NO_CARD
        ]

    found = [{"type": "touch", "seat": other} for other in touches if other in visible]
    found += cards("pass", "last_passed")
    found += [{"type": "slide", "seat": other} for other in slides if other in visible]
    found += cards("draw", "last_drawn")
    if game["deal"] > 0 and game["tick"] == 0:
        loser = None if game["last_loser"] == NOBODY else int(game["last_loser"])
        found.append(
            {
                "type": "deal_end",
                "loser": loser,
                "out": loser is not None and bool(game["out_at_size"][loser]),
                "first": members(game["last_touched_first"]),
                "ticks": int(game["last_length"]),
            }
        )
    return found
