"""Pig in a real browser. The page's clock is stopped, so that the tests decide who is quick."""

from collections import Counter
from itertools import combinations

import pytest
from playwright.sync_api import expect

import pigpen
from tests.play.web.helpers import (
    PHONE,
    Tab,
    button,
    fits_the_screen,
    next_step,
    saved_match,
    shown_step,
    table,
)

WHAT_IS_SHOWN = """() => ({
    step: +felt.dataset.step,
    over: !!document.querySelector(".result"),
    held: !!document.querySelector(".banner button"),
    playing: !!document.querySelector(".playing"),
    noses: [...document.querySelectorAll(".seat.touched")].map((seat) => +seat.dataset.seat),
    hand: [...document.querySelectorAll(".four .slot")].map((slot) => slot.dataset.holds),
})"""


@pytest.fixture
def sit(serve, visit):
    def start(seed=1, options=None, **rules):
        house = serve(*table("pig", **rules), [pigpen.load_agent("greedy")], seed=seed)
        return visit(house, clock=True, **options or {})

    return start


def play(page, *, go_on, pass_card, draw, touch):
    """Play a match from what the page shows: collect a rank, and follow any nose at once."""
    while not (shown := page.evaluate(WHAT_IS_SHOWN))["over"]:
        assert shown["step"] < 500, "the match does not end"
        if shown["held"]:
            page.clock.run_for(1000)
            go_on()
            continue
        ranks = [int(card) % 13 for card in shown["hand"] if card]
        if not shown["playing"] or 0 in shown["noses"]:
            pass
        elif shown["noses"] or ranks == ranks[:1] * 4:
            touch()
        elif len(ranks) == 4:
            pass_card(ranks.index(Counter(ranks).most_common()[-1][0]))
        else:
            draw()
        next_step(page)


def check_result(page, folder):
    match = saved_match(page, page.locator(".result").get_by_text("Save replay"), folder)
    winners = match.view(None)["winners"]
    rows = page.locator(".result .won").all()
    assert [int(row.get_attribute("data-seat")) for row in rows] == winners
    assert page.locator(".seat.out").count() == match.table.players - 2
    return winners


def pointer(page):
    return {
        "go_on": lambda: page.click(".banner button"),
        "pass_card": lambda slot: page.locator(".four .slot").nth(slot).click(),
        "draw": lambda: page.click(".waiting .slot"),
        "touch": lambda: button(page, "Touch nose").click(),
    }


def test_a_quick_player_wins_a_whole_match_by_pointer(sit, tmp_path):
    page = sit(seed=3, pace="free")  # Even the quickest can lose a tie, which this seed spares.
    play(page, **pointer(page))
    assert 0 in check_result(page, tmp_path)


def test_a_whole_match_passing_together_by_keyboard(sit, tmp_path):
    page = sit(players=3, word="P")
    press = page.keyboard.press

    def pass_card(slot):
        press("ArrowRight")
        while "chosen" not in page.locator(".four .slot").nth(slot).get_attribute("class"):
            press("ArrowLeft")
        press("Space")

    play(
        page, go_on=lambda: press("Enter"), pass_card=pass_card, draw=None, touch=lambda: press("t")
    )
    assert 0 in check_result(page, tmp_path)
    expect(page.locator(".seat.out .earned")).to_have_text("P")


def test_a_player_who_never_touches_loses_and_watches_the_rest(sit, tmp_path):
    page = sit(pace="free")
    play(page, **pointer(page) | {"touch": lambda: None})
    assert 0 not in check_result(page, tmp_path)


def test_passing_and_drawing_show_the_cards_on_either_side(sit):
    page = sit(pace="free")
    before = Tab.of(page).view
    expect(page.locator(".seat.deals")).to_have_attribute("data-seat", str(before["dealer"]))
    page.keyboard.press("Enter")
    card = page.locator(".four .slot").nth(1).get_attribute("data-holds")
    page.keyboard.press("2")
    next_step(page)
    expect(page.locator(".passed .card")).to_have_attribute("data-card", card)
    while page.is_visible(".passed .card") or not page.is_visible(".waiting .card"):
        view = Tab.of(page).view
        assert page.is_visible(".passed .card") == (view["passed"] is not None)
        assert page.is_visible(".waiting .card") == view["card_waiting"]
        next_step(page)
    page.keyboard.press("d")
    next_step(page)
    drawn = Tab.of(page).view["received"]
    expect(page.locator(".four .slot").nth(1)).to_have_attribute("data-holds", str(drawn))


def test_a_false_touch_locks_the_button_for_a_second(sit):
    page = sit()
    page.keyboard.press("Enter")
    page.keyboard.press("t")
    page.clock.run_for(990)
    expect(page.locator(".nose")).to_have_attribute("aria-disabled", "true")
    page.clock.run_for(20)
    expect(page.locator(".nose")).to_have_attribute("aria-disabled", "false")


def test_hammering_never_touches_and_only_screen_readers_are_told_of_a_nose(sit):
    page = sit(seed=2, players=6, notice_looking=0, notice_busy=0)
    page.keyboard.press("Enter")

    def hammer_for_a_tick():
        step = shown_step(page)
        page.keyboard.press("1")
        while shown_step(page) == step:
            page.keyboard.press("t")
            page.clock.run_for(400)

    while not page.locator(".touched").count():
        hammer_for_a_tick()
    expect(page.get_by_role("log")).to_contain_text("touches its nose")
    assert "nose" not in page.inner_text("#status")
    for _ in range(3):
        hammer_for_a_tick()
    assert 0 not in Tab.of(page).view["touched"]
    page.keyboard.press("p")
    page.clock.run_for(1000)
    page.keyboard.press("t")
    next_step(page)
    assert 0 in Tab.of(page).view["touched"]


@pytest.mark.parametrize(("speed", "tick_ms"), [("1", 2400), ("5", 420)])
def test_the_speed_sets_the_length_of_a_tick(sit, speed, tick_ms):
    page = sit()
    page.get_by_label("Speed", exact=True).fill(speed)
    page.evaluate(
        """() => {
            const send = fetch;
            window.fetch = (...request) => ((window.sentAt ??= Date.now()), send(...request));
        }"""
    )
    start = page.evaluate("Date.now()")
    button(page, "Start").click()
    next_step(page)
    assert page.evaluate("sentAt") - start == tick_ms


@pytest.mark.parametrize("options", [PHONE, {}], ids=["phone", "desktop"])
def test_thirteen_seats_fit_without_overlap(sit, options):
    page = sit(players=13, word="DONKEY", pace="free", options=options)
    expect(page.locator(".circle .name")).to_have_text([f"CPU{seat}" for seat in range(1, 13)])
    page.wait_for_selector('.circle[style*="--scale"]')
    boxes = [seat.bounding_box() for seat in page.locator(".seat").all()]
    for one, other in combinations(boxes, 2):
        assert any(
            min(one[at] + one[size], other[at] + other[size]) - max(one[at], other[at]) < 1
            for at, size in [("x", "width"), ("y", "height")]
        )
    assert min(face.bounding_box()["width"] for face in page.locator(".face").all()) >= 40
    assert fits_the_screen(page)
