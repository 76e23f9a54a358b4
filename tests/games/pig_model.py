"""Pig in plain, slow Python. It shares no code with the kernels that it checks.

The model rolls no dice. It is told how chance fell, asserts that the rules allow that, and works
out everything else by itself.
"""

from collections import Counter
from typing import NamedTuple

LOOK, TOUCH, DRAW = 13, 14, 15


def rank(card):
    return card % 13


class Luck(NamedTuple):
    """How chance fell in one tick."""

    passed: dict  # the card that each seat passed
    noticed: set
    loser: int | None
    # For the next tick:
    hands: list
    ready: set  # at free pace, the seats that can pass or draw


class PigModel:
    def __init__(self, table, dealer, luck):
        self.table, self.players, self.dealer = table, table.players, dealer
        self.seats = list(range(self.players))
        self.losses, self.first_touches = [0] * self.players, [0] * self.players
        self.lengths, self.clock = [], 0
        self.terminated = self.truncated = False
        self._deal(luck.hands)
        self._roll(luck.ready)

    def setting(self, name, seat):
        given = getattr(self.table, name)
        return given[seat] if isinstance(given, tuple) else given

    def neighbour(self, seat, direction, among=None):
        among = among or self.seats
        while (seat := (seat + direction) % self.players) not in among:
            pass
        return seat

    def legal(self, seat):
        if seat not in self.seats or self.terminated or self.truncated:
            return []
        ranks = {rank(card) for card in self.hands[seat]}
        four = len(self.hands[seat]) == 4 and len(ranks) == 1
        actions = [*sorted(ranks), LOOK] if seat in self.can_pass else [LOOK]
        if seat not in self.touched and (four or seat in self.noticed):
            actions.append(TOUCH)
        return [*actions, DRAW] if seat in self.can_draw else actions

    def play(self, actions, luck):
        """One tick. Returns what each kind of reward pays each seat for it."""
        self.clock += 1
        self.tick += 1
        touching = {seat for seat, action in actions.items() if action == TOUCH}
        self.first = self.first or touching
        self.touched |= touching
        untouched = [seat for seat in self.seats if seat not in self.touched]
        rewards = {"deal": [0] * self.players, "win": [0] * self.players}
        if len(untouched) <= 1:
            assert luck.loser in (untouched or touching)
            assert not luck.passed
            self._end_deal(luck, rewards)
        else:
            move = self._move_freely if self.table.pace == "free" else self._move_together
            assert move(actions, untouched, luck.passed) == set(luck.passed)
            for seat in self.seats:
                self.totals[seat] += max(Counter(map(rank, self.hands[seat])).values())
            if self.tick == 200:
                assert luck.loser in (untouched if self.touched else self._losers_on_time())
                self._end_deal(luck, rewards)
            else:
                self._notice(actions, untouched, luck.noticed)
        if not self.terminated:
            self._roll(luck.ready)
            self.truncated = self.clock == self.table.max_cycles
        return rewards

    def _losers_on_time(self):
        if self.table.time_up == "void":
            return [None]
        return [seat for seat in self.seats if self.totals[seat] == min(self.totals.values())]

    def _deal(self, hands):
        self.totals = Counter()
        self.hands = [list(hand) for hand in hands]
        self.gaps = {}  # by the seat on whose left the card waits
        self.arrivals = [[] for _ in hands]  # (tick, card)
        self.passes = [[] for _ in hands]
        self.touched, self.noticed, self.first, self.tick = set(), set(), set(), 0
        dealt_in = [] if self.terminated else self.seats
        assert [len(hand) for hand in hands] == [4 * (s in dealt_in) for s in range(self.players)]
        deck = [13 * suit + rank for suit in range(4) for rank in range(len(dealt_in))]
        assert sorted(card for hand in hands for card in hand) == deck

    def _roll(self, ready):
        untouched = set(self.seats) - self.touched
        if self.table.pace == "together":
            self.can_pass, self.can_draw = untouched, set()
            return
        could_pass = {s for s in untouched if len(self.hands[s]) == 4 and s not in self.gaps}
        could_draw = {
            s for s in untouched if len(self.hands[s]) == 3 and self.neighbour(s, -1) in self.gaps
        }
        could = could_pass | could_draw
        assert {seat for seat in could if self.setting("speed", seat) == 1} <= ready <= could
        assert could or self.touched, "the cards have jammed"
        self.can_pass, self.can_draw = could_pass & ready, could_draw & ready

    def _give(self, seat, action, card):
        assert action in (LOOK, rank(card))
        self.hands[seat].remove(card)
        self.passes[seat].append(card)
        return card

    def _take(self, seat, card):
        self.hands[seat].append(card)
        self.arrivals[seat].append((self.tick, card))
        assert len(self.hands[seat]) <= 4

    def _move_together(self, actions, untouched, passed):
        cards = {seat: self._give(seat, actions[seat], passed[seat]) for seat in untouched}
        for seat, card in cards.items():
            self._take(self.neighbour(seat, 1, untouched), card)
        return set(cards)

    def _move_freely(self, actions, untouched, passed):
        at_start, passers = dict(self.gaps), set()
        for seat in self.seats:
            right = self.neighbour(seat, -1)
            if seat not in untouched:
                if right in at_start and seat not in at_start:
                    self.gaps[seat] = self.gaps.pop(right)
            elif seat in self.can_pass:
                self.gaps[seat] = self._give(seat, actions[seat], passed[seat])
                passers.add(seat)
            elif seat in self.can_draw:
                self._take(seat, self.gaps.pop(right))
        return passers

    def _notice(self, actions, untouched, noticed):
        assert self.noticed <= noticed <= self.noticed | set(untouched)
        for seat in set(untouched) - self.noticed:
            p = self.setting("notice_looking" if actions[seat] == LOOK else "notice_busy", seat)
            chance = 1 - (1 - p) ** len(self.touched)
            assert chance > 0 if seat in noticed else chance < 1
        self.noticed = set(noticed)

    def _end_deal(self, luck, rewards):
        self.lengths.append(self.tick)
        for seat in self.first:
            self.first_touches[seat] += 1
        if (loser := luck.loser) is not None:
            for seat in self.seats:
                rewards["deal"][seat] = -1 if seat == loser else 1 / (len(self.seats) - 1)
            word_is_complete = self.losses[loser] == len(self.table.word)
            self.losses[loser] += 1
            if word_is_complete:
                self.seats.remove(loser)
                rewards["win"][loser] = -1
        if len(self.seats) == 2:
            self.terminated, self.can_pass, self.can_draw = True, set(), set()
            for seat in self.seats:
                rewards["win"][seat] = 1
        else:
            self.dealer = self.neighbour(self.dealer, 1)
        self._deal(luck.hands)

    def observation(self, seat):
        """Every field of memory "seen"."""

        def by_rank(cards):
            counts = Counter(map(rank, cards))
            return [min(counts[one], 127) for one in range(13)]

        def own_first(values):
            return values[seat:] + values[:seat] + [0] * (13 - self.players)

        arrived = [card for _, card in self.arrivals[seat]]
        ago = {rank(card): self.tick - tick + 1 for tick, card in self.arrivals[seat]}
        lengths = self.lengths or [0]
        return {
            "hand": by_rank(self.hands[seat]),
            "ranks_in_play": by_rank(range(len(self.seats))),
            "received": by_rank(arrived[-1:]),
            "tick": min(self.tick, 127),
            "noticed": int(seat in self.noticed),
            "touched": int(seat in self.touched),
            "can_pass": int(seat in self.can_pass),
            "can_draw": int(seat in self.can_draw),
            "losses": own_first(self.losses),
            "still_in": own_first([int(other in self.seats) for other in range(self.players)]),
            "players": self.players,
            "letters": len(self.table.word),
            "free_pace": int(self.table.pace == "free"),
            **{
                name: round(100 * self.setting(name, seat))
                for name in ("notice_looking", "notice_busy", "speed")
            },
            "times_received": by_rank(arrived),
            "times_passed": by_rank(self.passes[seat]),
            "arrived_ago": [min(ago.get(one, 0), 127) for one in range(13)],
            "deals": min(len(self.lengths), 127),
            "mean_deal_ticks": min(int(sum(lengths) / len(lengths) + 0.5), 127),
            "last_deal_ticks": min(lengths[-1], 127),
            "first_touches": own_first([min(times, 127) for times in self.first_touches]),
        }
