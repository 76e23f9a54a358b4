"""The controls round the felt: they lose no game, and give the keys back to it."""

import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.games.pig.state import LOOK
from tests.play.web.helpers import (
    DEAF_MS,
    LOW,
    PHONE,
    UPRIGHT,
    Tab,
    button,
    catch_up,
    layout_faults,
    next_step,
    open_at,
    pressed,
    table,
    wait,
)


@pytest.mark.slow
def test_nothing_throws_a_game_away_without_asking(serve, visit):
    page, _ = open_at(visit, serve(seed=2), lambda view: view["turn"] > 4)
    key = Tab.of(page).key
    button(page, "Standard").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    for clicks in ["Suit only"], ["Pig"], ["Watch"], ["New game"], ["Custom…", "Deal"]:
        for name in clicks:
            button(page, name).click()
        button(page, "Keep playing").click()
    wait(page)
    assert Tab.of(page).key == key
    button(page, "Suit only").click()
    button(page, "Leave it").click()
    expect(pressed(page, "presets")).to_have_text("Suit only")


@pytest.mark.slow
def test_the_keys_return_to_the_game_after_any_control(serve, visit):
    page, view = open_at(visit, serve(*table("buta"), seed=2))
    button(page, "How to play").press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#felt")).to_be_focused()
    picker = page.get_by_label("Agent of CPU1")
    picker.focus()
    picker.select_option("flip")
    expect(page.locator("#felt")).to_be_focused()
    picker.press("ArrowRight")
    wait(page)
    assert Tab.of(page).state["cpus"][1] == "flip"
    button(page, "Last moves").click()
    page.keyboard.press("Space")
    next_step(page)
    assert Tab.of(page).view["events"][0]["position"] == view["positions"][1]
    expect(page.locator("#moves")).to_be_hidden()
    page.keyboard.press("Tab")
    for name in "Hard", "Hard", "Mute":
        button(page, name).press("Enter")
        expect(page.locator("#felt")).to_be_focused()


@pytest.mark.slow
def test_a_stall_covers_nothing_on_a_phone_and_a_draw_is_asked_for_first(serve, visit):
    def never_touches(observation, mask):
        return LOOK

    seats = [pigpen.load_agent(cpu, "pig") for cpu in ("greedy", never_touches, never_touches)]
    page = visit(serve(*table("pig"), seats, seed=1), **PHONE)
    tab = Tab.of(page)
    tab.play_until(lambda view: view["can_touch"])
    tab.step(move="touch")
    expect(page.locator("#stall")).to_be_hidden()
    tab.play_until(lambda _: tab.state["history"]["stalled"])
    catch_up(page)
    wait(page, DEAF_MS)
    assert not layout_faults(page, LOW) + layout_faults(page, UPRIGHT)
    button(page, "Call a draw…").tap()
    assert not Tab.of(page).state["finished"]
    button(page, "Call a draw").tap()
    expect(page.locator(".result h2")).to_have_text("A draw.")
    expect(page.locator("#stall")).to_be_hidden()
