"""The loops over many games, written once and compiled for each game.

None of them checks its bounds, so their callers must.
A *turn* is one seat that acts in one game; lists of turns run by game, then by seat.
A *blank* is a state that has its table but no deal.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, cast

import numpy as np

from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.bits import count, each, has, lowest, nth, select
from pigpen.core.jit.rows import clear, overwrite
from pigpen.envs.batch.policies import Policies
from pigpen.envs.kernels import Kernels
from pigpen.games.chance import CHOOSING, NEXT_GAME, TABLE, below, draw, fraction
from pigpen.games.state import RUNNING, TRUNCATED, all_seats

Array = np.ndarray
Arrays = tuple[Any, ...]  # several arguments that travel together
# `specialise` puts a game's own kernels, and those of its built-in CPUs, under these names.
rules = cast(Kernels, None)
cpus = cast(Policies, None)
# An encoding gives these two. `look(game, seat, scales, out, mask, real)` fills the last three
# for one turn, and `meaning(real, action)` is the real action that one of its own then stands for.
look = cast(Callable[[State, int, Array, Array, Array, Array], None], None)
meaning = cast(Callable[[Array, int], int], None)
_BLOCK = 32  # This many games fit in the processor's nearest cache, and in one bit mask.
_AHEAD = 4  # how many games before its turn a state is fetched from memory


def start(states: Array, rows: Array, seeds: Array) -> None:
    """A negative seed stands for the one that follows from the row's last."""
    for index, row in enumerate(rows):
        game = states[row]
        rules.start(game, seeds[index] if seeds[index] >= 0 else draw(game.seed, NEXT_GAME))


def start_varied(states: Array, rows: Array, seeds: Array, blanks: Array) -> None:
    """`start`, at the tables that the games draw."""
    for index, row in enumerate(rows):
        game = states[row]
        seed = seeds[index] if seeds[index] >= 0 else draw(game.seed, NEXT_GAME)
        draw_table(game, seed, blanks)
        rules.start(game, seed)


@kernel
def draw_table(game: State, seed: int, blanks: Array) -> None:
    """Prepare the game of `seed` at its table. With no `blanks` it keeps the one that it has."""
    if len(blanks):
        overwrite(game, blanks[below(draw(seed, TABLE), len(blanks))])


def list_turns(
    states: Array, rows: Array, lineup: Array, agent: int, forced_too: bool, out: Arrays
) -> int:
    """List the turns that `lineup` gives to `agent`. Any that are left out get the fallback."""
    found, (games, seats, uniforms) = 0, out
    for row in rows:
        game = states[row]
        for seat in each(game.acting):
            if lineup[row, seat] != agent:
                continue
            if forced_too or count(rules.legal(game, seat)) > 1:
                games[found], seats[found] = row, seat
                # With only the bits that `below` uses, a CPU moves alike here and in `play_on`.
                uniforms[found] = fraction(_luck(game, seat) >> 23 << 23)
                found += 1
            else:
                game.moves[seat] = rules.FALLBACK
    return found


@kernel
def _luck(game: State, seat: int) -> int:
    """The turn's random bits, from a stream of that game and seat."""
    return draw(game.seed, CHOOSING + 16 * game.clock + seat)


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


def play_on(states: Array, rows: Array, setting: Arrays, one_step: bool, turns: Array) -> int:
    """Play built-in CPUs and forced turns, until the caller has a decision or its game ends.

    `caller` is the set with seat 0 or the empty set, and its move is stored where it has `turns`.
    `policies[lineup[row, seat] + 1]` is the rule of a built-in CPU, or negative for a seat whose
    move is stored already. With `one_step` the games that need more move to the front of `rows`,
    and their number is returned.
    """
    unfinished, (lineup, policies, caller, max_forced_turns, reward, rewards) = 0, setting
    # The games of a block take turns, because the processor overlaps work that is independent.
    # Unsigned indices spare Numba's test for a negative one.
    for first in range(0, len(rows), _BLOCK):
        block, waiting = rows[first : first + _BLOCK], 0
        for place in each((1 << len(block)) - 1):
            game = states[np.uintp(block[place])]
            ready = (turns[np.uintp(block[place])] > 0) | (game.acting & caller == 0)
            waiting |= (ready & _goes_on(game, caller)) << place
        while waiting:
            for place in each(waiting):
                row = np.uintp(block[place])
                game = states[row]
                for seat in each(rules.acting(game)):
                    policy = policies[np.uintp(lineup[row, seat] + 1)]
                    if policy >= 0:
                        moves = cpus.choices(policy, game, seat, rules.legal(game, seat))
                        game.moves[seat] = nth(
                            moves, below(_luck(game, seat), count(moves)), rules.ACTIONS
                        )
                    elif count(rules.legal(game, seat)) == 1:
                        game.moves[seat] = rules.FALLBACK
            for place in each(waiting):
                row = np.uintp(block[place])
                game = states[row]
                rules.step(game, reward, rewards[row])
                goes_on = _goes_on(game, caller)
                if game.acting & caller:
                    may_skip = (turns[row] > 0) & (turns[row] <= max_forced_turns)
                    forced = (count(rules.legal(game, 0)) == 1) & may_skip
                    turns[row] += forced
                    goes_on &= forced
                waiting ^= (not goes_on) << place
            if one_step:
                for place in each(waiting):
                    rows[unfinished] = block[place]
                    unfinished += 1
                break
    return unfinished


