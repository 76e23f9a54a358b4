"""A CPU of `pigpen export --web` in a browser: its example page, and a project built with Vite."""

import json
import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from pigpen.cli import main
from tests.node import NODE_MODULES, node_package

# The deal is the same in each run. Pauses take no time, unless `window.held` collects them.
SEEDED_AND_QUICK = """
    let seed = 1;
    Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const later = setTimeout;
    window.setTimeout = (work) => (window.held ? window.held.push(work) : later(work, 0));
"""
BLOCK_STORAGE = """
    Object.defineProperty(window, "sessionStorage", {get() { throw new Error("blocked"); }});
"""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
RING = {"x": 20, "y": 148}


@contextmanager
def serving(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    node_package("onnxruntime-web")
    site = tmp_path_factory.mktemp("served") / "site"
    table = ["--players", "5", "--ranks", "5", "--jokers", "2", "--after-take", "again"]
    assert main(["export", "champion-v0", "--web", str(site), *table]) == 0
    (site / "node_modules").symlink_to(NODE_MODULES)
    with serving(site.parent) as root:
        yield f"{root}site/"


@pytest.fixture
def page(browser, address):
    """A phone's page, which must throw nothing and fetch only files of its own folder."""
    with browser.new_context(**PHONE) as context:
        faults, page = [], context.new_page()
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        context.on("response", lambda answer: answer.status < 400 or faults.append(answer.url))
        page.add_init_script(SEEDED_AND_QUICK)
        yield page
        assert not faults


def has_turn(page):
    """Wait until it is the person's turn, or the game is over."""
    status = page.get_by_role("status")
    expect(status).to_contain_text(re.compile("Your turn|won with|stopped"))
    return "Your turn" in status.inner_text()


def test_a_person_on_a_phone_plays_a_whole_game_without_storage(page, address):
    page.add_init_script(BLOCK_STORAGE)
    page.goto(address)
    from_hand = 0
    while has_turn(page):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        cards = page.get_by_role("button", name="Play the")
        if cards.count() and from_hand < 2:
            from_hand += 1
            cards.first.tap()
        else:
            page.get_by_role("button", name="Flip").tap(position=RING)
    counts = [int(text.split()[0]) for text in page.locator("#seats b").all_inner_texts()]
    pile = int(re.search(r"Pile: (\d+)", page.inner_text("#pile"))[1])
    assert (len(counts), sum(counts) + pile, from_hand) == (5, 22, 2)
    assert f"won with {min(counts)} card" in page.get_by_role("status").inner_text()
    page.get_by_role("button", name="Play again").tap()
    assert has_turn(page)


def test_a_double_tap_plays_one_turn_and_a_reload_keeps_the_game(page, address):
    page.goto(address)
    status, ring = page.get_by_role("status"), page.get_by_role("button", name="Flip")
    took = False
    while not took:
        assert has_turn(page)
        page.evaluate("window.held = []")
        ring.tap(position=RING)
        after_one_tap = page.inner_text("main")
        ring.tap(position=RING, force=True)
        assert page.inner_text("main") == after_one_tap
        took = "took" in status.inner_text()
        page.evaluate("() => { const all = held; held = null; for (const work of all) work(); }")
    assert has_turn(page)
    before = page.inner_html("main")
    page.reload()
    assert has_turn(page)
    assert page.inner_html("main") == before


@pytest.mark.slow
def test_the_dial_reseats_the_cpus_in_mid_game_and_outlasts_a_reload(page, address):
    def note_strengths(route):
        spy = "sit(options) { window.strength = options.strength;"
        route.fulfill(
            response=(sent := route.fetch()), body=sent.text().replace("sit(options) {", spy)
        )

    page.route("**/site/index.js", note_strengths)
    page.goto(address)
    assert has_turn(page)
    assert page.evaluate("strength") == 1
    page.get_by_role("slider", name="level").fill("2")
    page.get_by_role("button", name="Flip").tap(position=RING)
    page.wait_for_function("strength === 0.25")
    assert has_turn(page)
    before = page.inner_text("main")
    page.reload()
    assert has_turn(page)
    assert (page.inner_text("main"), page.evaluate("strength")) == (before, 0.25)
    assert page.inner_text("#level-shown") == "2 of 8"


@pytest.mark.slow
def test_a_damaged_saved_game_gives_way_to_a_new_one(page, address):
    page.goto(address)
    assert has_turn(page)
    page.get_by_role("button", name="Flip").tap(position=RING)
    assert has_turn(page)
    key, text = page.evaluate("Object.entries(sessionStorage).find(([key]) => key.endsWith('/'))")
    saved = json.loads(text)
    for damage in {"opener": 9, "turns": []}, {"turns": saved["turns"] * 2}, {"rules": {}}:
        page.evaluate("([k, v]) => sessionStorage.setItem(k, v)", [key, json.dumps(saved | damage)])
        page.reload()
        assert has_turn(page)
        turns = json.loads(page.evaluate("(key) => sessionStorage.getItem(key)", key))["turns"]
        assert all(turn["seat"] != 0 for turn in turns)


VITE_PROJECT = {
    "package.json": "{}",
    "index.html": '<!doctype html><script type="module" src="./main.js"></script>',
    "main.js": """
        import { loadCpu } from "pigpen-cpu";

        loadCpu("buta")
          .then(async (cpu) => (await cpu.sit({ seat: 0 }).move()).type, String)
          .then((text) => document.body.append(text));
    """,
}


@pytest.mark.slow
@pytest.mark.parametrize("version", ["6", "7", "8"])
def test_the_module_loads_under_vite_and_in_its_build(browser, tmp_path, version):
    node_package("onnxruntime-web")
    assert main(["export", "champion-v0", "--web", str(tmp_path / "site")]) == 0
    (project := tmp_path / "project").mkdir()
    for name, text in VITE_PROJECT.items():
        (project / name).write_text(text)
    install = "npm install --install-links --prefer-offline --ignore-scripts --no-audit --no-fund"
    subprocess.run([*install.split(), "../site", f"vite@{version}"], cwd=project, check=True)
    vite = ["node", "node_modules/vite/bin/vite.js"]

    def first_move(address):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(address)
            expect(page.locator("body")).not_to_be_empty()
            return page.inner_text("body")

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [*vite, "--host", "127.0.0.1", "--strictPort", "--port", str(port)]
    with subprocess.Popen(
        serve, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        try:
            assert any(b"Local" in line for line in server.stdout)
            assert first_move(f"http://127.0.0.1:{port}/") == "flip"
        finally:
            server.terminate()
    subprocess.run([*vite, "build"], cwd=project, check=True)
    with serving(project / "dist") as address:
        assert first_move(address) == "flip"
