"""Buta no Shippo at the terminal."""

import textwrap
from collections.abc import Sequence

from pigpen.core.errors import InputError
from pigpen.envs.buta.render import centre
from pigpen.envs.render.drawing import card_name, card_names, counted
from pigpen.envs.spec import View
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.cards import FIRST_JOKER
from pigpen.play.terminal.screen import WIDTH
from pigpen.play.terminal.words import Move, read_card, read_number, read_rank

MOVE_WORDS = ("flip", "play", "joker")


def help_text(table: ButaRules) -> str:
    likeness = "suit" if table.match == "suit" else "suit or rank"
    again = " and move again" if table.after_take == "again" else ""
    rules = [
        "In turn, put a card on the pile.",
        f"If it has the same {likeness} as the card under it, you take the whole pile{again}.",
    ]
    moves = [
        "  Enter, flip   flip the next card of the tail",
        f"  flip 7        flip that position of the tail, from 1 to {table.deck_size}",
    ]
    if table.hand:
        rules.append(
            "You may play the cards that you took, instead of flipping, so taking the pile on "
            "purpose can pay: it spares you risky flips."
        )
        moves.append("  qd, 10h       play that card from your hand")
    if table.jokers:
        rules.append("A joker puts all your cards back on the pile.")
    if table.hand and table.jokers:
        moves.append("  joker         play a joker from your hand")
    rules.append("When the tail runs out, the fewest cards win.")
    return "\n".join([textwrap.fill(" ".join(rules), WIDTH), "", *moves])


def board(view: View, table: ButaRules, names: Sequence[str]) -> list[str]:
    counts = zip(names, view["counts"], strict=True)
    lines = [centre(view), "Cards held:   " + "   ".join(f"{name}: {n}" for name, n in counts)]
    if view["over"]:
        return lines
    safe = [card for card in view["hand"] if card not in view["matching"]]
    danger = f"Would take {counted(view['pile_size'] + 1)}:"
    for label, cards in ("Safe to play:", safe), (danger, view["matching"]):
        lines += textwrap.wrap(
            card_names(cards), WIDTH, initial_indent=f"{label} ", subsequent_indent=" " * 14
        )
    return lines


def has_choice(view: View) -> bool:
    """The person is asked even when flipping is the only move, so that they still take part."""
    return True


def usual_move(view: View) -> Move:
    return Move(FLIP, "flip")


def read_move(words: list[str], view: View, table: ButaRules) -> int | None:
    if words[0] in ("flip", "f"):
        return FLIP if len(words) == 1 else _read_position(words[1:], view)
    named = words[1:] if words[0] in ("play", "p") else words
    card = read_card(named)
    if named in (["joker"], ["x"], ["x1"], ["x2"]):
        card = next((held for held in reversed(view["hand"]) if held >= FIRST_JOKER), FIRST_JOKER)
    if card is None:
        half_named = not named or read_rank(named) is not None
        if table.hand and half_named and words != ["q"]:  # On its own, "q" means quit.
            raise InputError("Name the card by rank and suit, as in 'qd' or '10h'.")
        return None
    if not table.hand:
        raise InputError("Cards that were taken are not played at this table. Enter flips.")
    if card not in view["hand"]:
        held = card_names(view["hand"]) or "nothing yet"
        raise InputError(f"You have no {card_name(card)}. You hold {held}.")
    return card


def _read_position(words: list[str], view: View) -> int:
    number = read_number(words)
    if number is None or number - 1 not in view["positions"]:
        raise InputError(f"The tail has cards only at {_spans(view['positions'])}.")
    return FLIP_AT + number - 1


def _spans(positions: list[int]) -> str:
    """Positions as people count them, such as "3, 5-52"."""
    firsts = [position + 1 for position in positions if position - 1 not in positions]
    lasts = [position + 1 for position in positions if position + 1 not in positions]
    spans = zip(firsts, lasts, strict=True)
    return ", ".join(f"{first}-{last}" if first < last else str(first) for first, last in spans)
