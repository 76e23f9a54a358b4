"""A variant of Buta no Shippo agrees with itself, and what cannot follow it refuses it."""

import json
from pathlib import Path

import numpy as np
import pettingzoo
import pytest
from pydantic import Field as Option

import pigpen
from pigpen import InputError
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.buta.variant import buta_variant
from pigpen.envs.layout import Field
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.buta.options import ButaRules, HouseRules
from pigpen.games.buta.rules import FLIP, give_turn
from pigpen.play import save_replay

pytestmark = [
    pytest.mark.usefixtures("my_games"),
    pytest.mark.filterwarnings("error::numba.NumbaWarning"),
]

SMALL = {"players": 2, "suits": 3, "ranks": 3}
AS, KS, QS, AH, KH, QH, AD, KD, QD = 0, 1, 2, 13, 14, 15, 26, 27, 28
# Seat 1 takes two cards with the ace among them, and then seat 0 takes three.
TAIL = [AS, KS, QH, KD, QD, AH, QS, KH, AD]


def flip_through(**options):
    """Play TAIL. Return the environment, and each seat's rewards and last observation."""
    env = pettingzoo.make("aec", "pigpen/heavy_ace-v0", render_mode="ansi", **SMALL, **options)
    env.reset(seed=0, options={"tail": TAIL, "first": 0})
    rewards = np.zeros(2)
    for _ in TAIL:
        env.step(FLIP)
        rewards += [env.rewards[agent] for agent in env.possible_agents]
    seen = [pigpen.decode("heavy_ace", env.observe(agent)) for agent in env.possible_agents]
    return env, rewards.tolist(), seen


@pytest.mark.parametrize(
    ("ace_points", "scores", "places", "shares"),
    [(1, [3, 2], [2, 1], [0, 1]), (2, [3, 3], [1, 1], [0.5, 0.5]), (6, [3, 7], [1, 2], [1, 0])],
)
def test_wins_places_and_observations_follow_the_score(ace_points, scores, places, shares):
    env, _, seen = flip_through(ace_points=ace_points)
    match = env.unwrapped.match
    view = match.view(None)
    assert (view["counts"], view["scores"], view["places"]) == ([3, 2], scores, places)
    assert match.win_shares() == shares
    assert [one["scores"].tolist() for one in seen] == [
        [*scores, 0, 0, 0],
        [*scores[::-1], 0, 0, 0],
    ]
    assert [one["ace_points"] for one in seen] == [ace_points] * 2
    assert seen[1]["hand"].nonzero()[0].tolist() == [AS, KS]
    assert env.state()[:6].tolist() == [*scores, 0, 0, 0, ace_points]


@pytest.mark.parametrize(
    ("reward", "paid"), [("place", [1, -1]), ("win", [0.5, -0.5]), ("cards", [-3 / 52, -7 / 52])]
)
def test_rewards_follow_the_score(reward, paid):
    assert flip_through(reward=reward)[1] == pytest.approx(paid)


def test_the_rendering_and_the_statistics_follow_the_score():
    env, _, _ = flip_through()
    assert "2nd, 2 cards, 7 points" in env.render()
    assert "player_0 won. player_1 lost." in env.render()
    game, match = get_game("heavy_ace"), env.unwrapped.match
    assert game.renderer().picture(match.view(None), match.table).mode == "RGB"
    tallies = game.statistics.tallies(match.states, np.array([1]), np.zeros(1))
    hits = {(tally.figure, tally.key): tally.hits.sum() for tally in tallies}
    assert hits["turn_order_score", "2"] == 7


def test_the_simple_cpus_move_as_in_the_plain_game():
    plain, variant = (
        Match(game, game.rules.parse({"jokers": 2}), seed=3)
        for game in (BUTA, get_game("heavy_ace"))
    )
    names = "flip", "random", "safe", "tips"
    while not plain.over:
        (seat,) = plain.acting
        chances = []
        for match in plain, variant:
            observation, mask = match.observe(seat, "seen")
            cpu = pigpen.load_agent(names[seat], match.game.id)
            chances.append(cpu.probabilities([observation], [mask])[0])
        np.testing.assert_array_equal(*chances)
        for match in plain, variant:
            match.step({seat: chances[0].argmax()})
    assert variant.over


