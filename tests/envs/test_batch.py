import copy
import tracemalloc
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest

import pigpen
from pigpen import InputError
from pigpen.envs.batch import all_seats as batch_module
from tests.envs.helpers import at_each_table, in_each_game, make_aec, pick_all, plain, play_aec

FLIP = 54


def steps_of(batch, count, seed=0):
    agent = pigpen.load_agent("random", batch.config.game.name)
    step = batch.reset(seed=seed)
    for _ in range(count):
        yield step
        step = batch.step(agent.act(step.observations, step.masks))


@at_each_table
def test_batched_games_agree_with_single_ones_move_for_move(game, options):
    batch, env = pigpen.make_batch(game, 3, **options), make_aec(game, **options)
    told = {(row, seat): [] for row in range(3) for seat in range(batch.players)}
    step, finished = batch.reset(seed=[10, 11, 12]), np.zeros(3)
    while finished.min() < 2:
        for row, seat, observation, mask in zip(*step[:4], strict=True):
            told[row, seat].append([observation.tolist(), mask.tolist(), 0.0, False, False])
        step = batch.step(pick_all(step.observations, step.masks))
        finished += step.done
        for (row, seat), turns in told.items():
            outcome = [part[row, seat] for part in (step.rewards, step.terminated, step.truncated)]
            if any(outcome):
                turns[-1][2:] = [old + new for old, new in zip(turns[-1][2:], outcome, strict=True)]

    for row in range(3):
        env.reset(seed=10 + row)
        shown = play_aec(env)
        env.reset()
        shown += play_aec(env)
        for seat, agent in enumerate(env.possible_agents):
            own = [turn[1:5] for turn in shown if turn[0] == agent]
            turns = [
                [*seen.values(), pytest.approx(then[1], abs=1e-6), *then[2:]]
                for (seen, _, *ended), then in pairwise(own)
                if not any(ended)
            ]
            assert told[row, seat][: len(turns)] == turns


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_batch_knows_its_turns_after_ctrl_c(skip_forced):
    """Python sees a Ctrl-C only when the kernel returns, and by then seats may have left."""
    batch, twin = (pigpen.make_batch("pig", 4, skip_forced=skip_forced, word="P") for _ in range(2))
    agent, loops = pigpen.load_agent("random", "pig"), batch.config.encoder.loops
    name = "step_all_skipping" if skip_forced else "step_all"
    step_all = getattr(loops, name)
    step, _ = twin.reset(seed=0), batch.reset(seed=0)

    def interrupted(*arguments):
        step_all(*arguments)
        raise KeyboardInterrupt

    while len(step.seats) == 16:
        actions = agent.act(step.observations, step.masks)
        step = twin.step(actions)
        with mock.patch.object(loops, name, interrupted), pytest.raises(KeyboardInterrupt):
            batch.step(actions)
    actions = agent.act(step.observations, step.masks)
    assert plain(batch.step(actions)) == plain(twin.step(actions))


@in_each_game
def test_whatever_the_caller_keeps_stays_its_own(game):
    """The batch uses its arrays again, but only those that nobody holds, even in part."""
    kept = []
    for index, step in enumerate(steps_of(pigpen.make_batch(game, 8), 90)):
        part = step[index % len(step)][1:]
        kept.append((part, part.copy()))
        step.observations.flags.writeable = False
    assert all(np.array_equal(part, values) for part, values in kept)


def test_a_loop_that_lets_go_of_its_steps_allocates_no_more():
    batch, flips = pigpen.make_batch("buta", 1000), np.full(1000, FLIP)
    batch.reset()
    step, _ = batch.step(flips), batch.step(flips).done.any()
    tracemalloc.start()
    for _ in range(10):
        step = batch.step(flips)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < step.observations.nbytes / 10


def test_a_steps_observations_lead_back_to_their_batch():
    batch = pigpen.make_batch("buta", 2)
    first = batch.reset(seed=0)
    twin = copy.deepcopy(batch)
    assert batch_module.batch_that_returned(first.observations) is batch
    assert batch_module.batch_that_returned(twin.step([FLIP] * 2).observations[1:]) is twin
    assert batch_module.batch_that_returned(first.observations.copy()) is None


