"""The loops over many games, written once and compiled for each game.

None of them checks its bounds, so their callers must.
A *turn* is one seat that acts in one game; lists of turns run by game, then by seat.
"""

from importlib import import_module
from types import ModuleType
from typing import Any, cast

import numpy as np

from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.bits import count, each, has, nth, select
from pigpen.core.jit.rows import clear
from pigpen.envs.batch.policies import Policies
from pigpen.envs.spec import Kernels
from pigpen.games.chance import CHOOSING, NEXT_GAME, draw, fraction
from pigpen.games.state import RUNNING, TRUNCATED, all_seats

Array = np.ndarray
# `specialise` puts a game's own kernels, and those of its built-in CPUs, under these names.
rules = cast(Kernels, None)
cpus = cast(Policies, None)
_BLOCK = 32  # This many games fit in the processor's nearest cache, and in one bit mask.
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
        rules.fetch(states, row + _AHEAD)
        rules.observe(states[row], seats[turn], observations[turn], masks[turn])


def draw_uniforms(states: Array, rows: Array, seats: Array, uniforms: Array) -> None:
    for turn, row in enumerate(rows):
        uniforms[turn] = _uniform(states[row], seats[turn])


@kernel
def _uniform(game: State, seat: int) -> float:
    """The turn's number in [0, 1), from a stream of that game and seat."""
    return fraction(draw(draw(draw(game.seed, CHOOSING), seat), game.clock))


def submit(states: Array, rows: Array, seats: Array, actions: Array, illegal: Array) -> int:
    """Store each turn's action, or the fallback where it is masked, and count the latter."""
    replaced = 0
    for turn, row in enumerate(rows):
        game, seat = states[row], seats[turn]
        illegal[turn] = not has(rules.legal(game, seat), actions[turn])
        game.moves[seat] = rules.FALLBACK if illegal[turn] else actions[turn]
        replaced += illegal[turn]
    return replaced


def submit_first_seat(
    states: Array, rows: Array, actions: Array, illegal: Array, turns: Array
) -> int:
    """Like `submit` for seat 0, with arrays that have a place for every game."""
    replaced = 0
    for row in rows:
        game = states[row]
        illegal[row], turns[row] = not has(rules.legal(game, 0), actions[row]), 1
        game.moves[0] = select(illegal[row], rules.FALLBACK, actions[row])
        replaced += illegal[row]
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


def play_on(
    states: Array,
    rows: Array,
    lineup: Array,
    policies: Array,
    caller: int,
    max_forced_turns: int,
    opening: bool,
    one_step: bool,
    reward: int,
    rewards: Array,
    turns: Array,
) -> int:
    """Play built-in CPUs and forced turns, until the caller has a decision or its game ends.

    `caller` is the set with seat 0 or the empty set. `policies[lineup[row, seat] + 1]` is the rule
    of a built-in CPU, or negative for a seat whose move is stored already. In an `opening` no move
    is stored yet. With `one_step` the games that need more move to the front of `rows`, and their
    number is returned.
    """
    unfinished = 0
    # The games of a block take turns, because the processor overlaps work that is independent.
    # Unsigned indices spare Numba's test for a negative one.
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        waiting, stored = (1 << len(block)) - 1, not opening
        while waiting:
            going_on = 0
            for place in each(waiting):
                row = np.uintp(block[place])
                game = states[row]
                if stored:
                    for seat in each(rules.acting(game)):
                        policy = policies[np.uintp(lineup[row, seat] + 1)]
                        if policy >= 0:
                            moves = cpus.choices(policy, game, seat, rules.legal(game, seat))
                            game.moves[seat] = nth(moves, int(_uniform(game, seat) * count(moves)))
                        elif count(rules.legal(game, seat)) == 1:
                            game.moves[seat] = rules.FALLBACK
                    rules.step(game, reward, rewards[row])
                goes_on = (game.status == RUNNING) & (game.playing & caller == caller)
                if game.acting & caller:
                    forced = (count(rules.legal(game, 0)) == 1) & (turns[row] <= max_forced_turns)
                    turns[row] += forced
                    goes_on &= forced
                going_on |= goes_on << place
            waiting, stored = going_on, True
            if one_step:
                for place in each(waiting):
                    rows[unfinished] = block[place]
                    unfinished += 1
                break
    return unfinished


def list_endings(states: Array, turns: Array, terminated: Array, truncated: Array) -> None:
    """Flag the games in which seat 0 has played turns, and has no more to come."""
    for row in range(len(states)):
        game, played = states[row], turns[row] > 0
        terminated[row] = played & (game.playing & 1 == 0)
        truncated[row] = played & (game.playing & 1 == 1) & (game.status == TRUNCATED)


def win_shares(states: Array, rows: Array, shares: Array) -> None:
    for row in rows:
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
        self._with_cpus: dict[str, Any] = {}

    def play_on(self, cpus: str) -> Any:
        """The loop `play_on`, for the built-in CPUs in the module of that name."""
        if cpus not in self._with_cpus:
            modules = {"rules": cast(ModuleType, self.kernels), "cpus": import_module(cpus)}
            self._with_cpus[cpus] = specialise(play_on, self._game, **modules)
        return self._with_cpus[cpus]

    def __getattr__(self, name: str) -> Any:
        if name not in globals():
            raise AttributeError(name)
        loop = specialise(globals()[name], self._game, rules=cast(ModuleType, self.kernels))
        setattr(self, name, loop)
        return loop
