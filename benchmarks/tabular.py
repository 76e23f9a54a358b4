"""Q-learning by self-play on the 3 by 3 deck, and its exact exploitability.

Run `python -m benchmarks.tabular`. It learns from played games alone, with one table entry for
each position and action; the solver only marks the result.
"""

import argparse

import numpy as np

import pigpen
from pigpen.envs.buta.observation import LAYOUT
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.best_response import best_response

RULES = {"players": 2, "suits": 3, "ranks": 3}
DECK = [13 * suit + rank for suit in range(3) for rank in range(3)]
ACTIONS = np.array([*DECK, FLIP])
GAMES = 8192
EXPLORATION = 0.35
DISCOUNT = 0.999  # Just enough that a player who is ahead gets on with it.


class QValues:
    memory = "perfect"

    def __init__(self) -> None:
        self.worth = np.zeros((4 ** len(DECK) * (len(DECK) + 1), len(ACTIONS)), np.float32)

    def look_up(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each position's row, and the worth of its actions to the mover."""
        seen = LAYOUT.split(observations, self.memory)
        places = seen["holder"][:, DECK] + 3 * seen["pile"][:, DECK]
        rows = places @ 4 ** np.arange(len(DECK)) * (len(DECK) + 1)
        rows += seen["top"][:, DECK] @ np.arange(1, len(DECK) + 1)
        return rows, np.where(masks[:, ACTIONS], self.worth[rows], -np.inf)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return ACTIONS[self.look_up(observations, masks)[1].argmax(axis=1)]


def learn(steps: int, seed: int) -> QValues:
    agent, rng, games = QValues(), np.random.default_rng(seed), np.arange(GAMES)
    flips = np.zeros(len(agent.worth), np.float32)
    options = {"memory": "perfect", "encoding": "cards", "reward": "win"}
    batch = pigpen.make_batch("buta", GAMES, **options, **RULES)
    step = batch.reset(seed=seed << 32)
    rows, worths = agent.look_up(step.observations, step.masks)
    for _ in range(steps // GAMES):
        at_random = np.where(worths > -np.inf, rng.random(worths.shape, np.float32), -1)
        explores = rng.random((GAMES, 1)) < EXPLORATION
        chosen, movers = np.where(explores, at_random, worths).argmax(axis=1), step.seats
        step = batch.step(ACTIONS[chosen])
        next_rows, worths = agent.look_up(step.observations, step.masks)
        # The next position is the opponent's to move, so its worth is the mover's loss.
        target = np.where(step.done, step.rewards[games, movers], -DISCOUNT * worths.max(axis=1))
        # Only a flip holds chance, and so needs averaging.
        flipped = ACTIONS[chosen] == FLIP
        flips[rows] += flipped
        rate = np.where(flipped, 3 / (flips[rows] + 2), 1) * ~step.truncated[:, 0]
        agent.worth[rows, chosen] += rate * (target - agent.worth[rows, chosen])
        rows = next_rows
    return agent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=float, default=2e8)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    agent = pigpen.load_agent(learn(int(arguments.steps), arguments.seed), "buta")
    response = best_response(ButaRules.parse(RULES), agent)
    gain = 100 * ((response.first + response.second) / 2 - 0.5)
    print(f"The exact best response gains {gain:.2f} points of win rate.")


if __name__ == "__main__":
    main()
