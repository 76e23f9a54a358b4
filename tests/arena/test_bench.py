import json
import re

import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen.arena import rounds
from pigpen.arena.stats.intervals import margin
from pigpen.envs.registry import get_game
from tests.arena.helpers import shrink_suite
from tests.arena.policies import Counter, Staller, Stubborn


@pytest.mark.parametrize(
    ("game", "agent", "share"), [("buta", "safe", 0.25), ("pig", "greedy", 0.5)]
)
def test_an_agent_among_its_own_kind_wins_exactly_a_fair_share(game, agent, share):
    result = pigpen.evaluate(agent, game, games=101)
    assert (result["games"], result["deals"]) == (104, 26)
    assert result["win_rate"] == pytest.approx(share) == result["fair_share"]
    assert result["win_rate_ci"][0] < share < result["win_rate_ci"][1]


def test_the_arena_scores_what_the_environment_would():
    """The same deals and seats, one game at a time through PettingZoo."""
    env, total = (
        pettingzoo.make(
            "aec", "pigpen/buta-v1", encoding="cards", players=3, reward="win", ranks=4
        ),
        0,
    )
    for seed in rounds.deal_seeds(7, range(20)).tolist():
        for seat in env.possible_agents:
            env.reset(seed=seed)
            for name in env.agent_iter():
                seen, reward, ended, truncated, _ = env.last()
                total += (reward + 1 / 3) * (name == seat and ended)
                own = seen["action_mask"].argmax() if name == seat else 54
                env.step(None if ended or truncated else own)
    result = pigpen.evaluate(Staller(), "buta", "flip", 60, 7, players=3, ranks=4)
    assert result["win_rate"] == pytest.approx(total / 60)


def test_opponents_keep_their_order_round_the_table():
    game, names = get_game("buta"), ("flip", "safe", "random")
    agents = [pigpen.load_agent(name, "buta") for name in names]
    table, seeds = game.rules.parse({"players": 3}), rounds.deal_seeds(0, range(30))
    played, shifted = (
        rounds.play_round(game, table, agents, np.array(lineup), seeds).shares.sum(axis=1)
        for lineup in ([0, 1, 2], [1, 2, 0])
    )
    assert np.roll(played, -1, axis=1) == pytest.approx(shifted)
    result = pigpen.evaluate("safe", "buta", ["random", "flip"], 90, players=3)
    assert result["win_rate"] == pytest.approx(played[:, 1].mean() / 3)


@pytest.mark.parametrize(("game", "agent"), [("buta", "tips"), ("pig", "balanced")])
def test_the_result_depends_on_the_seed_and_not_on_batching(game, agent, monkeypatch):
    whole = pigpen.evaluate(agent, game, games=400, seed=3)
    monkeypatch.setattr(rounds, "GAMES_AT_ONCE", 52)
    pieces = pigpen.evaluate(agent, game, games=400, seed=3)
    assert pieces["win_rate_ci"] == pytest.approx(whole["win_rate_ci"])
    assert pigpen.evaluate(agent, game, games=400, seed=4)["win_rate"] != whole["win_rate"]


def test_pigs_figures_match_the_reference():
    result = pigpen.evaluate("balanced", "pig", "greedy", 40_000)
    assert list(result["deal_loss_rate"]) == list(result["deal_loss_rate_ci"]) == ["4", "3"]
    assert result["deal_loss_rate"]["4"] == pytest.approx(0.211, abs=0.007)
    assert result["void_rate"] < 0.001


def test_pigs_figures_count_only_the_deals_that_the_agent_was_in():
    result = pigpen.evaluate("greedy", "pig", games=500, players=5, word="PIG")
    assert result["deal_loss_rate"] == pytest.approx({"5": 1 / 5, "4": 1 / 4, "3": 1 / 3})
    three = pigpen.evaluate("greedy", "pig", games=300, players=3)
    assert three["first_four_rate"] == pytest.approx(1 / 3)


