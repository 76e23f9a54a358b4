"""The positions of `buta-exact-v0`, and the file in which they come with Pigpen."""

import io
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from pigpen.core.errors import check_format
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, deck_of
from pigpen.solver.buta.states import flags
from pigpen.solver.buta.suit_count.layout import SCALE, win_rate

NAME = "buta-exact-v0"
FILE = f"{NAME}.npz"
RULES = ButaRules.parse({"players": 2, "match": "suit"})
FORMAT = 1
_SUITS, _RANKS = RULES.suits, RULES.ranks


class SolvedPositions(NamedTuple):
    """Each array has an entry for each position.

    Attributes:
        states: The positions.
        values: The win rate after each action, and NaN for an illegal one.
        games: The number of the game that it comes from. A game's positions are not independent.
        players: Who played that game, such as "perfect against safe".
    """

    states: np.ndarray
    values: np.ndarray
    games: np.ndarray
    players: np.ndarray


def pack(positions: SolvedPositions) -> bytes:
    """A `.npz` file. The cards of a suit share a value, so it has one for each, and the flip's."""
    states = positions.states
    rows, movers = np.arange(len(states)), states["mover"]
    by_card = positions.values[:, : _SUITS * _RANKS].reshape(-1, _SUITS, _RANKS)
    by_suit = np.fmax.reduce(by_card, axis=2)  # Unlike max, fmax passes over NaN.
    win_rates = np.nan_to_num(np.column_stack([by_suit, positions.values[:, FLIP]]), nan=0.5)
    file = io.BytesIO()
    np.savez_compressed(
        file,
        format=FORMAT,
        hand=states["hands"][rows, movers],
        other_hand=states["hands"][rows, 1 - movers],
        pile=states["pile"],
        top=states["top"],
        # These are the solver's whole numbers, from -SCALE for a loss to SCALE for a win.
        values=np.rint((2 * win_rates - 1) * SCALE).astype(np.int16),
        games=positions.games.astype(np.int32),
        players=positions.players,
    )
    return file.getvalue()


def unpack(content: bytes) -> SolvedPositions:
    """The positions of a file that `pack` made, each with seat 0 to move."""
    stored = dict(np.load(io.BytesIO(content)))
    check_format(FILE, stored["format"].item(), FORMAT)
    states = np.zeros(len(stored["top"]), BUTA.state)
    RULES.write(states)
    states["deck"] = deck_of(_SUITS, _RANKS, RULES.jokers)
    states["acting"] = 1  # The set of seats that holds only seat 0.
    states["hands"][:, 0] = stored["hand"]
    states["hands"][:, 1] = stored["other_hand"]
    states["pile"] = stored["pile"]
    states["top"] = stored["top"]
    states["tail"] = states["deck"] & ~(stored["hand"] | stored["other_hand"] | stored["pile"])
    # A card reads its suit's column. The jokers and the flip read the last, which is the flip's.
    column_of_action = np.arange(FLIP + 1) // _RANKS
    values = win_rate(stored["values"])[:, column_of_action]
    is_held = flags(stored["hand"])
    values[:, :FLIP][~is_held] = np.nan
    return SolvedPositions(states, values, stored["games"], stored["players"])


@cache
def shipped() -> SolvedPositions:
    """The suite's positions."""
    return unpack((files("pigpen.arena.buta.exact") / FILE).read_bytes())
