import csv
import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from matplotlib import get_data_path
from matplotlib.font_manager import fontManager

import pigpen
from pigpen.arena.comparison import measures, report
from pigpen.arena.report import chart
from pigpen.arena.report.curves import Band
from tests.arena.helpers import MEMORY, shrink_suite, write_model
from tests.arena.policies import Counter, Eager

DUEL = {"players": 2, "ranks": 4}
AGAINST_SAFE = "Win rate against safe, 2 players, ranks=4"
NAME = "_$\\frac$|<b>\x1b"
RELEASED = [Path("tests/arena/fixtures/4a6f760/sweep"), Path("tests/release/files/sweep")]
ROOT = Path(__file__).parents[2]


def log(seed):
    """Each seed was evaluated at steps of its own."""
    return (
        "steps,win_rate,evaluation/win_rate/safe_low,evaluation/win_rate/safe,"
        'evaluation/regret,evaluation/table\n0,0.9,0,0,0.7,"2 players, ranks=4"\n'
        f"{100 + 100 * seed},0.9,0,0.{2 + seed}\n300,0.9,,\n400,0.9,0.4,0.5\n"
    )


@pytest.fixture(autouse=True)
def _runs(tmp_path, monkeypatch):
    """Work beside the runs `runs/a0` and `runs/a1`, a copy of the first, and a CPU for Pig."""
    monkeypatch.chdir(tmp_path)
    for seed in range(2):
        (folder := Path(f"runs/a{seed}")).mkdir(parents=True)
        write_model(folder / "cpu.onnx", "buta", DUEL, seed)
        (folder / "progress.csv").write_text(log(seed))
    shutil.copytree("runs/a0", "copy")
    write_model(Path("pig.onnx"), "pig", {"players": 3})


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_every_seed_plays_the_deals_that_evaluate_would():
    methods = {"weak": "runs/a*", "mine": ["tips", Eager(), "safe"], "cpu": "flip"}
    result = pigpen.compare(methods, vs="random", games=200, seed=5)
    assert result == json.loads(json.dumps(result))
    assert (result["methods"][0]["name"], result["methods"][0]["seeds"]) == ("mine", 3)
    assert (result["table"], result["games"]) == ("2 players, ranks=4", 200)
    found = {one["name"]: one for one in result["methods"]}
    alone = [pigpen.evaluate(one, "buta", "random", 200, 5, **DUEL) for one in methods["mine"]]
    rates = [one["win_rate"] for one in alone]
    assert [one["score"] for one in found["mine"]["agents"]] == rates
    assert found["mine"]["mean"] == found["mine"]["iqm"] == pytest.approx(np.mean(rates))
    assert found["mine"]["mean_ci"][0] < min(rates)
    hashes = [pigpen.load_agent(f"runs/a{seed}").model_hash for seed in range(2)]
    assert [one["model_hash"] for one in found["weak"]["agents"]] == hashes
    assert result["vs_model_hash"] == [None]
    assert found["cpu"]["mean_ci"] == found["cpu"]["agents"][0]["score_ci"]
    assert result["beats"]["mine"]["weak"] == 1 - result["beats"]["weak"]["mine"] > 0.5
    assert result["beats_ci"]["mine"]["weak"][0] < 0.5
    assert result["difference"]["mine"]["cpu"] == found["mine"]["mean"] - found["cpu"]["mean"]
    assert not list(Path().rglob("comparison*"))
    assert pigpen.compare({"a": "runs/a*"}, games=3, players=3)["untrained"] == ["a"]


def test_less_regret_is_better(capsys):
    result = pigpen.compare({"bad": "flip", "good": "runs/a*"}, suite="buta-exact-v0")
    logged = [one["measure"] for one in result["curves"] if one["steps"]]
    assert logged == ["Regret a game, 2 players, ranks=4"]
    good, bad = result["methods"]
    assert (good["name"], result["lower_is_better"]) == ("good", True)
    assert bad["mean"] == pigpen.evaluate("flip", suite="buta-exact-v0")["regret"]
    assert (result["beats"]["good"]["bad"], result["beats"]["bad"]["good"]) == (1, 0)
    assert result["difference_ci"]["good"]["bad"][1] < 0
    report.show_comparison(result)
    shown = capsys.readouterr().out
    assert ("lower is better" in shown, f"{100 * bad['mean']:.3f} (" in shown) == (True, True)


