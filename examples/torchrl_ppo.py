"""TorchRL's PPO on the parallel PettingZoo environment of Pig, with one policy for every seat.

pip install torchrl
python examples/torchrl_ppo.py
"""

import argparse

import pettingzoo
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import DTypeCastTransform, PettingZooWrapper, TransformedEnv
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import pigpen
import pigpen.train

TABLE = {"players": 3}  # The first deal decides a match of three.
OBSERVATION, MASK = ("player", "observation", "observation"), ("player", "action_mask")
FRAMES = 512

parser = argparse.ArgumentParser(description="Train with TorchRL, export and measure a CPU.")
parser.add_argument("--updates", type=int, default=20)
parser.add_argument("--out", default="torchrl_ppo.onnx")
options = parser.parse_args()

torch.manual_seed(0)
game = pettingzoo.make("parallel", "pigpen/pig-v0", memory="table", strict=True, **TABLE)
env = TransformedEnv(
    PettingZooWrapper(game, categorical_actions=True, seed=0),
    DTypeCastTransform(torch.int8, torch.float32, in_keys=[OBSERVATION], in_keys_inv=[]),
)


def network(outputs: int) -> nn.Module:
    inputs = env.observation_spec[OBSERVATION].shape[-1]
    return nn.Sequential(
        nn.LayerNorm(inputs), nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


logits = network(int(game.action_space("player_0").n))
actor = ProbabilisticActor(
    TensorDictModule(logits, [OBSERVATION], [("player", "logits")]),
    in_keys={"logits": ("player", "logits"), "mask": MASK},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    default_interaction_type="random",
    return_log_prob=True,
)
critic = TensorDictModule(network(1), [OBSERVATION], [("player", "value")])
ppo = ClipPPOLoss(actor, critic)
ppo.set_keys(
    action=env.action_key,
    reward=env.reward_key,
    **{name: ("player", name) for name in ("value", "done", "terminated")},
)
ppo.make_value_estimator(ValueEstimators.GAE, gamma=0.95, lmbda=0.7)
optimizer = torch.optim.Adam(ppo.parameters(), lr=5e-3)

for _ in range(options.updates):
    with torch.no_grad():
        frames = env.rollout(FRAMES, actor, break_when_any_done=False)
        ppo.value_estimator(frames)
    for _ in range(8):
        losses = ppo(frames)
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()

pigpen.train.export(logits, options.out, game="pig", memory="table", sample=True, **TABLE)
result = pigpen.evaluate(options.out, vs="random", games=3000, **TABLE)
print(f"{options.out} survives {result['win_rate']:.1%} of matches against random")
