"""A press does what the player meant: it reaches no new button, and plays what is highlighted."""

import pytest
from playwright.sync_api import expect

import pigpen
from tests.play.web.helpers import (
    DEAF_MS,
    SIDEWAYS,
    UPRIGHT,
    Tab,
    button,
    catch_up,
    centre,
    layout_faults,
    next_step,
    open_at,
    shown_step,
    table,
    until_the_deal_ends,
    wait,
)


@pytest.mark.slow
def test_a_late_press_does_not_start_the_next_deal(sit):
    page = sit(word="PIG")
    page.keyboard.press("Enter")
    sizes, noses = [SIDEWAYS, UPRIGHT, page.viewport_size], []
    for size in sizes:
        assert not layout_faults(page, size)
        noses.append(centre(page.locator(".nose")))
    until_the_deal_ends(page)
    next_deal = centre(button(page, "Next deal"))
    wait(page, 1000)
    for press in 2 * [lambda: page.mouse.click(*next_deal), lambda: page.keyboard.press("Space")]:
        press()  # Hammering goes on well past the time for which one press is dropped.
        wait(page, 390)
        expect(button(page, "Next deal")).to_be_disabled()
    wait(page, DEAF_MS)
    for size, nose in zip(sizes, noses, strict=True):
        assert not layout_faults(page, size)
        page.mouse.click(*nose)
        assert page.is_visible(".banner")
    page.mouse.click(*next_deal)
    assert not page.is_visible(".banner")


@pytest.mark.slow
def test_a_double_click_is_one_press_whatever_comes_under_it(serve, visit):
    page = visit(serve(*table("buta", ranks=2), [pigpen.load_agent("flip")], seed=1))
    button(page, "Watch").click()
    expect(page.locator(".picker")).to_have_count(4)
    key, skip = Tab.of(page).key, centre(button(page, "Skip to the end"))
    page.mouse.click(*skip)
    expect(page.locator(".result")).to_be_visible()
    assert page.evaluate("(at) => !!document.elementFromPoint(...at).closest('#watch')", skip)
    wait(page, 600)  # So slow a second click is no double click, but Watch has only just come.
    page.mouse.click(*skip)
    page.mouse.click(*centre(button(page, "Play again")))
    wait(page, DEAF_MS)
    assert Tab.of(page).key == key

    x, y = centre(button(page, "Play again"))
    page.evaluate("() => { window.clicks = 0; felt.addEventListener('click', () => clicks++); }")
    page.mouse.click(x, y)
    expect(page.locator(".result")).to_have_count(0)
    page.mouse.click(x, y)
    assert page.evaluate("clicks") == 1


@pytest.mark.slow
def test_space_plays_the_card_that_is_highlighted(serve, visit):
    store = serve(*table("buta", players=2), [pigpen.load_agent("flip")], seed=2)
    page, view = open_at(visit, store, lambda view: len(view["hand"]) > 3)
    chosen = page.locator(".chosen .card")

    def space_plays(card):
        expect(chosen).to_have_attribute("data-card", str(card))
        page.keyboard.press("Space")
        next_step(page)
        assert Tab.of(page).view["events"][0] == {"type": "play", "seat": 0, "card": card}
        while not page.is_visible(".your-turn"):
            next_step(page)

    page.locator(".held").nth(2).hover()
    page.locator(".pile").hover(force=True)
    expect(chosen).to_have_count(0)
    page.locator(".held").nth(1).hover()
    space_plays(view["hand"][1])
    page.locator(".pile").hover(force=True)
    page.keyboard.press("ArrowLeft")
    card = int(chosen.get_attribute("data-card"))
    page.locator(".pile").hover(position={"x": 5, "y": 5}, force=True)
    page.locator("h1").hover()
    space_plays(card)


@pytest.mark.slow
def test_a_kept_move_of_pig_is_replaced_or_taken_back(sit):
    page = sit(pace="free")
    page.keyboard.press("Enter")
    slots, press = page.locator(".four .slot"), page.keyboard.press

    def wishes():
        return page.locator(".slot").evaluate_all(
            "all => all.slice(1).flatMap((one, index) => one.matches('.wished') ? [index] : [])"
        )

    slots.nth(2).hover()
    press("Space")
    press("d")
    assert wishes() == [2, 4]
    press("ArrowLeft")
    press("Space")
    assert wishes() == [1, 4]
    page.click(".waiting .slot")
    assert wishes() == [1]
    slots.nth(1).click()
    assert wishes() == []
    for key in "4", "d", "Escape":
        press(key)
    next_step(page)
    assert (wishes(), shown_step(page), len(Tab.of(page).view["hand"])) == ([], 1, 4)


def test_a_click_plays_the_lit_card_after_a_take_has_moved_the_hand_under_the_mouse(serve, visit):
    def can_take_many(view):
        return view["matching"] and view["pile_size"] > 2 and len(view["hand"]) > 3

    store = serve(*table("buta", players=2), [pigpen.load_agent("flip")], seed=2)
    page, view = open_at(visit, store, can_take_many)
    mouse = centre(page.locator(f'.held [data-card="{view["matching"][0]}"]'))
    page.mouse.click(*mouse)
    next_step(page)
    Tab.of(page).play_until(lambda view: view["mover"] == 0)
    catch_up(page)
    under_mouse = page.evaluate(
        "(at) => document.elementFromPoint(...at).closest('.card').dataset.card", mouse
    )
    assert under_mouse != str(view["matching"][0])
    assert page.get_attribute(".chosen .card", "data-card") == under_mouse

    def click_without_moving():
        wait(page, 2000)
        page.mouse.down()
        page.mouse.up()
        wait(page, 1)

    page.keyboard.press("ArrowLeft")  # With another card lit, a click only lights its own.
    step = shown_step(page)
    click_without_moving()
    assert shown_step(page) == step
    click_without_moving()
    assert Tab.of(page).view["events"][0] == {"type": "play", "seat": 0, "card": int(under_mouse)}
