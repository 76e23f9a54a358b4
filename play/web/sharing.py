"""Sharing on the local network: the address, the link, and the door that asks for the token."""

import io
import itertools
import logging
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address
from typing import NamedTuple, Self

import psutil
import segno
from rich.console import Console
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.library import saved_agents
from pigpen.agents.tables import model_of
from pigpen.core.errors import InputError, unknown
from pigpen.play.web.refusals import OLD_LINK, refusal
from pigpen.play.web.visitors import Visitor

log = logging.getLogger(__name__)

# Interfaces that lead to containers, virtual machines or a VPN, and so to no phone in the room.
# Unix names start with a short code. Windows names hold the product's name anywhere.
_VIRTUAL = re.compile(
    r"^(docker|br-|bridge|veth|virbr|vnic|lx[cd]|u?tun|tap|wg|zt)"
    r"|vmnet|vmware|vbox|virtual|hyper-v|vpn|wireguard|tailscale|zerotier|hamachi",
    re.IGNORECASE,
)
_COOKIE = "pigpen-visitor"
# The cookie lasts a year and is not tied to the link, so that a browser stays one visitor when it
# is restarted, and when the server is.
_COOKIE_TERMS = f"Max-Age={365 * 24 * 60 * 60}; Path=/; HttpOnly; SameSite=Lax"


@dataclass(frozen=True)
class Share:
    """Where the page is shared, and the secret that its link holds."""

    address: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)

    @classmethod
    def at(cls, address: str | None) -> Self:
        """At one of this machine's addresses. One that the internet can reach has to be named."""
        own = own_addresses()
        if address is None:
            local = [one for one in own if not IPv4Address(one).is_global]
            return cls(local[0] if local else "127.0.0.1")
        if address not in own:
            raise InputError(unknown("address of this machine", address, own))
        return cls(address)

    def link(self, port: int) -> str:
        return f"http://{self.address}:{port}/{self.token}/"


class _Drawbacks(NamedTuple):
    """Why a phone may not reach an address, with the gravest first, so that these can be sorted."""

    loopback: bool
    link_local: bool
    virtual_name: bool
    # A machine is nearly always number 1 in a network of its own virtual machines, and hardly ever
    # in a real one. This finds the adapters that Windows calls just "Ethernet 2".
    first_in_its_network: bool
    unusual_for_a_home: bool


def _drawbacks(address: str, interface: str) -> _Drawbacks:
    return _Drawbacks(
        loopback=IPv4Address(address).is_loopback,
        link_local=IPv4Address(address).is_link_local,
        virtual_name=_VIRTUAL.search(interface) is not None,
        first_in_its_network=address.endswith(".1"),
        unusual_for_a_home=not address.startswith("192.168."),
    )


def own_addresses() -> dict[str, str]:
    """Each IPv4 address of a running interface, with its name. A home network's come first."""
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    interface_of = {
        one.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in running and one.family == socket.AF_INET
    }
    best_first = sorted(interface_of, key=lambda one: _drawbacks(one, interface_of[one]))
    return {address: interface_of[address] for address in best_first}


def invite(share: Share, port: int) -> None:
    """Print the link's QR code, and what to try if a phone cannot reach it."""
    console = Console(soft_wrap=True, markup=False, highlight=False)
    _print_qr_code(console, share.link(port))
    if IPv4Address(share.address).is_loopback:
        console.print("That is no address on a local network, so only this machine can use it.")
    for address, name in own_addresses().items():
        if address != share.address and not IPv4Address(address).is_loopback:
            console.print(f"To share on {name} instead, add --address {address}")


def _print_qr_code(console: Console, link: str) -> None:
    drawing = io.StringIO()
    segno.make_qr(link).terminal(drawing, border=2, compact=True)
    blocks = drawing.getvalue().rstrip("\n")
    try:
        blocks.encode(console.encoding)
    except UnicodeEncodeError:  # On Windows a pipe has such an encoding.
        console.print(
            f"The QR code is left out, because this output ({console.encoding}) has no block "
            "characters. Set PYTHONUTF8=1 to get it."
        )
    else:
        # The blocks are the light squares. Without colours, a light theme would invert the code.
        console.print(blocks, style="bright_white on black")


def hide_paths(cpus: Sequence[Agent]) -> dict[str, str]:
    """Rename the agents that were named by a path, so that visitors see only its last part.

    Returns the full name for each new one.
    """
    taken = {*saved_agents(), *(cpu.name for cpu in cpus)}
    taken.update(name for cpu in cpus for name in built_in_cpus(cpu.game))
    short_names: dict[str, str] = {}
    for cpu in cpus:
        # The Coach names the model of a search as the source of its estimates.
        if (model := model_of(cpu)) is not cpu:
            model.name = _last_part(model.name)
        if cpu.name not in short_names and _last_part(cpu.name) != cpu.name:
            short_names[cpu.name] = _free_name(_last_part(cpu.name), taken)
            taken.add(short_names[cpu.name])
            log.info("Visitors see %s as %s", cpu.name, short_names[cpu.name])
        cpu.name = short_names.get(cpu.name, cpu.name)
    return {short: full for full, short in short_names.items()}


def _free_name(wanted: str, taken: set[str]) -> str:
    numbered = (f"{wanted} ({number})" for number in itertools.count(2))
    return next(name for name in itertools.chain([wanted], numbered) if name not in taken)


def _last_part(name: str) -> str:
    """A built-in CPU keeps its own name: `search:model=runs/cpu.onnx` becomes `search:cpu.onnx`."""
    # That name has at least two letters, which tells it from a drive such as `C:`.
    return re.sub(r"^(\w\w+:)?.*[/\\]", r"\1", name.rstrip("/\\"), flags=re.DOTALL)


class Door:
    """Middleware that serves the page under `/TOKEN/` alone, and tells the routes who is asking.

    The token is in the path because a browser sends its cookies to the machine's other ports too.
    The cookie only names a visitor, and lets nobody in.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given, slash, _ = scope["path"].removeprefix("/").partition("/")
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            await refusal(scope, OLD_LINK, 403)(scope, receive, send)
        elif not slash:
            await RedirectResponse(f"/{self._token}/")(scope, receive, send)
        else:
            await self._admit(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = f"/{self._token}"
        known = Request(scope).cookies.get(_COOKIE)
        address, _ = scope["client"]
        visitor = Visitor(browser=known or secrets.token_urlsafe(16), device=address)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and not known:
                cookie = f"{_COOKIE}={visitor.browser}; {_COOKIE_TERMS}"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self.app({**scope, "root_path": root, "visitor": visitor}, receive, send_with_cookie)
