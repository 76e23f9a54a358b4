"""The description of Buta no Shippo."""

from pigpen.envs.buta import kernels
from pigpen.envs.buta.observation import LAYOUT, OVERVIEW, overview
from pigpen.envs.game import Game
from pigpen.games.buta.rules import DEAL_OPTIONS, STATE, fix_deal
from pigpen.games.buta.table import ButaTable
from pigpen.games.buta.view import view
from pigpen.games.cards import NAMES

GAME = Game(
    name="buta",
    title="Buta no Shippo",
    table=ButaTable,
    state=STATE,
    layout=LAYOUT,
    actions=(*(f"play {card}" for card in NAMES), "flip"),
    rewards=kernels.REWARDS,
    kernels=kernels,
    winners=1,
    deal_options=DEAL_OPTIONS,
    fix_deal=fix_deal,
    view=view,
    overview_layout=OVERVIEW,
    overview=overview,
)
