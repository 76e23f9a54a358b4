"""Starting the server that the browser talks to."""

import errno
import socket
import threading
import webbrowser
from contextlib import ExitStack

import uvicorn

from pigpen.agents.agent import Agent
from pigpen.core.errors import InputError, whole_number
from pigpen.envs.match import Record
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.levels import Level
from pigpen.play.recording import Recorder
from pigpen.play.web.routes import make_app
from pigpen.play.web.sharing import Share, invite
from pigpen.play.web.store import GameStore

HOST, USUAL_PORT = "127.0.0.1", 8529


def serve(
    game: GameSpec | None,
    table: Rules | None,
    cpus: list[Agent],
    *,
    port: int | None,
    open_browser: bool,
    level: Level | None = None,
    seed: int | None = None,
    share: Share | None = None,
    recorder: Recorder | None = None,
) -> None:
    """Serve the page until interrupted. `cpus`, of any of its games, take the seats in turn."""
    store = GameStore(game, table, cpus, seed, level=level, share=share, recorder=recorder)
    _run(store, port, open_browser)


def serve_replay(record: Record, *, port: int | None, open_browser: bool) -> None:
    """Serve a page that steps through `record`, until interrupted."""
    _run(GameStore(record.game, replay=record), port, open_browser)


def listen(port: int | None, address: str = HOST) -> socket.socket:
    """A socket on `port`, or for `None` on the usual port or else any that is free."""
    if port is None:
        try:
            return listen(USUAL_PORT, address)
        except InputError:
            return listen(0, address)
    try:
        listener = socket.create_server((address, whole_number("the port", port, 0, 65535)))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error.strerror})"
        raise InputError(
            f"port {port} {cause}; choose another with --port, or leave that out to get a free one"
        ) from None
    # Connections inherit this. Without it every small answer waits some 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(store: GameStore) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(store),
        log_level="warning",
        access_log=False,  # Every path of a shared page holds its token.
        # Windows' default loop closes its listener when a connection is dropped before it has been
        # accepted (CPython #93821). The selector loop, the default elsewhere, goes on listening.
        loop="asyncio:SelectorEventLoop",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _run(store: GameStore, port: int | None, open_browser: bool) -> None:
    share = store.share
    with ExitStack() as sockets:
        listeners = [sockets.enter_context(listen(port))]
        _, port = listeners[0].getsockname()
        if share and share.address != HOST:
            listeners.append(sockets.enter_context(listen(port, share.address)))
        server = make_server(store)
        url = share.link(port) if share else f"http://{HOST}:{port}/"
        print(f"The page is at {url} (Ctrl+C stops it)", flush=True)
        if share:
            invite(share, port)
        if open_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run(listeners)
