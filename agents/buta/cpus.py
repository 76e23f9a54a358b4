"""The built-in CPUs for Buta no Shippo."""

import numpy as np
from pydantic import Field

from pigpen.agents.agent import Agent
from pigpen.agents.built_in import CHAMPION, RANDOM, BuiltIn, by_rule
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, each, gather, lowest
from pigpen.core.validation import Count, Settings
from pigpen.envs.buta.observation import AT
from pigpen.envs.spec import GameSpec
from pigpen.games.buta.rules import FLIP, deck_of, matching
from pigpen.games.cards import CARDS, JOKERS, NO_CARD
from pigpen.solver.limits import why_unsolvable


@kernel
def always_flip(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        weights[row, FLIP] = 1


@kernel
def shed_safely(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        _mark(_safe_cards(observations[row], masks[row]), weights[row])


@kernel
def set_traps(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        seen = observations[row]
        deck = deck_of(seen[AT.suits], seen[AT.ranks], seen[AT.jokers])
        tail = deck & ~gather(seen, AT.seen, CARDS)
        best = most = 0
        for card in each(_safe_cards(seen, masks[row])):
            catches = count(tail & matching(card, seen[AT.match_rank]))
            if catches > most:
                best, most = 0, catches
            best |= (catches == most) << card
        _mark(best, weights[row])


@kernel
def _safe_cards(observation: np.ndarray, mask: np.ndarray) -> int:
    """The jokers in the hand if there are any, and otherwise the cards that do not match."""
    hand: int = gather(mask, 0, CARDS)
    if hand & JOKERS:
        return hand & JOKERS
    top = gather(observation, AT.top, CARDS)
    return hand & ~matching(lowest(top) if top else NO_CARD, observation[AT.match_rank])


@kernel
def _mark(cards: int, weights: np.ndarray) -> None:
    weights[FLIP] = cards == 0
    for card in each(cards):
        weights[card] = 1


class SearchOptions(Settings):
    simulations: Count = Field(200, ge=1, le=100_000)
    model: str = "champion"


def _search(name: str, game: GameSpec, seed: int | None, options: SearchOptions) -> Agent:
    from pigpen.agents.buta.search import Search  # Importing it late keeps listing the CPUs quick.

    return Search(name, game, seed, options)


class PerfectOptions(Settings):
    keep: str | None = Field(None, min_length=1)


def _perfect(name: str, game: GameSpec, seed: int | None, options: PerfectOptions) -> Agent:
    from pigpen.agents.buta.perfect import Perfect

    return Perfect(name, game, seed, options.keep)


CPUS = {
    "flip": by_rule("Always flips.", always_flip),
    "random": RANDOM,
    "safe": by_rule("Sheds a safe card whenever it has one.", shed_safely),
    "tips": by_rule("Sheds the safe card that is likeliest to trap a flip.", set_traps, "seen"),
    "champion": CHAMPION,
    "search": BuiltIn(
        "Looks ahead from the champion's hunches, and remembers every card.",
        _search,
        SearchOptions,
        slow=True,
    ),
    "perfect": BuiltIn(
        "Plays the exact solution, with two players and a small deck.",
        _perfect,
        PerfectOptions,
        why_not=why_unsolvable,
    ),
}
