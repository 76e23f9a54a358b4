"""Pig as a language model is told it. This module is a `TextPart`."""

import numpy as np

from pigpen.envs.pig import sentences
from pigpen.envs.pig.moves import rank_of, read_move
from pigpen.envs.pig.sentences import result
from pigpen.envs.text.naming import by_seat, counted, own_names, rank_name
from pigpen.envs.text.parts import Fields
from pigpen.games.cards import FIRST_JOKER
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import DRAW, LOOK, MOST, PASS_CARD, TICKS_IN_A_DEAL, TOUCH

__all__ = ["endings", "move_name", "position", "read_action", "remembered", "result", "rules"]

_MOVE_NAMES = {LOOK: "look", TOUCH: "touch", DRAW: "draw"}


def rules(fields: Fields) -> str:
    setting = (
        f"You are playing Pig, a card game for {fields['players']} players. The deck has one rank "
        "for each player who is still in, with four cards of each, and everybody is dealt four "
        "cards. Opponent 1 sits on your left, and the others follow by number."
    )
    aim = sentences.rules(free_pace=fields["free_pace"], letters=fields["letters"])
    ticks = (
        "Play goes in ticks, in which all players move at once. Touches come first, and then the "
        "cards move. Then you notice each touched nose with a chance of "
        f"{fields['notice_looking']}% if you looked, and {fields['notice_busy']}% otherwise. "
        "If the last players touch in the same tick, the loser is drawn from them."
    )
    return f"{setting} {aim}\n\n{_moves_explained(fields)}\n\n{ticks}"


def endings(table: PigRules | None) -> str:
    if table is None:
        return "Those who are still in at the end of the game win."
    if table.time_up == "void":
        if_nobody = "nobody loses"
    else:
        if_nobody = "the player whose largest set, summed over the ticks, is the smallest loses"
    time_up = (
        f"A deal ends after {TICKS_IN_A_DEAL} ticks. If anybody has touched by then, the loser is "
        f"drawn from those who have not; otherwise {if_nobody}."
    )
    limit = f"It stops undecided after {counted(table.max_cycles, 'tick')} in all."
    if table.episode == "match":
        return f"{time_up} The game goes on until two players are left, who both win. {limit}"
    one_deal = f"{time_up} The game is this one deal, which all but its loser win."
    return f"{one_deal} {limit}" if table.max_cycles < TICKS_IN_A_DEAL else one_deal


def position(fields: Fields) -> list[str]:
    names, lines = own_names(fields["players"]), []
    if fields["losses"].any():
        losses = [
            f"{fields['losses'][place]}{'' if fields['still_in'][place] else ' (out)'}"
            for place in range(len(names))
        ]
        lines.append(by_seat("Deals lost", losses, names))
    if not fields["hand"].any():  # The seat is out, or the game is over.
        return lines
    tick = f"{MOST + 1} or later" if fields["tick"] == MOST else fields["tick"] + 1
    lines.append(f"Tick {tick} of this deal. Ranks in play: {_ranks(fields['ranks_in_play'])}.")
    lines.append(sentences.own_hand(_ranks(fields["hand"]), _ranks(fields["received"])))
    if fields["noticed"]:
        lines.append("You have noticed a finger on a nose.")
    if fields["touched"]:
        lines.append("You have touched your nose.")
    return lines


def remembered(fields: Fields) -> list[str]:
    if "times_received" not in fields:
        return []
    received = [
        f"{_times(rank, fields['times_received'])} "
        f"(last {_counter(fields['arrived_ago'][rank], 'tick')} ago)"
        for rank in np.flatnonzero(fields["times_received"]).tolist()
    ]
    passed = [
        _times(rank, fields["times_passed"])
        for rank in np.flatnonzero(fields["times_passed"]).tolist()
    ]
    lines = [
        f"{verb} in this deal: {', '.join(ranks)}."
        for verb, ranks in (("Received", received), ("Passed", passed))
        if ranks
    ]
    if fields["deals"]:
        names = own_names(fields["players"])
        lines.append(
            f"{_counter(fields['deals'], 'deal')} so far, with a mean length of "
            f"{_counter(fields['mean_deal_ticks'], 'tick')}. "
            f"The last took {_counter(fields['last_deal_ticks'], 'tick')}."
        )
        lines.append(by_seat("Touched first", fields["first_touches"][: len(names)], names))
    return lines


def move_name(action: int) -> str:
    return _MOVE_NAMES.get(action) or f"pass {rank_name(action)}"


def read_action(words: list[str], fields: Fields) -> int | None:
    view = {
        # An agent sees ranks alone, so a card of any suit stands for its rank.
        "hand": [card for card in range(FIRST_JOKER) if fields["hand"][rank_of(card)]],
        "can_pass": fields["can_pass"],
        "can_draw": fields["can_draw"],
        "can_touch": fields["noticed"] or 4 in fields["hand"],
        # These two only word a refusal, which a model is not shown.
        "passed": None,
        "card_waiting": False,
    }
    table = PigRules.parse({"pace": "free" if fields["free_pace"] else "together"})
    move = read_move(words, view, table)
    return rank_of(move - PASS_CARD) if move is not None and move >= PASS_CARD else move


def _moves_explained(fields: Fields) -> str:
    if fields["free_pace"]:
        moves = [
            "- pass RANK: with four cards, put one down on your left, if no card waits there.",
            "- draw: with three cards, pick up the card that waits on your right.",
            "- look: watch the faces. If your hands can, they draw or pass a random card.",
        ]
        hands = [f"Your hands are ready to pass or draw in {fields['speed']}% of the ticks."]
    else:
        moves = [
            "- pass RANK: pass a card of that rank, and receive one from your right.",
            "- look: watch the faces, while you pass a random card and receive one.",
        ]
        hands = []
    touch = "- touch: touch your nose. You then keep your cards, and passed cards go by you."
    return "\n".join([*moves, touch, *hands])


def _ranks(counts: np.ndarray) -> str:
    """Each rank as often as it is counted, such as "A A K 10"."""
    return " ".join(rank_name(rank) for rank, count in enumerate(counts) for _ in range(count))


def _times(rank: int, counts: np.ndarray) -> str:
    return f"{rank_name(rank)} {_counter(counts[rank], 'time')}"


def _counter(number: int, thing: str) -> str:
    """A counter of the observation, which stops at MOST."""
    return f"{counted(number, thing)} or more" if number == MOST else counted(number, thing)
