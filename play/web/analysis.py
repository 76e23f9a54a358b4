"""The Review and the coach's win chances, which can take seconds and so run in a thread."""

import asyncio
from typing import Any

from starlette.concurrency import run_in_threadpool

from pigpen.agents.agent import Agent
from pigpen.core.errors import InputError
from pigpen.envs.match import Record
from pigpen.envs.replay import replay_steps
from pigpen.play.web.rooms import Room


class Analyst:
    """Does one job at a time, on data that no game can change meanwhile."""

    def __init__(self) -> None:
        self._busy = asyncio.Lock()

    async def review(self, room: Room) -> dict[str, Any]:
        record = room.whole_record()
        async with self._busy:
            # The room keeps the answer, so a request that is sent again does not start again.
            room.review = room.review or await run_in_threadpool(_review, record)
        return room.review

    async def move_values(self, room: Room, coach: Agent) -> dict[str, Any]:
        from pigpen.arena.review.coach import move_values  # A table starts sooner without these.
        from pigpen.solver.position import Position

        seat = room.advised_seat()
        if room.game.name != "buta" or seat is None:
            raise InputError("there is no move to value now")
        position = Position.from_observation(room.match.observe(seat, "perfect")[0], seat)
        async with self._busy:
            return await run_in_threadpool(move_values, position, coach)


def _review(record: Record) -> dict[str, Any]:
    """`pigpen.review`, with the top card and size of the pile that each mistake was made on."""
    from pigpen.arena.review.game import review

    result = review(record)
    mistakes = {mistake["turn"]: mistake for mistake in result["mistakes"]}
    for turn, match in enumerate(replay_steps(record), 1):
        if turn in mistakes:
            view = match.view(None)
            mistakes[turn] |= {"top": view["top"], "pile_size": view["pile_size"]}
    return result
