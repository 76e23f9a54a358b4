"""Reading a move of Pig, as a person types it or a language model writes it."""

from pigpen.core.errors import InputError
from pigpen.envs.pig.sentences import by_rank
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_name, card_names, rank_name
from pigpen.envs.text.reading import read_card, read_rank
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import DRAW, LOOK, PASS_CARD, TOUCH, WAIT


def read_move(words: list[str], view: View, table: PigRules) -> int | None:
    """The move that `words` name, or `None`. One that is not legal raises an `InputError`."""
    match words:
        case ["t" | "touch" | "nose"] | ["touch", "nose"] | ["touch", "my" | "your", "nose"]:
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
        move, name = rank, rank_name(rank)
        held = any(rank_of(card) == rank for card in view["hand"])
    elif (card := read_card(words)) is not None:
        move, name = PASS_CARD + card, card_name(card)
        held = card in view["hand"]
    else:
        return None
    leave = " To leave, type 'quit'." if words == ["q"] else ""
    if not held:
        hand = card_names(by_rank(view["hand"]))
        raise InputError(f"You have no {name}. You hold {hand}.{leave}")
    if not view["can_pass"]:
        raise InputError(f"You cannot pass now: {_why_not(view, cards_needed=4)}.{leave}")
    return move


def rank_of(card: int) -> int:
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
