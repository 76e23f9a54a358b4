"""Pig in a real browser. The page's clock is stopped, so that the tests decide who is quick."""

from collections import Counter

import pytest
from playwright.sync_api import expect

import pigpen
from benchmarks.levels import TICK_MS
from pigpen.play.pig.levels import LEVELS
from tests.play.web.helpers import (
    DEAF_MS,
    Tab,
    button,
    centre,
    next_step,
    poster,
    pressed,
    reload,
    saved_match,
    shown_step,
    table,
    until_the_deal_ends,
    wait,
)
from tests.play.web.pig_helpers import a_cpu_has_four, join

RANKS = "AKQJ"
WHAT_IS_SHOWN = """() => ({
    step: +felt.dataset.step,
    over: !!document.querySelector(".result"),
    held: !!document.querySelector(".banner button"),
    playing: !!document.querySelector(".playing"),
    noses: [...document.querySelectorAll(".seat.touched")].map((seat) => +seat.dataset.seat),
    hand: [...document.querySelectorAll(".four .slot")].map((slot) => slot.dataset.holds),
})"""


def play(page, *, go_on, pass_card, draw, touch):
    """Play a match from what the page shows: collect a rank, and follow any nose at once."""
    for _ in range(500):
        if (shown := page.evaluate(WHAT_IS_SHOWN))["over"]:
            return
        if shown["held"]:
            wait(page, DEAF_MS)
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
    raise AssertionError("the match does not end")


def check_result(page, folder):
    wait(page, DEAF_MS)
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


@pytest.mark.slow
def test_a_whole_match_passing_together_by_keyboard(sit, tmp_path):
    page = sit(players=3, word="P")
    press = page.keyboard.press

    def pass_card(slot):
        press("ArrowRight")
        chosen = page.locator(".four .slot").evaluate_all(
            "all => all.findIndex(s => s.matches('.chosen'))"
        )
        for _ in range((chosen - slot) % 4):
            press("ArrowLeft")
        press("Space")

    play(
        page, go_on=lambda: press("Enter"), pass_card=pass_card, draw=None, touch=lambda: press("t")
    )
    assert 0 in check_result(page, tmp_path)
    expect(page.locator(".seat.out .earned")).to_have_text("P")


@pytest.mark.slow
def test_a_player_who_never_touches_loses_and_watches_the_rest(sit, tmp_path):
    page = sit(pace="free")
    play(page, **pointer(page) | {"touch": lambda: None})
    assert 0 not in check_result(page, tmp_path)


@pytest.mark.slow
def test_passing_and_drawing_show_the_cards_on_either_side(sit):
    page = sit(pace="free")
    before = Tab.of(page).view
    expect(page.locator(".seat.deals")).to_have_attribute("data-seat", str(before["dealer"]))
    page.keyboard.press("Enter")
    card = page.locator(".four .slot").nth(1).get_attribute("data-holds")
    page.keyboard.press("2")
    next_step(page)
    expect(page.locator(".passed .card")).to_have_attribute("data-card", card)
    for _ in range(20):
        if page.is_visible(".waiting .card") and not page.is_visible(".passed .card"):
            break
        view = Tab.of(page).view
        assert page.is_visible(".passed .card") == (view["passed"] is not None)
        assert page.is_visible(".waiting .card") == view["card_waiting"]
        next_step(page)
    page.keyboard.press("d")
    next_step(page)
    drawn = Tab.of(page).view["received"]
    expect(page.locator(".four .slot").nth(1)).to_have_attribute("data-holds", str(drawn))


def test_a_touch_by_pointer_wins_the_match(serve, visit):
    page, _ = join(serve, visit, a_cpu_has_four, players=3, notice_looking=0, notice_busy=0)
    play(page, **pointer(page))
    expect(page.locator('.result .won[data-seat="0"]')).to_be_visible()


