"""Who is asking, and which games each of them holds."""

import hashlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from starlette.exceptions import HTTPException

from pigpen.play.web.rooms import Room

IDLE_SECONDS = 2 * 60 * 60


class Visitor(NamedTuple):
    """A browser, known by its cookie, and the network address that it asks from."""

    browser: str
    device: str

    @property
    def alias(self) -> str | None:
        """The visitor's label in a recording, which gives away neither cookie nor address."""
        return hashlib.sha256(self.browser.encode()).hexdigest()[:8] if self.browser else None


# On a server that is not shared, every request is this visitor's.
HOST = Visitor("", "")


class Limits(NamedTuple):
    """The most games at once."""

    in_all: int
    per_device: int
    per_browser: int


PRIVATE_LIMITS = Limits(in_all=64, per_device=64, per_browser=64)
SHARED_LIMITS = Limits(in_all=256, per_device=32, per_browser=8)


@dataclass
class _Booking:
    room: Room
    visitor: Visitor
    token: str | None
    last_used: float


class Bookings:
    """The games in progress, each under a key that only its visitor is told. It is thread-safe."""

    def __init__(self, limits: Limits, clock: Callable[[], float] = time.monotonic) -> None:
        self._limits, self._clock = limits, clock
        self._lock = threading.Lock()
        self._bookings: dict[str, _Booking] = {}  # The one unused for longest comes first.

    def add(self, room: Room, visitor: Visitor, token: str | None = None) -> str:
        with self._lock:
            self._drop_idle()
            self._make_space(visitor)
            key = secrets.token_urlsafe(16)
            self._bookings[key] = _Booking(room, visitor, token, self._clock())
            return key

    def key_of(self, visitor: Visitor, token: str) -> str | None:
        """The game that this visitor has already opened with `token`."""
        with self._lock:
            own = self._keys_of(visitor)
            return next((key for key in own if self._bookings[key].token == token), None)

    def room(self, key: str) -> Room | None:
        with self._lock:
            self._drop_idle()
            if (booking := self._bookings.pop(key, None)) is None:
                return None
            booking.last_used = self._clock()
            self._bookings[key] = booking  # This moves it to the end.
            return booking.room

    def close(self, key: str) -> None:
        with self._lock:
            self._bookings.pop(key, None)

    def _make_space(self, visitor: Visitor) -> None:
        """Closed tabs leave their games behind, so a visitor's own oldest one may have to go."""
        limits, own = self._limits, self._keys_of(visitor)
        on_device = sum(one.visitor.device == visitor.device for one in self._bookings.values())
        server_is_full = len(self._bookings) >= limits.in_all
        device_is_full = on_device >= limits.per_device
        if own and (server_is_full or device_is_full or len(own) >= limits.per_browser):
            del self._bookings[own[0]]
        elif server_is_full:
            raise HTTPException(429, f"the server is full, with {limits.in_all} games; try later")
        elif device_is_full:
            raise HTTPException(429, f"one device can have {limits.per_device} games; try later")

    def _keys_of(self, visitor: Visitor) -> list[str]:
        bookings = self._bookings.items()
        return [key for key, one in bookings if one.visitor.browser == visitor.browser]

    def _drop_idle(self) -> None:
        earliest = self._clock() - IDLE_SECONDS
        self._bookings = {
            key: one for key, one in self._bookings.items() if one.last_used >= earliest
        }
