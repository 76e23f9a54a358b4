"""Pig on a phone: upright, sideways, and sideways under an address bar."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.play.web.helpers import (
    DEAF_MS,
    LOW,
    PHONE,
    SIDEWAYS,
    UPRIGHT,
    button,
    layout_faults,
    wait,
)
from tests.play.web.pig_helpers import a_paw_shows, join


def faults_on_every_screen(page):
    sizes = LOW, SIDEWAYS, {"width": 1024, "height": 640}, UPRIGHT
    return [(size, fault) for size in sizes for fault in layout_faults(page, size)]


def pixels(locator):
    picture = Image.open(io.BytesIO(locator.screenshot(animations="disabled")))
    return np.asarray(picture.convert("RGB"), int)


@pytest.mark.parametrize("players", [3, 13])
@pytest.mark.slow
def test_the_end_of_a_deal_and_the_result_fit_every_screen(serve, visit, players):
    page, tab = join(serve, visit, lambda view: 0 not in view["seats"], PHONE, players=players)
    assert not faults_on_every_screen(page)
    assert min(face.bounding_box()["width"] for face in page.locator(".face").all()) >= 36
    wait(page, DEAF_MS)
    button(page, "Skip to result" if players > 3 else "See the result").tap()
    rows = page.locator(".result li")
    expect(rows).to_have_count(players)
    order = [int(row.get_attribute("data-seat")) for row in rows.all()]
    assert order[2:] == tab.send("look").json()["history"]["gone_out"][::-1]
    expect(rows.last).to_contain_text("You")
    expect(rows.last.locator(".place")).to_have_text("13th" if players > 3 else "3rd")
    assert not faults_on_every_screen(page)


def test_thirteen_seats_fit_beside_the_coach_and_a_paw_stands_out(serve, visit):
    page, tab = join(
        serve, visit, a_paw_shows, PHONE | {"painted": True}, players=13, word="DONKEY", pace="free"
    )
    assert not faults_on_every_screen(page)
    button(page, "Go on").tap()
    assert not faults_on_every_screen(page)

    seat = page.locator(f'.seat[data-seat="{tab.view["touched"][0]}"]')
    with_a_paw = pixels(seat.locator(".face"))
    seat.evaluate("(seat) => seat.classList.remove('touched')")
    changed = np.abs(with_a_paw - pixels(seat.locator(".face"))).max(axis=2) > 80
    assert changed.mean() > 0.12

    button(page, "Coach").tap()
    expect(page.locator("#coach .why")).to_have_text("The Coach does not watch the noses.")
    assert not faults_on_every_screen(page)
    counts = page.locator(".traffic li:not(.legend)")
    shown = [
        [int(n.replace("·", "0")) for n in one.split()[1:]] for one in counts.all_inner_texts()
    ]
    pairs = zip(tab.view["times_received"], tab.view["times_passed"], strict=True)
    assert shown == [list(pair) for pair in pairs]
