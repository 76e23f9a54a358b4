"""Which tables can be solved exactly, and by which solver."""

from pigpen.games.buta.options import ButaRules

# Also the most for which the general solver's whole-number values, up to `cards!`, fit 32 bits.
MAX_CARDS = 12
_BYTES_A_POSITION = 5
# All the layers of 4 suits by 8 ranks take 470 MB. Fewer suits take less, whatever their ranks.
_MAX_RANKS_IN_MEMORY = 8

SUIT_COUNT_RULES = "2 players, match 'suit', hands and no jokers"


def only_suits_count(rules: ButaRules) -> bool:
    """Whether ranks never matter, so that the suit-count solver applies."""
    return rules.players == 2 and rules.match == "suit" and rules.hand and not rules.jokers


def why_unsolvable(rules: ButaRules) -> str | None:
    """Why the whole solution cannot be worked out on the spot and held in memory."""
    if not only_suits_count(rules):
        return why_no_general_solution(rules)
    if rules.suits < 4 or rules.ranks <= _MAX_RANKS_IN_MEMORY:
        return None
    return (
        f"a deck of {rules.deck_size} cards needs a kept solution: make one with 'pigpen solve "
        f"--match suit --suits 4 --ranks {rules.ranks} --after-take {rules.after_take} "
        "--keep FOLDER', and name it as in perfect:keep=FOLDER"
    )


def why_no_general_solution(rules: ButaRules) -> str | None:
    if rules.players != 2:
        return f"exact solving is for 2 players, not {rules.players}"
    if (cards := rules.deck_size) <= MAX_CARDS:
        return None
    # Each card is in the tail, a hand or the pile, and a pile has one of its cards on top.
    positions = 3**cards + cards * 4 ** (cards - 1)
    return (
        f"a deck of {cards} cards is too large to solve: it has {positions:.2g} positions and "
        f"would need {positions * _BYTES_A_POSITION / 2**30:.2g} GiB; the limit is {MAX_CARDS} "
        f"cards with the jokers, as with suits 3 and ranks 4, or any deck with {SUIT_COUNT_RULES}"
    )