@pytest.mark.slow
def test_with_a_light_ace_it_is_the_plain_game(pigpen_command):
    def win_rate(*flags):
        return json.loads(pigpen_command("bench", "tips", "--games", 400, "--json", *flags).out)[
            "win_rate"
        ]

    plain = win_rate()
    assert win_rate("--game", "heavy_ace", "--ace-points", 1) == plain
    assert win_rate("--game", "heavy_ace") != plain


@pytest.mark.parametrize("encoding", ["relative", "suits"])
def test_encodings_that_cannot_tell_the_ace_apart_are_refused(encoding):
    with pytest.raises(InputError, match="choose from cards"):
        pigpen.make_batch("heavy_ace", 1, encoding=encoding, match="suit")


@pytest.mark.parametrize("name", ["champion", "search", "perfect", "memory-gru"])
def test_the_cpus_that_know_only_the_plain_game_are_refused(name):
    with pytest.raises(InputError, match=f"unknown agent '{name}'"):
        pigpen.load_agent(name, "heavy_ace")
    with pytest.raises(InputError, match="plays Buta no Shippo"):
        pigpen.load_agent(pigpen.load_agent(name, "buta"), "heavy_ace")


def test_the_solver_and_the_review_refuse_it(refusal):
    with pytest.raises(InputError, match="ace_points"):
        pigpen.solve(ace_points=6)
    with pytest.raises(InputError, match="heavy ace"):
        pigpen.solve(agent=pigpen.load_agent("safe", "heavy_ace"))
    save_replay(flip_through()[0], "game.json")
    assert "heavy ace" in refusal("review", "game.json")


@pytest.mark.slow
def test_it_trains_with_ppo_but_neither_with_td_nor_for_the_web(pigpen_command, refusal):
    Path("td.toml").write_text('game = "heavy_ace"\nalgorithm = "td"\nsteps = 1000')
    assert "'td'" in refusal("train", "td.toml", "--out", "td")

    Path("ppo.toml").write_text('game = "heavy_ace"\nsteps = 1000\nppo = { n_envs = 16 }')
    ran = pigpen_command("train", "ppo.toml", "--out", "run")
    assert ran.status == 0, ran.err
    assert pigpen.load_agent("run").trained_tables()[0].ace_points == 6
    assert "web" in refusal("export", "run", "--web", "site")
    assert not Path("site").exists()


@kernel
def reverse_after_a_take(game):
    if game.last_taken:
        game.variables[0] = 1 - game.variables[0]
    if game.variables[0]:
        give_turn(game, (game.last_seat - 1) % game.players)


@pytest.mark.slow
def test_a_house_rule_can_change_whose_turn_it_is():
    reversed_ = Field("reversed", 1, 1, "1 while play goes to the right.")
    game = buta_variant(
        name="reverse", version=0, title="R", after_turn=reverse_after_a_take, variables=[reversed_]
    )
    match = Match(game, game.rules.parse(SMALL | {"players": 3}), 0, {"tail": TAIL, "first": 0})
    movers, shown = [], []
    while not match.over:
        movers += match.acting
        shown.append(game.layout.decode(match.observe(0, "table")[0], "table")["reversed"])
        match.step({movers[-1]: FLIP})
    assert movers == [0, 1, 0, 2, 1, 2, 0, 1, 2]
    assert shown == [0, 0, 1, 1, 1, 0, 0, 0, 0]
    assert "recent" not in game.layout.memories


@kernel
def double(game, seat):
    return 2 * count(game.hands[seat])


@pytest.mark.slow
def test_a_score_beyond_the_highest_is_an_error():
    game = buta_variant(name="double", version=0, title="D", score=double, highest_score=3)
    match = Match(game, game.rules.parse(SMALL), 0, {"tail": TAIL, "first": 0})
    match.step({0: FLIP})
    with pytest.raises(ValueError, match="highest_score, 3"):
        match.step({1: FLIP})


class Unbounded(HouseRules):
    points: int = 6


class Taken(HouseRules):
    top: int = Option(1, ge=0, le=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": ButaRules}, "subclass of HouseRules"),
        ({"rules": Unbounded}, "'points' must be a bool, or an int"),
        ({"rules": Taken}, "'top' is taken"),
        ({"variables": [Field("counts", 1, 1, "")]}, "'counts' is taken"),
        ({"variables": [Field("marks", 2, 1, "")]}, "must be one number"),
        ({"highest_score": 128}, "from 1 to 127"),
    ],
)
def test_what_agents_could_not_observe_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        buta_variant(name="mine", version=0, title="Mine", **arguments)
