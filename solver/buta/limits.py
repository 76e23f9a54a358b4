"""Which tables can be solved exactly, and by which solver."""

from pigpen.games.buta.options import ButaRules

# The solvers, `Position`, `search` and the review rebuild a game from these options alone. Whoever
# adds an option must teach it to them before listing it here.
KNOWN_OPTIONS = frozenset(
    {"players", "preset", "match", "hand", "jokers", "after_take", "suits", "ranks", "max_turns"}
)

# The general solver's values are whole numbers of up to `cards!`, and 12! is the last in 32 bits.
MAX_CARDS = 12
GENERAL_BYTES_A_POSITION = 5
# The most cards for a best response, by the number of players. Each has up to 51 million positions,
# and one card more has over 100 million. The smallest deck of five players has 460 million.
_MAX_RESPONSE_CARDS = {2: MAX_CARDS, 3: 10, 4: 9}
# All the layers of 4 suits by 8 ranks take 470 MB. Fewer suits take less, whatever their ranks.
_MAX_RANKS_IN_MEMORY = 8

# Each of these takes about 8 seconds of one core, and the next size up takes 20 to 30.
_MAX_QUICK_CARDS = 11
_MAX_QUICK_RANKS = 9

SUIT_COUNT_RULES = "2 players, match 'suit', hands and no jokers"


def why_unknown_options(rules: ButaRules, who: str = "the solver") -> str | None:
    """Name the options of this table that would be ignored, or return `None` if there are none."""
    return rules.why_unknown_options(KNOWN_OPTIONS, who)


def refuse_unknown_options(rules: ButaRules, who: str = "the solver") -> None:
    """Raise an `InputError` if this table has an option that would be ignored."""
    rules.refuse_unknown_options(KNOWN_OPTIONS, who)


def only_suits_count(rules: ButaRules) -> bool:
    """Whether ranks never matter, so that the suit-count solver applies."""
    return rules.players == 2 and rules.match == "suit" and rules.hand and not rules.jokers


def is_quick_to_solve(rules: ButaRules) -> bool:
    """Whether a solver takes this table in about ten seconds.

    The size decides and not a clock, so that a game gets the same review on every machine.
    """
    if only_suits_count(rules):
        return rules.suits < 4 or rules.ranks <= _MAX_QUICK_RANKS
    return rules.players == 2 and rules.deck_size <= _MAX_QUICK_CARDS


def why_unsolvable(rules: ButaRules) -> str | None:
    """Say why the whole solution cannot be worked out on the spot and held in memory."""
    if problem := why_unknown_options(rules):
        return problem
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
    """Say why the general solver cannot take this table, or return `None` if it can."""
    if problem := why_unknown_options(rules):
        return problem
    if rules.players != 2:
        return f"exact solving is for 2 players, not {rules.players}"
    if rules.deck_size <= MAX_CARDS:
        return None
    positions = general_positions(rules.deck_size)
    gibibytes = positions * GENERAL_BYTES_A_POSITION / 2**30
    return (
        f"a deck of {rules.deck_size} cards is too large to solve: it has {positions:.2g} "
        f"positions and would need {gibibytes:.2g} GiB; the limit is {MAX_CARDS} cards with the "
        f"jokers, as with suits 3 and ranks 4, or any deck with {SUIT_COUNT_RULES}"
    )


def why_too_many_positions(rules: ButaRules) -> str | None:
    """Say why this table's positions cannot all be listed, as a best response needs them."""
    if problem := why_unknown_options(rules):
        return problem
    if rules.deck_size <= _MAX_RESPONSE_CARDS.get(rules.players, 0):
        return None
    limits = (f"{cards} with {players} players" for players, cards in _MAX_RESPONSE_CARDS.items())
    return (
        f"{rules.players} players with {rules.deck_size} cards have "
        f"{general_positions(rules.deck_size, rules.players):.2g} positions, too many for an exact "
        f"best response; the most cards, jokers included, are {', '.join(limits)}"
    )


def general_positions(cards: int, players: int = 2) -> int:
    """How many positions a deck of this size has, as seen from the mover's side."""
    # With an empty pile, each card is in the tail or in one of the hands. Otherwise one card is on
    # top of the pile, and each of the others may be in the pile too.
    with_empty_pile: int = (players + 1) ** cards
    with_top_card: int = cards * (players + 2) ** (cards - 1)
    return with_empty_pile + with_top_card
