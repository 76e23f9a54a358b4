"""The loops over many games, written once and compiled for each game.

None of them checks its bounds, so their callers must.
A *turn* is one seat that acts in one game; lists of turns run by game, then by seat.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, Protocol, cast

import numpy as np

from pigpen.core.jit import State, kernel, specialise
from pigpen.core.jit.bits import count, each, has, nth, select
from pigpen.core.jit.rows import clear
from pigpen.envs.batch.policies import Policies
from pigpen.games.chance import CHOOSING, NEXT_GAME, below, draw, fraction
from pigpen.games.state import RUNNING, TRUNCATED, all_seats

Array = np.ndarray
# The arguments of a learner's step, which `envs.batch.single_agent` puts together.
Moves = tuple[Array, Array, Array]
Play = tuple[Array, Array, int, int, Array]
Outcome = tuple[Array, Array, Array, Array, Array, Array]
Sight = tuple[Array, Array, Array, Array, int]


class Kernels(Protocol):
    """A module of kernels over one game's state. Sets of seats or actions are bit masks."""

    @property
    def FALLBACK(self) -> int:
        """An action that is legal in every turn. It is played in place of a masked one."""

    def start(self, game: State, seed: int, /) -> None:
        """Deal a new game under the rules that the state already holds."""

    def acting(self, game: State, /) -> int:
        """The set of seats that must move in a running game."""

    def legal(self, game: State, seat: int, /) -> int:
        """The set of actions open to `seat`, which is empty out of turn."""

    def allowed(self, game: State, seat: int, move: int, /) -> bool:
        """Whether `move` is legal, counting any moves that only a person at a table has."""

    def step(self, game: State, reward: int, rewards: np.ndarray, /) -> None:
        """Play `game.moves`, and add to each seat's reward. `reward` indexes the spec's."""

    def observe(self, game: State, seat: int, out: np.ndarray, mask: np.ndarray, /) -> None:
        """Fill `mask`, and `out`, whose length says which memory level is wanted."""

    def imagine(self, seen: np.ndarray, game: State, /) -> None:
        """Make `game` one in which seat 0 observes `seen`. Only `own_encodings` need this."""

    def win_share(self, game: State, seat: int, /) -> float:
        """The seat's share of the win, once the game is over or seat 0 is out."""

    def fetch(self, states: np.ndarray, row: int, /) -> None:
        """Prefetch a state that a loop is about to reach. It may do nothing."""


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
        # With only the bits that `below` uses, a CPU moves alike when asked and in `play_on`.
        uniforms[turn] = fraction(_luck(states[row], seats[turn]) >> 23 << 23)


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


def play_on(
    states: Array,
    rows: Array,
    lineup: Array,
    policies: Array,
    caller: int,
    max_forced_turns: int,
    one_step: bool,
    reward: int,
    rewards: Array,
    turns: Array,
) -> int:
    """Play built-in CPUs and forced turns, until the caller has a decision or its game ends.

    `caller` is the set with seat 0 or the empty set, and its move is stored where it has `turns`.
    `policies[lineup[row, seat] + 1]` is the rule of a built-in CPU, or negative for a seat whose
    move is stored already. With `one_step` the games that need more move to the front of `rows`,
    and their number is returned.
    """
    unfinished = 0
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
                        game.moves[seat] = nth(moves, below(_luck(game, seat), count(moves)))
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


def look_through_cards(
    cards: Array, legal: Array, room: Array, scales: Array, seen: Array, masks: Array, real: Array
) -> None:
    for turn in range(len(cards)):
        rules.imagine(cards[turn], room[0])
        look(room[0], 0, scales, seen[turn], masks[turn], real[turn])
        for action in range(masks.shape[1]):
            masks[turn, action] = legal[turn, np.uintp(real[turn, action])] != 0


def step_all(
    states: Array,
    actions: Array,
    reward: int,
    first_row: int,
    scales: Array,
    real: Array,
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
    """Play every turn, start finished games anew, and observe. Count turns and illegal actions.

    `real` has a row of real actions for each seat of each game, or one for the seat that moves.
    """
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
                done[row] = True
                rules.start(game, draw(game.seed, NEXT_GAME))
        for seat in each(rules.acting(game)):
            rows[next_turn], seats[next_turn] = first_row + row, seat
            own = real[row, min(seat, last)]
            look(game, seat, scales, observations[next_turn], masks[next_turn], own)
            next_turn += 1
    return next_turn, replaced


def step_learner(
    states: Array, rows: Array, moves: Moves, play: Play, outcome: Outcome, sight: Sight
) -> int:
    """A whole step of seat 0 against built-in CPUs, a block of games at a time.

    Returns how many actions were masked, or -1, with nothing played, if any is outside the space.
    """
    if any_outside(moves[0], sight[2].shape[1]):
        return -1
    lineup, policies, max_forced_turns, reward, rewards = play
    replaced, turns = 0, outcome[3]
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        replaced += submit_learner(states, block, moves, rewards, outcome)
        play_on(states, block, lineup, policies, 1, max_forced_turns, False, reward, rewards, turns)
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
    states: Array, rows: Array, moves: Moves, rewards: Array, outcome: Outcome
) -> int:
    """Store seat 0's moves, or start a new game in their place, and count the masked actions."""
    actions, real, restart = moves
    replaced, (_, _, _, turns, illegal, _) = 0, outcome
    for row in rows:
        rules.fetch(states, row + _AHEAD)
        game, move = states[row], meaning(real[row], actions[row])
        plays = (game.acting & 1 == 1) & (not restart[row])
        illegal[row] = plays & (not has(rules.legal(game, 0), move))
        game.moves[0] = select(illegal[row], rules.FALLBACK, move)
        turns[row], rewards[row, 0] = plays, 0
        replaced += illegal[row]
        if restart[row]:
            rules.start(game, draw(game.seed, NEXT_GAME))
    return replaced


def report_learner(states: Array, rows: Array, rewards: Array, outcome: Outcome) -> None:
    """Say what came of the games in which seat 0 has played turns."""
    own_rewards, terminated, truncated, turns, _, shares = outcome
    for row in rows:
        game, played = states[row], turns[row] > 0
        own_rewards[row] = rewards[row, 0] if played else 0
        terminated[row] = played & (game.playing & 1 == 0)
        truncated[row] = played & (game.playing & 1 == 1) & (game.status == TRUNCATED)
        for seat in each(all_seats(game) if terminated[row] | truncated[row] else 0):
            shares[row, seat] = rules.win_share(game, seat)


def look_learner(states: Array, rows: Array, sight: Sight) -> None:
    scales, observations, masks, real, fallback = sight
    for row in rows:
        look(states[row], 0, scales, observations[row], masks[row], real[row])
        # Next-step autoreset asks for an action after the end too, so no mask may be empty.
        masks[row, fallback] = 1


def look_one(
    states: Array, seat: int, scales: Array, seen: Array, mask: Array, real: Array
) -> None:
    look(states[0], seat, scales, seen, mask, real)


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
    return game.acting, _paid_or_ended(game, playing, rewards)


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
    return game.acting, _paid_or_ended(game, playing, rewards)


@kernel
def _paid_or_ended(game: State, playing_before: int, rewards: Array) -> bool:
    found: bool = game.playing != playing_before or game.status != RUNNING
    for seat in each(all_seats(game)):
        found |= rewards[seat] != 0
    return found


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
