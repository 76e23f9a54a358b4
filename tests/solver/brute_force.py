"""A plain, slow model of small games, which shares no code with the engine or solver."""

from fractions import Fraction
from functools import cache
from typing import NamedTuple


class Position(NamedTuple):
    tail: frozenset
    hands: tuple
    pile: frozenset = frozenset()
    top: int | None = None
    mover: int = 0


def is_safe(table, position, card):
    top = position.top
    if top is None or top >= 52 or card >= 52:
        return True
    return top // 13 != card // 13 and (table.match == "suit" or top % 13 != card % 13)


def after(table, position, card):
    tail, hands, pile, _, mover = position
    hand, pile, top, following = (
        hands[mover] - {card},
        pile | {card},
        card,
        (mover + 1) % len(hands),
    )
    if card >= 52:
        hand, pile = frozenset(), pile | hand
    elif not is_safe(table, position, card):
        hand, pile, top = hand | pile, frozenset(), None
        following = mover if table.after_take == "again" else following
    hands = (*hands[:mover], hand, *hands[mover + 1 :])
    return Position(tail - {card}, hands, pile, top, following)


@cache
def game_tree(table):
    """Every position that can arise, the opening first, with the outcomes of each of its moves."""
    deck = [13 * suit + rank for suit in range(table.suits) for rank in range(table.ranks)]
    tail = frozenset([*deck, 52, 53][: table.deck_size])
    tree, waiting = {}, [Position(tail, (frozenset(),) * table.players)]
    while waiting:
        if (position := waiting.pop()) in tree:
            continue
        moves = tree[position] = {}
        if position.tail:
            moves["flip"] = [after(table, position, card) for card in position.tail]
            for card in position.hands[position.mover] if table.hand else ():
                moves[card] = [after(table, position, card)]
        waiting += [outcome for outcomes in moves.values() for outcome in outcomes]
    return tree


def opening_value(table, seat=0, policy=None):
    """The seat's share of the win, by expectimax, ever deeper, with a draw at the horizon.

    Seat 0 opens. The others follow `policy`, which maps a position to its equally likely moves.
    Without one they play as well as they can against the seat.
    """
    tree = game_tree(table)
    # Against a policy the fractions would grow without end.
    number = float if policy else Fraction
    values = {position: number(_result(position, seat)) for position in tree}
    for size in range(1, table.deck_size + 1):
        layer = [position for position in tree if len(position.tail) == size]
        flips = {one: _mean([values[two] for two in tree[one]["flip"]]) for one in layer}
        while True:
            deeper = {}
            for position in layer:
                worth = {move: values[ends[0]] for move, ends in tree[position].items()}
                worth["flip"] = flips[position]
                if position.mover == seat:
                    deeper[position] = max(worth.values())
                elif policy:
                    deeper[position] = _mean([worth[move] for move in policy(table, position)])
                else:
                    deeper[position] = min(worth.values())
            if all(abs(deeper[one] - values[one]) < 1e-10 for one in layer):
                break
            values |= deeper
    return values[next(iter(tree))]


def _result(position, seat):
    counts = [len(hand) for hand in position.hands]
    if position.tail:
        return Fraction(1, len(counts))
    return Fraction(counts[seat] == min(counts), counts.count(min(counts)))


def _mean(values):
    return sum(values) / len(values)


def flip_moves(table, position):
    return ["flip"]


def random_moves(table, position):
    return ["flip", *position.hands[position.mover]]


def safe_moves(table, position):
    hand = position.hands[position.mover]
    jokers = [card for card in hand if card >= 52]
    return jokers or [card for card in hand if is_safe(table, position, card)] or ["flip"]
