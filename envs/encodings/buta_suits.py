"""The suits encoding of Buta no Shippo: counts by suit under fixed labels, and five actions.

Where only suits match and there are no jokers, a card's rank never matters. Actions 0 to 3 play
the lowest card that the seat holds of that suit, and action 4 flips.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, lowest, only
from pigpen.core.jit.rows import spread
from pigpen.envs.buta.observation import LAYOUT, own_hand, sizes_from
from pigpen.envs.encodings.interface import Array, Game, Turns
from pigpen.envs.encodings.scaled import Scale, Scaled, constant
from pigpen.envs.layout import RECENT, Field, Layout
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.buta.rules import FLIP, MOST_RECENT, last_turn_of, legal, logged
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_SUIT
from pigpen.games.state import all_seats, seats_from

_SUITS = ("spade", "heart", "diamond", "club")
_FLIP = 4
_SIZES = 2 + MAX_PLAYERS  # The numbers of `pile_size`, `tail_size` and `counts`.
_OTHERS = MAX_PLAYERS - 1
_RULES = ("players", "play_from_hand", "again", "suits", "ranks")
_MOVES = ("recent_seats", "recent_flipped", "recent_took")
_CARDS_FIELDS = {field.name: field for level in LAYOUT.levels.values() for field in level}
_MOVE_SUITS = 4 * MOST_RECENT
_MOVE_NUMBERS = 3 * MOST_RECENT
_ACTION_OF = np.minimum(np.arange(FLIP + 1) // 13, _FLIP)  # Each real action's own action.
_HAS_SUIT = _ACTION_OF[:CARDS, None] == np.arange(4)  # A row for each card, which flags its suit.
_FIRST_REAL_ACTIONS = [0, 13, 26, 39, FLIP]


def _twice(name: str, meaning: str, size: int = 4) -> list[Field]:
    """A field of counts by suit, and its copy at the finer scale."""
    fine = Field(f"{name}_fine", size, 13, "The same, at the finer scale.")
    return [Field(name, size, 13, meaning), fine]


FIELDS = Layout(
    table=[
        *_twice("hand", "Cards of each suit in the own hand."),
        Field("top", 4, 1, "1 for the top card's suit."),
        *(_CARDS_FIELDS[name] for name in ("pile_size", "tail_size", "counts")),
        Field("sizes_fine", _SIZES, CARDS, "`pile_size`, `tail_size` and `counts`, finer."),
        Field("odd", _SIZES, 1, "1 for each of those that is odd."),
        Field("ahead", _OTHERS, CARDS, "The lead over each other seat."),
        Field("behind", _OTHERS, CARDS, "Each other seat's lead."),
        *(_CARDS_FIELDS[name] for name in _RULES),
    ],
    recent=[
        *(_CARDS_FIELDS[name] for name in _MOVES),
        Field("recent_suits", _MOVE_SUITS, 1, "For each of those moves in turn, 1 for its suit."),
        Field("flipped", 4, MOST_RECENT, "Cards of each suit that they flipped."),
        Field("played", 4, MOST_RECENT, "Cards of each suit that they played from a hand."),
    ],
    seen=[
        *_twice("tail", "Cards of each suit in the tail."),
        *_twice("pile", "Cards of each suit in the pile."),
        *_twice("others", "Cards of each suit that are anywhere else: with the other seats."),
    ],
    perfect=_twice("held", "For each other seat in turn, its cards of each suit.", 4 * _OTHERS),
)
_AT = FIELDS.starts
# A kernel tells the memory level from the length of the observation.
_TABLE_SIZE = FIELDS.sizes["table"]
_RECENT_SIZE = FIELDS.sizes["recent"]
_PERFECT_SIZE = FIELDS.sizes["perfect"]
_COUNTS = ("hand", "tail", "pile", "others", "held")
_BY_SUIT = (*_COUNTS, "top", "recent_suits", "flipped", "played")


@kernel
def _write(game: State, seat: int, out: Array, mask: Array, real: Array) -> None:
    hand, moves = own_hand(game, seat), legal(game, seat)
    for suit in range(4):
        cards = _ranks_in(hand, suit)
        real[suit] = 13 * suit + (lowest(cards) if cards else 0)
        mask[suit] = has(moves, real[suit])
        out[_AT.top + suit] = _ranks_in(only(game.top), suit) != 0
    real[_FLIP], mask[_FLIP] = FLIP, has(moves, FLIP)
    _count_twice(hand, out, _AT.hand, 4)

    sizes = sizes_from(game, seat)
    for index in range(_SIZES):
        size = (sizes >> (8 * index)) & 255
        out[_AT.pile_size + index] = out[_AT.sizes_fine + index] = size
        out[_AT.odd + index] = size & 1
    for other in range(_OTHERS):
        seated = other + 1 < game.players  # Multiplying by it avoids a branch.
        lead = (out[_AT.counts + 1 + other] - out[_AT.counts]) * seated
        out[_AT.ahead + other], out[_AT.behind + other] = max(lead, 0), max(-lead, 0)
    out[_AT.players], out[_AT.play_from_hand] = game.players, game.play_from_hand
    out[_AT.again], out[_AT.suits], out[_AT.ranks] = game.again, game.suits, game.ranks

    if len(out) == _RECENT_SIZE:
        _write_recent(game, seat, out)
    elif len(out) > _TABLE_SIZE:
        _count_twice(game.tail, out, _AT.tail, 4)
        _count_twice(game.pile, out, _AT.pile, 4)
        _count_twice(game.deck & ~(game.tail | game.pile | hand), out, _AT.others, 4)
    if len(out) == _PERFECT_SIZE:
        spread(0, out, _AT.held, 32)
        for other in each(all_seats(game) & ~(1 << seat)):
            start = _AT.held + 4 * (seats_from(game, seat, other) - 1)
            _count_twice(game.hands[other], out, start, 4 * _OTHERS)


@kernel
def _ranks_in(cards: int, suit: int) -> int:
    """The set of ranks that `cards` has in one suit."""
    return (cards >> (13 * suit)) & ONE_SUIT


@kernel
def _count_twice(cards: int, out: Array, start: int, apart: int) -> None:
    """Write each suit's count from `start` on, and again `apart` places later."""
    for suit in range(4):
        out[start + suit] = out[start + apart + suit] = count(_ranks_in(cards, suit))


