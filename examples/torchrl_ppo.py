"""TorchRL's PPO on the parallel PettingZoo environment of Pig, with one policy for every seat.

pip install torchrl
python examples/torchrl_ppo.py
"""

import argparse

import pettingzoo
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import EnvBase, PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import pigpen
import pigpen.train

FRAMES = 512


def train(env: EnvBase, steps: int, group: str | None = None) -> nn.Module:
    """Train, and return the actor's network.

    For a PettingZoo environment, `group` names TorchRL's group of agents that holds the seats.
    """

    def key(name: str) -> str | tuple[str, str]:
        return (group, name) if group else name

    def network(outputs: int) -> nn.Module:
        inputs = env.observation_spec[key("observation")].shape[-1]
        return nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs))

    logits = network(env.observation_spec[key("action_mask")].shape[-1])
    actor = ProbabilisticActor(
        TensorDictModule(logits, [key("observation")], [key("logits")]),
        in_keys={"logits": key("logits"), "mask": key("action_mask")},
        out_keys=[key("action")],
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    ppo = ClipPPOLoss(actor, TensorDictModule(network(1), [key("observation")], [key("value")]))
    ppo.set_keys(
        **{name: key(name) for name in ("action", "reward", "value", "done", "terminated")}
    )
    ppo.make_value_estimator(ValueEstimators.GAE, gamma=0.95, lmbda=0.7)
    optimizer = torch.optim.Adam(ppo.parameters(), lr=5e-3)

    for _ in range(max(steps // FRAMES, 1)):
        with torch.no_grad():
            frames = env.rollout(FRAMES, actor, break_when_any_done=False)
            ppo.value_estimator(frames)
        if (acting := frames.get(key("mask"), None)) is not None:
            # In an AEC step only one seat's action counts.
            frames["advantage"] *= acting[..., None]
        for _ in range(8):
            losses = ppo(frames)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    return logits


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train with TorchRL, export and measure a CPU.")
    parser.add_argument("--updates", type=int, default=20)
    parser.add_argument("--out", default="torchrl_ppo.onnx")
    options = parser.parse_args()

    torch.manual_seed(0)
    game = pettingzoo.make("parallel", "pigpen/pig-v1", players=3, mask_in="info", keep_seats=True)
    actor = train(PettingZooWrapper(game, seed=0), options.updates * FRAMES, "player")
    pigpen.train.export(actor, options.out, env=game)
    result = pigpen.evaluate(options.out, vs="random", games=3000)
    print(f"{options.out} survives {result['win_rate']:.1%} of matches against random")
