"""What the tests of the web module share: a way to call Node, and some events."""

import json

from pigpen.games.buta.rules import FLIP
from pigpen.games.pig.state import DRAW, LOOK, TOUCH

# The game, memory, encoding and size of state of small networks with random weights.
NETWORKS = {
    "buta-table": ("buta", "table", "relative", 0),
    "buta-recent": ("buta", "recent", "suits", 8),
    "buta-seen": ("buta", "seen", "cards", 8),
    "buta-perfect": ("buta", "perfect", "cards", 0),
    "pig-table": ("pig", "table", "cards", 0),
    "pig-seen": ("pig", "seen", "relative", 8),
}


class NodeError(Exception):
    pass


class Node:
    def __init__(self, process):
        self.process = process

    def together(self, *calls):
        print(json.dumps(calls), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise NodeError(answer["error"])
        return answer["results"]

    def __call__(self, *call):
        return self.together(call)[0]


def game_of(name):
    return "pig" if name.startswith("pig") else "buta"


def action_of(move, game):
    if "card" in move:
        return move["card"] % 13 if game == "pig" else move["card"]
    return {"flip": FLIP, "look": LOOK, "touch": TOUCH, "draw": DRAW}[move["type"]]


def turn(kind, seat, card):
    return {"type": kind, "seat": seat, "card": card}


def tick(**what):
    return {"type": "tick", **what}


def deal_end(loser, *first):
    return {"type": "deal_end", "loser": loser, "first": first}


# Seat 0 takes AS, 2H and 3H. Seat 1 lays 2C on the empty pile, and seat 0 is to move.
OPENING = [turn("flip", 0, 0), turn("flip", 1, 25), turn("flip", 0, 24), turn("flip", 1, 51)]
DEAL = {"type": "deal", "hand": [0, 13, 26, 1]}
FOUR_ACES = tick(passed=1, received=39)
