"""axe-core's checks, on each screen of the page."""

import pytest

from tests.node import node_package
from tests.play.helpers import cpu_game, play_until
from tests.play.web.helpers import (
    DEAF_MS,
    PHONE,
    Tab,
    button,
    catch_up,
    next_step,
    open_at,
    reload,
    table,
    until_the_deal_ends,
    wait,
)

# A button's name must hold its visible text, but the K in a card's corner is part of a picture.
VIOLATIONS = """async () => {
    const {violations} = await axe.run({preload: false, resultTypes: ["violations"]});
    const isCard = ({target}) => document.querySelector(target[0]).querySelector(":scope > .card");
    return violations.flatMap(({id, nodes}) => nodes
        .filter((node) => id !== "label-content-name-mismatch" || !isCard(node))
        .map(({target, failureSummary}) => `${id} at ${target}: ${failureSummary}`));
}"""


@pytest.fixture
def audit():
    """Check a screen. The test fails at its end, with the violations on all of its screens."""
    source, found = (node_package("axe-core") / "axe.min.js").read_text(encoding="utf-8"), []
    # The page's clock stands still, so axe-core is given a timer that does not use it.
    timer = "const setTimeout = (job, delay) => scheduler.postTask(job, {delay});"

    def check(page, screen, shows):
        wait(page)
        assert page.is_visible(shows), screen
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"() => {{ {timer}\n{source}\n}}")
        found.extend(f"{screen}: {violation}" for violation in page.evaluate(VIOLATIONS))

    yield check
    assert not found, "\n".join(found)


def audit_dialogs(page, audit, *openers):
    for name in openers:
        button(page, name).first.click()
        audit(page, name, "dialog[open]")
        page.keyboard.press("Escape")


@pytest.mark.slow
def test_buta_no_shippo(serve, visit, audit):
    store = serve(*table("buta", players=3, ranks=4), seed=1)
    page, _ = open_at(
        visit, store, lambda view: view["matching"] and len(view["hand"]) > 2, painted=True
    )
    button(page, "Coach").click()
    audit(page, "in play", ".first-choice")
    page.click("#coach-figures summary")
    audit(page, "the Coach's figures", ".advice .value")
    audit_dialogs(page, audit, "How to play", "Custom…", "New game")
    Tab.of(page).play_until()
    catch_up(page)
    wait(page, DEAF_MS)
    audit(page, "result", ".result")
    button(page, "Review").click()
    page.locator("#review [aria-expanded=false]").first.click()
    audit(page, "Review", "#review svg")


@pytest.mark.slow
def test_pig(sit, audit):
    page = sit(players=3, word="P", options={"painted": True})
    audit(page, "ready", ".banner")
    audit_dialogs(page, audit, "How to play", "Custom…")
    button(page, "Coach").click()
    page.focus("#felt")
    until_the_deal_ends(page)
    wait(page, DEAF_MS)
    audit(page, "a deal's summary", ".banner")
    page.keyboard.press("Enter")
    next_step(page)
    audit(page, "in play", ".advice")
    Tab.of(page).play_until()
    reload(page)
    button(page, "See the result").click()
    audit(page, "result", ".result")


@pytest.mark.slow
def test_a_phone(serve, visit, audit):
    page = visit(serve(*table("buta", ranks=3), seed=1), painted=True, **PHONE)
    audit(page, "Buta no Shippo", ".ring")
    audit_dialogs(page, audit, "Menu")
    button(page, "Pig").tap()
    wait(page)
    page.keyboard.press("Enter")
    audit(page, "Pig", ".nose")


def test_a_replay_and_a_problem(serve, visit, audit):
    record = play_until(cpu_game("buta", ranks=3)).record
    page = visit(serve(record.game, replay=record), painted=True)
    Tab.of(page).send("close")
    button(page, "Step").click()
    audit(page, "a replay that the server has lost", "#problem")
