"""Small screens. Pig's own are in test_page_pig.py."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import pigpen
from tests.play.helpers import cpu_game, play_until, write_cpu
from tests.play.web.helpers import (
    LOW,
    PHONE,
    SIDEWAYS,
    UPRIGHT,
    Tab,
    button,
    catch_up,
    centre,
    layout_faults,
    next_step,
    open_at,
    table,
    wait,
)

COUNT_IN_SIGHT = """(all) => all.filter((one) => {
    const {x, width, top, bottom} = one.getBoundingClientRect();
    const shows = (y) => one.contains(document.elementFromPoint(x + width / 2, y));
    return shows(top + 2) && shows(bottom - 2);
}).length"""
HELD_CARDS = """(places) => places.map((place) => {
    const [card, mark] = place.children, box = mark.getBoundingClientRect();
    const markShows = [[1, 1], [box.width - 1, box.height - 1]].every(
        ([x, y]) => place.contains(document.elementFromPoint(box.x + x, box.y + y)));
    return [+card.dataset.card, getComputedStyle(card).outlineStyle, markShows];
})"""


def test_five_seats_the_rules_and_the_coach_fit_every_size(serve, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = write_cpu(Path("selfplay-seed_1/cpu.onnx"), "buta", {"players": 3})
    cpus = [pigpen.load_agent(name, "buta") for name in ("champion", model, "safe", "safe")]
    store = serve(*table("buta", players=5, after_take="again"), cpus, seed=2)
    page, _ = open_at(visit, store, lambda view: len(view["hand"]) > 8, **PHONE)
    for size in LOW, SIDEWAYS, UPRIGHT:
        assert not layout_faults(page, size)
        expect(page.get_by_text("Taker goes again", exact=True)).to_be_in_viewport(ratio=1)
    page.tap("#coach-toggle")
    wait(page)
    for size in LOW, SIDEWAYS, UPRIGHT:
        assert not layout_faults(page, size)
        assert page.locator(".first-choice").evaluate_all(COUNT_IN_SIGHT) == 1
    page.select_option("#coach-agent", "champion")
    expect(page.locator("#coach .why")).to_be_in_viewport()
    page.tap("#coach-figures summary")
    for size in LOW, SIDEWAYS, UPRIGHT:
        assert not layout_faults(page, size)


def test_in_a_crowded_hand_one_tap_lifts_a_card_and_a_second_plays_it(serve, visit):
    store = serve(*table("buta", players=2), [pigpen.load_agent("safe", "buta")], seed=5)
    page, view = open_at(
        visit, store, lambda view: len(view["hand"]) >= 40 and view["matching"], **PHONE
    )
    assert not layout_faults(page, LOW) + layout_faults(page, UPRIGHT)
    assert page.locator(".held").evaluate_all(HELD_CARDS) == [
        [card, "dotted" if card in view["matching"] else "none", True] for card in view["hand"]
    ]

    def tap(index):
        page.touchscreen.tap(*centre(page.locator(".held .mark").nth(index)))
        wait(page, 2000)

    for index in 16, 17:
        tap(index)
        assert page.get_attribute(".chosen .card", "data-card") == str(view["hand"][index])
        assert Tab.of(page).view == view
    expect(page.locator("#status")).to_contain_text("again to play it")
    tap(17)
    assert Tab.of(page).view["events"][0] == {"type": "play", "seat": 0, "card": view["hand"][17]}
    expect(page.locator(".chosen")).to_have_count(0)


@pytest.mark.slow
def test_a_result_of_thirteen_places_says_that_more_are_below(serve, visit):
    record = play_until(cpu_game("pig", "greedy", players=13)).record
    page = visit(serve(record.game, replay=record), **PHONE | {"viewport": LOW})
    page.tap("#moves-toggle")
    page.fill("#position", page.get_attribute("#position", "max"))
    wait(page)
    assert not layout_faults(page)
    places = page.locator(".result .places")
    sign = "(places) => getComputedStyle(places, '::after').content"
    assert "More" in places.evaluate(sign)
    places.evaluate("(places) => places.scrollTo(0, places.scrollHeight)")
    expect(places).not_to_contain_class("more-below")
    expect(page.locator(".result li").nth(12)).to_be_in_viewport(ratio=0.9)


@pytest.mark.slow
def test_the_dialogs_and_the_result_fit_and_standard_is_called_pure_luck(serve, visit):
    page = visit(serve(*table("buta", preset="standard", players=5, ranks=4), seed=2), **PHONE)
    for size in LOW, UPRIGHT:
        assert not layout_faults(page, size)
        expect(page.get_by_text("Pure luck", exact=True)).to_be_in_viewport(ratio=1)
    for name in "Last moves", "Menu", "Custom…", "Cancel", "Menu", "How to play":
        wait(page, 400)
        button(page, name).tap()
        assert not layout_faults(page, LOW) + layout_faults(page, UPRIGHT), name
    assert button(page, "Got it").evaluate_all(COUNT_IN_SIGHT) == 1
    page.keyboard.press("Escape")
    Tab.of(page).play_until()
    catch_up(page)
    assert not layout_faults(page, LOW) + layout_faults(page, UPRIGHT)


@pytest.mark.slow
def test_one_tap_plays_from_a_small_hand_and_turning_the_phone_does_not_zoom_out(serve, visit):
    store = serve(*table("buta"), seed=2)
    page, view = open_at(visit, store, lambda view: 0 < len(view["hand"]) < 6, **PHONE)
    page.locator(".held").first.tap()
    next_step(page)
    tab = Tab.of(page)
    assert tab.view["events"][0] == {"type": "play", "seat": 0, "card": view["hand"][0]}
    tab.play_until(lambda view: len(view["hand"]) > 8)
    catch_up(page)
    # The cards slide to their new places. Stopping that shows the moment after the turn.
    page.locator(".held").evaluate_all(
        "(all) => all.forEach((one) => (one.style.translate = getComputedStyle(one).translate))"
    )
    layout_faults(page, SIDEWAYS)
    assert page.evaluate("[visualViewport.scale, document.documentElement.scrollWidth]") == [1, 640]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players"), [("buta", 5), ("pig", 6)])
def test_the_mark_of_an_untrained_model_covers_no_token(serve, visit, tmp_path, game, players):
    model = write_cpu(tmp_path / "mine.onnx", game, {"players": 3})
    page = visit(serve(*table(game, players=players), [pigpen.load_agent(model)], seed=1))
    expect(page.locator(".seat:has(.token:visible) .untrained")).to_be_visible()
    for size in None, SIDEWAYS, UPRIGHT:
        assert not layout_faults(page, size)
