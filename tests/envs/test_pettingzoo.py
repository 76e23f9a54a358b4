import json
import warnings

import numpy as np
import pytest
from pettingzoo import test as conformance
from pettingzoo.test.state_test import state_test

from pigpen import InputError
from tests.envs.helpers import (
    at_each_table,
    in_each_game,
    make_aec,
    make_parallel,
    pick_by_hash,
    plain,
    play_aec,
)

# The libraries' checks ignore masks, pass unknown reset options, and frown on dict observations.
lenient = pytest.mark.filterwarnings("ignore::UserWarning")
LOOK, DRAW, FLIP = 13, 15, 54


@lenient
@at_each_table
def test_aec_conformance(game, options):
    conformance.api_test(make_aec(game, **options), num_cycles=150)
    conformance.seed_test(lambda: make_aec(game, **options), num_cycles=50)


@lenient
@pytest.mark.parametrize("pace", ["together", "free"])
def test_parallel_conformance(pace):
    conformance.parallel_api_test(make_parallel(pace=pace), num_cycles=1000)
    conformance.parallel_seed_test(lambda: make_parallel(pace=pace), num_cycles=50)


@lenient
def test_state_conformance():
    state_test(make_aec("pig"), make_parallel(), num_cycles=5)


@at_each_table
def test_state_and_views_are_sound_to_the_end(game, options):
    env = make_aec(game, **options)
    env.reset(seed=1)
    while env.agents:
        assert env.state_space.contains(env.state())
        view = env.unwrapped.view("player_1")
        assert json.loads(json.dumps(view)) == view
        play_aec(env, 5)
    assert env.state_space.contains(env.state())
    assert env.view("player_0")["over"]


@at_each_table
def test_a_seed_fixes_a_whole_game_and_those_after_it(game, options):
    def two_games(seed):
        env = make_aec(game, **options)
        env.reset(seed=seed)
        first = play_aec(env)
        env.reset()
        return first, play_aec(env)

    first, second = two_games(7)
    assert (first, second) == two_games(7)
    assert second != first != two_games(8)[0]


def test_later_deals_are_the_same_whoever_plays():
    def second_deal(action_of):
        env = make_parallel(word="PIG")
        seen, _ = env.reset(seed=3)
        while env.view("player_0")["deal"] == 0:
            seen = env.step({agent: action_of(*seen[agent].values()) for agent in env.agents})[0]
        return [env.view(agent)["hand"] for agent in env.agents]

    assert second_deal(pick_by_hash) == second_deal(lambda *_: LOOK)


def test_parallel_and_aec_play_the_same_match():
    aec, parallel = make_aec("pig", players=6), make_parallel(players=6)
    aec.reset(seed=2)
    by_agent = {agent: [] for agent in aec.agents}
    for agent, *shown in play_aec(aec):
        by_agent[agent].append(shown)
    seen, infos = parallel.reset(seed=2)
    told = {agent: [plain((seen[agent], 0, False, False, infos[agent]))] for agent in seen}
    while parallel.agents:
        step = parallel.step({a: pick_by_hash(*seen[a].values()) for a in parallel.agents})
        seen = step[0]
        for agent in seen:
            told[agent].append(plain([part[agent] for part in step]))
        assert parallel.agents == [agent for agent in seen if not step[2][agent]]
    assert told == by_agent


def test_no_seat_sees_anothers_action_of_the_same_tick():
    env = make_aec("pig")
    env.reset(seed=0)

    def everything():
        return plain([(env.observe(a), env.view(a), env.infos[a], env.state()) for a in env.agents])

    for _ in range(3):
        before = everything()
        play_aec(env, 3)
        assert everything() == before
        play_aec(env, 1)
        assert everything() != before


