"""The page outlasts lost requests and a server that fails."""

import pytest
from playwright.sync_api import expect

from tests.play.web.helpers import Tab, catch_up, open_at, shown_step, table, wait


def lose_the_request(route):
    route.abort()


def lose_the_answer(route):
    route.fetch()
    route.abort()


def fail_at_a_proxy(route):
    route.fulfill(status=502)


def test_a_lost_request_is_sent_again_and_plays_one_move(serve, visit):
    page, _ = open_at(visit, serve(*table("buta", players=2, ranks=4), seed=2))
    page.evaluate("delete HTMLElement.prototype.togglePopover")  # iOS 16 has no popovers.
    notice = page.locator("#connection")
    for fail in lose_the_request, lose_the_answer, fail_at_a_proxy:
        view = Tab.of(page).play_until(lambda view: view["mover"] == 0)
        catch_up(page)
        page.route("**/step", fail, times=1)
        page.keyboard.press("Space")
        wait(page, 1)
        expect(notice).to_be_visible()
        expect(notice).to_contain_text("Trying again")
        wait(page, 400)
        expect(notice).to_be_hidden()
        assert Tab.of(page).state["step"] == view["turn"] + 1
        expect(page.locator("#status")).to_contain_text("You flip")
        wait(page, 1000)  # If the flip has taken the pile, the page is still showing that.


def move_while_the_server(page, fails):
    """Make a move, and wait through four tries of it."""
    page.route("**/api/**", fails)
    page.keyboard.press("Space")
    for _ in range(4):
        wait(page, 3000)


@pytest.mark.slow
def test_the_page_says_when_the_server_is_gone_or_fails_and_goes_on_when_it_is_back(serve, visit):
    page, view = open_at(visit, serve(*table("buta"), seed=2))
    notice = page.locator("#connection")
    move_while_the_server(page, lose_the_request)
    expect(notice).to_contain_text("The server is gone")
    page.click("#help-open")
    notice.click(trial=True)  # This fails if the dialog covers the notice.
    page.keyboard.press("Escape")
    expect(notice).to_be_visible()
    page.unroute("**/api/**")
    wait(page, 3000)
    expect(notice).to_be_hidden()
    assert shown_step(page) == view["turn"] + 1

    Tab.of(page).play_until(lambda view: view["mover"] == 0)
    catch_up(page)
    move_while_the_server(page, lambda route: route.fulfill(status=500))
    expect(page.locator("#problem")).to_contain_text("The server failed")
    page.unroute("**/api/**")
    wait(page, 5000)
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#paused")).to_be_visible()