@pytest.mark.slow
def test_a_false_touch_locks_the_button_for_a_second(sit):
    page = sit()
    page.keyboard.press("Enter")
    page.keyboard.press("t")
    wait(page, 990)
    expect(page.locator(".nose")).to_have_attribute("aria-disabled", "true")
    wait(page, 20)
    expect(page.locator(".nose")).to_have_attribute("aria-disabled", "false")


@pytest.mark.slow
def test_hammering_never_touches_and_only_screen_readers_are_told_of_a_nose(sit):
    page = sit(seed=2, players=6, notice_looking=0, notice_busy=0)
    page.keyboard.press("Enter")

    def hammer_for_a_tick():
        page.keyboard.press("1")
        page.keyboard.press("t")
        wait(page, 950)

    for _ in range(100):
        hammer_for_a_tick()
        if page.locator(".touched").count():
            break
    expect(page.get_by_role("log")).to_contain_text("touches its nose")
    assert "nose" not in page.inner_text("#status")
    assert "touch" not in page.inner_text("#moves")
    for _ in range(3):
        hammer_for_a_tick()
    assert 0 not in Tab.of(page).view["touched"]
    page.keyboard.press("p")
    wait(page, 1000)
    page.keyboard.press("t")
    next_step(page)
    assert 0 in Tab.of(page).view["touched"]


@pytest.mark.parametrize(("speed", "tick_ms"), [(None, TICK_MS), ("5", 420)])
@pytest.mark.slow
def test_a_tick_keeps_its_length_whatever_the_player_does(sit, speed, tick_ms):
    page = sit()
    if speed:
        page.get_by_label("Speed", exact=True).fill(speed)
    button(page, "Start").click()

    def ticks_after(ms):
        before = shown_step(page)
        wait(page, ms)
        return shown_step(page) - before

    assert ticks_after(400) == 0
    page.locator(".four .slot").first.click()
    assert [ticks_after(ms) for ms in (tick_ms - 401, 1)] == [0, 1]
    page.keyboard.press("p")
    assert ticks_after(9000) == 0
    page.keyboard.press("p")
    assert [ticks_after(ms) for ms in (tick_ms - 1, 1)] == [0, 1]


@pytest.mark.slow
def test_one_gesture_passes_one_card_even_across_a_tick(sit):
    page = sit(players=6)
    page.keyboard.press("Enter")

    def passed(ms):
        wait(page, ms)
        return any(event["type"] == "pass" for event in Tab.of(page).view["events"])

    page.mouse.move(*centre(page.locator(".four .slot").first))
    wait(page, 900)
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        assert passed(50 if count == 1 else 950) == (count == 1)
    for repeated in False, True:
        page.keyboard.down("1")
        assert passed(950) != repeated


@pytest.mark.slow
def test_a_deals_end_is_explained_and_the_coach_waits_for_the_next_hand(serve, visit):
    page, _ = join(serve, visit, a_cpu_has_four, word="PIG", notice_looking=1, notice_busy=1)
    button(page, "Coach").click()
    wait(page)
    expect(page.locator(".advice, .traffic")).to_have_count(0)
    end = until_the_deal_ends(page)
    expect(page.locator(".advice, .traffic")).to_have_count(0)
    first = end["touches"][0][0]
    expect(page.locator(".banner")).to_contain_text(f"CPU{first} had four")
    expect(page.locator(".banner")).to_contain_text("You did not touch in time.")
    expect(page.locator(f'[data-seat="{first}"] .order')).to_have_text("1st")
    expect(page.locator(f'[data-seat="{first}"] .fan .mini')).to_have_count(4)
    wait(page, DEAF_MS)
    page.keyboard.press("Enter")
    expect(page.locator(".advice, .traffic")).to_have_count(2)


