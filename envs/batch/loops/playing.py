"""The loops that play the moves of agents and of built-in CPUs."""

from typing import Any, NamedTuple

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, nth
from pigpen.envs.batch.loops.placeholders import Array, cpus, rules
from pigpen.games.chance import CHOOSING, below, draw, fraction
from pigpen.games.state import RUNNING, all_seats

BLOCK = 32  # This many games fit in the processor's nearest cache, and in one bit mask.
NO_POLICY = -1  # in `PlaySettings.policies`: the seat's move is stored before the loop runs
NO_SEATS, SEAT_0 = 0b0, 0b1  # sets of seats
_COUNTERS_PER_CLOCK = 16  # Each seat has its own counter of chance, and there are at most 15.
_BITS_UNUSED_BY_BELOW = 23


class PlaySettings(NamedTuple):
    """Who sits where, and how far `play_on` plays."""

    lineup: Array  # (games, players) the index of each seat's agent, or -1 for the caller
    policies: Array  # the number of each agent's policy or NO_POLICY, at the agent's index + 1
    caller: int  # SEAT_0 if the caller holds that seat, or NO_SEATS
    max_forced_turns: int  # how many of the caller's forced turns in a row are played for it
    reward: int  # an index into the spec's `rewards`
    rewards: Array  # (games, players) the rewards are added to these


def list_turns(
    states: Array,
    rows: Array,
    lineup: Array,
    agent: int,
    forced_too: bool,
    games: Array,
    seats: Array,
    uniforms: Array,
) -> int:
    """List the turns that `lineup` gives to `agent` in the last three arrays, and count them.

    Unless `forced_too` is set, a forced turn is left out and its move is stored at once.
    """
    found = 0
    for row in rows:
        game = states[row]
        for seat in each(game.acting):
            if lineup[row, seat] != agent:
                continue
            if forced_too or count(rules.legal(game, seat)) > 1:
                games[found] = row
                seats[found] = seat
                # With only the bits that `below` uses, a CPU moves alike here and in `play_on`.
                high_bits = _random_bits(game, seat) >> _BITS_UNUSED_BY_BELOW
                uniforms[found] = fraction(high_bits << _BITS_UNUSED_BY_BELOW)
                found += 1
            else:
                game.moves[seat] = rules.FALLBACK
    return found


@kernel
def _random_bits(game: State, seat: int) -> int:
    """The bits with which a seat draws its move, from a stream of that game and seat alone."""
    return draw(game.seed, CHOOSING + _COUNTERS_PER_CLOCK * game.clock + seat)


def submit(states: Array, rows: Array, seats: Array, actions: Array, illegal: Array) -> int:
    """Store each turn's action, or the fallback where it is masked. Count the masked ones."""
    replaced = 0
    for turn, row in enumerate(rows):
        game, seat = states[row], seats[turn]
        illegal[turn] = not has(rules.legal(game, seat), actions[turn])
        game.moves[seat] = rules.FALLBACK if illegal[turn] else actions[turn]
        replaced += illegal[turn]
    return replaced


def advance(states: Array, rows: Array, reward: int, rewards: Array) -> int:
    """Play the stored moves. The games that go on move to the front of `rows`, and are counted."""
    running = 0
    for row in rows:
        rules.step(states[row], reward, rewards[row])
        if states[row].status == RUNNING:
            rows[running] = row
            running += 1
    return running


def play_on(
    states: Array, rows: Array, settings_tuple: tuple[Any, ...], one_step: bool, turns: Array
) -> int:
    """Play built-in CPUs and forced turns, until the caller has a decision or its game ends.

    `turns[row]` counts the caller's turns. It is above 0 where the caller has stored a move, and
    the forced turns that are played for the caller are added to it.

    With `one_step` each game gets only one step, so that agents can be asked in between. The games
    that need more then move to the front of `rows`, and their number is returned.

    The games of a block take turns, and flags are combined without branches, because the processor
    can then overlap the work of several games. An unsigned index spares Numba's test for a negative
    one.
    """
    settings = PlaySettings(*settings_tuple)
    caller = settings.caller
    unfinished = 0
    for first in range(0, len(rows), BLOCK):
        block = rows[first : first + BLOCK]

        waiting = 0  # the set of the block's games that need another step
        for place in each((1 << len(block)) - 1):
            row = np.uintp(block[place])
            game = states[row]
            caller_is_ready = (turns[row] > 0) | ((game.acting & caller) == 0)
            waiting |= (caller_is_ready & _goes_on(game, caller)) << place

        while waiting:
            # First every waiting game gets the moves of its built-in CPUs, and its forced moves.
            for place in each(waiting):
                row = np.uintp(block[place])
                game = states[row]
                for seat in each(rules.acting(game)):
                    policy = settings.policies[np.uintp(settings.lineup[row, seat] + 1)]
                    if policy >= 0:
                        choices = cpus.choices(policy, game, seat, rules.legal(game, seat))
                        chosen = below(_random_bits(game, seat), count(choices))
                        game.moves[seat] = nth(choices, chosen, rules.ACTIONS)
                    elif count(rules.legal(game, seat)) == 1:
                        game.moves[seat] = rules.FALLBACK

            # Then each plays its step. It stops waiting at its end, or at the caller's decision.
            for place in each(waiting):
                row = np.uintp(block[place])
                game = states[row]
                rules.step(game, settings.reward, settings.rewards[row])
                goes_on = _goes_on(game, caller)
                if game.acting & caller:
                    may_skip = (turns[row] > 0) & (turns[row] <= settings.max_forced_turns)
                    skips_turn = (count(rules.legal(game, 0)) == 1) & may_skip
                    turns[row] += skips_turn
                    goes_on &= skips_turn
                waiting ^= (not goes_on) << place

            if one_step:
                for place in each(waiting):
                    rows[unfinished] = block[place]
                    unfinished += 1
                break
    return unfinished


@kernel
def _goes_on(game: State, caller: int) -> bool:
    """Whether the game is running, with the caller still in it if there is one."""
    goes_on: bool = (game.status == RUNNING) & ((game.playing & caller) == caller)
    return goes_on


def win_shares(states: Array, rows: Array, shares: Array) -> None:
    """Fill `shares[row, seat]` for the games in `rows`."""
    for row in rows:
        for seat in each(all_seats(states[row])):
            shares[row, seat] = rules.win_share(states[row], seat)
