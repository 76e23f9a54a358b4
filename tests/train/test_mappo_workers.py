import copy
import threading

import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import Logger
from torch import nn
from torch.nn.utils import parameters_to_vector

from pigpen.train.algos.base import Setup
from pigpen.train.algos.mappo.optimizers import Optimizers
from pigpen.train.algos.workers import ALONE
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import load_opponents
from tests.train.ranks import on_each_rank
from tests.train.runs import TINY_MAPPO

SMALL = TINY_MAPPO | {"table.ranks": 3, "opponents": "safe"}


class Normalised(nn.Module):
    def __init__(self, observation_space, action_space):
        super().__init__()
        self.norm = nn.BatchNorm1d(observation_space.shape[0])
        self.heads = nn.Linear(observation_space.shape[0], int(action_space.n) + 1)

    def forward(self, observations):
        outputs = self.heads(self.norm(observations))
        return outputs[:, :-1], outputs[:, -1]


def maker(name, changes):
    """A function from a rank's workers to its algorithm. All begin with the same weights."""
    recipe = load_recipe(name, SMALL | changes)
    torch.manual_seed(0)
    network = recipe.make_network()

    def make(workers):
        setup = Setup(load_opponents(recipe), Logger(None, []), workers=workers)
        return recipe.make_algorithm(copy.deepcopy(network), setup)

    return make


def update(mappo, steps=0):
    return mappo.update(steps, np.random.default_rng([steps, mappo.workers.rank]))


def learnt(mappo):
    return torch.cat([one.flatten().float() for one in mappo.network.state_dict().values()])


def test_the_workers_share_out_the_games_of_one():
    make = maker("buta-4p-fast", {"mappo.n_envs": 11, "mappo.self_play": 0.4})

    def deals(workers):
        return [set(part.engine.states["seed"].tolist()) for part in make(workers).seats.parts]

    for whole, first, second in zip(deals(ALONE), *on_each_rank(deals), strict=True):
        assert first | second == whole
        assert len(first) + len(second) == len(whole)


def test_a_step_follows_the_mean_of_the_workers_gradients():
    torch.manual_seed(0)
    first, inputs = nn.Linear(8, 8), torch.randn(3, 2, 8)

    def stepped(workers):
        layer = copy.deepcopy(first)
        optimizers = Optimizers(layer, ["weight"], 0.9, workers)
        # The last minibatch has a gradient that is small enough not to be clipped.
        for rows, scale in zip(inputs, [10, 1, 0.01], strict=True):
            optimizers.clear_gradients()
            (scale * layer(rows[workers.rank :: workers.size]).square().mean()).backward()
            optimizers.step(0.01)
        return parameters_to_vector(layer.parameters())

    torch.testing.assert_close(on_each_rank(stepped), [stepped(ALONE)] * 2, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("buta-4p-fast", {"network.kind": f"{__name__}:Normalised"}),
        ("buta-memory", {}),
        # One worker has only self-play, and the other has fewer sequences than there are steps.
        ("buta-memory", {"mappo.n_envs": 2, "mappo.self_play": 0.5}),
    ],
)
def test_workers_stay_alike_and_repeat_themselves(recipe, changes):
    make = maker(recipe, changes)

    def train(workers):
        mappo = make(workers)
        steps = update(mappo)
        steps += update(mappo, steps)
        games = mappo.seats.tally.sums.copy()
        return learnt(mappo), steps, mappo.report(), games, mappo.settings.n_envs

    (weights, steps, report, own, n_envs), other = on_each_rank(train)
    assert not torch.equal(weights, learnt(make(ALONE)))
    assert torch.equal(weights, other[0])
    assert steps == other[1] == 2 * 16 * n_envs
    assert report == other[2]
    games, wins = (own + other[3])[0, :2]
    assert report["win_rate"] == (wins / games if games else None)
    assert torch.equal(weights, on_each_rank(train)[0][0])


def test_the_workers_share_out_the_matrices_of_muon(monkeypatch):
    make, threads = maker("buta-memory", {}), []

    def noting_its_thread(matrix):
        threads.append(threading.get_ident())
        return matrix

    monkeypatch.setattr("pigpen.train.algos.optimizers._orthogonalised", noting_its_thread)
    update(make(ALONE))
    alone = len(threads)
    on_each_rank(lambda workers: update(make(workers)))
    assert len(threads[alone:]) == alone
    assert len(set(threads[alone:])) == 2


def test_muon_has_the_recipes_momentum_also_after_a_resume():
    def after_an_update(momentum, resumes):
        mappo = maker("buta-memory", {"mappo.muon_momentum": momentum})(ALONE)
        if resumes:
            mappo.restore_learning(mappo.snapshot())
        update(mappo)
        return learnt(mappo)

    weights = after_an_update(0.5, resumes=False)
    assert torch.equal(weights, after_an_update(0.5, resumes=True))
    assert not torch.equal(weights, after_an_update(0.9, resumes=False))


def test_another_number_of_workers_takes_over_the_optimisers():
    make = maker("buta-memory", {})
    alone = make(ALONE)
    update(alone)
    saved = copy.deepcopy(alone.snapshot())

    def resume(workers):
        mappo = make(workers)
        mappo.restore_learning(saved)
        for key in "optimizer", "muon":
            torch.testing.assert_close(mappo.snapshot()[key], saved[key])
        return update(mappo)

    assert on_each_rank(resume, 3) == [16 * 32] * 3
