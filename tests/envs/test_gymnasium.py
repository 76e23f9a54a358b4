import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import pigpen
from pigpen import InputError
from pigpen.agents.opponents import make_single_agent_batch
from pigpen.core.errors import AgentError
from tests.envs.helpers import (
    at_each_table,
    env_id,
    in_each_game,
    make_aec,
    pick_all,
    pick_by_hash,
    plain,
    play_aec,
)

FLIP = 54


class Hashing:
    def __init__(self, memory="seen", encoding="cards"):
        self.memory, self.encoding, self.shapes, self.calls_left = memory, encoding, set(), -1

    def act(self, observations, masks):
        self.shapes.add(observations.shape)
        self.calls_left -= 1
        if self.calls_left == 0:
            raise RuntimeError("worn out")
        return pick_all(observations, masks)


def play_on(env, observation, info):
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(pick_by_hash(observation, info["action_mask"])))
        observation, info = steps[-1][0], steps[-1][-1]
    return steps


@pytest.mark.filterwarnings("ignore:action .* is not legal")
@at_each_table
def test_conformance(game, options):
    check_env(gymnasium.make(env_id(game), **options).unwrapped, skip_render_check=True)


@at_each_table
@pytest.mark.parametrize("skip_forced", [True, False])
def test_a_seats_return_is_its_pettingzoo_return(game, options, skip_forced):
    opponents = Hashing(options.get("memory", "seen"), options.get("encoding", "relative"))
    env = gymnasium.make(env_id(game), opponents=opponents, skip_forced=skip_forced, **options)
    aec = make_aec(game, **options)
    for seed in range(4):
        aec.reset(seed=seed)
        own = [turn[1:] for turn in play_aec(aec) if turn[0] == "player_0"]
        steps = play_on(env, *env.reset(seed=seed))
        assert sum(step[1] for step in steps) == pytest.approx(sum(turn[1] for turn in own))
        assert sum(step[-1]["turns"] for step in steps) == len(own) - 1
        assert list(steps[-1][2:4]) == own[-1][2:4]
        skips = skip_forced and options.get("memory") != "recent"
        asked = [turn[0] for turn in own[1:-1] if sum(turn[0]["action_mask"]) > skips]
        assert [step[0].tolist() for step in steps[:-1]] == [seen["observation"] for seen in asked]
        record = env.unwrapped.record
        assert record.moves == aec.record.moves[: len(record.moves)]


def test_reset_stops_at_the_first_turn_even_with_nothing_to_decide():
    env = gymnasium.make(env_id("buta"), preset="standard")
    _, info = env.reset(seed=0, options={"first": 2})
    assert info["action_mask"].tolist() == env.unwrapped.action_masks().tolist() == [0] * 54 + [1]
    assert env.unwrapped.view()["tail_size"] == 50
    _, _, terminated, _, info = env.step(FLIP)
    assert (terminated, info["turns"]) == (True, 13)
    with pytest.raises(InputError, match="call reset"):
        env.step(FLIP)


@in_each_game
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_batch_agrees_with_single_environments(game, mode):
    options = {"buta": {"ranks": 4, "max_turns": 30}, "pig": {"max_cycles": 10}}[game]
    native = gymnasium.make_vec(env_id(game), 3, autoreset_mode=mode, **options)
    singles = gymnasium.make_vec(env_id(game), 3, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] == mode
    got, expected = native.reset(seed=[5, 6, 7]), singles.reset(seed=[5, 6, 7])
    endings = np.zeros(2)
    for _ in range(100):
        assert native.observation_space.contains(got[0])
        assert plain(got[:-1]) == plain(expected[:-1])
        for key in {"action_mask", "final_obs", "_final_obs"} & {*got[-1], *expected[-1]}:
            assert plain(got[-1][key]) == plain(expected[-1][key])
        actions = pick_all(got[0], native.action_masks())
        got, expected = native.step(actions), singles.step(actions)
        endings += got[2].sum(), got[3].sum()
    assert endings.all()


@in_each_game
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_step_in_stages_is_the_step_in_one_call(game, mode):
    """`strict` needs the stages, as an opponent that has to be asked does."""
    options = {"buta": {"ranks": 3}, "pig": {}}[game] | {"max_episode_steps": 12}
    both = [
        gymnasium.make_vec(env_id(game), 40, autoreset_mode=mode, strict=on, **options)
        for on in (False, True)
    ]
    got, expected = (envs.reset(seed=0) for envs in both)
    for _ in range(30):
        actions = pick_all(got[0], got[-1]["action_mask"])
        got, expected = (envs.step(actions) for envs in both)
        assert plain(got) == plain(expected)


