"""Pig in sentences, which the renders, the terminal and the encoding "text" share."""

from collections.abc import Iterable, Sequence

from pigpen.core.text import graphemes
from pigpen.envs.spec import View
from pigpen.envs.text.naming import counted, listed
from pigpen.games.pig.options import PigRules

_MOST_NAMED = 3


def rules(*, free_pace: bool, letters: int) -> str:
    """How a deal is played, and what losing it costs at a table whose word has `letters`."""
    drawing = ", and draw from the right," if free_pace else ""
    cost = f". Whoever has lost {letters + 1} deals is out" if letters else ", and is out"
    return (
        f"Pass cards to the left{drawing} until you hold four of a kind. Then you may touch your "
        "nose. Once anybody has touched, so may everybody who notices. "
        f"The last to touch loses the deal{cost}."
    )


def own_hand(cards: str, last_in: str) -> str:
    """The line for the reader's hand. `last_in` may be empty."""
    return f"Your hand: {cards}   (last in: {last_in})" if last_in else f"Your hand: {cards}"


def by_rank(cards: Iterable[int]) -> list[int]:
    return sorted(cards, key=lambda card: (card % 13, card))


def progress(view: View) -> str:
    if view["winners"]:
        return f"over after {counted(view['deal'], 'deal')}"
    return f"deal {view['deal'] + 1}, tick {view['tick'] + 1}"


def letters(view: View, table: PigRules, seat: int) -> str:
    """As much of the word as the seat has spelt, such as "P I _"."""
    lost, word = view["losses"][seat], graphemes(table.word)
    return " ".join(letter.upper() if at < lost else "_" for at, letter in enumerate(word))


def remarks(view: View, seat: int) -> str:
    if seat not in view["seats"]:
        return "out"
    if view["winners"]:
        return "winner"
    facts = {
        "dealer": seat == view["dealer"],
        "finger on nose": seat in view["touched"],
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)


def describe_events(view: View, table: PigRules, names: Sequence[str]) -> list[str]:
    """How a deal or the match has just ended, in sentences that suit "You" as well as a name."""
    sentences = []
    for end in (event for event in view["events"] if event["type"] == "deal_end"):
        if end["first"]:
            sentences.append(f"{some_seats(end['first'], names)} touched first.")
        else:
            ruling = "the deal is void" if end["loser"] is None else "the smallest sets lose"
            sentences.append(f"Nobody touched in {end['ticks']} ticks, so {ruling}.")
        if end["loser"] is not None:
            cost = "went out" if end["out"] else "got a letter"
            sentences[-1] += f" {names[end['loser']]} lost the deal and {cost}."
    return sentences + result(view, names)


def result(view: View, names: Sequence[str]) -> list[str]:
    """How the match has ended, or nothing while it goes on."""
    if view["winners"] and len(view["winners"]) == view["players"]:
        return ["Nobody lost."]
    if view["winners"]:
        return [f"{listed(view['winners'], names)} won."]
    return ["The match reached its limit of ticks."] if view["truncated"] else []


def some_seats(seats: Sequence[int], names: Sequence[str]) -> str:
    """The seats by name, or their number if there are too many to name."""
    return listed(seats, names) if len(seats) <= _MOST_NAMED else f"{len(seats)} players"
