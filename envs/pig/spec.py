"""The spec of Pig."""

from pigpen.envs.batch.loops import Loops
from pigpen.envs.encodings.pig_relative import PigRelative
from pigpen.envs.pig import kernels
from pigpen.envs.pig.features import FEATURES
from pigpen.envs.pig.observation import LAYOUT, OVERVIEW, overview
from pigpen.envs.pig.statistics import STATISTICS
from pigpen.envs.spec import GameSpec, Renderer
from pigpen.games.cards import RANKS
from pigpen.games.pig.deals import DEAL_OPTIONS, fix_deal
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import STATE
from pigpen.games.pig.view import view


def _renderer() -> Renderer:
    from pigpen.envs.pig import render

    return render


PIG = GameSpec(
    name="pig",
    version=1,
    title="Pig",
    rules=PigRules,
    state=STATE,
    layout=LAYOUT,
    actions=(*(f"pass {rank}" for rank in RANKS), "look", "touch", "draw"),
    rewards=kernels.REWARDS,
    loops=Loops("pig", kernels),
    simultaneous=True,
    default_opponent="greedy",
    deal_options=DEAL_OPTIONS,
    fix_deal=fix_deal,
    view=view,
    overview_layout=OVERVIEW,
    overview=overview,
    renderer=_renderer,
    statistics=STATISTICS,
    features=FEATURES,
    own_encodings=(PigRelative,),
    default_encoding="relative",
)
