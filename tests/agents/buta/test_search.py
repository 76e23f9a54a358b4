import json
import pickle

import numpy as np
import onnx
import pytest

import pigpen
from pigpen.agents.buta import search
from pigpen.agents.buta.guide import Guide
from pigpen.agents.catalog import built_in_cpus
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.states import observe_movers, rebuild


@pytest.fixture
def model(tmp_path):
    """Make a model that knows nothing: every legal move is as likely, and every value the same."""

    def make(value=0.0, outputs=("logits", "value"), **facts):
        file = onnx.parser.parse_model(f"""
            <ir_version: 9, opset_import: ["" : 18]>
            blank (int8[N, {BUTA.layout.sizes["table"]}] observation, int8[N, 55] action_mask)
                => ({", ".join(f"float[N, {'55' if o == 'logits' else '1'}] {o}" for o in outputs)})
            {{
                legal = Cast<to = 1>(action_mask)
                scale = Constant<value = float {{100}}>()
                logits = Mul(legal, scale)
                axes = Constant<value = int64[1] {{1}}>()
                one = ReduceMax(legal, axes)
                guess = Constant<value = float {{{value}}}>()
                value = Mul(one, guess)
            }}""")
        usual = {"format": 1, "env_id": BUTA.env_id, "memory": "table", "sample": True}
        empty = {"tables": [], "observation": [], "actions": [], "test_vectors": []}
        text = json.dumps(usual | empty | {"reward": "win"} | facts)
        onnx.helper.set_model_props(file, {"pigpen": text})
        path = tmp_path / f"a model, no. {len(list(tmp_path.iterdir()))}.onnx"
        onnx.save(file, path)
        return path

    return make


def turns(games=24, depth=30, **rules):
    batch = pigpen.make_batch("buta", games, memory="perfect", encoding="cards", **rules)
    step, player = batch.reset(0), pigpen.load_agent("random", "buta")
    for _ in range(depth):
        step = batch.step(player.act(step.observations, step.masks))
    return batch.engine.states, step.observations, step.masks


@pytest.mark.parametrize("players", [2, 3, 5])
def test_the_position_is_rebuilt_from_the_observation_without_the_tails_order(players):
    states, observations, masks = turns(players=players, jokers=2, after_take="again")
    rebuilt = rebuild(observations)
    for field in ("tail", "pile", "top"):
        assert (rebuilt[field] == states[field]).all()
    seats = (states["mover"][:, None] + np.arange(players)) % players
    assert (rebuilt["hands"][:, :players] == np.take_along_axis(states["hands"], seats, 1)).all()
    assert (observe_movers(rebuilt)[1] == masks).all()
    assert not rebuilt["order"].any()


def test_a_move_depends_only_on_its_own_row_and_the_seed(monkeypatch):
    parts = [turns(6, players=2), turns(6, players=4, jokers=2), turns(6, hand=False)]
    _, observations, masks = map(np.concatenate, zip(*parts, strict=True))
    masks[0] = 0
    agent = pigpen.load_agent("search:simulations=24")
    together = agent.probabilities(observations, masks)
    assert not together[masks == 0].any()
    assert together[1:].sum(axis=1) == pytest.approx(1)
    monkeypatch.setattr(search, "_NODES_AT_ONCE", 1)
    copy = pickle.loads(pickle.dumps(agent))
    assert (copy.probabilities(observations[::-1], masks[::-1])[::-1] == together).all()
    other = pigpen.load_agent("search:simulations=24", seed=1)
    assert (other.probabilities(observations, masks) != together).any()


def test_the_budget_is_counted_in_simulations(model, monkeypatch):
    _, observations, masks = turns(players=3)
    agent, asked, ask = pigpen.load_agent(f"search:model={model()},simulations=1e1"), [], Guide.ask
    monkeypatch.setattr(Guide, "ask", lambda *given: asked.append(len(given[1])) or ask(*given))
    agent.act(observations, masks)
    assert sum(asked) == (masks.sum(axis=1) > 1).sum() * (1 + 10)


@pytest.mark.parametrize("facts", [{}, {"value": 0.3}, {"reward": "place"}], ids=str)
def test_lookahead_alone_doubles_a_blank_models_wins_against_perfect_play(model, play_games, facts):
    table = ButaRules.parse({"players": 2, "suits": 2, "ranks": 3, "max_turns": 40})
    path, perfect = model(**facts), pigpen.load_agent("perfect")
    blind, ahead = (
        play_games(table, [pigpen.load_agent(name), perfect], 200)[0].mean()
        for name in (path, f"search:simulations=100,model={path}")
    )
    assert ahead > 2 * blind > 0


def test_a_models_optimism_is_measured_where_there_are_two_players(model):
    guide = Guide(pigpen.load_agent(model(value=0.4, reward="place")))
    assert guide.optimism(turns(players=2)[0]) == pytest.approx(0.2)
    assert not guide.optimism(turns(players=3)[0]).any()


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("reward", ["win", "place"])
def test_it_flips_the_last_card_when_that_wins(model, players, reward):
    states = np.concatenate(
        [turns(5000, n, players=players, suits=3, ranks=5)[0] for n in (20, 24)]
    )
    counts = np.bitwise_count(states["hands"][:, :players])
    own = counts[np.arange(len(states)), states["mover"]]
    leads = (own > 0) & ((counts <= own[:, None]).sum(axis=1) == 1)
    won = states[leads & (np.bitwise_count(states["tail"]) == 1) & (states["pile"] == 0)]
    assert len(won)
    agent = pigpen.load_agent(f"search:simulations=20,model={model(reward=reward)}")
    assert (agent.probabilities(*observe_movers(won[:20])).argmax(axis=1) == FLIP).all()


@pytest.mark.parametrize(
    "rules",
    [
        {"players": 2, "jokers": 2, "after_take": "again"},
        {"players": 3, "match": "suit"},
        {"players": 5, "jokers": 2, "after_take": "again"},
        {"players": 4, "hand": False},
    ],
    ids=str,
)
def test_it_plays_legally_and_finishes_its_games_at_any_table(play_games, rules):
    table = ButaRules.parse(rules | {"ranks": 4})
    others = [pigpen.load_agent("safe")] * (table.players - 1)
    _, _, truncated = play_games(table, [pigpen.load_agent("search:simulations=8"), *others], 8)
    assert not truncated.any()


def test_options_follow_the_name():
    agent = pigpen.load_agent("Search:Simulations=1_000, model=champion")
    assert (agent.simulations, agent.model.name, agent.memory) == (1000, "champion", "perfect")
    assert pigpen.load_agent("search").name == "search"
    assert [name for name, cpu in built_in_cpus(BUTA).items() if cpu.slow] == ["search"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("search:simulations=0", "must be from 1 to 100,000"),
        ("search:simulations=many", "simulations must be"),
        ("search:sims=3", "unknown option 'sims'"),
        ("search:200", "NAME=VALUE"),
        ("search:model=safe", "needs an exported model with values"),
        ("search:model=nowhere.onnx", "no file or folder"),
        ("safe:simulations=3", "takes no options"),
    ],
)
def test_bad_options_are_refused(name, cause):
    with pytest.raises(pigpen.InputError, match=cause):
        pigpen.load_agent(name)


def test_a_model_that_cannot_value_a_position_is_refused(model):
    with pytest.raises(pigpen.InputError, match="with values"):
        pigpen.load_agent(f"search:model={model(outputs=['logits'])}")
    with pytest.raises(pigpen.InputError, match="not 'cards'"):
        pigpen.load_agent(f"search:model={model(reward='cards')}")
