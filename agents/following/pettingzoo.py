"""An agent in a seat of a user's PettingZoo environment."""

from typing import Any

import numpy as np

from pigpen.agents.following.open_games import OpenGames
from pigpen.core.errors import InputError
from pigpen.envs.adapters.pettingzoo_base import PettingZooBase, seat_of
from pigpen.envs.match import Match, Record


def action_in_env(
    open_games: OpenGames, env: Any, name: str | None, rng: np.random.Generator
) -> int | str | None:
    """The action of the seat called `name`, in the environment's own encoding."""
    agent, inner = open_games.agent, env.unwrapped
    assert isinstance(inner, PettingZooBase)
    match = inner.match
    name = name or getattr(env, "agent_selection", None)
    if name is None:
        raise InputError('name the seat in a parallel environment: act_in(env, "player_0")')
    seat = seat_of(name, match.table.players)
    if match.over or _has_finished(env, name):
        return None
    if seat not in match.playing:
        return inner.own_action(name, match.game.fallback) if inner.keep_seats else None
    observation, mask = match.observe(seat, agent.memory)
    if not mask.any():
        raise InputError(f"it is not the turn of {name}")

    if agent.stateful:
        real_action = _follower(open_games, match, seat).action_now(open_games, match, rng)
    else:
        real_action = agent.choose(observation[None], mask[None], rng.random(1))[0]
    return inner.own_action(name, real_action)


def _has_finished(env: Any, name: str) -> bool:
    """A wrapper, such as `TerminateIllegalWrapper`, can end a game that the rules would not."""
    # A parallel environment has no such flags, and takes a finished seat out of `agents` at once.
    flags = (getattr(env, kind, {}) for kind in ("terminations", "truncations"))
    return name not in env.agents or any(by_name.get(name) for by_name in flags)


class _SeatFollower:
    """Shows the agent each turn of one seat exactly once, whether or not the caller asks in it.

    It plays the game again from its record, in step with the real one. That brings to light the
    turns that the caller took without the agent, and all the earlier turns of a copied game.
    """

    def __init__(self, record: Record, seat: int, row: int) -> None:
        self._seat, self._row = seat, row
        self._replay = Match(record.game, record.table, record.seed, record.deal, record.people)
        # The turn that the agent was last shown, by the game's clock, and its answer there.
        self._shown_clock, self._action = -1, -1

    def action_now(self, open_games: OpenGames, match: Match, rng: np.random.Generator) -> int:
        replay = self._replay
        for move in match.record.moves[len(replay.record.moves) :]:
            if replay.acting[0] == self._seat and _clock(replay) != self._shown_clock:
                open_games.watch(*self._turn(open_games, replay))
                self._shown_clock, self._action = _clock(replay), move
            replay.move([move])
        if _clock(match) != self._shown_clock:
            actions = open_games.choose(*self._turn(open_games, match), rng.random(1))
            self._shown_clock, self._action = _clock(match), int(actions[0])
        return self._action

    def _turn(
        self, open_games: OpenGames, match: Match
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The seat's row, observation and mask, each as a batch of one."""
        observation, mask = match.observe(self._seat, open_games.agent.memory)
        return np.array([self._row]), observation[None], mask[None]


def _clock(match: Match) -> int:
    return int(match.states["clock"][0])


def _follower(open_games: OpenGames, match: Match, seat: int) -> _SeatFollower:
    block = open_games.block_of(match, match.table.players)
    if block.progress is None:
        open_games.agent.reset(np.array(block.rows))
        block.progress = {}
    followers: dict[int, _SeatFollower] = block.progress
    if seat not in followers:
        followers[seat] = _SeatFollower(match.record, seat, block.rows[seat])
    return followers[seat]
