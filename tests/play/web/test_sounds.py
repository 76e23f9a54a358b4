"""Which sound the page makes at which event, as heard from the oscillators that it starts."""

import pytest
from playwright.sync_api import expect

import pigpen
from tests.play.web.helpers import DEAF_MS, Tab, button, next_step, reload, table, wait

# Each sound is known by its first pitch, in hertz.
SOUNDS = {520: "card", 500: "touch", 150: "oink", 400: "joker", 523: "win", 392: "end"}
EFFECTS = {"take": "oink", "joker": "joker"}
LISTEN = """() => {
    window.pitches = [];
    const [{setValueAtTime}, {start}] = [AudioParam.prototype, OscillatorNode.prototype];
    AudioParam.prototype.setValueAtTime = function (value, time) {
        this.first ??= value;
        return setValueAtTime.call(this, value, time);
    };
    OscillatorNode.prototype.start = function (time) {
        pitches.push(this.frequency.first);
        window.audio = this.context;
        start.call(this, time);
    };
}"""


def listen(page):
    """A function that gives the sounds since it was last called."""
    page.add_init_script(f"({LISTEN})()")
    page.evaluate(LISTEN)
    return lambda: [SOUNDS[one] for one in page.evaluate("pitches.splice(0)") if one in SOUNDS]


def flipping_duel(serve, visit, seed):
    rules = table("buta", players=2, ranks=2, jokers=2)
    return visit(serve(*rules, [pigpen.load_agent("flip", "buta")], seed=seed))


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "last"), [(3, "win"), (0, "end")])
def test_each_card_of_buta_no_shippo_has_one_sound_and_so_has_the_result(serve, visit, seed, last):
    page = flipping_duel(serve, visit, seed)
    heard, played = listen(page), []
    while not page.is_visible(".result"):
        page.keyboard.press("Space")
        next_step(page)
        view = Tab.of(page).view
        event = view["events"][-1]
        sound = EFFECTS[event["type"]] if event.get("cards") else "card"
        played.append(sound)
        assert heard() == ([sound, last] if view["over"] else [sound])
    assert set(played) == {"card", "oink", "joker"}
    assert (view["places"][0] == 1) == (last == "win")
    if last == "end":
        reload(page)  # The result shows again, but it is no news.
        assert heard() == []


def test_mute_silences_all_and_sound_comes_back_after_the_system_has_stopped_it(serve, visit):
    page = flipping_duel(serve, visit, 3)
    heard = listen(page)
    for sounds in 0, 1:
        page.keyboard.press("m")
        page.keyboard.press("Space")
        next_step(page)
        assert len(heard()) == sounds
    page.evaluate("audio.suspend()")  # An iPhone does this when its screen locks.
    page.evaluate("() => { audio.onstatechange = () => (felt.dataset.audio = audio.state); }")
    page.keyboard.press("Space")
    expect(page.locator("#felt")).to_have_attribute("data-audio", "running")
    next_step(page)
    assert len(heard()) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("touches", "deal", "last"), [(True, "card", "win"), (False, "oink", "end")]
)
def test_in_pig_no_sound_tells_of_anothers_nose(sit, touches, deal, last):
    page = sit(seed=3, players=3, notice_looking=0.2, notice_busy=0.2)
    heard = listen(page)
    button(page, "Start").click()
    page.keyboard.press("t")
    assert heard() == []  # That touch was too soon.
    while not page.locator(".touched").count():
        page.keyboard.press("1")
        next_step(page)
        passed = any(event["type"] == "pass" for event in Tab.of(page).view["events"])
        assert heard() == (["card"] if passed else [])
    assert not page.is_visible(".banner")
    page.keyboard.press("Escape")
    if touches:
        page.keyboard.press("t")
        assert heard() == ["touch"]
    while not page.is_visible(".banner"):
        assert heard() == []
        next_step(page)
    assert heard() == [deal]
    wait(page, DEAF_MS)
    button(page, "See the result").click()
    assert heard() == [last]
