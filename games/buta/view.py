"""What people at a table of Buta no Shippo can see, as JSON-ready data."""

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
        "matching": [card for card in hand if matches >> card & 1],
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
        "places": places(counts) if game["status"] == TERMINATED else None,
        "losers": losers(counts) if game["status"] == TERMINATED else None,
    }


def events(game: State) -> list[dict[str, Any]]:
    """The last turn: a `flip` or `play`, then a `take` or `joker` if one followed."""
    if game["last_seat"] == NOBODY:
        return []
    seat, card, position = (int(game[f"last_{part}"]) for part in ("seat", "card", "position"))
    told: list[dict[str, Any]] = [
        {"type": "play", "seat": seat, "card": card}
        if position < 0
        else {"type": "flip", "seat": seat, "card": card, "position": position}
    ]
    if card >= FIRST_JOKER:
        told.append({"type": "joker", "seat": seat, "cards": int(game["last_returned"])})
    elif game["last_taken"]:
        told.append({"type": "take", "seat": seat, "cards": int(game["last_taken"])})
    return told


def places(counts: list[int]) -> list[int]:
    return [1 + sum(other < own for other in counts) for own in counts]


def losers(counts: list[int]) -> list[int]:
    return [seat for seat, own in enumerate(counts) if min(counts) < own == max(counts)]
