"""The CPU `level`, which weakens any agent."""

import pickle
from importlib.resources import files
from pathlib import Path

import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen.agents.buta import dial as buta_dial
from pigpen.agents.level import at_strength
from pigpen.agents.pig import dial as pig_dial
from pigpen.agents.tables import game_of, model_of
from pigpen.arena.entrants import CUSTOM, Entrant
from pigpen.games.buta.rules import FLIP
from pigpen.games.pig.state import TOUCH
from tests.agents.test_cpus import matches, sample_turns

GAMES = ["buta", "pig"]
SMALL_DUEL = {"players": 2, "match": "suit", "ranks": 4}


def level(strength, model, game=None, **more):
    return pigpen.load_agent(f"level:strength={strength},model={model}", game, **more)


@pytest.mark.parametrize("dial", [buta_dial.DIAL, pig_dial.DIAL])
def test_the_ways_to_play_share_out_all_turns_as_the_manual_says(dial):
    ways = [dial.model, *dial.habits.values()]
    assert set(np.sum(ways, axis=0)) == {100}
    page = (Path(__file__).parents[2] / "docs" / "levels.md").read_text(encoding="utf-8")
    for percentages in ways:
        assert f" | {' | '.join(map(str, percentages))} |\n" in page


@pytest.mark.parametrize("game", GAMES)
def test_the_dial_runs_from_random_to_the_model_through_legal_moves(game):
    memory = pigpen.load_agent("champion", game).memory
    observations, masks = sample_turns(game, memory=memory)
    for strength, same in (0, "random"), (1, "champion"):
        chances = level(strength, "champion", game).probabilities(observations, masks)
        wanted = pigpen.load_agent(same, game).probabilities(observations, masks)
        np.testing.assert_allclose(chances, wanted, atol=1e-6)
    for strength in 0.1, 0.5, 0.9:
        chances = level(strength, "champion", game).probabilities(observations, masks)
        assert not chances[masks == 0].any()
        np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_a_middling_level_takes_the_pile_only_by_overlooking_a_rank():
    observations, masks = sample_turns("buta")
    chances, oversights = level(0.5, "tips").probabilities(observations, masks), 0
    for observation, row in zip(observations, chances, strict=True):
        seen = pigpen.decode("buta", observation)
        for top in np.flatnonzero(seen["top"]):
            takes = [card for card in np.flatnonzero(row[:FLIP]) if matches(card, top, seen)]
            assert all(card % 13 == top % 13 for card in takes)
            oversights += len(takes)
    assert oversights


def test_a_weaker_level_of_pig_is_slower_to_touch():
    observations, masks = sample_turns("pig")
    may_touch = masks[:, TOUCH] == 1
    turns = observations[may_touch], masks[may_touch]
    touches = [level(s, "balanced").probabilities(*turns)[:, TOUCH].mean() for s in (0.3, 0.7, 1)]
    assert touches[0] < touches[1] < touches[2] == 1


def test_the_moves_depend_only_on_the_turn_and_the_seed():
    turns = sample_turns("buta")
    first, again, other = (level(0.4, "tips", seed=seed).act(*turns) for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_recurrent_model_keeps_a_state_for_each_game():
    def moves(agent, seeds):
        envs = [pettingzoo.make("aec", "pigpen/buta-v1", **SMALL_DUEL) for _ in seeds]
        played = []
        for env, seed in zip(envs, seeds, strict=True):
            env.reset(seed=seed)
        for _ in range(8):
            for env in envs:
                played.append(agent.act_in(env))
                env.step(played[-1])
        return played

    full = level(1, "memory-gru")
    assert (full.stateful, full.memory) == (True, "recent")
    assert full.separate().model is not full.model
    assert moves(full, [0, 1]) == moves(pigpen.load_agent("memory-gru"), [0, 1])
    assert pigpen.evaluate(level(0.8, "memory-gru"), games=8, **SMALL_DUEL)["illegal_actions"] == 0
    with pytest.raises(pigpen.InputError, match="cannot play at 2 players"):
        pigpen.evaluate(full, games=2, players=2)


def test_the_model_says_which_game_is_meant():
    assert level(0.6, "champion").game.name == "buta"
    assert level(0.6, "greedy").game.name == "pig"
    assert level(0.6, files("pigpen.agents.pig") / "champion-v0.onnx").game.name == "pig"
    assert game_of(["LEVEL:Strength=0.6", "greedy"]).name == "pig"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("level:strength=1.5", "level: strength must be from 0.* to 1.*, not '1.5'"),
        ("level:strength=nan", "level: strength must be"),
        ("level:0.5", "write options as NAME=VALUE"),
        ("level:strenght=1", "unknown option 'strenght'"),
        ("level:model=nobody", "unknown agent 'nobody'"),
    ],
)
def test_bad_options_are_refused(name, message):
    with pytest.raises(pigpen.InputError, match=message):
        pigpen.load_agent(name)


def test_a_loaded_model_is_weakened_as_a_named_one_is():
    tips, turns = pigpen.load_agent("tips"), sample_turns("buta")
    weakened = pickle.loads(pickle.dumps(at_strength(tips, 0.7)))
    named = pigpen.load_agent(weakened.name)
    assert np.array_equal(weakened.probabilities(*turns), named.probabilities(*turns))


def test_every_kind_of_model_travels_to_a_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    model = (files("pigpen.agents.buta") / "champion-v0.onnx").read_bytes()
    Path("cpu.onnx").write_bytes(model)
    Path("eager.py").write_text(f"def act(observation, mask):\n    return {FLIP}\n")
    names = [f"level:model={one},strength=0.75" for one in ("safe", "cpu.onnx", "eager:act")]
    agents = [pigpen.load_agent(name, "buta") for name in names]
    entrants = [Entrant.of(agent.name, agent) for agent in agents]
    Path("cpu.onnx").unlink()
    Path("eager.py").unlink()
    rule, exported, own = (entrant.load() for entrant in entrants)
    assert rule.strength == exported.strength == own.strength == 0.75
    assert rule.model.rule == pigpen.load_agent("safe").rule
    assert model_of(exported).content == model
    assert (entrants[2].kind, own.model.policy(None, None)) == (CUSTOM, FLIP)
