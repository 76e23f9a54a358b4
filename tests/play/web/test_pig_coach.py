"""What the Coach of Pig tells a person."""

import pytest

import pigpen
from pigpen.games.pig.state import TOUCH, WAIT
from pigpen.play.live_game import LiveGame
from pigpen.play.web.pig import advice
from tests.play.web.helpers import Tab, table


def pig_game(seed, **rules):
    game, rules = table("pig", players=4, episode="deal", **rules)
    return LiveGame(game, rules, [None, *[pigpen.load_agent("greedy", "pig")] * 3], seed)


def likeliest(moves):
    return max(moves, key=lambda move: move["chance"])["action"]


@pytest.mark.parametrize("pace", ["free", "together"])
@pytest.mark.parametrize("name", ["champion", "watcher", "random"])
def test_a_person_who_follows_the_advice_collects_four_of_a_kind(name, pace):
    coach, ranks_at_a_touch = pigpen.load_agent(name, "pig"), set()
    for seed in range(4):
        live = pig_game(seed, pace=pace)
        for _ in range(400):
            if live.match.over:
                break
            moves = advice(live.match, 0, coach)["moves"]
            assert sum(move["chance"] for move in moves) == pytest.approx(1)
            assert {move["name"] for move in moves} <= {"pass", "draw", "touch", "wait"}
            assert all(live.match.allowed(0, move["action"]) for move in moves)
            if likeliest(moves) == TOUCH:
                ranks_at_a_touch.add(len({card % 13 for card in live.match.view(0)["hand"]}))
            live.step({0: likeliest(moves)})
        assert live.match.over
    assert ranks_at_a_touch == {1}


def test_the_advice_is_the_same_when_a_paw_shows_and_says_so():
    live, coach = pig_game(1, pace="free"), pigpen.load_agent("champion", "pig")
    while not live.match.view(0)["can_touch"]:
        live.step({0: likeliest(advice(live.match, 0, coach)["moves"])})
    view, with_a_paw = live.match.view(0), advice(live.match, 0, coach)
    assert view["touched"]
    assert len({card % 13 for card in view["hand"]}) > 1
    states = live.match.states
    states["touched"] = states["noticed"] = 0
    states["options"][0, 0] &= ~(1 << TOUCH)
    assert advice(live.match, 0, coach) == with_a_paw
    assert TOUCH not in [move["action"] for move in with_a_paw["moves"]]
    assert "does not watch the noses" in with_a_paw["why"]


def test_a_spectator_is_told_the_agents_own_moves_and_there_is_no_review(connect):
    tab = Tab.open(connect(*table("pig")), "pig", watch=True)
    moves = tab.ask("advice", "watcher")["advice"]["moves"]
    assert {move["name"]: move["chance"] for move in moves}["look"] == 1
    assert WAIT not in [move["action"] for move in moves]
    assert tab.ask("move_values", "watcher") == {"error": "there is no move to value now"}
    tab.send("give_up")
    assert tab.send("review").json() == {"error": "Pig has no Review"}
