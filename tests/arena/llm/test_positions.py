import numpy as np
import pytest
from inspect_ai.model import ModelOutput

import pigpen
from pigpen.arena.buta.exact.decisions import stages
from pigpen.arena.buta.exact.positions import RULES, shipped
from pigpen.arena.buta.llm.positions import cpu_marks, fair_order, position_samples
from pigpen.arena.buta.llm.tasks import buta_positions
from pigpen.games.buta.rules import FLIP
from tests.arena.llm.helpers import figures, run


def test_every_limit_takes_each_stages_share_of_the_suite():
    order, states = fair_order(), shipped().states
    assert sorted(order) == list(range(len(states)))
    limits = np.arange(1, len(order) + 1)
    for stage in stages(RULES.deck_size):
        inside = stage.holds(states)[order]
        assert np.abs(inside.cumsum() - inside.mean() * limits).max() < 1.5
    assert len(set(shipped().players[order[:40]])) == len(set(shipped().players))


def test_the_cpus_score_as_they_do_in_the_suite():
    result = pigpen.evaluate("safe", suite="buta-exact-v0")
    marks = cpu_marks("safe", fair_order())
    assert marks.regret.mean() == pytest.approx(result["regret"])
    assert marks.best.mean() == pytest.approx(result["best_move_share"])


def test_a_model_that_names_a_best_move_gives_nothing_away():
    best = {sample.input: sample.target[-1] for sample in position_samples(5)}

    def reply(messages):
        (message,) = messages
        return f"I could flip, or play.\n\n**Move: {best[message.text].upper()}.**"

    log = run("buta_positions", reply, {"positions": 20}, limit=5)
    scores = figures(log)
    assert len({sample.metadata["tail"] for sample in log.samples}) == 5
    assert scores["regret_points"]["mean"] < 0.04  # This is the solver's rounding.
    assert (scores["best_moves"]["mean"], scores["unreadable"]["mean"]) == (1, 0)
    assert scores["best_moves"]["ci_low"] < 0.6
    assert (scores["regret_points"]["perfect"], scores["best_moves"]["perfect"]) == (0, 1)


def test_an_unreadable_reply_costs_a_flip_and_a_failed_call_costs_nothing():
    prompts = [sample.input for sample in position_samples(7)]
    too_long = ModelOutput.from_content("mockllm", "Move: flip", stop_reason="model_length")
    filtered = ModelOutput.from_content("mockllm", "Move: flip", stop_reason="content_filter")

    def reply(messages):
        row = prompts.index(messages[0].text)
        if row == 0:
            raise ConnectionError("the provider is down")
        return {1: too_long, 2: filtered, 3: ""}.get(row, "What a nice game!")

    log = run("buta_positions", reply, {"positions": 7})
    assert [sample.id for sample in log.samples if sample.error] == [1, 2, 3]
    scores, finished = figures(log), fair_order()[3:7]
    values = shipped().values[finished]
    flips_cost = 100 * (np.nanmax(values, axis=1) - values[:, FLIP]).mean()
    regret = scores["regret_points"]
    assert regret["ci_low"] < regret["mean"] == pytest.approx(flips_cost)
    assert regret["random"] == pytest.approx(100 * cpu_marks("random", finished).regret.mean())
    assert scores["unreadable"]["mean"] == 1


@pytest.mark.parametrize("positions", [0, 30_000, "all"])
def test_a_wrong_number_of_positions_is_refused(positions):
    with pytest.raises(
        pigpen.InputError, match="positions must be a whole number from 1 to 29,209"
    ):
        buta_positions(positions)
