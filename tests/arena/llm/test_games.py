import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import SampleScore, Score

import pigpen
import pigpen.play
from pigpen.arena.buta.llm.duel import SEATS, Duel, cpu_games
from pigpen.arena.buta.llm.metrics import mean_cost, mean_share
from pigpen.arena.buta.llm.tasks import buta_games, games_table
from pigpen.arena.rounds import deal_seeds
from pigpen.arena.stats.intervals import mean_interval
from pigpen.envs.buta.text import move_name
from pigpen.solver.buta.values import solution_for
from tests.arena.llm.helpers import figures, first_legal_move, run

SMALL = {"ranks": 3, "deals": 2}
GUIDE = Path(__file__).parents[3] / "docs" / "language-models.md"


def test_a_model_that_flips_plays_the_games_of_the_cpu_that_flips():
    log = run("buta_games", lambda messages: "Move: flip", SMALL | {"deals": 4}, limit=6)
    assert [(one.metadata["deal"], one.metadata["seat"]) for one in log.samples] == [
        (deal, seat) for deal in range(3) for seat in range(SEATS)
    ]
    scores, flips = figures(log), cpu_games("flip", games_table(ranks=3), deals=3, seed=0)
    regret = scores["regret_points"]
    assert regret["mean"] == pytest.approx(100 * flips.regret.mean())
    assert regret["ci_high"] == pytest.approx(mean_interval(100 * flips.regret.mean(axis=1))[1])
    assert [one.scores["wins"].value for one in log.samples] == flips.wins.ravel().tolist()
    assert scores["unreadable"]["mean"] == 0
    for cpu in ("random", "safe", "memory-gru", "perfect"):
        games = cpu_games(cpu, games_table(ranks=3), deals=3, seed=0)
        assert regret[cpu] == pytest.approx(100 * games.regret.mean())
        assert scores["wins"][cpu] == pytest.approx(games.wins.mean())
    assert (regret["perfect"], scores["wins"]["perfect"]) == (0, 0.5)


def test_best_moves_give_nothing_away_and_forced_turns_are_told_but_not_asked():
    table, prompts = games_table(ranks=3), []
    for seed in deal_seeds(0, range(5)).tolist():
        duel = Duel(table, seed, seat=1, memory="recent")
        while not duel.match.over:
            prompts.append(duel.prompt())
            duel.answer(move_name(solution_for(table).policy(duel.match.states).argmax()))
        assert (duel.regret, duel.unreadable) == (0, 0)
    assert all("Legal moves: flip." not in prompt for prompt in prompts)
    assert any("was played for you" in prompt for prompt in prompts)


@pytest.mark.parametrize("memory", ["Recent", pytest.param("perfect", marks=pytest.mark.slow)])
def test_a_game_is_one_conversation_and_its_replay_is_reviewed(memory, pigpen_command):
    log = run("buta_games", first_legal_move, SMALL | {"memory": memory, "replays": "my games"})
    assert len(list(Path("my games").iterdir())) == len(log.samples)
    sample = max(log.samples, key=lambda one: one.scores["regret_points"].value)
    roles = [message.role for message in sample.messages]
    assert roles == ["user", "assistant"] * sample.store["game"]["replies"]
    prompts = [message.text for message in sample.messages[::2]]
    assert ["You are playing" in prompt for prompt in prompts[:2]] == [True, False]
    assert ("In the tail" in prompts[-1]) == (memory == "perfect")

    regret, seat = sample.scores["regret_points"], sample.metadata["seat"]
    _, *command = shlex.split(regret.explanation)
    assert pigpen_command(*command).status == 0
    assert pigpen.play.load_replay(command[-1]).agents[seat] == "mockllm/model"
    review = pigpen.review(sample.store["game"]["replay"])
    assert (review["certainty"], review["over"]) == ("exact", True)
    assert review["win_chances"][-1][seat] == sample.scores["wins"].value
    assert regret.value == pytest.approx(-100 * review["seats"][seat]["own_moves"], abs=0.3)


