"""Stock MaskablePPO against the CPU `safe`, then exported. It needs the `train` extra.

python examples/maskable_ppo.py
pigpen play --cpu maskable_ppo.onnx
"""

import argparse

from sb3_contrib import MaskablePPO

import pigpen
import pigpen.train

parser = argparse.ArgumentParser(description="Train, export and measure a CPU.")
parser.add_argument("--steps", type=int, default=1_000_000)
parser.add_argument("--out", default="maskable_ppo.onnx")
options = parser.parse_args()

env = pigpen.train.make_vec_env("buta", num_envs=256, players=2, opponents="safe")
# The default rollout and minibatch are meant for one game, not for many.
model = MaskablePPO(
    "MlpPolicy",
    env,
    n_steps=16,
    batch_size=1024,
    n_epochs=2,
    learning_rate=3e-3,
    gamma=1,
    gae_lambda=0.9,
    seed=0,
).learn(options.steps)
pigpen.train.export(model, options.out)

result = pigpen.evaluate(options.out, vs="safe", games=4000)
print(f"{options.out} wins {result['win_rate']:.1%} against safe")
