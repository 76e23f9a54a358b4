"""The rule-based CPUs, against plain statements of how each plays."""

from types import SimpleNamespace

import numpy as np
import pytest

import pigpen
from pigpen import InputError
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.registry import get_game

FLIP, LOOK, TOUCH, DRAW = 54, 13, 14, 15


def matches(one, other, seen):
    if max(one, other) >= 52:
        return False
    return one // 13 == other // 13 or bool(seen["match_rank"] and one % 13 == other % 13)


def safe(seen, legal):
    hand, top = legal[:-1], np.flatnonzero(seen["top"])
    jokers = [card for card in hand if card >= 52]
    return jokers or [c for c in hand if not any(matches(c, one, seen) for one in top)] or [FLIP]


def tips(seen, legal):
    deck = [13 * suit + rank for suit in range(seen["suits"]) for rank in range(seen["ranks"])]
    tail = [card for card in deck if not seen["seen"][card]]
    catches = {card: sum(matches(card, one, seen) for one in tail) for card in safe(seen, legal)}
    return [card for card in catches if catches[card] == max(catches.values())]


def pig_player(sorts, with_touch=(TOUCH,)):
    def options(seen, legal):
        ranks = [action for action in legal if action < LOOK]
        fewest = [rank for rank in ranks if seen["hand"][rank] == min(seen["hand"][ranks])]
        if TOUCH in legal:
            return list(with_touch)
        return (sorts(seen) and (fewest or [DRAW] * (DRAW in legal))) or [LOOK]

    return options


def has_good_hand(seen):
    return max(seen["hand"]) >= 3 or (max(seen["hand"]) == 2 and seen["tick"] == 0)


PLAIN = {
    ("buta", "flip"): lambda seen, legal: [FLIP],
    ("buta", "random"): lambda seen, legal: legal,
    ("buta", "safe"): safe,
    ("buta", "tips"): tips,
    ("pig", "random"): lambda seen, legal: legal,
    ("pig", "greedy"): pig_player(lambda seen: True),
    ("pig", "watcher"): pig_player(lambda seen: False),
    ("pig", "balanced"): pig_player(has_good_hand),
    ("pig", "dreamer"): pig_player(lambda seen: True, with_touch=(TOUCH, LOOK)),
}
TABLES = {
    "buta": [{"jokers": 2}, {"match": "suit", "suits": 3, "ranks": 7}, {"hand": False}],
    "pig": [{"players": 3}, {"players": 5, "pace": "free"}],
}


def sample_turns(game, **options):
    batch = pigpen.make_batch(game, 3, encoding="cards", **options)
    mover = pigpen.load_agent("random", game)
    steps = [batch.reset(seed=0)]
    for _ in range(100):
        steps.append(batch.step(mover.act(steps[-1].observations, steps[-1].masks)))
    observations = np.concatenate([step.observations for step in steps])
    return observations, np.concatenate([step.masks for step in steps])


@pytest.mark.parametrize(("game", "name"), PLAIN)
def test_each_cpu_picks_evenly_among_what_its_rule_allows(game, name):
    for options in TABLES[game]:
        observations, masks = sample_turns(game, **options)
        expected = np.zeros(masks.shape)
        for row, observation, mask in zip(expected, observations, masks, strict=True):
            picks = PLAIN[game, name](
                pigpen.decode(game, observation), np.flatnonzero(mask).tolist()
            )
            row[picks] = 1 / len(picks)
        np.testing.assert_allclose(
            pigpen.load_agent(name, game).probabilities(observations, masks), expected
        )


def test_act_draws_from_the_probabilities_with_the_agents_own_seed():
    turn = [np.repeat(part[:1], 20_000, axis=0) for part in sample_turns("pig")]
    agent, twin, other = (pigpen.load_agent("random", "pig", seed) for seed in (1, 1, 2))
    actions = agent.act(*turn)
    shares = np.bincount(actions, minlength=16) / len(actions)
    assert shares == pytest.approx(agent.probabilities(*turn)[0], abs=0.015)
    assert np.array_equal(actions, twin.act(*turn))
    assert not np.array_equal(actions, other.act(*turn))


@pytest.mark.parametrize("chance", [0, np.nextafter(1, 0)])
def test_the_extreme_chances_still_give_legal_actions(chance):
    observations, masks = sample_turns("buta")
    agent = pigpen.load_agent("random", "buta")
    actions = agent.choose(observations, masks, np.full(len(masks), chance))
    assert masks[np.arange(len(masks)), actions].all()


@pytest.mark.parametrize(("game", "name"), [("buta", "tips"), ("pig", "balanced")])
def test_results_do_not_depend_on_batching(game, name):
    def play(seeds):
        engine = Engine(get_game(game), get_game(game).rules.parse({}), len(seeds))
        engine.start(engine.all_rows(), np.array(seeds))
        agents = [pigpen.load_agent(one, game, seed=len(seeds)) for one in (name, "random")]
        Lineup(engine.game, agents, np.tile([0, 1, 0, 0], (len(seeds), 1))).play_out(engine)
        return engine.states.tobytes()

    assert play([1, 2, 3]) == play([1]) + play([2, 3])


@pytest.mark.parametrize(
    ("game", "names", "options"),
    [
        ("buta", ["random", "flip", "safe", "tips"], {"jokers": 2}),
        ("pig", ["random", "greedy", "watcher", "balanced"], {"pace": "free"}),
        ("pig", ["random", "dreamer", "watcher", "balanced"], {"word": "PIG"}),
    ],
)
def test_a_cpu_inside_the_kernel_plays_as_it_does_from_its_observation(game, names, options):
    def play(agents):
        engine = Engine(get_game(game), get_game(game).rules.parse(options), 70)
        engine.reset(engine.all_rows(), 0, None)
        Lineup(engine.game, agents, np.tile(range(4), (70, 1))).play_out(engine)
        return engine.states.tobytes()

    cpus = [pigpen.load_agent(name, game) for name in names]
    asked = [SimpleNamespace(probabilities=cpu.probabilities) for cpu in cpus]
    assert play(cpus) == play([pigpen.load_agent(one, game) for one in asked])


def test_inputs_of_any_number_type_and_a_fuller_memory_will_do():
    observations, masks = sample_turns("buta", memory="perfect")
    agent = pigpen.load_agent("safe", "buta")
    expected = agent.probabilities(observations[:, :122], masks)
    assert np.array_equal(
        agent.probabilities(observations.astype(float), masks.astype(bool)), expected
    )
    assert agent.act(observations[:0], masks[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("observations", "masks", "message"),
    [
        ((230,), (55,), r"shape \(batch, 230\)"),
        ((2, 122), (2, 55), "memory='seen'"),
        ((2, 230), (3, 55), r"masks must have shape \(2, 55\)"),
    ],
)
def test_inputs_of_the_wrong_shape(observations, masks, message):
    with pytest.raises(InputError, match=message):
        pigpen.load_agent("tips", "buta").act(np.zeros(observations), np.ones(masks))