@pytest.mark.parametrize("name", ["pig-v1", MEMORY])
def test_a_suite_gives_the_scores(name, monkeypatch):
    few = {"deals": 2, "rules": ({},)} if name == "pig-v1" else {"ranks": (2,), "deals": 5}
    shrink_suite(monkeypatch, name, **few)
    (method,) = pigpen.compare({"a": [Eager(), "random"]}, suite=name)["methods"]
    assert method["agents"][1]["score"] == pigpen.evaluate("random", suite=name)["score"]


def test_checkpoints_and_evaluations_share_an_axis_and_training_games_do_not():
    for seed in range(2):
        old = Path(shutil.copytree(f"runs/a{seed}", f"runs/old{seed}"))
        (old / "progress.csv").write_text(f"steps,win_rate\n10,0.{seed}\n")
    mine = [{50: "safe", 0: "flip"}, [(0, 0.25), (5e1, "tips")]]
    result = pigpen.compare({"mine": mine, "run": "runs/a*", "old": "runs/old*"}, games=40)
    bands = {(one["method"], one["measure"]): one for one in result["curves"]}
    assert len(bands) == 4
    own, flip = bands["mine", AGAINST_SAFE], pigpen.evaluate("flip", games=40, **DUEL)["win_rate"]
    assert own["steps"] == [0, 50]
    assert own["mean"] == pytest.approx([(flip + 0.25) / 2, result["methods"][0]["mean"]])
    run = bands["run", AGAINST_SAFE]
    assert run["steps"] == [0, 100, 200, 400]
    assert run["min"] + run["max"] == pytest.approx([0, 0.15, 0.3, 0.5, 0, 0.2, 0.3, 0.5])
    assert bands["old", "Win rate in training games"]["mean"] == [0.05]
    assert bands["old", AGAINST_SAFE]["steps"] == []
    elsewhere = pigpen.compare({"run": "runs/a*"}, games=3, players=3)["curves"]
    assert [one["measure"] for one in elsewhere if one["steps"]] == [AGAINST_SAFE]


def test_any_single_agent_or_score_is_a_reference_line():
    methods = {"run": "runs/a0", "live": Eager(), "paper": 0.75}
    result = pigpen.compare(methods, games=40)
    assert [(one["seeds"], one["steps"]) for one in result["curves"]] == [(1, [])] * 3
    means = {one["name"]: one["mean"] for one in result["methods"]}
    assert means["run"] == pigpen.evaluate("runs/a0", games=40)["win_rate"]
    assert means["paper"] == 0.75


def test_exploitability_of_checkpoints_logs_and_given_curves_shares_one_axis(pigpen_command):
    table, label = {"players": 3, "suits": 2, "ranks": 3}, "3 players, suits=2, ranks=3"
    for seed in range(2):
        Path(f"runs/a{seed}/progress.csv").write_text(
            "steps,win_rate,evaluation/exploitability,evaluation/table\n"
            f'0,,0.{seed},"{label}"\n9,,0.1\n'
        )
    methods = {
        "mine": [{0: "flip", 9: "safe"}, {0: 0.5, 9: "tips"}],
        "run": "runs/a*",
        "elsewhere": np.array([[[0, 0.4], [9, 0.001]], [[0, 0.6], [9, 0.003]]]),
    }
    result = pigpen.compare(methods, measure="exploitability", **table)
    bands = {one["method"]: one for one in result["curves"]}
    assert [one["measure"] for one in result["curves"]] == [f"Exploitability, {label}"] * 3
    flip, safe, tips = (
        pigpen.exploitability(one, **table)["exploitability"] for one in ("flip", "safe", "tips")
    )
    assert bands["mine"]["mean"] == pytest.approx([(flip + 0.5) / 2, (safe + tips) / 2])
    assert bands["run"]["mean"] == pytest.approx([0.05, 0.1])
    assert bands["elsewhere"]["mean"] == pytest.approx([0.5, 0.002])
    assert (result["methods"][0]["name"], result["lower_is_better"]) == ("elsewhere", True)
    flags = [f"--{name}={value}" for name, value in table.items()]
    shown = pigpen_command("compare", "safe", "--measure", "exploitability", *flags).out
    assert f"{100 * safe:.3f}" in shown


