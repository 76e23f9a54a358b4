"""The search tree of one decision, as kernels. The searcher is seat 0, and values are its own.

A tree is a row of `NODE`s beside a row of game states. Node 0 is the root.
"""

import math
from typing import NamedTuple

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.games.buta.rules import FLIP, compare, legal, matching, put_down, win_share
from pigpen.games.cards import CARDS, JOKERS
from pigpen.games.chance import draw
from pigpen.games.state import RUNNING

NODE = np.dtype(
    [
        ("parent", "i4"),
        ("visits", "i4"),
        ("model_value", "f4"),  # NaN where the model has none for the searcher
        ("value", "f4"),  # NaN until the search below has reached a value
        ("child", "i4", CARDS),  # by card, from the hand or the tail; 0 if it has not been tried
        ("prior", "f4", FLIP + 1),
        ("policy", "f4", FLIP + 1),  # the prior as the search has improved it, in any scale
    ],
    align=True,
)

# A move's odds grow e-fold for each such gain in value. Smaller gains are the model's noise.
_TEMPERATURE = 0.01
_MAX_EXPONENT = 40
_EXPLORATION = 0.03
# Only a flip brings the end nearer, so it is looked at even where the model rules it out.
_FLIP_INTEREST = 0.3


class _Tally(NamedTuple):
    visits: int
    value: float  # NaN until the search has reached a value


@kernel
def descend(trees: np.ndarray, games: np.ndarray, new: int, key: int, by_place: bool) -> None:
    """Walk each tree to an untried card, which becomes node `new`, or else to a game's end."""
    for row in range(len(trees)):
        nodes, states = trees[row], games[row]
        at = 0
        while at != new and states[at].status == RUNNING:
            card = _pick_action(nodes, at, states[at])
            if card == FLIP:
                card = _pick_flip(nodes, at, states[at], key)
            if not nodes[at].child[card]:
                nodes[at].child[card] = new
                nodes[new].parent = at
                states[new] = states[at]
                put_down(states[new], card)
            at = nodes[at].child[card]
        if states[at].status != RUNNING:
            nodes[at].value = _outcome(states[at], by_place)
            _back_up(nodes, at, states)


@kernel
def expand(
    trees: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    new: int,
    priors: np.ndarray,
    values: np.ndarray,
) -> None:
    """Store the model's answers for node `new` of these trees. Its values are the mover's."""
    for index, row in enumerate(rows):
        node, side = trees[row, new], _side(games[row, new])
        node.model_value = node.value = side * values[index] if side else np.nan
        for action in range(FLIP + 1):
            node.prior[action] = node.policy[action] = priors[index, action]
        _back_up(trees[row], new, games[row])


@kernel
def _side(game: State) -> int:
    """1 if the mover wants the searcher's value high, -1 if low, and 0 if it does not care.

    Only the opponent in a duel is an adversary. One of several just plays as the model does.
    """
    if game.mover == 0:
        return 1
    return -1 if game.players == 2 else 0


@kernel
def _outcome(game: State, by_place: bool) -> float:
    """The searcher's reward in a finished game, on the scale of the model's values."""
    ahead, level = compare(game, 0)
    share_beaten = 1 - (ahead + level / 2) / (game.players - 1)
    outcome: float = share_beaten - 0.5 if by_place else win_share(game, 0) - 1 / game.players
    return outcome


@kernel
def _kinds_of_flip(game: State) -> tuple[int, int, int]:
    """The tail's safe cards, those that take the pile, and its jokers."""
    taking = game.tail & matching(game.top, game.match_rank)
    return game.tail & ~taking & ~JOKERS, taking, game.tail & JOKERS


@kernel
def _tally(nodes: np.ndarray, at: int, cards: int) -> _Tally:
    """The visits to these cards, and the mean of their values, or NaN if none has a value."""
    visits, valued, total = 0, 0, 0.0
    for card in each(cards):
        child = nodes[at].child[card]
        if child:
            visits += nodes[child].visits
            if not math.isnan(nodes[child].value):
                valued += 1
                total += nodes[child].value
    return _Tally(visits, total / valued if valued else np.nan)


