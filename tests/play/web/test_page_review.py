"""The Review, and the Coach's reasons, in a real browser."""

import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import pigpen
from benchmarks.review import play
from pigpen.arena.buta.review.reasons import WHY_TAKE
from pigpen.envs.replay import parse_replay, replay_steps
from pigpen.games.cards import SUITS
from tests.play.web.helpers import (
    LOW,
    PHONE,
    UPRIGHT,
    Tab,
    button,
    layout_faults,
    open_at,
    poster,
    table,
    wait,
)

SMALL = table("buta", players=2, match="suit", ranks=3)
SUIT_NAMES = dict(zip(SUITS, ["spades", "hearts", "diamonds", "clubs"], strict=True))
LABELS = "(cards) => cards.map((card) => card.ariaLabel)"


def figures(locator):
    return [float(text.replace("−", "-").rstrip("%")) for text in locator.all_inner_texts()]


def finished_game(serve, visit, rules, cpu, **options):
    """The page's Review of a game in which the player only flipped, and `pigpen.review` of it."""
    store = serve(*rules, [pigpen.load_agent(cpu, "buta")], seed=2)
    post = poster(store.url)
    tab = Tab(post, post("open_game", {"game": "buta"}).json()["key"])
    tab.play_until()
    record = parse_replay(json.loads(tab.send("replay").json()["text"]))
    page = visit(store, key=tab.key, **options)
    page.locator(".result").get_by_text("Review").click()
    page.wait_for_selector(".chart")
    return page, record, pigpen.review(record)


def shows_the_movers_hand(line, record, mistake):
    """Open a line's position, and compare its cards' suits with those that the rules give."""
    line.get_by_role("button", name="Show").click()
    expect(line.locator(".moment")).to_be_visible()
    for turn, match in enumerate(replay_steps(record), 1):
        if turn == mistake["turn"]:
            view = match.view(mistake["seat"])
    hand = sorted(view["hand"], key=lambda card: card in view["matching"])
    shown = line.locator(".moment .card").evaluate_all(LABELS)
    return [label.split()[-1] for label in shown] == [
        SUIT_NAMES[SUITS[card // 13]] for card in hand
    ]


@pytest.mark.slow
def test_an_exact_review_shows_its_figures_and_each_moves_position(serve, visit):
    page, record, review = finished_game(serve, visit, SMALL, "flip")
    own = [mistake for mistake in review["mistakes"] if mistake["seat"] == 0][:5]
    assert own
    expect(page.locator("#review .source")).to_contain_text("are exact")
    costs = [-100 * one["cost"] for one in own]
    assert figures(page.locator(".mistakes .cost")) == pytest.approx(costs, abs=0.051)
    seat = review["seats"][0]
    luck, own_moves, by_others, result = figures(page.locator(".totals .own td"))
    assert own_moves == round(100 * seat["own_moves"])
    assert [luck, by_others] == pytest.approx([100 * seat["luck"], 100 * seat["by_others"]], abs=1)
    assert 50 + luck + own_moves + by_others == result
    points = page.get_attribute(".plot .own", "points").split()
    heights = [1 - float(point.split(",")[1]) / 100 for point in points]
    assert heights == pytest.approx([chances[0] for chances in review["win_chances"]])
    assert shows_the_movers_hand(page.locator(".mistakes li").first, record, own[0])
    expect(button(page, "Go to this turn")).to_have_count(0)


def test_an_estimate_explains_a_loss_by_moves_and_habits_and_fits_a_phone(serve, visit):
    page, _, review = finished_game(serve, visit, table("buta", players=2), "safe", **PHONE)
    seat = review["seats"][0]
    assert seat["result"] == 0
    expect(page.locator(".verdict")).to_contain_text(seat["habits"][0]["name"].lower())
    *parts, own_moves = figures(page.locator(".habits td"))
    assert sum(parts) == pytest.approx(own_moves, abs=0.5)
    assert own_moves == pytest.approx(100 * seat["own_moves"], abs=0.051)
    assert not re.search("[±?]", page.inner_text("#review-body"))
    own = [mistake for mistake in review["mistakes"] if mistake["seat"] == 0][:5]
    expect(page.locator("#review .why")).to_have_text([mistake["why"] for mistake in own])
    for size in LOW, UPRIGHT:
        page.set_viewport_size(size)
        expect(page.locator(".mistakes li").first).to_be_in_viewport(ratio=0.99)

    pins = page.locator(".pins button")
    boxes = [pin.bounding_box() for pin in pins.all()]
    assert len(boxes) == page.locator(".mistakes li").count() > 1
    assert all(left["x"] + left["width"] <= right["x"] for left, right in pairwise(boxes))
    pins.get_by_text("2").tap()
    expect(page.locator(".mistakes .moment").nth(1)).to_be_in_viewport()
    for width in 360, 390, 412:
        assert not layout_faults(page, {"width": width, "height": 640})
        cards = [card.bounding_box() for card in page.locator("#review .card:visible").all()]
        assert min(card["width"] for card in cards) >= 20


def test_an_untrained_models_review_shows_no_figure_and_blames_no_move(serve, visit):
    page, _, review = finished_game(serve, visit, table("buta", players=2, ranks=5), "safe")
    assert review["certainty"] == "guess"
    expect(page.locator("#review .caution")).to_contain_text("only guesses")
    doubted = [one for one in review["doubts"] if one["seat"] == 0][:5]
    assert page.locator(".mistakes li").count() == len(doubted) > 0
    assert not re.search("%|points|costl|better", page.inner_text("#review-body"), re.IGNORECASE)


def test_a_replay_goes_to_the_turn_of_any_seat(serve, visit):
    for seed in range(20):
        record = play(SMALL[1], [pigpen.load_agent("random", "buta")] * 2, seed)
        mistakes = pigpen.review(record)["mistakes"]
        if {one["seat"] for one in mistakes} == {0, 1}:
            break
    page = visit(serve(record.game, replay=record))
    for seat in 1, 0:
        button(page, "Review").click()
        page.locator(".review-seats button").nth(seat).click()
        worst = next(one for one in mistakes if one["seat"] == seat)
        assert shows_the_movers_hand(page.locator(".mistakes li").first, record, worst)
        button(page, "Go to this turn").click()
        expect(page.locator("#felt")).to_have_attribute("data-step", str(worst["turn"] - 1))


@pytest.mark.slow
def test_the_coach_says_why_its_best_move_takes_the_pile(serve, visit):
    rules = table("buta", players=2, match="suit", ranks=5)
    store = serve(*rules, [pigpen.load_agent("safe", "buta")], seed=0)
    page, view = open_at(visit, store, lambda view: view["matching"])
    button(page, "Coach").click()
    page.select_option("#coach-agent", "safe")
    wait(page)
    expect(page.locator("#coach .why")).to_have_text(WHY_TAKE)
    best = page.get_attribute(".first-choice", "data-action")
    assert int(best) in view["matching"]
    expect(page.locator(".first-choice")).to_contain_text("to take the pile")
