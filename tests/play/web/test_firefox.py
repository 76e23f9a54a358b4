"""A short game of each kind in Firefox, as a visitor of `--share`: on plain HTTP, by name."""

import json
import os
import shutil
import socket

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import pigpen
from pigpen.games.buta.rules import FLIP_AT
from pigpen.games.pig.state import PASS_CARD
from pigpen.play.recording import Recorder
from pigpen.play.web.sharing import Share
from tests.play.web.helpers import TIMEOUT, table

pytestmark = pytest.mark.slow

NAME = "pigpen.test"
# Every name leads to this machine, and all but the page's go to a proxy that takes no connection.
OFFLINE = {
    "network.dns.forceResolve": "127.0.0.1",
    "network.dns.native_https_query": False,
    "network.trr.mode": 5,
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.no_proxies_on": NAME,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
COLLECT_ERRORS = """
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(`${event.reason}`));
"""


@pytest.fixture(scope="module")
def firefox():
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary or not (geckodriver := shutil.which("geckodriver")):
        message = "this test needs Firefox and geckodriver on the PATH"
        if os.environ.get("PIGPEN_REQUIRE_BROWSER") == "1":
            pytest.fail(message, pytrace=False)
        pytest.skip(message)
    with socket.socket() as dead_proxy, pytest.MonkeyPatch.context() as patch:
        dead_proxy.bind(("127.0.0.1", 0))
        for name in "SE_OFFLINE", "SE_AVOID_STATS":
            patch.setenv(name, "true")
        patch.setenv("no_proxy", "*")
        options = webdriver.FirefoxOptions()
        options.binary_location = binary
        options.add_argument("-headless")
        port = {"network.proxy.socks_port": dead_proxy.getsockname()[1]}
        options.preferences.update(OFFLINE | port)
        with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
            yield driver


class Visit:
    """The page runs on the real clock here, so nothing may depend on who is quicker."""

    def __init__(self, driver, url):
        self.driver = driver
        driver.get(f"{url}/")
        driver.execute_script(COLLECT_ERRORS)
        assert driver.execute_script("return [isSecureContext, crypto.randomUUID]") == [False, None]
        self.until(lambda: self.find("#felt[data-step]"))
        self.find("#speed")[0].send_keys(Keys.END)
        self.driver.execute_script("felt.focus()")

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector):
        """Click the first such element, if there is one that takes a press by now."""
        for element in self.find(f"{selector}:not([aria-disabled=true])")[:1]:
            ActionChains(self.driver, duration=0).click(element).perform()

    def until(self, condition):
        waiting = WebDriverWait(self.driver, TIMEOUT, 0.1, [StaleElementReferenceException])
        return waiting.until(lambda _: condition())

    def play(self, move, folder):
        """Make moves until the result shows, check it against the recording, and return that."""
        self.until(lambda: self.find(".result") or move())
        (game,) = (json.loads(file.read_text()) for file in folder.iterdir())
        shown = sorted(int(row.get_attribute("data-seat")) for row in self.find(".result .won"))
        assert shown == [seat for seat, share in enumerate(game["win_shares"]) if share]
        return game

    def faults(self):
        notices = [notice.text for notice in self.find(".notice") if notice.is_displayed()]
        return notices + self.driver.execute_script("return errors")


@pytest.fixture
def join(firefox, serve, tmp_path):
    def start(*arguments):
        store = serve(*arguments, seed=1, share=Share(NAME), recorder=Recorder(tmp_path))
        return Visit(firefox, store.url)

    yield start
    firefox.get("about:blank")


def test_buta_no_shippo_by_pointer_with_the_coach_and_the_review(join, tmp_path):
    visit = join(*table("buta", players=3, ranks=3))
    visit.click("#coach-toggle")
    visit.until(lambda: visit.find(".your-turn") and visit.find(".first-choice"))
    game = visit.play(lambda: visit.click(".your-turn .position:not(.gap)"), tmp_path)
    assert max(game["moves"]) >= FLIP_AT
    review = ".result button:nth-child(2)"
    visit.until(lambda: visit.find("#review[open] svg") or visit.click(review))
    assert not visit.faults()


def test_pig_by_keyboard(join, tmp_path):
    visit = join(*table("pig", players=3, pace="together"), [pigpen.load_agent("greedy")])

    def move():
        if visit.find(".banner button"):
            visit.click(".banner button")
        else:
            ActionChains(visit.driver).send_keys("1").perform()

    assert max(visit.play(move, tmp_path)["moves"]) >= PASS_CARD
    assert not visit.faults()