def test_a_batch_observes_states_that_were_written_into_it():
    source, copy = (make_single_agent_batch("buta", 4) for _ in range(2))
    for seed, batch in enumerate([source, copy]):
        batch.reset(np.arange(4), seed)
        for _ in range(8):
            batch.step([FLIP] * 4)
    copy.engine.states[:] = source.engine.states
    copy.reset(np.arange(0))
    assert plain([copy.real_actions(), copy.observe()]) == plain(
        [source.real_actions(), source.observe()]
    )


def test_a_refused_action_moves_no_game_of_the_native_batch():
    envs = gymnasium.make_vec(env_id("buta"), 2)
    envs.reset(seed=0)
    before = envs.state()
    with pytest.raises(InputError, match="from 0 to 54, not 55"):
        envs.step([FLIP, 55])
    assert np.array_equal(envs.state(), before)


def test_reset_mask_resets_only_its_games():
    envs = gymnasium.make_vec(env_id("pig"), 2)
    envs.reset(seed=0)
    before = envs.step([13, 13])[0]
    after, _ = envs.reset(options={"reset_mask": np.array([False, True])})
    assert (after == before).all(axis=1).tolist() == [True, False]


def test_agents_of_every_memory_level_share_a_table():
    opponents = [Hashing("table"), Hashing("seen"), Hashing("perfect")]
    envs = gymnasium.make_vec(env_id("buta"), 8, opponents=opponents, memory="table")
    envs.reset(seed=0, options={"first": 1})
    assert [one.shapes for one in opponents] == [{(8, 122)}, {(8, 230)}, {(8, 284)}]


def test_one_opponent_in_several_seats_is_asked_in_one_batch():
    opponent = Hashing()
    envs = gymnasium.make_vec(env_id("pig"), 8, opponents=opponent, skip_forced=False)
    envs.reset(seed=0)
    envs.step([13] * 8)
    assert [shape[0] for shape in opponent.shapes] == [24]


@pytest.mark.parametrize("call", ["step", "reset"])
def test_an_opponent_that_raises_leaves_the_game_as_it_was(call):
    opponent = Hashing()
    env, twin = (gymnasium.make(env_id("buta"), opponents=one) for one in (opponent, Hashing()))
    start = env.reset(seed=0)
    opponent.calls_left = 2
    with pytest.raises(AgentError, match="worn out"):
        env.step(FLIP) if call == "step" else env.reset(seed=1, options={"first": 1})
    assert plain(play_on(env, *start)) == plain(play_on(twin, *twin.reset(seed=0)))
    assert env.unwrapped.record == twin.unwrapped.record


def test_an_opponents_masked_action_is_not_swapped_in_silence():
    def make(**options):
        return gymnasium.make(env_id("buta"), opponents=lambda seen, mask: 0, **options)

    with pytest.warns(UserWarning, match="the opponent in seat 1"):
        make().reset(options={"first": 1})
    with pytest.raises(ValueError, match="the opponent in seat 1"):
        make(strict=True).reset(options={"first": 1})


def test_masked_actions_in_the_native_batch():
    envs, strict = (gymnasium.make_vec(env_id("buta"), 2, strict=on) for on in (False, True))
    envs.reset(seed=0)
    strict.reset(seed=0)
    with pytest.warns(UserWarning, match="seat 0 of game 1"):
        step = envs.step([FLIP, 3])
    assert step[-1]["illegal_action"].tolist() == [False, True]
    with pytest.raises(ValueError, match="seat 0 of game 1"):
        strict.step([FLIP, 3])
    assert plain(strict.step([FLIP, FLIP])[:-1]) == plain(step[:-1])


def test_default_opponents():
    for game, name in ("buta", "safe"), ("pig", "greedy"):
        cpu = pigpen.load_agent(name, game)
        usual, named = gymnasium.make(env_id(game)), gymnasium.make(env_id(game), opponents=cpu)
        assert plain(play_on(usual, *usual.reset(seed=0))) == plain(
            play_on(named, *named.reset(seed=0))
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": ["safe", "flip"]}, "one for each of the 3 other seats, not 2"),
        ({"opponents": "greedy"}, "unknown agent 'greedy'"),
        ({"oponents": "safe"}, "did you mean 'opponents'"),
        ({"skip_forced": "no"}, "True or False"),
        ({"autoreset_mode": "never"}, "nextstep, samestep, disabled"),
        ({"num_envs": 10**12}, r"at most [\d,]+ fit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec(env_id("buta"), **{"num_envs": 2} | options)


def test_a_record_names_the_opponents_and_their_models():
    env = gymnasium.make("pigpen/buta-v1", players=3, opponents=["champion", "safe"]).unwrapped
    env.reset(seed=0)
    champion = pigpen.load_agent("champion", "buta")
    assert champion.model_hash is not None
    assert env.record.agents == (None, champion.name, "safe")
    assert env.record.model_hashes == (None, champion.model_hash, None)
