"""What a tab keeps, and how it scores a game."""

import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.play.buta.levels import LEVELS as BUTA_LEVELS
from pigpen.play.pig.levels import LEVELS
from tests.play.web.helpers import (
    DEAF_MS,
    Tab,
    button,
    catch_up,
    next_step,
    open_at,
    press_buttons,
    pressed,
    reload,
    shown_step,
    table,
    until_the_deal_ends,
    wait,
)

# What the page of commit 4a6f760 stored after Hard was chosen in Pig, with six players.
FORMAT_1 = """{"game": "pig", "choices": {"pig": {"rules": {"players": 6, "word": "",
    "pace": "free", "notice_looking": 0.5, "notice_busy": 0.25, "speed": 0.7,
    "time_up": "smallest_sets", "episode": "match", "max_cycles": 10000}, "watch": false,
    "level": "hard", "cpus": []}}, "speeds": {"pig": 2}, "coaches": {}, "coaching": false,
    "listing": true, "muted": true, "openingId": null}"""
# The same choices in format 2, as commit a275638 lays them out.
FORMAT_2 = """{"format": 2, "game": "pig", "choices": {"pig": {"rules": {"players": 6, "word": "",
    "pace": "free", "notice_looking": 0.95, "notice_busy": 0.8, "speed": 0.9,
    "time_up": "smallest_sets", "episode": "match", "max_cycles": 10000}, "watch": false,
    "level": "hard", "cpus": []}}, "speeds": {"pig": 2}, "coaches": {}, "coaching": false,
    "listing": true, "muted": true, "openingId": null}"""
BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError"); }});
"""


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    other.wait_for_selector("#felt[data-step]")
    return other


@pytest.mark.slow
def test_a_game_whose_level_was_changed_counts_for_neither(serve, visit, monkeypatch):
    # The player must get the last flip, so the second game cannot be left to the champion.
    monkeypatch.setitem(BUTA_LEVELS, "easy", {"cpu": "random", "strength": 1, "rules": {}})
    page = visit(serve(*table("buta", players=2, suits=2, ranks=4), seed=2))

    def play_on(stop=lambda view: False):
        Tab.of(page).play_until(stop)
        catch_up(page)
        wait(page, DEAF_MS)

    play_on(lambda view: view["mover"] == 0)
    press_buttons(page, "Easy")  # Before the player's first move the level is still open.
    play_on()
    expect(page.locator(".score")).to_contain_text("of 1")
    press_buttons(page, "Play again")
    play_on(lambda view: view["tail_size"] == 1 and view["mover"] == 0)
    press_buttons(page, "Hard")
    play_on()
    expect(page.locator(".result")).to_contain_text("it is not scored")
    press_buttons(page, "Play again")
    expect(page.locator(".score")).to_be_hidden()
    press_buttons(page, "Easy")
    expect(page.locator(".score")).to_contain_text("of 1")


@pytest.mark.slow
def test_a_level_table_is_a_win_for_all(serve, visit):
    tiny = table("buta", players=2, suits=2, ranks=2, hand=False, after_take="again")
    page = visit(serve(*tiny, seed=3))
    Tab.of(page).play_until()
    catch_up(page)
    expect(page.locator(".result h2")).to_have_text("All level!")
    expect(page.locator(".result .wins")).to_have_text(["★ 1"] * 2)


@pytest.mark.slow
def test_a_loss_counts_as_the_player_goes_out_and_its_summary_outlasts_a_reload(sit):
    page = sit()
    until_the_deal_ends(page)
    shown = "(all) => all.map((one) => one.className + one.innerText)"
    summary = page.locator(".banner, .seat").evaluate_all(shown)
    reload(page)
    assert page.locator(".banner, .seat").evaluate_all(shown) == [
        text.replace(" deals", "").replace("D\n", "") for text in summary
    ]
    press_buttons(page, "New game", "Leave it")
    expect(page.locator(".score")).to_have_text("won 0 of 1")
    until_the_deal_ends(page)
    wait(page, DEAF_MS)
    press_buttons(page, "Skip to result")
    expect(page.locator(".result")).to_contain_text("Wins in 2 games")
    reload(page)
    expect(page.locator(".result .won .wins")).to_have_text(["★ 1"] * 2)


@pytest.mark.slow
def test_a_reload_keeps_the_pause_the_coach_and_the_level_of_its_own_tab(serve, visit):
    def mine(observation, mask):
        return 54

    page = visit(serve(*table("buta"), [pigpen.load_agent(mine, "buta")]))
    press_buttons(page, "Coach", "Pause", "Easy")
    expect(page.locator("#paused")).to_be_visible()
    other = second_tab(page)
    expect(pressed(other, "levels")).to_have_text("Easy")
    button(other, "Hard").click()
    other.select_option("#coach-agent", "tips")
    reload(page)
    expect(page.locator("#paused")).to_be_visible()
    expect(page.locator("#coach-agent")).to_have_value("mine")
    press_buttons(page, "New game")
    expect(pressed(page, "levels")).to_have_text("Easy")
    expect(page.locator("#paused")).to_be_hidden()


@pytest.mark.slow
def test_after_a_restart_every_old_tab_says_so_and_takes_the_command_line(serve, visit):
    store = serve()
    page = visit(store)
    press_buttons(page, "Suit only", "Easy")
    other = second_tab(page)
    store.__init__(*table("buta", players=2), [pigpen.load_agent("tips")])
    reload(other)
    expect(other.locator("#problem")).to_contain_text("The server was restarted")
    press_buttons(page, "New game")
    for tab in page, other:
        expect(tab.locator(".agent-name")).to_have_text(["tips"])
        assert Tab.of(tab).state["rules"]["match"] == "suit_or_rank"


@pytest.mark.parametrize(
    "stored", [FORMAT_1, pytest.param(FORMAT_2, marks=pytest.mark.slow)], ids=["1", "2"]
)
def test_the_settings_of_each_released_format_open(serve, visit, stored):
    page = visit(serve(), script=f"localStorage.pigpen = {stored!r}")
    expect(pressed(page, "levels")).to_have_text("Hard")
    rules = Tab.of(page).state["rules"]
    assert rules.items() >= {"players": 6, **LEVELS["hard"]["rules"]}.items()
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Speed", exact=True)).to_have_value("2")


def test_a_duplicated_tab_gets_its_own_game_and_an_unloaded_one_gets_its_game_back(serve, visit):
    store = serve(*table("buta", ranks=3), seed=2)
    page, view = open_at(visit, store, lambda view: view["turn"] > 3)
    tab, storage = Tab.of(page), page.evaluate("sessionStorage.pigpen")
    with page.expect_popup() as popup:  # It starts with this tab's storage, as a duplicate does.
        page.evaluate("open(location.href)")
    duplicate = popup.value
    duplicate.wait_for_selector('#felt[data-step="0"]')
    assert Tab.of(duplicate).key != tab.key == Tab.of(page).key
    assert Tab.of(page).view == view

    # A browser that unloads a tab keeps its storage as it was, and tells the page nothing.
    page.close()
    duplicate.add_init_script(f"sessionStorage.pigpen = {storage!r}")
    duplicate.goto(store.url + "/index.html")
    duplicate.wait_for_selector(f'#felt[data-step="{view["turn"]}"]')
    assert duplicate.evaluate("JSON.parse(sessionStorage.pigpen).key") == tab.key
    assert duplicate.locator(".position:not(.gap)").count() == view["tail_size"]


@pytest.mark.slow
def test_a_game_that_the_server_has_dropped_gives_way_to_a_new_one(serve, visit):
    page, _ = open_at(visit, serve(*table("buta", ranks=3), seed=2), lambda view: view["turn"] > 3)
    Tab.of(page).send("close")
    page.get_by_label("Agent of CPU1").select_option("tips")
    expect(page.locator("#problem")).to_contain_text("no longer on the server")
    reload(page)
    assert shown_step(page) == 0


def test_the_page_plays_where_site_storage_is_blocked(serve, visit):
    page = visit(serve(*table("buta", ranks=2), seed=2), script=BLOCK_STORAGE)
    page.keyboard.press("m")
    page.keyboard.press("Space")
    next_step(page)
    expect(page.locator("#mute")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#problem")).to_be_hidden()
