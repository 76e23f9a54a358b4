"""An agent in every seat of a user's all-seats batch."""

from typing import NamedTuple

import numpy as np

from pigpen.agents.following.open_games import OpenGames
from pigpen.core.errors import InputError
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.encodings import get_encoding
from pigpen.games.cards import flags


class _LastStep(NamedTuple):
    """The games as the agent last saw them, and the real actions that it chose there."""

    states: np.ndarray
    actions: np.ndarray


def actions_in_batch(open_games: OpenGames, batch: Batch, rng: np.random.Generator) -> np.ndarray:
    """One action for each of the batch's current turns, in the batch's own encoding."""
    real_actions = batch.real_actions()
    if open_games.agent.stateful:
        actions = _follow(open_games, batch, rng)
    else:
        _, _, observations, masks = _current_turns(batch, open_games.agent.memory)
        actions = open_games.agent.choose(observations, masks, rng.random(len(masks)))
    return batch.config.encoder.own_actions(actions, real_actions)


def _current_turns(batch: Batch, memory: str) -> tuple[np.ndarray, ...]:
    """The games, seats, observations and masks of the turns, in the cards encoding."""
    states = batch.engine.states
    games, seats = np.array(flags(states["acting"], batch.players).nonzero())
    turns = get_encoding(batch.config.game, "cards", memory).observe(states, games, seats)
    return games, seats, turns.observations, turns.masks


def _follow(open_games: OpenGames, batch: Batch, rng: np.random.Generator) -> np.ndarray:
    """The real actions of an agent with a state. A step that it has seen is not shown again."""
    states, block = batch.engine.states, open_games.block_of(batch.engine, batch.players)
    last: _LastStep | None = block.progress
    if last is not None and np.array_equal(states, last.states):
        return last.actions
    is_new = states["clock"] == 0
    if not (is_new | _is_one_step_on(states, last)).all():
        raise InputError(
            "this agent remembers earlier turns, and has missed some in this batch, which keeps no "
            "record of them; call act_in(batch) before every step, from reset() on"
        )
    rows = np.array(block.rows).reshape(batch.num_envs, batch.players)
    if is_new.any():
        open_games.agent.reset(rows[is_new].ravel())
    games, seats, observations, masks = _current_turns(batch, open_games.agent.memory)
    actions = open_games.choose(rows[games, seats], observations, masks, rng.random(len(masks)))
    block.progress = _LastStep(states.copy(), actions)
    return actions


def _is_one_step_on(states: np.ndarray, last: _LastStep | None) -> np.ndarray:
    if last is None:
        return np.zeros(len(states), np.bool_)
    is_same_game = states["seed"] == last.states["seed"]
    is_next_turn = states["clock"] == last.states["clock"] + 1
    return np.asarray(is_same_game & is_next_turn)
