"""What the players of Buta no Shippo can see, as JSON-ready data."""

from typing import Any

from pigpen.core.jit import State
from pigpen.games.buta.rules import matching
from pigpen.games.cards import FIRST_JOKER, card_or_none, members
from pigpen.games.state import NOBODY, RUNNING, TERMINATED, TRUNCATED


def view(game: State, seat: int | None) -> dict[str, Any]:
    """What `seat` sees. `None` is a spectator, who sees every hand but not the tail's order."""
    players, tail = int(game["players"]), int(game["tail"])
    counts = [int(hand).bit_count() for hand in game["hands"][:players]]
    hands = [members(hand) if game["play_from_hand"] else [] for hand in game["hands"][:players]]
    hand = [] if seat is None else hands[seat]
    matches = matching(int(game["top"]), int(game["match_rank"]))
    return {
        "seat": seat,
        "players": players,
        "hand": hand,
        "hands": hands if seat is None else None,
        "matching": [card for card in hand if (matches >> card) & 1],
        "top": card_or_none(game["top"]),
        "under": card_or_none(game["under"]),
        "pile_size": int(game["pile"]).bit_count(),
        "tail_size": tail.bit_count(),
        "deck_size": int(game["deck"]).bit_count(),
        "positions": members(game["positions"]),
        "seen": members(game["deck"] & ~tail),
        "matches_in_tail": (tail & matches).bit_count(),
        "counts": counts,
        "first": int(game["first"]),
        "mover": int(game["mover"]) if game["status"] == RUNNING else None,
        "turn": int(game["clock"]),
        "events": events(game),
        "over": bool(game["status"] != RUNNING),
        "truncated": bool(game["status"] == TRUNCATED),
        **result(game, counts),
    }


def result(game: State, scores: list[int]) -> dict[str, list[int] | None]:
    """The `places` and `losers` of a game that has terminated, where the lowest score wins."""
    if game["status"] != TERMINATED:
        return {"places": None, "losers": None}
    return {"places": places(scores), "losers": losers(scores)}


def events(game: State) -> list[dict[str, Any]]:
    """The last turn: a `flip` or `play`, then a `take` or `joker` if one followed."""
    if game["last_seat"] == NOBODY:
        return []
    seat, card = int(game["last_seat"]), int(game["last_card"])
    position = int(game["last_position"])
    told: list[dict[str, Any]] = []
    if position < 0:
        told.append({"type": "play", "seat": seat, "card": card})
    else:
        told.append({"type": "flip", "seat": seat, "card": card, "position": position})
    if card >= FIRST_JOKER:
        told.append({"type": "joker", "seat": seat, "cards": int(game["last_returned"])})
    elif game["last_taken"]:
        told.append({"type": "take", "seat": seat, "cards": int(game["last_taken"])})
    return told


def places(scores: list[int]) -> list[int]:
    """Each seat's place. Equal scores share one, as in 1, 1, 3, 4."""
    return [1 + sum(other < own for other in scores) for own in scores]


def losers(scores: list[int]) -> list[int]:
    """The seats with the highest score, unless all are level."""
    return [seat for seat, own in enumerate(scores) if min(scores) < own == max(scores)]
