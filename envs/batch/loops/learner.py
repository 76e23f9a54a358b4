"""The loops of the single-agent batch, in which the learner holds seat 0."""

from typing import Any, NamedTuple

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import each, has, select
from pigpen.envs.batch.loops.placeholders import Array, observe, real_action, rules
from pigpen.envs.batch.loops.playing import BLOCK, SEAT_0, PlaySettings, play_on
from pigpen.envs.batch.loops.starting import draw_table
from pigpen.envs.batch.results import Outcome
from pigpen.games.chance import NEXT_GAME, draw
from pigpen.games.state import TRUNCATED, all_seats

OUTSIDE_THE_SPACE = -1


class Moves(NamedTuple):
    """What the learner does in a step. The first three have a row for each game."""

    actions: Array
    real_actions: Array  # what each action stands for, from the last observation
    restart: Array  # whether the game begins anew, in place of a move
    initial_states: Array  # the tables among which a new game draws, if any


class Outputs(NamedTuple):
    """Where the learner's next turn is written, by game, and what is needed to write it."""

    observations: Array
    masks: Array
    real_actions: Array
    scales: Array  # the encoding's
    fallback: int  # in the encoding's own numbering


def step_learner(
    states: Array,
    rows: Array,
    moves_tuple: tuple[Any, ...],
    settings_tuple: tuple[Any, ...],
    outcome_tuple: tuple[Any, ...],
    outputs_tuple: tuple[Any, ...],
) -> int:
    """A whole step of seat 0 against built-in CPUs, a block of games at a time.

    Returns how many actions were masked, or OUTSIDE_THE_SPACE, and then nothing is played.
    """
    moves = Moves(*moves_tuple)
    settings = PlaySettings(*settings_tuple)
    outcome = Outcome(*outcome_tuple)
    outputs = Outputs(*outputs_tuple)
    if any_outside(moves.actions, outputs.masks.shape[1]):
        return OUTSIDE_THE_SPACE
    replaced = 0
    for first in range(0, len(rows), BLOCK):
        block = rows[first : first + BLOCK]
        replaced += submit_learner(states, block, moves, settings.rewards, outcome)
        play_on(states, block, settings_tuple, False, outcome.turns)
        report_learner(states, block, settings.rewards, outcome)
        observe_learner(states, block, outputs)
    return replaced


@kernel
def any_outside(actions: Array, size: int) -> bool:
    """Whether any action is below 0 or above `size - 1`."""
    # An action is outside if its distance to either end is negative. Collecting the sign bits needs
    # no branch, so the loop is vectorised.
    sign_bits = 0
    for index in range(len(actions)):
        sign_bits |= actions[index] | (size - 1 - actions[index])
    return sign_bits < 0


def submit_learner(
    states: Array, rows: Array, moves: Moves, rewards: Array, outcome: Outcome
) -> int:
    """Store seat 0's moves, or start a new game in their place, and count the masked actions."""
    replaced = 0
    for row in rows:
        game = states[row]
        move = real_action(moves.real_actions[row], moves.actions[row])
        plays = ((game.acting & SEAT_0) != 0) & (not moves.restart[row])
        illegal = plays & (not has(rules.legal(game, 0), move))
        game.moves[0] = select(illegal, rules.FALLBACK, move)
        outcome.illegal[row] = illegal
        outcome.turns[row] = plays
        rewards[row, 0] = 0
        replaced += illegal
        if moves.restart[row]:
            seed = draw(game.seed, NEXT_GAME)
            draw_table(game, seed, moves.initial_states)
            rules.start(game, seed)
    return replaced


def report_learner(states: Array, rows: Array, rewards: Array, outcome: Outcome) -> None:
    """Fill in the rest of `outcome`. Nothing comes of a game in which seat 0 played no turn."""
    for row in rows:
        game = states[row]
        played = outcome.turns[row] > 0
        is_in = (game.playing & SEAT_0) != 0
        terminated = played & (not is_in)
        truncated = played & is_in & (game.status == TRUNCATED)
        outcome.rewards[row] = rewards[row, 0] if played else 0
        outcome.terminated[row] = terminated
        outcome.truncated[row] = truncated
        if terminated | truncated:
            for seat in each(all_seats(game)):
                outcome.win_shares[row, seat] = rules.win_share(game, seat)


def observe_learner(states: Array, rows: Array, outputs: Outputs) -> None:
    """Write seat 0's observation, mask and real actions for the games in `rows`."""
    observations, masks, real_actions, scales, fallback = outputs
    for row in rows:
        rules.fetch(states, row + BLOCK)  # The next block arrives while this one is observed.
        observe(states[row], 0, scales, observations[row], masks[row], real_actions[row])
        # Next-step autoreset asks for an action after the end too, so no mask may be empty.
        masks[row, fallback] = 1
