"""A turn of the training games: its sample, the choice of a move, and the next deal."""

import math
from typing import NamedTuple

import numpy as np

from pigpen.agents.buta.tallies import describe, seat_after
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, has, nth
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, matching, start, step, win_share
from pigpen.games.cards import JOKERS
from pigpen.games.chance import CHOOSING, NEXT_GAME, TABLE, below, draw, fraction
from pigpen.games.state import NOBODY, RUNNING, TRUNCATED, seats_from
from pigpen.train.algos.buta_td.network import VS_BEST, VS_SAFE
from pigpen.train.algos.buta_td.scattering import is_spent, scatter_cards
from pigpen.train.algos.buta_td.successors import Moves, add_to, clear

# A move this close to the best does not cut the trace, since the network's error is as large.
_NEARLY_BEST = 0.01
# A flip as good as the greedy move is made with this chance, which falls e-fold for each
# `_FLIP_TEMPERATURE` that it is worse. Waiting would teach the same few positions over and over.
_FLIP_CHANCE, _FLIP_TEMPERATURE = 0.6, 0.02
# What a game draws from its seed. The turns come last, each with a number of its own.
_KIND, _LEARNER, _EXPLORATION, _LATE_START, _TURNS = range(5)
# What a turn draws from its own key.
_RANDOM_ROW, _CARD_OF_ROW, _EARLY_FLIP, _GIVING_UP = range(4)
# A game against `safe` explores this many times less, since the log reports its result.
_LESS_AGAINST_SAFE = 4
# What is counted between reports.
COUNTS = 6
GAMES, TRUNCATIONS, SAFE_GAMES, SAFE_WINS, UPDATES, SQUARED_ERROR = range(COUNTS)


class Behaviour(NamedTuple):
    """The settings by which moves are chosen in training.

    Attributes:
        scatters: For each row of the games, whether it plays scattered games and no others.
    """

    exploration: float
    late_starts: float
    safe_games: float
    scatters: np.ndarray


class Rollout(NamedTuple):
    """Arrays by turn and game. Values are in the order of `OUTPUTS`, from the mover leftwards.

    Attributes:
        positions: The tallies, as the seat that moved before sees them.
        shifts: How many places to the left of that seat the mover is.
        targets: The one-step targets, which then become λ-returns.
        reached: The values of the position that the move led to.
        traces: 1 where the policy that is being valued would have made the move, and otherwise 0.
    """

    positions: np.ndarray
    shifts: np.ndarray
    targets: np.ndarray
    reached: np.ndarray
    traces: np.ndarray


def rows_that_scatter(games: np.ndarray, shares: list[float]) -> np.ndarray:
    """A row's first seed decides, so that it does not matter which worker has the row.

    `shares` has the share of the rows for two, three, four and five players.
    """
    draws = np.array([fraction(draw(seed, TABLE)) for seed in games["seed"]])
    scatters: np.ndarray = draws < np.take(shares, games["players"] - 2)
    return scatters


