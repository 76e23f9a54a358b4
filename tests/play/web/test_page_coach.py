"""The Coach's panel: its first choice, its figures, and what it says when it has none."""

import re

import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.games.buta.rules import FLIP
from tests.play.web.helpers import (
    Tab,
    button,
    catch_up,
    next_step,
    open_at,
    shown_step,
    table,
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
    expect(advice.locator(".first-choice")).to_contain_text("random picks")
    expect(page.locator(".advice .chance")).to_have_text([f"{1 / moves:.1%}"] * moves)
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
    expect(page.locator("#coach-advice .source")).to_contain_text("not trained")
    expect(page.locator(".first-choice")).to_contain_text("Best guess")
    expect(page.locator(".alike h3")).to_have_text(["Other moves"])
    page.click("#coach-figures summary")
    expect(page.locator(".advice .titles th")).to_have_text(["Guess", "Picks"])
    values = page.locator(".advice .value").all_inner_texts()
    assert values
    assert all(re.fullmatch(r"~[1-9]0%", value) for value in values)
    expect(page.locator(".advice .mistake")).to_have_count(0)


def test_the_coach_leads_with_one_move_and_keeps_its_figures_a_press_away(serve, visit):
    small = table("buta", players=2, match="suit", ranks=3)
    store = serve(*small, [pigpen.load_agent("flip")], seed=2)
    page, view = open_at(visit, store, lambda view: len(view["hand"]) > 2 and view["matching"])
    button(page, "Coach").click()
    answer = Tab.of(page).ask("move_values", "champion")
    first, *others = answer["moves"]
    expect(page.locator(".first-choice")).to_have_attribute("data-action", str(first["action"]))
    expect(page.locator("#coach .why")).to_have_text(answer["why"])
    expect(page.locator("#log p", has_text=answer["why"])).to_have_count(1)
    assert not re.search("[%✕]", page.inner_text("#coach-advice"))
    for title, is_worse in ("About as good", False), ("Worse", True):
        cards = {one["action"] for one in others if one["mistake"] == is_worse} - {FLIP}
        group = page.locator(".alike", has_text=title)
        expect(group.locator(".card")).to_have_count(len(cards))
        takes = group.locator("li", has_text="Take the pile").locator(".card")
        expect(takes).to_have_count(len(cards & set(view["matching"])))

    expect(page.locator(".advice")).to_be_hidden()
    step = shown_step(page)
    page.focus("#coach-agent")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator(".advice")).to_be_visible()
    expect(page.locator(".source")).to_contain_text("exact")
    expect(page.locator(".advice .value")).to_have_text([one["shown"] for one in answer["moves"]])
    # Drawing the page again plays no move, keeps the focus, and does not repeat the advice.
    page.evaluate("import('./session.js').then(({changed}) => changed())")
    expect(page.locator("#coach-figures[open] summary")).to_be_focused()
    expect(page.locator("#log p", has_text=answer["why"])).to_have_count(1)
    assert shown_step(page) == step
