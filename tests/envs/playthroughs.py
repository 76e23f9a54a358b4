"""Recorded games that pin deals, observations and rewards.

A change in them means that trained agents meet another game, so the environment's version must
rise. Only then write them anew, with `python -m tests.envs.playthroughs`.
"""

import hashlib
import json
from pathlib import Path

from tests.envs.helpers import make_aec, pick_by_hash

FOLDER = Path(__file__).with_name("recorded")
CARDS = {"encoding": "cards"}
SUIT = {"match": "suit", "ranks": 5, "players": 3, "after_take": "again"}
RECORDED = {
    "buta-standard": ("buta", {"preset": "standard", "memory": "table", "reward": "win", **CARDS}),
    "buta-suit_only": ("buta", {"preset": "suit_only", "players": 3, "reward": "cards", **CARDS}),
    "buta-hand": ("buta", {"preset": "hand", "jokers": 2, "memory": "perfect", **CARDS}),
    "pig-together": ("pig", {"pace": "together", "word": "A", **CARDS}),
    "pig-free": ("pig", {"pace": "free", "reward": "win", **CARDS}),
    "buta-v1": ("buta", {"players": 3, "ranks": 7, "jokers": 2, "memory": "perfect"}),
    "pig-v1": ("pig", {"word": "A"}),
    "buta-recent": ("buta", {"memory": "recent", "ranks": 4, "jokers": 2}),
    "buta-suits-recent": ("buta", {"encoding": "suits", "memory": "recent", **SUIT}),
    "buta-suits-perfect": ("buta", {"encoding": "suits", "memory": "perfect", **SUIT}),
}


def playthrough(name, actions=None):
    """A line for each turn: agent, action, reward, endings and a digest of what it was shown."""
    game, options = RECORDED[name]
    env = make_aec(game, strict=True, **options)
    env.reset(seed=2024)
    lines = [json.dumps({"env": env.metadata["name"], **options})]
    lines.append(json.dumps(env.last()[0]["observation"].tolist(), separators=(",", ":")))
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        if actions is not None:
            action = next(actions)
        else:
            action = None if terminated or truncated else pick_by_hash(*seen.values())
        digest = hashlib.sha256(b"".join(part.tobytes() for part in seen.values())).hexdigest()
        lines.append(
            json.dumps([agent, action, round(reward, 6), terminated, truncated, digest[:8]])
        )
        env.step(action)
    return lines


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in RECORDED:
        (FOLDER / f"{name}.jsonl").write_text("\n".join(playthrough(name)) + "\n")
