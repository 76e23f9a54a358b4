"""What the page does round either game."""

import pytest
from playwright.sync_api import expect

from pigpen.envs.registry import get_game
from pigpen.envs.replay import count_steps
from tests.play.endings import ENDINGS
from tests.play.helpers import cpu_game, play_until
from tests.play.web.helpers import (
    Tab,
    button,
    catch_up,
    centre,
    next_step,
    saved_match,
    shown_step,
    wait,
)


@pytest.mark.slow
def test_saving_in_the_middle_asks_first_and_ends_the_game(serve, visit, tmp_path):
    page = visit(serve(seed=2))
    Tab.of(page).play_until(lambda view: view["turn"] == 5)
    catch_up(page)
    page.click("#save")
    button(page, "Keep playing").click()
    assert not Tab.of(page).state["finished"]
    page.click("#save")
    assert len(saved_match(page, button(page, "End and save"), tmp_path).record.moves) == 5
    expect(page.locator(".result")).to_contain_text("not played to the end")


@pytest.mark.slow
def test_watching_pig_can_be_paused_stepped_and_skipped_to_the_end(sit):
    page = sit()
    button(page, "Watch").click()
    expect(page.locator(".picker")).to_have_count(4)
    next_step(page)
    button(page, "Pause").click()
    wait(page, 60_000)
    button(page, "Step").click()
    expect(page.locator("#felt")).to_have_attribute("data-step", "2")
    wait(page, 60_000)
    assert Tab.of(page).state["step"] == 2
    button(page, "Skip to the end").click()
    expect(page.locator(".result .won").first).to_be_visible()


@pytest.mark.parametrize("game", ["buta", pytest.param("pig", marks=pytest.mark.slow)])
def test_a_replay_is_stepped_through_both_ways(serve, visit, game):
    record = play_until(cpu_game(game)).record
    page = visit(serve(get_game(game), replay=record))
    last = count_steps(record)
    expect(button(page, "New game")).to_be_hidden()
    expect(page.locator(".agent")).to_have_text(["random"] * 4)
    expect(page.locator(".picker")).to_have_count(0)
    for key, step in ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1):
        page.keyboard.press(key)
        expect(page.locator("#position-text")).to_have_text(f"{step} / {last}")
    slider = page.get_by_label("Position").bounding_box()
    page.mouse.move(*centre(page.get_by_label("Position")))
    page.mouse.down()
    wait(page)
    assert abs(shown_step(page) - last / 2) <= 1  # The game has moved before the slider is let go.
    page.mouse.move(slider["x"] + slider["width"], slider["y"], steps=5)
    wait(page)
    assert shown_step(page) == last
    page.mouse.up()
    expect(page.locator(".result .won").first).to_be_visible()
    button(page, "Step back").click()
    expect(page.locator(".result")).to_have_count(0)
    assert shown_step(page) == last - 1


@pytest.mark.slow
def test_every_ending_has_its_result_card(serve, visit):
    store = serve(replay=cpu_game("buta").match.record)
    page = visit(store)
    for ending in ENDINGS.values():
        store.replay = ending.play().record
        page.evaluate("import('/session.js').then(({start}) => start())")
        last = count_steps(store.replay)
        page.get_by_label("Position").fill(str(last - 1))
        wait(page)
        page.evaluate("import('/session.js').then(({session}) => session.driver.pause(false))")
        next_step(page)  # Played and not sought, so that the table tells how the deal ended.
        wait(page, 60_000)
        expect(page.locator(".result")).to_contain_text(ending.page)
