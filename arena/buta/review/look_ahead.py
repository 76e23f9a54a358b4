"""Better estimates of the moves' win chances, from playing on along the likely lines.

A model looks one card ahead, so it can miss a forced line of ten. This grows a tree from each
position, and the model values only the leaves. Every seat picks the move that is best for itself
(the max-n rule), so the search serves any number of players. A flip is worth the mean over the
tail, whose order is never read.

A tree is a row of `_NODE`s beside a row of game states, and node 0 is its root. It holds only
running games, because the flip of the last card already has its true value.
"""

from collections.abc import Callable

import numpy as np

from pigpen.arena.buta.review.outcomes import share_after_best_move, without_turn_limit
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, lowest, nth
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, put_down
from pigpen.games.cards import CARDS, FIRST_JOKER, JOKERS, ONE_SUIT

# For running games, each seat's win chance after each action, as `(games, 55, players)`. It is NaN
# for an illegal action.
MoveValues = Callable[[np.ndarray], np.ndarray]

_NODE = np.dtype(
    [
        ("parent", "i4"),
        ("action", "i4"),  # the parent's action that led here
        ("visits", "i4", FLIP + 1),  # by action
        ("child", "i4", CARDS),  # by card, from the hand or the tail; 0 if it has not been tried
        ("values", "f8", (FLIP + 1, MAX_PLAYERS)),  # each seat's win chance after each action
        ("chances", "f8", MAX_PLAYERS),  # each seat's win chance here
    ],
    align=True,
)
_NODES_AT_ONCE = 8192  # These take 22 MB.
_NO_ACTION = -1

# An action's share of a node's visits is the mover's odds to win after it, raised to this power.
# At the root every move has to be priced, so the poor ones get more visits there.
_FOCUS, _ROOT_FOCUS = 1.5, 0.5
# No chance counts as nearer to 0 or 1 than this, so a model that is sure can still be corrected.
_LEAST_DOUBT = 0.001


def look_ahead(estimate: MoveValues, states: np.ndarray, nodes: int) -> np.ndarray:
    """What `estimate` gives for one or more running games, improved by a tree of `nodes` each."""
    trees_at_once = max(_NODES_AT_ONCE // nodes, 1)
    groups = np.split(states, range(trees_at_once, len(states), trees_at_once))
    return np.concatenate([_search(estimate, roots, nodes) for roots in groups])


def _search(estimate: MoveValues, roots: np.ndarray, nodes: int) -> np.ndarray:
    """Grow all the trees in step, so that the model answers a batch at a time."""
    trees = np.zeros((len(roots), nodes), _NODE)
    games = np.zeros((len(roots), nodes), roots.dtype)
    games[:, 0] = without_turn_limit(roots)
    for new in range(nodes):
        _descend(trees, games, new)
        grown = np.flatnonzero(games["tail"][:, new])
        if len(grown):
            _expand(trees, games, grown, new, np.ascontiguousarray(estimate(games[grown, new])))
    players = roots["players"][0]
    return trees["values"][:, 0, :, :players].copy()


@kernel
def _descend(trees: np.ndarray, games: np.ndarray, new: int) -> None:
    """Walk down each tree to a card that has not been tried, which becomes node `new`."""
    for row in range(len(trees)):
        nodes, states = trees[row], games[row]
        at = 0
        while at != new:
            node, game = nodes[at], states[at]
            action = _pick_action(node, game, _ROOT_FOCUS if at == 0 else _FOCUS)
            if action == _NO_ACTION:
                break
            card = _pick_flipped_card(node, game) if action == FLIP else action
            node.visits[action] += 1
            if not node.child[card]:
                node.child[card] = new
                nodes[new].parent, nodes[new].action = at, action
                states[new] = game
                put_down(states[new], card)
            at = node.child[card]


@kernel
def _expand(
    trees: np.ndarray, games: np.ndarray, rows: np.ndarray, new: int, values: np.ndarray
) -> None:
    """Store the model's values for node `new` of these trees, and back them up to the root."""
    for index, row in enumerate(rows):
        nodes, states = trees[row], games[row]
        for action in range(FLIP + 1):
            for seat in range(values.shape[2]):
                nodes[new].values[action, seat] = values[index, action, seat]
        at = new
        while at != 0:
            share_after_best_move(states[at], nodes[at].values, nodes[at].chances)
            action, at = nodes[at].action, nodes[at].parent
            if action == FLIP:
                _revalue_flip(nodes, at, states[at])
            else:
                _revalue_card(nodes, at, states[at], action)


@kernel
def _same_kind(game: State, card: int) -> int:
    """The set of cards that the rules cannot tell from this one. Only one of a kind is tried."""
    if card >= FIRST_JOKER:
        return JOKERS
    if game.match_rank:
        return 1 << card
    return ONE_SUIT << (13 * (card // 13))


@kernel
def _one_of_each_kind(game: State, cards: int) -> int:
    chosen = 0
    for card in each(cards):
        chosen |= 1 << lowest(cards & _same_kind(game, card))
    return chosen


@kernel
def _pick_action(node: State, game: State, focus: float) -> int:
    """The action whose visits are furthest behind its share, of those that do not end the game."""
    actions = _one_of_each_kind(game, game.hands[game.mover])
    if count(game.tail) > 1:
        actions |= 1 << FLIP
    chosen, greatest_need = _NO_ACTION, 0.0
    for action in each(actions):
        chance = min(max(node.values[action, game.mover], _LEAST_DOUBT), 1 - _LEAST_DOUBT)
        odds = chance / (1 - chance)
        need = odds**focus / (1 + node.visits[action])
        if need > greatest_need:
            chosen, greatest_need = action, need
    return chosen


@kernel
def _pick_flipped_card(node: State, game: State) -> int:
    """The kinds of card in the tail take turns."""
    kinds = _one_of_each_kind(game, game.tail)
    return nth(kinds, node.visits[FLIP] % count(kinds))


@kernel
def _revalue_card(nodes: np.ndarray, at: int, game: State, card: int) -> None:
    """Give the card, and the others of its kind in the hand, the chances of its child."""
    node = nodes[at]
    child = nodes[node.child[card]]
    for alike in each(game.hands[game.mover] & _same_kind(game, card)):
        for seat in range(game.players):
            node.values[alike, seat] = child.chances[seat]


@kernel
def _revalue_flip(nodes: np.ndarray, at: int, game: State) -> None:
    """Give the flip the mean over the tail. The model's value stands until all kinds are tried."""
    node, kinds = nodes[at], _one_of_each_kind(game, game.tail)
    if node.visits[FLIP] < count(kinds):
        return
    for seat in range(game.players):
        total = 0.0
        for card in each(kinds):
            cards_of_kind = count(game.tail & _same_kind(game, card))
            total += cards_of_kind * nodes[node.child[card]].chances[seat]
        node.values[FLIP, seat] = total / count(game.tail)
