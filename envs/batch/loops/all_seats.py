"""The loop of the all-seats batch."""

from pigpen.core.jit.bits import each, has
from pigpen.core.jit.rows import clear
from pigpen.envs.batch.loops.observing import FETCH_AHEAD
from pigpen.envs.batch.loops.placeholders import Array, asked, observe, play, real_action, rules
from pigpen.envs.batch.loops.starting import draw_table
from pigpen.envs.batch.results import Step
from pigpen.games.chance import NEXT_GAME, draw
from pigpen.games.state import RUNNING, TRUNCATED


def step_all(
    states: Array,
    initial_states: Array,
    actions: Array,
    reward: int,
    scales: Array,
    real_actions: Array,
    step_arrays: tuple[Array, ...],
) -> tuple[int, int]:
    """Play every turn, start finished games anew, and observe the next turns.

    `real_actions[row]` has a row for each seat, or a single row if seats never act at once.
    `step_arrays` are the fields of the `Step` to fill.

    Returns the number of next turns, and the number of actions that were masked.
    """
    step = Step(*step_arrays)
    clear(step.rewards)
    clear(step.terminated)
    clear(step.truncated)
    clear(step.done)
    clear(step.illegal)
    turn = next_turn = replaced = 0
    last_seat = real_actions.shape[1] - 1
    for row in range(len(states)):
        rules.fetch(states, row + FETCH_AHEAD)
        game = states[row]
        were_playing = game.playing

        for seat in each(asked(game)):
            move = real_action(real_actions[row, min(seat, last_seat)], actions[turn])
            if not has(rules.legal(game, seat), move):
                move = rules.FALLBACK
                step.illegal[turn] = True
                replaced += 1
            game.moves[seat] = move
            turn += 1
        play(game, reward, step.rewards[row])

        if game.playing != were_playing or game.status != RUNNING:
            for seat in each(were_playing):
                step.terminated[row, seat] = not has(game.playing, seat)
                step.truncated[row, seat] = has(game.playing, seat) and game.status == TRUNCATED
            if game.status != RUNNING:
                step.done[row] = True
                seed = draw(game.seed, NEXT_GAME)
                draw_table(game, seed, initial_states)
                rules.start(game, seed)

        for seat in each(asked(game)):
            step.games[next_turn] = row
            step.seats[next_turn] = seat
            observation, mask = step.observations[next_turn], step.masks[next_turn]
            observe(game, seat, scales, observation, mask, real_actions[row, min(seat, last_seat)])
            next_turn += 1
    return next_turn, replaced