def test_a_function_and_given_scores_are_plain_numbers(capsys, monkeypatch):
    figures = []
    monkeypatch.setattr(chart, "picture", lambda figure, kind: figures.append(figure) or b"")
    methods = {"long": ["random", "champion-v0"], "given": [-20, 10, 40]}
    result = pigpen.compare(
        methods, "buta", measure=lambda agent: 10 * len(agent.name), title="Length", out="paper"
    )
    long, given = result["methods"]
    assert (long["mean"], result["title"], result["is_share"]) == (85, "Length", False)
    half_width = 4.302653 * 30 / 3**0.5  # This is Student's interval.
    assert given["mean_ci"] == pytest.approx([10 - half_width, 10 + half_width])
    assert result["difference_ci"]["long"]["given"][1] > 75
    assert "10 (-64.524 to 84.524)" in Path("paper/table.md").read_text()
    assert "%" not in figures[0].axes[0].yaxis.get_major_formatter()(50, 0)

    alone = pigpen.compare({"a": [3, 4], "b": [1, 2]}, lower_is_better=True)
    assert [one["name"] for one in alone["methods"]] == ["b", "a"]
    report.show_comparison(alone)
    assert "games" not in capsys.readouterr().out


def test_the_command_writes_the_tables_and_the_figure_with_names_as_text(pigpen_command):
    ran = pigpen_command(
        "compare", f"{NAME}=runs/a0", f"{NAME}=runs/a1", "@b=safe,tips", "--games", 20
    )
    (folder,) = Path("runs").glob("comparison-*")
    result = json.loads((folder / "comparison.json").read_text())
    assert result == pigpen.compare(
        {NAME: ["runs/a0", "runs/a1"], "@b": ["safe", "tips"]}, games=20
    )
    shown = NAME.replace("\x1b", r"\x1b")
    assert (shown in ran.out, "\x1b" in ran.out, str(folder) in ran.out) == (True, False, True)
    assert r"\_\$\\frac\$\|\<b\>" in (folder / "table.md").read_text()
    for file in ("methods.csv", "pairs.csv", "curves.csv"):
        assert {row["method"] for row in rows(folder / file)} == {shown, "'@b"}
    assert float(rows(folder / "methods.csv")[0]["iqm_low"]) == result["methods"][0]["iqm_ci"][0]
    last = rows(folder / "curves.csv")[-1]
    assert list(last.values()) == [shown, AGAINST_SAFE, "2", "400", "0.5", "0.5", "0.5"]
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert b"/Type3" not in (pdf := (folder / "curves.pdf").read_bytes())
    assert pdf.startswith(b"%PDF")


def test_the_figure_has_a_band_for_each_method_and_says_what_it_shows():
    curves = [[[0, 0.1], [10, 0.5]], [[0, 0.3], [10, 0.7]]]
    bands = [Band.of(NAME[:-1], "Quotable", curves), Band.of("b", "Training", curves)]
    figure = chart.figure_of([*bands, Band.final("cpu", "Quotable", [0.8])])
    assert [axes.get_ylabel() for axes in figure.axes] == ["Quotable", "Training"]
    curve, level = figure.axes[0].lines
    assert [*curve.get_ydata(), level.get_ydata()[0]] == pytest.approx([0.2, 0.6, 0.8])
    assert set(figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]) == {0.1, 0.3, 0.5, 0.7}
    texts = figure.legends[0].get_texts()
    assert [one.get_text() for one in texts] == [f"{NAME[:-1]} (2 seeds)", "b (2 seeds)", "cpu"]
    assert not any(one.get_parse_math() for one in texts)


