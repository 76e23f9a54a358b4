"""The Coach's panel: its figures, where they come from, and what it says when it has none."""

import re

import pytest
from playwright.sync_api import expect

import pigpen
from tests.play.web.helpers import (
    Tab,
    button,
    catch_up,
    next_step,
    open_at,
    table,
    wait,
)


def test_the_coach_gives_odds_and_picks_and_says_when_it_is_thinking(serve, visit):
    page, view = open_at(visit, serve(*table("buta"), seed=2), lambda view: len(view["hand"]) > 2)
    advice = page.locator("#coach-advice")
    expect(advice).to_be_hidden()
    held_back = []
    page.route("**/advice", lambda route: held_back.append(route), times=1)
    with page.expect_request("**/advice"):
        page.click("#coach-toggle")
    expect(advice).to_have_text("Thinking…")
    page.select_option("#coach-agent", "random")
    held_back[0].continue_()

    moves = len(view["hand"]) + 1
    expect(advice.locator(".chance")).to_have_text([f"{1 / moves:.1%}"] * moves)
    expect(advice.locator(".source")).to_contain_text("gives no win chances")
    assert "algorithm" not in advice.inner_text()
    top, tail = view["top"], set(range(52)) - set(view["seen"])
    matches = [c for c in tail if top is not None and (c // 13 == top // 13 or c % 13 == top % 13)]
    assert page.inner_text(".odds b") == f"{len(matches) / len(tail):.1%}"
    assert page.locator(".seen .card:not(.unseen)").count() == len(view["seen"])
    page.keyboard.press("Space")
    next_step(page)
    expect(advice).to_have_text("Advice appears on your turn.")


@pytest.mark.slow
def test_the_coach_promises_no_advice_to_a_player_who_is_out(sit):
    page = sit()
    page.click("#coach-toggle")
    Tab.of(page).play_until(lambda view: 0 not in view["seats"])
    catch_up(page)
    expect(page.locator("#coach-advice")).to_have_text("You are out, so there is no more advice.")


@pytest.mark.slow
def test_the_figures_of_a_model_that_was_not_trained_for_the_table_are_guesses(serve, visit):
    store = serve(*table("buta", players=3, ranks=9), seed=2)
    page, _ = open_at(visit, store, lambda view: len(view["hand"]) > 2)
    page.click("#coach-toggle")
    expect(page.locator(".source")).to_contain_text("not trained")
    expect(page.locator(".advice .titles th")).to_have_text(["Guess", "Picks"])
    values = page.locator(".advice .value").all_inner_texts()
    assert values
    assert all(re.fullmatch(r"~[1-9]0%", value) for value in values)
    expect(page.locator(".advice .mistake")).to_have_count(0)


@pytest.mark.slow
def test_the_coach_is_exact_on_a_small_deck_and_marks_what_takes_the_pile(serve, visit):
    small = table("buta", players=2, match="suit", ranks=3)
    store = serve(*small, [pigpen.load_agent("flip")], seed=2)
    page, view = open_at(visit, store, lambda view: len(view["hand"]) > 2 and view["matching"])
    button(page, "Coach").click()
    wait(page)
    expect(page.locator(".source")).to_contain_text(re.compile("exact", re.IGNORECASE))
    values = Tab.of(page).ask("move_values", "safe")["moves"]
    expect(page.locator(".advice .value")).to_have_text([f"{v['win_chance']:.1%}" for v in values])
    crossed = page.locator(".advice tr:has(.takes)").all()
    assert sorted(int(row.get_attribute("data-action")) for row in crossed) == view["matching"]
