import copy
from functools import partial

import pytest
import torch

from pigpen.train.algos.optimizers import Adam, Muon
from tests.train.ranks import on_each_rank


def torchs_muon(weights, momentum=0.9):
    settings = {"weight_decay": 0.01, "momentum": momentum, "adjust_lr_fn": "match_rms_adamw"}
    return torch.optim.Muon(weights, 0.1, **settings)


def torchs_adam(weights):
    return torch.optim.Adam(weights, 0.1, fused=True)


@pytest.mark.parametrize("shape", [(8, 12), (8, 20), (20, 8)], ids=str)
@pytest.mark.parametrize(
    ("kind", "reference_for", "tolerance"),
    [
        (Muon, torchs_muon, 0.04),  # Torch's Muon rounds to bfloat16.
        (partial(Muon, momentum=0.5), partial(torchs_muon, momentum=0.5), 0.04),
        (Adam, torchs_adam, 1e-6),
    ],
    ids=["muon", "muon with less momentum", "adam"],
)
def test_it_takes_the_steps_of_torchs_and_goes_on_from_its_state(
    kind, reference_for, tolerance, shape
):
    torch.manual_seed(0)
    theirs, ours, unused = (torch.nn.Parameter(torch.full(shape, 10.0)) for _ in range(3))
    reference, optimizer = reference_for([unused, theirs]), kind([unused, ours])
    theirs.grad = torch.randn(shape)
    reference.step()
    optimizer.restore([unused, ours], copy.deepcopy(reference.state_dict()["state"]))
    start = theirs.detach().clone()
    ours.data.copy_(start)
    for _ in range(3):
        theirs.grad = ours.grad = torch.randn(shape)
        reference.step()
        optimizer.step(0.1)
    assert (ours - theirs).norm() < tolerance * (theirs - start).norm()
    assert (unused == 10).all()


def test_muon_stays_bounded_for_a_wide_gradient_of_low_rank():
    torch.manual_seed(0)
    matrix = torch.nn.Parameter(torch.zeros(64, 400))
    matrix.grad = torch.randn(64, 1) * torch.randn(400)
    Muon([matrix]).step(1 / (0.2 * 400**0.5))
    largest, second, *_ = torch.linalg.svdvals(matrix.detach())
    assert 0.6 < largest < 1.3
    assert second < 0.01


@pytest.mark.parametrize("size", [2, 4])
def test_workers_that_share_out_muon_take_the_steps_of_one(size):
    gradients = [torch.randn(shape) for shape in ((8, 20), (16, 16), (12, 8))]

    def stepped(*workers):
        matrices = [torch.nn.Parameter(torch.ones_like(one)) for one in gradients]
        muon = Muon(matrices, *workers)
        for factor in 1, -2:
            for matrix, gradient in zip(matrices, gradients, strict=True):
                matrix.grad = gradient + factor
            muon.step(0.1)
        return torch.cat([one.detach().flatten() for one in matrices])

    for weights in on_each_rank(stepped, size):
        assert torch.allclose(weights, stepped(), atol=1e-6)
