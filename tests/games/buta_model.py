"""Buta no Shippo in plain, slow Python. It shares no code with the kernels that it checks."""

FLIP = 54


def suit(card):
    return card // 13


def rank(card):
    return card % 13


def is_joker(card):
    return card in (52, 53)


def deck(suits=4, ranks=13, jokers=0):
    return [13 * s + r for s in range(suits) for r in range(ranks)] + [52, 53][:jokers]


class ButaModel:
    def __init__(self, table, tail, first):
        self.table, self.players = table, table.players
        self.tail, self.pile, self.seen = list(tail), [], []
        self.cards = [[] for _ in range(self.players)]
        self.mover, self.turns, self.history = first, 0, []
        self.terminated = self.truncated = False

    def matches(self, card):
        if not self.pile or is_joker(card) or is_joker(self.pile[-1]):
            return False
        top = self.pile[-1]
        by_rank = self.table.match == "suit_or_rank" and rank(card) == rank(top)
        return suit(card) == suit(top) or by_rank

    def hand(self, seat):
        return sorted(self.cards[seat]) if self.table.hand else []

    def legal(self, seat):
        if seat != self.mover or self.terminated or self.truncated:
            return []
        return [*self.hand(seat), FLIP]

    def play(self, action):
        """One turn. Returns what each kind of reward pays each seat for it."""
        seat, own = self.mover, self.cards[self.mover]
        before = len(own)
        if action == FLIP:
            card = self.tail.pop(0)
            self.seen.append(card)
        else:
            card = action
            own.remove(card)
        takes = self.matches(card)
        if is_joker(card):
            self.pile += own
            own.clear()
        self.pile.append(card)
        if takes:
            own += self.pile
            self.pile = []

        self.turns += 1
        self.history.append((seat, card, action == FLIP, takes))
        self.terminated = not self.tail
        self.truncated = not self.terminated and self.turns == self.table.max_turns
        if not (takes and self.table.after_take == "again"):
            self.mover = (seat + 1) % self.players

        nothing = [0] * self.players
        cards = nothing.copy()
        cards[seat] = -(len(own) - before) / 52
        if not self.terminated:
            return {"place": nothing, "win": nothing, "cards": cards}
        return {"place": self._place_rewards(), "win": self._win_rewards(), "cards": cards}

    def counts(self):
        return [len(cards) for cards in self.cards]

    def _place_rewards(self):
        rewards = []
        for seat, own in enumerate(self.counts()):
            others = self.counts()[:seat] + self.counts()[seat + 1 :]
            beaten = sum(1 if own < other else 0.5 if own == other else 0 for other in others)
            rewards.append(2 * beaten / len(others) - 1)
        return rewards

    def _win_rewards(self):
        firsts = [own == min(self.counts()) for own in self.counts()]
        return [first / sum(firsts) - 1 / self.players for first in firsts]

    def observation(self, seat):
        """Every field of every memory level."""

        def flags(cards):
            return [int(card in cards) for card in range(54)]

        around = self.cards[seat:] + self.cards[:seat]
        holders = {card: 1 + place for place, cards in enumerate(around) for card in cards}
        own_turns = [turn for turn, move in enumerate(self.history) if move[0] == seat]
        recent = [
            (1 + (mover - seat) % self.players, *rest)
            for mover, *rest in self.history[max(own_turns, default=0) :]
        ]
        seats, cards, flipped, took = zip(*recent, *[(0, 0, 0, 0)] * (9 - len(recent)), strict=True)
        return {
            "hand": flags(self.hand(seat)),
            "top": flags(self.pile[-1:]),
            "pile_size": len(self.pile),
            "tail_size": len(self.tail),
            "counts": [len(cards) for cards in around] + [0] * (5 - self.players),
            "players": self.players,
            "match_rank": int(self.table.match == "suit_or_rank"),
            "play_from_hand": int(self.table.hand),
            "jokers": self.table.jokers,
            "again": int(self.table.after_take == "again"),
            "suits": self.table.suits,
            "ranks": self.table.ranks,
            "recent_seats": seats,
            "recent_cards": cards,
            "recent_flipped": flipped,
            "recent_took": took,
            "newly_seen": flags([card for _, card, was_flipped, _ in recent if was_flipped]),
            "seen": flags(self.seen),
            "pile": flags(self.pile),
            "holder": [holders.get(card, 0) for card in range(54)],
        }
