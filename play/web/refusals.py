"""How the server says no: with JSON to the page's scripts, and with a plain page to a person."""

import html
from collections.abc import Mapping

from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import Scope

OLD_LINK = (
    "this link is old or incomplete. Pigpen prints a new one each time that it starts, "
    "so ask for that, or scan its QR code again"
)
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pigpen cannot open this link</title>
<main>
<h1>Pigpen cannot open this link</h1>
<p>{sentence}</p>
</main>
</html>
"""


def refusal(
    scope: Scope, problem: str, status: int, headers: Mapping[str, str] | None = None
) -> Response:
    """The page's scripts only ever post, so any other request is a person's own visit."""
    if scope["method"] == "POST":
        return JSONResponse({"error": problem}, status, headers)
    sentence = f"{problem[:1].upper()}{problem[1:]}."
    return HTMLResponse(_PAGE.format(sentence=html.escape(sentence)), status, headers)
