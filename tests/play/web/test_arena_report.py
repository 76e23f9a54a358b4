"""A tournament's report in a real browser. It stands here because these tests share one."""

import json

import pigpen
from pigpen.arena.tournament.folder import save
from tests.arena.test_reports import stored
from tests.jobs.in_process import jobs_in_this_process

OVERFLOWING = """[...document.querySelectorAll("html, section, .scroll, th, td:not(.plot), figure")]
    .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.textContent)"""

# The least distance between the texts of two neighbouring headings, in pixels.
NARROWEST_GAP = """() => {
    const box = (cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getBoundingClientRect();
    };
    const cells = [...document.querySelectorAll(".grid thead th + th")];
    return Math.min(...cells.map((one) => box(one).left - box(one.previousElementSibling).right));
}"""


def test_the_report_fits_a_phone(browser, tmp_path):
    text = json.dumps(stored()).replace("runs/pig", "a_long_name_" * 6)
    save(json.loads(text), tmp_path / "pig")
    with jobs_in_this_process():
        pigpen.tournament(["safe", "flip"], players=2, games=4, out=tmp_path / "buta")
    page = browser.new_page()
    for game in ("pig", "buta"):
        page.goto((tmp_path / game / "report.html").as_uri())
        for width, height in (320, 568), (360, 640), (640, 360), (900, 700):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(OVERFLOWING) == []
            assert 4 <= page.evaluate(NARROWEST_GAP) < width