@pytest.mark.slow
def test_the_coachs_advice_can_be_followed_to_the_end_of_a_deal(serve, visit):
    page = visit(serve(table("pig")[0], seed=3))
    button(page, "Coach").click()
    page.keyboard.press("Enter")
    followed = set()
    while not page.is_visible(".banner"):
        wait(page)
        shown = page.evaluate(WHAT_IS_SHOWN)
        assert shown["step"] < 100
        ranks = [card and RANKS[int(card) % 13] for card in shown["hand"]]
        moves = page.locator(".advice .move").all_inner_texts()
        assert ("Touch" in moves) == (len(set(ranks)) == 1 and 0 not in shown["noses"])
        move, _, rank = moves[0].partition(" ")
        keys = {"Pass": rank and str(ranks.index(rank) + 1), "Draw": "d", "Touch": "t", "Wait": "x"}
        page.keyboard.press(keys[move])
        next_step(page)
        made = [one["type"] for one in Tab.of(page).view["events"] if one.get("seat") == 0]
        assert move in ("Wait", *map(str.title, made)) or page.is_visible(".banner")
        followed.add(move)
    assert followed >= {"Pass", "Draw"}


@pytest.mark.slow
def test_a_loss_with_no_paw_to_follow_is_not_blamed_on_the_player(serve, visit):
    page = visit(serve(*table("pig", players=3, pace="free"), seed=650))
    page.keyboard.press("Enter")
    page.locator(".four .slot").first.click()
    for _ in range(3):
        assert not page.locator(".touched").count()
        page.keyboard.press("d")
        next_step(page)
    expect(page.locator(".banner")).to_contain_text("no paw to follow")


@pytest.mark.slow
def test_a_deal_that_cannot_end_is_not_dealt_from_the_panel_and_can_be_drawn(serve, visit):
    def never_touches(observation, mask):
        return 13

    blind = table("pig", notice_looking=0, notice_busy=0)
    seats = [pigpen.load_agent(name, "pig") for name in ("greedy", never_touches, never_touches)]
    page = visit(serve(*blind, seats, seed=1))
    button(page, "Custom…").click()
    button(page, "Deal").click()
    expect(page.locator("#setup")).to_contain_text("a deal could not end")
    tab = Tab.of(page)
    tab.play_until(lambda view: view["can_touch"])
    tab.step(move="touch")
    tab.play_until(lambda _: tab.state["history"]["stalled"])
    reload(page)
    button(page, "Call a draw…").click()
    button(page, "Call a draw").click()
    expect(page.locator(".result h2")).to_have_text("A draw.")


@pytest.mark.slow
def test_a_level_sets_the_cpus_alertness_and_speed_and_a_preset_keeps_them(serve, visit):
    page = visit(serve(table("pig")[0]))
    for level, preset in ("normal", "Free pace"), ("hard", "Pass together"), ("easy", "Free pace"):
        for name in level.title(), preset:
            button(page, name).click()
            wait(page)
        expect(pressed(page, "levels")).to_have_text(level.title())
        expect(pressed(page, "presets")).to_have_text(preset)
        state, wanted = Tab.of(page).state, LEVELS[level]
        assert wanted["rules"].items() <= state["rules"].items()
        assert state["cpus"][1:] == [wanted["cpu"]] * 3
        expect(page.locator(".untrained:visible")).to_have_count(0)


@pytest.mark.slow
def test_where_time_runs_out_the_seats_are_ranked_by_their_lost_deals(serve, visit):
    store = serve(*table("pig", word="PIG", max_cycles=60), [pigpen.load_agent("greedy")], seed=1)
    post = poster(store.url)
    tab = Tab(post, post("open_game", {"game": "pig", "watch": True}).json()["key"])
    losses = tab.play_until()["losses"]
    assert len(set(losses)) > 1
    page = visit(store, key=tab.key)
    expect(page.locator(".result h2")).to_have_text("Time is up.")
    seats = [int(row.get_attribute("data-seat")) for row in page.locator(".result li").all()]
    assert [losses[seat] for seat in seats] == sorted(losses)
    places = [int(place.strip("=")[0]) for place in page.locator(".place").all_inner_texts()]
    assert places == [1 + sorted(losses).index(losses[seat]) for seat in seats]
