"""The loops over many games, written once and compiled for each game.

None of them checks its bounds, so their callers must.
A *turn* is one seat that acts in one game; lists of turns run by game, then by seat.
"""

from types import ModuleType
from typing import Any, cast

import numpy as np

from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.bits import count, each, has
from pigpen.core.jit.rows import clear
from pigpen.envs.spec import Kernels
from pigpen.games.chance import CHOOSING, NEXT_GAME, draw, fraction
from pigpen.games.state import RUNNING, TRUNCATED, all_seats

Array = np.ndarray
# `specialise` puts a game's own kernels under this name.
rules = cast(Kernels, None)
_AHEAD = 4  # how many games before its turn a state is fetched from memory


def start(states: Array, rows: Array, seeds: Array) -> None:
    for index, row in enumerate(rows):
        rules.start(states[row], seeds[index])


def start_next(states: Array, rows: Array) -> None:
    for row in rows:
        rules.start(states[row], draw(states[row].seed, NEXT_GAME))


def list_turns(
    states: Array, rows: Array, lineup: Array, agent: int, forced_too: bool, turns: Array
) -> int:
    """List the turns that `lineup` gives to `agent`. Any that are left out get the fallback."""
    found = 0
    for row in rows:
        game = states[row]
        for seat in each(game.acting):
            if lineup[row, seat] != agent:
                continue
            if forced_too or count(rules.legal(game, seat)) > 1:
                turns[0, found], turns[1, found] = row, seat
                found += 1
            else:
                game.moves[seat] = rules.FALLBACK
    return found


def observe(states: Array, rows: Array, seats: Array, observations: Array, masks: Array) -> None:
    for turn, row in enumerate(rows):
        rules.observe(states[row], seats[turn], observations[turn], masks[turn])


def draw_uniforms(states: Array, rows: Array, seats: Array, uniforms: Array) -> None:
    """Each turn's number in [0, 1), from a stream of that game and seat."""
    for turn, row in enumerate(rows):
        game = states[row]
        uniforms[turn] = fraction(draw(draw(draw(game.seed, CHOOSING), seats[turn]), game.clock))


def submit(states: Array, rows: Array, seats: Array, actions: Array, illegal: Array) -> int:
    """Store each turn's action, or the fallback where it is masked, and count the latter."""
    replaced = 0
    for turn, row in enumerate(rows):
        game, seat = states[row], seats[turn]
        illegal[turn] = not has(rules.legal(game, seat), actions[turn])
        game.moves[seat] = rules.FALLBACK if illegal[turn] else actions[turn]
        replaced += illegal[turn]
    return replaced


def advance(states: Array, rows: Array, reward: int, rewards: Array) -> int:
    """Play the stored moves. The games that go on move to the front of `rows`."""
    running = 0
    for row in rows:
        rules.step(states[row], reward, rewards[row])
        if states[row].status == RUNNING:
            rows[running] = row
            running += 1
    return running


def keep_waiting(states: Array, rows: Array, turns: Array, max_forced_turns: int) -> int:
    """Keep the games in which seat 0 is in but has nothing to decide, playing its forced turns."""
    waiting = 0
    for row in rows:
        game = states[row]
        if not has(game.playing, 0):
            continue
        if has(game.acting, 0):
            if turns[row] > max_forced_turns or count(rules.legal(game, 0)) > 1:
                continue
            game.moves[0] = rules.FALLBACK
            turns[row] += 1
        rows[waiting] = row
        waiting += 1
    return waiting


def win_shares(states: Array, shares: Array) -> None:
    for row in range(len(states)):
        for seat in each(all_seats(states[row])):
            shares[row, seat] = rules.win_share(states[row], seat)


def step_all(
    states: Array,
    actions: Array,
    reward: int,
    first_row: int,
    rows: Array,
    seats: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    done: Array,
    illegal: Array,
) -> tuple[int, int]:
    """Play every turn and start finished games anew. Count the next turns and illegal actions.

    This does the work of `observe_all` too, while each game is at hand.
    """
    clear(rewards)
    clear(terminated)
    clear(truncated)
    clear(done)
    clear(illegal)
    turn = next_turn = replaced = 0
    for row in range(len(states)):
        rules.fetch(states, row + _AHEAD)
        game = states[row]
        playing = game.playing
        for seat in each(rules.acting(game)):
            move = actions[turn]
            if not has(rules.legal(game, seat), move):
                move, illegal[turn] = rules.FALLBACK, True
                replaced += 1
            game.moves[seat] = move
            turn += 1
        rules.step(game, reward, rewards[row])
        if game.playing != playing or game.status != RUNNING:
            for seat in each(playing):
                terminated[row, seat] = not has(game.playing, seat)
                truncated[row, seat] = has(game.playing, seat) and game.status == TRUNCATED
            if game.status != RUNNING:
                done[row] = True
                rules.start(game, draw(game.seed, NEXT_GAME))
        for seat in each(rules.acting(game)):
            rows[next_turn], seats[next_turn] = first_row + row, seat
            rules.observe(game, seat, observations[next_turn], masks[next_turn])
            next_turn += 1
    return next_turn, replaced


def observe_all(
    states: Array, first_row: int, rows: Array, seats: Array, observations: Array, masks: Array
) -> None:
    turn = 0
    for row in range(len(states)):
        rules.fetch(states, row + _AHEAD)
        game = states[row]
        for seat in each(rules.acting(game)):
            rows[turn], seats[turn] = first_row + row, seat
            rules.observe(game, seat, observations[turn], masks[turn])
            turn += 1


def observe_one(states: Array, seat: int, observation: Array, mask: Array) -> None:
    rules.observe(states[0], seat, observation, mask)


def allowed_one(states: Array, seat: int, move: int) -> bool:
    return rules.allowed(states[0], seat, move)


def move_one(states: Array, seat: int, move: int, reward: int, rewards: Array) -> tuple[int, bool]:
    """Store a move, and play the step if it was the last one missing.

    Returns the set of seats still to move, or -1 for a move that is not allowed, and whether
    there are rewards or endings to report.
    """
    game = states[0]
    if not rules.allowed(game, seat, move):
        return -1, False
    game.moves[seat] = move
    later = game.acting >> (seat + 1) << (seat + 1)
    if later:
        return later, False
    for other in each(all_seats(game)):
        rewards[other] = 0
    playing = game.playing
    rules.step(game, reward, rewards)
    return game.acting, _is_news(game, playing, rewards)


def move_all(states: Array, moves: bytes, reward: int, rewards: Array) -> tuple[int, bool]:
    """Like `move_one` for every acting seat, or for none if a move is not allowed."""
    game = states[0]
    for seat in each(game.acting):
        move = moves[count(game.acting & (1 << seat) - 1)]
        if not rules.allowed(game, seat, move):
            return -1, False
        game.moves[seat] = move
    for other in each(all_seats(game)):
        rewards[other] = 0
    playing = game.playing
    rules.step(game, reward, rewards)
    return game.acting, _is_news(game, playing, rewards)


@kernel
def _is_news(game: State, playing_before: int, rewards: Array) -> bool:
    news: bool = game.playing != playing_before or game.status != RUNNING
    for seat in each(all_seats(game)):
        news |= rewards[seat] != 0
    return news


class Loops:
    """The loops above for one game, each compiled when it is first asked for."""

    def __init__(self, game: str, kernels: Kernels) -> None:
        self._game, self.kernels = game, kernels

    def __getattr__(self, name: str) -> Any:
        if name not in globals():
            raise AttributeError(name)
        loop = specialise(globals()[name], self._game, rules=cast(ModuleType, self.kernels))
        setattr(self, name, loop)
        return loop
