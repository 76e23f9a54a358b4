"""Buta no Shippo in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.games.buta.rules import FLIP_AT
from tests.play.helpers import write_cpu
from tests.play.web.conftest import DESKTOP
from tests.play.web.helpers import (
    DEAF_MS,
    LOW,
    PHONE,
    UPRIGHT,
    Tab,
    catch_up,
    centre,
    layout_faults,
    next_step,
    open_at,
    reload,
    saved_match,
    table,
    wait,
)

SUITS = ["spades", "hearts", "diamonds", "clubs"]
HANDS_IN_SIGHT = """[".hand", ...[1, 2, 3, 4].map((seat) => `.seat[data-seat="${seat}"]`)].map(
    (holder) => [...document.querySelectorAll(`${holder} [data-card]`)]
        .filter((card) => card.checkVisibility())
        .map((card) => +card.dataset.card))"""


def took(view):
    return view["events"][-1]["type"] == "take"


def position(page, number):
    return page.locator(f'[data-position="{number}"]')


def check_result(page, folder):
    match = saved_match(page, page.locator(".result").get_by_text("Save replay"), folder)
    view = match.view(None)
    assert view["over"]
    for seat, (place, count) in enumerate(zip(view["places"], view["counts"], strict=True)):
        row = page.locator(f'.result [data-seat="{seat}"]')
        shared = "=" if view["places"].count(place) > 1 else ""
        assert row.locator(".place").inner_text()[:-2] == f"{shared}{place}"
        assert row.locator(".detail").inner_text().startswith(f"{count} card")
        assert ("lost" in row.inner_text()) == (seat in view["losers"])
        assert page.inner_text(f'.seat[data-seat="{seat}"] .count') == str(count)
    return match


def test_a_whole_game_by_pointer_with_its_result_and_score(serve, visit, tmp_path):
    page = visit(serve(*table("buta", preset="standard", players=3, suits=2, ranks=3), seed=2))
    expect(page.locator(".rivals .name")).to_have_text(["CPU1", "CPU2"])
    flipped = []
    while not page.is_visible(".result"):
        if page.is_visible(".your-turn"):
            card = page.locator(".position:not(.gap)").last
            flipped.append(FLIP_AT + int(card.get_attribute("data-position")))
            page.mouse.click(*centre(card))
        next_step(page)
    wait(page, DEAF_MS)
    moves = check_result(page, tmp_path).record.moves
    assert [move for move in moves if move >= FLIP_AT] == flipped
    assert len(flipped) == 2
    won = int("won" in page.get_attribute('.result [data-seat="0"]', "class"))
    reload(page)  # The game must not be counted twice.
    expect(page.locator(".result")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator('.result [data-seat="0"] .wins')).to_have_text(f"★ {won}")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # Play again
    expect(page.locator(".result")).to_have_count(0)
    expect(page.locator(".score")).to_have_text(f"won {won} of 1")


@pytest.mark.slow
def test_a_whole_game_by_keyboard_against_an_exported_agent(serve, visit, tmp_path):
    write_cpu(tmp_path / "cpu.onnx", "buta", {"players": 2, "jokers": 2, "ranks": 2})
    page = visit(serve(cpus=[pigpen.load_agent(tmp_path / "cpu.onnx")], seed=1))
    expect(page.locator(".position")).to_have_count(10)
    expect(page.get_by_label("Agent of CPU1")).to_have_value(str(tmp_path / "cpu.onnx"))
    expect(page.locator(".untrained")).to_be_hidden()
    played = []
    while not page.is_visible(".result"):
        if not page.is_visible(".your-turn"):
            next_step(page)
            continue
        page.keyboard.press("ArrowRight")
        if (page.locator(".held").count() and len(played) < 2) != page.is_visible(".held.chosen"):
            page.keyboard.press("ArrowDown")
        if page.is_visible(".held.chosen"):
            played.append(int(page.get_attribute(".held.chosen .card", "data-card")))
        page.keyboard.press("Enter" if len(played) % 2 else "Space")
        next_step(page)
    wait(page, DEAF_MS)
    match = check_result(page, tmp_path)
    first = match.view(None)["first"]
    mine = match.record.moves[first::2]
    assert len(played) == 2
    assert [move for move in mine if move < 54] == played


@pytest.mark.slow
def test_aim_forgives_a_near_miss_but_a_gap_does_nothing(serve, visit):
    page, view = open_at(visit, serve(seed=2), lambda view: view["turn"] > 5, **PHONE)
    places = {number: centre(position(page, number)) for number in view["positions"]}
    for gap in set(range(52)) - set(view["positions"]):
        page.touchscreen.tap(*centre(position(page, gap)))
    page.touchscreen.tap(*centre(page.locator(".pile")))
    wait(page, 5000)
    x, y = places[26]  # at the far side, so that below it is inside the ring
    page.touchscreen.tap(x, y + position(page, 26).bounding_box()["height"] / 2 + 12)
    next_step(page)
    flip, *_ = Tab.of(page).view["events"]
    assert (flip["seat"], flip["position"]) == (0, 26)
    assert "gap" in position(page, 26).get_attribute("class")
    assert {number: centre(position(page, number)) for number in places} == places


@pytest.mark.slow
def test_hovering_and_the_arrows_highlight_a_card(serve, visit):
    page, view = open_at(visit, serve(*table("buta"), seed=2), lambda view: len(view["hand"]) > 1)
    left = view["positions"]
    page.mouse.move(*centre(position(page, left[-1])))
    for key, chosen in (None, left[-1]), ("ArrowRight", left[0]), ("ArrowLeft", left[-1]):
        if key:
            page.keyboard.press(key)
        expect(page.locator(".chosen")).to_have_attribute("data-position", str(chosen))
    for key, index in ("ArrowDown", 0), ("ArrowRight", 1):
        page.keyboard.press(key)
        expect(page.locator(".chosen .card")).to_have_attribute(
            "data-card", str(view["hand"][index])
        )
    page.keyboard.press("ArrowUp")
    expect(page.locator(".chosen")).to_have_attribute("data-position", str(left[-1]))


@pytest.mark.slow
@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_cards_fly_unless_motion_is_reduced_and_moves_are_announced(serve, visit, motion):
    store = serve(*table("buta", players=2, ranks=2, jokers=2), seed=3)
    page = visit(store, reduced_motion=motion)
    first = Tab.of(page).view["first"]
    expect(page.get_by_role("log")).to_have_text(["You go first.", "CPU1 goes first."][first])
    page.evaluate(
        """() => {
            window.flown = 0;
            const count = (changes) => changes.forEach((c) => (flown += c.addedNodes.length));
            new MutationObserver(count).observe(flights, {childList: true});
        }"""
    )
    page.clock.resume()
    page.wait_for_selector(".your-turn")
    page.keyboard.press("Space")
    expect(page.get_by_role("log")).to_contain_text("You flip the")
    expect(page.get_by_role("log")).to_contain_text("CPU1 flips the")
    page.wait_for_selector('#felt:not([data-step="0"], [data-step="1"])')
    assert (page.evaluate("flown") >= 2) == (motion != "reduce")


@pytest.mark.slow
def test_every_point_of_a_card_beside_a_gap_can_be_aimed_at(serve, visit):
    page, view = open_at(visit, serve(seed=2), lambda view: view["turn"] > 8)
    left = set(view["positions"])
    edges = [one for one in left if {(one - 1) % 52, (one + 1) % 52} - left]
    missed = page.evaluate(
        """(edges) => {
            const middle = document.querySelector(".middle"), ring = middle.querySelector(".ring");
            ring.style.pointerEvents = "auto";  // The browser then says which card shows where.
            return edges.flatMap((edge) => {
                const place = ring.children[edge], box = place.getBoundingClientRect();
                const shows = (x, y) => [[-1, -1], [-1, 1], [1, -1], [1, 1]].every(
                    ([dx, dy]) => place.contains(document.elementFromPoint(x + dx, y + dy)));
                const aimed = [];
                for (let clientX = box.left; clientX < box.right; clientX += 7)
                    for (let clientY = box.top; clientY < box.bottom; clientY += 7) {
                        middle.dispatchEvent(new PointerEvent("pointerleave"));
                        if (!shows(clientX, clientY)) continue;
                        const mouse = {clientX, clientY, pointerType: "mouse"};
                        middle.dispatchEvent(new PointerEvent("pointermove", mouse));
                        aimed.push(place.classList.contains("chosen"));
                    }
                return aimed.length > 10 && aimed.every(Boolean) ? [] : [edge];
            });
        }""",
        edges,
    )
    assert len(edges) >= 2
    assert missed == []


@pytest.mark.slow
def test_the_hint_lasts_until_the_first_move_and_the_moves_are_listed(serve, visit):
    page, view = open_at(visit, serve(seed=2))
    expect(page.locator("#hint")).to_contain_text("Flip any card")
    page.keyboard.press("Space")
    next_step(page)
    flip, *_ = Tab.of(page).view["events"]
    Tab.of(page).play_until(lambda view: view["mover"] == 0)
    catch_up(page)
    expect(page.locator("#hint")).to_be_hidden()
    expect(page.locator("#moves-list li")).to_have_count(view["turn"] + 4)
    own = page.locator("#moves-list li").nth(3)
    expect(own).to_contain_text("You flip")
    expect(own.locator(".card")).to_have_accessible_name(re.compile(SUITS[flip["card"] // 13]))


def test_a_spectator_sees_every_hand_and_can_pause_step_and_skip(serve, visit):
    rules = table("buta", players=5, jokers=2, after_take="again", ranks=5)
    page = visit(serve(*rules, [pigpen.load_agent("flip")], seed=1))
    page.click("#watch")
    expect(page.locator(".picker")).to_have_count(5)
    next_step(page)
    page.click("#pause")
    wait(page, 60_000)
    page.click("#step")
    wait(page, 60_000)
    tab = Tab.of(page)
    assert tab.state["step"] == 2

    view = tab.play_until(lambda view: sum(map(bool, view["hands"][1:])) > 1 and took(view))
    catch_up(page)
    expect(page.locator("#status")).to_contain_text(f"CPU{view['mover']} goes again.")
    for size in LOW, UPRIGHT, DESKTOP["viewport"]:
        assert not layout_faults(page, size)
        assert page.evaluate(HANDS_IN_SIGHT) == view["hands"]
    wait(page, DEAF_MS)
    page.click("#skip")
    expect(page.locator(".result .won").first).to_be_visible()
