import numpy as np
import torch

import pigpen
from pigpen.games.buta.rules import FLIP
from pigpen.train.algos.buta_td.network import TALLIES, TallyNetwork
from pigpen.train.algos.buta_td.policy import LookAheadPolicy
from pigpen.train.algos.buta_td.settings import TdSettings


def test_the_flip_comes_first_exactly_where_it_costs_less_than_the_slack():
    batch = pigpen.make_batch("buta", 200, memory="perfect", encoding="cards", players=3)
    step = batch.reset(seed=0)
    for _ in range(30):
        step = batch.step(np.full(200, FLIP))
    torch.manual_seed(0)
    networks = {kind: TallyNetwork(tallies, [16]) for kind, tallies in TALLIES.items()}

    def outputs(slack):
        settings = {"flip_slack": [0, slack, 0, 0], "safe_weight": 0, "flip_odds": 1e-30}
        policy = LookAheadPolicy(networks, TdSettings.parse(settings))
        with torch.no_grad():
            logits, _, chances = policy(torch.as_tensor(step.observations).float())
        return logits.numpy(), chances.numpy()[:, :, 0]

    chances = np.where(step.masks, outputs(0)[1], 0)
    costs = chances.max(axis=1) - chances[:, FLIP]
    slack = float(costs[costs > 0].mean())
    # The best card's logit is at most 0.
    comes_first = outputs(slack)[0][:, FLIP] > 0
    assert comes_first.tolist() == (costs < slack).tolist()
    assert 0 < np.mean(comes_first[costs > 0]) < 1
