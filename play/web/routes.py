"""The server's routes. They are the page's own, and not a public interface.

Every handler runs on the one event loop and never yields while it changes a game, so no game needs
a lock.
"""

from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.play.web.analysis import Analyst
from pigpen.play.web.guard import Guard
from pigpen.play.web.messages import (
    Consult,
    Look,
    Message,
    NewGame,
    Seek,
    Step,
    Swap,
    TableChoice,
    read,
)
from pigpen.play.web.rooms import LiveRoom, ReplayRoom, Room
from pigpen.play.web.store import GameStore

STATIC = Path(__file__).with_name("static")
AnyRoom = TypeVar("AnyRoom", bound=Room)
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}


class _PageFiles(StaticFiles):
    """Starlette asks `mimetypes`, which on Windows reads a registry that is often wrong."""

    def file_response(self, full_path: PathLike, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        suffix = Path(full_path).suffix.lower()
        response.headers["content-type"] = _TYPES.get(suffix, "application/octet-stream")
        return response


def make_app(store: GameStore) -> Starlette:
    for_store = [opening, offer, open_game, open_replay]
    for_room = [
        look,
        step,
        seek,
        skip,
        swap,
        give_up,
        call_draw,
        replay,
        review,
        move_values,
        close,
    ]
    api = [
        Route(f"{prefix}/{handler.__name__}", handler, methods=["POST"])
        for prefix, handlers in (("", for_store), ("/rooms/{key}", for_room))
        for handler in handlers
    ]
    app = Starlette(
        routes=[Mount("/api", routes=api), Mount("/", _PageFiles(directory=STATIC, html=True))],
        middleware=[Middleware(Guard)],
        exception_handlers={InputError: _refusal, HTTPException: _refusal},
    )
    app.state.store, app.state.analyst = store, Analyst()
    return app


async def opening(request: Request) -> Response:
    store = _store(request)
    await read(request, Message)
    replaying = store.replay is not None
    return JSONResponse({"game": store.game.name, "replay": replaying, "id": store.opening_id})


async def offer(request: Request) -> Response:
    return JSONResponse(_store(request).offer(await read(request, TableChoice)))


async def open_game(request: Request) -> Response:
    return JSONResponse({"key": _store(request).open_game(await read(request, NewGame))})


async def open_replay(request: Request) -> Response:
    await read(request, Message)
    return JSONResponse({"key": _store(request).open_replay()})


async def look(request: Request) -> Response:
    message = await read(request, Look)
    return _state(request, _room(request), message)


async def step(request: Request) -> Response:
    message = await read(request, Step)
    room = _room_at(request, message.step)
    room.play(message.move, message.which)
    return _state(request, room, message)


async def seek(request: Request) -> Response:
    message, room = await read(request, Seek), _room_of(request, ReplayRoom)
    room.seek(message.step)
    return _state(request, room, message)


async def skip(request: Request) -> Response:
    message, room = await read(request, Look), _room_of(request, LiveRoom)
    room.skip()
    return _state(request, room, message)


async def swap(request: Request) -> Response:
    message, room = await read(request, Swap), _room_of(request, LiveRoom)
    agent = _store(request).roster.for_one_game(room.game, room.table, message.cpu)
    room.swap(message.seat, agent)
    return _state(request, room, message)


async def give_up(request: Request) -> Response:
    message, room = await read(request, Look), _room_of(request, LiveRoom)
    room.give_up()
    return _state(request, room, message)


async def call_draw(request: Request) -> Response:
    message, room = await read(request, Look), _room_of(request, LiveRoom)
    room.call_draw()
    return _state(request, room, message)


async def replay(request: Request) -> Response:
    await read(request, Message)
    return JSONResponse({"text": _room(request).replay()})


async def review(request: Request) -> Response:
    await read(request, Message)
    return JSONResponse(await request.app.state.analyst.review(_room(request)))


async def move_values(request: Request) -> Response:
    message = await read(request, Consult)
    room = _room_at(request, message.step)
    coach = _store(request).roster.agent(room.game, room.table, message.coach)
    return JSONResponse(await request.app.state.analyst.move_values(room, coach))


async def close(request: Request) -> Response:
    await read(request, Message)
    _store(request).close(request.path_params["key"])
    return JSONResponse({})


def _store(request: Request) -> GameStore:
    store: GameStore = request.app.state.store
    return store


def _room(request: Request) -> Room:
    room = _store(request).room(request.path_params["key"])
    if room is None:
        raise HTTPException(404, "this game is no longer on the server; start a new one")
    return room


def _room_at(request: Request, step: int) -> Room:
    room = _room(request)
    if step != room.step:
        raise HTTPException(409, "the game has moved on")
    return room


def _room_of(request: Request, kind: type[AnyRoom]) -> AnyRoom:
    room = _room(request)
    if not isinstance(room, kind):
        raise InputError("this kind of game does not allow that")
    return room


def _state(request: Request, room: Room, message: Look) -> Response:
    """A coach that fails is reported beside the state, because the move has been played."""
    advice: dict[str, Any] | None = None
    if message.coach is not None:
        try:
            advice = room.advice(_store(request).roster.agent(room.game, room.table, message.coach))
        except InputError as error:
            advice = {"error": str(error)}
    return JSONResponse(room.state() | {"advice": advice})


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 400)
