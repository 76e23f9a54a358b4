"""Buta no Shippo in sentences, which the renders, the terminal and the encoding "text" share."""

from collections.abc import Sequence

from pigpen.envs.spec import View
from pigpen.envs.text.naming import by_seat, card_name, counted, listed
from pigpen.games.buta.options import ButaRules


def rules(table: ButaRules) -> str:
    """How the game is played at this table, from a turn to the end."""
    or_play = ", or play one of the cards that you took, matching or not" if table.hand else ""
    likeness = "suit" if table.match == "suit" else "suit or rank"
    again = ", and move again" if table.after_take == "again" else ""
    sentences = [
        f"In turn, put a card face up on the pile: flip one from the tail{or_play}.",
        f"If it has the same {likeness} as the card that it covers, you take the whole pile, "
        f"your card included{again}.",
        "The first card of a new pile is safe.",
    ]
    if table.jokers:
        sentences.append(
            "A joker matches nothing, so it is safe, and so is the next card. It puts all your "
            "cards back on the pile, under itself."
        )
    sentences.append(
        "The game ends with the turn that flips the tail's last card, and nobody gets what is "
        "left on the pile. Whoever then holds the fewest cards wins, and a tie is shared."
    )
    return " ".join(sentences)


def centre(view: View) -> str:
    """The tail and the pile, in two short sentences."""
    tail = f"Tail: {counted(view['tail_size'])}."
    if view["top"] is None:
        return f"{tail} The pile is empty."
    return f"{tail} Pile: {counted(view['pile_size'])}, {card_name(view['top'])} on top."


def open_table(view: View, names: Sequence[str]) -> list[str]:
    """The lines for what everybody sees: the centre, and how many cards each seat holds."""
    return [centre(view), by_seat("Cards held", view["counts"], names)]


def move_sentence(name: str, card: int, flipped: bool, consequence: str = "") -> str:
    """Such as "You flipped QD and took 3 cards." """
    verb = "flipped" if flipped else "played"
    move = f"{name} {verb} {card_name(card).replace('joker', 'a joker')}"
    return f"{move} and {consequence}." if consequence else f"{move}."


def describe_events(view: View, table: ButaRules, names: Sequence[str]) -> list[str]:
    """The last turn and any result, in sentences that suit "You" as well as a name."""
    if not view["events"]:
        return [f"{names[view['first']]} will go first."]
    move, *outcome = view["events"]
    consequence = ""
    for event in outcome:
        if event["type"] == "take":
            consequence = f"took {counted(event['cards'])}"
        elif event["cards"]:
            consequence = f"put {counted(event['cards'])} back"
    flipped = move["type"] == "flip"
    sentence = move_sentence(names[move["seat"]], move["card"], flipped, consequence)
    return [sentence, *result(view, names)]


def result(view: View, names: Sequence[str]) -> list[str]:
    """How the game has ended, or nothing while it goes on."""
    if not view["over"]:
        return []
    if view["truncated"]:
        return ["The game reached its limit of turns, and is a draw."]
    if not view["losers"]:
        return ["The whole table is level, so nobody lost."]
    winners = [seat for seat, place in enumerate(view["places"]) if place == 1]
    return [f"{listed(winners, names)} won. {listed(view['losers'], names)} lost."]
