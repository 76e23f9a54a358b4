"""Policies as users write them, sound and unsound."""

import os

import numpy as np

import pigpen


class Dice:
    """Picks any legal action, with a generator of its own."""

    memory = "table"

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)

    def act(self, observations, masks):
        return (self.rng.random(masks.shape) * masks).argmax(axis=1)


class Stubborn:
    """Always names action 0, legal or not."""

    def act(self, observations, masks):
        return np.zeros(len(masks), int)


class Staller:
    """Never flips while it holds a card."""

    def act(self, observations, masks):
        return masks.argmax(axis=1)


class Eager:
    """Takes action 14, which in Pig is the touch, or else the first that is legal."""

    def act(self, observations, masks):
        return np.where(masks[:, 14], 14, masks.argmax(axis=1))


class PigStaller:
    """Plays as `balanced`, but keeps one card of every rank so that nobody else can get four."""

    memory = "table"

    def __init__(self):
        self.balanced = pigpen.load_agent("balanced")

    def probabilities(self, observations, masks):
        fields, touch = pigpen.decode("pig", observations, "table"), 14
        blocks = ((fields["hand"] > 0) == fields["ranks_in_play"]).all(axis=1)
        stalls = blocks & masks[:, :13].any(axis=1) & (masks[:, touch] == 0)
        spare = np.eye(masks.shape[1])[fields["hand"].argmax(axis=1)]
        return np.where(stalls[:, None], spare, self.balanced.probabilities(observations, masks))


class Clock:
    """Remembers how many turns each row has had, and checks that against the tail."""

    memory = "table"

    def reset(self, rows):
        self.turns = np.zeros(rows.max() + 1, int)

    def act(self, observations, masks):
        live, fields = masks.any(axis=1), pigpen.decode("buta", observations, "table")
        assert (self.turns == (52 - fields["tail_size"]) // fields["players"].max())[live].all()
        self.turns += live
        return np.full(len(masks), 54)


class Counter:
    """Its move depends on how many turns its row has had, so any mix-up changes the games."""

    memory = "table"

    def __init__(self):
        self.turns = np.zeros(0, int)

    def reset(self, rows):
        self.turns = np.pad(self.turns, (0, max(rows.max() + 1 - len(self.turns), 0)))
        self.turns[rows] = 0

    def act(self, observations, masks):
        turns = self.turns[: len(masks)]
        turns += masks.any(axis=1)
        choice = turns % np.maximum(masks.sum(axis=1), 1)
        return (masks.cumsum(axis=1) > choice[:, None]).argmax(axis=1)


class WrongShape:
    def probabilities(self, observations, masks):
        return masks[:, :3]


class Unmakeable:
    def __init__(self):
        raise OSError("no weights")


def chatty(observation, mask):
    print("thinking")
    return np.flatnonzero(mask)[-1]


def crashes(observation, mask):
    os._exit(7)


def raises(observation, mask):
    raise RuntimeError("<script>\x1b[2J")
