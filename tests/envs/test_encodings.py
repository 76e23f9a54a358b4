"""What every encoding promises, and what is particular to the suits encoding."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
import torch

import pigpen
from pigpen.envs.encodings import all_encodings, get_encoding
from pigpen.envs.registry import get_game
from tests.envs.helpers import in_each_game, positions, steps

SUIT = {"match": "suit", "ranks": 6}
CASES = [
    ("buta", "cards", "recent", {"jokers": 2}),
    ("buta", "relative", "table", {"players": 3, "jokers": 2}),
    ("buta", "relative", "seen", {"players": 2}),
    ("buta", "relative", "seen", {"players": 5, "preset": "suit_only"}),
    ("buta", "relative", "perfect", {"jokers": 2, "match": "suit"}),
    ("buta", "relative", "perfect", {"players": 2, "suits": 3, "ranks": 5}),
    ("buta", "suits", "table", {"players": 2, **SUIT}),
    ("buta", "suits", "recent", {"players": 5, "after_take": "again", **SUIT}),
    ("buta", "suits", "seen", {"suits": 3, **SUIT}),
    ("buta", "suits", "perfect", {"players": 5, "match": "suit"}),
    ("buta", "suits", "perfect", {"players": 3, "preset": "suit_only"}),
    ("pig", "relative", "table", {"players": 5, "pace": "free"}),
    ("pig", "relative", "seen", {"players": 4, "word": "PIG"}),
    ("pig", "relative", "seen", {"players": 13}),
]
every_case = pytest.mark.parametrize(("game", "name", "memory", "table"), CASES)
every_kind = pytest.mark.parametrize(
    ("game", "name", "table"),
    [("buta", "relative", {}), ("buta", "suits", SUIT), ("pig", "relative", {})],
)


@every_case
def test_the_state_the_cards_and_both_array_libraries_give_the_same(game, name, memory, table):
    """The last three know only the cards encoding, so the kernel shows no more than that does."""
    encoding = get_encoding(get_game(game), name, memory)
    turns = [
        (*step[2:4], *encoding.observe(batch.engine.states, step.games, step.seats))
        for batch, step in steps(game, memory, table)
    ]
    cards, legal, *wanted = (np.concatenate(part) for part in zip(*turns, strict=True))
    np.testing.assert_equal(list(encoding.from_cards(cards, legal)), wanted)
    for xp in np, torch:
        observations, real = encoding.translate(xp, xp.asarray(cards))
        assert observations.dtype == xp.float32
        np.testing.assert_equal(np.asarray(observations), wanted[0])
        assert name == "cards" or np.array_equal(real, wanted[2])
    space = encoding.observation_space()
    assert space.contains(wanted[0].max(axis=0))
    assert space.contains(wanted[0].min(axis=0))
    assert name == "cards" or space.high.max() <= 1


@every_case
def test_there_is_a_way_back_from_observations(game, name, memory, table):
    encoding = get_encoding(get_game(game), name, memory)
    seen, masks, _ = encoding.from_cards(*positions(game, memory, table))
    assert np.array_equal(pigpen.encode(game, pigpen.decode(game, seen)), seen)
    *stand_in, real = encoding.to_cards(seen, masks)
    np.testing.assert_equal(list(encoding.from_cards(*stand_in)), [seen, masks, real])


@in_each_game
def test_the_length_tells_the_encoding_and_the_memory(game):
    sizes = [encoding.size for encoding in all_encodings(get_game(game))]
    assert len(set(sizes)) == len(sizes) >= 4
    with pytest.raises(pigpen.InputError, match="with memory 'seen' is"):
        pigpen.decode(game, gymnasium.make(f"pigpen/{game}-v1", memory="table").reset()[0], "seen")


@in_each_game
def test_any_bytes_may_be_translated(game):
    """Kernels check no bounds, and users' arrays reach this one."""
    spec, rng = get_game(game), np.random.default_rng(0)
    for encoding in all_encodings(spec):
        noise = rng.integers(-128, 128, (2000, spec.layout.sizes[encoding.memory]), np.int8)
        real = encoding.from_cards(noise, np.ones((2000, spec.n_actions), np.int8)).real_actions
        assert 0 <= real.min() < real.max() < spec.n_actions


