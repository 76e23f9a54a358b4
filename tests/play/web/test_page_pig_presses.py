"""What a press means in Pig when it comes early, late, or just before a reload."""

import pytest
from playwright.sync_api import expect

from benchmarks.levels import TICK_MS
from tests.play.web.helpers import DEAF_MS, Tab, next_step, reload, wait
from tests.play.web.pig_helpers import a_cpu_has_four, a_paw_shows, join


def slot(page, index):
    return page.locator(".four .slot").nth(index)


def shown_hand(page):
    return page.locator(".four .slot").evaluate_all("all => all.map((one) => one.dataset.holds)")


def own_events(page):
    """Each move that the person has made lately, as `(type, card)`."""
    recent = Tab.of(page).state["history"]["recent"]
    events = [event for tick in recent for event in tick["events"] if event["type"] != "deal_end"]
    return [(event["type"], event.get("card")) for event in events]


def passed_cards(page):
    return [str(card) for kind, card in own_events(page) if kind == "pass"]


def go_on(page):
    page.keyboard.press("Enter")
    expect(page.locator(".banner")).to_be_hidden()


def test_a_card_that_is_tapped_while_holding_three_is_passed_after_the_draw(sit):
    page = sit(pace="free", speed=1)
    go_on(page)
    hand = shown_hand(page)
    page.keyboard.press("1")
    next_step(page)
    slot(page, 2).click()
    slot(page, 0).click()  # This slot is empty, so it changes nothing.
    expect(slot(page, 2)).to_contain_class("wished")
    page.click(".waiting .slot")
    for _ in range(3):
        next_step(page)
    assert passed_cards(page) == [hand[0], hand[2]]


@pytest.mark.slow
def test_a_card_that_comes_too_late_to_replace_a_pass_is_not_passed_as_well(sit):
    page = sit(players=6)
    go_on(page)
    hand, held = shown_hand(page), []
    page.route("**/step", lambda request: held.append(request), times=1)
    slot(page, 0).click()
    with page.expect_request("**/step"):
        page.clock.fast_forward(TICK_MS)
    slot(page, 2).click()
    held[0].continue_()
    for _ in range(2):
        next_step(page)
    assert passed_cards(page) == [hand[0]]
    expect(page.locator(".wished")).to_have_count(0)
    expect(page.get_by_role("log")).to_contain_text("Too late")


@pytest.mark.slow
def test_a_reload_keeps_the_order_of_the_hand_and_the_waiting_moves(serve, visit):
    page, _ = join(serve, visit, a_paw_shows, players=6, notice_looking=0, notice_busy=0)
    go_on(page)
    for _ in range(10):
        page.keyboard.press("1")
        next_step(page)
        if (hand := shown_hand(page)) != sorted(hand, key=lambda card: int(card) % 13):
            break
    else:
        pytest.fail("the hand stays in the order of a new one")
    for key in "3t":
        page.keyboard.press(key)
    reload(page)
    wait(page, DEAF_MS)
    go_on(page)
    assert shown_hand(page) == hand
    expect(slot(page, 2)).to_contain_class("wished")
    expect(page.locator(".nose")).to_contain_class("pressed")
    next_step(page)
    assert own_events(page)[-1] == ("touch", None)


@pytest.mark.slow
def test_a_lock_that_ended_long_before_the_deal_is_not_blamed(serve, visit):
    page, _ = join(serve, visit, a_cpu_has_four, word="PIG", notice_looking=0.1, notice_busy=0.1)
    go_on(page)
    page.keyboard.press("t")
    wait(page, TICK_MS)
    expect(page.locator(".seat.touched")).to_have_count(1)
    page.keyboard.press("t")  # This touch would be allowed, but for the lock.
    ticks = 0
    while not page.is_visible(".banner") and ticks < 100:
        page.keyboard.press("1")
        next_step(page)
        ticks += 1
    assert ticks > 2
    assert "You did not touch in time." in page.inner_text(".banner")


def test_a_lock_that_lost_the_deal_is_blamed_even_after_a_reload(serve, visit):
    page, _ = join(serve, visit, a_cpu_has_four, word="PIG", notice_looking=1, notice_busy=1)
    go_on(page)
    for _ in range(2):
        page.keyboard.press("t")
        wait(page, TICK_MS)
    expect(page.locator(".banner")).to_contain_text("your nose was locked")
    summary = page.inner_text(".banner")
    reload(page)
    assert page.inner_text(".banner") == summary
