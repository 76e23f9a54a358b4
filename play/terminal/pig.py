"""Pig at the terminal, a tick at a time."""

import random
import textwrap
from collections import Counter
from collections.abc import Sequence

from pigpen.core.errors import InputError
from pigpen.envs.pig.render import by_rank, letters, progress, remarks
from pigpen.envs.render.drawing import card_name, card_names, rank_name
from pigpen.envs.spec import View
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import DRAW, LOOK, PASS_CARD, TOUCH, WAIT
from pigpen.play.terminal.screen import WIDTH
from pigpen.play.terminal.words import Move, read_card, read_rank

MOVE_WORDS = ("pass", "touch", "draw", "wait", "look")


def help_text(table: PigRules) -> str:
    if table.word:
        cost = f"gets a letter of {table.word.upper()}, and is out if the word was already complete"
    else:
        cost = "is out"
    if table.pace == "free":
        passing = "Pass cards to the left, and draw from the right,"
        moves_of_pace = [
            "  d, draw       pick up the card that waits on your right",
            "  w, wait       let a tick go by",
        ]
    else:
        passing = "Pass cards to the left"
        moves_of_pace = ["  w, wait       let a tick go by; the cards wait for you"]
    rules = (
        f"{passing} until you hold four of a kind, then touch your nose. Once anybody has "
        f"touched, everybody may, so watch the faces. The last to touch {cost}. The last two "
        "players win."
    )
    moves = [
        "  Enter         do what the prompt says; it will not spot a nose for you",
        "  k, 10, qd     pass a card of that rank, or that very card",
        *moves_of_pace,
        "  t, touch      touch your nose",
        "  l, look       keep your eyes up, and pass any card",
    ]
    return "\n".join([textwrap.fill(rules, WIDTH), "", *moves])


def board(view: View, table: PigRules, names: Sequence[str]) -> list[str]:
    lines = [f"{progress(view).capitalize()}."]
    shown_seats = range(table.players) if view["over"] else view["seats"]
    for seat in shown_seats:
        face = "(^##^)" if seat in view["touched"] else "(^oo^)"
        parts = f"{names[seat]:<5}", face, letters(view, table, seat), remarks(view, seat)
        lines.append("  " + "  ".join(filter(None, parts)))
    if view["hand"]:
        received = view["received"]
        new = f"   (last in: {card_name(received)})" if received in view["hand"] else ""
        lines.append(f"Your hand: {card_names(by_rank(view['hand']))}{new}")
    if view["card_waiting"]:
        lines.append("A card waits on your right.")
    return lines


def has_choice(view: View) -> bool:
    return bool(view["can_pass"] or view["can_draw"] or view["can_touch"])


def usual_move(view: View) -> Move:
    """Collect four of a kind. It never reacts to another's touch: the person must notice that."""
    held = Counter(_rank_of(card) for card in view["hand"])
    if view["can_touch"] and 4 in held.values():
        return Move(TOUCH, "touch")
    if view["can_draw"]:
        return Move(DRAW, "draw")
    if not view["can_pass"]:
        return Move(WAIT, "wait")
    # Ties are broken at random, or the same cards could go round for ever.
    spare = [card for card in view["hand"] if held[_rank_of(card)] == min(held.values())]
    card = random.Random(f"{view['deal']} {view['tick']}").choice(spare)
    return Move(PASS_CARD + card, f"pass {card_name(card)}")


def read_move(words: list[str], view: View, table: PigRules) -> int | None:
    match words:
        case ["t"] | ["touch" | "nose", *_]:
            if not view["can_touch"]:
                ten = " To pass a ten, type '10'." if words == ["t"] else ""
                raise InputError(f"Touch when you have four of a kind, or somebody else has.{ten}")
            return TOUCH
        case ["d" | "draw"]:
            if table.pace != "free":
                raise InputError("At this pace a card comes to you as you pass one.")
            if not view["can_draw"]:
                raise InputError(f"You cannot draw now: {_why_not(view, cards_needed=3)}.")
            return DRAW
        case ["w" | "wait"]:
            return WAIT
        case ["l" | "look"]:
            return LOOK
        case ["p" | "pass"]:
            raise InputError("Say what to pass, as in 'k' or '10h'.")
    return _read_pass(words[1:] if words[0] in ("p", "pass") else words, view)


def _read_pass(words: list[str], view: View) -> int | None:
    if (rank := read_rank(words)) is not None:
        move = Move(rank, rank_name(rank))
        held = any(_rank_of(card) == rank for card in view["hand"])
    elif (card := read_card(words)) is not None:
        move = Move(PASS_CARD + card, card_name(card))
        held = card in view["hand"]
    else:
        return None
    leave = " To leave, type 'quit'." if words == ["q"] else ""
    if not held:
        hand = card_names(by_rank(view["hand"]))
        raise InputError(f"You have no {move.name}. You hold {hand}.{leave}")
    if not view["can_pass"]:
        raise InputError(f"You cannot pass now: {_why_not(view, cards_needed=4)}.{leave}")
    return move.action


def _rank_of(card: int) -> int:
    return card % 13


def _why_not(view: View, cards_needed: int) -> str:
    """Why the person cannot pass, which takes four cards, or draw, which takes three."""
    if len(view["hand"]) != cards_needed:
        return "draw first" if cards_needed == 4 else "pass first"
    if cards_needed == 4 and view["passed"] is not None:
        return "your last card has not been picked up"
    if cards_needed == 3 and not view["card_waiting"]:
        return "no card waits on your right"
    return "your hands are not ready in this tick"
