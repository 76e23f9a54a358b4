"""Pig at the terminal, a tick at a time."""

import random
import textwrap
from collections import Counter
from collections.abc import Sequence

from pigpen.core.text import graphemes
from pigpen.envs.pig.moves import rank_of, read_move
from pigpen.envs.pig.sentences import by_rank, letters, own_hand, progress, remarks, rules
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_name, card_names
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import DRAW, PASS_CARD, TOUCH, WAIT
from pigpen.play.terminal.screen import WIDTH
from pigpen.play.terminal.words import Move

__all__ = ["MOVE_WORDS", "board", "has_choice", "help_text", "read_move", "usual_move"]

MOVE_WORDS = ("pass", "touch", "draw", "wait", "look")


def help_text(table: PigRules) -> str:
    sentences = [rules(free_pace=table.pace == "free", letters=len(graphemes(table.word)))]
    if table.word:
        sentences.append(f"The losses spell {table.word.upper()}.")
    sentences.append("The last two players win, so watch the faces.")
    if table.pace == "free":
        moves_of_pace = [
            "  d, draw       pick up the card that waits on your right",
            "  w, wait       let a tick go by",
        ]
    else:
        moves_of_pace = ["  w, wait       let a tick go by; the cards wait for you"]
    moves = [
        "  Enter         do what the prompt says; it will not spot a nose for you",
        "  k, 10, qd     pass a card of that rank, or that very card",
        *moves_of_pace,
        "  t, touch      touch your nose",
        "  l, look       keep your eyes up, and pass any card",
    ]
    return "\n".join([textwrap.fill(" ".join(sentences), WIDTH), "", *moves])


def board(view: View, table: PigRules, names: Sequence[str]) -> list[str]:
    lines = [f"{progress(view).capitalize()}."]
    shown_seats = range(table.players) if view["over"] else view["seats"]
    for seat in shown_seats:
        face = "(^##^)" if seat in view["touched"] else "(^oo^)"
        parts = f"{names[seat]:<5}", face, letters(view, table, seat), remarks(view, seat)
        lines.append("  " + "  ".join(filter(None, parts)))
    if view["hand"]:
        received = view["received"]
        last_in = card_name(received) if received in view["hand"] else ""
        lines.append(own_hand(card_names(by_rank(view["hand"])), last_in))
    if view["card_waiting"]:
        lines.append("A card waits on your right.")
    return lines


def has_choice(view: View) -> bool:
    return bool(view["can_pass"] or view["can_draw"] or view["can_touch"])


def usual_move(view: View) -> Move:
    """Collect four of a kind. It never reacts to another's touch: the person must notice that."""
    held = Counter(rank_of(card) for card in view["hand"])
    if view["can_touch"] and 4 in held.values():
        return Move(TOUCH, "touch")
    if view["can_draw"]:
        return Move(DRAW, "draw")
    if not view["can_pass"]:
        return Move(WAIT, "wait")
    # Ties are broken at random, or the same cards could go round for ever.
    spare = [card for card in view["hand"] if held[rank_of(card)] == min(held.values())]
    card = random.Random(f"{view['deal']} {view['tick']}").choice(spare)
    return Move(PASS_CARD + card, f"pass {card_name(card)}")
