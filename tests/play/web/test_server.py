"""Starting the table from the command line."""

import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

from pigpen.play.web import server
from tests.play.web.helpers import TIMEOUT, Tab

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from pigpen.cli import main
sys.exit(main(sys.argv[1:]))
"""


def test_play_prints_its_address_and_serves_without_torch():
    arguments = ["play", "--no-browser", "--port", "0", "--cpu", "flip", "--players", "3"]
    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            line = reader.submit(process.stdout.readline).result(timeout=TIMEOUT)
            url = re.search(r"http://127\.0\.0\.1:\d+/", line)[0]
            with httpx.Client(base_url=f"{url}api/", timeout=TIMEOUT, trust_env=False) as client:
                assert "<title>Pigpen</title>" in client.get(url).text
                assert len(Tab.open(client, "buta").play_until()["places"]) == 3
        finally:
            process.terminate()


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
