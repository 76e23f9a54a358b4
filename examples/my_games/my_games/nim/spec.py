"""The spec of Nim, which is all that Pigpen knows of it."""

import numpy as np

from my_games.nim import display, kernels
from my_games.nim.options import MAX_PLAYERS, MAX_STICKS, NimRules
from pigpen.envs.batch.loops import Loops
from pigpen.envs.layout import Field, Layout
from pigpen.envs.spec import GameSpec
from pigpen.envs.statistics import Axis, Habit, Statistics

OBSERVATION = [
    Field("sticks", MAX_STICKS, 1, "1 for the number of sticks that are left, from one up."),
    Field("players", 1, MAX_PLAYERS, "The number of players."),
]


def locate(fields, masks):
    """For each turn: whether it has a choice, and its row and column in the grid below."""
    sticks = fields["sticks"].argmax(axis=1) + 1
    return masks.sum(axis=1) > 1, np.zeros_like(sticks), sticks % 4


TAKES_ONE = Habit(
    title="Caution",
    note="How often it takes just one stick.",
    action=0,
    rows=Axis("Turn", ("any",)),
    columns=Axis("Sticks beyond a multiple of four", ("0", "1", "2", "3")),
    locate=locate,
)

NIM = GameSpec(
    name="nim",
    version=0,
    title="Nim",
    rules=NimRules,
    state=kernels.STATE,
    loops=Loops("nim", kernels),
    simultaneous=False,
    actions=("take 1", "take 2", "take 3"),
    rewards=("win",),
    layout=Layout(seen=OBSERVATION),
    overview_layout=Layout(all=[Field("sticks", 1, MAX_STICKS, "How many sticks are left.")]),
    overview=lambda states: {"sticks": states["sticks"]},
    view=display.view,
    renderer=lambda: display,
    statistics=Statistics(TAKES_ONE),
)
