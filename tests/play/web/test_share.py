"""Sharing on the local network. The interfaces are made up, and all traffic stays on loopback."""

import io
import json
import re
import socket
from types import SimpleNamespace

import httpx
import psutil
import pytest
import segno
import uvicorn
from starlette.exceptions import HTTPException

import pigpen
from pigpen.play.web import server, store
from pigpen.play.web.sharing import Share, invite
from pigpen.play.web.visitors import Bookings, Limits, Visitor
from tests.play.helpers import write_cpu
from tests.play.web.helpers import CLIENT_OPTIONS, Tab, table

DUEL = table("buta", players=2, ranks=3)


@pytest.fixture
def interfaces(monkeypatch):
    """Give the machine these interfaces. The one called `down` is not running."""

    def install(**addresses):
        addresses = {"lo": "127.0.0.1"} | addresses
        six = SimpleNamespace(family=socket.AF_INET6, address="fe80::1")
        found = {
            name: [six, SimpleNamespace(family=socket.AF_INET, address=address)]
            for name, address in addresses.items()
        }
        status = {name: SimpleNamespace(isup=name != "down") for name in addresses}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: found)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: status)

    return install


@pytest.fixture
def shared(serve):
    """Start a shared server. The result makes a new visitor, who has cookies of their own."""
    clients = []

    def start(*arguments, **options):
        url = serve(*arguments, share=Share("127.0.0.1"), **options).url

        def visitor():
            clients.append(httpx.Client(base_url=f"{url}/api/", **CLIENT_OPTIONS))
            return clients[-1]

        return visitor

    yield start
    for client in clients:
        client.close()


@pytest.fixture
def started(monkeypatch, pigpen_command):
    """Run `pigpen play` up to where it would serve. It gives the output and the bound addresses."""

    def start(*flags):
        bound = []
        monkeypatch.setattr(
            uvicorn.Server, "run", lambda _, all: bound.extend(one.getsockname()[0] for one in all)
        )
        monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connects"))
        ran = pigpen_command("play", "--no-browser", "--port", 0, *flags)
        assert ran.status == 0, ran.err
        return ran.out, bound

    return start


@pytest.mark.parametrize(
    ("addresses", "chosen"),
    [
        ({"docker0": "172.17.0.1", "eth0": "10.0.0.5", "wlan0": "192.168.1.7"}, "192.168.1.7"),
        ({"virbr0": "192.168.122.1", "utun3": "10.8.0.2", "en0": "172.20.10.2"}, "172.20.10.2"),
        ({"down": "192.168.1.7", "eth0": "169.254.3.3", "eth1": "10.0.0.5"}, "10.0.0.5"),
        ({"VMware Network Adapter VMnet1": "192.168.9.2", "Wi-Fi": "10.0.0.23"}, "10.0.0.23"),
        ({"VirtualBox Host-Only Network": "192.168.56.2", "Wi-Fi": "10.0.0.23"}, "10.0.0.23"),
        ({"Ethernet 2": "192.168.56.1", "Wi-Fi": "10.0.0.23"}, "10.0.0.23"),
        ({"vEthernet (WSL)": "192.168.80.1", "vEthernet (External)": "10.0.0.23"}, "10.0.0.23"),
        ({"docker0": "172.17.0.1", "wlan0": "10.42.0.1"}, "10.42.0.1"),
        ({"eth0": "11.22.33.44"}, "127.0.0.1"),
        ({}, "127.0.0.1"),
    ],
)
def test_the_address_is_the_likeliest_on_a_local_network(interfaces, addresses, chosen):
    interfaces(**addresses)
    assert Share.at(None).address == chosen


def test_only_an_address_of_this_machine_can_be_named(interfaces, refusal):
    interfaces(eth0="11.22.33.44")
    assert Share.at("11.22.33.44").address == "11.22.33.44"
    for address in "0.0.0.0", "pigs.example", "":
        with pytest.raises(pigpen.InputError, match=r"choose from 11\.22\.33\.44, 127\.0\.0\.1"):
            Share.at(address)
    assert "needs --share" in refusal("play", "--address", "127.0.0.1")
    assert "leave out --terminal" in refusal("play", "--share", "--terminal")


def test_the_command_prints_a_new_link_and_its_qr_code(interfaces, started):
    interfaces(wlan0="11.22.33.44")
    (first, bound), (second, _) = started("--share"), started("--share")
    link = re.search(r"http://127\.0\.0\.1:\d+/([\w-]{22})/", first)
    assert link[1] not in second
    assert bound == ["127.0.0.1"]
    assert "only this machine" in first
    assert "wlan0 instead, add --address 11.22.33.44" in first
    lines = [line for line in first.splitlines() if line.startswith(("█", "▀"))]
    dark = [[int(sign not in light) for sign in line] for line in lines for light in ("█▀", "█▄")]
    squares = [list(row) for row in segno.make_qr(link[0]).matrix_iter(border=2)]
    assert dark[: len(squares)] == squares


def test_the_qr_code_is_left_out_of_a_pipe_that_has_no_blocks(interfaces, monkeypatch):
    interfaces()
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", errors="backslashreplace", write_through=True)
    monkeypatch.setattr("sys.stdout", pipe)
    invite(Share("192.168.1.7"), 8529)
    assert pipe.buffer.getvalue().startswith(b"The QR code is left out")
    assert b"\\u" not in pipe.buffer.getvalue()


def test_an_old_link_gets_a_plain_page_from_a_server_that_is_not_shared(connect):
    client = connect()
    page = client.get(client.base_url.join(f"/{Share('127.0.0.1').token}/"))
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "<p>This link is old or incomplete." in page.text


