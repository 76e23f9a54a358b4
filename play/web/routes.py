"""The server's routes. They are the page's own, and not a public interface.

The event loop only reads messages and finds their games. All else runs in threads, and a game is
touched only under its lock.
"""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pigpen.agents.agent import Agent
from pigpen.core.errors import AgentError, InputError
from pigpen.core.files import PathLike
from pigpen.play.web.guard import Guard
from pigpen.play.web.messages import (
    Consult,
    Message,
    NewGame,
    ReviewWish,
    Seek,
    Step,
    Swap,
    TableChoice,
    read,
)
from pigpen.play.web.refusals import OLD_LINK, refusal
from pigpen.play.web.rooms import LiveRoom, ReplayRoom, Room, Turn
from pigpen.play.web.sharing import Door
from pigpen.play.web.store import GameStore
from pigpen.play.web.visitors import HOST, Visitor
from pigpen.play.web.work import QuietStop, Workers

log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")
AnyRoom = TypeVar("AnyRoom", bound=Room)
Result = TypeVar("Result")
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}


class _PageFiles(StaticFiles):
    """The page's files, with fixed media types.

    Starlette would ask `mimetypes`, which on Windows reads a registry that is often wrong.
    """

    def file_response(self, full_path: PathLike, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        suffix = Path(full_path).suffix.lower()
        response.headers["content-type"] = _TYPES.get(suffix, "application/octet-stream")
        return response


def make_app(store: GameStore) -> Starlette:
    """The page's files, and under `/api` a route with the name of each handler below."""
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
        advice,
        move_values,
        close,
    ]
    api = [Route(f"/{one.__name__}", one, methods=["POST"]) for one in for_store]
    api += [Route(f"/rooms/{{key}}/{one.__name__}", one, methods=["POST"]) for one in for_room]
    guards = [Middleware(Guard)]
    if share := store.share:
        guards = [Middleware(Guard, [share.address]), Middleware(Door, share.token)]
    app = Starlette(
        routes=[Mount("/api", routes=api), Mount("/", _PageFiles(directory=STATIC, html=True))],
        middleware=[*guards, Middleware(QuietStop)],
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
    )
    app.state.store, app.state.workers = store, Workers()
    return app


async def opening(request: Request) -> Response:
    store = _store(request)
    await read(request, Message)
    return JSONResponse(
        {
            "game": store.game.name,
            "replay": store.replay is not None,
            "id": store.opening_id,
            "server": store.server_id,
        }
    )


async def offer(request: Request) -> Response:
    choice = await read(request, TableChoice)
    return JSONResponse(await _in_thread(request, lambda: _store(request).offer(choice)))


async def open_game(request: Request) -> Response:
    message, visitor = await read(request, NewGame), _visitor(request)
    # A repeated request must find the game that the first one opens.
    async with _workers(request).lock("open_game", visitor.browser):
        key = await _in_thread(request, lambda: _store(request).open_game(message, visitor))
    return JSONResponse({"key": key})


async def open_replay(request: Request) -> Response:
    await read(request, Message)
    return JSONResponse({"key": await _in_thread(request, _store(request).open_replay)})


async def look(request: Request) -> Response:
    await read(request, Message)
    room = _room(request)
    return await _state_after(request, room, lambda: None)


async def step(request: Request) -> Response:
    message, room = await read(request, Step), _room(request)
    return await _state_after(
        request, room, lambda: _still_at(room, message.step).play(message.move, message.which)
    )


async def seek(request: Request) -> Response:
    message, room = await read(request, Seek), _room_of(request, ReplayRoom)
    return await _state_after(request, room, lambda: room.seek(message.step))


async def skip(request: Request) -> Response:
    await read(request, Message)
    room = _room_of(request, LiveRoom)
    return await _state_after(request, room, room.skip)


async def swap(request: Request) -> Response:
    message, room = await read(request, Swap), _room_of(request, LiveRoom)
    roster = _store(request).roster
    agent = await _in_thread(
        request, lambda: roster.for_one_game(room.game, room.table, message.cpu)
    )
    return await _state_after(request, room, lambda: room.swap(message.seat, agent))


