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


class SolvedPositions(NamedTuple):
    states: np.ndarray
    values: np.ndarray  # (positions, actions) win rates, and NaN for illegal actions
    games: np.ndarray  # Positions from the same game are not independent.
    players: np.ndarray  # who played that game, such as "perfect against safe"


def pack(positions: SolvedPositions) -> bytes:
    """A `.npz` file. Cards of one suit share a value, so each position has five."""
    states, rows = positions.states, np.arange(len(positions.states))
    by_suit = np.fmax.reduce(positions.values[:, :52].reshape(-1, 4, 13), axis=2)
    values = np.nan_to_num(np.column_stack([by_suit, positions.values[:, FLIP]]), nan=0.5)
    file = io.BytesIO()
    np.savez_compressed(
        file,
        format=FORMAT,
        hand=states["hands"][rows, states["mover"]],
        other_hand=states["hands"][rows, 1 - states["mover"]],
        pile=states["pile"],
        top=states["top"],
        values=np.rint((2 * values - 1) * SCALE).astype(np.int16),
        games=positions.games.astype(np.int32),
        players=positions.players,
    )
    return file.getvalue()


def unpack(content: bytes) -> SolvedPositions:
    stored = dict(np.load(io.BytesIO(content)))
    check_format(FILE, stored["format"].item(), FORMAT)
    states = np.zeros(len(stored["top"]), BUTA.state)
    RULES.write(states)
    states["deck"], states["acting"] = deck_of(RULES.suits, RULES.ranks, RULES.jokers), 1
    states["hands"][:, 0], states["hands"][:, 1] = stored["hand"], stored["other_hand"]
    states["pile"], states["top"] = stored["pile"], stored["top"]
    states["tail"] = states["deck"] & ~(stored["hand"] | stored["other_hand"] | stored["pile"])
    # The last column is the flip's. The jokers get it too, but nobody holds one.
    values = win_rate(stored["values"])[:, np.arange(FLIP + 1) // 13]
    values[:, :FLIP][~flags(stored["hand"])] = np.nan
    return SolvedPositions(states, values, stored["games"], stored["players"])


@cache
def shipped() -> SolvedPositions:
    return unpack((files("pigpen.arena.buta.exact") / FILE).read_bytes())
