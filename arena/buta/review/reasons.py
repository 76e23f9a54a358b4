"""Why a move is the first choice, in words that a child can follow.

The win chances choose the move. Its reason is the plainest fact of the position that speaks for it.
"""

from typing import Literal

import numpy as np

from pigpen.arena.buta.review.habits import SMALL_PILE
from pigpen.arena.buta.review.outcomes import results, successors
from pigpen.core.jit import State
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.spec import View
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import FIRST_JOKER, members

Kind = Literal["flip", "safe", "take", "joker"]

WHY_CHEAP_FLIP = "A flip costs next to nothing here, and only flips bring the game to its end."
WHY_TAKE = "Taking the pile can pay: a bigger hand has a safe card later, when a flip is risky."
_SAVE_CARDS = "Save your safe cards for later, when a flip is more dangerous."
# With more cards than this in the tail, a small hand is not yet a lead.
_NEAR_THE_END = 3


def kind_of(view: View, action: int) -> Kind:
    """What the action does. `view` is the mover's."""
    if action == FLIP:
        return "flip"
    if action >= FIRST_JOKER:
        return "joker"
    return "take" if action in view["matching"] else "safe"


def why(game: State, action: int, instead_of: int | None = None) -> str:
    """The reason for the mover's first choice. `instead_of` is a worse move that it made."""
    view = BUTA.view(game, int(game["mover"]))
    match kind_of(view, action):
        case "flip":
            return _why_flip(game, view, instead_of)
        case "safe":
            return _why_safe_card(game, view, action, instead_of)
        case "take":
            return WHY_TAKE
        case "joker":
            return "A joker sends all your cards back to the pile."


def share_won_by_flipping(game: State) -> float:
    """The mover's share of the win if a flip ends the game now, and otherwise 0."""
    tail = members(game["tail"])
    if len(tail) > 1:
        return 0.0
    return float(results(successors(np.array([game]), np.array(tail)))[0, game["mover"]])


def _why_flip(game: State, view: View, instead_of: int | None) -> str:
    if not view["hand"]:
        return "There is no card to play, so a flip is the only move."
    if share := share_won_by_flipping(game):
        result = "a win" if share == 1 else "a shared win"
        return f"Flipping the last card ends the game with {result}."
    if view["pile_size"] == 0:
        return f"The pile is empty, so a flip is safe. {_SAVE_CARDS}"
    if view["matches_in_tail"] == 0:
        return f"No card in the tail can take the pile, so a flip is safe. {_SAVE_CARDS}"

    may_be_safe = view["matches_in_tail"] < view["tail_size"]
    if may_be_safe and view["matching"] == view["hand"]:
        return f"Every card in the hand takes the pile. Only {_matches(view)} would."
    if may_be_safe and instead_of in view["matching"]:
        return f"That card was sure to take the pile. Only {_matches(view)} would."
    if view["matching"] == view["hand"] or instead_of in view["matching"]:
        return "A flip takes the pile too, but it also brings the end nearer."
    return _why_risk_a_flip(view)


def _why_risk_a_flip(view: View) -> str:
    """The mover holds a safe card, and a flip may take the pile."""
    has_fewest = view["counts"][view["seat"]] == min(view["counts"])
    if has_fewest and view["tail_size"] <= _NEAR_THE_END:
        return "Nobody has fewer cards, so hurry: each flip brings the end nearer."
    if view["pile_size"] <= SMALL_PILE:
        return f"The pile is small, so taking it would not hurt much. {_SAVE_CARDS}"
    if 2 * view["tail_size"] > view["deck_size"]:
        return f"It is early, so there is time to play any cards that you take. {_SAVE_CARDS}"
    if 2 * view["matches_in_tail"] < view["tail_size"]:
        return f"Only {_matches(view)} would take the pile. {_SAVE_CARDS}"
    return (
        "A flip may well take the pile, but a bigger hand has more safe cards for the last turns."
    )


def _why_safe_card(game: State, view: View, card: int, instead_of: int | None) -> str:
    worse = None if instead_of is None else kind_of(view, instead_of)
    if worse == "take":
        return "This card is safe. The other one took the pile."
    if worse == "joker":
        return "This card is safe, and it keeps the joker for later."
    if worse != "flip" and _corners_the_next_seat(game, card):
        return "This card is safe, and it leaves the next player with no safe move."
    if worse == "safe":
        return "Both cards are safe. This one does better in the turns that follow."
    if view["tail_size"] == 1:
        return "A flip would end the game too soon. This card is safe, and leaves you one fewer."
    if view["matches_in_tail"]:
        return f"This card is safe. A flip is not: {_matches(view)} would take the pile."
    return "This card is safe, and leaves you one fewer. The fewest cards win."


def _corners_the_next_seat(game: State, card: int) -> bool:
    """Whether, after this card, the next seat holds cards but no safe one, and a flip may match."""
    (after,) = successors(np.array([game]), np.array([card]))
    view = BUTA.view(after, int(after["mover"]))
    return bool(view["hand"] and view["matching"] == view["hand"] and view["matches_in_tail"])


def _matches(view: View) -> str:
    return f"{view['matches_in_tail']} of the {view['tail_size']} cards in the tail"