def test_only_share_listens_beyond_the_loopback_address(interfaces, started, monkeypatch):
    interfaces(wlan0="192.168.1.7")
    asked, listen = [], server.listen
    monkeypatch.setattr(
        server, "listen", lambda port, address=server.HOST: asked.append(address) or listen(0)
    )
    assert "http://127.0.0.1:" in started()[0]
    assert asked == ["127.0.0.1"]
    assert "http://192.168.1.7:" in started("--share")[0]
    assert asked[1:] == ["127.0.0.1", "192.168.1.7"]


def test_without_the_token_a_visitor_gets_nothing(shared):
    client = shared()()
    token, key = client.base_url.path.split("/")[1], Tab.open(client, "buta").key
    wrong = ["", f"/{token[:-1]}", f"/{token}x", f"/{token.swapcase()}", "/%ff", f"/x/{token}"]
    for root in wrong:  # The visitor's cookie is no way in either.
        for path in "/", "/main.js", "/api/opening", f"/api/rooms/{key}/look", f"/?{token}":
            for method in "GET", "POST":
                url = client.base_url.copy_with(raw_path=(root + path).encode())
                answer = client.request(method, url, json={})
                assert answer.status_code == 403
                assert "link is old or incomplete" in answer.text
                kind = "text/html" if method == "GET" else "application/json"
                assert answer.headers["content-type"].startswith(kind)
                assert token not in answer.text + str(answer.headers)
    page = client.get(client.base_url.join(f"/{token}"), follow_redirects=True)
    assert "<title>Pigpen</title>" in page.text
    assert page.headers["referrer-policy"] == "same-origin"


def test_the_host_and_origin_must_still_be_the_servers_own(serve):
    url = serve(share=Share("192.168.1.7")).url.replace("192.168.1.7", "127.0.0.1")
    with httpx.Client(**CLIENT_OPTIONS) as client:
        for host, origin, status in (
            ("192.168.1.7:8529", "192.168.1.7:8529", 200),
            ("192.168.1.8:8529", "192.168.1.8:8529", 403),
            ("pigs.example", "pigs.example", 403),
            ("192.168.1.7:8529", "192.168.1.7:8000", 403),
        ):
            headers = {"Host": host, "Origin": f"http://{origin}"}
            assert client.post(f"{url}/api/opening", json={}, headers=headers).status_code == status


def test_visitors_get_neither_each_others_games_nor_each_others_deals(shared):
    visitor = shared(*DUEL, seed=7)
    ann, bob = visitor(), visitor()
    tabs = [Tab.open(client, "buta", watch=True, token="same") for client in (ann, bob, ann)]
    assert tabs[0].key == tabs[2].key != tabs[1].key
    tabs[2] = Tab.open(ann, "buta", watch=True)
    seeds = [json.loads(tab.send("replay").json()["text"])["seed"] for tab in tabs]
    assert seeds[0] == seeds[1] == "7" != seeds[2]


def test_a_full_server_refuses_the_newcomer(shared, monkeypatch):
    monkeypatch.setattr(store, "SHARED_LIMITS", Limits(in_all=3, per_device=3, per_browser=2))
    visitor = shared(*DUEL)
    ann, bob, cat = visitor(), visitor(), visitor()
    oldest = Tab.open(ann, "buta")
    many = [Tab.open(bob, "buta") for _ in range(5)]
    assert [tab.send("look").status_code for tab in many] == [404, 404, 404, 200, 200]
    refused = cat.post("open_game", json={"game": "buta"})
    assert (refused.status_code, "server is full" in refused.text) == (429, True)
    assert oldest.play_until()["over"]
    oldest.send("close")
    assert Tab.open(cat, "buta").play_until()["over"]


def test_one_device_cannot_fill_the_server():
    bookings = Bookings(Limits(in_all=9, per_device=2, per_browser=2))
    keys = [bookings.add("room", Visitor(browser, "phone")) for browser in "ab"]
    with pytest.raises(HTTPException, match="one device can have 2 games"):
        bookings.add("room", Visitor("c", "phone"))
    keys += [
        bookings.add("room", Visitor("d", "tablet")),
        bookings.add("room", Visitor("b", "phone")),
    ]
    assert [bookings.room(key) for key in keys] == ["room", None, "room", "room"]


def test_a_visitor_learns_no_path_and_can_name_none(shared, tmp_path, monkeypatch):
    def broken(observation, mask):
        raise FileNotFoundError("/private/weights")

    logged = []
    monkeypatch.setattr("pigpen.play.web.routes.log.error", lambda *line: logged.append(line))
    files = [write_cpu(tmp_path / "private" / run / "cpu.onnx", "buta", {}) for run in "ab"]
    champion = tmp_path / "private" / "champion"
    champion.write_bytes(pigpen.load_agent("champion", "buta").content)
    named = [*files, files[0], champion, f"search:simulations=2,model={champion}", broken]
    cpus = [pigpen.load_agent(name, "buta") for name in named]
    client, answers = shared(*table("buta", players=5), cpus, seed=0)(), []
    client.event_hooks["response"].append(lambda answer: answers.append(answer.read().decode()))

    client.post("offer", json={"game": "buta"})
    tab = Tab.open(client, "buta", watch=True)
    names = ["cpu.onnx", "cpu.onnx (2)", "cpu.onnx", "champion (2)", "search:champion"]
    assert tab.state["cpus"] == names
    assert cpus[4].model.name == "champion"
    assert "host's terminal" in tab.ask("advice", "broken")["error"]
    assert "/private/weights" in str(logged)
    tab.send("swap", seat=tab.view["mover"], cpu="broken")
    assert "host's terminal" in tab.send("step", step=0).json()["error"]
    tab.send("replay")
    assert "private" not in "".join(answers)
    for name in str(files[0]), "os:getcwd":
        assert "unknown agent" in tab.send("swap", seat=1, cpu=name).json()["error"]
