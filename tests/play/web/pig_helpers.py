"""A tick in the browser is slow, so these tests play the dull part of a game without one."""

import pigpen
from tests.play.web.helpers import Tab, poster, table


def join(serve, visit, stop, options=None, **rules):
    """A page that joins a game against `greedy` once `stop` holds, and that game's `Tab`.

    `stop` is given a spectator's view.
    """
    store = serve(*table("pig", **rules), [pigpen.load_agent("greedy")], seed=2)
    post = poster(store.url)
    tab = Tab(post, post("open_game", {"game": "pig"}).json()["key"])
    match = store.room(tab.key).match
    tab.play_until(lambda _: stop(match.view(None)))
    return visit(store, key=tab.key, **options or {}), tab


def a_cpu_has_four(view):
    """`greedy` then touches in the next tick."""
    return any(
        len(hand) == 4 and len({card % 13 for card in hand}) == 1 for hand in view["hands"][1:]
    )


def a_paw_shows(view):
    return bool(view["touched"])
