"""The description of Pig."""

from pigpen.envs.game import Game
from pigpen.envs.pig import kernels
from pigpen.envs.pig.observation import LAYOUT, OVERVIEW, overview
from pigpen.games.cards import RANKS
from pigpen.games.pig.deals import DEAL_OPTIONS, fix_deal
from pigpen.games.pig.state import STATE
from pigpen.games.pig.table import PigTable
from pigpen.games.pig.view import view

GAME = Game(
    name="pig",
    title="Pig",
    table=PigTable,
    state=STATE,
    layout=LAYOUT,
    actions=(*(f"pass {rank}" for rank in RANKS), "look", "touch", "draw"),
    rewards=kernels.REWARDS,
    kernels=kernels,
    winners=2,
    deal_options=DEAL_OPTIONS,
    fix_deal=fix_deal,
    view=view,
    overview_layout=OVERVIEW,
    overview=overview,
)
