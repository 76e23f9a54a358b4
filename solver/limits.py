"""Which tables can be solved exactly."""

from pigpen.games.buta.options import ButaRules

# Also the most for which the solver's whole-number values, up to `cards!`, fit 32 bits.
MAX_CARDS = 12
_BYTES_A_POSITION = 5


def why_unsolvable(table: ButaRules) -> str | None:
    if table.players != 2:
        return f"exact solving is for 2 players, not {table.players}"
    if (cards := table.deck_size) <= MAX_CARDS:
        return None
    # Each card is in the tail, a hand or the pile, and a pile has one of its cards on top.
    positions = 3**cards + cards * 4 ** (cards - 1)
    return (
        f"a deck of {cards} cards is too large to solve: it has {positions:.2g} positions and "
        f"would need {positions * _BYTES_A_POSITION / 2**30:.2g} GiB; the limit is {MAX_CARDS} "
        "cards with the jokers, as with suits 3 and ranks 4"
    )
