"""Buta no Shippo with a house rule: the ace of spades counts as six cards."""

from pydantic import Field

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, has
from pigpen.envs.buta.variant import buta_variant
from pigpen.games.buta.options import HouseRules
from pigpen.games.cards import CARDS, NAMES

ACE_OF_SPADES = NAMES.index("AS")
MOST_POINTS = 20


class HeavyAceRules(HouseRules):
    ace_points: int = Field(6, ge=1, le=MOST_POINTS, description="What the ace of spades counts.")


@kernel
def score(game, seat):
    hand = game.hands[seat]
    if has(hand, ACE_OF_SPADES):
        return count(hand) - 1 + game.ace_points
    return count(hand)


HEAVY_ACE = buta_variant(
    name="heavy_ace",
    version=0,
    title="Buta no Shippo with a heavy ace",
    rules=HeavyAceRules,
    score=score,
    highest_score=CARDS - 1 + MOST_POINTS,
)
