"""Choosing the rules, the level and each seat's agent."""

import pytest
from playwright.sync_api import expect

from pigpen.envs.registry import get_game
from pigpen.play.buta.levels import LEVELS as BUTA_LEVELS
from pigpen.play.levels import cpu_name
from pigpen.play.pig.levels import LEVELS as PIG_LEVELS
from tests.play.helpers import write_cpu
from tests.play.web.helpers import (
    Tab,
    button,
    layout_faults,
    open_at,
    press_buttons,
    pressed,
    reload,
    table,
    wait,
)


def problems(page):
    """What the Custom panel says beside each field."""
    fields = page.locator("#setup [aria-invalid=true]")
    return dict(fields.evaluate_all("all => all.map(c => [c.name, c.nextSibling.textContent])"))


@pytest.mark.slow
def test_presets_and_the_custom_panel_set_every_option(serve, visit):
    page = visit(serve())
    for preset, match, hand in (
        ("Suit only", "suit", False),
        ("Play from hand", "suit_or_rank", True),
    ):
        button(page, preset).click()
        expect(button(page, preset)).to_have_attribute("aria-pressed", "true")
        rules = Tab.of(page).state["rules"]
        assert (rules["match"], rules["hand"]) == (match, hand)

    def custom(game):
        button(page, "Custom…").click()
        names = page.locator("#setup-rules [name]").evaluate_all("all => all.map(c => c.name)")
        assert set(names) == set(get_game(game).rules.model_fields) - {"preset", "people_win_ties"}
        return page.locator("#setup")

    panel = custom("buta")
    for label, value in ("Players", "5"), ("Suits", "2"), ("Ranks", "3"):
        panel.get_by_label(label).select_option(value)
    assert problems(page) == {"ranks": "That makes 6 cards, and 5 players need at least 10."}
    panel.get_by_label("Ranks").select_option("6")
    panel.get_by_label("CPU4").select_option("tips")
    button(page, "Deal").click()
    expect(page.locator(".position")).to_have_count(12)
    assert Tab.of(page).state["cpus"][4] == "tips"

    button(page, "Pig").click()
    expect(button(page, "Free pace")).to_have_attribute("aria-pressed", "true")
    panel = custom("pig")
    panel.get_by_label("Every CPU").select_option("watcher")
    for name, text in ("word", "H0G"), ("notice_busy", "1, 2"), ("speed", "0"), ("max_cycles", "x"):
        page.fill(f"[name={name}]", text)
    button(page, "Deal").click()
    assert problems(page) == {
        "word": "Type up to 12 letters, like PIG.",
        "notice_busy": "Type one number, or one for each of the 4 seats.",
        "speed": "Type a number above 0, up to 100.",
        "max_cycles": "Type a whole number from 1 to a billion.",
    }
    expect(page.get_by_label("Word to spell")).to_be_focused()
    typed = {
        "word": " HOG ",
        "notice_busy": "10,20%, 30, 40",
        "speed": "\uff17",
        "max_cycles": "1,500",
    }
    for name, text in typed.items():
        page.fill(f"[name={name}]", text)
    button(page, "Deal").click()
    expect(page.locator(".near .letters")).to_have_text("HOG")
    state = Tab.of(page).state
    assert state["rules"]["notice_busy"] == [0.1, 0.2, 0.3, 0.4]
    assert (state["rules"]["speed"], state["rules"]["max_cycles"]) == (0.07, 1500)
    assert state["cpus"] == [None, "watcher", "watcher", "watcher"]
    button(page, "How to play").click()
    expect(page.get_by_role("dialog")).to_contain_text("four of a kind")


@pytest.mark.slow
def test_a_files_name_is_text_and_an_untrained_model_is_marked(serve, visit, agent_folder):
    name = "<img src=x onerror=oink()>"
    write_cpu(agent_folder / f"{name}.onnx", "buta", {"players": 2})
    page = visit(serve(*table("buta")))
    seat = page.get_by_role("group", name="CPU2")
    expect(seat.locator(".untrained")).to_be_hidden()
    seat.get_by_role("combobox").select_option(label=f"{name} (not trained for this table)")
    expect(seat.locator(".untrained")).to_be_visible()
    assert Tab.of(page).state["cpus"][2] == name
    button(page, "Custom…").click()
    assert page.locator("img").count() == 1  # the logo

    (agent_folder / f"{name}.onnx").unlink()  # It plays on, so its seat must still name it.
    reload(page)
    expect(seat.locator(".agent-name")).to_have_text(name)
    expect(seat.get_by_role("combobox")).to_have_value(name)
    assert not layout_faults(page)
    seat.get_by_role("combobox").select_option("tips")
    expect(seat.locator(".agent-name")).to_have_text("tips")


