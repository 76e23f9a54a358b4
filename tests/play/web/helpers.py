"""Speaking to the server as the page does, and driving the page as a player does."""

import random
from pathlib import Path

import httpx

from pigpen.envs.registry import get_game
from pigpen.envs.replay import load_replay, replay_steps

TIMEOUT = 180  # seconds; a first game compiles the rules, perhaps on a busy machine
# The servers speak plain HTTP, so `verify=False` only saves loading the certificates.
CLIENT_OPTIONS = {"timeout": TIMEOUT, "trust_env": False, "verify": False}
_CLIENT = httpx.Client(**CLIENT_OPTIONS)
DEAF_MS = 1200  # A button that the game has just brought takes no press for this long.
JSON = {"Content-Type": "application/json"}
UPRIGHT = {"width": 360, "height": 640}
SIDEWAYS = {"width": 640, "height": 360}
LOW = {"width": 568, "height": 280}  # This is a small sideways phone that shows its address bar.
PHONE = {"viewport": UPRIGHT, "has_touch": True, "is_mobile": True}
# The page lays itself out when its size is observed, and a new observer is told after it.
AFTER_LAYOUT = """() => new Promise((resolve) => new ResizeObserver((_, observer) => {
    observer.disconnect();
    resolve(settled());
}).observe(document.body))"""


def table(game, **rules):
    """The first two arguments of a `GameStore`."""
    return get_game(game), get_game(game).rules.parse(rules)


def poster(url):
    """A function that sends a message to a route of the server at `url`."""
    return lambda route, message: _CLIENT.post(f"{url.rstrip('/')}/api/{route}", json=message)


class Tab:
    """One game, spoken to as the page speaks to it."""

    def __init__(self, post, key):
        self.post, self.key = post, key
        self.state = self.send("look").json()

    @classmethod
    def open(cls, client, game, **wish):
        answer = client.post("open_game", json={"game": game, **wish})
        assert answer.status_code == 200, answer.text
        return cls(lambda route, message: client.post(route, json=message), answer.json()["key"])

    @classmethod
    def of(cls, page):
        return cls(poster(page.url), page.evaluate("JSON.parse(sessionStorage.pigpen).key"))

    @property
    def view(self):
        return self.state["view"]

    def send(self, route, **message):
        return self.post(f"rooms/{self.key}/{route}", message)

    def ask(self, route, coach):
        return self.send(route, coach=coach, step=self.state["step"]).json()

    def step(self, **move):
        self.state = self.send("step", step=self.state["step"], **move).json()
        assert "error" not in self.state
        return self.state

    def play_until(self, stop=lambda view: False):
        """The player, if there is one, makes the plainest moves that there are."""
        while not self.state["finished"] and not stop(self.view):
            assert self.step(**_plain_move(self.view))["step"] < 2000, "the game does not end"
        return self.view


def _plain_move(view):
    if "mover" in view:
        mine = view["mover"] == view["seat"]
        return {"move": "flip", "which": view["positions"][-1]} if mine else {}
    if view["seat"] not in view["seats"]:
        return {}
    if view["can_pass"]:
        return {"move": "pass", "which": random.Random(view["tick"]).choice(view["hand"])}
    return {"move": "draw" if view["can_draw"] else "wait"}


def open_at(visit, store, stop=lambda view: True, **options):
    """A game of Buta no Shippo, at the player's first turn for which `stop` holds."""
    post = poster(store.url)
    tab = Tab(post, post("open_game", {"game": "buta"}).json()["key"])
    view = tab.play_until(lambda view: view["mover"] == 0 and stop(view))
    assert not view["over"]
    return visit(store, key=tab.key, **options), view


def pressed(page, group):
    return page.locator(f"#{group} [aria-pressed=true]")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def full_speed(page):
    """Let the clock run, and the CPUs play without a pause."""
    page.clock.resume()
    page.get_by_label("Speed", exact=True).fill("7")
    page.focus("#felt")


def shown_step(page):
    return int(page.get_attribute("#felt", "data-step"))


def wait(page, ms=0):
    """Let the page finish what it is asking the server, and then let its clock run."""
    page.evaluate("settled()")
    if ms:
        page.clock.fast_forward(ms)  # Timers that are due fire once, at the end of the jump.
        page.evaluate("settled()")


def next_step(page):
    """Let the clock run until the page has shown one more step."""
    before = shown_step(page)
    for _ in range(20):
        wait(page, 1000)
        if shown_step(page) != before:
            return
    raise AssertionError("the game does not move")


def until_the_deal_ends(page):
    """Start a deal of Pig, pass cards, and never touch."""
    page.keyboard.press("Enter")
    for _ in range(100):
        page.keyboard.press("1")
        next_step(page)
        if page.is_visible(".banner"):
            return Tab.of(page).state["history"]["recent"][-1]["events"][-1]
    raise AssertionError("the deal does not end")


def reload(page):
    page.reload()
    page.wait_for_selector("#felt[data-step]")


def catch_up(page):
    """Show the moves that a `Tab` has made. This is much cheaper than a reload."""
    page.evaluate("import('./session.js').then(({session}) => session.driver.send('look'))")


def press_buttons(page, *names):
    """Press these in turn, too slowly for a double click."""
    for name in names:
        button(page, name).click()
        wait(page, 400)


def saved_match(page, save_button, folder):
    """Download the replay, and return the match at its end, as the rules play it."""
    with page.expect_download() as download:
        save_button.click()
    download.value.save_as(folder / "replay.json")
    *_, match = replay_steps(load_replay(folder / "replay.json"))
    return match


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def layout_faults(page, size=None):
    """What is off the screen, clipped, broken or on top of something else, as sentences."""
    if size:
        page.set_viewport_size(size)
    page.evaluate(AFTER_LAYOUT)
    return page.evaluate(Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8"))