@kernel
def _tally_action(nodes: np.ndarray, at: int, game: State, action: int) -> _Tally:
    """Each kind of flip counts by its exact chance, so a few samples give a steady value."""
    if action != FLIP:
        return _tally(nodes, at, 1 << action)
    visits, value = 0, 0.0
    for cards in _kinds_of_flip(game):
        if cards:
            kind = _tally(nodes, at, cards)
            visits += kind.visits
            value += kind.value * count(cards) / count(game.tail)
    return _Tally(visits, value)


@kernel
def _pick_action(nodes: np.ndarray, at: int, game: State) -> int:
    """PUCT on a flattened prior. An action without a value yet is followed until it has one."""
    node, side = nodes[at], _side(game)
    best, best_score = FLIP, -np.inf
    for action in each(legal(game, game.mover)):
        visits, value = _tally_action(nodes, at, game, action)
        if visits and math.isnan(value):
            score = np.inf
        elif side:
            extra_interest = _FLIP_INTEREST if action == FLIP else 0.0
            interest = math.sqrt(node.prior[action]) + extra_interest
            score = _EXPLORATION * interest * math.sqrt(node.visits) / (1 + visits)
            score += side * (value if visits else node.value)
        else:  # The visits follow the prior.
            score = node.prior[action] / (1 + visits)
        if score > best_score:
            best, best_score = action, score
    return best


@kernel
def _pick_flip(nodes: np.ndarray, at: int, game: State, key: int) -> int:
    """The least visited card of the kind that is furthest behind its share.

    Ties go the same way all over the tree, so that moves are compared on the same luck.
    """
    cards, most = 0, 0.0
    for kind in _kinds_of_flip(game):
        visits, value = _tally(nodes, at, kind)
        need = np.inf if math.isnan(value) else count(kind) / visits
        if kind and need > most:
            cards, most = kind, need
    best, least = 0, (np.inf, 0)
    for card in each(cards):
        visits, value = _tally(nodes, at, 1 << card)
        awaits_value = visits > 0 and math.isnan(value)
        tie_break = draw(key ^ game.tail, card)
        rank = (-1.0 if awaits_value else float(visits), tie_break)
        if rank < least:
            best, least = card, rank
    return best


@kernel
def _back_up(nodes: np.ndarray, at: int, states: np.ndarray) -> None:
    """Count a visit to this node and to all above it, and revise those."""
    nodes[at].visits += 1
    while at != 0:
        at = nodes[at].parent
        nodes[at].visits += 1
        _revise(nodes, at, states[at])


@kernel
def _revise(nodes: np.ndarray, at: int, game: State) -> None:
    """Tilt the prior towards the actions that have done well, and value the node by the result."""
    node, side = nodes[at], _side(game)
    tried, mass, total = 0, 0.0, 0.0
    for action in each(legal(game, game.mover)):
        value = _tally_action(nodes, at, game, action).value
        if not math.isnan(value):
            tried |= 1 << action
            mass += node.prior[action]
            total += node.prior[action] * value
    if not tried:
        return
    mean_by_prior = total / mass

    mass, total = 0.0, 0.0
    for action in each(tried):
        visits, value = _tally_action(nodes, at, game, action)
        # A gain that rests on few visits counts for less.
        tilt = side * (value - mean_by_prior) * visits / (visits + 1) / _TEMPERATURE
        odds = node.prior[action] * math.exp(min(max(tilt, -_MAX_EXPONENT), _MAX_EXPONENT))
        node.policy[action] = odds
        mass += odds
        total += odds * value
    mean_by_policy = total / mass
    if side:  # The model's own value counts as one of the visits.
        node.value = mean_by_policy + (node.model_value - mean_by_policy) / node.visits
    else:
        node.value = mean_by_policy