@kernel
def play_turn(
    games: np.ndarray, moves: Moves, behaviour: Behaviour, record: Rollout, counts: np.ndarray
) -> None:
    """Record each game's position with its one-step target, and make a move."""
    members, values = moves.members, moves.values
    for index in range(len(games)):
        game, target, trace = games[index], record.targets[index], record.traces[index]
        mover, before = game.mover, game.last_seat
        if before == NOBODY:
            before = seat_after(game, mover, game.players - 1)
        describe(game, before, record.positions[index])
        record.shifts[index] = seats_from(game, before, mover)

        # Find the best move, and the greedy one, which has the highest score.
        first, flip = moves.starts[index], moves.flips[index]
        best, greedy, top_score = flip, flip, _score(game, values[flip])
        for row in range(first, flip):
            if values[row, VS_BEST, 0] > values[best, VS_BEST, 0]:
                best = row
            if _score(game, values[row]) > top_score:
                greedy, top_score = row, _score(game, values[row])

        # These give the targets. In another seat's value against `safe`, the mover plays as `safe`.
        safe = _safe_actions(game)
        clear(target)
        for row in range(first, flip + 1):
            add_to(target, count(members[row] & safe) / count(safe), values[row])
        target[VS_SAFE, 0] = values[greedy, VS_SAFE, 0]
        for seat in range(MAX_PLAYERS):
            target[VS_BEST, seat] = values[best, VS_BEST, seat]

        # Move. A game's seed says how much it explores, and whether `safe` holds all seats but one.
        key = draw(game.seed, CHOOSING)
        scattered = behaviour.scatters[index]
        against_safe = not scattered and _is_against_safe(key, behaviour)
        learner = below(draw(key, _LEARNER), game.players)
        exploration = behaviour.exploration * fraction(draw(key, _EXPLORATION)) ** 2
        # This keeps the number of random moves between a seat's turns the same at every table.
        exploration /= (game.players - 1) * (_LESS_AGAINST_SAFE if against_safe else 1)
        turn_key = draw(key, _TURNS + game.clock)
        row = greedy
        if fraction(turn_key) < exploration:
            row = first + below(draw(turn_key, _RANDOM_ROW), flip + 1 - first)
        flip_gap = _score(game, values[flip]) - top_score
        flip_chance = _FLIP_CHANCE * math.exp(flip_gap / _FLIP_TEMPERATURE)
        if fraction(draw(turn_key, _EARLY_FLIP)) < flip_chance:
            row = flip
        plays_safe = against_safe and mover != learner
        actions = safe if plays_safe else members[row]
        action = nth(actions, below(draw(turn_key, _CARD_OF_ROW), count(actions)))
        game.moves[mover] = action
        step(game)

        # Note where the move led, and for which values the return may go on through it.
        chosen, goes_on = _row_of(action, members, first), game.status == RUNNING
        clear(record.reached[index])
        add_to(record.reached[index], 1, values[_row_of(game.last_card, members, first)])
        if scattered and is_spent(game, record.reached[index, VS_BEST], draw(turn_key, _GIVING_UP)):
            goes_on = False
        nearly_best = values[chosen, VS_BEST, 0] >= values[best, VS_BEST, 0] - _NEARLY_BEST
        for seat in range(MAX_PLAYERS):
            trace[VS_BEST, seat] = goes_on and nearly_best
            trace[VS_SAFE, seat] = goes_on and (plays_safe if seat else chosen == greedy)

        if not goes_on:
            if against_safe:
                counts[SAFE_GAMES] += 1
                counts[SAFE_WINS] += win_share(game, learner)
            elif not scattered:
                counts[GAMES] += 1
                if game.status == TRUNCATED:
                    counts[TRUNCATIONS] += 1
            _deal_next(game, behaviour, scattered)


@kernel
def deal_all(games: np.ndarray, behaviour: Behaviour) -> None:
    """Start the first games as later ones start, so that they do not all open at once."""
    for index in range(len(games)):
        _deal_next(games[index], behaviour, behaviour.scatters[index])


@kernel
def safe_weight(players: int) -> float:
    """The weight of the value against `safe`, in the loss and in the choice of a training move.

    Two players can punish each other's traps. Among more, setting them costs next to nothing.
    """
    return 0.3 if players == 2 else 1.0


@kernel
def _score(game: State, values: np.ndarray) -> float:
    """What the policy maximises: the mover's two values, weighted."""
    score: float = values[VS_BEST, 0] + safe_weight(game.players) * values[VS_SAFE, 0]
    return score


@kernel
def _is_against_safe(key: int, behaviour: Behaviour) -> bool:
    return fraction(draw(key, _KIND)) < behaviour.safe_games


@kernel
def _deal_next(game: State, behaviour: Behaviour, scattered: bool) -> None:
    """Start the next game. Those against `safe` never start late, since the log reports on them."""
    start(game, draw(game.seed, NEXT_GAME))
    key = draw(game.seed, CHOOSING)
    late_key = draw(key, _LATE_START)
    if scattered:
        scatter_cards(game, late_key)
    elif fraction(late_key) < behaviour.late_starts and not _is_against_safe(key, behaviour):
        _skip_ahead(game, late_key)


@kernel
def _skip_ahead(game: State, key: int) -> None:
    """Play into the second half of the tail without the network, and so at next to no cost.

    Each seat plays as `safe` does, with its own share of random moves. That leads to positions
    which good players seldom reach, and which a coach must judge all the same.
    """
    # Draw 0 of the key is for the size of the tail, the next are for the seats, and then the turns.
    final_tail = 2 + below(draw(key, 0), count(game.deck) // 2 - 1)
    next_draw = 1 + MAX_PLAYERS
    while count(game.tail) > final_tail:
        turn_key = draw(key, next_draw)
        next_draw += 1
        random_share = fraction(draw(key, 1 + game.mover)) ** 2
        careless = fraction(turn_key) < random_share
        actions = game.hands[game.mover] | (1 << FLIP) if careless else _safe_actions(game)
        game.moves[game.mover] = nth(actions, below(draw(turn_key, 0), count(actions)))
        step(game)
        game.clock = 0  # These turns do not count towards the limit.


@kernel
def _safe_actions(game: State) -> int:
    """The actions among which `safe` would choose."""
    hand = game.hands[game.mover]
    safe_cards = hand & ~matching(game.top, game.match_rank)
    actions: int = (hand & JOKERS) or safe_cards or (1 << FLIP)
    return actions


@kernel
def _row_of(member: int, members: np.ndarray, row: int) -> int:
    """The first row, from `row` on, whose group has that card or action."""
    while not has(members[row], member):
        row += 1
    return row
