"""A recipe's `[evaluation]`."""

import csv
import random

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pigpen
from pigpen.arena.entrants import Entrant
from pigpen.arena.rounds import deal_seeds, play_round
from pigpen.arena.suites import all_suites
from pigpen.games.chance import spawn_seeds
from pigpen.train import loop
from pigpen.train.algos.evaluation_settings import EvaluationSettings
from pigpen.train.evaluation.measuring import EXPLOITABILITY, REGRET, WIN_RATE, Evaluation
from pigpen.train.evaluation.sizing import sizes
from pigpen.train.exporting.model_agent import ModelAgent
from pigpen.train.exporting.onnx_file import convert
from pigpen.train.opponents.seating import TRAINING_DEALS
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs import curve
from pigpen.train.runs.curve import learning_curve
from pigpen.train.runs.starting import resume_run, start_run
from pigpen.train.studies.sweep_jobs import train_one
from tests.train.runs import TINY, TINY_MAPPO, interrupt_at, same_weights

pytestmark = pytest.mark.usefixtures("no_export")

SMALL = {"table.players": 2, "table.suits": 3, "table.ranks": 3, "table.max_turns": 40}
TD = {"steps": 2048, "checkpoint_steps": 512, "td.n_envs": 64, "td.n_steps": 8}
SECTION = {"opponents": ["safe", "random"], "regret": True, "points": 2, "games": 50}


class Habit:
    """An opponent that remembers, and draws from a global generator."""

    def __init__(self):
        self.turns = np.zeros(10_000, int)

    def reset(self, rows):
        self.turns[rows] = 0

    def act(self, observations, masks):
        self.turns[: len(masks)] += masks.any(axis=1)
        flips = (self.turns[: len(masks)] + random.randrange(2)) % 3 == 0
        return np.where(flips, 54, masks.argmax(axis=1))


HABIT = Habit()
RECIPES = {
    "buta-duel": TINY | SMALL | {"network.kind": "mlp", "opponents": [f"{__name__}:HABIT"]},
    "buta-memory": TINY_MAPPO | SMALL | {"mappo.self_play": 0.5},
    "buta-selfplay-small": TD | SMALL,
}


def begun(folder, recipe, section):
    changes = RECIPES[recipe] | ({} if section is None else {"evaluation": section})
    return start_run(load_recipe(recipe, changes), folder)


def points(run):
    rows = [row for row in run.checkpoint()["history"] if "evaluation/games" in row]
    return [{name: row[name] for name in row if "seconds" not in name} for row in rows]


def evaluation_of(recipe, changes):
    recipe = load_recipe(recipe, changes)
    opponents = [pigpen.load_agent(one, recipe.game) for one in recipe.evaluation_opponent_names()]
    return recipe, opponents


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_run_learns_the_same_with_it(tmp_path, recipe):
    plain, measured = (
        begun(tmp_path / "a", recipe, None),
        begun(tmp_path / "b", recipe, {"points": 2, "games": 10}),
    )
    for run in plain, measured:
        random.seed(0)
        loop.train_run(run)
    assert same_weights(plain, measured)
    assert "evaluation/" not in (plain.path / "progress.csv").read_text()
    first, middle, last = (row["steps"] for row in points(measured))
    assert (first, last) == (0, measured.checkpoint()["steps"])
    assert 1024 <= middle < last


def test_it_goes_into_the_logs_and_survives_a_resume(tmp_path, monkeypatch):
    whole, broken = (begun(tmp_path / name, "buta-selfplay-small", SECTION) for name in "ab")
    loop.train_run(whole)
    for steps in 512, 1536:  # The first leaves only the checkpoint of step 0.
        with pytest.raises(KeyboardInterrupt):
            loop.train_run(resume_run(broken.path, None, {}), interrupt_at(steps))
    loop.train_run(broken)
    assert points(broken) == points(whole)

    with (broken.path / "progress.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["evaluation/games"]]
    board = EventAccumulator(str(broken.path / "tensorboard")).Reload()
    for name in REGRET, *(WIN_RATE + one for one in ("safe", "random", "perfect")):
        logged = [(one.step, pytest.approx(one.value)) for one in board.Scalars(name)]
        assert [(int(row["steps"]), float(row[name])) for row in rows] == logged
        for row in rows:
            assert float(row[f"{name}_low"]) < float(row[name]) < float(row[f"{name}_high"])
    assert [row["steps"] for row in rows] == ["0", "1024", "2048"]

    monkeypatch.setattr(curve, "figure_of", lambda bands, legend: bands)
    monkeypatch.setattr(curve, "picture", lambda bands, kind: bands)
    bands = {(one.measure, one.method): one for one in learning_curve(points(whole))}
    assert ("Regret a game", "regret") in bands
    assert not [label for _, label in bands if label.endswith(("_low", "_high"))]
    drawn = bands["Win rate on fixed deals", "against safe"]
    assert drawn.min == [float(row[f"{WIN_RATE}safe_low"]) for row in rows]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("buta-duel", SMALL | {"network.kind": "mlp", "evaluation.table.players": 3}),
        ("buta-memory", SMALL | {"network.kind": "gru", "memory": "table"}),
        ("pig-4p", {"network.kind": "mlp", "table.max_cycles": 30, "opponents": "watcher"}),
    ],
)
def test_its_games_are_those_that_the_cpu_plays_in_the_arena(name, changes):
    section = {"sample": False, "evaluation.games": 40, "evaluation.opponents": "random"}
    recipe, opponents = evaluation_of(name, changes | section)
    config, evaluation = recipe.evaluation_config(), Evaluation(recipe, opponents)
    torch.manual_seed(0)
    network = recipe.player(recipe.make_network())
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    told = {"memory": config.memory, "encoding": config.encoding, "rules": config.table.options()}
    cpu = ModelAgent.of("it", network, recipe.game, sample=False, **told)
    chairs = np.arange(config.table.players).clip(max=1)
    arena = play_round(config.game, config.table, [cpu, *opponents], chairs, evaluation.seeds)
    with torch.no_grad():
        (shares,) = evaluation.play(network).win_shares
    assert len(set(shares)) > 1
    assert np.array_equal(shares, arena.shares[:, 0, 0])


