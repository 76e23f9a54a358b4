"""An agent in a seat of a user's PettingZoo environment."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pigpen.core.errors import InputError, brief
from pigpen.envs.adapters.pettingzoo_base import PettingZooBase, seat_of
from pigpen.envs.batch.lineup import SeatedAgent
from pigpen.envs.match import Match

# The game that each stateful agent last played in, to tell it when a new one has begun.
_LAST_MATCH: WeakKeyDictionary[SeatedAgent, Match] = WeakKeyDictionary()


def act_in(agent: Any, env: Any, name: str | None, rng: np.random.Generator) -> int | None:
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, PettingZooBase):
        raise InputError(f"act_in takes a PettingZoo environment of Pigpen, not {brief(env)}")
    match = inner.match
    if match.game.name != agent.game.name:
        raise InputError(f"{agent.name} plays {agent.game.title}, not {match.game.title}")
    name = name or getattr(env, "agent_selection", None)
    if name is None:
        raise InputError('name the seat in a parallel environment: act_in(env, "player_0")')
    seat = seat_of(name, match.table.players)
    if match.over or seat not in match.playing:
        return inner.config.encoder.fallback if inner.keep_seats and not match.over else None
    observation, mask = match.observe(seat, agent.memory)
    if not mask.any():
        raise InputError(f"it is not the turn of {name}")

    rows, row = (match.table.players, seat) if agent.stateful else (1, 0)
    if agent.stateful and _LAST_MATCH.get(agent) is not match:
        _LAST_MATCH[agent] = match
        agent.reset(np.arange(rows))
    own_row = np.arange(rows)[:, None] == row
    real = agent.choose(observation * own_row, mask * own_row, rng.random(rows))[row]
    return int(inner.config.encoder.own_actions(real[None], inner.real_actions(name)[None])[0])