@kernel
def _goes_on(game: State, caller: int) -> bool:
    return (game.status == RUNNING) & (game.playing & caller == caller)  # type: ignore[no-any-return]


def win_shares(states: Array, rows: Array, shares: Array) -> None:
    for row in rows:
        for seat in each(all_seats(states[row])):
            shares[row, seat] = rules.win_share(states[row], seat)


def look_at(
    states: Array, rows: Array, seats: Array, scales: Array, seen: Array, masks: Array, real: Array
) -> None:
    for turn, row in enumerate(rows):
        rules.fetch(states, row + _AHEAD)
        look(states[row], seats[turn], scales, seen[turn], masks[turn], real[turn])


def look_through_cards(cards: Array, legal: Array, room: Array, scales: Array, out: Arrays) -> None:
    seen, masks, real = out
    for turn in range(len(cards)):
        rules.state_from_observation(cards[turn], room[0])
        look(room[0], 0, scales, seen[turn], masks[turn], real[turn])
        for action in range(masks.shape[1]):
            masks[turn, action] = legal[turn, np.uintp(real[turn, action])] != 0


def step_all(
    states: Array,
    blanks: Array,
    actions: Array,
    reward: int,
    first: int,
    scales: Array,
    real: Array,
    step: Arrays,
) -> tuple[int, int]:
    """Play every turn, start finished games anew, and observe. Count turns and illegal actions.

    `first` is the number of the first game. `real` has a row of real actions for each seat of each
    game, or just one for the seat that moves.
    """
    rows, seats, observations, masks, rewards, terminated, truncated, done, illegal = step
    clear(rewards)
    clear(terminated)
    clear(truncated)
    clear(done)
    clear(illegal)
    turn = next_turn = replaced = 0
    last = real.shape[1] - 1
    for row in range(len(states)):
        rules.fetch(states, row + _AHEAD)
        game = states[row]
        playing = game.playing
        for seat in each(rules.acting(game)):
            move = meaning(real[row, min(seat, last)], actions[turn])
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
                done[row], seed = True, draw(game.seed, NEXT_GAME)
                draw_table(game, seed, blanks)
                rules.start(game, seed)
        for seat in each(rules.acting(game)):
            rows[next_turn], seats[next_turn] = first + row, seat
            own = real[row, min(seat, last)]
            look(game, seat, scales, observations[next_turn], masks[next_turn], own)
            next_turn += 1
    return next_turn, replaced


def step_learner(
    states: Array, rows: Array, moves: Arrays, setting: Arrays, outcome: Arrays, sight: Arrays
) -> int:
    """A whole step of seat 0 against built-in CPUs, a block of games at a time.

    Returns how many actions were masked, or -1, with nothing played, if any is outside the space.
    """
    if any_outside(moves[0], sight[2].shape[1]):
        return -1
    replaced, rewards, turns = 0, setting[5], outcome[3]
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        replaced += submit_learner(states, block, moves, rewards, outcome)
        play_on(states, block, setting, False, turns)
        report_learner(states, block, rewards, outcome)
        look_learner(states, block, sight)
    return replaced


@kernel
def any_outside(actions: Array, size: int) -> bool:
    signs = 0
    for index in range(len(actions)):
        signs |= actions[index] | size - 1 - actions[index]
    return signs < 0


