"""The public names, their arguments, and what the manual offers on the objects they return."""

import copy
import inspect
import pickle
import pkgutil

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.vector import AutoresetMode

import pigpen

from . import released

FUNCTIONS = [
    "pigpen:decode",
    "pigpen:encode",
    "pigpen:evaluate",
    "pigpen:load_agent",
    "pigpen:make_batch",
    "pigpen.train:export",
    "pigpen.train:make_vec_env",
    "pigpen.play:load_replay",
    "pigpen.play:save_replay",
    "pigpen.cli:main",
]
DEFAULTS = {
    "buta": {
        "players": 4,
        "preset": "hand",
        "match": "suit_or_rank",
        "hand": True,
        "jokers": 0,
        "after_take": "next",
        "suits": 4,
        "ranks": 13,
        "max_turns": 2000,
    },
    "pig": {
        "players": 4,
        "word": "",
        "pace": "together",
        "notice_looking": 0.5,
        "notice_busy": 0.25,
        "speed": 0.7,
        "max_cycles": 10_000,
    },
}
both_games = pytest.mark.parametrize("game", DEFAULTS)


def describe(function):
    """How each argument may be given. Every fact here is one that a caller can rely on."""
    arguments = {}
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
            continue
        facts = arguments[one.name] = {"by_keyword": one.kind != one.POSITIONAL_ONLY}
        if one.kind != one.KEYWORD_ONLY:
            facts["position"] = position
        if one.default is not one.empty:
            facts["default"] = repr(one.default)
    return arguments


@pytest.mark.parametrize("name", FUNCTIONS)
def test_old_calls_still_bind(name):
    module, attribute = name.split(":")
    assert attribute in pkgutil.resolve_name(module).__all__
    function = pkgutil.resolve_name(name)
    arguments = describe(function)
    if name == "pigpen.train:export":
        # Its memory is read from the model. `test_files.py` checks that "seen" still comes first.
        arguments["memory"]["default"] = repr("seen")
    old = released.assert_values(f"arguments of {name}", arguments)
    inspect.signature(function).bind(**{key: None for key in old if "default" not in old[key]})


def test_input_error():
    assert "InputError" in pigpen.__all__
    assert issubclass(pigpen.InputError, ValueError)
    with pytest.raises(pigpen.InputError):
        pigpen.make_batch("buta", players=1)


@both_games
def test_options_and_their_defaults(game):
    results = [pigpen.evaluate("random", game, games=4, **given) for given in ({}, DEFAULTS[game])]
    assert results[0]["rules"] == results[1]["rules"]
    released.assert_values(f"default rules of {game}", results[0]["rules"])

    options = DEFAULTS[game] | {"memory": "seen", "strict": False}
    pigpen.make_batch(game, 2, threads=2, **options).close()
    options |= {"render_mode": None}
    assert pettingzoo.make("aec", f"pigpen/{game}-v0").render_mode is None
    pettingzoo.make("aec", f"pigpen/{game}-v0", **options)
    gymnasium.make(f"pigpen/{game}-v0", **options)
    vector = gymnasium.make_vec(f"pigpen/{game}-v0", num_envs=2, **options)
    assert vector.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP


@pytest.mark.parametrize(
    ("game", "memory"),
    [("buta", "table"), ("buta", "seen"), ("buta", "perfect"), ("pig", "table"), ("pig", "seen")],
)
def test_spaces_and_fields(game, memory):
    env = gymnasium.make(f"pigpen/{game}-v0", memory=memory)
    observation, info = env.reset(seed=0)
    batch = pigpen.make_batch(game, 1, memory=memory)
    assert batch.observation_space == env.observation_space
    assert observation.dtype == info["action_mask"].dtype == np.int8
    fields = pigpen.decode(game, observation, memory=memory)
    assert np.array_equal(pigpen.encode(game, fields, memory=memory), observation)
    found = {
        "actions": int(env.action_space.n),
        "high": env.observation_space.high.tobytes().hex(),
        "fields": {name: np.int8(value).tobytes().hex() for name, value in fields.items()},
    }
    released.assert_values(f"spaces of {game} {memory}", found)


@both_games
def test_views_and_copies(game):
    env = pettingzoo.make("aec", f"pigpen/{game}-v0")
    env.reset(seed=1)
    assert env.possible_agents == [f"player_{seat}" for seat in range(4)]
    views = []
    for one in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        agent = pigpen.load_agent("random", game)
        seen, _, over, *_ = one.last()
        while not over:
            one.step(agent.act([seen["observation"]], [seen["action_mask"]])[0])
            seen, _, over, *_ = one.last()
        views.append(one.unwrapped.view("player_0"))
    assert views[0] == views[1] == views[2]
    keys = {
        "buta": "hand top pile_size tail_size counts mover places losers",
        "pig": "hand losses seats dealer deal tick noticed winners",
    }
    keys = [*keys[game].split(), "over", "truncated", "events"]
    released.assert_values(f"view of {game}", {key: views[0][key] for key in keys})
    assert env.unwrapped.state().dtype == np.int8


@both_games
def test_render_modes(game, capsys):
    drawn = {}
    for mode in ("ansi", "rgb_array", "human"):
        env = gymnasium.make(f"pigpen/{game}-v0", render_mode=mode)
        env.reset(seed=0)
        drawn[mode] = env.render()
        assert env.unwrapped.view("player_0")["over"] is False
        assert env.unwrapped.state().ndim == 1
    assert drawn["ansi"].strip()
    assert (drawn["rgb_array"].dtype, drawn["rgb_array"].shape[2]) == (np.uint8, 3)
    assert capsys.readouterr().out


@both_games
def test_masked_actions(game):
    env, strict = (gymnasium.make(f"pigpen/{game}-v0", strict=flag) for flag in (False, True))
    strict.reset(seed=0)
    masked = int(env.reset(seed=0)[1]["action_mask"].argmin())
    with pytest.warns(Warning, match="."):
        assert env.step(masked)[4]["illegal_action"]
    with pytest.raises(pigpen.InputError):
        strict.step(masked)
    with pytest.raises(pigpen.InputError):
        env.step(99)


def test_step_is_a_named_tuple():
    step = pigpen.make_batch("pig", 2).reset(seed=0)
    found = {
        name: [position, str(value.dtype), value.shape]
        for position, (name, value) in enumerate(zip(step._fields, step, strict=True))
    }
    released.assert_values("fields of a step", found)


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("buta", "champion"),
        ("buta", "search"),
        ("buta", "search:simulations=2,model=champion"),
        ("pig", "champion"),
    ],
)
def test_trained_cpus_play(game, name):
    agent = pigpen.load_agent(name, game)
    step = pigpen.make_batch(game, 1, memory=agent.memory).reset(seed=0)
    assert agent.probabilities(step.observations, step.masks).sum(axis=1) == pytest.approx(1)
    actions = agent.act(step.observations, step.masks)
    assert step.masks[np.arange(len(actions)), actions].all()


@both_games
def test_keys_of_evaluate(game):
    result = pigpen.evaluate(
        "random", game=game, vs="random", precision=0.2, compare="random", progress=False
    )
    released.assert_keys(f"keys of evaluate {game}", result)