def test_regret_is_what_is_lost_against_perfect_play():
    changes = SMALL | {"network.kind": "mlp", "evaluation": {"regret": True, "games": 8000}}
    recipe, opponents = evaluation_of("buta-duel", changes)
    row = Evaluation(recipe, opponents).measure(recipe.make_network())
    assert row[REGRET] > 0.05
    assert row[WIN_RATE + "perfect"] == pytest.approx(0.5 - row[REGRET], abs=0.02)


@pytest.mark.parametrize(
    ("name", "changes"),
    [("buta-duel", {"network.kind": "mlp", "sample": False}), ("buta-selfplay-small", TD)],
)
def test_the_logged_exploitability_is_that_of_the_exported_cpu(name, changes, tmp_path):
    table = {"players": 3, "suits": 2, "ranks": 3}
    section = {"exploitability": True, "games": 2, "table": table}
    recipe, opponents = evaluation_of(name, changes | {"evaluation": section})
    player = recipe.player(recipe.make_network())
    generator = torch.get_rng_state()
    row = Evaluation(recipe, opponents).measure(player)
    assert torch.equal(torch.get_rng_state(), generator)
    file = tmp_path / "cpu.onnx"
    file.write_bytes(convert(player, recipe.config(), recipe.tables()[:1], sample=recipe.sample))
    wanted = pigpen.exploitability(file, **table)["exploitability"]
    assert row[EXPLOITABILITY] == pytest.approx(wanted, abs=1e-4)
    assert learning_curve([{"steps": 0, EXPLOITABILITY: wanted}]) is not None


def test_its_deals_are_the_same_for_every_seed_and_nobody_elses():
    changes = {"evaluation.games": 1000}
    own, other = (Evaluation(*evaluation_of("buta-duel", changes | {"seed": n})) for n in (0, 1))
    assert np.array_equal(own.seeds, other.seeds)
    taken = [spawn_seeds(0, TRAINING_DEALS, 1000), deal_seeds(0, range(1000))]
    taken += [deal_seeds(getattr(one, "seed", 0), range(1000)) for one in all_suites().values()]
    assert not np.isin(own.seeds, taken).any()


@pytest.mark.parametrize(
    ("steps", "section", "wanted"),
    [
        (1, {}, (1, 100)),
        (1_500_000, {}, (3, 500)),
        (16_000_000, {}, (20, 800)),
        (10**10, {}, (20, 10_000)),
        (1_500_000, {"points": 1}, (1, 1500)),
        (1, {"points": 7, "games": 30}, (7, 30)),
    ],
)
def test_the_default_sizes_follow_from_the_steps(steps, section, wanted):
    assert sizes(EvaluationSettings.parse(section), steps) == wanted


def test_an_opponents_file_is_found_beside_the_recipe_and_kept(tmp_path):
    rival, file = tmp_path / "rival.onnx", tmp_path / "recipe.toml"
    rival.write_bytes(content := pigpen.load_agent("champion-v0", "buta").content)
    file.write_text('game = "buta"\nsteps = 1\n[evaluation]\nopponents = "rival.onnx"\n')
    run = start_run(load_recipe(file), tmp_path / "run")
    rival.unlink()
    assert [one.content for one in run.evaluation_opponents(run.recipe())] == [content]
    assert [one.name for one in run.opponents(run.recipe())] == ["safe"]


def test_an_opponents_file_travels_with_a_sweeps_job(tmp_path):
    rival = tmp_path / "rival.onnx"
    rival.write_bytes(pigpen.load_agent("champion-v0", "buta").content)
    section = {"steps": 1, "evaluation": {"opponents": str(rival), "games": 2}}
    recipe = load_recipe("buta-selfplay-small", TD | SMALL | section)
    sent = [Entrant.of(one, pigpen.load_agent(one, "buta")) for one in ("safe", rival)]
    rival.unlink()
    assert f"{WIN_RATE}{rival}," in train_one(recipe, {}, sent, None, {})["progress.csv"].decode()


@pytest.mark.parametrize(
    ("recipe", "change", "says"),
    [
        ("buta-duel", "evaluation.game=9", "did you mean 'games'"),
        ("buta-duel", "evaluation.points=0", "evaluation.points must be"),
        ("buta-duel", "evaluation.games=1", "evaluation.games must be"),
        ("buta-duel", "evaluation.opponents=[saef]", "evaluation: unknown agent 'saef'"),
        ("buta-duel", "evaluation.regret=true", "too large to solve"),
        ("buta-duel", "evaluation.exploitability=true", "exploitability: 2 players with 52 cards"),
        ("pig-4p", "evaluation.exploitability=true", "Pig has no exact best response"),
        ("buta-duel", "evaluation.table.players=6", "evaluation.table: players"),
        ("buta-duel", "evaluation.table.hand=false", "nothing to measure"),
        ("buta-memory", "evaluation.table.jokers=2", "evaluation.table: the suits encoding"),
    ],
)
def test_a_bad_section_is_refused_before_training(refusal, tmp_path, recipe, change, says):
    assert says in refusal("train", recipe, "--out", tmp_path / "run", "--set", change)
    assert not (tmp_path / "run").exists()