async def give_up(request: Request) -> Response:
    await read(request, Message)
    room = _room_of(request, LiveRoom)
    return await _state_after(request, room, room.give_up)


async def call_draw(request: Request) -> Response:
    await read(request, Message)
    room = _room_of(request, LiveRoom)
    return await _state_after(request, room, room.call_draw)


async def replay(request: Request) -> Response:
    await read(request, Message)
    room = _room(request)
    return JSONResponse({"text": await _locked(request, room, room.replay)})


async def review(request: Request) -> Response:
    message, room = await read(request, ReviewWish), _room(request)
    roster = _store(request).roster
    record = await _locked(request, room, room.whole_record)

    def job() -> Mapping[str, Any]:
        coach = roster.agent(room.game, room.table, message.coach) if message.coach else None
        return room.review(record, coach)

    # A request that is sent again waits here, and then gets the answer that the room has kept.
    async with _workers(request).lock("review", room):
        return JSONResponse(await _in_thread(request, job))


async def advice(request: Request) -> Response:
    return JSONResponse({"advice": await _consult(request, Turn.advice)})


async def move_values(request: Request) -> Response:
    return JSONResponse(await _consult(request, Turn.move_values))


async def close(request: Request) -> Response:
    await read(request, Message)
    _store(request).bookings.close(request.path_params["key"])
    return JSONResponse({})


def _store(request: Request) -> GameStore:
    store: GameStore = request.app.state.store
    return store


def _workers(request: Request) -> Workers:
    workers: Workers = request.app.state.workers
    return workers


def _visitor(request: Request) -> Visitor:
    visitor: Visitor = request.scope.get("visitor", HOST)
    return visitor


def _room(request: Request) -> Room:
    room = _store(request).room(request.path_params["key"])
    if room is None:
        raise HTTPException(404, "this game is no longer on the server; start a new one")
    return room


def _room_of(request: Request, kind: type[AnyRoom]) -> AnyRoom:
    room = _room(request)
    if not isinstance(room, kind):
        raise InputError("this kind of game does not allow that")
    return room


def _still_at(room: Room, step: int) -> Room:
    """`room`, provided that its game is still at the step which the page is showing."""
    if step != room.step:
        raise HTTPException(409, "the game has moved on")
    return room


async def _in_thread(request: Request, job: Callable[[], Result]) -> Result:
    return await _workers(request).run(_visitor(request), job)


async def _locked(request: Request, room: Room, job: Callable[[], Result]) -> Result:
    async with _workers(request).lock(room):
        return await _in_thread(request, job)


async def _state_after(request: Request, room: Room, action: Callable[[], None]) -> Response:
    """Carry out `action`, record the game if that has decided it, and answer with its state."""

    def job() -> Response:
        action()
        _store(request).record(room, _visitor(request))
        return JSONResponse(room.state())

    return await _locked(request, room, job)


async def _consult(request: Request, question: Callable[[Turn, Agent], Result]) -> Result:
    """Ask a coach. The game is locked only to be copied, so it can go on meanwhile."""
    message, room = await read(request, Consult), _room(request)
    roster = _store(request).roster
    # The Coach shows facts of the game even when this request is refused or has to wait.
    room.note_coach()
    async with _workers(request).lock(question, room, message.coach):
        turn = await _locked(request, room, lambda: _still_at(room, message.step).turn())
        return await _in_thread(
            request, lambda: question(turn, roster.agent(room.game, room.table, message.coach))
        )


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        # This is where a shared link leads once the server has been started without `--share`.
        is_old_link = error.status_code == 404 and request.method != "POST"
        problem = OLD_LINK if is_old_link else error.detail
        return refusal(request.scope, problem, error.status_code, error.headers)
    # What an agent raises can name the host's files, so a visitor is not told it.
    if isinstance(error, AgentError) and _store(request).share:
        log.error("For a visitor, %s", error)
        return refusal(request.scope, "the agent failed; the host's terminal says why", 400)
    return refusal(request.scope, str(error), 400)
