import json

import numpy as np
import pytest

import pigpen
from benchmarks.review import play, played_out
from pigpen import InputError, Position
from pigpen.arena.buta.review import game, value_network
from pigpen.arena.buta.review.coach import move_values
from pigpen.arena.buta.review.estimate import EstimatingJudge
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.envs.registry import get_game
from pigpen.envs.replay import replay_json
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.cards import NAMES
from pigpen.play import save_replay

SOLVED = ButaRules.parse({"players": 2, "match": "suit", "ranks": 3})
UNSOLVED = ButaRules.parse({"players": 3, "ranks": 4, "jokers": 2})
SAFE = pigpen.load_agent("safe", "buta")  # One object, so that each table is fitted once.


@pytest.fixture(autouse=True)
def small_fits(monkeypatch):
    """Fit on fewer games, which is enough for the small decks of these tests."""
    monkeypatch.setattr(value_network, "_GAMES", 1024)
    monkeypatch.setattr(value_network, "_UPDATES_AN_EPOCH", 60)


def adds_up(review):
    seats = review["seats"]
    for seat in seats:
        assert review["fair_share"] + seat["luck"] + seat["skill"] == pytest.approx(seat["result"])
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
        assert costs == sorted(costs, reverse=True)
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


def test_estimates_agree_with_plain_playouts():
    estimates, truth = [], []
    for seed in range(6):
        record = play(UNSOLVED, ["safe", "random", "flip"], seed)
        review = pigpen.review(record, SAFE)
        assert (review["exact"], review["estimated_by"]) == (False, "safe")
        assert adds_up(review)
        for turn in range(len(record.moves))[::-4]:
            estimates.append(review["win_chances"][turn])
            truth.append(played_out(SAFE, record, turn).mean(axis=0))
    assert np.var(np.subtract(truth, estimates)) < np.var(truth) / 4


def test_noise_is_not_reported_as_mistakes_and_real_ones_are():
    """With `perfect` as the estimating agent, the solution says which mistakes are real."""
    judge = EstimatingJudge(pigpen.load_agent("perfect", "buta"), SOLVED)
    blunders, found = 0, 0
    for seed in range(12):
        record = play(SOLVED, ["perfect", "random"], seed)
        exact = {one["turn"]: one["cost"] for one in pigpen.review(record)["mistakes"]}
        reported = {one["turn"] for one in game.review_by(judge, record)["mistakes"]}
        assert reported <= set(exact)
        large = {turn for turn, cost in exact.items() if cost > 0.3}
        blunders, found = blunders + len(large), found + len(large & reported)
    assert found >= 0.8 * blunders > 0


def test_the_estimated_luck_of_a_flip_has_a_mean_of_zero():
    seen, rest = [0, 1, 2, 13, 26, 27, 39, 14, 15, 40, 52, 28, 16], [3, 29, 41, 42, 53]
    lucks = []
    for first in range(len(rest)):
        deal = {"tail": seen + rest[first:] + rest[:first], "first": 0}
        record = Record(BUTA, UNSOLVED, 0, deal, moves=[FLIP] * (len(seen) + 1))
        lucks.append(pigpen.review(record, SAFE)["moves"][-1]["luck"])
    assert np.mean(lucks) == pytest.approx(0, abs=1e-6)
    assert np.ptp(lucks) > 0.01


def test_a_game_without_decisions_is_all_luck():
    rules = UNSOLVED.changed({"preset": "standard"})
    review = pigpen.review(play(rules, ["flip"] * 3, seed=0), SAFE)
    assert review["mistakes"] == []
    assert [seat["skill"] for seat in review["seats"]] == pytest.approx([0] * 3)


def test_an_unfinished_game_gives_nothing_away_of_the_tail():
    reviews = []
    for rest in [13, 14, 26, 27, 39, 40, 41], [41, 40, 39, 27, 26, 14, 13]:
        tail = [0, 1, 2, 3, 15, 16, 28, 29, 42, 52, 53, *rest]
        match = Match(BUTA, UNSOLVED, rest[0], {"tail": tail, "first": 0})
        for _ in range(9):
            match.move([FLIP])
        reviews.append(pigpen.review(match.record, SAFE))
    assert reviews[0] == reviews[1]
    assert adds_up(reviews[0])
    assert not reviews[0]["over"]


