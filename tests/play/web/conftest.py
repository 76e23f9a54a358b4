"""A real server on a free port, and a real Chromium to visit it.

The tests drive the page's clock, so a slow machine changes no result. Chromium comes from the PATH
or from `playwright install chromium`. Without it the tests are skipped, or with
`PIGPEN_REQUIRE_BROWSER=1` they fail.
"""

import os
import shutil
import threading

import httpx
import pytest
from playwright.sync_api import Error, expect, sync_playwright

import pigpen
from pigpen.play.buta.levels import LEVELS
from pigpen.play.web.server import listen, make_server
from pigpen.play.web.store import GameStore
from tests.play.web.helpers import CLIENT_OPTIONS, TIMEOUT, table

# The address bar's own pages cost a CPU-second in every test. This list replaces Playwright's, so
# it also names the features that reach for the network, or that hold a page back.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,AimEnabled,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SpareRendererForSitePerProcess,Translate"
)
QUIET = [
    f"--disable-features={UNUSED_FEATURES}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
# A transparent page is laid out and takes clicks as usual, and saves the cost of painting it.
UNPAINTED = "addEventListener('DOMContentLoaded', () => (document.body.style.opacity = 0))"
# `settled()` waits until every request has been answered and the page has acted on the answer.
TRACK_REQUESTS = """
    const [send, pending] = [fetch, new Set()];
    window.fetch = (...request) => {
        const answered = send(...request).then(async (response) => {
            const text = await response.text();
            return Object.assign(response, {json: async () => JSON.parse(text)});
        });
        pending.add(answered);
        return answered.finally(() => pending.delete(answered));
    };
    window.settled = async () => {
        do {
            await Promise.allSettled(pending);
            const {port1, port2} = new MessageChannel();  // Unlike a timer, this needs no clock.
            await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
        } while (pending.size);
    };
"""


@pytest.fixture(autouse=True)
def safe_on_normal(monkeypatch):
    """Seat `safe` by default, so that a seed gives the same positions whoever is the champion."""
    monkeypatch.setitem(LEVELS, "normal", {"cpu": "safe", "strength": 1, "rules": {}})


@pytest.fixture
def serve():
    """Serve a `GameStore` made from the arguments, and return it with its address as `url`."""
    running = []

    def start(*arguments, **options):
        store, listener = GameStore(*arguments, **options), listen(0)
        port = listener.getsockname()[1]
        store.url = (
            store.share.link(port).rstrip("/") if store.share else f"http://127.0.0.1:{port}"
        )
        server = make_server(store)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        running.append((server, thread))
        return store

    yield start
    for server, thread in running:
        server.should_exit = server.force_exit = True
        thread.join(TIMEOUT)


@pytest.fixture
def connect(serve):
    """An HTTP client of a new server's API."""
    clients = []

    def start(*arguments, **options):
        url = serve(*arguments, **options).url
        clients.append(httpx.Client(base_url=f"{url}/api/", **CLIENT_OPTIONS))
        return clients[-1]

    yield start
    for client in clients:
        client.close()


def _no_browser(why):
    message = f"the browser tests need Chromium ({why}); run 'playwright install chromium'"
    if os.environ.get("PIGPEN_REQUIRE_BROWSER") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=1000 * TIMEOUT)
    system = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=next(system, None), args=QUIET)
        except Error as error:
            _no_browser(error.message.splitlines()[0])
        yield chromium
        chromium.close()


def _collect_faults(context, own_url, faults):
    def on_console(line):
        if "Security Policy" in line.text:
            faults.append(line)

    def on_request(request):
        if own_url not in request.url:
            faults.append(request.url)

    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", on_console)
    context.on("request", on_request)


@pytest.fixture
def visit(browser):
    """Open a store's page. A script error, or a request to anywhere else, fails the test.

    `key` names a game to go on with, and `script` runs before the page's own. A screenshot or a
    check of colours needs `painted`. Other options go to Playwright's `new_context`.
    """
    contexts, faults = [], []

    def start(store, key=None, *, script=None, painted=False, **options):
        context = browser.new_context(**DESKTOP | {"reduced_motion": "reduce"} | options)
        context.set_default_timeout(1000 * TIMEOUT)
        contexts.append(context)
        _collect_faults(context, store.url, faults)
        page = context.new_page()
        page.add_init_script(TRACK_REQUESTS)
        if not painted:
            page.add_init_script(UNPAINTED)
        if script:
            page.add_init_script(script)
        if key:
            page.add_init_script(f"sessionStorage.pigpen ??= JSON.stringify({{key: {key!r}}})")
        page.clock.install(time=0)
        page.clock.pause_at(3600)  # From here on, time passes only when the test says so.
        page.goto(store.url)
        page.wait_for_selector("#felt[data-step]")
        return page

    yield start
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def sit(serve, visit):
    """A page with a game of Pig against `greedy`."""

    def start(seed=1, options=None, **rules):
        store = serve(*table("pig", **rules), [pigpen.load_agent("greedy")], seed=seed)
        return visit(store, **options or {})

    return start
