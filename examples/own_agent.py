"""An agent written by hand: a plain function of one observation and its mask.

python examples/own_agent.py
cd examples && pigpen bench own_agent:hoarder --game buta --players 2

An agent is given the cards encoding, unless it sets `encoding = "relative"`.
"""

import argparse

import numpy as np

import pigpen

FLIP = 54
suits, ranks = np.divmod(np.arange(54), 13)


def hoarder(observation: np.ndarray, mask: np.ndarray) -> int:
    """Flip while that is free of risk, and otherwise shed a safe card of the longest suit."""
    seen = pigpen.decode("buta", observation)
    if not seen["pile_size"]:
        return FLIP
    top, hand = seen["top"].argmax(), mask[:FLIP] == 1
    safe = np.flatnonzero(hand & (suits != suits[top]) & (ranks != ranks[top]))
    if not len(safe):
        return FLIP
    return int(max(safe, key=lambda card: hand[suits == suits[card]].sum()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the agent against the CPU 'safe'.")
    parser.add_argument("--games", type=int, default=2000)
    games = parser.parse_args().games
    result = pigpen.evaluate(hoarder, game="buta", vs="safe", games=games, players=2)
    low, high = result["win_rate_ci"]
    print(f"wins {result['win_rate']:.1%} against safe ({low:.1%} to {high:.1%})")
