"""Write fresh solved positions as prompts, with a reward for each legal move.

python examples/solved_prompts.py --games 100 --out prompts.jsonl

Each line has `prompt`, a chat of one message, and `rewards`, which gives each move minus the win
rate that it gives away. The deck is a small one, so no position of `buta-exact-v0` and
`pigpen/buta_positions` can come up: those are all of the full deck.
"""

import argparse
import copy
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pettingzoo

import pigpen

TABLE = {"players": 2, "match": "suit", "max_turns": 200}
PLAYERS = ("perfect", "safe", "random")  # Good and bad play lead to different positions.


def reward(env: Any, move: str) -> float:
    """Try the move in a copy. Its regret does not depend on the card that a flip turns up."""
    trial, mover = copy.deepcopy(env), env.agent_selection
    trial.step(move)
    # Subtracting from 0 keeps a best move from being written as -0.0.
    return round(0 - trial.infos[mover]["regret"], 4)


def solved_prompts(games: int, ranks: int, seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    """Play, and give the prompt and the rewards of every turn in which the move matters."""
    options = {"ranks": ranks, "encoding": "text", "memory": "perfect"}
    env = pigpen.with_regret(pettingzoo.make("aec", "pigpen/buta-v1", **TABLE, **options))
    players = [pigpen.load_agent(name, "buta", seed=seed) for name in PLAYERS]
    for game in range(games):
        env.reset(seed=None if game else seed)
        # Only a seat's first observation has the rules. Its last paragraph is the position.
        rules, _, _ = env.observe(env.agent_selection).rpartition("\n\n")
        for _ in env.agent_iter():
            position, _, terminated, truncated, info = env.last()
            if terminated or truncated:
                break
            rewards = {move: reward(env, move) for move in info["legal_moves"]}
            if min(rewards.values()) < 0:
                yield f"{rules}\n\n{position}", rewards
            env.step(players[game % len(players)].act_in(env))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write solved positions as prompts.")
    parser.add_argument("--games", type=int, default=100)
    # With 6 ranks, the positions would be those of the default deck of `pigpen/buta_games`.
    parser.add_argument("--ranks", type=int, default=7, choices=range(2, 9))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="prompts.jsonl")
    arguments = parser.parse_args()
    distinct = dict(solved_prompts(arguments.games, arguments.ranks, arguments.seed))
    with arguments.out.open("w", encoding="utf-8") as file:
        for prompt, rewards in distinct.items():
            line = {"prompt": [{"role": "user", "content": prompt}], "rewards": rewards}
            print(json.dumps(line), file=file)
    print(f"Wrote {len(distinct):,} prompts to {arguments.out}.")
