"""The relative encoding: one to one, blind to names, and no more revealing than the cards."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
import torch

import pigpen
from pigpen.envs.registry import get_game
from pigpen.envs.relative import relative_encoding
from pigpen.train.exporting.relabelling import Relabel

TABLES = [
    ("buta-v1", "table", {"players": 3, "jokers": 2}),
    ("buta-v1", "seen", {"players": 2}),
    ("buta-v1", "seen", {"players": 5, "preset": "suit_only"}),
    ("buta-v1", "perfect", {"jokers": 2, "match": "suit"}),
    ("buta-v1", "perfect", {"players": 2, "suits": 3, "ranks": 5}),
    ("pig-v1", "table", {"players": 5, "pace": "free"}),
    ("pig-v1", "seen", {"players": 4, "word": "PIG"}),
    ("pig-v1", "seen", {"players": 13}),
]
every_table = pytest.mark.parametrize(("game", "memory", "table"), TABLES)


def positions(game, memory, table):
    """Observations and masks of the cards encoding, from all stages of a few games."""
    batch = pigpen.make_batch(game, 4, memory=memory, encoding="cards", **table)
    player = pigpen.load_agent("random" if game == "buta-v1" else "greedy", game)
    steps = [batch.reset(seed=0)]
    for _ in range(150):
        steps.append(batch.step(player.act(steps[-1].observations, steps[-1].masks)))
    return [np.concatenate(part) for part in zip(*(step[2:4] for step in steps), strict=True)]


def renamed(game, memory, observations, names):
    """The observations in which action `names[row, a]` has taken the place of action `a`."""
    fields = pigpen.decode(game, observations, memory)
    for name in fields.keys() & get_game(game).relabelling.RELABELLED:
        size = fields[name].shape[1]
        fields[name] = np.take_along_axis(fields[name], names[:, :size], axis=1)
    return pigpen.encode(game, fields, memory)


def random_names(game, memory, observations):
    """For each row, a renaming of the suits and ranks that its deck holds."""
    rng, fields = np.random.default_rng(0), pigpen.decode(game, observations, memory)

    def shuffled(size, of):
        return np.array([*rng.permutation(size), *range(size, of)])

    if game == "pig-v1":
        return np.array([shuffled(size, 16) for size in fields["ranks_in_play"].sum(axis=1)])
    return np.array(
        [
            [*(13 * shuffled(suits, 4)[:, None] + shuffled(ranks, 13)).flat, 52, 53, 54]
            for suits, ranks in zip(fields["suits"], fields["ranks"], strict=True)
        ]
    )


@every_table
def test_it_is_the_same_game_under_other_names(game, memory, table):
    seen, masks = positions(game, memory, table)
    encoding = relative_encoding(get_game(game), memory)
    relative, relative_masks, real = encoding.from_cards(seen, masks)
    assert (np.sort(real) == np.arange(masks.shape[1])).all()
    assert np.array_equal(relative_masks, np.take_along_axis(masks, real, axis=1))
    assert np.array_equal(encoding.to_cards(relative), renamed(game, memory, seen, real))
    assert relative.dtype == np.float32
    assert 0 <= relative.min() < relative.max() <= 1
    assert (relative <= encoding.space().high).all()
    if game == "buta-v1":  # Whole suits and whole ranks move, so the same cards match.
        cards = real[:, :52].reshape(-1, 4, 13)
        assert (cards // 13 == cards[:, :, :1] // 13).all()
        assert (cards % 13 == cards[:, :1] % 13).all()


@every_table
def test_renaming_changes_only_the_order_of_ties(game, memory, table):
    seen, masks = positions(game, memory, table)
    names = random_names(game, memory, seen)
    encoding = relative_encoding(get_game(game), memory)
    other = renamed(game, memory, seen, names), np.take_along_axis(masks, names, axis=1)
    assert not np.array_equal(other[0], seen)
    one, two = (
        pigpen.decode(game, encoding.from_cards(*pair).observations, memory)
        for pair in ((seen, masks), other)
    )
    if game == "pig-v1":
        assert all(np.array_equal(one[name], two[name]) for name in one)
        return
    # Two suits tie if they are alike in the tail, the hand and the pile, and so do two ranks.
    by_card = {"hand", "seen", "pile"} & set(one)
    for name in by_card:
        for axis in 1, 2:
            first, second = (f[name][:, :52].reshape(-1, 4, 13).sum(axis) for f in (one, two))
            assert np.array_equal(first, second), name
    for name in set(one) - by_card - {"holder", "next_tally", "next_tally_fine"}:
        assert np.array_equal(one[name], two[name]), name


@every_table
def test_the_exported_form_agrees_with_the_kernel(game, memory, table):
    seen, masks = positions(game, memory, table)
    wanted, _, real = relative_encoding(get_game(game), memory).from_cards(seen, masks)
    found, places = Relabel(get_game(game), memory)(torch.as_tensor(seen))
    assert np.array_equal(places, real.argsort(axis=1))
    assert np.array_equal(found, wanted)


@every_table
def test_decode_and_encode_are_inverses(game, memory, table):
    seen, masks = positions(game, memory, table)
    relative = relative_encoding(get_game(game), memory).from_cards(seen, masks).observations
    fields = pigpen.decode(game, relative, memory)
    assert np.array_equal(pigpen.encode(game, fields, memory), relative)
    assert set(fields) > set(pigpen.decode(game, seen, memory))


@pytest.mark.parametrize("game", ["buta-v1", "pig-v1"])
def test_the_length_tells_the_encoding_and_the_memory(game):
    spec = get_game(game)
    sizes = [*spec.layout.sizes.values()]
    sizes += [relative_encoding(spec, memory).size for memory in spec.layout.memories]
    assert len(set(sizes)) == len(sizes)
    with pytest.raises(pigpen.InputError, match="fits 'table'"):
        pigpen.decode(game, gymnasium.make(spec.env_id, memory="table").reset()[0])


def test_the_tallies_of_a_known_position():
    env = pettingzoo.make("aec", "pigpen/buta-v1", players=2)
    # The second seat takes 2S 3H 4H. Then 5D, 9S and JD are flipped.
    cards = [12, 24, 23, 35, 5, 29]
    env.reset(options={"tail": cards + sorted(set(range(52)) - set(cards)), "first": 1})
    for _ in cards:
        env.step(54)
    fields = pigpen.decode("buta-v1", env.observe("player_1"))
    assert fields["top"].argmax() == 0
    assert fields["hand_tally"].tolist() == [3, 0, 3, 0, 0, 2, 1]
    assert fields["tail_tally"].tolist() == [46, 14, 32, 11, 13, 11, 11]
    assert fields["tail_matching"] == 30
    assert fields["behind"].tolist() == [3, 0, 0, 0, 6, 0, 0, 0]
    held = env.real_actions("player_1")[fields["hand"].nonzero()]
    assert sorted(held) == [12, 23, 24]


@pytest.mark.parametrize("game", ["buta-v1", "pig-v1"])
def test_relative_actions_play_the_cards_that_they_mean(game):
    batches = [pigpen.make_batch(game, 8, encoding=name) for name in ("relative", "cards")]
    vectors = [
        gymnasium.make_vec(f"pigpen/{game}", 8, encoding=name, strict=True)
        for name in ("relative", "cards")
    ]
    player = pigpen.load_agent("random", game)
    step, _ = (batch.reset(seed=0) for batch in batches)
    (seen, info), _ = (vector.reset(seed=0) for vector in vectors)

    def both_ways(env, observations, masks):
        actions = player.act(observations, masks)
        return actions, env.real_actions()[np.arange(len(actions)), actions]

    for _ in range(200):
        actions, real = both_ways(batches[0], step.observations, step.masks)
        step, _ = batches[0].step(actions), batches[1].step(real)
        assert not step.illegal.any()
        actions, real = both_ways(vectors[0], seen, info["action_mask"])
        (seen, *_, info), _ = vectors[0].step(actions), vectors[1].step(real)
        assert np.array_equal(batches[0].state(), batches[1].state())
        assert np.array_equal(vectors[0].state(), vectors[1].state())


@pytest.mark.parametrize(("game", "cpu"), [("buta-v1", "tips"), ("pig-v1", "balanced")])
def test_an_agent_answers_in_the_encoding_that_it_is_asked_in(game, cpu):
    seen, masks = positions(game, "seen", {})
    *relative, real = relative_encoding(get_game(game), "seen").from_cards(seen, masks)
    agent = pigpen.load_agent(cpu, game)
    wanted = np.take_along_axis(agent.probabilities(seen, masks), real, axis=1)
    assert np.array_equal(agent.probabilities(*relative), wanted)


def test_a_users_agent_can_ask_for_the_relative_encoding():
    class Safe:
        encoding, memory = "relative", "table"

        def probabilities(self, observations, masks):
            covered = pigpen.decode("buta-v1", observations, "table")["top"][:, :1]
            actions = np.arange(55)
            safe = masks * (actions < 52) * (1 - covered * ((actions < 13) | (actions % 13 == 0)))
            safe[:, 54] = ~safe.any(axis=1)
            return safe

    seen, masks = positions("buta-v1", "seen", {})
    mine, built_in = (pigpen.load_agent(one, "buta") for one in (Safe(), "safe"))
    assert np.array_equal(mine.probabilities(seen, masks), built_in.probabilities(seen, masks))


def test_a_masked_action_is_reported_as_the_caller_numbered_it():
    env = gymnasium.make("pigpen/buta-v1", strict=True).unwrapped
    env.reset(seed=3)
    batch = pigpen.make_batch("buta-v1", 1, strict=True)
    batch.reset(seed=3)
    batch.step([54])
    names = get_game("buta").actions
    assert 0 not in (env.real_actions()[0], batch.real_actions()[0, 0])
    with pytest.raises(pigpen.InputError, match=rf"action 0 \({names[env.real_actions()[0]]}\)"):
        env.step(0)
    with pytest.raises(pigpen.InputError, match=rf"action 0 \({names[batch.real_actions()[0, 0]]}"):
        batch.step([0])
