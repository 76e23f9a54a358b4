"""An agent in every seat of a user's all-seats batch."""

from typing import NamedTuple

import numpy as np

from pigpen.agents.following.open_games import OpenGames
from pigpen.core.errors import InputError
from pigpen.envs.batch.all_seats import Batch, asked_seats, turns_of
from pigpen.envs.encodings import get_encoding

_MISSED = (
    "this agent remembers earlier turns, and has missed some in this batch, which keeps no "
    "record of them; call act_in(batch) before every step, from reset() on"
)


class _Turns(NamedTuple):
    """Some turns of a batch, as the agent sees them: in the cards encoding."""

    games: np.ndarray
    seats: np.ndarray
    observations: np.ndarray
    masks: np.ndarray


class _LastStep(NamedTuple):
    """The games as the agent last saw them, and the turns that the batch listed there."""

    states: np.ndarray
    asked_seats: np.ndarray  # a set for each game
    real_actions: np.ndarray  # what each of the batch's actions stood for in each turn
    chosen: np.ndarray  # the real action that the agent chose in each turn


def actions_in_batch(open_games: OpenGames, batch: Batch, rng: np.random.Generator) -> np.ndarray:
    """One action for each of the batch's current turns, in the batch's own encoding."""
    real_actions, agent = batch.real_actions(), open_games.agent
    if agent.stateful:
        actions = _follow(open_games, batch, real_actions, rng)
    else:
        turns = _observe(batch, batch.engine.states, asked_seats(batch), agent.memory)
        actions = agent.choose(turns.observations, turns.masks, rng.random(len(turns.masks)))
    return batch.config.encoder.own_actions(actions, real_actions)


def _observe(batch: Batch, states: np.ndarray, seats_by_game: np.ndarray, memory: str) -> _Turns:
    games, seats = turns_of(seats_by_game, batch.players)
    turns = get_encoding(batch.config.game, "cards", memory).observe(states, games, seats)
    return _Turns(games, seats, turns.observations, turns.masks)


def _follow(
    open_games: OpenGames, batch: Batch, real_actions: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The real actions of an agent with a state. A step that it has seen is not shown again."""
    agent, states = open_games.agent, batch.engine.states
    block = open_games.block_of(batch.engine, batch.players)
    last: _LastStep | None = block.progress
    if last is not None and np.array_equal(states, last.states):
        return last.chosen
    is_new = states["clock"] == 0
    skipped = _turns_since(last, batch, np.flatnonzero(~is_new), agent.memory)
    rows = np.array(block.rows).reshape(batch.num_envs, batch.players)
    if is_new.any():
        agent.reset(rows[is_new].ravel())

    # The agent takes every turn, also those of the forced seats that the batch does not list.
    current = _observe(batch, states, states["acting"], agent.memory)
    actions = np.zeros_like(rows)
    for games, seats, observations, masks in (*skipped, current):
        uniforms = rng.random(len(masks))
        actions[games, seats] = open_games.choose(rows[games, seats], observations, masks, uniforms)
    asked = asked_seats(batch).copy()
    chosen: np.ndarray = actions[turns_of(asked, batch.players)]
    block.progress = _LastStep(states.copy(), asked, real_actions, chosen)
    return chosen


def _turns_since(
    last: _LastStep | None, batch: Batch, games: np.ndarray, memory: str
) -> list[_Turns]:
    """The turns that the batch has skipped in `games`, unless the agent has missed a step."""
    if not len(games):
        return []
    states = batch.engine.states
    if last is None or (states["seed"] != last.states["seed"])[games].any():
        raise InputError(_MISSED)
    if batch.skips_forced:
        return _replay_step(last, batch, games, memory)
    if (states["clock"] != last.states["clock"] + 1)[games].any():
        raise InputError(_MISSED)
    return []


def _replay_step(last: _LastStep, batch: Batch, games: np.ndarray, memory: str) -> list[_Turns]:
    """Play the batch's last step again on copies of `games`, and collect its forced turns."""
    if len(batch.last_actions) != len(last.chosen):
        raise InputError(_MISSED)
    spec, now, states = batch.config.game, batch.engine.states, last.states.copy()
    # The caller need not have played the actions that the agent chose.
    moves = last.real_actions[np.arange(len(last.chosen)), batch.last_actions].astype(np.int64)
    turns = _observe(batch, states, states["acting"], memory)
    states["moves"][turns.games, turns.seats] = spec.fallback
    was_masked = np.empty(len(moves), np.bool_)
    spec.loops.submit(states, *turns_of(last.asked_seats, batch.players), moves, was_masked)

    skipped, behind, unused_rewards = [], games.copy(), batch.engine.zero_rewards()
    while True:
        running = spec.loops.advance(states, behind, batch.config.reward_id, unused_rewards)
        behind = behind[:running]
        behind = behind[states["clock"][behind] < now["clock"][behind]]
        if not len(behind):
            break
        acting = np.zeros(batch.num_envs, np.int64)
        acting[behind] = states["acting"][behind]
        turns = _observe(batch, states, acting, memory)
        if (turns.masks.sum(axis=1) > 1).any():
            raise InputError(_MISSED)
        states["moves"][turns.games, turns.seats] = spec.fallback
        skipped.append(turns)
    if not np.array_equal(states[games], now[games]):
        raise InputError(_MISSED)
    return skipped
