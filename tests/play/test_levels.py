"""Pig's levels, against the simulated person of the benchmark, on deals of their own."""

import numpy as np
import pytest

import pigpen
from benchmarks.levels import cpu_touched_first, deal_seconds, win_shares
from pigpen.envs.registry import get_game
from pigpen.play.live_game import warns_of
from pigpen.play.pig.levels import LEVELS
from pigpen.play.web.rooms import LiveRoom

PIG = get_game("pig")
TABLE = PIG.rules.parse({"pace": "free"})


def test_easy_gives_more_than_a_fair_share_normal_about_that_and_hard_less():
    easy, normal, hard = (
        win_shares(TABLE, level, seed=2_000_000, games=400).mean() - TABLE.fair_share
        for level in LEVELS.values()
    )
    assert easy > 0.1 > normal > -0.1 > hard


@pytest.mark.parametrize("pace", ["free", "together"])
def test_easy_cpus_end_a_deal_by_themselves_and_still_mostly_lose(pace):
    trial = TABLE.changed({"pace": pace}), LEVELS["easy"], 2_000_000, 400
    assert np.median(deal_seconds(*trial)) < 120
    assert cpu_touched_first(*trial).mean() > 0.2
    assert win_shares(*trial).mean() > 0.8


def test_a_level_makes_no_model_untrained_but_other_chances_do():
    champion = pigpen.load_agent("champion-v1", "pig")
    assert not any(warns_of(champion, TABLE.changed(one["rules"])) for one in LEVELS.values())
    assert warns_of(champion, TABLE.changed({"speed": 0.1}))


def test_slow_cpus_are_no_stall():
    table = TABLE.changed({"players": 9})
    room = LiveRoom(PIG, table, [pigpen.load_agent("watcher")] * 9, seed=0)
    while not room.state()["view"]["deal"]:
        assert not room.state()["history"]["stalled"]
        room.play(None, 0)
    assert room.step > 100
