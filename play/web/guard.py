"""Keeping other sites' pages away from the server, and Pigpen's page away from other sites."""

from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pigpen.play.web.refusals import refusal

_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    # The address of a shared page holds its token.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Middleware that refuses a foreign `Host` (DNS rebinding) or `Origin` (a forged request)."""

    def __init__(self, app: ASGIApp, shared_at: Sequence[str] = ()) -> None:
        self.app, self._names = app, (*_OWN_NAMES, *shared_at)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        problem = _why_foreign(Headers(scope=scope), self._names)
        app = refusal(scope, problem, 403) if problem else self.app
        await app(scope, receive, send_with_headers)


def _why_foreign(headers: Headers, names: Sequence[str]) -> str | None:
    """Why the request is refused, or `None` if it comes from the page itself."""
    host = headers.get("host", "").lower()
    # Any port will do, so that the server can be reached through an SSH tunnel.
    name, colon, port = host.partition(":")
    if name not in names or (colon and not port.isdecimal()):
        return f"this server answers only to {', '.join(dict.fromkeys(names))}"
    if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
        return "this server answers only to its own page"
    return None