@every_kind
def test_actions_play_the_cards_that_they_mean(game, name, table):
    batches = [pigpen.make_batch(game, 8, encoding=one, **table) for one in (name, "cards")]
    vectors = [
        gymnasium.make_vec(f"pigpen/{game}-v1", 8, encoding=one, **table) for one in (name, "cards")
    ]
    rng = np.random.default_rng(0)
    step, _ = (batch.reset(seed=0) for batch in batches)
    (_, info), _ = (vector.reset(seed=0) for vector in vectors)

    def both_ways(env, masks):
        actions = (masks * rng.random(masks.shape)).argmax(axis=1)
        return actions, env.real_actions()[np.arange(len(actions)), actions]

    for _ in range(200):
        actions, real = both_ways(batches[0], step.masks)
        step, _ = batches[0].step(actions), batches[1].step(real)
        actions, real = both_ways(vectors[0], info["action_mask"])
        (*_, info), _ = vectors[0].step(actions), vectors[1].step(real)
        assert not step.illegal.any()
        assert not info["illegal_action"].any()
        assert np.array_equal(batches[0].state(), batches[1].state())
        assert np.array_equal(vectors[0].state(), vectors[1].state())


@every_kind
def test_an_agent_answers_in_the_encoding_that_it_is_asked_in(game, name, table):
    seen, masks = positions(game, "seen", table)
    encoding = get_encoding(get_game(game), name, "seen")
    *own, real = encoding.from_cards(seen, masks)
    agent = pigpen.load_agent("tips" if game == "buta" else "balanced", game)
    wanted = encoding.own_weights(agent.probabilities(seen, masks), real)
    assert np.allclose(agent.probabilities(*own), wanted)
    assert wanted[np.arange(len(seen)), agent.act(*own)].all()
    assert np.allclose(encoding.own_weights(encoding.real_weights(wanted, real), real), wanted)


def test_the_suits_of_a_known_position():
    options = {"players": 2, "match": "suit", "encoding": "suits", "memory": "recent"}
    env = pettingzoo.make("aec", "pigpen/buta-v1", **options)
    # The second seat takes 2S 3H 4H. Then 5D is flipped, it plays a heart, and JD is flipped.
    cards = [12, 24, 23, 35, 29]
    env.reset(options={"tail": cards + sorted(set(range(52)) - set(cards)), "first": 1})
    for action in 4, 4, 4, 4, 1, 4:
        env.step(action)
    seen = env.observe("player_1")
    fields = {name: np.ravel(value).tolist() for name, value in pigpen.decode("buta", seen).items()}
    assert seen["action_mask"].tolist() == [1, 1, 0, 0, 1]
    assert env.real_actions("player_1").tolist() == [12, 24, 26, 39, 54]
    assert (fields["hand"], fields["top"]) == ([1, 1, 0, 0], [0, 0, 1, 0])
    assert (fields["played"], fields["flipped"]) == ([0, 1, 0, 0], [0, 0, 1, 0])
    assert (fields["recent_seats"][:3], fields["recent_flipped"][:3]) == ([1, 2, 0], [0, 1, 0])
    assert (fields["behind"], fields["odd"]) == ([2, 0, 0, 0], [1, 1, 0, 0, 0, 0, 0])
    assert pigpen.load_agent("safe", "buta").act_in(env) in (0, 1)
    with pytest.warns(UserWarning, match=r"action 3 \(play a club\) is not legal"):
        env.step(3)
    assert env.record.moves[-1] == 54


@pytest.mark.parametrize("memory", ["table", "recent", "seen", "perfect"])
def test_exchanging_suits_exchanges_their_columns_and_nothing_else(memory):
    labels, seen = np.array([2, 0, 3, 1]), []
    deck = np.random.default_rng(0).permutation(52)
    for names in np.arange(4), labels:
        options = {"match": "suit", "encoding": "suits", "memory": memory, "opponents": "flip"}
        env = gymnasium.make("pigpen/buta-v1", skip_forced=False, **options)
        env.reset(options={"tail": 13 * names[deck // 13] + deck % 13, "first": 0})
        seen.append(np.array([env.step(4)[0] for _ in range(12)]))
    columns = env.unwrapped.config.encoder.columns_by_label
    assert not np.array_equal(*seen)
    seen[1][:, columns] = seen[1][:, columns[labels]]
    assert np.array_equal(*seen)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"encoding": "suits"}, "needs match='suit'"),
        ({"encoding": "suits", "match": "suit", "jokers": 2}, "jokers=0"),
        ({"encoding": "relative", "memory": "recent"}, "renames the cards"),
    ],
)
def test_what_an_encoding_cannot_show_is_refused(options, problem):
    with pytest.raises(pigpen.InputError, match=problem):
        pigpen.make_batch("buta", 1, **options)
