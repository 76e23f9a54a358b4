"""The levels in the page: the dial, a user's own model on it, and the offer of the next level."""

import json

import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.play.buta.levels import LEVELS
from pigpen.play.levels import cpu_name, name_at_level
from pigpen.play.pig.levels import LEVELS as PIG_LEVELS
from tests.play.helpers import write_cpu
from tests.play.web.helpers import (
    DEAF_MS,
    LOW,
    UPRIGHT,
    Tab,
    button,
    catch_up,
    layout_faults,
    press_buttons,
    pressed,
    reload,
    table,
    wait,
)

# Plays out streaks without games. Each letter of `results` is a win or a loss.
SUGGESTIONS = """async ([results, changes]) => {
    const {session} = await import("./session.js");
    const {keep} = await import("./memory.js");
    const {extendStreak, suggestLevel} = await import("./streak.js");
    const series = JSON.stringify([results, changes]);
    return [...results].flatMap((result, index) => {
        keep({suggestion: null});
        extendStreak(series, result === "W");
        const offered = suggestLevel(series, session.driver.state, {...session.offer, ...changes});
        return offered ? [[index + 1, offered.level.name]] : [];
    });
}"""


@pytest.fixture
def safe_on_normal():
    """These tests are of the real levels, so this replaces the fixture of conftest.py."""


def test_the_dial_weakens_the_champion_or_a_model_of_ones_own(serve, visit, agent_folder):
    write_cpu(agent_folder / "mine.onnx", "buta", {"players": 2})
    page = visit(serve(*table("buta", players=3), seed=1))
    names = page.locator(".agent-name")
    expect(page.locator("#levels button")).to_have_count(8)
    expect(pressed(page, "levels")).to_have_text("Normal")
    expect(names).to_have_text(["Normal"] * 2)

    page.get_by_label("Agent of CPU2").select_option("mine")
    expect(pressed(page, "levels")).to_have_count(0)
    press_buttons(page, "Level 3", "New game")
    seated = [None, cpu_name(LEVELS["3"]), name_at_level("mine", LEVELS["3"])]
    assert Tab.of(page).state["cpus"] == seated
    expect(names).to_have_text(["Level 3", "mine, Level 3"])
    expect(pressed(page, "levels")).to_have_text("3")
    expect(page.locator(".untrained:visible")).to_have_count(1)

    press_buttons(page, "Custom…")
    expect(page.locator("#setup").get_by_label("CPU2")).to_have_value(seated[2])
    press_buttons(page, "Deal", "Hard")
    expect(names).to_have_text(["champion", "mine"])


def test_the_next_level_is_offered_after_a_streak_and_then_ever_more_rarely(serve, visit):
    page = visit(serve(*table("buta", players=2), seed=1))

    def offers(results, **changes):
        return page.evaluate(SUGGESTIONS, [results, changes])

    assert offers("W" * 20) == [[3, "6"], [9, "6"]]
    assert offers("WWLLWWLLL") == [[9, "4"]]
    assert offers("L" * 14, fair_share=0.25) == [[5, "4"]]
    assert offers("WWWLLL", pure_luck=True) == []
    press_buttons(page, "Hard")
    assert offers("WWWLLL") == [[6, "7"]]
    press_buttons(page, "Level 1")
    assert offers("LLLWWW") == [[6, "easy"]]
    page.get_by_label("Agent of CPU1").select_option("tips")
    wait(page)
    assert offers("WWWWLLLL") == []


@pytest.mark.slow
def test_a_player_who_keeps_losing_can_take_the_offer(serve, visit):
    """The player always flips, which hardly ever beats `tips`."""
    store = serve(*table("buta", players=2), [pigpen.load_agent("tips")], 1, level=LEVELS["hard"])
    page = visit(store)
    for game in range(3):
        expect(page.locator(".suggestion")).to_have_count(0)
        if game:
            press_buttons(page, "Play again")
        assert Tab.of(page).play_until()["losers"] == [0]
        catch_up(page)
        wait(page, DEAF_MS)
    expect(page.locator("#log")).to_contain_text("Try Level 7.")
    reload(page)
    assert not layout_faults(page, LOW) + layout_faults(page, UPRIGHT)
    button(page, "Try Level 7").press("Enter")
    expect(page.locator(".agent-name")).to_have_text("tips, Level 7")
    expect(page.locator(".result")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rules", "cpu"),
    [
        ("buta", {"preset": "hand"}, cpu_name(LEVELS["easy"])),
        (
            "pig",
            {"pace": "free", "notice_looking": 0.3, "notice_busy": 0.15, "speed": 0.6},
            cpu_name(PIG_LEVELS["easy"]),
        ),
    ],
)
def test_easy_as_the_release_stored_it_is_todays_easy(serve, visit, game, rules, cpu):
    choice = {"rules": rules, "watch": False, "level": "easy", "cpus": []}
    stored = json.dumps({"format": 2, "game": game, "choices": {game: choice}})
    page = visit(serve(), script=f"localStorage.pigpen = {stored!r}")
    expect(pressed(page, "levels")).to_have_text("Easy")
    assert Tab.of(page).state["cpus"] == [None, cpu, cpu, cpu]