@pytest.mark.parametrize("rules", [SOLVED, UNSOLVED], ids=["exact", "estimated"])
def test_an_empty_and_a_truncated_game_add_up(rules):
    assert adds_up(pigpen.review(Record(BUTA, rules, seed=0), SAFE))
    short = rules.changed({"max_turns": 8})
    review = pigpen.review(Record(BUTA, short, seed=0, moves=[FLIP] * 8), SAFE)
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


def test_any_function_can_estimate_even_with_masked_actions():
    def always_the_first_card(observation, mask):
        return 0

    class Flipper:
        def act(self, observations, masks):
            return np.where(masks[:, 0], 0, FLIP)

    record = play(ButaRules.parse({"players": 3, "suits": 2, "ranks": 3}), ["random"] * 3, 0)
    masked, legal = (pigpen.review(record, agent) for agent in (always_the_first_card, Flipper()))
    assert masked["estimated_by"] == "always_the_first_card"
    assert masked["win_chances"] == legal["win_chances"]


def test_the_command_and_the_function_agree_on_a_file_and_its_data(pigpen_command, tmp_path):
    record, path = play(UNSOLVED, ["random", "safe", "tips"], 0), tmp_path / "game.json"
    save_replay(record, path)
    review = json.loads(pigpen_command("review", path, "--json").out)
    assert review["estimated_by"] == "champion"
    assert review == pigpen.review(path) == pigpen.review(json.loads(replay_json(record)))
    assert review == pigpen.review(str(path), "search")
    assert "Estimated: win chances if champion played on" in pigpen_command("review", path).out


def test_the_text_shows_the_costliest_move_and_every_turn(pigpen_command, tmp_path):
    save_replay(play(SOLVED, ["random", "random"], 0), path := tmp_path / "game.json")
    review, text = pigpen.review(path), pigpen_command("review", path, "--turns").out
    lines, worst = [" ".join(line.split()) for line in text.splitlines()], review["mistakes"][0]
    start = f"{worst['turn']} seat {worst['seat']} {worst['name']}"
    assert f"{start} {worst['better_name']} {100 * worst['cost']:.1f}" in lines
    assert "{} {:.1%} {:.1%}".format(start, *review["win_chances"][worst["turn"]]) in lines
    assert lines[0].startswith("Buta no Shippo (pigpen/buta-v1), 2 players")
    assert lines[1].startswith("Exact")


class Remembering:
    def act(self, observations, masks):
        return np.full(len(masks), FLIP)

    def reset(self, rows):
        pass


def test_what_cannot_be_reviewed_is_refused(refusal, tmp_path, monkeypatch):
    pig = get_game("pig")
    save_replay(Record(pig, pig.rules.parse({}), 0), tmp_path / "pig.json")
    assert "only Buta no Shippo" in refusal("review", tmp_path / "pig.json")
    assert "none.json" in refusal("review", tmp_path / "none.json")
    record = play(UNSOLVED, ["safe"] * 3, 0)
    save_replay(record, tmp_path / "game.json")
    assert "unknown agent" in refusal("review", tmp_path / "game.json", "--agent", "champio")
    with pytest.raises(InputError, match="remembers earlier turns"):
        pigpen.review(record, Remembering())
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
    assert best["win_chance"] - played["win_chance"] == pytest.approx(worst["cost"])


def test_the_coachs_estimate_tells_a_blunder_from_equal_moves():
    """Seat 1 holds three spades, which would take the pile, and two diamonds, which set a trap."""
    position = Position.start(players=3, match="suit", ranks=4)
    for card in 26, 0, 27, 1, 2, 39, 40, 41, 13, 14, 15, 42, 3:
        position = position.after(FLIP, card)
    advice = move_values(position, SAFE)
    assert (advice["exact"], advice["estimated_by"], advice["seat"]) == (False, "safe", 1)
    verdicts = {move["name"]: move["mistake"] for move in advice["moves"]}
    assert [verdicts[f"play {card}"] for card in ("AS", "KS", "QS")] == [True] * 3
    assert [verdicts[f"play {card}"] for card in ("AD", "KD")] == [False] * 2
    assert 0 < advice["moves"][0]["margin"] < 0.11


def before(review, turn):
    position = Position.start(review["moves"][0]["seat"], **review["rules"])
    for move in review["moves"][: turn - 1]:
        position = position.after(move["action"], move["card"] if move["action"] == FLIP else None)
    return position
