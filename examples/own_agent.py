"""An agent written by hand: a plain function of one observation and its mask.

python examples/own_agent.py
cd examples && pigpen bench own_agent:hoarder --game buta --players 2

An agent is given the cards encoding, unless it sets `encoding = "relative"`.
"""

import argparse

import numpy as np

import pigpen

FLIP = 54
SUIT_OF, RANK_OF = np.divmod(np.arange(54), 13)  # A card's id is 13 * suit + rank.


def hoarder(observation: np.ndarray, mask: np.ndarray) -> int:
    """Flip while that is free of risk, and otherwise shed a safe card of the longest suit."""
    seen = pigpen.decode("buta", observation)
    if not seen["pile_size"]:
        return FLIP
    top = seen["top"].argmax()
    in_hand = mask[:FLIP] == 1
    matches_top = np.equal(SUIT_OF, SUIT_OF[top]) | np.equal(RANK_OF, RANK_OF[top])
    safe_cards = np.flatnonzero(in_hand & ~matches_top)
    if not len(safe_cards):
        return FLIP
    suit_lengths = np.bincount(SUIT_OF[in_hand])
    return int(max(safe_cards, key=lambda card: suit_lengths[SUIT_OF[card]]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the agent against the CPU 'safe'.")
    parser.add_argument("--games", type=int, default=2000)
    games = parser.parse_args().games
    result = pigpen.evaluate(hoarder, game="buta", vs="safe", games=games, players=2)
    low, high = result["win_rate_ci"]
    print(f"wins {result['win_rate']:.1%} against safe ({low:.1%} to {high:.1%})")
