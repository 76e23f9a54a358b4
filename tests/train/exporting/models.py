"""Briefly trained models, and positions to try them on."""

import numpy as np
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

import pigpen
import pigpen.train
from pigpen.train.exporting.model_agent import ModelAgent

BUTA, FLIP, SIZE = "pigpen/buta-v1", 54, 313
BRIEFLY = {
    PPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    MaskablePPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    A2C: {},
    DQN: {"buffer_size": 64},
    QRDQN: {"buffer_size": 64, "policy_kwargs": {"n_quantiles": 3}},
}


def learnt(algorithm, env):
    return algorithm("MlpPolicy", env, seed=0, **BRIEFLY[algorithm]).learn(32)


def positions(game="buta", **options):
    """A step of the batch after some turns."""
    batch = pigpen.make_batch(game, 40, **options)
    step, rng = batch.reset(seed=1), np.random.default_rng(0)
    for _ in range(20):
        step = batch.step((step.masks * rng.random(step.masks.shape)).argmax(axis=1))
    return step.observations, step.masks


def assert_same_choices(agent, choose, game="buta", **options):
    seen, masks = positions(game, **options)
    wanted = choose(seen)
    assert len(set(wanted)) > 1
    assert np.array_equal(agent.probabilities(seen, np.ones_like(masks)).argmax(axis=1), wanted)


def cpu_of(model, game=None, **settings):
    """What `export` would write, without the step to ONNX."""
    return ModelAgent.of("it", model, game, **settings)


def masked_softmax(logits, masks):
    return logits.detach().masked_fill(torch.tensor(masks) == 0, -torch.inf).softmax(dim=1)
