"""Users' own agents."""

import sys
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import pigpen
from pigpen import InputError
from pigpen.core.errors import AgentError

FLIP = 54


@pytest.fixture
def turns():
    step = pigpen.make_batch("buta", 3, encoding="cards").reset(seed=0)
    return step.observations, step.masks


class Flipper:
    def act(self, observations, masks):
        return [FLIP] * len(masks)


class Diarist:
    """Remembers the tail's size at each row's turns, which falls throughout one game."""

    def __init__(self):
        self.diaries, self.closed, self.batch_sizes = {}, [], set()

    def reset(self, rows):
        self.closed += [self.diaries.pop(row) for row in rows if row in self.diaries]

    def act(self, observations, masks):
        self.batch_sizes.add(len(masks))
        assert not observations[~masks.any(axis=1)].any()
        for row in np.flatnonzero(masks.any(axis=1)):
            tail_size = pigpen.decode("buta", observations[row])["tail_size"]
            self.diaries.setdefault(row, []).append(tail_size)
        return np.full(len(masks), FLIP)


@pytest.mark.parametrize(
    "policy",
    [
        Flipper,
        Flipper(),
        SimpleNamespace(probabilities=lambda observations, masks: 3.0 * masks),
        lambda observation, mask: FLIP,
    ],
    ids=["class", "act", "probabilities", "function"],
)
def test_one_way_of_answering_gives_both(policy, turns):
    agent = pigpen.load_agent(policy, "buta")
    assert agent.memory == "seen"
    assert agent.act(*turns).tolist() == [FLIP] * 3
    assert agent.probabilities(*turns).tolist() == [[0] * FLIP + [1]] * 3


@pytest.mark.parametrize("theirs", ["cards", "relative", "suits"])
@pytest.mark.parametrize("own", ["cards", "relative", "suits"])
def test_an_agent_of_one_encoding_answers_in_any_other(own, theirs):
    class Shedder:
        encoding = own

        def act(self, observations, masks):
            return masks.argmax(axis=1)

    agent = pigpen.load_agent(Shedder, "buta")
    batch = pigpen.make_batch("buta", 8, match="suit", encoding=theirs, strict=True)
    step, flip = batch.reset(seed=0), batch.action_space.n - 1
    for _ in range(30):
        actions = agent.act(step.observations, step.masks)
        assert np.array_equal(actions == flip, step.masks.sum(axis=1) == 1)
        assert np.array_equal(agent.probabilities(*step[2:4]), np.eye(flip + 1)[actions])
        step = batch.step(actions)


def test_recent_moves_and_the_cards_seen_do_not_stand_in_for_each_other(turns):
    recent = pigpen.make_batch("buta", 3, memory="recent").reset(seed=0)
    assert pigpen.load_agent("safe").act(*recent[2:4]).tolist() == [FLIP] * 3
    for memory, inputs in ("seen", recent[2:4]), ("recent", turns):
        with pytest.raises(InputError, match=f"from memory='{memory}'"):
            pigpen.load_agent(SimpleNamespace(act=print, memory=memory), "buta").act(*inputs)


def test_values_are_optional(turns):
    policy = SimpleNamespace(act=Flipper().act, values=lambda observations, masks: [1, 2, 3])
    assert pigpen.load_agent(policy, "buta").values(*turns).tolist() == [1, 2, 3]
    with pytest.raises(AgentError, match="has no values"):
        pigpen.load_agent(Flipper, "buta").values(*turns)


def test_an_agent_that_remembers_gets_stable_rows_and_every_turn():
    diarist = Diarist()
    envs = gymnasium.make_vec("pigpen/buta-v1", 5, opponents=diarist, players=3, ranks=3)
    envs.reset(seed=0)
    for _ in range(30):
        envs.step([FLIP] * 5)
    assert diarist.batch_sizes == {5 * 3}
    assert all(row % 3 for row in diarist.diaries)
    assert len(diarist.closed) > 20
    # Each seat flips every third card of twelve.
    assert {tuple(diary) for diary in diarist.closed} == {
        (12, 9, 6, 3),
        (11, 8, 5, 2),
        (10, 7, 4, 1),
    }


def test_an_agent_cannot_spoil_its_inputs(turns):
    def act(observations, masks):
        observations[:], masks[:] = 7, 1
        return [FLIP] * 3

    before = [part.copy() for part in turns]
    pigpen.load_agent(SimpleNamespace(act=act), "buta").act(*turns)
    assert all(map(np.array_equal, turns, before))


@pytest.mark.parametrize(
    ("method", "answer", "message"),
    [
        ("act", lambda: 1 / 0, "raised ZeroDivisionError"),
        ("act", lambda: getattr(sys, "long_" * 40 + "cause"), "long_cause"),
        ("act", sys.exit, "raised SystemExit"),
        ("act", lambda: None, "returned None"),
        ("act", lambda: [FLIP], "expected 3 actions"),
        ("act", lambda: [FLIP, FLIP, 55], "from 0 to 54"),
        ("act", lambda: [0.5] * 3, "whole numbers"),
        ("probabilities", lambda: np.ones((3, 54)), r"shape \(3, 54\)"),
        ("probabilities", lambda: np.full((3, 55), np.nan), "NaN"),
        ("probabilities", lambda: np.full((3, 55), -1), "negative"),
        ("probabilities", lambda: np.zeros((3, 55)), "all zero"),
    ],
)
def test_a_bad_answer_is_reported_under_the_agents_name(method, answer, message, turns):
    policy = SimpleNamespace(name="mine", **{method: lambda *_: answer()})
    with pytest.raises(AgentError, match=f"^agent 'mine' .*{message}"):
        pigpen.load_agent(policy, "buta").act(*turns)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (7, "is not an agent"),
        (SimpleNamespace(act=print, memory="total"), "unknown memory 'total'"),
    ],
)
def test_what_is_no_agent(policy, message):
    with pytest.raises(InputError, match=message):
        pigpen.load_agent(policy, "buta")
