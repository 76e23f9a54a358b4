"""Agents can take seconds, so whatever may call one runs in a thread and not on the event loop."""

import asyncio
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import TypeVar
from weakref import WeakValueDictionary

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pigpen.play.web.visitors import Visitor

Result = TypeVar("Result")

THREADS_PER_DEVICE = 64


class Workers:
    """Threads and locks for the requests. A lock lasts only while one holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._threads: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def lock(self, *subject: Hashable) -> asyncio.Lock:
        """Requests about the same subject take turns, and wait without taking up a thread."""
        return self._locks.setdefault(subject, asyncio.Lock())

    async def run(self, visitor: Visitor, job: Callable[[], Result]) -> Result:
        """Run `job` in a thread of its own.

        A pool would not do: one device's slow jobs could fill it, and Ctrl-C would wait for them.
        """
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()

        def work() -> None:
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)

        threads = self._threads.setdefault(visitor.device, asyncio.Semaphore(THREADS_PER_DEVICE))
        async with threads:
            threading.Thread(target=work, daemon=True).start()
            return await asyncio.wrap_future(future)


class QuietStop:
    """Middleware that answers the requests which Ctrl-C cuts short. Each would log a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        except asyncio.CancelledError:
            await JSONResponse({"error": "the server has stopped"}, 503)(scope, receive, send)
