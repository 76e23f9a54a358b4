"""A short game for every way that either game can end."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import NAMES
from pigpen.games.pig.state import LOOK, TOUCH

# Each seat holds every rank, and goes on doing so if all pass the rank that they hold twice.
MIXED = [[0, 1, 2, 13], [14, 15, 26, 27], [28, 39, 40, 41]]
ONE_FOUR = [[0, 13, 26, 39], [1, 2, 14, 15], [27, 28, 40, 41]]
ALL_FOURS = [[rank + 13 * suit for suit in range(4)] for rank in range(4)]


class Ending(NamedTuple):
    play: Any  # gives the finished `Match`
    text: str  # a pattern for the last sentences of the renderers
    page: str  # a pattern for the browser's result card


def flipped(cards, **rules):
    game, tail = get_game("buta"), [NAMES.index(name) for name in cards.split()]
    table = game.rules.parse({"players": 2, "suits": 2, "ranks": 2} | rules)
    match = Match(game, table, 0, {"tail": tail, "first": 0})
    while not match.over:
        match.step({match.acting[0]: FLIP})
    return match


def stall(match, seat):
    ranks = Counter(card % 13 for card in match.view(seat)["hand"])
    return ranks.most_common(1)[0][0]


def touch(match, seat):
    return TOUCH if match.allowed(seat, TOUCH) else LOOK


def ticked(hands, move, people=(), **rules):
    game = get_game("pig")
    table = game.rules.parse({"players": len(hands)} | rules)
    match = Match(game, table, 0, {"hands": hands}, people)
    while not match.over:
        match.step({seat: move(match, seat) for seat in match.acting})
    return match


ENDINGS = {
    "a level table, after the last card has taken the pile": Ending(
        partial(flipped, "AS KS AH KH", after_take="again"), "took 2 cards. .* level", "All level"
    ),
    "one winner": Ending(partial(flipped, "AS KH AH KS"), "player_1 won. player_0 lost", "wins!"),
    "a shared first place": Ending(
        partial(flipped, "AH AS KH KS QS QH", players=3, ranks=3, match="suit"),
        "player_0 and player_2 won. player_1 lost",
        "share first place",
    ),
    "two losers": Ending(
        partial(flipped, "AS KS QH AH QS KH", players=3, ranks=3, match="suit"),
        "player_2 won. player_0 and player_1 lost",
        "lose, with 2 cards",
    ),
    "the last card is a joker": Ending(
        partial(flipped, "AS KS X1 AH KH X2", jokers=2), "joker and put 2 cards back", "wins!"
    ),
    "the limit of turns": Ending(
        partial(flipped, "AS KH X1 KS X2 AH", jokers=2, max_turns=4), "is a draw", "A draw"
    ),
    "the last nose": Ending(
        partial(ticked, ONE_FOUR, touch, notice_looking=[0, 1, 0]),
        "player_0 touched first. player_2 lost the deal and went out. player_0 and player_1 won",
        "The last two",
    ),
    "a tie with a person": Ending(
        partial(ticked, ONE_FOUR, touch, [1], notice_looking=1),
        "player_2 lost the deal and went out",
        "The last two",
    ),
    "one deal, in which all touch at once": Ending(
        partial(ticked, ALL_FOURS, touch, episode="deal"),
        "4 players touched first.* went out.*, player_. and player_. won",
        "All but one win",
    ),
    "time is up after a touch": Ending(
        partial(ticked, ONE_FOUR, touch, notice_looking=0),
        "player_0 touched first. player_[12] lost the deal and went out",
        "The last two",
    ),
    "time is up with no touch": Ending(
        partial(ticked, MIXED, stall),
        "Nobody touched in 200 ticks, so the smallest sets lose. player_. lost the deal and went",
        "The last two",
    ),
    "time is up for a letter, and for the match": Ending(
        partial(ticked, MIXED, stall, word="PIG", max_cycles=200),
        "smallest sets lose. player_. lost the deal and got a letter. The match reached its limit",
        "Time is up",
    ),
    "a void deal at the limit of ticks": Ending(
        partial(ticked, MIXED, stall, time_up="void", max_cycles=200),
        "so the deal is void. The match reached its limit",
        "Time is up",
    ),
    "one deal, which is void": Ending(
        partial(ticked, MIXED, stall, time_up="void", episode="deal"),
        "so the deal is void. Nobody lost",
        "Nobody loses",
    ),
    "the limit of ticks within a deal": Ending(
        partial(ticked, MIXED, lambda *_: LOOK, pace="free", max_cycles=3),
        "^The match reached its limit",
        "Time is up",
    ),
}
