"""Q-learning by self-play on the 3 by 3 deck, and its exact exploitability.

Run `python -m benchmarks.tabular`. It learns from played games alone, with one value for
each position and action; the solver only marks the result.
"""

import argparse

import numpy as np

import pigpen
from pigpen.envs.buta.observation import LAYOUT
from pigpen.games.buta.rules import FLIP

RULES = {"players": 2, "suits": 3, "ranks": 3}
DECK = [13 * suit + rank for suit in range(3) for rank in range(3)]
ACTIONS = np.array([*DECK, FLIP])
PLACES = 4  # the tail, the two hands and the pile
TOP_CARDS = len(DECK) + 1  # The pile may be empty.
GAMES = 8192
EXPLORATION = 0.35
DISCOUNT = 0.999  # Just enough that a player who is ahead gets on with it.


class QValues:
    """An agent with a value for each position and action."""

    memory = "perfect"

    def __init__(self) -> None:
        self.values = np.zeros((PLACES ** len(DECK) * TOP_CARDS, len(ACTIONS)), np.float32)

    def look_up(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each position's row, and the values of its actions to the mover."""
        seen = LAYOUT.split(observations, self.memory)
        # A card's place is 0 in the tail, 1 or 2 in a hand, and 3 in the pile.
        places = np.where(seen["pile"][:, DECK], 3, seen["holder"][:, DECK])
        arrangement = places @ (PLACES ** np.arange(len(DECK)))
        top_card = seen["top"][:, DECK] @ np.arange(1, TOP_CARDS)  # It is 0 for an empty pile.
        rows = arrangement * TOP_CARDS + top_card
        return rows, np.where(masks[:, ACTIONS], self.values[rows], -np.inf)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        _, values = self.look_up(observations, masks)
        return ACTIONS[values.argmax(axis=1)]


def learn(steps: int, seed: int) -> QValues:
    """Q-learning in which one agent plays both seats."""
    agent, rng = QValues(), np.random.default_rng(seed)
    games = np.arange(GAMES)
    flips_so_far = np.zeros(len(agent.values), np.float32)
    options = {"memory": "perfect", "encoding": "cards", "reward": "win"}
    batch = pigpen.make_batch("buta", GAMES, **options, **RULES)
    step = batch.reset(seed=seed << 32)
    rows, values = agent.look_up(step.observations, step.masks)
    for _ in range(steps // GAMES):
        random_values = np.where(values > -np.inf, rng.random(values.shape, np.float32), -1)
        explores = rng.random((GAMES, 1)) < EXPLORATION
        chosen = np.where(explores, random_values, values).argmax(axis=1)
        movers = step.seats
        step = batch.step(ACTIONS[chosen])
        next_rows, values = agent.look_up(step.observations, step.masks)
        # The next position is the opponent's to move, so its value is the mover's loss.
        target = np.where(step.done, step.rewards[games, movers], -DISCOUNT * values.max(axis=1))
        # Only a flip holds chance, and so needs averaging. A truncated game teaches nothing.
        flipped = ACTIONS[chosen] == FLIP
        flips_so_far[rows[flipped]] += 1
        rate = np.where(flipped, 3 / (flips_so_far[rows] + 2), 1)
        rate[step.truncated[:, 0]] = 0
        agent.values[rows, chosen] += rate * (target - agent.values[rows, chosen])
        rows = next_rows
    return agent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=float, default=2e8)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    agent = learn(int(arguments.steps), arguments.seed)
    gain = 100 * pigpen.exploitability(agent, **RULES)["exploitability"]
    print(f"The exact best response gains {gain:.2f} points of win rate.")


if __name__ == "__main__":
    main()
