import json
import re
from collections import Counter

import numpy as np
import pytest

import pigpen
from benchmarks import review as benchmark
from pigpen import InputError, Position
from pigpen.agents.exported import ExportedAgent
from pigpen.arena.buta.review import estimates, game
from pigpen.arena.buta.review.coach import move_values
from pigpen.arena.buta.review.estimates import LAST_CARDS, ModelEstimates
from pigpen.arena.buta.review.habits import HABITS, habit_of
from pigpen.arena.buta.review.judge import Judge, estimating, judge_for
from pigpen.arena.buta.review.outcomes import chances_with_best_moves, results_of_flipping
from pigpen.arena.buta.review.reasons import WHY_TAKE
from pigpen.arena.buta.review.result import Review
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.envs.registry import get_game
from pigpen.envs.replay import replay_json, replay_steps
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.cards import FIRST_JOKER, NAMES
from pigpen.play import save_replay
from pigpen.solver.buta.states import rebuild

SOLVED = ButaRules.parse({"players": 2, "match": "suit", "ranks": 3})
UNSOLVED = ButaRules.parse({"players": 3, "ranks": 4, "jokers": 2})


@pytest.fixture(scope="module", autouse=True)
def small_searches():
    """These tests are about the accounts. `test_review_search.py` has searches of the full size."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(estimates, "_NODES_IN_LAST_CARDS", 6)
        patch.setattr(estimates, "_NODES_FOR_A_CLOSE_LOOK", 12)
        yield


@pytest.fixture(scope="module")
def champion():
    return pigpen.load_agent("champion", "buta")


@pytest.fixture(scope="module")
def lost(champion):
    """A game on Hard that a player of safe cards loses with a mistake, and its review."""
    records = (play(benchmark.TABLE, ["safe", *[champion] * 3], seed) for seed in range(20))
    reviews = ((record, pigpen.review(record, champion)) for record in records)
    return next(
        (record, review)
        for record, review in reviews
        if review["seats"][0]["result"] == 0 and review["seats"][0]["habits"]
    )


def play(rules, agents, seed):
    return benchmark.play(rules, [pigpen.load_agent(one, "buta") for one in agents], seed)


def running_states(record):
    return np.concatenate([match.states.copy() for match in replay_steps(record) if not match.over])


def adds_up(review):
    assert review.keys() == Review.__annotations__.keys()
    seats = review["seats"]
    for seat in seats:
        assert review["fair_share"] + seat["luck"] + seat["skill"] == pytest.approx(seat["result"])
        own = [one for one in review["mistakes"] if one["seat"] == seat["seat"]]
        habits = seat["habits"]
        assert Counter(one["habit"] for one in own) == {
            one["habit"]: one["moves"] for one in habits
        }
        assert -seat["own_moves"] == pytest.approx(sum(one["cost"] for one in own))
        assert -seat["own_moves"] == pytest.approx(sum(one["cost"] for one in habits))
        explained = seat["own_moves"] + seat["by_others"]
        assert explained + seat["unexplained"] == pytest.approx(seat["skill"])
        assert habits == sorted(habits, key=lambda one: -one["cost"])
    assert review["mistakes"] == sorted(review["mistakes"], key=lambda one: -one["cost"])
    for one in review["mistakes"]:
        assert 0 < one["cost"] <= review["win_chances"][one["turn"] - 1][one["seat"]] <= 1
        assert (one["why"] == WHY_TAKE) == (one["better"] in one["position"]["matching"])
    assert sum(seat["luck"] for seat in seats) == pytest.approx(0, abs=1e-5)
    assert np.sum(review["win_chances"], axis=1) == pytest.approx(1, abs=1e-5)
    assert review["win_chances"][-1] == [seat["result"] for seat in seats]
    assert len(review["win_chances"]) == len(review["moves"]) + 1
    return json.loads(json.dumps(review, allow_nan=False)) == review


@pytest.mark.parametrize("rules", [SOLVED, SOLVED.changed({"match": "suit_or_rank", "suits": 2})])
def test_exact_skill_is_the_opponents_mistakes_less_ones_own(rules):
    found = 0
    for seed in range(8):
        review = pigpen.review(play(rules, ["random", "safe"], seed))
        assert (review["exact"], review["estimated_by"]) == (True, None)
        assert adds_up(review)
        costs = [one["cost"] for one in review["mistakes"]]
        assert review["seats"][0]["unexplained"] == pytest.approx(0, abs=0.002)
        given = sum(one["cost"] * (1 if one["seat"] else -1) for one in review["mistakes"])
        assert review["seats"][0]["skill"] == pytest.approx(given, abs=0.002)
        flips = sum(one["luck"] * (-1 if one["seat"] else 1) for one in review["moves"])
        opening = review["win_chances"][0][0] - 0.5
        assert review["seats"][0]["luck"] == pytest.approx(opening + flips, abs=0.002)
        found += len(costs)
    assert found


def test_perfect_players_make_no_mistakes_and_the_result_is_luck():
    review = pigpen.review(play(SOLVED, ["perfect"] * 2, seed=1))
    assert review["mistakes"] == []
    assert [seat["skill"] for seat in review["seats"]] == pytest.approx([0, 0], abs=0.002)
    opener = review["moves"][0]["seat"]
    assert review["win_chances"][0][opener] == pytest.approx(0.47413, abs=1e-4)


def test_a_kept_solution_is_used_and_one_of_another_table_is_refused(tmp_path):
    pigpen.solve(match="suit", suits=4, ranks=4, keep=tmp_path / "kept")
    record = play(SOLVED.changed({"ranks": 4}), ["random", "safe"], 0)
    assert pigpen.review(record, keep=tmp_path / "kept") == pigpen.review(record)
    other = play(SOLVED.changed({"ranks": 13}), ["safe", "safe"], 0)
    with pytest.raises(InputError, match="holds the solution for"):
        pigpen.review(other, keep=tmp_path / "kept")
    with pytest.raises(InputError, match="needs a kept solution"):
        pigpen.review(other, "perfect")


def test_a_lost_game_names_no_move_within_the_champions_error(lost, champion):
    record, review = lost
    assert (review["exact"], review["estimated_by"], review["untrained"]) == (False, "champion", [])
    assert adds_up(review)
    assert (review["certainty"], review["model_hash"]) == ("estimate", champion.model_hash)
    costs = {one["turn"]: one["cost"] for one in review["mistakes"]}
    for move, match in zip(review["moves"], replay_steps(record), strict=False):
        observation, mask = match.observe(move["seat"], "perfect")
        own = champion.win_chances([observation], [mask])[0, :, 0]
        cost = own.max() - own[move["action"]]
        if cost > 0.019 or match.view(0)["tail_size"] <= LAST_CARDS:
            continue  # These are searched.
        shown = review["win_chances"][move["turn"] - 1][move["seat"]]
        assert shown == pytest.approx(own.max(), abs=1e-4)
        assert move["turn"] not in costs
    assert min(costs.values()) > 0.02


def test_the_coach_and_the_review_agree_on_large_mistakes(champion):
    record = play(benchmark.TABLE, ["flip", "safe", "safe", "safe"], 0)
    review = pigpen.review(record, champion)
    large = [one for one in review["mistakes"] if one["cost"] > 0.05]
    assert large
    for mistake in large[:2]:
        advice = move_values(before(review, mistake["turn"]), champion)
        moves = advice["moves"]
        (played,) = (move for move in moves if move["action"] == mistake["action"])
        chart = review["win_chances"][mistake["turn"] - 1][mistake["seat"]]
        assert (advice["exact"], advice["seat"]) == (False, mistake["seat"])
        assert max(move["win_chance"] for move in moves) == pytest.approx(chart, abs=1e-4)
        assert played["win_chance"] == pytest.approx(chart - mistake["cost"], abs=1e-4)
        assert (played["mistake"], moves[0]["action"]) == (True, mistake["better"])


def test_each_seat_gets_its_own_estimate_whoever_moves(champion):
    """Before the last card nothing is left to estimate."""
    for seed in range(6):
        record = play(UNSOLVED, ["flip"] * 3, seed)
        values = estimating(champion, UNSOLVED).values(running_states(record)[-1:])
        *_, end = replay_steps(record)
        assert values[0, FLIP] == pytest.approx(end.win_shares(), abs=1e-5)


def test_an_estimate_that_is_right_leaves_nothing_unexplained():
    record, solved = play(SOLVED, ["random", "random"], 0), judge_for(SOLVED)
    exact, estimate = pigpen.review(record), game.review_by(Judge(solved.values, "oracle"), record)
    assert exact["mistakes"]
    for found, wanted in zip(estimate["seats"], exact["seats"], strict=True):
        assert found["luck"] == pytest.approx(wanted["luck"], abs=0.001)
        assert found["unexplained"] == pytest.approx(0, abs=0.001)


def test_an_estimates_last_digit_does_not_pick_the_winner_for_a_hopeless_seat():
    states = np.zeros(1, BUTA.state)
    UNSOLVED.write(states)
    states["acting"], states["hands"][0, 0] = 1, 1  # Seat 0 is to move, and holds card 0.
    values = np.full((1, FLIP + 1, 3), np.nan)
    values[0, 0], values[0, FLIP] = [0.0002, 0.9998, 0], [0.0001, 0, 0.9999]
    chances = chances_with_best_moves(states, values)
    assert chances[0] == pytest.approx([0.0002, 0.4999, 0.4999], abs=1e-4)


def test_a_model_of_suits_with_loose_shares_values_every_card(champion, monkeypatch):
    def loose(self, observations, masks):
        chances = np.zeros((len(masks), FLIP + 1, 5), np.float32)
        chances[:, 0], chances[:, 13] = [0.3, 0.1, 0, 0, 0], [0.2, 0.8, 0, 0, 0]
        return chances

    monkeypatch.setattr(ExportedAgent, "win_chances", loose)
    position = Position.start(players=2, match="suit", after_take="again")
    for card in 0, 1, 13, 14, 15, 39, 26:
        position = position.after(FLIP, card)
    assert position.legal_actions() == [0, 1, FLIP]
    state = rebuild(position.observation(position.mover)["observation"][None])
    values = ModelEstimates(champion, 2).without_search(state)
    assert values[0, [0, 1, FLIP], 0] == pytest.approx([0.75, 0.75, 0.5])


@pytest.mark.parametrize(
    ("played", "better", "pile_size", "habit"),
    [
        (FLIP, 13, 3, "needless_flip"),
        (13, FLIP, 3, "needless_shed"),
        (13, 26, 3, "wrong_suit"),
        (13, 14, 3, "wrong_rank"),
        (13, 0, 5, "small_pile_left"),
        (FLIP, 0, 6, "large_pile_left"),
        (0, FLIP, 3, "needless_take"),
        (FIRST_JOKER, 13, 3, "joker"),
        (FLIP, FIRST_JOKER + 1, 3, "joker"),
    ],
)
def test_each_kind_of_mistake_has_its_habit(played, better, pile_size, habit):
    assert habit_of({"matching": [0], "pile_size": pile_size}, played, better) == habit
    assert habit in HABITS


def test_the_estimated_luck_of_a_flip_has_a_mean_of_zero(champion):
    seen, rest = [0, 1, 2, 13, 26, 27, 39, 14, 15, 40, 52, 28, 16], [3, 29, 41, 42, 53]
    lucks = []
    for first in range(len(rest)):
        deal = {"tail": seen + rest[first:] + rest[:first], "first": 0}
        record = Record(BUTA, UNSOLVED, 0, deal, moves=[FLIP] * (len(seen) + 1))
        lucks.append(pigpen.review(record, champion)["moves"][-1]["luck"])
    assert np.mean(lucks) == pytest.approx(0, abs=1e-6)
    assert np.ptp(lucks) > 0.01


def test_a_game_without_decisions_is_all_luck():
    rules = UNSOLVED.changed({"preset": "standard"})
    review = pigpen.review(play(rules, ["flip"] * 3, seed=0))
    assert adds_up(review)
    assert (review["estimated_by"], review["untrained"]) == ("flip", [])
    assert review["mistakes"] == []
    assert [seat["skill"] for seat in review["seats"]] == pytest.approx([0] * 3)


def test_shuffling_finds_the_win_chances_of_a_table_without_a_hand():
    rules = ButaRules.parse({"players": 2, "preset": "standard", "suits": 3, "ranks": 3})
    record = play(rules, ["flip"] * 2, seed=0)
    exact = np.array(pigpen.review(record)["win_chances"][:-1])
    assert np.ptp(exact) > 0.5
    assert results_of_flipping(running_states(record))[:, :2] == pytest.approx(exact, abs=0.025)


@pytest.mark.parametrize("hand", [True, False])
def test_an_unfinished_game_gives_nothing_away_of_the_tail(champion, hand):
    reviews = []
    for rest in [13, 14, 26, 27, 39, 40, 41], [41, 40, 39, 27, 26, 14, 13]:
        tail = [0, 1, 2, 3, 15, 16, 28, 29, 42, 52, 53, *rest]
        match = Match(BUTA, UNSOLVED.changed({"hand": hand}), rest[0], {"tail": tail, "first": 0})
        for _ in range(9):
            match.move([FLIP])
        reviews.append(pigpen.review(match.record, champion))
    assert reviews[0] == reviews[1]
    assert adds_up(reviews[0])
    assert not reviews[0]["over"]


@pytest.mark.parametrize(
    "rules",
    [SOLVED, UNSOLVED, UNSOLVED.changed({"hand": False})],
    ids=["exact", "estimated", "no hand"],
)
def test_an_empty_and_a_truncated_game_add_up(rules, champion):
    assert adds_up(pigpen.review(Record(BUTA, rules, seed=0), champion))
    short = rules.changed({"max_turns": 8})
    review = pigpen.review(Record(BUTA, short, seed=0, moves=[FLIP] * 8), champion)
    assert adds_up(review)
    assert review["truncated"]
    assert review["win_chances"][-1] == [rules.fair_share] * rules.players


def test_a_persons_flip_of_a_chosen_card_is_a_flip():
    match = Match(BUTA, SOLVED, 0, {"first": 0}, people=[0])
    match.move([FLIP_AT + 5])
    review, card = pigpen.review(match.record), match.view(0)["top"]
    assert [seat["person"] for seat in review["seats"]] == [True, False]
    move = review["moves"][0]
    assert (move["action"], move["card"], move["name"]) == (FLIP, card, f"flip {NAMES[card]}")


@pytest.mark.parametrize("agent", ["safe", "champion-v1", "search:model=champion-v0"])
def test_an_agent_without_win_chances_is_told_so_unless_the_table_is_solved(
    refusal, tmp_path, agent
):
    save_replay(play(UNSOLVED, ["safe"] * 3, 0), path := tmp_path / "game.json")
    said = refusal("review", path, "--agent", agent)
    assert f"{agent.split('=')[-1]} gives no win chances" in said
    assert "the output win_chances" in said
    assert pigpen.review(play(SOLVED, ["safe"] * 2, 0), agent)["exact"]


def test_the_command_and_the_function_agree_on_a_file_and_its_data(pigpen_command, tmp_path):
    record, path = play(UNSOLVED, ["random", "safe", "tips"], 0), tmp_path / "game.json"
    save_replay(record, path)
    review = json.loads(pigpen_command("review", path, "--json").out)
    assert review["estimated_by"] == "champion"
    assert review == pigpen.review(path) == pigpen.review(json.loads(replay_json(record)))
    assert review == pigpen.review(str(path), "search")


def test_an_untrained_models_figures_are_guesses_that_blame_nobody(pigpen_command, tmp_path):
    untrained = UNSOLVED.changed({"ranks": 5})
    save_replay(play(untrained, ["random"] * 3, 0), path := tmp_path / "game.json")
    review = pigpen.review(path)
    assert adds_up(review)
    assert (review["certainty"], review["untrained"]) == ("guess", ["champion"])
    assert review["mistakes"] == []
    assert {(seat["own_moves"], seat["by_others"]) for seat in review["seats"]} == {(0, 0)}
    assert min(doubt["cost"] for doubt in review["doubts"]) >= 0.1

    text = pigpen_command("review", path, "--turns").out
    assert "only guesses" in text
    assert not re.search("Cost|Luck|points", text)
    # Only the results are exact figures, once in their own table and once after the last turn.
    assert len(re.findall(r"\d\.\d%", text)) == 2 * UNSOLVED.players

    moves = move_values(before(review, review["doubts"][0]["turn"]))["moves"]
    assert not any(move["mistake"] for move in moves)
    assert all(re.fullmatch("~[1-9]0%", move["shown"]) for move in moves)


def test_the_others_blunders_are_not_shown_as_a_players_own(pigpen_command, tmp_path):
    save_replay(play(SOLVED, ["perfect", "random"], 0), path := tmp_path / "game.json")
    seat = pigpen.review(path)["seats"][0]
    assert seat["own_moves"] == 0
    assert seat["by_others"] > 0.1
    text = " ".join(pigpen_command("review", path).out.split())
    assert "Luck Own moves Others' moves" in text
    assert f"seat 0 {100 * seat['luck']:+.1f} +0.0 {100 * seat['by_others']:+.1f}" in text
    assert "skill" not in text.lower()


def test_the_text_lists_moves_in_order_of_cost_and_adds_up_the_habits(
    lost, pigpen_command, tmp_path
):
    record, review = lost
    save_replay(record, path := tmp_path / "game.json")
    text = " ".join(pigpen_command("review", path).out.split())
    assert "as champion sees it" in text
    assert "±" not in text
    listed = text[text.index("Costliest moves") :].split("Luckiest")[0]
    places = [listed.find(f" {one['turn']} seat {one['seat']} ") for one in review["mistakes"]]
    assert [place for place in places if place > 0] == sorted(set(places) - {-1})
    assert places[[one["seat"] for one in review["mistakes"]].index(0)] > 0
    worst = review["mistakes"][0]
    assert re.search(rf"Turns? {worst['turn']}(, \d+)*: {re.escape(worst['why'])}", text)
    habit = review["seats"][0]["habits"][0]
    assert f"{habit['name']} {-100 * habit['cost']:.1f}" in text


def test_the_text_shows_the_costliest_move_and_every_turn(pigpen_command, tmp_path):
    save_replay(play(SOLVED, ["random", "random"], 0), path := tmp_path / "game.json")
    review, text = pigpen.review(path), pigpen_command("review", path, "--turns").out
    lines, worst = [" ".join(line.split()) for line in text.splitlines()], review["mistakes"][0]
    start = f"{worst['turn']} seat {worst['seat']} {worst['name']}"
    taking = " to take it" if worst["why"] == WHY_TAKE else ""
    end = f"{worst['better_name']}{taking} {100 * worst['cost']:.1f}"
    assert any(line.startswith(start) and line.endswith(end) for line in lines)
    assert "{} {:.1%} {:.1%}".format(start, *review["win_chances"][worst["turn"]]) in lines
    assert lines[0].startswith("Buta no Shippo (pigpen/buta-v1), 2 players")
    assert lines[1].startswith("The win chances are exact")


def test_what_cannot_be_reviewed_is_refused(refusal, tmp_path, monkeypatch, champion):
    pig = get_game("pig")
    save_replay(Record(pig, pig.rules.parse({}), 0), tmp_path / "pig.json")
    assert "only Buta no Shippo" in refusal("review", tmp_path / "pig.json")
    assert "none.json" in refusal("review", tmp_path / "none.json")
    record = play(UNSOLVED, ["safe"] * 3, 0)
    save_replay(record, tmp_path / "game.json")
    assert "unknown agent" in refusal("review", tmp_path / "game.json", "--agent", "champio")
    monkeypatch.setattr(champion, "stateful", True)
    with pytest.raises(InputError, match="remembers earlier turns"):
        pigpen.review(record, champion)
    with pytest.raises(InputError, match="not a Pigpen replay"):
        pigpen.review([54, 54])
    monkeypatch.setattr(game, "MAX_TURNS", 10)
    with pytest.raises(InputError, match="at most 10 turns"):
        pigpen.review(record)


def test_the_coach_values_each_legal_move_exactly_where_it_can():
    record = play(SOLVED, ["random", "random"], 0)
    worst = (review := pigpen.review(record))["mistakes"][0]
    advice = move_values(position := before(review, worst["turn"]))
    assert (advice["exact"], advice["estimated_by"], advice["seat"]) == (True, None, worst["seat"])
    moves = {move["action"]: move for move in advice["moves"]}
    assert sorted(moves) == position.legal_actions()
    best, played = advice["moves"][0], moves[worst["action"]]
    assert (best["action"], best["mistake"], played["mistake"]) == (worst["better"], False, True)
    highest = max(move["win_chance"] for move in advice["moves"])
    assert highest - played["win_chance"] == pytest.approx(worst["cost"])


def before(review, turn):
    position = Position.start(review["moves"][0]["seat"], **review["rules"])
    for move in review["moves"][: turn - 1]:
        position = position.after(move["action"], move["card"] if move["action"] == FLIP else None)
    return position
