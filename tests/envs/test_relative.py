"""The relative encoding: one to one, blind to names, and no more revealing than the cards."""

import gymnasium
import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import get_game
from tests.envs.helpers import positions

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


def relative_encoding(game, memory):
    return get_encoding(game, "relative", memory)


def renamed(game, memory, observations, names):
    """The observations in which action `names[row, a]` has taken the place of action `a`."""
    fields = pigpen.decode(game, observations, memory)
    for name in fields.keys() & relative_encoding(get_game(game), memory).RELABELLED:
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
    assert np.array_equal(encoding.to_cards(relative, masks)[0], renamed(game, memory, seen, real))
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