@pytest.mark.slow
def test_unreadable_replies_are_counted_and_the_model_is_told():
    log = run("buta_games", lambda messages: "Hmm.", SMALL)
    assert figures(log)["unreadable"]["mean"] == 1
    longest = max(log.samples, key=lambda one: len(one.messages))
    assert "did not name one legal move" in longest.messages[2].text


def fail(error):
    raise error


def full_context():
    return ModelOutput.from_content("mockllm", "Too long", stop_reason="model_length")


@pytest.mark.parametrize(
    ("second_reply", "options"),
    [
        pytest.param(lambda: fail(ConnectionError("the provider is down")), {}, id="raises"),
        pytest.param(lambda: fail(TimeoutError()), {}, id="times out", marks=pytest.mark.slow),
        pytest.param(full_context, {}, id="context", marks=pytest.mark.slow),
        pytest.param(lambda: "Move: flip", {"token_limit": 15}, id="limit", marks=pytest.mark.slow),
    ],
)
def test_a_game_that_the_model_could_not_finish_is_an_error_and_no_loss(second_reply, options):
    def reply(messages):
        return second_reply() if len(messages) > 1 else "Move: flip"

    log = run("buta_games", reply, SMALL, **options)
    failed = [sample for sample in log.samples if sample.error]
    assert failed
    assert not any(sample.scores for sample in failed)
    assert all(one.store["game"]["replies"] <= 1 for one in log.samples if not one.error)
    assert log.results.completed_samples == len(log.samples) - len(failed)


@pytest.mark.slow
def test_a_game_is_a_draw_at_the_turn_limit_and_is_kept_without_a_folder():
    Path("replays").write_text("a file is in the way")
    log = run("buta_games", first_legal_move, SMALL | {"max_turns": 12})
    cut_short = [one for one in log.samples if one.scores["truncated"].value]
    assert cut_short
    for sample in cut_short:
        assert (sample.scores["wins"].value, sample.store["game"]["replay_file"]) == (0.5, None)
        assert len(sample.store["game"]["replay"]["moves"]) == 12


def sample_scores(values, deals, trials=1):
    return [
        SampleScore(
            score=Score(value=value, metadata={"trials": int(count)}),
            sample_metadata={"deal": deal},
        )
        for value, deal, count in zip(
            values, deals, np.broadcast_to(trials, len(values)), strict=True
        )
    ]


def test_more_games_of_the_same_deals_do_not_narrow_an_interval():
    once = sample_scores([0.2, 0.5, 0.9], deals=[0, 1, 5])
    for metric in (mean_cost(), mean_share()):
        assert metric(once * 4) == pytest.approx(metric(once))


def test_a_sample_that_cannot_give_an_interval_gets_none():
    assert mean_cost()(sample_scores([1.0, 3.0], deals=[4, 4])) == {"mean": 2}
    assert mean_cost()(sample_scores([0.0, 0.0], deals=[0, 1])) == {"mean": 0}


def test_unreadable_replies_are_a_share_of_all_replies():
    scores = sample_scores([1.0, 0.0, 0.0], deals=[0, 1, 2], trials=[1, 9, 0])
    assert mean_share()(scores)["mean"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    "wrong",
    [{"memory": "all"}, {"deals": 10**6}, {"ranks": 13}, {"max_turns": 5}, {"seed": None}],
    ids=str,
)
def test_a_wrong_argument_is_refused_by_name(wrong):
    with pytest.raises(pigpen.InputError, match=next(iter(wrong))):
        buta_games(**wrong)


@pytest.mark.slow
def test_the_guides_program_gives_the_cost_of_remembering():
    def reply(messages):
        return first_legal_move(messages) if "In the tail" in messages[-1].text else "Move: flip"

    def small_eval(task, model, task_args):
        return [run(task.removeprefix("pigpen/"), reply, task_args | SMALL)]

    blocks = re.findall(r"^```py\n(.*?)^```", GUIDE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    (program,) = (block for block in blocks if "inspect_ai" in block)
    exec(program.replace("inspect_ai.eval", "small_eval"), names := {"small_eval": small_eval})
    assert len(names["gaps"]) == SMALL["deals"]
    assert any(names["gaps"])
