"""What the Coach tells a person in Buta no Shippo."""

import copy

import pigpen
from pigpen.arena.buta.review.reasons import WHY_TAKE
from tests.play.web.helpers import Tab, table


def test_advice_to_take_the_pile_comes_with_its_reason(connect):
    def taker(observation, mask):
        top = pigpen.decode("buta", observation)["top"].argmax()
        return next(card for card in range(52) if mask[card] and card // 13 == top // 13)

    rules = table("buta", players=3, match="suit")
    tab = Tab.open(
        connect(*rules, [pigpen.load_agent(taker, "buta")], seed=2),
        "buta",
        cpus=[None, "flip", "flip"],
    )
    tab.play_until(lambda view: view["mover"] == 0 and view["matching"])
    assert tab.ask("advice", "taker")["advice"]["why"] == WHY_TAKE
    assert tab.ask("advice", "safe")["advice"]["why"] is None


def test_an_agent_without_win_chances_says_so_in_a_players_words(connect):
    tab = Tab.open(connect(*table("buta", players=2), seed=0), "buta", watch=True)
    said = tab.ask("move_values", "safe")["error"]
    assert said == "safe gives no win chances. Choose champion to see them."


def test_the_review_judges_by_the_open_coach_if_that_gives_win_chances(connect):
    mine = copy.copy(pigpen.load_agent("champion", "buta"))
    mine.name = "mine"
    client = connect(*table("buta", players=3, ranks=2), [mine], seed=0)
    tab = Tab.open(client, "buta", cpus=[None, "flip", "flip"])
    tab.play_until()
    for coach, judge in ("mine", "mine"), ("safe", "champion"), (None, "champion"):
        assert tab.send("review", coach=coach).json()["estimated_by"] == judge
    assert "unknown agent" in tab.send("review", coach="nobody").json()["error"]
