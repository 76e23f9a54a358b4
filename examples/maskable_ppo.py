"""Stock MaskablePPO on the Gymnasium view, then exported and played. It needs the `train` extra.

    python examples/maskable_ppo.py
    pigpen play --cpu maskable_ppo.onnx

`pigpen.train.make_vec_env` is a much faster environment for the same model.
"""

import argparse

import gymnasium
from sb3_contrib import MaskablePPO

import pigpen
import pigpen.train

TABLE = {"players": 2, "suits": 3, "ranks": 3}  # A small deck keeps the games short.

parser = argparse.ArgumentParser(description="Train, export and measure a CPU.")
parser.add_argument("--steps", type=int, default=20_000)
parser.add_argument("--out", default="maskable_ppo.onnx")
options = parser.parse_args()

env = gymnasium.make("pigpen/buta-v0", opponents="safe", **TABLE)
model = MaskablePPO("MlpPolicy", env, n_steps=1024, seed=0).learn(options.steps)
pigpen.train.export(model, options.out, game="buta", memory="seen", sample=False, **TABLE)

result = pigpen.evaluate(options.out, vs="safe", games=4000, **TABLE)
print(f"{options.out} wins {result['win_rate']:.1%} against safe")
