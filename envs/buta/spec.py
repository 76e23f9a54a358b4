"""The spec of Buta no Shippo."""

from pigpen.envs.batch.loops import Loops
from pigpen.envs.buta import kernels
from pigpen.envs.buta.features import FEATURES
from pigpen.envs.buta.observation import LAYOUT, OVERVIEW, overview
from pigpen.envs.buta.statistics import STATISTICS
from pigpen.envs.encodings.buta_relative import ButaRelative
from pigpen.envs.encodings.buta_suits import Suits
from pigpen.envs.spec import GameSpec, Renderer
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import DEAL_OPTIONS, STATE, fix_deal
from pigpen.games.buta.view import view
from pigpen.games.cards import NAMES


def _renderer() -> Renderer:
    from pigpen.envs.buta import render

    return render


BUTA = GameSpec(
    name="buta",
    version=1,
    title="Buta no Shippo",
    rules=ButaRules,
    state=STATE,
    layout=LAYOUT,
    actions=(*(f"play {card}" for card in NAMES), "flip"),
    rewards=kernels.REWARDS,
    loops=Loops("buta", kernels),
    simultaneous=False,
    default_opponent="safe",
    deal_options=DEAL_OPTIONS,
    fix_deal=fix_deal,
    view=view,
    overview_layout=OVERVIEW,
    overview=overview,
    renderer=_renderer,
    statistics=STATISTICS,
    features=FEATURES,
    own_encodings=(ButaRelative, Suits),
    default_encoding="relative",
)
