"""Reading a move of Buta no Shippo, as a person types it or a language model writes it."""

from pigpen.core.errors import InputError
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_name, card_names
from pigpen.envs.text.reading import read_card, read_number, read_rank
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.cards import FIRST_JOKER


def read_move(words: list[str], view: View, table: ButaRules) -> int | None:
    """The move that `words` name, or `None`. One that is not legal raises an `InputError`."""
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
