"""A language model at the browser's table."""

import pigpen
from tests.play.web.helpers import Tab, table


def test_each_tab_has_its_own_conversation_with_the_model(connect):
    chats = []

    def model(messages):
        chats.append(messages)
        return "Move: flip"

    agent = pigpen.load_agent(pigpen.text_agent(model, memory="recent"), "buta")
    client = connect(*table("buta", players=2, ranks=5), [agent], seed=0)
    tabs = [Tab.open(client, "buta", cpus=[None, "model"]) for _ in range(2)]
    for tab in tabs:
        tab.play_until(lambda view: view["turn"] >= 10)
    for tab in tabs:
        assert tab.play_until()["over"]
    assert sum(len(chat) == 1 for chat in chats) == 2
    assert max(map(len, chats)) > 3
