"""Nim's spec."""

import numpy as np
from PIL import Image
from pydantic import Field as Option

from pigpen.envs.batch.loops import Loops
from pigpen.envs.layout import Field, Layout
from pigpen.envs.spec import GameSpec
from pigpen.envs.statistics import Axis, Habit, Statistics
from pigpen.games.options import Rules
from tests.toy import kernels


class NimRules(Rules):
    players: int = Option(2, ge=2, le=kernels.MAX_PLAYERS)
    most: int = Option(8, ge=5, le=kernels.MOST_STICKS)

    def options(self):
        return self.model_dump()

    def write(self, state):
        state["players"], state["most"] = self.players, self.most


class Sticks:
    def text(self, view, table):
        return "|" * view["sticks"]

    def picture(self, view, table):
        return Image.new("RGB", (16, 16), (20 * view["sticks"], 0, 0))

    def describe_events(self, view, table, names):
        return []


def locate(fields, masks):
    return masks.sum(axis=1) > 1, np.zeros(len(masks), int), fields["sticks"].argmax(axis=1) // 6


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
    layout=Layout(seen=[Field("sticks", kernels.MOST_STICKS, 1, "1 for the number left.")]),
    overview_layout=Layout(all=[Field("sticks", 1, kernels.MOST_STICKS, "How many are left.")]),
    overview=lambda game: {"sticks": game["sticks"]},
    view=lambda game, seat: {"sticks": int(game["sticks"])},
    renderer=Sticks,
    statistics=Statistics(
        Habit(
            title="Caution",
            note="How often it takes one stick.",
            action=0,
            rows=Axis("Turn", ("any",)),
            columns=Axis("Sticks", ("few", "many")),
            locate=locate,
        )
    ),
)