def submit_learner(
    states: Array, rows: Array, moves: Arrays, rewards: Array, outcome: Arrays
) -> int:
    """Store seat 0's moves, or start a new game in their place, and count the masked actions."""
    actions, real, restart, blanks = moves
    replaced, (_, _, _, turns, illegal, _) = 0, outcome
    for row in rows:
        game, move = states[row], meaning(real[row], actions[row])
        plays = (game.acting & 1 == 1) & (not restart[row])
        illegal[row] = plays & (not has(rules.legal(game, 0), move))
        game.moves[0] = select(illegal[row], rules.FALLBACK, move)
        turns[row], rewards[row, 0] = plays, 0
        replaced += illegal[row]
        if restart[row]:
            seed = draw(game.seed, NEXT_GAME)
            draw_table(game, seed, blanks)
            rules.start(game, seed)
    return replaced


def report_learner(states: Array, rows: Array, rewards: Array, outcome: Arrays) -> None:
    """Say what came of the games in which seat 0 has played turns."""
    own_rewards, terminated, truncated, turns, _, shares = outcome
    for row in rows:
        game, played = states[row], turns[row] > 0
        own_rewards[row] = rewards[row, 0] if played else 0
        terminated[row] = played & (game.playing & 1 == 0)
        truncated[row] = played & (game.playing & 1 == 1) & (game.status == TRUNCATED)
        for seat in each(all_seats(game) if terminated[row] | truncated[row] else 0):
            shares[row, seat] = rules.win_share(game, seat)


def look_learner(states: Array, rows: Array, sight: Arrays) -> None:
    scales, observations, masks, real, fallback = sight
    for row in rows:
        rules.fetch(states, row + _BLOCK)  # The next block arrives while this one is observed.
        look(states[row], 0, scales, observations[row], masks[row], real[row])
        # Next-step autoreset asks for an action after the end too, so no mask may be empty.
        masks[row, fallback] = 1


def look_one(
    states: Array, seat: int, scales: Array, seen: Array, mask: Array, real: Array
) -> None:
    look(states[0], seat, scales, seen, mask, real[seat])


def allowed_one(states: Array, seat: int, move: int) -> bool:
    return rules.allowed(states[0], seat, move)


def move_one(
    states: Array, seats: int, moves: bytes, reward: int, rewards: Array
) -> tuple[int, bool]:
    """Store moves for the lowest of `seats`, and play the step if none of those is left.

    Returns the set of seats still to move, or -1 if a move is not allowed, and whether there are
    rewards or endings to report.
    """
    game = states[0]
    for index in each((1 << len(moves)) - 1):
        if not (seats and rules.allowed(game, lowest(seats), moves[index])):
            return -1, False
        game.moves[lowest(seats)] = moves[index]
        seats &= seats - 1
    if seats:
        return seats, False
    clear(rewards)
    playing = game.playing
    rules.step(game, reward, rewards)
    eventful = game.playing != playing or game.status != RUNNING
    for seat in each(all_seats(game)):
        eventful |= rewards[seat] != 0
    return game.acting, eventful


class Loops:
    """The loops above for one game, each compiled when it is first asked for.

    An encoding's loops have the game's as their `parent`, and its kernels among their `values`.
    """

    def __init__(
        self, name: str, kernels: Kernels, parent: "Loops | None" = None, **values: Any
    ) -> None:
        self.name, self.kernels, self._parent = name, kernels, parent or self
        self._values = values | {"rules": kernels}
        self.play_on, self.step_learner = cache(self._play_on), cache(self._step_learner)

    def _play_on(self, cpus: str) -> Any:
        """The loop `play_on`, for the built-in CPUs in the module of that name."""
        name = f"{self.name}_{cpus.replace('.', '_')}"
        return specialise(play_on, name, cpus=import_module(cpus), **self._values)

    def _step_learner(self, cpus: str) -> Any:
        return specialise(
            step_learner,
            f"{self.name}_{cpus.replace('.', '_')}",
            submit_learner=self.submit_learner,
            play_on=self._parent.play_on(cpus),
            report_learner=self._parent.report_learner,
            look_learner=self.look_learner,
        )

    def __getattr__(self, name: str) -> Any:
        if name not in globals():
            raise AttributeError(name)
        loop = specialise(globals()[name], self.name, **self._values)
        setattr(self, name, loop)
        return loop
