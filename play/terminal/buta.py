"""Buta no Shippo at the terminal."""

import textwrap
from collections.abc import Sequence

from pigpen.envs.buta import sentences
from pigpen.envs.buta.moves import read_move
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_names, counted
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.play.terminal.screen import WIDTH
from pigpen.play.terminal.words import Move

__all__ = ["MOVE_WORDS", "board", "has_choice", "help_text", "read_move", "usual_move"]

MOVE_WORDS = ("flip", "play", "joker")


def help_text(table: ButaRules) -> str:
    rules = sentences.rules(table)
    moves = [
        "  Enter, flip   flip the next card of the tail",
        f"  flip 7        flip that position of the tail, from 1 to {table.deck_size}",
    ]
    if table.hand:
        rules += " Taking the pile on purpose can pay: its cards spare you risky flips."
        moves.append("  qd, 10h       play that card from your hand")
    if table.hand and table.jokers:
        moves.append("  joker         play a joker from your hand")
    return "\n".join([textwrap.fill(rules, WIDTH), "", *moves])


def board(view: View, table: ButaRules, names: Sequence[str]) -> list[str]:
    lines = sentences.open_table(view, names)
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
