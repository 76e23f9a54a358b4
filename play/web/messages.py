"""What the page may send. Anything else is refused before it reaches a game."""

import json
from typing import Any, TypeVar

from pydantic import ConfigDict
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from pigpen.core.errors import InputError
from pigpen.core.validation import Settings

MAX_BYTES = 8192


class Message(Settings):
    model_config = ConfigDict(strict=True)


class TableChoice(Message):
    game: str
    # `None` asks for the table that this game opens on.
    rules: dict[str, Any] | None = None


class NewGame(TableChoice):
    watch: bool = False
    # By seat. A seat that is `None` or left out gets the default, and a person's is ignored.
    cpus: list[str | None] = []  # noqa: RUF012
    # The page repeats a request whose answer is lost. The same token then opens no second game.
    token: str | None = None


class Consult(Message):
    coach: str
    step: int


class ReviewWish(Message):
    # The Coach's agent, if the Coach is open.
    coach: str | None = None


class Step(Message):
    # The step that the page is showing, so that a repeated message plays no second move.
    step: int
    # One of the game's kinds of move, and which of that kind: a card or a position, for example.
    move: str | None = None
    which: int = 0


class Seek(Message):
    step: int


class Swap(Message):
    seat: int
    cpu: str


AnyMessage = TypeVar("AnyMessage", bound=Message)


async def read(request: Request, kind: type[AnyMessage]) -> AnyMessage:
    """The request's body, checked as a message of this `kind`."""
    # A form on another site cannot send this type.
    media_type, _, _ = request.headers.get("content-type", "").partition(";")
    if media_type.strip() != "application/json":
        raise HTTPException(415, "a message must be sent as application/json")
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                raise HTTPException(413, f"a message can be at most {MAX_BYTES:,} bytes long")
        data = json.loads(body)
        # This refuses half of a surrogate pair, which an error message could not send back.
        json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, RecursionError, ClientDisconnect):
        raise InputError("the message is not valid JSON") from None
    return kind.parse(data)
