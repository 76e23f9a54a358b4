from collections import defaultdict

import numpy as np
import pytest

import pigpen
from pigpen import InputError
from pigpen.envs.trajectories import Trajectories

GAMMA, LAMBDA = 0.9, 0.8
TABLES = {
    "turns": ("buta", {"players": 3, "ranks": 3}),
    "truncated": ("buta", {"players": 2, "ranks": 3, "max_turns": 14}),
    "seats go out": ("pig", {"players": 4}),
    "paid for each deal": ("pig", {"players": 3, "word": "P", "reward": "deal"}),
    "mixed sizes": ("buta", {"ranks": 3, "vary": {"players": [2, 4]}}),
}


def played(game, options, count):
    """Simple play, as steps and made-up values."""
    batch, rng = pigpen.make_batch(game, 6, encoding="cards", **options), np.random.default_rng(0)
    agent = pigpen.load_agent({"buta": "random", "pig": "balanced"}[game], game, seed=0)
    steps = [batch.reset(seed=0)]
    for _ in range(count):
        steps.append(batch.step(agent.act(steps[-1].observations, steps[-1].masks)))
    return steps, [rng.normal(size=len(step.seats)) for step in steps]


def seat_by_seat(steps, values):
    """The advantages by the textbook's recursion over each seat's turns, with NaN if unknown."""
    turns, in_play = [], defaultdict(list)
    for step, step_values in zip(steps, values, strict=True):
        for seat, own in list(in_play.items()):
            own[-1]["reward"] += step.rewards[seat]
            if step.terminated[seat] or step.truncated[seat]:
                own[-1]["next"] = {"value": 0, "advantage": 0}
                del in_play[seat]
        for game, seat, value in zip(step.games, step.seats, step_values, strict=True):
            turns.append({"value": value, "reward": 0, "advantage": np.nan})
            if in_play[game, seat]:
                in_play[game, seat][-1]["next"] = turns[-1]
            in_play[game, seat].append(turns[-1])
    for turn in reversed(turns):
        if following := turn.get("next"):
            delta = turn["reward"] + GAMMA * following["value"] - turn["value"]
            turn["advantage"] = delta + GAMMA * LAMBDA * np.nan_to_num(following["advantage"])
    return np.array([turn["advantage"] for turn in turns[: -len(values[-1])]])


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("table", TABLES)
def test_two_rollouts_agree_with_a_plain_loop_over_seats(table, skip_forced):
    game, options = TABLES[table]
    all_steps, all_values = played(game, options | {"skip_forced": skip_forced}, 240)
    assert any(step.done.any() for step in all_steps)
    if table == "truncated":
        assert any(step.truncated.any() for step in all_steps)
    if table == "seats go out":
        assert any(step.terminated[~step.done].any() for step in all_steps)

    trajectories = Trajectories(GAMMA, LAMBDA)
    for rollout in slice(0, 121), slice(120, 241):
        steps, values = all_steps[rollout], all_values[rollout]
        for step, step_values in zip(steps[:-1], values[:-1], strict=True):
            trajectories.add(step, step_values)
        advantages, returns, known = trajectories.finish(steps[-1], values[-1])
        wanted = seat_by_seat(steps, values)
        assert np.array_equal(known, ~np.isnan(wanted))
        assert np.allclose(advantages, np.nan_to_num(wanted), atol=1e-5)
        assert np.allclose(returns, advantages + np.concatenate(values[:-1]), atol=1e-5)
        assert advantages.dtype == returns.dtype == np.float32


def test_the_caller_may_reuse_its_arrays():
    steps, values = played(*TABLES["turns"], 40)
    wanted = np.nan_to_num(seat_by_seat(steps, values))
    trajectories = Trajectories(GAMMA, LAMBDA)
    for step, step_values in zip(steps[:-1], values[:-1], strict=True):
        buffer = step_values.astype(np.float32)
        trajectories.add(step, buffer)
        for array in (buffer, *step):
            array.fill(0)
    assert np.allclose(trajectories.finish(steps[-1], values[-1]).advantages, wanted, atol=1e-5)


def test_bad_input_is_refused_and_loses_nothing():
    steps, values = played(*TABLES["turns"], 1)
    trajectories = Trajectories()
    with pytest.raises(InputError, match="at least one step"):
        trajectories.finish(steps[0], values[0])
    trajectories.add(steps[0], values[0])
    with pytest.raises(InputError, match=r"shape \(6,\), one for each turn, not \(6, 1\)"):
        trajectories.finish(steps[1], values[1][:, None])
    with pytest.raises(InputError, match="an array of numbers"):
        trajectories.add(steps[1], None)
    with pytest.raises(InputError, match="from one batch"):
        trajectories.add(pigpen.make_batch("buta", 1, encoding="cards").reset(seed=0), [0])
    assert len(trajectories.finish(steps[1], values[1]).returns) == 6
    for settings in {"gamma": 1.5}, {"gae_lambda": "0.9"}, {"gamma": np.nan}:
        with pytest.raises(InputError, match="must be a number from 0 to 1"):
            Trajectories(**settings)
