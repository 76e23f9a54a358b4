"""The suits encoding of Buta no Shippo: counts by suit under fixed labels, and five actions.

Where only suits match and there are no jokers, a card's rank never matters. Actions 0 to 3 play
the lowest card that the seat holds of that suit, and action 4 flips.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, lowest, only
from pigpen.core.jit.rows import spread
from pigpen.envs.buta.observation import LAYOUT, counts_from, own_hand
from pigpen.envs.encodings.interface import Array, Game, Turns
from pigpen.envs.encodings.scaled import Scale, Scaled, constant
from pigpen.envs.layout import RECENT, Field, Layout
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.buta.rules import FLIP, MOST_RECENT, last_turn_of, legal, logged
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_SUIT
from pigpen.games.state import seats_from

_SUITS = ("spade", "heart", "diamond", "club")
_FLIP = 4
_SIZES = 2 + MAX_PLAYERS
_OTHERS = MAX_PLAYERS - 1
_RULES = ("players", "play_from_hand", "again", "suits", "ranks")
_MOVES = ("recent_seats", "recent_flipped", "recent_took")
_CARDS_FIELDS = {field.name: field for level in LAYOUT.levels.values() for field in level}
_MOVE_SUITS = 4 * MOST_RECENT
_MOVE_NUMBERS = 3 * MOST_RECENT
_ACTION_OF = np.minimum(np.arange(FLIP + 1) // 13, _FLIP)  # by real action
_HAS_SUIT = _ACTION_OF[:CARDS, None] == np.arange(4)


def _twice(name: str, meaning: str, size: int = 4) -> list[Field]:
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
_TABLE, _RECENT, _SEEN, _PERFECT = FIELDS.sizes.values()
_COUNTS = ("hand", "tail", "pile", "others", "held")
_BY_SUIT = (*_COUNTS, "top", "recent_suits", "flipped", "played")


@kernel
def _write(game: State, seat: int, out: Array, mask: Array, real: Array) -> None:
    hand, moves = own_hand(game, seat), legal(game, seat)
    for suit in range(4):
        cards = hand >> 13 * suit & ONE_SUIT
        real[suit] = 13 * suit + (lowest(cards) if cards else 0)
        mask[suit] = has(moves, real[suit])
        out[_AT.top + suit] = only(game.top) >> 13 * suit & ONE_SUIT != 0
    real[_FLIP], mask[_FLIP] = FLIP, has(moves, FLIP)
    _count_twice(hand, out, _AT.hand, 4)

    sizes = count(game.pile) | count(game.tail) << 8 | counts_from(game, seat) << 16
    for index in range(_SIZES):
        size = sizes >> 8 * index & 255
        out[_AT.pile_size + index] = out[_AT.sizes_fine + index] = size
        out[_AT.odd + index] = size & 1
    for other in range(_OTHERS):
        lead = (out[_AT.counts + 1 + other] - out[_AT.counts]) * (other + 1 < game.players)
        out[_AT.ahead + other], out[_AT.behind + other] = max(lead, 0), max(-lead, 0)
    out[_AT.players], out[_AT.play_from_hand] = game.players, game.play_from_hand
    out[_AT.again], out[_AT.suits], out[_AT.ranks] = game.again, game.suits, game.ranks

    if len(out) == _RECENT:
        _write_recent(game, seat, out)
    elif len(out) > _TABLE:
        _count_twice(game.tail, out, _AT.tail, 4)
        _count_twice(game.pile, out, _AT.pile, 4)
        _count_twice(game.deck & ~(game.tail | game.pile | hand), out, _AT.others, 4)
    if len(out) == _PERFECT:
        spread(0, out, _AT.held, 32)
        for other in each((1 << game.players) - 1 & ~(1 << seat)):
            start = _AT.held + 4 * (seats_from(game, seat, other) - 1)
            _count_twice(game.hands[other], out, start, 4 * _OTHERS)


@kernel
def _count_twice(cards: int, out: Array, start: int, apart: int) -> None:
    for suit in range(4):
        out[start + suit] = out[start + apart + suit] = count(cards >> 13 * suit & ONE_SUIT)


@kernel
def _write_recent(game: State, seat: int, out: Array) -> None:
    spread(0, out, _AT.recent_seats, _MOVE_NUMBERS)
    spread(0, out, _AT.recent_suits, _MOVE_SUITS)
    spread(0, out, _AT.flipped, 8)
    first = last_turn_of(game, seat)
    for move in each((1 << game.clock - first) - 1):
        mover, card, flipped, took = logged(game, first + move)
        out[_AT.recent_seats + move] = 1 + seats_from(game, seat, mover)
        out[_AT.recent_flipped + move], out[_AT.recent_took + move] = flipped, took
        if card < FIRST_JOKER:  # An agent that learnt this encoding may be seated among jokers.
            out[_AT.recent_suits + 4 * move + card // 13] = 1
            out[(_AT.flipped if flipped else _AT.played) + card // 13] += 1


class Suits(Scaled):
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
        has_suit, at = constant(xp, _HAS_SUIT, seen), LAYOUT.starts
        cards, sizes = self.cut(seen, "hand", CARDS), self.cut(seen, "pile_size", _SIZES)
        hand, top = cards @ has_suit, self.cut(seen, "top", CARDS) @ has_suit
        _, _, own, *others = np.eye(_SIZES)
        leads = sizes @ constant(xp, np.vstack([others - own, own - others]).T, seen)
        seated = self.cut(seen, "players") > constant(xp, [1, 2, 3, 4] * 2, seen)
        rules = seen[:, constant(xp, [getattr(at, name) for name in _RULES], seen, np.int64)]
        parts = [hand, hand, top, sizes, sizes, sizes % 2, xp.clip(leads, 0, None) * seated, rules]
        if self.memory == RECENT:
            seats, flipped, took = (self.cut(seen, name, MOST_RECENT) for name in _MOVES)
            suit = xp.floor(self.cut(seen, "recent_cards", MOST_RECENT) / 13)
            suits = (suit[:, :, None] == constant(xp, range(4), seen)) * xp.sign(seats)[:, :, None]
            totals = xp.stack([flipped, 1 - flipped], axis=1) @ suits
            parts += [seats, flipped, took, suits.reshape(-1, _MOVE_SUITS), totals.reshape(-1, 8)]
        elif self.memory != "table":
            shown, pile = (self.cut(seen, name, CARDS) @ has_suit for name in ("seen", "pile"))
            in_deck = self.cut(seen, "suits") > constant(xp, range(4), seen)
            tail, elsewhere = self.cut(seen, "ranks") * in_deck - shown, shown - pile - hand
            parts += [tail, tail, pile, pile, elsewhere, elsewhere]
        if self.memory == "perfect":
            holders = constant(xp, [[2], [3], [4], [5]], seen)
            holds = xp.asarray(
                self.cut(seen, "holder", CARDS)[:, None] == holders, dtype=seen.dtype
            )
            parts += [(holds @ has_suit).reshape(-1, 4 * _OTHERS)] * 2

        by_action = cards[:, :FIRST_JOKER].reshape(-1, 4, 13).argmax(axis=2)
        real = xp.concat([by_action, 0 * by_action[:, :1]], axis=1)
        real = real + constant(xp, [0, 13, 26, 39, FLIP], seen, np.int64)
        return self.scaled(xp, xp.concat(parts, axis=1)), real

    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """Games in which each suit's ranks go to the hand, then the pile, and then the seats."""
        fields, ranks = self.decode(observations), np.arange(13)

        def cards(first: Any, size: Any) -> Array:
            rows = (ranks >= first[:, :, None]) & (ranks < (first + size)[:, :, None])
            return np.pad(rows.reshape(-1, FIRST_JOKER), [(0, 0), (0, 2)]).astype(np.int8)

        hand = fields["hand"]
        made = fields | {"hand": cards(0 * hand, hand), "top": cards(hand, fields["top"])}
        made["match_rank"] = made["jokers"] = np.zeros(len(hand))
        if self.memory == RECENT:
            suits = fields["recent_suits"].reshape(-1, MOST_RECENT, 4)
            made["recent_cards"] = 13 * suits.argmax(axis=2)
            made["newly_seen"] = cards(0 * hand, fields["flipped"])
        elif self.memory != "table":
            made["pile"] = cards(hand, fields["pile"])
            made["seen"] = cards(0 * hand, hand + fields["pile"] + fields["others"])
        if self.memory == "perfect":
            made["holder"], first = made["seen"] - made["pile"], hand + fields["pile"]
            for places, held in enumerate(np.split(fields["held"], _OTHERS, axis=1), start=1):
                made["holder"], first = made["holder"] + places * cards(first, held), first + held
        parts = [made[field.name] for field in LAYOUT.fields(self.memory)]
        real = np.tile(np.array([0, 13, 26, 39, FLIP], np.int8), (len(hand), 1))
        playable = np.pad(made["hand"], [(0, 0), (0, 1)])
        playable[:, real[:1]] = 1
        return Turns(np.column_stack(parts).astype(np.int8), playable * masks[:, _ACTION_OF], real)
