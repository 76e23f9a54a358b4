"""At a table, a CPU pays more to flip the longer nobody has flipped.

Only a flip brings the end nearer, and good players would all rather wait. The arena has no such
rule. `play/web_export/module/buta-patience.js` mirrors it, and `benchmarks/stalls.py` measures it.
"""

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.tables import model_of
from pigpen.envs.batch.lineup import Lineup, SeatedAgent
from pigpen.envs.encodings import get_encoding
from pigpen.games.buta.rules import FLIP
from pigpen.games.chance import draw, fraction

# Until this many turns have passed without a flip, a CPU plays as it does in the arena.
CALM_TURNS = 6
# After this many, it flips whatever that costs.
LONGEST_WAIT = 50
# In between, its price for a flip starts at this share of the win, and grows exponentially to 1.
FIRST_PRICE = 0.001
# No game draws with this counter, so the chance of a flip is unrelated to the deal and the moves.
_GIVING_IN = 1 << 41


def price(waited: np.ndarray) -> np.ndarray:
    """The share of the win that a CPU gives up to flip, after that many turns without a flip."""
    return np.where(waited < CALM_TURNS, 0, FIRST_PRICE ** (1 - _impatience(waited)))


def blind_chance(waited: np.ndarray) -> np.ndarray:
    """The chance of a flip by a CPU that cannot tell what a flip costs."""
    chances: np.ndarray = _impatience(waited) ** 2
    return chances


def _impatience(waited: np.ndarray) -> np.ndarray:
    """It rises evenly from 0 at `CALM_TURNS` to 1 at `LONGEST_WAIT`."""
    impatience: np.ndarray = (waited - CALM_TURNS) / (LONGEST_WAIT - CALM_TURNS)
    return impatience.clip(0, 1)


class Patience:
    """The rule for a batch of games that have just been dealt."""

    def __init__(self, states: np.ndarray) -> None:
        self._tails = states["tail"].copy()
        self._clocks_at_last_flip = states["clock"].copy()

    def overrule(self, lineup: Lineup, states: np.ndarray, rows: np.ndarray) -> None:
        """Turn the stored move of each CPU that has lost patience into a flip.

        Call it before every step, once `lineup` has chosen. Calling it twice does no harm.
        """
        has_flipped = states["tail"] != self._tails
        self._tails = states["tail"].copy()
        self._clocks_at_last_flip[has_flipped] = states["clock"][has_flipped]
        waited = states["clock"] - self._clocks_at_last_flip

        movers = states["mover"]
        would_wait = states["moves"][rows, movers[rows]] != FLIP
        tempted = rows[would_wait & (waited[rows] >= CALM_TURNS)]
        for index, agent in enumerate(lineup.agents):
            own = tempted[lineup.seats[tempted, movers[tempted]] == index]
            if len(own):
                flipping = own[_gives_in(agent, states[own], waited[own])]
                states["moves"][flipping, movers[flipping]] = FLIP


def _gives_in(agent: SeatedAgent, states: np.ndarray, waited: np.ndarray) -> np.ndarray:
    """Whether the agent flips, in each of these games in which it is to move."""
    model = model_of(agent) if isinstance(agent, Agent) else agent
    if isinstance(model, ExportedAgent) and model.has_win_chances and not model.stateful:
        return _costs_of_flipping(model, states) <= price(waited)
    turns = zip(states["seed"].tolist(), states["clock"].tolist(), strict=True)
    uniforms = [fraction(draw(draw(seed, _GIVING_IN), clock)) for seed, clock in turns]
    return np.array(uniforms) < blind_chance(waited)


def _costs_of_flipping(model: Agent, states: np.ndarray) -> np.ndarray:
    """How much lower the mover's win chance is after a flip than after its best move."""
    rows, movers = np.arange(len(states)), states["mover"].astype(np.int64)
    seen = get_encoding(model.game, "cards", model.memory).observe(states, rows, movers)
    chances = model.win_chances(seen.observations, seen.masks)[:, :, 0].clip(0, 1)
    costs: np.ndarray = chances.max(axis=1) - chances[:, FLIP]
    return costs