def test_reset_reports_no_outcome_from_earlier_games():
    batch = pigpen.make_batch("buta", 4, preset="standard", reward="cards")
    assert sum(step.done.sum() for step in steps_of(batch, 53)) == 4
    assert not any(part.any() for part in batch.reset()[4:])


@in_each_game
def test_neighbouring_seeds_share_no_game(game):
    def seeds(size, seed):
        batch = pigpen.make_batch(game, size)
        batch.reset(seed=seed)
        return batch.engine.states["seed"].tolist()

    assert len({*seeds(100, 0), *seeds(100, np.int64(1)), *seeds(100, 2)}) == 300
    assert seeds(100, 7)[:3] == seeds(3, 7)
    assert seeds(1, 7) == [7]


@in_each_game
def test_states_of_mixed_tables_can_be_written_into_a_batch(game):
    mixed, parts = (pigpen.make_batch(game, 4, players=5), [])
    for row, players in (0, 3), (2, 4):
        parts.append(pigpen.make_batch(game, 2, players=players))
        parts[-1].reset(seed=row)
        mixed.engine.states[row : row + 2] = parts[-1].engine.states
    step, steps = mixed.observe(), [part.observe() for part in parts]
    for _ in range(50):
        assert np.array_equal(step.observations, np.vstack([one.observations for one in steps]))
        actions = [pick_all(one.observations, one.masks) for one in steps]
        step = mixed.step(np.concatenate(actions))
        steps = [part.step(own) for part, own in zip(parts, actions, strict=True)]


def test_a_fixed_deal_is_dealt_to_every_game():
    batch = pigpen.make_batch("buta", 3, encoding="cards")
    assert batch.reset(options={"tail": range(52), "first": 2}).seats.tolist() == [2, 2, 2]
    assert pigpen.decode("buta", batch.step([FLIP] * 3).observations)["top"][:, 0].all()


def test_masked_actions():
    batch, strict = pigpen.make_batch("buta", 3), pigpen.make_batch("buta", 3, strict=True)
    batch.reset(seed=0)
    strict.reset(seed=0)
    with pytest.warns(UserWarning, match="replaced by 'flip'"):
        step = batch.step([FLIP, 0, FLIP])
    assert step.illegal.tolist() == [False, True, False]
    with pytest.raises(ValueError, match="of game 1"):
        strict.step([FLIP, 0, FLIP])
    assert plain(strict.step([FLIP] * 3)[:-1]) == plain(step[:-1])


@pytest.mark.parametrize(
    "actions",
    [np.full(2, FLIP, np.uint8), np.full(4, FLIP)[::2], np.broadcast_to(FLIP, 2), (FLIP, FLIP)],
)
def test_any_array_of_whole_numbers_will_do(actions):
    batch = pigpen.make_batch("buta", 2, strict=True)
    batch.reset()
    assert pigpen.decode("buta", batch.step(actions).observations)["tail_size"].tolist() == [51, 51]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([FLIP], "expected 2 actions"),
        ([[FLIP], [FLIP]], "flat array"),
        ([FLIP, [FLIP]], "an array of numbers"),
        ([54.0, 54.0], "whole numbers"),
        (None, "whole numbers"),
        ([FLIP, 55], "from 0 to 54, not 55"),
        ([-1, FLIP], "from 0 to 54, not -1"),
        ([-(2**63), FLIP], "from 0 to 54"),
        ([256 + FLIP, FLIP], "from 0 to 54, not 310"),
    ],
)
def test_refused_actions_leave_the_games_as_they_were(actions, message):
    batch = pigpen.make_batch("buta", 2)
    batch.reset()
    before = batch.engine.states.tobytes()
    with pytest.raises(InputError, match=message):
        batch.step(actions)
    assert batch.engine.states.tobytes() == before


def test_step_before_reset():
    with pytest.raises(InputError, match="call reset"):
        pigpen.make_batch("buta", 1).step([FLIP])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "pog"}, "did you mean 'pig'"),
        ({"num_envs": 0}, "num_envs must be a whole number"),
        ({"num_envs": 10**12}, r"needs about [\d,.]+ GiB.*at most [\d,]+ fit"),
        ({"skip_forced": "yes"}, "must be True or False"),
        ({"skip_force": True}, "did you mean 'skip_forced'"),
        ({"render_mode": "ansi"}, "does not render"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        pigpen.make_batch(**{"game": "pig"} | arguments)
