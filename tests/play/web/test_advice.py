"""What the Coach tells a person in Buta no Shippo."""

import pigpen
from pigpen.arena.buta.review.habits import WHY_TAKE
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