@kernel
def _write_recent(game: State, seat: int, out: Array) -> None:
    spread(0, out, _AT.recent_seats, _MOVE_NUMBERS)
    spread(0, out, _AT.recent_suits, _MOVE_SUITS)
    spread(0, out, _AT.flipped, 8)
    first = last_turn_of(game, seat)
    for move in each((1 << (game.clock - first)) - 1):  # This compiles quicker than `range`.
        turn = logged(game, first + move)
        out[_AT.recent_seats + move] = 1 + seats_from(game, seat, turn.seat)
        out[_AT.recent_flipped + move] = turn.flipped
        out[_AT.recent_took + move] = turn.took
        if turn.card < FIRST_JOKER:  # An agent that learnt this encoding may be seated with jokers.
            suit = turn.card // 13
            out[_AT.recent_suits + 4 * move + suit] = 1
            out[(_AT.flipped if turn.flipped else _AT.played) + suit] += 1


class Suits(Scaled):
    """The small encoding for tables at which only suits matter."""

    name = "suits"
    usual_rules: ClassVar = {"match": "suit"}
    SCALES: ClassVar = {
        **dict.fromkeys((*_COUNTS, "ahead", "behind"), Scale(4, saturates=True)),
        **dict.fromkeys(("pile_size", "tail_size", "counts"), Scale(8, saturates=True)),
        **{f"{name}_fine": Scale(1, saturates=True) for name in (*_COUNTS, "sizes")},
        **dict.fromkeys(("flipped", "played"), Scale(1, saturates=True)),
    }
    write = _write

    def __init__(self, game: Game, memory: str) -> None:
        super().__init__(game, memory)
        self.n_actions, self.fallback = _FLIP + 1, _FLIP
        columns = self.layout.split(np.arange(self.size), memory)
        by_suit = [columns[name] for name in columns if name.removesuffix("_fine") in _BY_SUIT]
        self.columns_by_label = np.concatenate(by_suit).reshape(-1, 4).T.copy()

    def fields(self) -> list[Field]:
        return FIELDS.fields(self.memory)

    def why_not(self, table: ButaRules) -> str | None:
        if table.match == "suit" and not table.jokers:
            return None
        return (
            "the suits encoding shows neither ranks nor jokers, so it needs match='suit' and "
            f"jokers=0, not match={table.match!r} and jokers={table.jokers}"
        )

    def action_name(self, action: int, real_actions: Array) -> str:
        return "flip" if action == _FLIP else f"play a {_SUITS[action]}"

    def own_weights(self, weights: Array, real_actions: Array) -> Array:
        return np.add.reduceat(weights, np.arange(0, FLIP, 13), axis=1, dtype=weights.dtype)

    def own_actions(self, actions: Array, real_actions: Array) -> Array:
        own: Array = _ACTION_OF[actions]
        return own

    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        seen = xp.asarray(observations, dtype=xp.float32)
        has_suit = constant(xp, _HAS_SUIT, seen)
        cards = self.columns(seen, "hand", CARDS)
        hand, top = cards @ has_suit, self.columns(seen, "top", CARDS) @ has_suit
        # The parts follow the order of FIELDS, so a field that has a finer copy appears twice.
        parts = [hand, hand, top, *self._sizes_and_rules(xp, seen)]
        if self.memory == RECENT:
            parts += self._recent_moves(xp, seen)
        elif self.memory != "table":
            shown = self.columns(seen, "seen", CARDS) @ has_suit
            pile = self.columns(seen, "pile", CARDS) @ has_suit
            in_deck = self.columns(seen, "suits") > constant(xp, range(4), seen)
            tail = self.columns(seen, "ranks") * in_deck - shown
            others = shown - pile - hand
            parts += [tail, tail, pile, pile, others, others]
        if self.memory == "perfect":
            other_seats = constant(xp, [[2], [3], [4], [5]], seen)
            holds = self.columns(seen, "holder", CARDS)[:, None] == other_seats
            held = (xp.asarray(holds, dtype=seen.dtype) @ has_suit).reshape(-1, 4 * _OTHERS)
            parts += [held, held]

        lowest_ranks = cards[:, :FIRST_JOKER].reshape(-1, 4, 13).argmax(axis=2)
        offsets = xp.concat([lowest_ranks, 0 * lowest_ranks[:, :1]], axis=1)  # The flip has none.
        real = offsets + constant(xp, _FIRST_REAL_ACTIONS, seen, np.int64)
        return self.scaled(xp, xp.concat(parts, axis=1)), real

    def _sizes_and_rules(self, xp: Any, seen: Any) -> list[Any]:
        """The fields from `pile_size` to `ranks`."""
        sizes = self.columns(seen, "pile_size", _SIZES)
        # Each of these rows picks one size, so their differences make the matrix of all the leads.
        own, others = np.eye(_SIZES)[2], np.eye(_SIZES)[3:]
        leads = sizes @ constant(xp, np.vstack([others - own, own - others]).T, seen)
        seated = self.columns(seen, "players") > constant(xp, [1, 2, 3, 4] * 2, seen)
        rule_columns = [getattr(LAYOUT.starts, name) for name in _RULES]
        rules = seen[:, constant(xp, rule_columns, seen, np.int64)]
        return [sizes, sizes, sizes % 2, xp.clip(leads, 0, None) * seated, rules]

    def _recent_moves(self, xp: Any, seen: Any) -> list[Any]:
        """The fields of the memory level "recent"."""
        seats, flipped, took = (self.columns(seen, name, MOST_RECENT) for name in _MOVES)
        suit = xp.floor(self.columns(seen, "recent_cards", MOST_RECENT) / 13)
        was_made = xp.sign(seats)[:, :, None]
        suits = (suit[:, :, None] == constant(xp, range(4), seen)) * was_made
        totals = xp.stack([flipped, 1 - flipped], axis=1) @ suits
        return [seats, flipped, took, suits.reshape(-1, _MOVE_SUITS), totals.reshape(-1, 8)]

    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """Games in which each suit's ranks go to the hand, then the pile, and then the seats."""
        fields = self.decode(observations)
        hand = fields["hand"]
        zero = np.zeros_like(hand)
        made = fields | {"hand": _cards(zero, hand), "top": _cards(hand, fields["top"])}
        made["match_rank"] = made["jokers"] = np.zeros(len(hand))
        if self.memory == RECENT:
            suits = fields["recent_suits"].reshape(-1, MOST_RECENT, 4)
            made["recent_cards"] = 13 * suits.argmax(axis=2)
            made["newly_seen"] = _cards(zero, fields["flipped"])
        elif self.memory != "table":
            made["pile"] = _cards(hand, fields["pile"])
            made["seen"] = _cards(zero, hand + fields["pile"] + fields["others"])
        if self.memory == "perfect":
            # Every held card starts as the own seat's, 1, and another seat's adds its distance.
            made["holder"] = made["seen"] - made["pile"]
            first = hand + fields["pile"]
            for distance, held in enumerate(np.split(fields["held"], _OTHERS, axis=1), start=1):
                made["holder"] = made["holder"] + distance * _cards(first, held)
                first = first + held

        parts = [made[field.name] for field in LAYOUT.fields(self.memory)]
        real = np.tile(np.array(_FIRST_REAL_ACTIONS, np.int8), (len(hand), 1))
        playable = np.pad(made["hand"], [(0, 0), (0, 1)])
        playable[:, _FIRST_REAL_ACTIONS] = 1
        return Turns(np.column_stack(parts).astype(np.int8), playable * masks[:, _ACTION_OF], real)


def _cards(first: Array, size: Array) -> Array:
    """Flags for all 54 cards: in each suit, `size` ranks from the rank `first` on."""
    ranks = np.arange(13)
    chosen = (ranks >= first[:, :, None]) & (ranks < (first + size)[:, :, None])
    return np.pad(chosen.reshape(-1, FIRST_JOKER), [(0, 0), (0, 2)]).astype(np.int8)