@pytest.mark.parametrize(("game", "masked", "fallback"), [("buta", 0, FLIP), ("pig", DRAW, LOOK)])
def test_a_masked_action_is_replaced_flagged_and_warned_of_once(game, masked, fallback):
    env, twin = make_aec(game), make_aec(game)
    env.reset(seed=0)
    twin.reset(seed=0)
    agent = env.agent_selection
    with pytest.warns(UserWarning, match=f"not legal for {agent}") as said:  # noqa: PT031
        env.step(masked)
        env.step(masked)
    assert (len(said), env.infos[agent]["illegal_action"]) == (1, True)
    twin.step(fallback)
    twin.step(fallback)
    assert [turn[:-1] for turn in play_aec(env)] == [turn[:-1] for turn in play_aec(twin)]


@in_each_game
@pytest.mark.parametrize("action", [15, -1, 55, 2**70, 1.0, "13", None, True, np.array([13, 13])])
def test_a_refused_action_leaves_the_game_as_it_was(game, action):
    env, twin = make_aec(game, strict=True), make_aec(game)
    env.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert play_aec(env, 20) == play_aec(twin, 20)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({}, "player_3 has no action"),
        ({"player_3": 16}, "from 0 to 15"),
        ({"player_3": DRAW}, "not legal for player_3"),
        ({"player_3": LOOK, "player_4": LOOK}, "unknown agent 'player_4'"),
    ],
)
def test_a_refused_tick_leaves_the_match_as_it_was(last, message):
    env, twin = make_parallel(strict=True), make_parallel()
    env.reset(seed=0)
    seen, _ = twin.reset(seed=0)
    with pytest.raises(InputError, match=message):
        env.step({f"player_{seat}": LOOK for seat in range(3)} | last)
    actions = {agent: seen[agent]["action_mask"].argmax() for agent in seen}
    assert env.match.acting == [0, 1, 2, 3]
    assert plain(env.step(actions)) == plain(twin.step(actions))
    assert env.record == twin.record


def test_a_masked_action_in_a_tick_is_flagged_for_its_seat_alone():
    env = make_parallel()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="replaced by 'look'"):
        infos = env.step(dict.fromkeys(env.agents, np.int64(LOOK)) | {"player_2": DRAW})[-1]
    assert [info["illegal_action"] for info in infos.values()] == [False, False, True, False]


@in_each_game
def test_stepping_outside_a_game(game):
    env = make_aec(game)
    with pytest.raises(InputError, match="call reset"):
        env.step(13)
    env.reset(seed=0)
    play_aec(env)
    with pytest.raises(InputError, match="call reset"):
        env.step(13)


def test_a_fixed_deal_is_played_and_kept_in_the_record():
    env, tail = make_aec("buta"), np.arange(52)[::-1].copy()
    env.reset(options={"tail": tail, "first": np.int64(2)})
    tail[:] = 0
    assert env.agent_selection == "player_2"
    env.step(FLIP)
    with pytest.raises(InputError, match="repeats"):
        env.reset(options={"tail": tail})
    assert env.view("player_0")["top"] == 51
    assert json.loads(json.dumps(env.record.deal)) == {"tail": [*range(51, -1, -1)], "first": 2}


def test_a_misspelt_reset_option_is_warned_of():
    with pytest.warns(UserWarning, match="did you mean 'tail'"):
        make_aec("buta").reset(options={"tial": range(52)})
    with warnings.catch_warnings(action="error"):
        make_aec("buta").reset(options={})


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("buta", {"memmory": "seen"}, "did you mean 'memory'"),
        ("buta", {"word": "PIG"}, "unknown option 'word'"),
        ("buta", {"reward": "deal"}, "place, win, cards"),
        ("pig", {"memory": "perfect"}, "table, seen"),
        ("pig", {"render_mode": "movie"}, "ansi, human, rgb_array"),
        ("pig", {"strict": "yes"}, "True or False"),
    ],
)
def test_bad_options(game, options, message):
    with pytest.raises(InputError, match=message):
        make_aec(game, **options)


@pytest.mark.parametrize("seed", [-1, 2**64, 0.5, "7"])
def test_bad_seeds(seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        make_aec("buta").reset(seed=seed)


@pytest.mark.parametrize("method", ["observe", "view"])
def test_an_unknown_agent(method):
    env = make_aec("buta")
    env.reset()
    with pytest.raises(InputError, match="unknown agent 'player_4'"):
        getattr(env, method)("player_4")
