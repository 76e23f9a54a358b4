"""Plain torch modules as agents: what they may return, and what they must be told."""

import numpy as np
import pytest
import torch
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from tests.train.exporting.models import FLIP, SIZE, cpu_of, masked_softmax, positions


class Answers(nn.Linear):
    def __init__(self, answer):
        super().__init__(SIZE, 55)
        self.answer = answer

    def forward(self, observations):
        return self.answer(super().forward(observations))


@pytest.mark.parametrize(
    ("answer", "has_values"),
    [
        (lambda logits: (logits, None), False),
        (lambda logits: [logits, logits[:, :1]], True),
        (lambda logits: (logits, logits[:, 0], None), True),
        (lambda logits: (logits.softmax(dim=1), None), False),
    ],
)
def test_a_module_may_return_a_tuple_or_probabilities(answer, has_values):
    module, (seen, masks) = Answers(answer), positions()
    agent = pigpen.load_agent(module, "buta")
    wanted = masked_softmax(nn.Linear.forward(module, torch.tensor(seen)), masks)
    assert agent.has_values == has_values
    assert np.allclose(agent.probabilities(seen, masks), wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("answer", "says"),
    [(lambda logits: (logits, logits), "state_size"), (lambda x: {"logits": x}, "not dict")],
)
def test_other_answers_are_refused(answer, says):
    with pytest.raises(InputError, match=says):
        pigpen.load_agent(Answers(answer), "buta")


def test_a_module_is_told_its_game_memory_and_encoding():
    space = pigpen.make_batch("buta", 1, memory="perfect", encoding="cards").observation_space
    module = nn.Linear(*space.shape, 55)
    with pytest.raises(InputError, match="say which game"):
        pigpen.load_agent(module)
    with pytest.raises(InputError, match="give its env, or its memory and encoding"):
        pigpen.load_agent(module, "buta")
    assert cpu_of(module, "buta", memory="perfect", encoding="cards").memory == "perfect"
    module.memory, module.encoding = "perfect", "cards"
    assert pigpen.load_agent(module, "buta").memory == "perfect"


def test_a_module_with_a_method_of_an_agent_is_asked_by_it():
    class Flipper(nn.Linear):
        def act(self, observations, masks):
            return [FLIP] * len(masks)

    assert set(pigpen.load_agent(Flipper(1, 1), "buta").act(*positions())) == {FLIP}


@pytest.mark.parametrize("sample", [False, True])
def test_a_cpu_can_replace_masked_actions_as_an_environment_does(tmp_path, sample):
    module, file = Answers(lambda logits: (logits.softmax(dim=1), None)), tmp_path / "cpu.onnx"
    pigpen.train.export(module, file, "buta", sample=sample, replace_masked=True)
    seen, masks = positions()
    own = module(torch.tensor(seen))[0].detach().numpy()
    wanted = (own if sample else np.eye(55)[own.argmax(axis=1)]) * masks
    wanted[:, FLIP] += 1 - wanted.sum(axis=1)
    assert np.allclose(pigpen.load_agent(file).probabilities(seen, masks), wanted, atol=1e-5)
