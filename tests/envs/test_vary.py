"""With `vary`, each game draws its table. The vector views are also in test_vector_parity.py."""

import copy

import gymnasium
import numpy as np
import pytest

import pigpen
from pigpen import InputError
from tests.envs.helpers import make_aec, pick_all, pick_by_hash, plain

VARIED = [
    ("buta", {"ranks": 3}, {"players": [2, 5], "jokers": [0, 2], "hand": [True, False]}),
    ("pig", {"episode": "deal"}, {"players": [3, 7], "pace": ["together", "free"]}),
]
in_each_game = pytest.mark.parametrize(("game", "fixed", "vary"), VARIED, ids=["buta", "pig"])


@in_each_game
def test_each_game_is_that_of_its_seed_at_its_table(game, fixed, vary):
    """So nothing is left over from a game at a larger table, and empty seats get nothing."""
    batch = pigpen.make_batch(game, 1, vary=vary, **fixed)
    step, visited = batch.reset(seed=0), []
    for _ in range(16):
        visited.append(batch.table_indices()[0])
        alone = pigpen.make_batch(game, 1, **batch.tables[visited[-1]])
        own = alone.reset(seed=int(batch.engine.states["seed"][0]))
        while not own.done[0]:
            assert plain((*step[:4], batch.state())) == plain((*own[:4], alone.state()))
            actions = pick_all(step.observations, step.masks)
            step, own = batch.step(actions), alone.step(actions)
            for wide, narrow in zip(step[4:7], own[4:7], strict=True):
                assert wide[0].tolist() == [*narrow[0], *[0] * (batch.players - alone.players)]
        assert step.done[0]
    assert batch.players == max(vary["players"])
    assert len(set(visited)) >= 4


def test_a_value_listed_twice_is_twice_as_likely():
    batch = pigpen.make_batch("buta", 6000, vary={"players": np.array([3, 2, 3])})
    players = pigpen.decode("buta", batch.reset(seed=0).observations)["players"]
    assert [table["players"] for table in batch.tables] == [3, 2]
    assert np.array_equal(players, 3 - batch.table_indices())
    assert (players == 3).mean() == pytest.approx(2 / 3, abs=0.02)


@in_each_game
def test_a_copy_plays_the_same_games(game, fixed, vary):
    batch = pigpen.make_batch(game, 6, vary=vary, **fixed)
    step = batch.reset(seed=3)
    twin, first = copy.deepcopy(batch), batch.table_indices()
    for _ in range(60):
        actions = pick_all(step.observations, step.masks)
        step = batch.step(actions)
        assert plain(step) == plain(twin.step(actions))
    assert (batch.table_indices() != first).any()


def test_a_smaller_table_takes_the_first_opponents():
    tables_met = set()

    def third_seat(observation, mask):
        tables_met.add(int(pigpen.decode("buta", observation)["players"]))
        return 54

    options = {"ranks": 3, "vary": {"players": [2, 3]}, "opponents": ["flip", third_seat]}
    envs = gymnasium.make_vec("pigpen/buta-v1", 8, **options)
    envs.reset(seed=0)
    endings = set()
    for _ in range(30):
        *_, terminated, _, infos = envs.step(np.full(8, 54))
        for shares, index in zip(
            *(infos[k][terminated] for k in ("win_shares", "table_index")), strict=True
        ):
            players = envs.tables[index]["players"]
            assert (len(shares), shares[:players].sum()) == (3, pytest.approx(1))
            endings.add(players)
    assert (tables_met, endings) == ({3}, {2, 3})


def test_a_single_game_is_shown_and_recorded_at_its_own_table():
    env = gymnasium.make("pigpen/pig-v1", vary={"word": ["", "HOG"]}, render_mode="ansi").unwrapped
    words = set()
    for seed in range(6):
        seen, info = env.reset(seed=seed)
        table = env.tables[info["table_index"]]
        alone = gymnasium.make("pigpen/pig-v1", render_mode="ansi", **table).unwrapped
        alone.reset(seed=seed)
        for one in env, alone:
            one.step(pick_by_hash(seen, info["action_mask"]))
        assert (env.render(), env.view(), env.record) == (
            alone.render(),
            alone.view(),
            alone.record,
        )
        words.add(table["word"])
    assert words == {"", "HOG"}


def test_a_fixed_deal_must_fit_every_table_whichever_is_drawn():
    batch = pigpen.make_batch("buta", 1, vary={"players": [2, *[4] * 99]})
    assert batch.reset(seed=0, options={"first": 1}).seats.tolist() == [1]
    assert batch.table_indices().tolist() == [1]
    with pytest.raises(InputError, match=r"first must .* 0 to 1, not 3 .*gives 2 players"):
        batch.reset(seed=0, options={"first": 3})


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"vary": ["players"]}, "must be a dict"),
        ({"vary": {"player": [2]}}, "did you mean 'players'"),
        ({"vary": {"memory": ["seen", "table"]}}, "only rules"),
        ({"vary": {"players": 3}}, "needs a list of values for players, not 3"),
        ({"vary": {"match": "suit"}}, "needs a list"),
        ({"vary": {"players": []}}, "needs a list"),
        ({"vary": {"players": {2, 3}}}, "needs a list"),
        ({"vary": {"players": [2, 9]}}, "from 2 to 5, not 9"),
        ({"vary": {"players": [2, 5]}, "ranks": 2}, r"deck size .*where vary gives players=5"),
        ({"vary": {"players": [2, 3]}, "players": 2}, "both fixed at 2 and varied"),
        ({"vary": {"max_turns": range(60, 660), "jokers": [0, 2]}}, "1,200 combinations.* 1,000"),
        ({"vary": {"jokers": [0, 2]}, "match": "suit", "encoding": "suits"}, "and jokers=2"),
        ({"vary": {"players": [2, 4]}, "opponents": ["safe"] * 2}, "each of the 3 other seats"),
        (
            {"vary": {"players": [2, 3]}, "ranks": 2, "opponents": "perfect"},
            "'perfect' cannot play at 3 players",
        ),
    ],
)
def test_a_bad_vary_is_refused(options, says):
    with pytest.raises(InputError, match=says):
        gymnasium.make_vec("pigpen/buta-v1", 2, **options)


def test_pettingzoo_names_the_calls_that_take_vary():
    with pytest.raises(InputError, match="make_batch"):
        make_aec("buta", vary={"players": [2, 3]})