def test_void_deals_are_counted_and_have_no_loser():
    result = pigpen.evaluate(
        Stubborn(), "pig", Stubborn(), 3, players=3, max_cycles=400, time_up="void"
    )
    assert (result["void_rate"], result["deal_loss_rate"], result["truncated"]) == (1, {}, 3)
    assert result["first_four_rate"] is None
    assert result["win_rate"] == pytest.approx(2 / 3)


def test_a_table_without_decisions_shows_the_effect_of_turn_order(pigpen_command):
    result = pigpen.evaluate("flip", "buta", games=40_000, preset="standard")
    for place, reference in enumerate([11.78, 12.42, 12.53, 12.69], 1):
        assert result["turn_order_cards"][str(place)] == pytest.approx(reference, abs=0.25)
    assert "turn order 4" in pigpen_command("bench", "flip", "--no-hand", "--games", 40).out
    assert "turn order" not in pigpen_command("bench", "flip", "--games", 40).out


def test_illegal_actions_are_counted_for_whoever_took_them():
    """Without a hand every turn is a flip, and a game has 52 turns."""
    own = pigpen.evaluate(Stubborn(), "buta", "flip", 40, hand=False)
    assert (own["illegal_actions"], own["opponent_illegal_actions"]) == (40 * 13, 0)
    theirs = pigpen.evaluate("flip", "buta", Stubborn(), 40, hand=False)
    assert (theirs["illegal_actions"], theirs["opponent_illegal_actions"]) == (0, 40 * 39)


def test_truncated_games_are_counted_and_drawn():
    result = pigpen.evaluate("safe", "buta", "flip", 40, max_turns=20)
    assert (result["truncated"], result["win_rate"]) == (40, 0.25)


def test_two_agents_are_compared_on_the_same_deals():
    result = pigpen.evaluate("safe", "buta", "tips", 400, compare="random")
    alone = pigpen.evaluate("random", "buta", "tips", 400)
    assert result["compare"].items() <= alone.items()
    assert result["difference"] == pytest.approx(result["win_rate"] - alone["win_rate"])
    assert 0 < result["difference_ci"][0] < result["difference"] < result["difference_ci"][1]
    assert pigpen.evaluate("tips", "buta", games=400, compare="tips")["difference"] == 0


def test_a_result_has_the_hash_of_every_model_in_it():
    first, second = (pigpen.load_agent(f"champion-v{n}", "pig").model_hash for n in (0, 1))
    result = pigpen.evaluate(
        "champion-v0", "pig", ["greedy", "champion-v1"], 3, compare="greedy", players=3
    )
    assert (result["model_hash"], result["compare"]["model_hash"]) == (first, None)
    assert result["vs_model_hash"] == result["compare"]["vs_model_hash"] == [None, second]


def test_precision_picks_enough_games_and_not_many_more():
    result = pigpen.evaluate("balanced", "pig", precision=0.005)
    assert 0.0045 < margin(result["win_rate"], result["win_rate_ci"]) <= 0.005
    paired = pigpen.evaluate("balanced", "pig", precision=0.02, compare="watcher")
    assert margin(paired["difference"], paired["difference_ci"]) <= 0.02


def test_the_command_prints_what_evaluate_returns(pigpen_command):
    ran = pigpen_command("bench", "watcher", "--players", 5, "--games", 50, "--seed", 2, "--json")
    assert json.loads(ran.out) == pigpen.evaluate("watcher", "pig", None, 50, 2, players=5)


def test_a_policy_that_prints_does_not_spoil_the_json(policies, pigpen_command):
    ran = pigpen_command("bench", "policies:chatty", "--games", 4, "--json")
    assert json.loads(ran.out)["agent"] == "policies:chatty"


def test_numpys_numbers_give_the_same_plain_result():
    def result(whole, real):
        rules = {"players": whole(3), "speed": real(0.75), "notice_busy": np.full(3, real(0.125))}
        sized = pigpen.evaluate("greedy", games=real(30), seed=whole(1), **rules)
        return json.dumps([sized, pigpen.evaluate("greedy", precision=real(0.5), **rules)])

    assert result(np.int16, np.float32) == result(int, float)