@pytest.mark.filterwarnings("error:Glyph")
def test_a_letter_gets_a_font_that_has_it_or_is_spelt_out(monkeypatch):
    own = [font for font in fontManager.ttflist if font.fname.startswith(get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", own)
    figure = chart.figure_of([Band.final("\U0001d49c 豚", "Score", [0.5])])
    assert figure.legends[0].get_texts()[0].get_text() == "\U0001d49c \\u8c5a"
    assert chart.picture(figure, "pdf").startswith(b"%PDF")


@pytest.mark.parametrize("stored", RELEASED)
def test_each_setting_of_a_released_sweep_is_a_method(stored):
    summary = json.loads(
        (shutil.copytree(ROOT / stored, Path("sweep")) / "summary.json").read_text()
    )
    (setting,) = summary["settings"]
    with pytest.raises(pigpen.InputError, match="a single seed"):
        pigpen.compare({"ppo": "sweep"})
    first = pigpen.load_agent(Path("sweep", setting["runs"][0]["folder"]))
    write_model(Path("sweep/again/cpu.onnx"), first.game.name, first.metadata.tables[0])
    setting["runs"] += [{"seed": 1, "folder": "again"}, {"seed": 2, "problem": "ran out of memory"}]
    summary["settings"] = [setting | {"values": {"steps": steps}} for steps in (1, 2)]
    Path("sweep/summary.json").write_text(json.dumps(summary))
    result = pigpen.compare({"ppo": "sweep"}, games=2)
    found = [(one["name"], one["seeds"]) for one in result["methods"]]
    assert found == [("ppo steps=1", 2), ("ppo steps=2", 2)]


def test_the_failed_runs_of_a_sweep_show_in_every_report(pigpen_command, refusal, monkeypatch):
    monkeypatch.setattr(chart, "picture", lambda *_: b"")
    failed = {"seed": 2, "problem": "ran out of <memory>"}

    def write_summary(*runs):
        summary = {"kind": "sweep", "format": 1, "settings": [{"values": {}, "runs": runs}]}
        Path("runs/summary.json").write_text(json.dumps(summary))

    write_summary({"folder": "a0"}, {"folder": "a1"}, failed)
    shown = pigpen_command("compare", "ppo=runs", "safe", "--games", 2, "--out", "paper").out
    result = json.loads(Path("paper/comparison.json").read_text())
    assert {one["name"]: one["failed_runs"] for one in result["methods"]} == {
        "ppo": [failed],
        "safe": [],
    }
    assert {row["method"]: row["failed_runs"] for row in rows("paper/methods.csv")} == {
        "ppo": "1",
        "safe": "0",
    }
    for text in (shown, Path("paper/table.md").read_text().replace("\\", "")):
        assert "Failed runs" in text
        assert "ppo leaves out seed 2, whose run failed: ran out of <memory>" in text
    write_summary({"folder": "a0"}, failed)
    assert "seed 2: ran out of <memory>" in refusal("compare", "runs")
    write_summary({"folder": "a0"}, {"folder": "../copy"})
    assert "are the same model" in refusal("compare", "runs")


LIVE, TWO = Eager(), ["safe", "tips"]


@pytest.mark.parametrize(
    ("methods", "options", "cause"),
    [
        ({}, {}, "takes a dict"),
        (TWO, {}, "takes a dict"),
        ({1: TWO}, {}, "name must be text"),
        ({"a": TWO, "b": []}, {}, "'b': it has no agents"),
        ({"a": TWO, "b": ["safe"]}, {}, "'b': it has a single seed"),
        ({"a": "runs/*0"}, {}, "a single seed"),
        ({"a": {0: "flip", 9: LIVE}}, {}, "a single seed"),
        ({"a": [0.5]}, {}, "a single seed"),
        ({"a": "runs"}, {}, "is not a run"),
        ({"a": "runs/b*"}, {}, "no file or folder matches"),
        ({"a": ["runs/a0", "pig.onnx"]}, {}, "pig.onnx plays Pig"),
        ({"a": TWO, "b": "greedy"}, {}, "'b': greedy plays Pig"),
        ({"a": TWO}, {"suite": "pig-v1"}, "safe plays Buta no Shippo"),
        ({"a": ["runs/a0", "./runs/a0/cpu.onnx"]}, {}, "cannot be two seeds"),
        ({"a": ["runs/a*", "copy"]}, {}, "runs/a0 and copy are the same model"),
        ({"a": ["safe", "safe"]}, {}, "cannot be two seeds"),
        ({"a": [LIVE, LIVE]}, {}, "cannot be two seeds"),
        ({"a": [{0: LIVE, 9: LIVE}, "safe"]}, {}, "keep a copy"),
        ({"a": [TWO, TWO]}, {}, "a dict from steps to checkpoints"),
        ({"a": [{-1: "safe"}, "safe"]}, {}, "steps must be a whole number"),
        ({"a": [[(1, "safe"), (1, "tips")], "safe"]}, {}, "two checkpoints at 1 steps"),
        ({"a": [{0: 55, 1: "safe"}, "tips"]}, {}, "from 0 to 1"),
        ({"a": [0.5, float("nan")]}, {}, "a finite number"),
        ({"a": [0.5, 10**400]}, {}, "a finite number"),
        ({"a": TWO}, {"measure": "exploitabilty"}, "did you mean 'exploitability'"),
        ({"a": TWO}, {"measure": "exploitability", "vs": "safe"}, "leave out vs"),
        ({"a": TWO}, {"measure": "exploitability", "ranks": 13}, "too many for an exact"),
        ({"a": ["safe", Counter()]}, {"measure": "exploitability"}, "'a': .* remembers earlier"),
        ({"a": TWO}, {"measure": len, "players": 3}, "leave out players"),
        ({"a": TWO}, {"measure": str}, "must return a finite number"),
        ({"a": TWO}, {"measure": len, "title": 5}, "title must be text"),
        ({"a": TWO}, {"lower_is_better": True}, "a measure of your own"),
        ({"a": ["safe", "perfect"]}, {}, "cannot play at 4 players"),
        ({"a": ["safe", Counter()]}, {"suite": "buta-exact-v0"}, "remembers earlier turns"),
        ({"a": TWO}, {"suite": "buta-v1", "vs": "safe"}, "leave out vs"),
        ({"a": TWO}, {"vs": TWO}, "one for each of the 3 other seats"),
        ({"a": TWO}, {"games": 6e7}, "the limit is 100,000,000"),
        ({"a": ["safe"] * 2001}, {}, "2,000 agents"),
        ({"a": range(10**20)}, {}, "2,000 agents"),
        ({"a": TWO}, {"out": "pig.onnx"}, "pig.onnx is a file"),
        ({"a": TWO}, {"out": "pig.onnx/paper"}, "pig.onnx is a file"),
        ({"a": TWO}, {"out": "mine"}, "already holds a curves.png"),
    ],
)
def test_bad_input_is_refused_before_any_game(methods, options, cause, monkeypatch):
    monkeypatch.setattr(measures, "evaluate", Mock(side_effect=AssertionError))
    Path("mine").mkdir()
    Path("mine/curves.png").write_text("my own")
    with pytest.raises(pigpen.InputError, match=cause):
        pigpen.compare(methods, **options)


def test_a_damaged_sweep_and_a_failing_agent_are_named(refusal, policies):
    Path("runs/summary.json").write_text('{"kind": "sweep", "format": 1, "settings": [{}]}')
    assert "is damaged" in refusal("compare", "runs")
    assert "'b': it has no agents" in refusal("compare", "safe", "b=")
    assert "'b': agent 'policies:raises' raised" in refusal("compare", "b=policies:raises,safe")
