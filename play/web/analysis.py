"""The Review and the coach's win chances, which can take seconds and so run in a thread."""

import asyncio
from typing import Any

from starlette.concurrency import run_in_threadpool

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.core.errors import InputError
from pigpen.envs.match import Record
from pigpen.envs.replay import replay_steps
from pigpen.play.web.rooms import Room

LEAST_DOUBT = 0.05  # in win chance; a smaller fall is within the estimate's own error
RARE_PICK = 0.1  # A doubted move's probability is below this share of the agent's favourite's.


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
        # The server starts sooner without these.
        from pigpen.arena.buta.review.coach import move_values
        from pigpen.solver.buta.position import Position

        seat = room.advised_seat()
        if room.game.name != "buta" or seat is None:
            raise InputError("there is no move to value now")
        position = Position.from_observation(room.match.observe(seat, "perfect")[0], seat)
        async with self._busy:
            return await run_in_threadpool(move_values, position, coach)


def _review(record: Record) -> dict[str, Any]:
    """`pigpen.review`, with `doubts` beside its `mistakes`, and the pile that each was made on.

    An estimate proves few mistakes, which can leave a beaten player with no explanation. A doubt is
    a move that the estimating agent would not have made, and after which the estimate fell.
    """
    from pigpen.arena.buta.review.game import review

    result = review(record)
    mistakes, doubts = {one["turn"]: one for one in result["mistakes"]}, []
    agent = None if result["exact"] else load_agent(result["estimated_by"], record.game.name)
    chances = result["win_chances"]
    for move, match in zip(result["moves"], replay_steps(record), strict=False):
        turn, seat, view = move["turn"], move["seat"], match.view(None)
        pile = {"top": view["top"], "pile_size": view["pile_size"]}
        fall = chances[turn - 1][seat] - chances[turn][seat] + move["luck"]
        if turn in mistakes:
            mistakes[turn] |= pile
        elif agent and fall >= LEAST_DOUBT:
            observation, mask = match.observe(seat, agent.memory)
            probs = agent.probabilities(observation[None], mask[None])[0]
            if probs[move["action"]] < RARE_PICK * probs.max():
                doubts.append(move | pile | {"better": int(probs.argmax()), "cost": fall})
    return result | {"doubts": sorted(doubts, key=lambda doubt: -doubt["cost"])}
