"""Starting the server from the command line."""

import asyncio
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from pigpen.play.web import server
from pigpen.play.web.store import GameStore
from tests.play.web.helpers import TIMEOUT, Tab

WITHOUT_TORCH = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
def sleeper(observation, mask):
    print("thinking", flush=True)
    time.sleep(3600)
sys.modules["torch"] = None
from pigpen.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_play_serves_without_torch_and_stops_while_an_agent_thinks():
    cpus = ["--game", "buta", "--cpu", "flip", "--cpu", "flip", "--cpu", "__main__:sleeper"]
    arguments = ["play", "--no-browser", "--port", "0", *cpus, "--players", "3"]
    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with ThreadPoolExecutor(2) as pool, subprocess.Popen(command, **pipes) as process:
        try:
            line = pool.submit(process.stdout.readline).result(timeout=TIMEOUT)
            url = re.search(r"http://127\.0\.0\.1:\d+/", line)[0]
            with httpx.Client(base_url=f"{url}api/", timeout=TIMEOUT, trust_env=False) as client:
                assert "<title>Pigpen</title>" in client.get(url).text
                assert len(Tab.open(client, "buta").play_until()["places"]) == 3
                stuck = pool.submit(Tab.open(client, "buta", watch=True).send, "skip")
                assert pool.submit(process.stdout.readline).result(TIMEOUT) == "thinking\n"
                process.send_signal(signal.SIGINT)
                assert stuck.result().status_code == 503
            assert process.wait(TIMEOUT) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_windows_gets_the_loop_whose_listener_outlives_a_dropped_connection(monkeypatch):
    config = server.make_server(GameStore()).config
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        make_loop = config.get_loop_factory()
    assert make_loop is asyncio.SelectorEventLoop


def test_a_port_in_use_gets_a_clear_message(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in refusal("play", "--no-browser", "--port", port)
    assert "from 0 to 65,535" in refusal("play", "--no-browser", "--port", 70_000)


def test_without_a_port_a_free_one_is_found(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        with server.listen(None) as listener:
            host, port = listener.getsockname()
    assert host == "127.0.0.1"
    assert port != server.USUAL_PORT
