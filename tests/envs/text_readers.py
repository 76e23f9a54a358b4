"""Scripted players that know nothing but the text, and rebuild an observation from it."""

import re

import numpy as np

import pigpen

RANKS = ["A", "K", "Q", "J", "10", "9", "8", "7", "6", "5", "4", "3", "2"]
NAMES = [rank + suit for suit in "SHDC" for rank in RANKS]
JOKER = 52  # The text does not tell the two jokers apart, so here both have this id.
SEAT = r"(You|Opponent(?: \d+)?)"


def place_of(name):
    return 0 if name == "You" else int(name.removeprefix("Opponent") or 1)


def cards_in(words):
    cards = [NAMES.index(name) for name in re.findall(r"\b(?:10|[2-9AKQJ])[SHDC]\b", words)]
    jokers = re.search(r"(\d )?joker", words)
    return cards + [JOKER] * (int(jokers[1] or 1) if jokers else 0)


def last(pattern, text, default=None):
    return [default, *re.findall(pattern, text, re.MULTILINE)][-1]


class ButaReader:
    """Reads one seat's messages, of the memory level "recent" or "perfect"."""

    def __init__(self, messages):
        first = messages[0]
        deck, ranks, suits = re.search(r"has (\d+) cards: (.+) in each of (.+?)\.", first).groups()
        self.rules = {
            "players": int(re.search(r"for (\d) players", first)[1]),
            "match_rank": "same suit or rank" in first,
            "play_from_hand": "or play one of the cards that you took" in first,
            "jokers": 2 if "2 jokers" in suits else 0,
            "again": "move again" in first,
            "suits": suits.count("("),
            "ranks": len(ranks.split()),
        }
        letters = re.findall(r"\((\w)\)", suits)
        self.deck = [NAMES.index(rank + suit) for suit in letters for rank in ranks.split()]
        self.deck += [JOKER] * self.rules["jokers"]
        assert len(self.deck) == int(deck)
        self.tail, self.pile, self.top = list(self.deck), [], None
        self.hands = [[] for _ in range(self.rules["players"])]
        if "keep track of the cards yourself" in first:
            self._follow("\n".join(messages))
        else:
            self._read(messages[-1][messages[-1].rindex("Tail:") :])

    def _read(self, text):
        self.tail = cards_in(last("^In the tail.*", text, ""))
        self.pile = cards_in(last("^In the pile.*", text, ""))
        self.top = next(iter(cards_in(last(r"(\w+) on top", text, ""))), None)
        self.hands[0] = cards_in(last("^Your hand.*", text, ""))
        for name, cards in re.findall(rf"^Held by {SEAT}: (.*)", text, re.MULTILINE):
            self.hands[place_of(name)] = cards_in(cards)

    def _follow(self, text):
        moves = re.findall(rf"^{SEAT} (flipped|played) (.+?)( and took the pile)?\.$", text, re.M)
        for name, verb, card_name, took in moves:
            hand, (card,) = self.hands[place_of(name)], cards_in(card_name)
            (self.tail if verb == "flipped" else hand).remove(card)
            self.pile.append(card)
            self.top = card
            if card == JOKER:
                self.pile += hand
                hand.clear()
            elif took:
                hand += self.pile
                self.pile, self.top = [], None

    def observation(self):
        """The position at the memory level "perfect". It must be one without jokers."""

        def flags(cards):
            return np.isin(np.arange(54), cards)

        fields = {
            "hand": flags(self.hands[0]),
            "top": flags([] if self.top is None else [self.top]),
            "pile_size": len(self.pile),
            "tail_size": len(self.tail),
            "counts": [len(hand) for hand in self.hands] + [0] * (5 - len(self.hands)),
            "seen": flags(self.deck) & ~flags(self.tail),
            "pile": flags(self.pile),
            "holder": sum((1 + place) * flags(hand) for place, hand in enumerate(self.hands)),
        }
        return pigpen.encode("buta", fields | self.rules, "perfect", "cards")


def perfect_reply(messages):
    """A language model that counts every card, and asks the solver what to do with them."""
    reader = ButaReader([one["content"] for one in messages if one["role"] == "user"])
    mask = np.isin(np.arange(55), [*reader.hands[0], 54])
    (action,) = pigpen.load_agent("perfect").act([reader.observation()], [mask])
    move = "Flip" if action == 54 else f"play {NAMES[action].lower()}"
    return f"I could flip, or play AS.\n\n**Move:** {move}."


def read_pig(first, text):
    """The fields of Pig's observation at the memory level "seen", from a seat's two messages."""

    def by_rank(names):
        return [names.split().count(rank) for rank in RANKS]

    def counters(label, pattern):
        found = dict(re.findall(pattern, last(f"^{label} in this deal: (.*)", text, "")))
        return [int(found.get(rank, 0)) for rank in RANKS]

    def by_seat(label):
        found = re.findall(rf"{SEAT}: (\d+)", last(f"^{label}:(.*)", text, ""))
        return [int(number) for _, number in found] + [0] * (13 - len(found))

    players = int(re.search(r"for (\d+) players", first)[1])
    out = [place_of(name) for name in re.findall(rf"{SEAT}: \d+ \(out\)", text)]
    looking, busy = re.search(r"(\d+)% if you looked, and (\d+)%", first).groups()
    moves = last("^Legal moves: (.*)", text)
    return {
        "hand": by_rank(last(r"^Your hand: ([\w ]+)", text)),
        "ranks_in_play": by_rank(last(r"Ranks in play: ([\w ]+)", text)),
        "received": by_rank(last(r"last in: (\w+)", text, "")),
        "tick": int(last(r"^Tick (\d+)", text)) - 1,
        "noticed": "You have noticed" in text,
        "touched": "You have touched" in text,
        "can_pass": "pass" in moves,
        "can_draw": "draw" in moves,
        "losses": by_seat("Deals lost"),
        "still_in": [place < players and place not in out for place in range(13)],
        "players": players,
        "letters": int(last(r"has lost (\d+) deals", first, 1)) - 1,
        "free_pace": "- draw:" in first,
        "notice_looking": int(looking),
        "notice_busy": int(busy),
        "speed": int(last(r"ready to pass or draw in (\d+)%", first, 70)),
        "times_received": counters("Received", r"(\w+) (\d+) time"),
        "times_passed": counters("Passed", r"(\w+) (\d+) time"),
        "arrived_ago": counters("Received", r"(\w+) \d+ times? \(last (\d+)"),
        "deals": int(last(r"^(\d+) deals? so far", text, 0)),
        "mean_deal_ticks": int(last(r"mean length of (\d+)", text, 0)),
        "last_deal_ticks": int(last(r"The last took (\d+)", text, 0)),
        "first_touches": by_seat("Touched first"),
    }