def test_every_rule_that_a_user_can_choose_is_a_flag(pigpen_command):
    shown = pigpen_command("bench", "--help").out.split()
    names = {name for game in ("buta", "pig") for name in get_game(game).rules.model_fields}
    assert {one for one in names if f"--{one.replace('_', '-')}" not in shown} == {
        "people_win_ties"
    }
    flags = "--time-up", "VOID", "--players", 3, "--speed", "0.5,0.6,0.7", "--games", 3, "--json"
    rules = json.loads(pigpen_command("bench", "greedy", *flags).out)["rules"]
    assert (rules["time_up"], rules["speed"]) == ("void", [0.5, 0.6, 0.7])


def test_one_agent_with_a_state_may_hold_every_seat():
    """Each seat keeps its own state, so it plays as separate copies do."""
    one, table = Counter(), {"games": 30, "players": 3, "ranks": 4}
    apart = pigpen.evaluate(Counter(), "buta", [Counter(), Counter()], **table)
    assert apart["vs"] == ["Counter #2", "Counter #3"]
    for same in (one, pigpen.load_agent(one, "buta")):
        assert pigpen.evaluate(same, "buta", same, **table) == apart | {"vs": ["Counter"] * 2}


@pytest.mark.parametrize(("suite", "agent"), [("buta-v1", "tips"), ("pig-v1", "balanced")])
def test_a_suites_score_is_the_mean_of_matchups_that_bench_can_repeat(
    suite, agent, pigpen_command, monkeypatch
):
    tables, opponents = ({"players": 3}, {"players": 4}), (agent, "random", "champion-v0")
    shrink_suite(monkeypatch, suite, deals=3, rules=tables, opponents=opponents)
    result = json.loads(pigpen_command("bench", agent, "--suite", suite, "--json").out)
    assert result["score"] == pytest.approx(np.mean([m["win_rate"] for m in result["matchups"]]))
    assert result == pigpen.evaluate(agent, suite=suite)
    for part in result["opponents"]:
        rates = [one["win_rate"] for one in result["matchups"] if one["vs"][0] == part["vs"]]
        assert part["win_rate_ci"][0] <= part["win_rate"] == pytest.approx(np.mean(rates))
    last = result["matchups"][-1]
    assert part["vs_model_hash"] == pigpen.load_agent("champion-v0", result["game"]).model_hash
    again = pigpen.evaluate(agent, None, last["vs"], last["games"], last["seed"], **last["rules"])
    assert last.items() <= again.items()
    shown = pigpen_command("bench", agent, "--suite", suite, "--compare", agent).out
    assert f"{agent} scores {result['score']:.1%}" in shown
    assert "do not tell them apart" in shown
    assert re.search(rf"All tables +champion-v0 +\S+ +{part['win_rate']:.1%}", shown)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--games", 0], "games must be a whole number from 1"),
        (["--games", 10**12], "100,000,000"),
        (["--precision", 0], "precision must be from"),
        (["--precision", "nan"], "precision must be from"),
        (["--precision", 0.1, "--games", 9], "not both"),
        (["--seed", -1], "seed must be"),
        (["--players", 9], "from 2 to 5"),
        (["--word", "PIG"], "unknown option 'word'"),
        (["--vs", "saef"], "did you mean 'safe'"),
        (["--vs", "safe", "--vs", "tips"], "one for each of the 3 other seats"),
        (["--vs", "policies:raises"], "agent 'policies:raises' raised RuntimeError"),
        (["--suite", "buta"], "did you mean 'buta-v1'"),
        (["--suite", "buta-v1", "--seed", 1, "--players", 2], "leave out seed, players"),
        (["--suite", "Buta-V0"], "use 'buta-v1'"),
        (["--suite", "pig-v0"], "use 'pig-v1'"),
        (["--suite", "buta-memory-v0"], "use 'buta-memory-v1', and measure the agent again"),
        (["--vs", "perfect"], "'perfect' cannot play at 4 players"),
        (["--people-win-ties"], "No such option"),
        (["--suite", "buta-v1", "--game", "pig"], "is for the game 'buta'"),
    ],
)
def test_bad_input_is_refused(arguments, cause, refusal, policies):
    assert cause in refusal("bench", "safe", *arguments)