@pytest.mark.slow
def test_a_preset_is_exactly_its_rules(serve, visit):
    page = visit(serve(*table("buta", preset="standard", players=3, jokers=2, ranks=9)))
    expect(pressed(page, "presets")).to_have_text("Custom…")
    button(page, "Standard").click()
    expect(pressed(page, "presets")).to_have_text("Standard")
    assert (
        Tab.of(page).state["rules"] == table("buta", preset="standard", players=3)[1].model_dump()
    )


@pytest.mark.slow
def test_a_level_seats_every_cpu_and_the_settings_outlast_the_tab(serve, visit):
    page = visit(serve(seed=2))
    expect(pressed(page, "levels")).to_have_text("Normal")
    button(page, "Play from hand").click()
    expect(pressed(page, "presets")).to_have_text("Play from hand")
    page.get_by_label("Agent of CPU2").select_option("tips")
    expect(pressed(page, "levels")).to_have_count(0)
    button(page, "Easy").click()
    easy = [cpu_name(BUTA_LEVELS["easy"])] * 3
    expect(page.locator(".agent-name")).to_have_text(["Easy"] * 3)
    button(page, "Mute").click()
    page.get_by_label("Speed", exact=True).fill("5")

    address, page = page.url, page.context.new_page()
    page.goto(address)
    expect(pressed(page, "levels")).to_have_text("Easy")
    expect(pressed(page, "presets")).to_have_text("Play from hand")
    assert Tab.of(page).state["cpus"] == [None, *easy]
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Speed", exact=True)).to_have_value("5")


def test_every_cpu_also_fills_the_seats_that_are_added_later(serve, visit):
    page, _ = open_at(
        visit, serve(*table("buta", players=2, ranks=3), seed=2), lambda view: view["turn"] > 1
    )
    press_buttons(page, "Custom…")
    page.get_by_label("Every CPU").select_option("tips")
    page.select_option("[name=players]", "4")
    page.locator("#setup").get_by_label("CPU3").wait_for()
    page.locator("#setup").get_by_label("CPU2").select_option("flip")
    press_buttons(page, "Deal", "Keep playing", "Custom…")  # The panel keeps what was set in it.
    page.select_option("[name=players]", "5")
    press_buttons(page, "Deal", "Leave it")
    assert Tab.of(page).state["cpus"] == [None, "tips", "flip", "tips", "tips"]
    page.click("#watch")
    wait(page)
    assert Tab.of(page).state["cpus"][0] == "tips"


@pytest.mark.slow
def test_a_preset_gives_a_levels_cpus_that_levels_chances(serve, visit):
    page = visit(serve(table("pig")[0]))
    press_buttons(page, "Hard", "Custom…")
    page.fill("[name=notice_busy]", "10")
    press_buttons(page, "Deal", "Pass together")
    state, hard = Tab.of(page).state, PIG_LEVELS["hard"]
    assert state["cpus"][1:] == [hard["cpu"]] * 3
    assert state["rules"].items() >= {"pace": "together", **hard["rules"]}.items()
    expect(pressed(page, "levels")).to_have_text("Hard")


def test_a_picker_lists_a_new_agent_and_swaps_only_from_its_open_list(serve, visit, agent_folder):
    page, _ = open_at(visit, serve(*table("buta", players=2, ranks=3), seed=2))
    picker, seated = page.locator(".picker"), Tab.of(page).state["cpus"]
    write_cpu(agent_folder / "mine.onnx", "buta", {"players": 2, "ranks": 3})
    page.keyboard.press("Tab")
    expect(picker).to_be_focused()
    wait(page)
    assert "mine" in picker.locator("option").all_text_contents()
    assert "mine" in page.locator("#coach-agent option").all_text_contents()
    for key in "ArrowDown", "ArrowUp", "End", "f":
        page.keyboard.press(key)
    wait(page)
    assert Tab.of(page).state["cpus"] == seated
    for key in "Space", "End", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".agent-name")).to_have_text("mine")
    assert Tab.of(page).state["cpus"] == [None, "mine"]

    write_cpu(agent_folder / "newer.onnx", "buta", {"players": 2, "ranks": 3})
    press_buttons(page, "Custom…")
    assert "newer" in page.get_by_label("Every CPU").locator("option").all_text_contents()
