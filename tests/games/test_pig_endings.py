"""How deals of Pig end in a tie or at time up, and episodes of one deal."""

import numpy as np
import pytest

from pigpen.agents.loader import load_agent
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.pig.state import LOOK, TOUCH

PIG = get_game("pig")
ALL_FOURS = [[rank + 13 * suit for suit in range(4)] for rank in range(4)]


def losers_of_a_tie(people, **rules):
    """Who can lose when all four seats touch in the first tick."""
    losers = set()
    for seed in range(60):
        match = Match(PIG, PIG.rules.parse(rules), seed, {"hands": ALL_FOURS}, people)
        match.step(dict.fromkeys(range(4), TOUCH))
        losers.add(match.view(None)["losses"].index(1))
    return losers


def test_a_tie_among_the_last_touches_goes_to_the_person():
    assert losers_of_a_tie([2]) == {0, 1, 3}
    assert losers_of_a_tie([2], people_win_ties=False) == losers_of_a_tie(range(4)) == {0, 1, 2, 3}


def test_equal_totals_at_time_up_are_drawn_at_random():
    engine = Engine(PIG, PIG.rules.parse({}), 4000)
    engine.reset(engine.all_rows(), 0, None)
    engine.states["tick"], engine.states["moves"] = 199, LOOK
    engine.states["set_totals"][:, :4] = [400, 300, 400, 300]
    engine.advance(engine.all_rows(), 0, engine.zero_rewards())
    losers = np.bincount(engine.states["last_loser"]) / 4000
    assert losers == pytest.approx([0, 0.5, 0, 0.5], abs=0.04)


@pytest.mark.parametrize("word", ["", "PIG"])
def test_an_episode_of_one_deal_has_one_loser(word):
    table = PIG.rules.parse({"episode": "deal", "players": 5, "word": word})
    engine = Engine(PIG, table, 50)
    engine.reset(engine.all_rows(), 0, None)
    Lineup(PIG, [load_agent("greedy", "pig-v1")], np.zeros((50, 5))).play_out(engine)
    assert (engine.states["deal"] == 1).all()
    assert (np.sort(engine.win_shares()[:, :5]) == [0, 1, 1, 1, 1]).all()
    assert table.fair_share == 0.8


def test_a_table_records_only_the_endings_that_its_version_does_not_imply():
    assert "time_up" not in PIG.rules.parse({}).options()
    void = PIG.rules.parse({"time_up": "Void"})
    assert PIG.rules.parse(void.options()) == void
    assert void.label() == "4 players, time_up=void"
    assert void.same_rules(PIG.rules.parse({"episode": "deal"}))
    assert not void.same_rules(PIG.rules.parse({"pace": "free"}))
