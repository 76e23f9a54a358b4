"""Training one stock learner, and scoring it on fresh deals."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.utils import LinearSchedule

import pigpen.train

ALGORITHMS: dict[str, Any] = {kind.__name__: kind for kind in (MaskablePPO, PPO, A2C, DQN)}
POINTS = 8  # on a curve, after the untrained model's
# The games that score the finished model. A point on the curve gets a fraction of them.
GAMES = {"buta-v1": 4000, "pig-v1": 100_000}
CURVE_SHARE = 8
_SCORING_SEED = 10**12


def run(baseline: dict[str, Any], seed: int) -> dict[str, Any]:
    """The learner's curve of win rates, which ends with the finished model's."""
    torch.set_num_threads(1)  # A second thread only slows so small a network.
    warnings.filterwarnings("ignore", ".*Masked actions are replaced")
    algorithm, steps = ALGORITHMS[baseline["algorithm"]], baseline["steps"]
    settings, options = dict(baseline.get("model", {})), baseline["env"]
    if baseline.get("anneal"):
        settings["learning_rate"] = LinearSchedule(settings["learning_rate"], 0, 1)
    env, games = pigpen.train.make_vec_env(**options), GAMES[options["game"]]
    model = algorithm("MlpPolicy", env, seed=seed, device="cpu", **settings)
    curve = [(0, win_shares(model, options, games // CURVE_SHARE).mean())]
    with tempfile.TemporaryDirectory() as folder:
        model.learn(steps, CheckpointCallback(steps // POINTS // env.num_envs, folder))
        saved = {int(path.name.split("_")[-2]): path for path in Path(folder).iterdir()}
        for done in sorted(saved)[: POINTS - 1]:
            earlier = algorithm.load(saved[done], device="cpu")
            curve.append((done, win_shares(earlier, options, games // CURVE_SHARE).mean()))
    shares = win_shares(model, options, games)
    curve.append((model.num_timesteps, shares.mean()))
    return {"curve": curve, "games": games, "deviation": shares.std()}


def win_shares(model: Any, options: dict[str, Any], games: int) -> np.ndarray:
    """Its share of the win in one episode of each game, when it takes its likeliest action."""
    rules = {name: value for name, value in options.items() if name not in ("game", "num_envs")}
    envs = gymnasium.make_vec(f"pigpen/{options['game']}", games, **rules)
    observations, infos = envs.reset(seed=_SCORING_SEED)
    shares, actions = np.full(games, np.nan), np.zeros(games, np.int64)
    while (running := np.isnan(shares)).any():
        masks = {"action_masks": infos["action_mask"][running]}
        extra = masks if isinstance(model, MaskablePPO) else {}
        actions[running] = model.predict(observations[running], deterministic=True, **extra)[0]
        observations, _, terminated, truncated, infos = envs.step(actions)
        ended = running & (terminated | truncated)
        shares[ended] = infos["win_shares"][ended, 0]
    return shares
